"""Which files a picture may replace."""

import os
from collections.abc import Iterable

from glslpack.diagnostics import Code, failure
from glslpack.output.disk import identity
from glslpack.render.encoding import is_own_picture


def check_not_textures(paths: Iterable[str], textures: Iterable[str], help: str) -> None:
    """Raises GlslpackError if one of the paths leads to one of the textures."""
    taken = set(map(identity, textures)) - {None}
    for path in paths if taken else ():
        if identity(path) in taken:
            raise failure(Code.USAGE, f"{path} is a texture, and would be overwritten", help)


def check_own_pictures(paths: Iterable[str], help: str) -> None:
    """Raises GlslpackError if a file that glslpack did not draw is at one of the paths.

    The project's own code may load it as a texture, which no config tells.
    """
    for path in filter(os.path.isfile, paths):
        if not is_own_picture(path):
            message = f"{path} is not marked as drawn by glslpack, and would be overwritten"
            raise failure(Code.USAGE, message, help)
