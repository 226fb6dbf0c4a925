"""Differential testing: draws two shaders with the same generated inputs, and compares them."""

import contextlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import moderngl
import numpy as np
from PIL import ImageChops

from glslpack.diagnostics import GlslpackError
from glslpack.render.canvas import Canvas
from glslpack.render.drawable import Pass, Values
from glslpack.render.feeds import Frame
from glslpack.render.program import Program
from glslpack.render.textures import default_texture
from glslpack.render.uniforms import element_names
from glslpack.semantics.uniforms import Uniform

_SIZE = (64, 48)
# Each frame with the range of its generated uniforms. Most shaders expect values within 0..1.
_CASES = (
    (Frame(_SIZE, 0.0), (0.0, 1.0)),
    (Frame(_SIZE, 0.37, (11.0, 39.0)), (0.1, 0.5)),
    (Frame(_SIZE, 1.9, (52.0, 9.0)), (0.5, 0.9)),
    (Frame(_SIZE, 7.3, (25.0, 20.0)), (-1.0, 2.0)),
    (Frame(_SIZE, 3.1, (40.0, 30.0)), (-0.9, -0.1)),
    (Frame(_SIZE, 61.7, (60.0, 44.0)), (1.0, 20.0)),
)


def find_difference(
    gl: moderngl.Context, before: Pass, after: Pass, captured: Sequence[Uniform]
) -> str | None:
    """Describes how the pictures differ, or the `captured` vertex outputs if any are given.

    Raises GlslpackError if the driver refuses `before`.
    """
    # The test card for each sampler, shifted so that no sampler can pass for another.
    samplers = [name for u in before.uniforms if u.type.is_sampler for name in element_names(u)]
    card = default_texture().reduce(4)
    pictures = {name: ImageChops.offset(card, 23 * n, 41 * n) for n, name in enumerate(samplers)}
    with contextlib.ExitStack() as stack:

        def compiled(drawn: Pass) -> Program:
            drawn = replace(drawn, pictures={name: name for name in samplers})
            return stack.enter_context(Program(gl, drawn, pictures, [e.name for e in captured]))

        programs = [compiled(before)]
        try:
            programs.append(compiled(after))
        except GlslpackError as error:
            return error.diagnostics[0].message
        canvas = stack.enter_context(Canvas(gl, _SIZE, before.outputs, depth=before.has_camera))
        canvas.framebuffer.use()
        for case, (frame, interval) in enumerate(_CASES):
            values = _generated_values(before, case, interval)
            differences = (
                _vertex_differences(programs, captured, frame, values)
                if captured
                else _pixel_differences(programs, canvas, frame, values)
            )
            if difference := next(differences, None):
                return f"at time {frame.time:g}, {difference}"
    return None


def _pixel_differences(
    programs: Sequence[Program], canvas: Canvas, frame: Frame, values: Values
) -> Iterator[str]:
    """The outputs that differ: colours by more than 1/255, and whole numbers at all."""
    outputs, drawn = programs[0].drawn.outputs, []
    for program in programs:
        program.draw(canvas.framebuffer, frame, values)
        drawn.append({at: canvas.pixels(at).astype(np.int64) for at in outputs})
    for location, output in outputs.items():
        gaps = np.abs(drawn[0][location] - drawn[1][location]).max(axis=2)
        is_colour = output.scalar == "float"
        if count := int((gaps > int(is_colour)).sum()):
            where = f" in output {location}" * (len(outputs) > 1)
            most = f"{gaps.max()}{'/255' * is_colour}"
            yield f"{count:,} of {gaps.size:,} pixels differ{where}, by up to {most}"


def _vertex_differences(
    programs: Sequence[Program], captured: Sequence[Uniform], frame: Frame, values: Values
) -> Iterator[str]:
    """The outputs that differ: floats by more than a thousandth, and whole numbers at all."""
    ends = np.cumsum([output.numbers for output in captured])
    before, after = (
        np.split(program.transform(frame, values, int(ends[-1])), ends[:-1], axis=1)
        for program in programs
    )
    for output, old, new in zip(captured, before, after, strict=True):
        is_same = old == new
        if output.type.scalar == "float":
            with np.errstate(all="ignore"):
                is_same |= np.isclose(old.view("f4"), new.view("f4"), 1e-3, 1e-3, equal_nan=True)
        if count := int((~is_same).any(axis=1).sum()):
            yield f"{output.name} differs at {count:,} of {len(old):,} vertices"


def _generated_values(drawn: Pass, case: int, interval: tuple[float, float]) -> Values:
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
    for uniform in drawn.uniforms:
        if (scalar := uniform.type.scalar) and uniform.name not in drawn.feeds:
            generator = random.Random(f"{uniform.name} {case}")
            values[uniform.name] = [number(scalar, generator) for _ in range(uniform.numbers)]
    return values
