"""Tells whether a shader can run only in WebGL 1."""

from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import needs_extension, webgl1_extensions
from glslpack.syntax.language import ES_100


def needed_extension(bundle: Bundle) -> str | None:
    """An extension of WebGL 1 that an ES 1.00 shader asks for, and has no way to do without."""
    for request, _ in bundle.directives("extension") if bundle.version == ES_100 else ():
        if request.enables_extension and request.subject in webgl1_extensions():
            unit = bundle.unit
            is_active = any(directive is request for directive, _ in unit.directives)
            names = unit.names - unit.definers.keys()
            is_used = any(needs_extension(name, request.subject) for name in names)
            if is_used or (is_active and "require" in request.names):
                return request.subject
    return None
