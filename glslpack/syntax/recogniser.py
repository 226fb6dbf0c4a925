"""Runs the parser's tables without building a tree, so that a repair can be tried and undone."""

from collections.abc import Iterable
from typing import NamedTuple

from lark import Token

from glslpack.syntax.driver import END, Reduction
from glslpack.syntax.parser import driver

# The roles of postfix expressions that can name no type.
_VALUE, _METHOD = "<value>", "<method>"


class Stack(NamedTuple):
    """The parser's stack, as a value."""

    state: int
    below: "Stack | None" = None
    role: str = ""
    """A token's text, in quotes; for a postfix expression, the type that it may name."""


def start() -> Stack:
    """The stack before the first token of a translation unit."""
    return Stack(driver().starts["unit"])


def advance(stack: Stack, tokens: Iterable[Token]) -> Stack | None:
    """The stack after these tokens; None if the grammar does not take them."""
    moves, end = driver().moves, driver().ends["unit"]
    for token in tokens:
        while not (token.type == END and stack.state == end):
            move = moves[stack.state].get(token.type)
            if move is None:
                return None
            if not isinstance(move, Reduction):
                if token == "(" and stack.role == _VALUE:
                    return None
                stack = Stack(move, stack, f"'{token}'")
                break
            roles = []
            for _ in range(move.size):
                roles.append(stack.role)
                stack = stack.below or stack
            name = move.name
            # The grammar reads a type as any postfix expression, and leaves the rest to the parser.
            if name == "type" and roles[0] in (_VALUE, _METHOD):
                return None
            role = _role(move.alias, roles[::-1]) if name == "postfix" else ""
            stack = Stack(moves[stack.state][name], stack, role)
    return stack


def _role(alias: str | None, roles: list[str]) -> str:
    if alias in ("name", "index"):
        return _VALUE if roles[0] == _METHOD else roles[0].strip("'")
    return _METHOD if alias == "field" and roles[-1] == "'length'" else _VALUE
