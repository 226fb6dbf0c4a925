"""`glslpack build`."""

import sys
import time
from typing import Any

import click

from glslpack.cli.common import make_settings, optimise_options, source_options, warning_options
from glslpack.cli.formats import format_option, publish
from glslpack.cli.report import say, tally
from glslpack.cli.summary import show_summary
from glslpack.diagnostics import GlslpackError, exit_status
from glslpack.project.build import Report, build, plan_output
from glslpack.project.output import apply_changes


@click.command("build")
@click.argument("arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path())
@click.option(
    "-o",
    "--output",
    "output_dir",
    metavar="DIR",
    type=click.Path(),
    help="Where the bundles go. Default: dist.",
)
@source_options
@optimise_options
@warning_options
@format_option
def command(arguments: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """Bundle and validate shaders, and write them.

    PATH is an entry, or a folder to search for entries. Default: shaders/.
    """
    started = time.perf_counter()
    try:
        settings = make_settings(arguments, flags)
        report = build(settings)
        if report.ok:
            apply_changes(plan_output(settings, report))
    except GlslpackError as error:
        report = Report([], error.diagnostics)
    publish(report.diagnostics, output_format)
    if output_format != "json" and report.ok:
        show_summary(settings, report, time.perf_counter() - started)
    elif output_format != "json":
        say(f"Build failed with {tally(report.diagnostics)}; nothing was written")
    sys.exit(exit_status(report.diagnostics))
