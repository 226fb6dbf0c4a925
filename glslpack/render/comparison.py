"""Compares a picture with its snapshot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glslpack.render.sheet import contact_sheet


class Tolerance(NamedTuple):
    """How much a picture may differ from its snapshot."""

    levels: int
    """A pixel has changed if a channel differs by more than this, out of 255."""
    percent: float
    """A picture has changed if more than this share of its pixels have."""


def describe_change(expected: Image.Image, actual: Image.Image, tolerance: Tolerance) -> str | None:
    """How `actual` differs from `expected`; None if it is within the tolerance."""
    if expected.size != actual.size:
        sizes = (*expected.size, *actual.size)
        return "the snapshot is {}x{}, and the picture is {}x{}".format(*sizes)
    differences = _differences(expected, actual)
    changed = int((differences > tolerance.levels).sum())
    if 100 * changed <= tolerance.percent * differences.size:
        return None
    share = f"{100 * changed / differences.size:.3g}%"
    total, most = differences.size, differences.max()
    return f"{changed:,} of {total:,} pixels ({share}) changed, by up to {most}/255"


def side_by_side(expected: Image.Image, actual: Image.Image, tolerance: Tolerance) -> Image.Image:
    """Both pictures, and a dim copy with the changed pixels marked from red to yellow."""
    size = max(expected.width, actual.width), max(expected.height, actual.height)
    expected, actual = (picture.crop((0, 0, *size)) for picture in (expected, actual))
    differences = _differences(expected, actual)
    marked = np.asarray(actual.convert("L").convert("RGB")) // 4
    is_changed = differences > tolerance.levels
    marked[is_changed] = (255, 0, 0)
    marked[is_changed, 1] = np.minimum(differences[is_changed] * 4, 255)
    labels = [["expected"], ["actual"], ["difference"]]
    return contact_sheet([expected, actual, Image.fromarray(marked)], labels, size, 3)


def _differences(first: Image.Image, second: Image.Image) -> NDArray[np.int16]:
    """For each pixel, the largest difference in any of its channels."""
    largest: NDArray[np.int16] = np.abs(np.asarray(first, np.int16) - np.asarray(second)).max(2)
    return largest
