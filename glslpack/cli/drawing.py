"""The options and the printing that the commands which draw have in common."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

import click

from glslpack.cli.common import bundled
from glslpack.cli.help import Section, option
from glslpack.cli.report import printable, say, show_diagnostics, tally
from glslpack.diagnostics import Diagnostic, GlslpackError, exit_status
from glslpack.render.camera import Camera
from glslpack.render.meshes import GEOMETRIES

if TYPE_CHECKING:
    from glslpack.commands.scenes import Inputs

MAX_SIDE = 16384

_T = TypeVar("_T")


def size(text: str) -> tuple[int, int]:
    """Parses `800x600`, or `800` for a square."""
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:[xX×,]([0-9]{1,9}))?", text)):
        raise click.BadParameter(f"{text!r} is not a size; write it as in 800x600")
    sides = int(match[1]), int(match[2] or match[1])
    if not 1 <= min(sides) <= max(sides) <= MAX_SIDE:
        raise click.BadParameter(f"each side must be from 1 to {MAX_SIDE} pixels")
    return sides


def number(text: str, low: float = -1e12, high: float = 1e12) -> float:
    """Parses a number from `low` to `high`. click's own FloatRange lets "nan" through."""
    if not low <= (value := click.FLOAT(text)) <= high:
        raise click.BadParameter(f"{text} is not a number from {low:g} to {high:g}")
    return float(value)


def positive(text: str) -> float:
    return number(text, 0.001, 1e6)


def percent(text: str) -> float:
    return number(str(text).removesuffix("%"), 0, 100)


def _point(text: str) -> tuple[float, float]:
    x, comma, y = text.partition(",")
    if not comma:
        raise click.BadParameter(f"{text!r} is not a position; write it as in 400,300")
    return number(x), number(y)


def _camera(text: str) -> Camera:
    parts = text.split(",")
    if len(parts) not in (2, 3):
        raise click.BadParameter(f"{text!r} is not a camera; write it as in 30,20 or 30,20,4")
    return Camera(number(parts[0]), number(parts[1], -90, 90), *map(positive, parts[2:]))


def _assignments(
    ctx: click.Context, param: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise click.BadParameter(f"{text!r} is not {param.metavar}")
        values[name] = value
    return values


uniform_options = bundled(
    option(
        Section.VIEW,
        "-u",
        "--uniform",
        "uniforms",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_assignments,
        help="Set a uniform, as in seed=150 or tint=1,0.5,0.",
    ),
    option(
        Section.VIEW,
        "--texture",
        "textures",
        multiple=True,
        metavar="NAME=FILE",
        callback=_assignments,
        help="Give a sampler a picture, or another shader. Default: a test card.",
    ),
)

geometry_option = option(
    Section.VIEW,
    "--geometry",
    metavar="SHAPE",
    type=click.Choice(GEOMETRIES),
    help=f"What to draw on: {', '.join(GEOMETRIES)}. Default: what suits the shader.",
)

camera_option = option(
    Section.VIEW,
    "--camera",
    type=_camera,
    metavar="AZIMUTH,ELEVATION[,DISTANCE]",
    help="Where a mesh is seen from, in degrees. Default: {:g},{:g},{:g}.".format(*Camera()),
)

frame_option = option(
    Section.VIEW,
    "--frame",
    type=click.IntRange(0, 1_000_000),
    metavar="N",
    help="Draw frames 0 to N in turn, from --time on, and keep the last.",
)

time_option = click.option(
    "--time", type=number, default=0.0, metavar="SECONDS", help="The shader's time. Default: 0."
)

text_or_json_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to print the result.",
)

mouse_option = option(
    Section.VIEW,
    "--mouse",
    type=_point,
    metavar="X,Y",
    help="The pointer, in pixels from the bottom left. Default: centre.",
)

view_options = bundled(mouse_option, geometry_option, camera_option, uniform_options)


@contextmanager
def reporting(verb: str) -> Iterator["Terminal"]:
    """Gives a reporter. If a shader has errors, ends by saying what became of the others."""
    terminal = Terminal()
    try:
        yield terminal
    except GlslpackError as error:
        if exit_status(error.diagnostics) != 1:
            raise
        show_diagnostics(error.diagnostics)
        say(f"Failed with {tally(error.diagnostics)}; nothing was {verb}")
        sys.exit(1)
    if terminal.errors:
        say(f"Failed with {tally(terminal.errors)}; only the programs that pass were {verb}")
        sys.exit(1)


def make_inputs(flags: dict[str, Any]) -> "Inputs":
    """The `Inputs` that a command's options ask for. Each option has the name of its field."""
    from glslpack.commands.scenes import Inputs

    given = {field.name: flags.get(field.name) for field in fields(Inputs)}
    return Inputs(**{name: value for name, value in given.items() if value is not None})


class Terminal:
    """The `Reporter` that prints to stderr."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []

    def message(self, text: str) -> None:
        say(printable(text))

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        show_diagnostics(shown := list(diagnostics))
        self.errors += (diagnostic for diagnostic in shown if diagnostic.is_error)

    def progress(self, items: Iterable[_T], total: int) -> AbstractContextManager[Iterable[_T]]:
        is_hidden = not sys.stderr.isatty()
        return click.progressbar(items, total, file=sys.stderr, hidden=is_hidden, show_pos=True)
