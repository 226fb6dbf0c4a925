"""The optimiser's one entry point."""

from glslpack.link.bundle import Bundle
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.dividing import divide
from glslpack.optimize.minifying import minify
from glslpack.optimize.shaking import keep_only, shake


def optimize(bundle: Bundle, assumptions: Assumptions, *, shakes: bool, minifies: bool) -> Bundle:
    """With neither option, it only drops the branches that are decided."""
    if minifies:
        return minify(bundle, assumptions)
    division = divide(bundle, assumptions)
    if shakes:
        return shake(bundle, division, assumptions)
    return keep_only(bundle, division, set(division.parts))
