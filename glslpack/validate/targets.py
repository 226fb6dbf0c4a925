"""The rule sets that a shader can be held to."""

from typing import NamedTuple

from glslpack.syntax.language import ES_100, ES_300, Version

TARGETS = ("webgl2", "webgl1", "gles", "gl")


class Profile(NamedTuple):
    """All that decides which rules apply to a piece of code."""

    target: str
    version: Version
    stage: str
    extensions: frozenset[str] = frozenset()
    """The WebGL extensions that the shader asks for and the target has."""

    @property
    def is_webgl(self) -> bool:
        return self.target in ("webgl1", "webgl2") and self.version in (ES_100, ES_300)

    @property
    def is_webgl_100(self) -> bool:
        return self.is_webgl and self.version == ES_100

    @property
    def is_webgl_300(self) -> bool:
        return self.is_webgl and self.version == ES_300


def default_target(version: Version) -> str:
    if version in (ES_100, ES_300):
        return "webgl2"
    return "gles" if version.es else "gl"


def takes_version(target: str, version: Version) -> bool:
    if target == "webgl1":
        return version == ES_100
    if target == "webgl2":
        return version in (ES_100, ES_300)
    # Desktop drivers compile ES shaders too.
    return version.es or target == "gl"
