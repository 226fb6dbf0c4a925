"""`glslpack check`."""

import sys
from typing import Any

import click

from glslpack.cli.common import compile_options, make_settings, path_arguments, report_options
from glslpack.cli.formats import publish_report
from glslpack.cli.report import count, progress_line, say, tally
from glslpack.cli.summary import show_assumptions, show_skipped
from glslpack.diagnostics import GlslpackError, exit_status
from glslpack.output.results import Report
from glslpack.project.session import Session


@click.command("check")
@path_arguments
@compile_options
@report_options
def command(arguments: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """Bundle and validate shaders, and write nothing.

    PATH is an entry, a folder to search for entries, or a chunk, which stands for the entries
    that include it. Default: the entries in glslpack.toml, or else shaders/.
    """
    try:
        settings = make_settings(arguments, flags)
        with progress_line() as progress:
            report = Session(settings).build(checking=True, progress=progress)
    except GlslpackError as error:
        report = Report([], error.diagnostics)
    publish_report(report, output_format)
    if output_format != "json":
        show_assumptions(report.results)
        show_skipped(report, is_listed=flags["list_skipped"])
    if output_format != "json" and report.results:
        verdict = tally(report.diagnostics) or "no problems"
        done = "Checked" if settings.validate else "Bundled, but did not validate,"
        say(f"{done} {count(len(report.results), 'shader')}: {verdict}")
    elif output_format != "json" and report.ok:
        say("Nothing to check: no entry includes that")
    sys.exit(exit_status(report.diagnostics))
