"""Textures: the default test card, and the OpenGL objects that pictures become."""

import functools

import numpy as np
from moderngl import (
    LINEAR,
    LINEAR_MIPMAP_LINEAR,
    NEAREST,
    Context,
    Texture,
    Texture3D,
    TextureArray,
    TextureCube,
)
from PIL import Image, ImageDraw, ImageOps

from glslpack.hosts import Host
from glslpack.hosts.sampling import Sampling
from glslpack.render.drawable import LoadedPicture

AnyTexture = Texture | Texture3D | TextureArray | TextureCube

_FILTERS = {
    "nearest": (NEAREST, NEAREST),
    "linear": (LINEAR, LINEAR),
    "mipmap": (LINEAR_MIPMAP_LINEAR, LINEAR),
}
_SRGB8_ALPHA8 = 0x8C43
_LAYERS = 4
_CARD_SIZE = 512


@functools.cache
def default_texture() -> Image.Image:
    """The test card that a sampler shows when no file is given for it.

    An F shows any flip or turn. The corners are red and yellow above, blue and green below.
    """
    across = np.linspace(0, 1, _CARD_SIZE)[None, :, None]
    down = np.linspace(0, 1, _CARD_SIZE)[:, None, None]
    top = (1 - across) * (235, 60, 60) + across * (250, 215, 70)
    bottom = (1 - across) * (45, 80, 220) + across * (50, 200, 130)
    squares = ((across * 7.999).astype(int) + (down * 7.999).astype(int)) % 2
    colours = ((1 - down) * top + down * bottom) * (1 - 0.18 * squares)
    picture = Image.fromarray(colours.astype(np.uint8)).convert("RGBA")

    pen = ImageDraw.Draw(picture)
    pen.ellipse((112, 112, 400, 400), fill=(24, 26, 34), outline="white", width=6)
    for bar in ((204, 172, 240, 340), (204, 172, 320, 204), (204, 240, 300, 272)):
        pen.rectangle(bar, fill="white")
    for step in range(8):
        pen.rectangle((128 + 32 * step, 432, 159 + 32 * step, 463), fill=(step * 255 // 7,) * 3)
    return picture


def make_texture(
    gl: Context, sampler: str, picture: Image.Image, host: Host, loaded: LoadedPicture | None = None
) -> AnyTexture | None:
    """A texture for a sampler of type `sampler`; None if no picture can stand for that type."""
    stated = loaded.top_left_origin if loaded else None
    scalar, _, shape = sampler.partition("sampler")
    dtype = {"": "f1", "i": "i1", "u": "u1"}[scalar]
    if max(picture.size) > (limit := gl.info["GL_MAX_TEXTURE_SIZE"]):
        picture = ImageOps.contain(picture, (limit, limit))
    if shape == "Cube":
        picture = picture.resize((min(picture.size),) * 2)
    elif not (host.top_left_origin if stated is None else stated):
        picture = ImageOps.flip(picture)
    texture: AnyTexture
    if shape == "2D":
        if host.premultiplies and not scalar:
            picture = picture.convert("RGBa")
        format = _SRGB8_ALPHA8 if loaded and loaded.is_srgb else None
        data = picture.tobytes()
        texture = gl.texture(picture.size, 4, data, dtype=dtype, internal_format=format)
    elif shape == "Cube":
        texture = gl.texture_cube(picture.size, 4, _layers(picture, 6), dtype=dtype)
    elif shape in ("3D", "2DArray"):
        picture = ImageOps.contain(picture, (256, 256))
        make = gl.texture3d if shape == "3D" else gl.texture_array
        texture = make((*picture.size, _LAYERS), 4, _layers(picture, _LAYERS), dtype=dtype)
    elif shape == "2DShadow":
        texture = gl.depth_texture(picture.size, np.asarray(picture.convert("F")) / 255)
    else:
        return None
    return texture


def set_sampling(texture: AnyTexture, sampling: Sampling) -> None:
    """Sets the filter and wrap. Mipmaps are made from what the texture holds now."""
    if not isinstance(texture, TextureCube):
        texture.repeat_x = texture.repeat_y = sampling.wrap == "repeat"
    if sampling.filter == "mipmap":
        texture.build_mipmaps()
    texture.filter = _FILTERS[sampling.filter]


def _layers(picture: Image.Image, count: int) -> bytes:
    """The picture, darker in each layer so that the layers can be told apart."""
    shades = [(*[1 - layer / (2 * count)] * 3, 1) for layer in range(count)]
    return b"".join((np.asarray(picture) * shade).astype(np.uint8).tobytes() for shade in shades)
