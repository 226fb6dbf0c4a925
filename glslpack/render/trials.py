"""The drawing process of `--verify`: reads pairs of shaders, and answers how they differ."""

import contextlib
import os
import pickle
import random
import signal
import sys

import moderngl
import numpy as np
from PIL import Image, ImageChops

from glslpack.diagnostics import GlslpackError
from glslpack.render.canvas import Canvas
from glslpack.render.context import headless_context
from glslpack.render.drawable import Drawable
from glslpack.render.feeds import Frame
from glslpack.render.renderer import Renderer
from glslpack.render.textures import default_texture
from glslpack.render.uniforms import Values

_SIZE = (64, 48)
# Each frame with the range of its made-up uniforms. Most are meant to lie within 0..1.
_TRIALS = (
    (Frame(_SIZE, 0.0), (0.0, 1.0)),
    (Frame(_SIZE, 0.37, (11.0, 39.0)), (0.1, 0.5)),
    (Frame(_SIZE, 1.9, (52.0, 9.0)), (0.5, 0.9)),
    (Frame(_SIZE, 7.3, (25.0, 20.0)), (-1.0, 2.0)),
    (Frame(_SIZE, 3.1, (40.0, 30.0)), (-0.9, -0.1)),
    (Frame(_SIZE, 61.7, (60.0, 44.0)), (1.0, 20.0)),
)


def find_difference(gl: moderngl.Context, before: Drawable, after: Drawable) -> str | None:
    """Raises GlslpackError if `before` cannot be drawn."""
    with contextlib.ExitStack() as stack:
        pictures = _made_up_pictures(before)
        renderers = [stack.enter_context(Renderer(gl, before, pictures))]
        try:
            renderers.append(stack.enter_context(Renderer(gl, after, pictures)))
        except GlslpackError as error:
            return error.diagnostics[0].message
        canvas = stack.enter_context(Canvas(gl, _SIZE, before.outputs))
        for trial, (frame, span) in enumerate(_TRIALS):
            values = _made_up_values(before, trial, span)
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


def _made_up_pictures(drawable: Drawable) -> dict[str, Image.Image]:
    """Each sampler sees the test card shifted in its own way, so that none can pass for another."""
    samplers = (uniform for uniform in drawable.uniforms if uniform.is_sampler)
    names = [
        f"{uniform.name}[{index}]" for uniform in samplers for index in range(uniform.length or 1)
    ]
    card = default_texture().reduce(4)
    return {name: ImageChops.offset(card, 23 * n, 41 * n) for n, name in enumerate(names)}


def _made_up_values(drawable: Drawable, trial: int, span: tuple[float, float]) -> Values:
    values = {}
    for uniform in drawable.uniforms:
        if uniform.type.scalar is None or uniform.name in drawable.feeds:
            continue
        numbers = random.Random(f"{uniform.name} {trial}")
        if uniform.type.scalar == "bool":
            # The first two trials make sure that both values are seen.
            drawn = [trial if trial < 2 else numbers.randrange(2) for _ in range(uniform.numbers)]
        elif uniform.type.scalar in ("int", "uint"):
            # Small, because they count loops and choose modes.
            drawn = [
                trial if trial < 3 else numbers.randrange(3, 9) for _ in range(uniform.numbers)
            ]
        else:
            values[uniform.name] = [numbers.uniform(*span) for _ in range(uniform.numbers)]
            continue
        values[uniform.name] = [float(number) for number in drawn]
    return values


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Whatever the driver prints must not end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            before, after = pickle.load(sys.stdin.buffer)
            answer: str | GlslpackError | None
            try:
                answer = find_difference(headless_context(), before, after)
            except GlslpackError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
