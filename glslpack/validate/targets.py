"""The rule sets that a shader can be held to."""

from glslpack.syntax.language import ES_100, ES_300, Version

TARGETS = ("webgl2", "webgl1", "gles", "gl")


def default_target(version: Version) -> str:
    if version in (ES_100, ES_300):
        return "webgl2"
    return "gles" if version.es else "gl"


def is_webgl(target: str) -> bool:
    return target.startswith("webgl")
