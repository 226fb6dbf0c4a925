"""Packs variables into rows of four components, as GLSL ES specifies for uniforms and varyings."""

import bisect
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from glslpack.semantics.types import Type

COLUMNS = 4
# No device has nearly this many rows, so a larger count is only estimated.
_MAX_PACKED = 2**16


class Rectangle(NamedTuple):
    """The space that a scalar, vector or matrix takes, or an array of them."""

    width: int
    height: int


def rectangle(type: Type, length: int) -> Rectangle:
    """The space of `length` values of a type. A matrix takes a square, and a mat2 whole rows."""
    if not type.is_matrix:
        return Rectangle(type.rows, length)
    side = max(type.rows, type.columns)
    return Rectangle(3 if side == 3 else COLUMNS, side * length)


def rows_needed(rectangles: Mapping[Rectangle, int]) -> int:
    """The fewest rows that hold the rectangles, each of which is given with its count."""
    area = sum(width * height * number for (width, height), number in rectangles.items())
    least = -(-area // COLUMNS)
    if least > _MAX_PACKED:
        return least
    ordered = sorted(Counter(rectangles).elements(), reverse=True)
    most = sum(height for _, height in ordered)
    return bisect.bisect(range(most), False, least, key=lambda rows: _fits(ordered, rows))


def _fits(ordered: list[Rectangle], rows: int) -> bool:
    """Whether rectangles fit, when given widest first and then tallest first."""
    free = [rows] * COLUMNS
    for width, height in ordered:
        if width > 1:
            # Pairs go in the right half once the left is full.
            start = 2 if width == 2 and free[0] < height else 0
        else:
            fitting = (column for column in range(COLUMNS) if free[column] >= height)
            start = min(fitting, key=free.__getitem__, default=0)
        for column in range(start, start + width):
            free[column] -= height
        if free[start] < 0:
            return False
    return True
