"""How a texture is read between its texels, and beyond its edges."""

from typing import NamedTuple

FILTERS = ("nearest", "linear", "mipmap")
WRAPS = ("clamp", "repeat")

SIZE_SUFFIX = "Resolution"
"""A sampler's name with this after it is the uniform that gets the texture's size."""


class Sampling(NamedTuple):
    """One of `FILTERS` and one of `WRAPS`. An empty field takes the texture kind's default."""

    filter: str = ""
    wrap: str = ""

    def over(self, usual: "Sampling") -> "Sampling":
        return Sampling(self.filter or usual.filter, self.wrap or usual.wrap)


PLAIN = Sampling("linear", "clamp")
TILED = Sampling("mipmap", "repeat")
