"""Sets that are stored as the bits of an integer."""

import functools
from collections.abc import Iterable


def union(masks: Iterable[int]) -> int:
    return functools.reduce(int.__or__, masks, 0)


def intersection(masks: Iterable[int]) -> int:
    return functools.reduce(int.__and__, masks, -1)
