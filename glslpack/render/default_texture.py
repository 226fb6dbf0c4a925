"""The picture that a sampler shows when no file is given for it."""

import functools

import numpy as np
from PIL import Image, ImageDraw

_SIZE = 512


@functools.cache
def default_texture() -> Image.Image:
    """A test card with gradients, edges and fine detail. An F shows any flip or turn.

    Its corners are red and yellow at the top, blue and green at the bottom.
    """
    across = np.linspace(0, 1, _SIZE)[None, :, None]
    down = np.linspace(0, 1, _SIZE)[:, None, None]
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
