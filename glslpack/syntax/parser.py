"""Parses preprocessed GLSL into the full tree."""

import functools
import sys
from typing import TYPE_CHECKING, Any

from glslpack.syntax import tree
from glslpack.syntax.grammars import load_grammar
from glslpack.syntax.operators import PRECEDENCE
from glslpack.syntax.tokens import TOKEN, join_tokens

if TYPE_CHECKING:
    from lark import Lark

MAX_NESTING = 300
_FRAMES_PER_LEVEL = 16

# Lark hands each rule the list of its tokens and finished children.
Parts = list[Any]


class ParseError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class NestingError(ParseError):
    pass


def parse(text: str) -> list[tree.Node]:
    """The top-level declarations in comment-free, macro-free text. Raises ParseError."""
    nodes: list[tree.Node] = _parse(text, "unit")
    _check_nesting(nodes)
    return nodes


def parse_expression(text: str) -> tree.Expression:
    expression: tree.Expression = _parse(text, "expression")
    _check_nesting([expression])
    return expression


@functools.cache
def _parser() -> "Lark":
    # Passes over the tree recurse, so leave room for the deepest tree that is accepted.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + MAX_NESTING * _FRAMES_PER_LEVEL))
    return load_grammar("glsl", start=["unit", "expression"], transformer=_Builder())


def _parse(text: str, start: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        raise ParseError("syntax error", max(error.pos_in_stream or 0, 0)) from None


def _check_nesting(level: list[tree.Node]) -> None:
    for _ in range(MAX_NESTING):
        level = [child for node in level if node.CHILDREN for child in tree.children(node)]
        if not level:
            return
    raise NestingError(f"code nests more than {MAX_NESTING} levels deep", level[0].offset)


def _as_type(expression: tree.Expression) -> tree.TypeName:
    sizes: list[tree.Expression | None] = []
    while isinstance(expression, tree.Index):
        sizes.append(expression.index)
        expression = expression.base
    if not isinstance(expression, tree.Name):
        raise ParseError("expected a name", expression.offset)
    return tree.TypeName(expression.name, sizes[::-1], offset=expression.offset)


class _Builder:
    """One method for each rule or alias of glsl.lark."""

    def unit(self, parts: Parts) -> list[tree.Node]:
        return parts

    def header(self, parts: Parts) -> tree.Function:
        qualifiers, result, name, *parameters = parts
        if len(parameters) == 1 and parameters[0].type.name == "void":
            parameters = [each for each in parameters if each.declarators]
        return tree.Function(qualifiers or (), result, str(name), parameters, offset=name.start_pos)

    def function(self, parts: Parts) -> tree.Function:
        header: tree.Function = parts[0]
        header.body = parts[1]
        return header

    def prototype(self, parts: Parts) -> tree.Function:
        return self.function([parts[0], None])

    def variables(self, parts: Parts) -> tree.Variables:
        qualifiers, type_name, *declarators = parts
        present = [each for each in declarators if each is not None]
        return tree.Variables(qualifiers or (), type_name, present, offset=type_name.offset)

    parameter = variables

    def default_precision(self, parts: Parts) -> tree.DefaultPrecision:
        return tree.DefaultPrecision(str(parts[0]), str(parts[1]), offset=parts[0].start_pos)

    def interface_block(self, parts: Parts) -> tree.InterfaceBlock:
        qualifiers, name, *members, instance = parts
        return tree.InterfaceBlock(qualifiers, str(name), members, instance, offset=name.start_pos)

    def requalify(self, parts: Parts) -> tree.Requalify:
        qualifiers, *names = parts
        if names and not isinstance(names[0], tree.Name):
            raise ParseError("expected a name", names[0].offset)
        return tree.Requalify(qualifiers, names[:1] + [tree.Name(str(n)) for n in names[1:]])

    def declarator(self, parts: Parts) -> tree.Declarator:
        name, *sizes, value = parts
        return tree.Declarator(str(name), sizes, value, offset=name.start_pos)

    def initializer_list(self, parts: Parts) -> tree.InitializerList:
        return tree.InitializerList(parts, offset=parts[0].offset)

    def dimension(self, parts: Parts) -> Any:
        return parts[0]

    def qualifiers(self, parts: Parts) -> tuple[str, ...]:
        return tuple(join_tokens(TOKEN.findall(part)) for part in parts)

    def type(self, parts: Parts) -> tree.TypeName:
        return parts[0] if isinstance(parts[0], tree.TypeName) else _as_type(parts[0])

    def struct(self, parts: Parts) -> tree.TypeName:
        name, *rest = parts
        members = [part for part in rest if isinstance(part, tree.Variables)]
        offset = name.start_pos if name else members[0].offset if members else 0
        return tree.TypeName(str(name or ""), rest[len(members) :], members, offset=offset)

    def block(self, parts: Parts) -> tree.Block:
        return tree.Block(parts, offset=parts[0].offset if parts else 0)

    def empty(self, parts: Parts) -> tree.Evaluate:
        return tree.Evaluate(None)

    def evaluate(self, parts: Parts) -> tree.Evaluate:
        return tree.Evaluate(parts[0], offset=parts[0].offset)

    def if_(self, parts: Parts) -> tree.If:
        return tree.If(*parts, offset=parts[0].offset)

    def for_(self, parts: Parts) -> tree.For:
        offset = next((part.offset for part in parts if part and part.offset), 0)
        return tree.For(*parts, offset=offset)

    def while_(self, parts: Parts) -> tree.While:
        return tree.While(*parts, offset=parts[0].offset)

    def do(self, parts: Parts) -> tree.Do:
        return tree.Do(*parts, offset=parts[1].offset)

    def switch(self, parts: Parts) -> tree.Switch:
        return tree.Switch(*parts, offset=parts[0].offset)

    def case(self, parts: Parts) -> tree.Case:
        return tree.Case(parts[0] if parts else None)

    def jump(self, parts: Parts) -> tree.Jump:
        return tree.Jump(str(parts[0]), parts[1], offset=parts[0].start_pos)

    def sequence(self, parts: Parts) -> tree.Binary:
        return tree.Binary(",", *parts, offset=parts[0].offset)

    def ternary(self, parts: Parts) -> tree.Ternary:
        return tree.Ternary(*parts, offset=parts[0].offset)

    def assign(self, parts: Parts) -> tree.Assign:
        return tree.Assign("=", *parts, offset=parts[0].offset)

    def compound_assign(self, parts: Parts) -> tree.Assign:
        return tree.Assign(str(parts[1]), parts[0], parts[2], offset=parts[0].offset)

    def chain(self, parts: Parts) -> tree.Expression:
        operands: list[tree.Expression] = [parts[0]]
        waiting: list[str] = []

        def reduce(level: int) -> None:
            while waiting and PRECEDENCE[waiting[-1]] >= level:
                right, left = operands.pop(), operands.pop()
                operands.append(tree.Binary(waiting.pop(), left, right, offset=left.offset))

        for symbol, operand in zip(parts[1::2], parts[2::2], strict=True):
            reduce(PRECEDENCE[str(symbol)])
            waiting.append(str(symbol))
            operands.append(operand)
        reduce(0)
        return operands[0]

    def prefix(self, parts: Parts) -> tree.Unary:
        return tree.Unary(str(parts[0]), parts[1], offset=parts[0].start_pos)

    def step(self, parts: Parts) -> tree.Unary:
        return tree.Unary(str(parts[1]), parts[0], is_postfix=True, offset=parts[0].offset)

    def name(self, parts: Parts) -> tree.Expression:
        word = str(parts[0])
        kind = tree.Literal if word in ("true", "false") else tree.Name
        return kind(word, offset=parts[0].start_pos)

    def literal(self, parts: Parts) -> tree.Literal:
        return tree.Literal(str(parts[0]), offset=parts[0].start_pos)

    def call(self, parts: Parts) -> tree.Expression:
        callee, *arguments = parts
        if isinstance(callee, tree.Field) and callee.name == "length" and not arguments:
            return tree.Length(callee.base, offset=callee.offset)
        if arguments == [tree.Name("void")]:
            arguments = []
        named = _as_type(callee)
        return tree.Call(named.name, arguments, named.sizes, offset=named.offset)

    def index(self, parts: Parts) -> tree.Index:
        return tree.Index(*parts, offset=parts[0].offset)

    def field(self, parts: Parts) -> tree.Field:
        return tree.Field(parts[0], str(parts[1]), offset=parts[0].offset)
