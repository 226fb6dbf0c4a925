"""Reads picture files, as the same pixels for OpenGL and for a browser."""

import contextlib
import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.render.drawable import Pass

_BROWSER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_PLAIN_MODES = ("1", "L", "LA", "P", "RGB", "RGBA")


def read_pictures(passes: Iterable[Pass]) -> dict[str, Image.Image]:
    """The passes' pictures, by path. Raises GlslpackError, but only for one that the user named."""
    passes = list(passes)
    named = dict.fromkeys(path for drawn in passes for path in drawn.pictures.values())
    pictures = {path: read_picture(path) for path in named}
    for path in {loaded.path for drawn in passes for loaded in drawn.loaded.values()} - {*named}:
        with contextlib.suppress(GlslpackError):
            pictures[path] = read_picture(path)
    return pictures


def read_picture(path: str, name: str | None = None) -> Image.Image:
    """Reads an image file as upright RGBA in sRGB. Raises GlslpackError, which calls it `name`."""
    try:
        with Image.open(path) as file:
            picture = ImageOps.exif_transpose(file)
        info = picture.info
        if picture.mode.startswith("I;16"):  # Pillow would clip 16-bit greys, not scale them.
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        elif picture.mode == "F":  # Pillow takes floats to run from 0 to 255, not to 1.
            levels = np.nan_to_num(np.asarray(picture)).clip(0, 1)
            picture = Image.fromarray(np.rint(255 * levels).astype(np.uint8))
        return _in_srgb(picture, info)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "it is not a picture that can be read"
        raise failure(Code.USAGE, f"cannot read {name or path}: {reason}") from None


def for_browser(path: str, name: str) -> bytes:
    """An image file that a browser decodes to the pixels of `read_picture`. Raises GlslpackError.

    It is the original file, which is smaller, unless that needs to be converted.
    """
    picture = read_picture(path, name)
    with open(path, "rb") as file, Image.open(file) as original:
        is_plain = original.format in _BROWSER_FORMATS and original.mode in _PLAIN_MODES
        is_turned = original.getexif().get(ExifTags.Base.Orientation, 1) != 1
        if is_plain and not (is_turned or original.info.keys() & {"icc_profile", "gamma"}):
            file.seek(0)
            return file.read()
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=3, icc_profile=None)
    return encoded.getvalue()


def _in_srgb(picture: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """The picture as RGBA, with its colour profile or gamma applied as a browser would."""
    result = picture.convert("RGBA")
    alpha, gamma = result.getchannel("A"), info.get("gamma")
    if profile := info.get("icc_profile"):
        colours = picture.convert({"L": "L", "LA": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB"))
        # A browser ignores a profile that is damaged, or is for another kind of picture.
        with contextlib.suppress(ImageCms.PyCMSError):
            source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            result = ImageCms.profileToProfile(colours, source, srgb, outputMode="RGB") or result
    elif gamma and "srgb" not in info and abs(2.2 * gamma - 1) > 0.05:
        light = np.linspace(0, 1, 256) ** (1 / gamma)
        levels = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        result = result.point(np.rint(255 * levels).astype(int).tolist() * 4)
    result.putalpha(alpha)
    return result
