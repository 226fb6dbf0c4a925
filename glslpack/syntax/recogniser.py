"""Runs the parser's tables without building a tree, so that a repair can be tried and undone."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

from lark import Token
from lark.parsers.lalr_analysis import Shift

from glslpack.syntax.parser import grammar

END = "$END"


class Stack(NamedTuple):
    """The parser's stack, as a value."""

    state: Any
    below: "Stack | None" = None
    role: str = ""
    """A token's text; for a postfix expression, whether it is a "type", "method" or "value"."""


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
                if token == "(" and stack.role == "value":
                    return None
                stack = Stack(argument, stack, f"'{token}'")
                break
            roles = []
            for _ in argument.expansion:
                roles.append(stack.role)
                stack = stack.below or stack
            name = argument.origin.name
            # The grammar reads a type as any postfix expression, and leaves the rest to the parser.
            if name == "type" and roles[0] in ("value", "method"):
                return None
            role = _role(argument.alias, roles[::-1]) if name == "postfix" else ""
            stack = Stack(states[stack.state][name][1], stack, role)
    return stack


def _role(alias: str, roles: list[str]) -> str:
    if alias == "name" or (alias == "index" and roles[0] == "type"):
        return "type"
    return "method" if alias == "field" and roles[-1] == "'length'" else "value"
