"""The targets that a shader can be validated for."""

from glslpack.syntax.language import ES_100, ES_300, Version, fits_vulkan

TARGETS = ("webgl2", "webgl1", "gles", "gl", "vulkan", *(f"vulkan1.{n}" for n in range(5)))
LOADER_VERSION_NOTE = (
    "if your code adds a #version, state it with --loader-version,"
    " or `loader_version` in the config"
)


def is_vulkan(target: str | None) -> bool:
    return (target or "").startswith("vulkan")


def default_target(version: Version) -> str:
    if version in (ES_100, ES_300):
        return "webgl2"
    return "gles" if version.es else "gl"


def takes_version(target: str, version: Version) -> bool:
    if target == "webgl1":
        return version == ES_100
    if target == "webgl2":
        return version in (ES_100, ES_300)
    if is_vulkan(target):
        return fits_vulkan(version)
    # Desktop drivers compile ES shaders too.
    return version.es or target == "gl"
