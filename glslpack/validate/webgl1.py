"""Tells whether a shader can run only in WebGL 1."""

from glslpack.link.bundle import Bundle
from glslpack.syntax.language import ES_100

# The extensions that WebGL 2 does not offer to ES 1.00, with the names that need each.
_NAMES_BY_EXTENSION = {
    "GL_OES_standard_derivatives": ("dFdx", "dFdy", "fwidth"),
    "GL_EXT_frag_depth": ("gl_FragDepthEXT",),
    "GL_EXT_draw_buffers": ("gl_FragData",),
    "GL_EXT_shader_texture_lod": tuple(
        f"texture{shape}{how}EXT" for shape in ("2D", "2DProj", "Cube") for how in ("Lod", "Grad")
    ),
}


def needed_extension(bundle: Bundle) -> str | None:
    """An extension of WebGL 1 that an ES 1.00 shader asks for, and has no way to do without."""
    for request, _ in bundle.directives("extension") if bundle.version == ES_100 else ():
        if (names := _NAMES_BY_EXTENSION.get(request.subject)) and "disable" not in request.names:
            unit = bundle.unit
            is_active = any(each is request for each, _ in unit.directives)
            is_used = any(name in unit.names and name not in unit.definers for name in names)
            if is_used or (is_active and "require" in request.names):
                return request.subject
    return None
