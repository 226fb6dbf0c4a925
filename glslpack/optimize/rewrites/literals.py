"""Writes each number in the shortest way that has the same 32-bit value."""

import math
import struct
from decimal import Decimal

from glslpack.semantics.types import FLOAT, literal_type
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import integer_value

_SMALLEST_NORMAL, _LARGEST = 2.0**-126, (2 - 2.0**-23) * 2.0**127


def shorten_literals(root: tree.Node) -> None:
    for node in tree.find(root, tree.Literal):
        node.text = shortest(node.text)


def as_float32(value: float) -> float | None:
    """A value rounded to 32 bits; None outside the range in which all compilers round alike."""
    if value and not _SMALLEST_NORMAL <= abs(value) <= _LARGEST:
        return None
    rounded: float = struct.unpack("f", struct.pack("f", value))[0]
    return rounded


@memo(maxsize=4096)
def float_value(text: str) -> float | None:
    """The 32-bit value of a float literal; None if compilers may disagree on it."""
    try:
        value = float(text.rstrip("fF"))
    except ValueError:
        return None
    # Halfway between two floats, digits that a double has lost would decide.
    is_tie = value and len({as_float32(math.nextafter(value, to)) for to in (0, math.inf)}) > 1
    return as_float32(value) if literal_type(text) == FLOAT and not is_tie else None


@memo(maxsize=4096)
def shortest(text: str) -> str:
    """The shortest spelling of a literal."""
    if (value := float_value(text)) is not None:
        return min(float_text(value), text, key=len)
    number, suffix = integer_value(text), "u" * (text[-1] in "uU")
    # Only hexadecimal and octal may set the sign bit of an int.
    if number is None or number >= (2**32 if suffix else 2**31):
        return text
    return min(f"{number}{suffix}", text, key=len)


def float_text(value: float) -> str:
    """The shortest literal for a 32-bit value that is not negative."""
    # Six digits and fewer always survive. Nine tell floats apart, but may spell the largest as a
    # number that is out of range.
    candidates = (f"{value:.{places}e}" for places in range(5, 17))
    number = Decimal(next(text for text in candidates if as_float32(float(text)) == value))
    _, digits, exponent = number.normalize().as_tuple()
    positional = f"{number.normalize():f}"
    positional = positional.removeprefix("0") if "." in positional else positional + "."
    return min(positional, f"{''.join(map(str, digits))}e{exponent}", key=len)
