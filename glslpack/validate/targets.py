"""The rule sets that a shader can be held to, and the extensions that they have."""

from typing import NamedTuple

from glslpack.semantics.vulkan import fits_vulkan
from glslpack.syntax.language import ES_100, ES_300, Version

TARGETS = ("webgl2", "webgl1", "gles", "gl", "vulkan", *(f"vulkan1.{n}" for n in range(4)))
VERSIONS = frozenset(
    [Version(number, es=True) for number in (100, 300, 310, 320)]
    + [Version(number, es=False) for number in (*range(110, 160, 10), 330, *range(400, 470, 10))]
)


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


class Extension(NamedTuple):
    """A shader extension of WebGL. The page is taken to enable those that a shader names."""

    contexts: str
    """Where it exists: "1" is WebGL 1, "2" ES 1.00 under WebGL 2, and "3" ES 3.00."""
    is_known_to_glslang: bool = True


WEBGL_EXTENSIONS = {
    "GL_OES_standard_derivatives": Extension("1"),
    "GL_EXT_shader_texture_lod": Extension("1"),
    "GL_EXT_frag_depth": Extension("1"),
    "GL_EXT_draw_buffers": Extension("1"),
    "GL_ANGLE_multi_draw": Extension("123", is_known_to_glslang=False),
    "GL_ANGLE_clip_cull_distance": Extension("3", is_known_to_glslang=False),
    "GL_EXT_conservative_depth": Extension("3", is_known_to_glslang=False),
    "GL_NV_shader_noperspective_interpolation": Extension("3"),
    "GL_OES_sample_variables": Extension("3", is_known_to_glslang=False),
    "GL_OES_shader_multisample_interpolation": Extension("3", is_known_to_glslang=False),
    "GL_OVR_multiview": Extension("3"),
    "GL_OVR_multiview2": Extension("3"),
    # No WebGL specification has these two, but Chromium compiles them.
    "GL_OES_EGL_image_external": Extension("123", is_known_to_glslang=False),
    "GL_OES_EGL_image_external_essl3": Extension("3"),
}


def webgl_has(name: str, target: str, version: Version) -> bool:
    """Whether a WebGL target has this extension for shaders of this version."""
    context = "1" if target == "webgl1" else "2" if version == ES_100 else "3"
    return name in WEBGL_EXTENSIONS and context in WEBGL_EXTENSIONS[name].contexts
