"""Turns the value of a uniform, as the user wrote it, into numbers."""

import math
import re

from glslpack.link.values import BadValueError, signed_literal
from glslpack.render.meshes import identity
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import Type
from glslpack.syntax.tokens import split_at_commas

_GROUP = re.compile(r"(\w*)\s*(\[\d*\])?\s*[(\[](.*)[)\]]", re.DOTALL)
_COLOUR = re.compile(r"#((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
_COLOUR_AS_NUMBER = re.compile(r"0x([0-9a-f]{6})", re.IGNORECASE)
_RANGES = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}
_MAX_NESTING = 8


def parse_numbers(
    text: str, type: Type, length: int | None = None, *, linear: bool = False
) -> list[float]:
    """The components of a value of `type`, or of the first few of an array of `length` of them.

    The text is literals, `#rrggbb[aa]`, lists and constructors. With `linear`, such a colour is
    converted from sRGB. Raises BadValueError.
    """
    if type.name in ("vec3", "vec4") and (colour := _COLOUR_AS_NUMBER.fullmatch(text)):
        text = f"#{colour[1]}"
    numbers = _numbers(text, type.scalar in _RANGES, linear)
    if type.name == "vec4" and _COLOUR.fullmatch(text):
        numbers = [*numbers, 1.0][:4]
    numbers = _fitted(numbers, type, length)
    _check_range(numbers, type)
    return numbers


def _numbers(text: str, is_whole: bool, linear: bool, depth: int = 0) -> list[float]:
    numbers: list[float] = []
    for item in map(str.strip, split_at_commas(text)):
        if (number := signed_literal(item, is_whole)) is not None:
            numbers.append(number)
        elif colour := _COLOUR.fullmatch(item):
            levels = [byte / 255 for byte in bytes.fromhex(colour[1])]
            numbers += [*map(_srgb_to_linear, levels[:3]), *levels[3:]] if linear else levels
        elif (group := _GROUP.fullmatch(item)) and depth < _MAX_NESTING:
            type = builtin_type(group[1])
            if group[1] and not (type and type.scalar):
                raise BadValueError("is not a list of numbers")
            inner = _numbers(group[3], is_whole, linear, depth + 1)
            numbers += _fitted(inner, type, None) if type and not group[2] else inner
        else:
            raise BadValueError("is not a number, or a list of numbers")
    return numbers


def _srgb_to_linear(level: float) -> float:
    return level / 12.92 if level < 0.04045 else math.pow((level + 0.055) / 1.055, 2.4)


def _fitted(numbers: list[float], type: Type, length: int | None) -> list[float]:
    """Fits numbers to a type. One fills a vector or a matrix's diagonal; arrays may be short."""
    count, size = len(numbers), type.components
    if count == 1:
        return [numbers[0] if on or not type.is_matrix else 0.0 for on in identity(type)]
    if count % size or count > size * (length or 1):
        wanted = f"up to {length} sets of {size}" if length and size > 1 else length or size
        raise BadValueError(f"has {count} numbers, where {wanted} would fit")
    return numbers


def _check_range(numbers: list[float], type: Type) -> None:
    if not all(map(math.isfinite, numbers)):
        raise BadValueError("is too large")
    if type.scalar in _RANGES:
        low, high = _RANGES[type.scalar]
        if not all(low <= number <= high and number == int(number) for number in numbers):
            whole = f"a whole number from {low:,} to {high:,}"
            raise BadValueError(f"is not {'true or false' if type.scalar == 'bool' else whole}")
