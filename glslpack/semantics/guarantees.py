"""The minimum limits that each target's specification guarantees on every device."""

from collections.abc import Mapping

from glslpack.semantics.profile import Profile

RESOURCES = {
    "vertex_uniform_vectors": "uniform vector",
    "fragment_uniform_vectors": "uniform vector",
    "varyings": "varying vector",
    "attributes": "attribute",
    "vertex_samplers": "sampler",
    "fragment_samplers": "sampler",
    "outputs": "output",
}
"""Each key of the config's `[limits]`, with the word for what it counts."""

# The numbers are in the order of RESOURCES, and the first condition that holds counts. Vulkan has
# uniforms only in blocks. Any desktop driver in use has OpenGL 3.3, whatever the `#version`.
_GUARANTEES = [
    ("webgl1 GL_EXT_draw_buffers", "WebGL 1", (128, 16, 8, 8, 0, 8, 4)),
    ("webgl1", "WebGL 1", (128, 16, 8, 8, 0, 8, 1)),
    ("webgl2", "WebGL 2", (256, 224, 15, 16, 16, 16, 4)),
    ("gles 100 GL_EXT_draw_buffers", "OpenGL ES 2", (128, 16, 8, 8, 0, 8, 4)),
    ("gles 100", "OpenGL ES 2", (128, 16, 8, 8, 0, 8, 1)),
    ("gles", "OpenGL ES 3", (256, 224, 15, 16, 16, 16, 4)),
    ("vulkan1.4", "Vulkan 1.4", (None, None, 16, 16, 16, 16, 8)),
    ("vulkan", "Vulkan", (None, None, 16, 16, 16, 16, 4)),
    ("all", "OpenGL 3.3", (256, 256, 15, 16, 16, 16, 8)),
]


def guarantees(profile: Profile) -> tuple[str, Mapping[str, int]]:
    """The name of a profile's specification, and the amount of each resource that it guarantees."""
    title, numbers = next(row[1:] for row in _GUARANTEES if profile.meets(row[0]))
    return title, {name: n for name, n in zip(RESOURCES, numbers, strict=True) if n is not None}
