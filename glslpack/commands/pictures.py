"""Paints and writes pictures, and checks that writing one destroys no file of the user's."""

import os
from collections.abc import Iterable
from dataclasses import replace

from PIL import Image

from glslpack.commands.scenes import Inputs
from glslpack.diagnostics import Code, failure
from glslpack.output.atomic import replacing
from glslpack.output.disk import identity
from glslpack.render.drawable import Values
from glslpack.render.encoding import encode_picture, is_own_picture
from glslpack.render.feeds import Frame, Size
from glslpack.render.renderer import Renderer


def paint_picture(
    renderer: Renderer, inputs: Inputs, values: Values, size: Size, rate: float, index: int = 0
) -> None:
    """Paints picture `index` of an animation, after any frames that its buffers need first."""
    last, has_feedback = (inputs.frame or 0) + index, renderer.drawable.has_feedback
    is_counted = inputs.frame is not None or has_feedback
    first = Frame(size, inputs.time, inputs.mouse, frame_rate=rate, camera=inputs.camera)
    for number in range(0 if has_feedback and not index else last, last + 1):
        time = inputs.time + number / rate
        renderer.paint(replace(first, time=time, number=number if is_counted else None), values)


def write_picture(picture: Image.Image, path: str, suffix: str = ".png") -> None:
    """Replaces the file with a still picture in the format of `suffix`. Raises GlslpackError."""
    with replacing(path) as file:
        encode_picture(picture, file, suffix)


def check_not_textures(paths: Iterable[str], textures: Iterable[str], help: str) -> None:
    """Raises GlslpackError if one of the paths leads to one of the textures."""
    taken = set(map(identity, textures)) - {None}
    for path in paths if taken else ():
        if identity(path) in taken:
            raise failure(Code.USAGE, f"{path} is a texture, and would be overwritten", help)


def check_own_pictures(paths: Iterable[str], help: str) -> None:
    """Raises GlslpackError if a file that glslpack did not draw is at one of the paths.

    The project's own code may load it as a texture, without the config saying so.
    """
    for path in filter(os.path.isfile, paths):
        if not is_own_picture(path):
            message = f"{path} is not marked as drawn by glslpack, and would be overwritten"
            raise failure(Code.USAGE, message, help)
