"""Runs the parser's tables without building a tree, so that a repair can be tried and undone."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

from lark import Token
from lark.parsers.lalr_analysis import Shift

from glslpack.syntax.parser import grammar

END = "$END"
# The roles of postfix expressions that can name no type.
_VALUE, _METHOD = "<value>", "<method>"


class Stack(NamedTuple):
    """The parser's stack, as a value."""

    state: Any
    below: "Stack | None" = None
    role: str = ""
    """A token's text, in quotes; for a postfix expression, the type that it may name."""


@functools.cache
def _tables() -> Any:
    return grammar().parse_interactive("", "unit").parser_state.parse_conf


def start() -> Stack:
    """The stack before the first token of a translation unit."""
    return Stack(_tables().start_state)


def advance(stack: Stack, tokens: Iterable[Token]) -> Stack | None:
    """The stack after these tokens; None if the grammar does not take them."""
    states, end = _tables().states, _tables().end_state
    for token in tokens:
        while not (token.type == END and stack.state == end):
            action, argument = states[stack.state].get(token.type, (None, None))
            if action is None:
                return None
            if action is Shift:
                if token == "(" and stack.role == _VALUE:
                    return None
                stack = Stack(argument, stack, f"'{token}'")
                break
            roles = []
            for _ in argument.expansion:
                roles.append(stack.role)
                stack = stack.below or stack
            name = argument.origin.name
            # The grammar reads a type as any postfix expression, and leaves the rest to the parser.
            if name == "type" and roles[0] in (_VALUE, _METHOD):
                return None
            role = _role(argument.alias, roles[::-1]) if name == "postfix" else ""
            stack = Stack(states[stack.state][name][1], stack, role)
    return stack


def _role(alias: str, roles: list[str]) -> str:
    if alias in ("name", "index"):
        return _VALUE if roles[0] == _METHOD else roles[0].strip("'")
    return _METHOD if alias == "field" and roles[-1] == "'length'" else _VALUE
