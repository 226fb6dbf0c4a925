"""Encodes pictures and animations. Of an animation, one frame at a time is held uncompressed."""

from collections.abc import Callable
from typing import BinaryIO

from PIL import GifImagePlugin, Image

from glslpack.diagnostics import Code, failure

Frames = Callable[[int], Image.Image]
"""Draws the frame with a given number."""

_MAX_WEBP_SIDE = 16383
_PALETTE_SAMPLE = (128, 128)  # Choosing colours from every pixel takes longer than drawing them.


def encode_picture(picture: Image.Image, file: BinaryIO, suffix: str) -> None:
    if suffix == ".png":
        picture.save(file, "PNG")
    elif suffix == ".gif":
        _in_256_colours(picture).save(file, "GIF")
    elif suffix == ".webp":
        _checked_for_webp(picture).save(file, "WEBP", lossless=True)
    else:
        picture.convert("RGB").save(file, "JPEG", quality=92)


def encode_gif(frames: Frames, count: int, fps: float, file: BinaryIO) -> None:
    """Pillow's `save_all` would keep every frame."""
    for number in range(count):
        frame = _in_256_colours(frames(number))
        if number == 0:
            file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
        delay = 10 * _ticks(number, fps, 100)
        chunks = GifImagePlugin.getdata(frame, duration=delay, include_color_table=True)
        file.writelines(chunks)
        chunks.clear()  # Pillow's list would live until a full garbage collection.
    file.write(b";")


def encode_webp(frames: Frames, count: int, fps: float, file: BinaryIO) -> None:
    delays = [_ticks(number, fps, 1000) for number in range(count)]
    _Reel(frames, count).save(file, "WEBP", save_all=True, duration=delays, loop=0, quality=90)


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


class _Reel(Image.Image):
    """An animation whose frames are drawn as Pillow asks for them."""

    def __init__(self, frames: Frames, count: int) -> None:
        super().__init__()
        self._frames, self.n_frames, self._number = frames, count, -1
        self.seek(0)

    def tell(self) -> int:
        return self._number

    def seek(self, frame: int) -> None:
        # Pillow rewinds when it is done, which needs no drawing.
        if frame > self._number:
            picture = _checked_for_webp(self._frames(frame))
            self.im, self._mode, self._size = picture.im, picture.mode, picture.size
            self._number = frame
