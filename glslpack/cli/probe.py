"""`glslpack probe`."""

import math
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from glslpack.cli.common import make_settings, source_options, split_arguments
from glslpack.cli.drawing import (
    Terminal,
    make_inputs,
    text_or_json_option,
    time_option,
    uniform_options,
)
from glslpack.cli.formats import publish
from glslpack.cli.help import Command
from glslpack.diagnostics import Code, exit_status, failure
from glslpack.project.session import Session
from glslpack.render.context import require_extra
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.syntax.language import SHADER_SUFFIXES

MAX_SAMPLES = 50_000_000

_Interval = tuple[float, float]
_COMPARISON = re.compile(r"[^=]*==")


def _interval(text: str) -> _Interval:
    """Parses `LO..HI`. An end that is left out is open."""
    first, dots, last = text.partition("..")
    try:
        low, high = float(first or "-inf"), float(last or "inf")
    except ValueError:
        dots = ""
    if not dots or "..." in text or not low <= high:
        raise click.BadParameter(f"{text!r} is not a range; write LO..HI, as in -0.5..0.5")
    return low, high


def _domain(text: str) -> tuple[_Interval, _Interval]:
    x, _, y = text.partition(",")
    domain = _interval(x), _interval(y or x)
    if max(math.fabs(end) for span in domain for end in span) > 1e37:
        raise click.BadParameter("both ends must be numbers that a float can hold")
    return domain


@click.command("probe", cls=Command)
@click.argument("arguments", nargs=-1, metavar="FILE... EXPR [NAME=VALUE]...", type=click.Path())
@click.option(
    "--domain",
    default="-256..256",
    metavar="LO..HI[,LO..HI]",
    type=_domain,
    help="Where p lies: one range, or one for x and one for y. Default: -256..256.",
)
@click.option(
    "--samples",
    type=click.IntRange(1, MAX_SAMPLES),
    default=3_000_000,
    metavar="N",
    help="How many points. Default: 3000000.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Chooses the points. Default: 0."
)
@click.option(
    "--expect",
    metavar="LO..HI",
    type=_interval,
    help="Exit with 1 if a value is outside this range, or is not finite.",
)
@time_option
@uniform_options
@text_or_json_option
@source_options
def command(arguments: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """Measure a GLSL expression at millions of points.

    EXPR is an expression of the vec2 p, in the scope of an entry or of chunks:

    \b
        glslpack probe shaders/fbm.glsl 'fbm(p)' --expect -0.55..0.55
        glslpack probe sketch.js#fragSrc 'noise(p)'

    Put -- before an expression that starts with a minus sign.
    """
    require_extra()
    from glslpack.cli.probe_report import as_json, as_text
    from glslpack.commands.probe import probe
    from glslpack.render.probe import random_points

    expression, others = _take_expression(arguments)
    session = Session(make_settings(others, flags))
    points = random_points(flags["samples"], flags["domain"], flags["seed"])
    samples = probe(session, make_inputs(flags), expression, points, Terminal())
    type, summaries = samples.type, samples.summaries()
    failures = list(samples.outside(flags["expect"])) if flags["expect"] else []
    if output_format == "json":
        described = {"expression": expression, "type": type.name, "samples": len(points)}
        sampling = {"domain": flags["domain"], "seed": flags["seed"]}
        components = list(map(as_json, summaries))
        publish(failures, output_format, **described, **sampling, components=components)
    else:
        click.echo(as_text(expression, type, len(points), flags["domain"], summaries))
        publish(failures, output_format)
    sys.exit(exit_status(failures))


def _take_expression(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """The last argument that is not an override, and all the others."""
    others = split_arguments(arguments)[0]
    indices = [i for i, arg in enumerate(arguments) if arg in others or _COMPARISON.match(arg)]
    last = arguments[indices[-1]] if indices else ""
    file = split_string_name(last)[0]
    is_source = file.lower().endswith(SHADER_SUFFIXES) or is_code_file(file)
    if len(indices) < 2 or (is_source and os.path.isfile(file)):
        help = "as in: glslpack probe shaders/fbm.glsl 'fbm(p)'"
        raise failure(Code.USAGE, "name a file, and then an expression", help)
    return last, [arg for index, arg in enumerate(arguments) if index != indices[-1]]
