"""The `--format` choices of `build` and `check`."""

import json
from collections.abc import Sequence

import click

from glslpack.cli.report import show_diagnostics
from glslpack.diagnostics import Diagnostic

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How to report errors and warnings.",
)


def publish(diagnostics: Sequence[Diagnostic], output_format: str, **more_json: object) -> None:
    if output_format == "json":
        listed = [each.as_json() for each in diagnostics]
        click.echo(json.dumps({"diagnostics": listed, **more_json}, indent=2))
    else:
        show_diagnostics(diagnostics)
