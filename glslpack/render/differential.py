"""Differential testing: draws two shaders with the same generated inputs, and compares them."""

import contextlib
import random

import moderngl
import numpy as np
from PIL import Image, ImageChops

from glslpack.diagnostics import GlslpackError
from glslpack.render.canvas import Canvas
from glslpack.render.drawable import Drawable
from glslpack.render.feeds import Frame
from glslpack.render.renderer import Renderer
from glslpack.render.textures import default_texture
from glslpack.render.uniforms import Values

_SIZE = (64, 48)
# Each frame with the range of its generated uniforms. Most are meant to lie within 0..1.
_CASES = (
    (Frame(_SIZE, 0.0), (0.0, 1.0)),
    (Frame(_SIZE, 0.37, (11.0, 39.0)), (0.1, 0.5)),
    (Frame(_SIZE, 1.9, (52.0, 9.0)), (0.5, 0.9)),
    (Frame(_SIZE, 7.3, (25.0, 20.0)), (-1.0, 2.0)),
    (Frame(_SIZE, 3.1, (40.0, 30.0)), (-0.9, -0.1)),
    (Frame(_SIZE, 61.7, (60.0, 44.0)), (1.0, 20.0)),
)


def find_difference(gl: moderngl.Context, before: Drawable, after: Drawable) -> str | None:
    """How the outputs differ, if by over 1/255. Raises GlslpackError if `before` is refused."""
    with contextlib.ExitStack() as stack:
        pictures = _generated_pictures(before)
        renderers = [stack.enter_context(Renderer(gl, before, pictures))]
        try:
            renderers.append(stack.enter_context(Renderer(gl, after, pictures)))
        except GlslpackError as error:
            return error.diagnostics[0].message
        canvas = stack.enter_context(Canvas(gl, _SIZE, before.outputs))
        for case, (frame, interval) in enumerate(_CASES):
            values = _generated_values(before, case, interval)
            drawn = []
            for renderer in renderers:
                renderer.draw(canvas.framebuffer, frame, values)
                drawn.append({at: canvas.pixels(at).astype(np.int64) for at in before.outputs})
            for location, output in before.outputs.items():
                gaps = np.abs(drawn[0][location] - drawn[1][location]).max(axis=2)
                is_colour = output.scalar == "float"
                if count := int((gaps > int(is_colour)).sum()):
                    where = f" in output {location}" * (len(before.outputs) > 1)
                    most = f"{gaps.max()}{'/255' * is_colour}"
                    pixels = f"{count:,} of {gaps.size:,} pixels"
                    return f"at time {frame.time:g}, {pixels} differ{where}, by up to {most}"
    return None


def _generated_pictures(drawable: Drawable) -> dict[str, Image.Image]:
    """The test card for each sampler, shifted so that no sampler can pass for another."""
    samplers = (uniform for uniform in drawable.uniforms if uniform.is_sampler)
    names = [
        f"{uniform.name}[{index}]" for uniform in samplers for index in range(uniform.length or 1)
    ]
    card = default_texture().reduce(4)
    return {name: ImageChops.offset(card, 23 * n, 41 * n) for n, name in enumerate(names)}


def _generated_values(drawable: Drawable, case: int, interval: tuple[float, float]) -> Values:
    """A value for each uniform that the host does not feed, seeded by its name and the case."""

    def number(scalar: str, generator: random.Random) -> float:
        if scalar == "bool":
            # The first two cases make sure that both values are seen.
            return case if case < 2 else generator.randrange(2)
        if scalar in ("int", "uint"):
            # Small, because they count loops and choose modes.
            return case if case < 3 else generator.randrange(3, 9)
        return generator.uniform(*interval)

    values = {}
    for uniform in drawable.uniforms:
        if (scalar := uniform.type.scalar) and uniform.name not in drawable.feeds:
            generator = random.Random(f"{uniform.name} {case}")
            values[uniform.name] = [number(scalar, generator) for _ in range(uniform.numbers)]
    return values
