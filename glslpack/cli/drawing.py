"""The options and the printing that the commands which draw have in common."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from glslpack.cli.common import bundled
from glslpack.cli.formats import publish
from glslpack.cli.report import printable, say, show_diagnostics, tally
from glslpack.diagnostics import Diagnostic, GlslpackError, exit_status

if TYPE_CHECKING:
    from glslpack.project.drawing.loading import Inputs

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

time_option = click.option(
    "--time", type=number, default=0.0, metavar="SECONDS", help="Default: 0."
)

text_or_json_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to print the result.",
)

mouse_option = click.option(
    "--mouse",
    type=_point,
    metavar="X,Y",
    help="The pointer, in pixels from the bottom left. Default: centre.",
)


@contextmanager
def errors_as(output_format: str) -> Iterator[None]:
    """Prints a GlslpackError in `output_format` and exits, so that JSON is JSON on failure too."""
    try:
        yield
    except GlslpackError as error:
        publish(error.diagnostics, output_format)
        sys.exit(exit_status(error.diagnostics))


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
    """The `Inputs` that a command's options ask for."""
    from glslpack.project.drawing.loading import Inputs

    return Inputs(
        flags.get("size"), flags["time"], flags.get("mouse"), flags["uniforms"], flags["textures"]
    )


class Terminal:
    """The `Reporter` that prints to stderr."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []

    def message(self, text: str) -> None:
        say(printable(text))

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        show_diagnostics(shown := list(diagnostics))
        self.errors += (each for each in shown if each.is_error)

    def progress(self, items: Iterable[_T], total: int) -> AbstractContextManager[Iterable[_T]]:
        is_hidden = not sys.stderr.isatty()
        return click.progressbar(items, total, file=sys.stderr, hidden=is_hidden, show_pos=True)
