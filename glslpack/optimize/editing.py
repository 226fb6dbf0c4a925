"""Tools for examining a resolved tree, and for changing it in place."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from glslpack.optimize.placeholders import PLACEHOLDER
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.types import BOOL, Type
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.paths import Path, find_paths
from glslpack.syntax.printer import to_text
from glslpack.syntax.qualifiers import PRECISIONS

_Node = TypeVar("_Node", bound=tree.Node)
_Named = TypeVar("_Named", tree.Name, tree.Declarator)

# Browsers refuse code over 256 levels deep. No rewrite builds an expression deeper than twice
# MAX_DEPTH, and a declaration that is deeper than MAX_SOURCE_DEPTH already gets no rewrites.
MAX_DEPTH = 48
MAX_SOURCE_DEPTH = 150


def size(*nodes: tree.Node) -> int:
    """The printed length of nodes, if every name that will be shortened gets one letter."""
    return len(PLACEHOLDER.sub("x", to_text(*nodes)))


def nesting(node: tree.Node) -> int:
    """The height of a tree, once every branch and loop body has braces."""
    is_control = isinstance(node, tree.If | tree.Loop)
    below = (
        nesting(child) + (is_control and not isinstance(child, tree.Block))
        for child in tree.children(node)
        if child.CHILDREN
    )
    return 1 + max(below, default=1)


def full_expressions(root: tree.Node) -> Iterator[tree.Expression]:
    """The expressions under a node that are not part of another."""
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), tree.Expression):
            yield node
        else:
            pending += tree.children(node)


def swap(parent: tree.Node, old: tree.Node, new: tree.Node) -> None:
    """Replaces one child of `parent`."""
    tree.map_children(parent, lambda child: new if child is old else child)


def blocks_in(node: tree.Node) -> Iterator[tree.Block]:
    """The blocks under a node, inner ones first, but not a switch's body, which is jumped into."""
    for child in node.body.statements if isinstance(node, tree.Switch) else tree.children(node):
        if not isinstance(child, tree.Simple):
            yield from blocks_in(child)
    if isinstance(node, tree.Block):
        yield node


def statements_of(branch: tree.Node | None) -> list[tree.Node]:
    """The statements of a body, which always has braces while rewriting."""
    assert branch is None or isinstance(branch, tree.Block)
    return branch.statements if branch else []


def as_assignment(node: tree.Node) -> tree.Assign | None:
    """The assignment that a statement consists of, if it is one."""
    if isinstance(node, tree.Evaluate) and isinstance(node.expression, tree.Assign):
        return node.expression
    return None


def sole_declarator(node: tree.Node) -> tree.Declarator | None:
    """The declarator of a statement that declares exactly one variable."""
    declarators = node.declarators if isinstance(node, tree.Variables) else []
    return declarators[0] if len(declarators) == 1 else None


def movable_value(declarator: tree.Declarator) -> tree.Expression | None:
    """A declarator's value, if it can stand in other code. An initializer list cannot."""
    return None if isinstance(declarator.value, tree.InitializerList) else declarator.value


def is_open_ended(statement: tree.Node) -> bool:
    """Whether a macro in a statement may bring a `;`, so that nothing may be joined to its end."""
    values = statement.declarators if isinstance(statement, tree.Variables) else [statement]
    return isinstance(statement, tree.Simple) and any(
        isinstance(child, tree.Opaque) and child.is_open_ended
        for value in values
        for child in tree.children(value)
    )


def is_float(type: Type | None) -> bool:
    """Whether the components of a type are floats."""
    return type is not None and type.scalar == "float"


@memo(maxsize=1024)  # Nested structs can hold one type exponentially often.
def is_copyable(type: Type | None) -> bool:
    """Whether every version of GLSL can copy a value of this type: no array or sampler is in it."""
    if type is None or type.sizes:
        return False
    return all(map(is_copyable, type.struct.types)) if type.struct else type.is_basic


class NodeFactory:
    """Makes nodes and records their types and symbols, so that a changed tree stays resolved."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.type_of = analysis.type_of
        self.symbol_of = analysis.symbol_of
        self.targets_of = analysis.targets_of

    def typed(self, node: _Node, type: Type | None) -> _Node:
        """Records the type of a new expression, and returns it."""
        return self.analysis.record(node, type)

    def bind(self, node: _Named, symbol: Symbol) -> _Named:
        """Makes a name or declarator stand for `symbol`, and returns it."""
        node.name = symbol.name
        return self.analysis.record(node, symbol.type, symbol)

    def replace(self, node: _Node, **changes: Any) -> _Node:
        """A shallow copy with some fields changed, and the same type, symbol and origin."""
        return self.analysis.copy(node, replace(node, **changes))

    def clone(self, node: _Node) -> _Node:
        """A deep copy, with the same types, symbols and origins."""
        return self.analysis.copy(node, tree.copy(node, self.clone))

    def name_of(self, symbol: Symbol) -> tree.Name:
        return self.bind(tree.Name(""), symbol)

    def declarator(self, symbol: Symbol, value: tree.Expression | None = None) -> tree.Declarator:
        return self.bind(tree.Declarator("", [], value), symbol)

    def declaration(
        self,
        like: tree.Variables | tree.Function,
        symbol: Symbol,
        value: tree.Expression | None = None,
    ) -> tree.Variables:
        """Declares `symbol` with the type and the precision that `like` is written with."""
        symbol.qualifiers = tuple(word for word in like.qualifiers if word in PRECISIONS)
        declarators = [self.declarator(symbol, value)]
        return tree.Variables(symbol.qualifiers, self.clone(like.type), declarators)

    def assignment(self, target: tree.Expression, value: tree.Expression) -> tree.Evaluate:
        return tree.Evaluate(self.typed(tree.Assign("=", target, value), self.type_of(target)))

    def negation(self, condition: tree.Expression) -> tree.Expression:
        """The shortest expression for `!condition`."""
        match condition:
            case tree.Unary(operator="!"):
                return condition.operand
            case tree.Binary(operator="==" | "!="):
                opposite = "!=" if condition.operator == "==" else "=="
                return self.replace(condition, operator=opposite)
        return self.typed(tree.Unary("!", condition), BOOL)

    def mentions(self, root: tree.Node, symbol: Symbol) -> list[Path]:
        """The path to each name of a variable."""
        return find_paths(
            root, lambda node: type(node) is tree.Name and self.symbol_of(node) is symbol
        )
