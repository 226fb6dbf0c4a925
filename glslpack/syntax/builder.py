"""Builds the tree from what Lark's parser reads."""

from typing import Any, TypeVar

from glslpack.syntax import tree
from glslpack.syntax.operators import ASSIGNMENT, POSTFIX, PRECEDENCE
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import MAX_NESTING, NestingError

# Lark hands each grammar rule's method the list of its tokens and finished children.
Parts = list[Any]
_Node = TypeVar("_Node", bound=tree.Node)


def _extent(parts: Parts) -> Extent:
    """The range of a rule's parts. Each is a token, a node, a list of parts, or absent."""
    first: Any = parts
    last: Any = parts
    while type(first) is list:
        first = first[0] if first[0] is not None else first[1:]
    while type(last) is list:
        last = last[-1] if last[-1] is not None else last[:-1]
    start = first.extent[0] if isinstance(first, tree.Node) else first.start_pos
    return start, last.extent[1] if isinstance(last, tree.Node) else last.end_pos


def _placed(node: _Node, parts: Parts, name: Any = None) -> _Node:
    """Sets a node's extent to that of its parts, and its offset to the token `name`, if given."""
    node.extent = _extent(parts)
    node.offset = name.start_pos if name else node.extent[0]
    return node


def _nodes(parts: Parts) -> Parts:
    return [part for part in parts if isinstance(part, tree.Node)]


def _words(qualifiers: Parts | None) -> tuple[str, ...]:
    return tuple(map(str, qualifiers)) if qualifiers else ()


def _sizes(parts: Parts) -> list[tree.Expression | None]:
    """The array size in each `[...]` among the parts; None for `[]`."""
    return [part[1] for part in parts if isinstance(part, list)]


def _as_type(written: Any) -> tree.TypeName:
    """The type for a name's token, or for an `Index` such as `float[3]`."""
    if not isinstance(written, tree.Index):
        extent = written.start_pos, written.end_pos
        return tree.TypeName(str(written), [], extent=extent, offset=extent[0])
    sizes, named = [written.index], written.base
    while isinstance(named, tree.Index):
        sizes.append(named.index)
        named = named.base
    assert isinstance(named, tree.Name)
    return tree.TypeName(named.name, sizes[::-1], extent=written.extent, offset=named.offset)


def _call_of(callee: Any) -> tree.Call:
    """Makes a call of `callee` that has no arguments yet."""
    if isinstance(callee, tree.Index):
        type = _as_type(callee)
        return tree.Call(type.name, [], type.sizes, offset=type.offset)
    return tree.Call(str(callee), [], [], offset=callee.start_pos)


def _is_void(node: tree.Node) -> bool:
    return type(node) is tree.Name and node.name == "void"


def _infix_level(node: tree.Expression) -> int:
    """The precedence of an unparenthesised infix operation; `POSTFIX` for any other node."""
    if node.offset != node.extent[0]:  # The node is in parentheses, or is a member.
        return POSTFIX
    if type(node) is tree.Binary:
        return PRECEDENCE[node.operator]
    return ASSIGNMENT if type(node) is tree.Assign or type(node) is tree.Ternary else POSTFIX


class TreeBuilder:
    """Builds the tree, with one method for each rule or alias of glsl.lark."""

    def unit(self, parts: Parts) -> Parts:
        return parts

    qualifiers = dimension = unit

    def header(self, parts: Parts) -> tree.Function:
        qualifiers, result, name = parts[:3]
        parameters = _nodes(parts[3:])
        if len(parameters) == 1 and parameters[0].type.name == "void":
            parameters = [parameter for parameter in parameters if parameter.declarators]
        return _placed(
            tree.Function(_words(qualifiers), result, str(name), parameters), parts, name
        )

    def function(self, parts: Parts) -> tree.Function:
        header: tree.Function = parts[0]
        header.body = parts[1] if isinstance(parts[1], tree.Block) else None
        header.extent = _extent(parts)
        return header

    prototype = function

    def variables(self, parts: Parts) -> tree.Variables:
        return _placed(tree.Variables(_words(parts[0]), parts[1], _nodes(parts[2:])), parts)

    parameter = variables

    def default_precision(self, parts: Parts) -> tree.DefaultPrecision:
        return _placed(tree.DefaultPrecision(str(parts[1]), str(parts[2])), parts)

    def interface_block(self, parts: Parts) -> tree.InterfaceBlock:
        qualifiers, name, _, *members, _, instance, _ = parts
        block = tree.InterfaceBlock(_words(qualifiers), str(name), members, instance)
        return _placed(block, parts, name)

    def requalify(self, parts: Parts) -> tree.Requalify:
        names = [self.name([token]) for token in parts[1:-1:2]]
        return _placed(tree.Requalify(_words(parts[0]), names), parts)

    def declarator(self, parts: Parts) -> tree.Declarator:
        sizes = _sizes(parts) if isinstance(parts[1], list) else []
        return _placed(tree.Declarator(str(parts[0]), sizes, parts[-1]), parts)

    def initializer_list(self, parts: Parts) -> tree.InitializerList:
        return _placed(tree.InitializerList(_nodes(parts)), parts)

    def type(self, parts: Parts) -> tree.TypeName:
        return parts[0] if isinstance(parts[0], tree.TypeName) else _as_type(parts[0])

    def struct(self, parts: Parts) -> tree.TypeName:
        name = parts[1]
        return _placed(tree.TypeName(str(name or ""), _sizes(parts), _nodes(parts)), parts, name)

    def block(self, parts: Parts) -> tree.Block:
        return _placed(tree.Block(parts[1:-1]), parts)

    def evaluate(self, parts: Parts) -> tree.Evaluate:
        return _placed(tree.Evaluate(parts[0] if len(parts) > 1 else None), parts)

    empty = evaluate

    def if_(self, parts: Parts) -> tree.If:
        return _placed(tree.If(parts[2], parts[4], parts[6]), parts)

    def for_(self, parts: Parts) -> tree.For:
        return _placed(tree.For(parts[2], parts[3], parts[5], parts[7]), parts)

    def while_(self, parts: Parts) -> tree.While:
        return _placed(tree.While(*_nodes(parts)), parts)

    def do(self, parts: Parts) -> tree.Do:
        return _placed(tree.Do(*_nodes(parts)), parts)

    def switch(self, parts: Parts) -> tree.Switch:
        return _placed(tree.Switch(*_nodes(parts)), parts)

    def case(self, parts: Parts) -> tree.Case:
        return _placed(tree.Case(parts[1] if len(parts) > 2 else None), parts)

    def jump(self, parts: Parts) -> tree.Jump:
        return _placed(tree.Jump(str(parts[0]), parts[1]), parts)

    def sequence(self, parts: Parts) -> tree.Binary:
        return _placed(tree.Binary(",", *parts), parts)

    def chain(self, parts: Parts) -> tree.Expression:
        """Adds an operator and its right operand to the expression so far."""
        root: tree.Expression = parts[0]
        symbol, right = str(parts[1]), parts[-1]
        level, end = PRECEDENCE.get(symbol, ASSIGNMENT), right.extent[1]
        parent, left = None, root
        # Assignments and `?:` group to the right, and all other operators to the left.
        tightest, depth = level if level > ASSIGNMENT else ASSIGNMENT + 1, 0
        while _infix_level(left) < tightest:
            if (depth := depth + 1) == MAX_NESTING:
                raise NestingError
            left.extent = left.extent[0], end
            parent, left = left, getattr(left, left.CHILDREN[-1])
        node: tree.Expression
        if symbol == "?":
            node = tree.Ternary(left, parts[2], right)
        else:
            node = (tree.Assign if level == ASSIGNMENT else tree.Binary)(symbol, left, right)
        node.extent, node.offset = (left.extent[0], end), left.extent[0]
        if parent is None:
            return node
        setattr(parent, parent.CHILDREN[-1], node)
        return root

    def prefix(self, parts: Parts) -> tree.Unary:
        return _placed(tree.Unary(str(parts[0]), parts[1]), parts)

    def step(self, parts: Parts) -> tree.Unary:
        return _placed(tree.Unary(str(parts[1]), parts[0], is_postfix=True), parts)

    def name(self, parts: Parts) -> tree.Name:
        word, start = str(parts[0]), parts[0].start_pos
        return tree.Name(word, extent=(start, start + len(word)), offset=start)

    def literal(self, parts: Parts) -> tree.Literal:
        text, start = str(parts[0]), parts[0].start_pos
        return tree.Literal(text, extent=(start, start + len(text)), offset=start)

    def group(self, parts: Parts) -> tree.Expression:
        inner: tree.Expression = parts[1]
        inner.extent = parts[0].start_pos, parts[2].end_pos
        return inner

    def open_call(self, parts: Parts) -> tree.Call:
        """Adds an argument to a call. The first argument also creates the call."""
        call = parts[0] if type(parts[0]) is tree.Call else _call_of(parts[0])
        call.arguments.append(parts[-1])
        return call

    def call(self, parts: Parts) -> tree.Call:
        call = parts[0] if type(parts[0]) is tree.Call else _call_of(parts[0])
        if len(call.arguments) == 1 and _is_void(call.arguments[0]):
            call.arguments.clear()
        call.extent = call.offset, parts[-1].end_pos
        return call

    def index(self, parts: Parts) -> tree.Index:
        return _placed(tree.Index(parts[0], parts[2]), parts)

    def field(self, parts: Parts) -> tree.Field:
        base, _, name = parts
        extent = base.extent[0], name.end_pos
        return tree.Field(base, str(name), extent=extent, offset=name.start_pos)

    def method(self, parts: Parts) -> tree.Length:
        return _placed(tree.Length(parts[0]), parts)
