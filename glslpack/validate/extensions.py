"""The shader extensions that WebGL has. The page is taken to enable those that a shader names."""

import re
from typing import NamedTuple

from glslpack.link.bundle import Bundle
from glslpack.syntax.language import ES_100, Version
from glslpack.validate.targets import Profile


class Extension(NamedTuple):
    contexts: str
    """Where it exists: "1" is WebGL 1, "2" ES 1.00 under WebGL 2, and "3" ES 3.00."""
    unknown_words: str = ""
    """A pattern for the words it adds that glslang cannot judge."""
    stages: tuple[str, ...] = ("vert", "frag")
    """Where those words exist."""


WEBGL_EXTENSIONS = {
    "GL_OES_standard_derivatives": Extension("1"),
    "GL_EXT_shader_texture_lod": Extension("1"),
    "GL_EXT_frag_depth": Extension("1"),
    "GL_EXT_draw_buffers": Extension("1"),
    "GL_ANGLE_multi_draw": Extension("123", "gl_DrawID", ("vert",)),
    "GL_ANGLE_clip_cull_distance": Extension("3", r"gl_\w*(Clip|Cull)Distances?"),
    "GL_EXT_conservative_depth": Extension("3", "depth_(any|greater|less|unchanged)", ("frag",)),
    "GL_NV_shader_noperspective_interpolation": Extension("3"),
    "GL_OES_sample_variables": Extension("3", r"gl_(Sample\w+|NumSamples|MaxSamples)", ("frag",)),
    "GL_OES_shader_multisample_interpolation": Extension("3", r"interpolateAt\w+", ("frag",)),
    "GL_OVR_multiview": Extension("3"),
    "GL_OVR_multiview2": Extension("3"),
    # No WebGL specification has these two, but Chromium compiles them.
    "GL_OES_EGL_image_external": Extension("123", "samplerExternalOES"),
    "GL_OES_EGL_image_external_essl3": Extension("3"),
}


def requested_extensions(bundle: Bundle, target: str) -> frozenset[str]:
    """The extensions that the bundle turns on, in any branch, and a WebGL target has."""
    lines = (directive for directive, _ in bundle.directives("extension"))
    names = (each.subject for each in lines if "disable" not in each.names)
    return frozenset(name for name in names if webgl_has(name, target, bundle.version))


def webgl_has(name: str, target: str, version: Version) -> bool:
    context = "1" if target == "webgl1" else "2" if version == ES_100 else "3"
    return name in WEBGL_EXTENSIONS and context in WEBGL_EXTENSIONS[name].contexts


def uses_unknown_words(text: str, profile: Profile) -> bool:
    requested = (WEBGL_EXTENSIONS[name] for name in profile.extensions)
    patterns = filter(None, (e.unknown_words for e in requested if profile.stage in e.stages))
    return any(re.search(rf"\b({pattern})\b", text) for pattern in patterns)
