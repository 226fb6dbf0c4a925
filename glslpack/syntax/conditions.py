"""Evaluates `#if` expressions in which some values are not known."""

from collections.abc import Callable

from glslpack.syntax.operators import PRECEDENCE, apply_to_integers, wrap_int
from glslpack.syntax.tokens import TOKEN, integer_value, is_name

_PREFIXES: dict[str, Callable[[int], int]] = {
    "+": lambda value: value,
    "-": lambda value: -value,
    "~": lambda value: ~value,
    "!": lambda value: int(not value),
}


def evaluate(expanded: str, value_of: Callable[[str], int | None]) -> int | None:
    """The value of a macro-expanded condition; None if it is unknown or malformed."""
    values: list[int | None] = []
    # Shunting-yard, so that no nesting can exhaust the stack. Prefixes are marked with "u".
    waiting: list[str] = []

    def reduce(level: int) -> None:
        while waiting and waiting[-1] != "(" and PRECEDENCE.get(waiting[-1], 99) >= level:
            symbol, right = waiting.pop(), values.pop()
            if symbol.startswith("u"):
                values.append(None if right is None else wrap_int(_PREFIXES[symbol[1]](right)))
            else:
                values.append(_apply(symbol, values.pop(), right))

    wants_operand = True
    for token in TOKEN.findall(expanded):
        if wants_operand and token == "(":
            waiting.append(token)
        elif wants_operand and token in _PREFIXES:
            waiting.append("u" + token)
        elif wants_operand:
            number = integer_value(token)
            if number is None and not is_name(token):
                return None
            values.append(value_of(token) if number is None else wrap_int(number))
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


def _apply(symbol: str, left: int | None, right: int | None) -> int | None:
    if symbol == "&&" and 0 in (left, right):
        return 0
    if symbol == "||" and (left or right):
        return 1
    if left is None or right is None:
        return None
    if symbol in ("&&", "||"):
        return int(symbol == "&&")
    return apply_to_integers(symbol, left, right)
