"""Tells whether a shader can run only in WebGL 1."""

from glslpack.link.bundle import Bundle
from glslpack.syntax.language import ES_100, WEBGL1_EXTENSION_NAMES


def needed_extension(bundle: Bundle) -> str | None:
    """An extension of WebGL 1 that an ES 1.00 shader asks for, and has no way to do without."""
    for request, _ in bundle.directives("extension") if bundle.version == ES_100 else ():
        names = WEBGL1_EXTENSION_NAMES.get(request.subject)
        if names and "disable" not in request.names:
            unit = bundle.unit
            is_active = any(each is request for each, _ in unit.directives)
            is_used = any(name in unit.names and name not in unit.definers for name in names)
            if is_used or (is_active and "require" in request.names):
                return request.subject
    return None
