"""Encodes pictures and animations. Only one frame at a time is held uncompressed."""

import functools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

from PIL import GifImagePlugin, Image, PngImagePlugin

from glslpack.diagnostics import Code, failure
from glslpack.render.context import require_extra

PICTURE_SUFFIXES = (".png", ".gif", ".webp", ".jpg", ".jpeg")

_MARK = "glslpack"
_MAX_WEBP_SIDE = 16383
_BT_709, _SRGB_TRANSFER = 1, 13  # The codes of ITU-T H.273.
_PALETTE_SAMPLE = (128, 128)  # Choosing colours from every pixel takes longer than drawing them.


def encode_picture(picture: Image.Image, file: BinaryIO, suffix: str) -> None:
    """Writes a still picture in the format of one of `PICTURE_SUFFIXES`."""
    if suffix == ".png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Software", _MARK)
        picture.save(file, "PNG", pnginfo=text)
    elif suffix == ".gif":
        _in_256_colours(picture).save(file, "GIF", comment=_MARK)
    elif suffix == ".webp":
        _checked_for_webp(picture).save(file, "WEBP", lossless=True)
    else:
        picture.convert("RGB").save(file, "JPEG", quality=92, comment=_MARK)


def is_own_picture(path: str) -> bool:
    """Whether a file is a PNG, GIF or JPEG with the mark that this module gives them."""
    try:
        with Image.open(path, formats=("PNG", "GIF", "JPEG")) as picture:
            info = picture.info
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return info.get("Software") == _MARK or info.get("comment") == _MARK.encode()


def encode_gif(frames: Iterator[Image.Image], count: int, fps: float, file: BinaryIO) -> None:
    """Writes a looping GIF frame by frame. Pillow's `save_all` would keep every frame."""
    for number, frame in enumerate(map(_in_256_colours, frames)):
        if number == 0:
            file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0, "comment": _MARK})[0])
        delay = 10 * _ticks(number, fps, 100)
        chunks = GifImagePlugin.getdata(frame, duration=delay, include_color_table=True)
        file.writelines(chunks)
        chunks.clear()  # Pillow's list would live until a full garbage collection.
    file.write(b";")


def encode_webp(frames: Iterator[Image.Image], count: int, fps: float, file: BinaryIO) -> None:
    """Writes a looping WebP from one image, which is repainted whenever Pillow seeks forward."""
    film: Any = _checked_for_webp(next(frames)).copy()
    film.n_frames = count
    film.seek = lambda number: film.paste(next(frames)) if number else None
    delays = [_ticks(number, fps, 1000) for number in range(count)]
    film.save(file, "WEBP", save_all=True, duration=delays, loop=0, quality=90)


def encode_video(
    container: str, codec: str, frames: Iterator[Image.Image], _: int, fps: float, file: BinaryIO
) -> None:
    """Writes a video that browsers play. Its sides must be even, so an odd one is stretched."""
    require_extra("av")
    import av

    try:
        with av.open(file, "w", format=container) as video:
            rate = Fraction(fps).limit_denominator(1001)
            stream: Any = video.add_stream(codec, rate, options={"crf": "18"})
            for number, picture in enumerate(frames):
                if number == 0:
                    stream.width, stream.height = (side + side % 2 for side in picture.size)
                    stream.pix_fmt, stream.bit_rate = "yuv420p", 0
                    # Players guess at the colours of a video that does not state them.
                    stream.colorspace = stream.color_primaries = _BT_709
                    stream.color_trc = _SRGB_TRANSFER
                frame = av.VideoFrame.from_image(picture).reformat(  # type: ignore[no-untyped-call]
                    stream.width, stream.height, stream.pix_fmt, dst_colorspace=_BT_709
                )
                video.mux(stream.encode(frame))
            video.mux(stream.encode())
    except av.FFmpegError as error:
        message = f"cannot encode this video: {error.strerror}"
        raise failure(Code.USAGE, message, "choose a smaller --size") from None


class AnimationFormat(NamedTuple):
    """How to write one animation format, and its lowest and highest frame rates."""

    encode: Callable[[Iterator[Image.Image], int, float, BinaryIO], None]
    frame_rates: tuple[float, float]


ANIMATION_FORMATS = {
    # Browsers slow a GIF down to 10 frames a second if it asks for more than 50.
    ".gif": AnimationFormat(encode_gif, (0.01, 50)),
    ".webp": AnimationFormat(encode_webp, (0.01, 90)),
    ".mp4": AnimationFormat(functools.partial(encode_video, "mp4", "libx264"), (0.01, 240)),
    ".webm": AnimationFormat(functools.partial(encode_video, "webm", "libvpx-vp9"), (0.01, 240)),
}


def _ticks(number: int, fps: float, per_second: int) -> int:
    """How long a frame shows, rounded so that the errors do not add up."""
    return round((number + 1) * per_second / fps) - round(number * per_second / fps)


def _in_256_colours(picture: Image.Image) -> Image.Image:
    opaque = picture.convert("RGB")
    if opaque.getcolors(256):
        return opaque.quantize()
    sample = opaque.copy()
    sample.thumbnail(_PALETTE_SAMPLE, Image.Resampling.NEAREST, reducing_gap=None)
    # Pillow dithers only when it is handed a palette.
    return opaque.quantize(palette=sample.quantize())


def _checked_for_webp(picture: Image.Image) -> Image.Image:
    if max(picture.size) > _MAX_WEBP_SIDE:
        raise failure(Code.USAGE, f"WebP holds at most {_MAX_WEBP_SIDE} pixels each way", "use PNG")
    return picture
