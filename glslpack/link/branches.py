"""The branches of open conditions that lead to a place in a bundle."""

from typing import NamedTuple

from glslpack.syntax.outline import Directive


class Branch(NamedTuple):
    """One branch of a conditional that the host or the driver decides."""

    conditional: object
    """An object that identifies the conditional. Each pasted copy of a chunk has its own."""
    test: Directive


Branches = tuple[Branch, ...]
"""The branches, outermost first, that must all be taken for a place to be reached."""


def implies(place: Branches, other: Branches) -> bool:
    """Whether `other` is reached whenever `place` is."""
    return place[: len(other)] == other


def are_exclusive(place: Branches, other: Branches) -> bool:
    """Whether two places are in different branches of one conditional."""
    pairs = zip(place, other, strict=False)
    return any(a.conditional is b.conditional and a.test is not b.test for a, b in pairs)
