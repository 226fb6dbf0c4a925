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
        return "the snapshot is {}x{}, and the picture is {}x{}".format(
            *expected.size, *actual.size
        )
    gaps = _gaps(expected, actual)
    changed = int((gaps > tolerance.levels).sum())
    if 100 * changed <= tolerance.percent * gaps.size:
        return None
    share = f"{100 * changed / gaps.size:.3g}%"
    return f"{changed:,} of {gaps.size:,} pixels ({share}) changed, by up to {gaps.max()}/255"


def side_by_side(expected: Image.Image, actual: Image.Image, tolerance: Tolerance) -> Image.Image:
    """Both pictures, and a dim copy with the changed pixels marked from red to yellow."""
    size = max(expected.width, actual.width), max(expected.height, actual.height)
    expected, actual = (picture.crop((0, 0, *size)) for picture in (expected, actual))
    gaps = _gaps(expected, actual)
    marked = np.asarray(actual.convert("L").convert("RGB")) // 4
    is_changed = gaps > tolerance.levels
    marked[is_changed] = (255, 0, 0)
    marked[is_changed, 1] = np.minimum(gaps[is_changed] * 4, 255)
    labels = [["expected"], ["actual"], ["difference"]]
    return contact_sheet([expected, actual, Image.fromarray(marked)], labels, size, 3)


def _gaps(first: Image.Image, second: Image.Image) -> NDArray[np.int16]:
    gaps: NDArray[np.int16] = np.abs(np.asarray(first, np.int16) - np.asarray(second)).max(axis=2)
    return gaps
