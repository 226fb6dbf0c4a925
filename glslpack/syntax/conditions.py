"""Evaluates `#if` expressions in which some values are not known."""

import operator
from collections.abc import Callable

from glslpack.syntax.operators import PRECEDENCE, apply_to_integers, wrap_int
from glslpack.syntax.tokens import TOKEN, integer_value, is_name, is_number

_PREFIXES: dict[str, Callable[[int], int]] = {
    "+": lambda value: value,
    "-": lambda value: -value,
    "~": lambda value: ~value,
    "!": lambda value: int(not value),
}
# The operators that can overflow.
_UNBOUNDED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "<<": operator.lshift,
}  # fmt: skip


def evaluate(
    expanded: str, value_of: Callable[[str], int | None], *, wraps: bool = False
) -> int | None:
    """The value of a macro-expanded condition; None if it is unknown or malformed.

    Drivers work in 32 or 64 bits, and differ on signs. What depends on that is unknown too,
    unless `wraps` asks for the 32-bit arithmetic of browsers.
    """
    tokens = TOKEN.findall(expanded)
    has_unsigned = any(is_number(token) and token[-1] in "uU" for token in tokens)
    lowest = 0 if has_unsigned else -(2**31) + 1

    def fitted(value: int | None) -> int | None:
        if value is None or lowest <= value < 2**31:
            return value
        return wrap_int(value) if wraps else None

    values: list[int | None] = []
    # Shunting-yard, so that no nesting can exhaust the stack. Prefixes are marked with "u".
    waiting: list[str] = []

    def reduce(level: int) -> None:
        while waiting and waiting[-1] != "(" and PRECEDENCE.get(waiting[-1], 99) >= level:
            symbol, right = waiting.pop(), values.pop()
            if symbol.startswith("u"):
                values.append(None if right is None else fitted(_PREFIXES[symbol[1]](right)))
            else:
                values.append(fitted(_apply(symbol, values.pop(), right, wraps)))

    wants_operand = True
    for token in tokens:
        if wants_operand and token == "(":
            waiting.append(token)
        elif wants_operand and token in _PREFIXES:
            waiting.append("u" + token)
        elif wants_operand:
            number = integer_value(token)
            if number is None and not is_name(token):
                return None
            values.append(value_of(token) if number is None else fitted(number))
            wants_operand = False
        elif token == ")":
            reduce(0)
            if not waiting:
                return None
            waiting.pop()
        elif token in PRECEDENCE:
            reduce(PRECEDENCE[token])
            waiting.append(token)
            wants_operand = True
        else:
            return None
    if wants_operand:
        return None
    reduce(0)
    return None if waiting else values[0]


def _apply(symbol: str, left: int | None, right: int | None, wraps: bool) -> int | None:
    if symbol == "&&" and 0 in (left, right):
        return 0
    if symbol == "||" and (left or right):
        return 1
    if left is None or right is None:
        return None
    if symbol in ("&&", "||"):
        return int(symbol == "&&")
    if symbol in ("<<", ">>") and left < 0 and not wraps:
        return None
    if symbol == ">>":
        left %= 2**32  # Browsers shift zeros in.
    wrapped = apply_to_integers(symbol, left, right)
    return (
        _UNBOUNDED[symbol](left, right) if wrapped is not None and symbol in _UNBOUNDED else wrapped
    )
