"""The `--format` choices of `build` and `check`."""

import itertools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from glslpack.cli.help import Section, option
from glslpack.cli.report import say, show_diagnostics
from glslpack.diagnostics import Diagnostic

if TYPE_CHECKING:
    from glslpack.output.results import Report

_FORMATS = ("text", "json", "github", "sarif")

format_option = option(
    Section.REPORT,
    "--format",
    "output_format",
    metavar="FORMAT",
    type=click.Choice(_FORMATS),
    default="text",
    help=f"How to report them: {', '.join(_FORMATS)}. Default: text.",
)


def requested_format(arguments: Sequence[str]) -> str:
    """The --format in a command line, even one that click refuses."""
    words = (word for argument in arguments for word in argument.split("=", 1))
    named = [value for flag, value in itertools.pairwise(words) if flag == "--format"]
    return named[-1] if named and named[-1] in _FORMATS else "text"


def publish(
    diagnostics: Sequence[Diagnostic],
    output_format: str,
    subject: str = ".",
    /,
    **more_json: object,
) -> None:
    """Prints diagnostics. SARIF needs a location, so those without one get `subject`."""
    if output_format == "json":
        listed = [diagnostic.as_json() for diagnostic in diagnostics]
        click.echo(json.dumps({"diagnostics": listed, **more_json}, indent=2))
    elif output_format == "sarif":
        from glslpack.cli.ci_formats import sarif_log

        click.echo(json.dumps(sarif_log(diagnostics, subject), indent=2))
    elif output_format == "github":
        from glslpack.cli.ci_formats import annotation

        for diagnostic in diagnostics:
            # The runner reads UTF-8, whatever the code page.
            click.echo(annotation(diagnostic).encode())
    else:
        show_diagnostics(diagnostics)


def publish_report(report: "Report", output_format: str) -> None:
    more: dict[str, object] = {"validator": "builtin"} if report.is_by_checker else {}
    subject = report.results[0].job.name if report.results else "."
    publish(report.diagnostics, output_format, subject, **more, **report.gaps)
    if report.is_by_checker and output_format != "json":
        say("Validated with glslpack's built-in WebGL checker, not with glslang")
