"""Tools for changing a resolved tree in place."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from glslpack.optimize.placeholders import PLACEHOLDER
from glslpack.semantics.types import BOOL, Type
from glslpack.syntax import tree
from glslpack.syntax.paths import Path, find_paths
from glslpack.syntax.printer import to_text

_Node = TypeVar("_Node", bound=tree.Node)

# Browsers refuse expressions over 256 levels deep, so rewrites stay far below that.
MAX_DEPTH = 48


def size(*nodes: tree.Node) -> int:
    """The length in print, if every name that will be shortened gets one letter."""
    return len(PLACEHOLDER.sub("x", to_text(*nodes)))


def depth(node: tree.Node) -> int:
    level, count = [node], 0
    while level:
        level = [child for each in level if each.CHILDREN for child in tree.children(each)]
        count += 1
    return count


def clone(node: _Node) -> _Node:
    """A copy that shares only symbols and types."""
    copy = replace(node)
    for name in node.CHILDREN:
        child = getattr(node, name)
        if type(child) is list:
            setattr(copy, name, [item and clone(item) for item in child])
        elif child is not None:
            setattr(copy, name, clone(child))
    return copy


def swap(parent: tree.Node, old: tree.Node, new: tree.Node) -> None:
    tree.map_children(parent, lambda child: new if child is old else child)


def mentions(root: tree.Node, symbol: tree.Symbol) -> list[Path]:
    return find_paths(root, lambda node: type(node) is tree.Name and node.symbol is symbol)


def blocks(node: tree.Node) -> Iterator[tree.Block]:
    """Inner blocks first. A switch's own list is left out, since it can be entered anywhere."""
    for child in node.body.statements if isinstance(node, tree.Switch) else tree.children(node):
        if not isinstance(child, tree.Expression | tree.Evaluate | tree.Variables | tree.Jump):
            yield from blocks(child)
    if isinstance(node, tree.Block):
        yield node


def name_of(symbol: tree.Symbol) -> tree.Name:
    return tree.Name(symbol.name, symbol=symbol, type=symbol.type)


def assignment(target: tree.Expression, value: tree.Expression) -> tree.Evaluate:
    return tree.Evaluate(tree.Assign("=", target, value, type=target.type))


def as_assignment(node: tree.Node) -> tree.Assign | None:
    if isinstance(node, tree.Evaluate) and isinstance(node.expression, tree.Assign):
        return node.expression
    return None


def sole_declarator(node: tree.Node) -> tree.Declarator | None:
    is_single = isinstance(node, tree.Variables) and len(node.declarators) == 1
    return node.declarators[0] if isinstance(node, tree.Variables) and is_single else None


def negation(condition: tree.Expression) -> tree.Expression:
    match condition:
        case tree.Unary(operator="!"):
            return condition.operand
        case tree.Binary(operator="==" | "!="):
            return replace(condition, operator="!=" if condition.operator == "==" else "==")
    return tree.Unary("!", condition, type=BOOL)


def is_plain(type: Type | None) -> bool:
    """Whether every version of GLSL can copy such a value: it holds no array and no sampler."""
    if type is None or type.sizes:
        return False
    return all(map(is_plain, type.struct.members.values())) if type.struct else type.is_basic


def always_leaves(node: tree.Node) -> bool:
    """Whether the statement after this one is never reached from it."""
    if isinstance(node, tree.Block):
        return bool(node.statements) and always_leaves(node.statements[-1])
    if isinstance(node, tree.If) and node.otherwise:
        return always_leaves(node.then) and always_leaves(node.otherwise)
    # Compilers still want a return after a discard.
    return isinstance(node, tree.Jump) and node.keyword != "discard"


class References:
    """An index of where each global is named, kept up to date while the tree changes."""

    def __init__(self, roots: Iterable[tree.Node]) -> None:
        self._parents: dict[int, tree.Node | None] = {}
        self._nodes: dict[tree.Symbol, dict[int, tree.Node]] = {}
        for root in roots:
            self.add(root, None)

    def to(self, symbol: tree.Symbol) -> list[tree.Node]:
        """Its names or calls, those within another's arguments first."""
        return list(self._nodes.get(symbol, {}).values())

    def path(self, node: tree.Node) -> Path:
        """From its top-level declaration."""
        path = [node]
        while parent := self._parents[id(path[-1])]:
            path.append(parent)
        return path[::-1]

    def replace(self, old: tree.Node, new: tree.Node) -> None:
        parent = self._parents[id(old)]
        assert parent is not None
        swap(parent, old, new)
        self.remove(old)
        self.add(new, parent)

    def add(self, node: tree.Node, parent: tree.Node | None) -> None:
        self._parents[id(node)] = parent
        if node.CHILDREN:
            for child in tree.children(node):
                self.add(child, node)
        if symbol := _global_named(node):
            self._nodes.setdefault(symbol, {})[id(node)] = node

    def remove(self, root: tree.Node) -> None:
        for node in tree.walk(root):
            if symbol := _global_named(node):
                self._nodes[symbol].pop(id(node), None)


def _global_named(node: tree.Node) -> tree.Symbol | None:
    if type(node) is tree.Name:
        return node.symbol if node.symbol and node.symbol.is_global else None
    return node.targets[0] if type(node) is tree.Call and node.targets else None
