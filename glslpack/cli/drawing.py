"""The options and steps that the commands which draw have in common."""

import contextlib
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from glslpack.cli.common import bundled
from glslpack.cli.formats import publish
from glslpack.cli.report import printable, say, show_diagnostics, tally
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, exit_status, has_errors
from glslpack.options import Job
from glslpack.project.build import load_shaders
from glslpack.project.settings import Settings
from glslpack.syntax.language import split_stage

if TYPE_CHECKING:
    from glslpack.pipeline import Shader
    from glslpack.render.drawable import Drawable

DEFAULT_SIZE = (800, 600)
MAX_SIDE = 16384


def size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:[xX×,]([0-9]{1,9}))?", text)):
        raise click.BadParameter(f"{text!r} is not a size; write it as in 800x600")
    sides = int(match[1]), int(match[2] or match[1])
    if not 1 <= min(sides) <= max(sides) <= MAX_SIDE:
        raise click.BadParameter(f"each side must be from 1 to {MAX_SIDE} pixels")
    return sides


def number(text: str, low: float = -1e12, high: float = 1e12) -> float:
    """click's own FloatRange lets "nan" through."""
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


@contextlib.contextmanager
def errors_as(output_format: str) -> Iterator[None]:
    """A command that was asked for JSON answers in JSON when it fails, too."""
    try:
        yield
    except GlslpackError as error:
        publish(error.diagnostics, output_format)
        sys.exit(exit_status(error.diagnostics))


@contextlib.contextmanager
def all_or_nothing(verb: str) -> Iterator[None]:
    """If a shader has errors, ends by saying that nothing was done for the others either."""
    try:
        yield
    except GlslpackError as error:
        if exit_status(error.diagnostics) != 1:
            raise
        show_diagnostics(error.diagnostics)
        say(f"Failed with {tally(error.diagnostics)}; nothing was {verb}")
        sys.exit(1)


def load_sound_shaders(settings: Settings, jobs: Sequence[Job] | None = None) -> list["Shader"]:
    """Shows the warnings. Raises GlslpackError if there are errors."""
    shaders, diagnostics = load_shaders(settings, jobs)
    if has_errors(diagnostics):
        raise explain_errors(diagnostics, shaders)
    show_diagnostics(diagnostics)
    return shaders


def explain_errors(diagnostics: Sequence[Diagnostic], shaders: Sequence["Shader"]) -> GlslpackError:
    """The errors, or better words for the usual slips."""
    for shader in shaders:
        names, job = shader.linked.code_names, shader.job
        is_whole = all(each.code != Code.MISSING_CHUNK for each in shader.diagnostics)
        if (
            is_whole
            and names
            and not names & {"main", "mainImage"}
            and not split_stage(job.name)[1]
        ):
            message = "this is a chunk: it has no main function, and so no picture"
            help = "name an entry that includes it, or measure its functions with glslpack probe"
            return GlslpackError(
                Diagnostic("error", Code.CANNOT_DRAW, message, job.name, help=help)
            )
    return GlslpackError(*(_point_to_uniform(each, shaders) for each in diagnostics))


def _point_to_uniform(diagnostic: Diagnostic, shaders: Sequence["Shader"]) -> Diagnostic:
    if diagnostic.code == Code.UNKNOWN_OVERRIDE:
        name = diagnostic.message.split()[-1]
        if any(each.name == name for s in shaders for each in s.whole_interface.uniforms):
            return replace(diagnostic, help=f"{name} is a uniform: write -u {name}=VALUE")
    return diagnostic


def drawable_only(shaders: Sequence["Shader"]) -> dict["Shader", "Drawable"]:
    """Says why the others are left out. Raises GlslpackError if none is left."""
    from glslpack.render.drawable import as_picture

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


def mention_unset(uniforms: Iterable[str], entry: str | None = None) -> None:
    """A uniform that was left at 0 is the usual cause of a black picture."""
    if names := list(dict.fromkeys(uniforms)):
        listed = ", ".join(names[:8]) + f" and {len(names) - 8:,} more" * (len(names) > 8)
        place, setting = f" in {entry}" if entry else "", shlex.quote(f"{names[0]}=VALUE")
        say(printable(f"Left at 0{place}: {listed}. Set a uniform with -u {setting}"))
