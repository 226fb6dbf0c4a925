"""The operators of JavaScript and Python, as far as constants need them."""

import contextlib
import functools
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence

from glslpack.application import strings
from glslpack.application.values import (
    UNKNOWN,
    Items,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    distribute,
    texts_in,
    truth,
)

_ARITHMETIC: Mapping[str, Callable[..., float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "**": lambda base, power: base**power if abs(power) < 64 else math.pow(base, power),
    "<<": lambda number, bits: int(number) << min(int(bits), 64),
    ">>": lambda number, bits: int(number) >> int(bits),
}  # fmt: skip
_MAX_NUMBER = 1e300
_PERCENT_FIELD = r"%(?:\((\w+)\))?([-+ 0]?\d*(?:\.\d+)?)([a-z%])"


def operate(sign: str, operands: Sequence[Value], site: Site, *, is_python: bool) -> Value:
    """The result of an operator. Only `+` may have more than two operands."""
    first, *rest = operands
    if sign == "not":
        return distribute(lambda v: UNKNOWN if (holds := truth(v)) is None else not holds, first)
    if not rest:
        return operate(sign, [0, first], site, is_python=is_python) if sign == "-" else UNKNOWN
    if sign == "/" and is_python and any(texts_in(rest[0])):  # A `pathlib.Path`.
        return strings.joined_path([first, *rest], site)
    if sign == "%" and isinstance(first, Text):
        return _percent_format(first, rest[0], site)
    for index, operand in enumerate(rest):
        if sign == "+" and (any(texts_in(first)) or any(texts_in(operand))):
            texts = [strings.as_text(value, site) for value in (first, *rest[index:])]
            return strings.concatenate(texts, site)
        first = distribute(functools.partial(_binary, sign, is_python), first, operand)
    return first


def _binary(sign: str, is_python: bool, left: Value, right: Value) -> Value:
    if sign in ("==", "!="):
        return UNKNOWN if (is_equal := _equal(left, right)) is None else is_equal == (sign == "==")
    if sign == "+" and is_python and isinstance(left, Items) and isinstance(right, Items):
        return Items(left.values + right.values, is_open=not (left.is_known and right.is_known))
    function = (operator.mod if is_python else math.fmod) if sign == "%" else _ARITHMETIC.get(sign)
    if function and isinstance(left, int | float) and isinstance(right, int | float):
        return number(function, left, right)
    return UNKNOWN


def number(function: Callable[..., float], *operands: float) -> Value:
    """Returns a function's result, or unknown if it raises or is too large."""
    with contextlib.suppress(ArithmeticError, ValueError, TypeError):
        result = function(*operands)
        if isinstance(result, int | float) and abs(result) < _MAX_NUMBER:
            return result
    return UNKNOWN


def _equal(left: Value, right: Value) -> bool | None:
    if isinstance(left, Unknown) and isinstance(right, Unknown):
        # Constants of one API, such as gl.VERTEX_SHADER.
        return left.name == right.name if left.name.isupper() and right.name.isupper() else None
    if any(isinstance(v, Unknown) or (isinstance(v, Record) and v.made_by) for v in (left, right)):
        return None
    if isinstance(left, Text) and isinstance(right, Text):
        return None if None in (left.known, right.known) else left.known == right.known
    is_plain = None in (left, right) or all(isinstance(v, int | float) for v in (left, right))
    return left == right if is_plain else None


def _percent_format(template: Text, given: Value, site: Site) -> Text:
    is_known = isinstance(given, Items) and given.is_known
    values = given.values if is_known and isinstance(given, Items) else [given]

    def field(match: re.Match[str]) -> Text:
        key, width, kind = match.groups()
        if kind == "%":
            return strings.computed("%", site)
        before = re.findall(_PERCENT_FIELD, match.string[: match.start()])
        index = sum(other != "%" for *_, other in before)
        value = values[index] if index < len(values) else UNKNOWN
        if key:
            value = given.fields.get(key, UNKNOWN) if isinstance(given, Record) else UNKNOWN
        return strings.as_text(value, site, width + {"s": "", "i": "d"}.get(kind, kind))

    return strings.substitute(template, _PERCENT_FIELD, field, site)
