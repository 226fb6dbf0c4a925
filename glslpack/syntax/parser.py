"""Parses preprocessed GLSL into the full tree."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.operators import PRECEDENCE
from glslpack.syntax.tokens import TOKEN, join_tokens

if TYPE_CHECKING:
    from lark import Lark, Token

MAX_NESTING = 300
_FRAMES_NEEDED = 1000 + MAX_NESTING * 16

# Lark hands each rule the list of its tokens and finished children.
Parts = list[Any]
_Node = TypeVar("_Node", bound=tree.Node)


class ParseError(Exception):
    """A syntax error, at an offset in the text that was parsed."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class NestingError(ParseError):
    """Code that nests more than `MAX_NESTING` levels deep."""


_recursion_lock = threading.Lock()
_earlier_limits: list[int] = []


@contextlib.contextmanager
def deep_recursion() -> Iterator[None]:
    """Raises Python's recursion limit for a while, to leave room for passes over the deepest tree.

    All threads share the limit, so the last one to leave restores what the first one found.
    """
    with _recursion_lock:
        _earlier_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_earlier_limits[-1], _FRAMES_NEEDED))
    try:
        yield
    finally:
        with _recursion_lock:
            sys.setrecursionlimit(_earlier_limits.pop())


def parse(text: str) -> list[tree.Node]:
    """The top-level declarations in comment-free, macro-free text. Raises ParseError."""
    nodes: list[tree.Node] = _parse(text, "unit")
    _check_nesting(nodes)
    return nodes


def parse_tokens(tokens: Iterable["Token"]) -> list[tree.Node]:
    """As `parse`, for tokens that the grammar is known to take."""
    parser = grammar().parse_interactive("", "unit")
    for token in tokens:
        parser.feed_token(token)
    nodes: list[tree.Node] = parser.resume_parse()  # type: ignore[no-untyped-call]
    _check_nesting(nodes)
    return nodes


def parse_expression(text: str) -> tree.Expression:
    expression: tree.Expression = _parse(text, "expression")
    _check_nesting([expression])
    return expression


@memo(maxsize=2048)
def parse_declaration(text: str) -> tree.Node | None:
    """The tree of one declaration; None if it does not parse. It is shared: never change it."""
    try:
        nodes = parse(text)
    except ParseError:
        return None
    return nodes[0] if len(nodes) == 1 else None


@functools.cache
def grammar() -> "Lark":
    """The Lark parser of glsl.lark, which builds the tree."""
    # Importing Lark takes longer than many a whole build, which needs no tree.
    from lark import Lark
    from platformdirs import user_cache_dir

    # Lark's own place for its tables is the shared temporary folder, where anyone can put a pickle.
    folder = user_cache_dir("glslpack", appauthor=False)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    return Lark.open(
        "glsl.lark",
        rel_to=__file__,
        start=["unit", "expression"],
        parser="lalr",
        lexer="basic",
        transformer=_Builder(),
        cache=os.path.join(folder, f"glsl.{sys.implementation.cache_tag}.tables"),
    )


def _parse(text: str, start: str) -> Any:
    from lark import UnexpectedInput

    try:
        return grammar().parse(text, start)
    except UnexpectedInput as error:
        raise ParseError("syntax error", max(error.pos_in_stream or 0, 0)) from None


def _check_nesting(level: list[tree.Node]) -> None:
    for _ in range(MAX_NESTING):
        level = [child for node in level if node.CHILDREN for child in tree.children(node)]
        if not level:
            return
    raise NestingError(f"code nests more than {MAX_NESTING} levels deep", level[0].offset)


def _extent(part: Any) -> tuple[int, int]:
    """The range of a token, of a node, or of a rule that gave the list of its parts."""
    if isinstance(part, tree.Node):
        return part.extent
    if isinstance(part, list):
        present = [each for each in part if each is not None]
        return _extent(present[0])[0], _extent(present[-1])[1]
    return part.start_pos, part.end_pos


def _placed(node: _Node, parts: Parts, name: Any = None) -> _Node:
    """The node, spanning all its parts, with its offset at the token `name` if there is one."""
    node.extent = _extent(parts)
    node.offset = name.start_pos if name else node.extent[0]
    return node


def _nodes(parts: Parts) -> Parts:
    return [part for part in parts if isinstance(part, tree.Node)]


def _words(qualifiers: Parts | None) -> tuple[str, ...]:
    return tuple(join_tokens(TOKEN.findall(each)) for each in qualifiers) if qualifiers else ()


def _sizes(parts: Parts) -> list[tree.Expression | None]:
    """The expression within each dimension among the parts."""
    return [part[1] for part in parts if isinstance(part, list)]


def _as_type(whole: tree.Expression) -> tree.TypeName:
    sizes: list[tree.Expression | None] = []
    named = whole
    while isinstance(named, tree.Index):
        sizes.append(named.index)
        named = named.base
    if not isinstance(named, tree.Name) or named.offset != whole.extent[0]:
        raise ParseError("expected a name", named.offset)
    return tree.TypeName(named.name, sizes[::-1], extent=whole.extent, offset=named.offset)


class _Builder:
    """Builds the tree, with one method for each rule or alias of glsl.lark."""

    def unit(self, parts: Parts) -> Parts:
        return parts

    qualifiers = dimension = unit

    def header(self, parts: Parts) -> tree.Function:
        qualifiers, result, name = parts[:3]
        parameters = _nodes(parts[3:])
        if len(parameters) == 1 and parameters[0].type.name == "void":
            parameters = [each for each in parameters if each.declarators]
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
        names = parts[1:-1:2]
        if names and not isinstance(names[0], tree.Name):
            raise ParseError("expected a name", names[0].offset)
        names[1:] = [self.name([each]) for each in names[1:]]
        return _placed(tree.Requalify(_words(parts[0]), names), parts)

    def declarator(self, parts: Parts) -> tree.Declarator:
        return _placed(tree.Declarator(str(parts[0]), _sizes(parts), parts[-1]), parts)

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

    def ternary(self, parts: Parts) -> tree.Ternary:
        return _placed(tree.Ternary(*parts), parts)

    def assign(self, parts: Parts) -> tree.Assign:
        return _placed(tree.Assign("=", *parts), parts)

    def compound_assign(self, parts: Parts) -> tree.Assign:
        return _placed(tree.Assign(str(parts[1]), parts[0], parts[2]), parts)

    def chain(self, parts: Parts) -> tree.Expression:
        operands: list[tree.Expression] = [parts[0]]
        waiting: list[str] = []

        def reduce(level: int) -> None:
            while waiting and PRECEDENCE[waiting[-1]] >= level:
                right, left = operands.pop(), operands.pop()
                extent = left.extent[0], right.extent[1]
                node = tree.Binary(waiting.pop(), left, right, extent=extent, offset=extent[0])
                operands.append(node)

        for symbol, operand in zip(map(str, parts[1::2]), parts[2::2], strict=True):
            reduce(PRECEDENCE[symbol])
            waiting.append(symbol)
            operands.append(operand)
        reduce(0)
        return operands[0]

    def prefix(self, parts: Parts) -> tree.Unary:
        return _placed(tree.Unary(str(parts[0]), parts[1]), parts)

    def step(self, parts: Parts) -> tree.Unary:
        return _placed(tree.Unary(str(parts[1]), parts[0], is_postfix=True), parts)

    def name(self, parts: Parts) -> tree.Expression:
        word, start = str(parts[0]), parts[0].start_pos
        kind = tree.Literal if word in ("true", "false") else tree.Name
        return kind(word, extent=(start, start + len(word)), offset=start)

    def literal(self, parts: Parts) -> tree.Literal:
        text, start = str(parts[0]), parts[0].start_pos
        return tree.Literal(text, extent=(start, start + len(text)), offset=start)

    def group(self, parts: Parts) -> tree.Expression:
        inner: tree.Expression = parts[1]
        inner.extent = parts[0].start_pos, parts[2].end_pos
        return inner

    def call(self, parts: Parts) -> tree.Expression:
        callee, arguments = parts[0], parts[2:-1:2]
        if isinstance(callee, tree.Field) and callee.name == "length" and not arguments:
            return _placed(tree.Length(callee.base), parts)
        if len(arguments) == 1 and isinstance(arguments[0], tree.Name):
            arguments = [each for each in arguments if each.name != "void"]
        named = _as_type(callee)
        extent = callee.extent[0], parts[-1].end_pos
        return tree.Call(named.name, arguments, named.sizes, extent=extent, offset=named.offset)

    def index(self, parts: Parts) -> tree.Index:
        return _placed(tree.Index(parts[0], parts[2]), parts)

    def field(self, parts: Parts) -> tree.Field:
        return _placed(tree.Field(parts[0], str(parts[2])), parts, parts[2])
