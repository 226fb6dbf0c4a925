"""Lays pictures out on a contact sheet, each with a label under it."""

import math
from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw, ImageFont

from glslpack.diagnostics import Code, failure
from glslpack.render.feeds import Size

MAX_PIXELS = 16384 * 8192

_GAP = 8
_BACKGROUND = (22, 24, 30, 255)
_TEXT = (226, 229, 236, 255)
_ROW_LENGTHS = range(2, 9)


def choose_columns(count: int, run: int = 0) -> int:
    """The number of columns for `count` pictures that come in groups of `run`."""
    if run in _ROW_LENGTHS and run < count:
        return run
    if count <= 4:
        return count
    least = math.ceil(math.sqrt(count))
    return min(range(least, least + 2), key=lambda columns: -count % columns)


def contact_sheet(
    pictures: Iterable[Image.Image], labels: Sequence[Sequence[str]], size: Size, columns: int
) -> Image.Image:
    """A grid of opaque pictures, none larger than `size`, each over the lines of its label."""
    font = ImageFont.load_default(min(max(13, size[0] // 24), 40))
    assert isinstance(font, ImageFont.FreeTypeFont)
    line_height = round(font.size * 1.35)
    # Small pictures stand apart, so that their labels can be read.
    widest = max(font.getlength(line) for label in labels for line in label)
    width = max(size[0], min(math.ceil(widest), 240))
    step_x = width + _GAP
    step_y = size[1] + 4 + line_height * max(map(len, labels)) + _GAP
    whole = (_GAP + step_x * columns, _GAP + step_y * math.ceil(len(labels) / columns))
    if math.prod(whole) > MAX_PIXELS:
        message = f"the sheet would be {whole[0]:,} by {whole[1]:,} pixels"
        raise failure(Code.USAGE, message, "--size is that of each picture: give a smaller one")
    sheet = Image.new("RGBA", whole, _BACKGROUND)
    pen = ImageDraw.Draw(sheet)
    for index, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        left, top = _GAP + index % columns * step_x, _GAP + index // columns * step_y
        sheet.paste(picture.convert("RGB"), (left, top))
        for row, line in enumerate(label):
            position = (left, top + size[1] + 4 + row * line_height)
            pen.text(position, _shortened(line, font, width), _TEXT, font)
    return sheet


def _shortened(line: str, font: ImageFont.FreeTypeFont, width: int) -> str:
    """`line` with its start cut off to fit `width`, since labels differ most at their ends."""
    line = " ".join(line.split())
    if font.getlength(line) <= width:
        return line
    cuts = ("..." + line[start:] for start in range(max(len(line) - width, 0), len(line)))
    return next((cut for cut in cuts if font.getlength(cut) <= width), "")
