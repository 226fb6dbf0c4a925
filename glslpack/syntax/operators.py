"""Operator precedence, and integer arithmetic as GLSL does it."""

import operator
from collections.abc import Callable
from typing import Any

COMMA, ASSIGNMENT, TERNARY = 1, 2, 3
_LEVELS = ["||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {",": COMMA} | {
    symbol: level for level, row in enumerate(_LEVELS, TERNARY + 1) for symbol in row.split()
}
PREFIX = PRECEDENCE["*"] + 1
POSTFIX = PREFIX + 1

ASSIGNMENTS = frozenset("= += -= *= /= %= &= |= ^= <<= >>=".split())
COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})
LOGICAL = frozenset({"&&", "||", "^^"})
INTEGER_OPERATORS = frozenset("% << >> & | ^ ~".split())
FOR_FLOATS = {"%": "mod", "^": "pow"}
"""For an operator wrongly used between floats, the function that was probably meant."""

PREFIXES: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos, "-": operator.neg, "!": operator.not_, "~": operator.invert,
}  # fmt: skip
_INTEGER_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": lambda a, b: int(a / b), "%": lambda a, b: a - int(a / b) * b,
    "<<": operator.lshift, ">>": operator.rshift,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip


def wrap_int(value: int) -> int:
    """The value, wrapped around to a signed 32-bit integer."""
    return (value + 2**31) % 2**32 - 2**31


def apply_to_integers(symbol: str, left: int, right: int) -> int | None:
    """A binary operator on signed 32-bit integers; None where the result is undefined."""
    if symbol not in _INTEGER_OPERATIONS or (symbol in ("/", "%") and right == 0):
        return None
    if symbol in ("<<", ">>") and not 0 <= right < 32:
        return None
    return wrap_int(_INTEGER_OPERATIONS[symbol](left, right))
