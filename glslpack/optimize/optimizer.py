"""The optimiser's one entry point."""

from glslpack.link.bundle import Bundle
from glslpack.optimize.dividing import divide
from glslpack.optimize.minifying import minify
from glslpack.optimize.shaking import keep_only, shake
from glslpack.optimize.world import World


def optimize(bundle: Bundle, world: World, *, shakes: bool, minifies: bool) -> Bundle:
    """With neither option, it only drops the branches that are decided."""
    if minifies:
        return minify(bundle, world)
    division = divide(bundle, world)
    if shakes:
        return shake(bundle, division, world)
    return keep_only(bundle, division, set(division.parts))
