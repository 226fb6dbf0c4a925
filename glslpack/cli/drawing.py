"""The options and steps that the commands which draw have in common."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from glslpack.cli.common import bundled
from glslpack.cli.report import printable, say, show_diagnostics
from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors
from glslpack.options import Job
from glslpack.project.build import load_shaders
from glslpack.project.settings import Settings

if TYPE_CHECKING:
    from glslpack.drawing.drawable import Drawable
    from glslpack.pipeline import Shader

MAX_SIDE = 16384


class _Size(click.ParamType):
    name = "WxH"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        if not (match := re.fullmatch(r"([0-9]{1,9})(?:[xX×,]([0-9]{1,9}))?", value)):
            self.fail(f"{value!r} is not a size; write it as in 800x600")
        size = int(match[1]), int(match[2] or match[1])
        if not 1 <= min(size) <= max(size) <= MAX_SIDE:
            self.fail(f"each side must be from 1 to {MAX_SIDE} pixels")
        return size


class _Number(click.ParamType):
    """click's own FLOAT accepts "nan" and "inf"."""

    name = "number"

    def __init__(self, low: float = -1e12, high: float = 1e12) -> None:
        self._range = click.FloatRange(low, high)

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        if not math.isfinite(number := click.FLOAT.convert(value, param, ctx)):
            self.fail(f"{value!r} is not a finite number")
        return float(self._range.convert(number, param, ctx))


class _Point(click.ParamType):
    name = "X,Y"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, float]:
        x, comma, y = value.partition(",")
        if not comma:
            self.fail(f"{value!r} is not a position; write it as in 400,300")
        return NUMBER.convert(x, param, ctx), NUMBER.convert(y, param, ctx)


SIZE, NUMBER, POSITIVE = _Size(), _Number(), _Number(0.001, 1e6)


def _assignments(
    ctx: click.Context, param: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise click.BadParameter(f"{text!r} is not {param.metavar}")
        found[name] = value
    return found


uniform_options = bundled(
    click.option(
        "-u",
        "--uniform",
        "uniforms",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_assignments,
        help="Set a uniform, as in seed=150 or tint=1,0.5,0.",
    ),
    click.option(
        "--texture",
        "textures",
        multiple=True,
        metavar="NAME=FILE",
        callback=_assignments,
        help="Give a sampler a picture. Default: a test card.",
    ),
)

mouse_option = click.option(
    "--mouse", type=_Point(), help="The pointer, in pixels from the bottom left. Default: centre."
)


def load_sound_shaders(settings: Settings, jobs: Sequence[Job] | None = None) -> list["Shader"]:
    """Shows the warnings. Raises GlslpackError if there are errors."""
    shaders, diagnostics = load_shaders(settings, jobs)
    if has_errors(diagnostics):
        raise GlslpackError(*(_point_to_uniform(each, shaders) for each in diagnostics))
    show_diagnostics(diagnostics)
    return shaders


def _point_to_uniform(diagnostic: Diagnostic, shaders: Sequence["Shader"]) -> Diagnostic:
    if diagnostic.code == "unknown-override":
        name = diagnostic.message.split()[-1]
        if any(each.name == name for s in shaders for each in s.whole_interface.uniforms):
            return replace(diagnostic, help=f"{name} is a uniform: write -u {name}=VALUE")
    return diagnostic


def drawable_only(shaders: Sequence["Shader"]) -> dict["Shader", "Drawable"]:
    """Says why the others are left out. Raises GlslpackError if none is left."""
    from glslpack.drawing.drawable import as_picture

    drawables, refusals = {}, {}
    for shader in shaders:
        try:
            drawables[shader] = as_picture(shader)
        except GlslpackError as error:
            refusals[shader.job.name] = error.diagnostics[0]
    if not drawables:
        raise GlslpackError(*refusals.values())
    for name, refusal in refusals.items():
        say(printable(f"Skipped {name}: {refusal.message}"))
    return drawables


def check_inputs(
    uniforms: Mapping[str, str], textures: Mapping[str, str], shaders: Sequence["Shader"]
) -> None:
    """Raises GlslpackError for a `-u` or `--texture` that no shader can take."""
    from glslpack.drawing.slots import list_slots
    from glslpack.drawing.uniforms import check_names, find_slot, uniform_values

    each_shaders = [list(list_slots(shader.whole_interface)) for shader in shaders]
    slots = [slot for own in each_shaders for slot in own]
    try:
        check_names(uniforms, textures, slots)
    except GlslpackError as error:
        constants = {each.name for shader in shaders for each in shader.constants}
        for name in uniforms.keys() & constants:
            if not find_slot(name, slots):
                message, help = (
                    f"{name} is not a uniform",
                    f"it is a constant: write -D {name}=VALUE",
                )
                raise GlslpackError(Diagnostic("error", "usage", message, help=help)) from error
        raise
    for own in each_shaders:
        uniform_values(uniforms, own)
