"""The profile of a shader: all that decides which built-ins and checks apply to it."""

import functools
from typing import NamedTuple

from glslpack.syntax.language import ES_100, ES_300, VERSIONS, Version


class Profile(NamedTuple):
    """A version and a stage, under a target, with some extensions."""

    version: Version
    stage: str
    target: str = ""
    """Empty while the target is undecided. Then any built-in may exist, as outside WebGL."""
    extensions: frozenset[str] = frozenset()

    @property
    def is_webgl(self) -> bool:
        return self.target.startswith("webgl") and self.version in (ES_100, ES_300)

    def meets(self, condition: str) -> bool:
        """Whether a condition such as "300+|130+ frag" holds. library.toml has the notation."""
        return not self.lacks(condition)

    def lacks(self, condition: str) -> list[str]:
        """The words of a condition that do not hold."""
        facts = _facts(self)
        return [word for word in condition.split() if facts.isdisjoint(word.split("|"))]


@functools.lru_cache(maxsize=256)
def _facts(profile: Profile) -> frozenset[str]:
    """The words of library.toml's conditions that hold for a profile."""
    version, is_vulkan = profile.version, profile.target.startswith("vulkan")
    earlier = (other for other in VERSIONS if other.es == version.es and other <= version)
    return frozenset(
        {
            *("all", str(version.number), profile.stage, profile.target, *profile.extensions),
            *(f"{other.number}+" for other in earlier),
            "es" if version.es else "desktop",
            "vulkan" if is_vulkan else "opengl",
            *["compatibility"] * (not version.es and not is_vulkan),
            *["webgl"] * profile.is_webgl,
        }
    )
