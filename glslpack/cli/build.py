"""`glslpack build`."""

import contextlib
import sys
import time
from typing import Any

import click

from glslpack.cli.common import (
    cache_option,
    emit_option,
    make_settings,
    optimise_options,
    source_options,
    vary_option,
    warning_options,
)
from glslpack.cli.formats import format_option, publish
from glslpack.cli.report import count, printable, progress_line, say, tally
from glslpack.cli.summary import show_rebuild, show_summary
from glslpack.diagnostics import Code, GlslpackError, exit_status, failure
from glslpack.project.formats import Gallery
from glslpack.project.output import stale_outputs
from glslpack.project.results import Describe, Report
from glslpack.project.session import Session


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
@emit_option
@click.option(
    "--source-map/--no-source-map", default=None, help="Write a source map beside each bundle."
)
@click.option("--force", is_flag=True, help="Replace files that glslpack did not write.")
@click.option("--watch", is_flag=True, help="Build again whenever a file changes.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the output is stale.")
@click.option(
    "--depfile",
    metavar="FILE",
    type=click.Path(),
    help="List each output's sources, for Make or Ninja.",
)
@source_options
@vary_option
@optimise_options
@click.option(
    "--verify/--no-verify", default=None, help="Draw before and after optimising, and compare."
)
@warning_options
@cache_option
@format_option
def command(
    arguments: tuple[str, ...],
    output_format: str,
    watch: bool,
    check: bool,
    depfile: str | None,
    **flags: Any,
) -> None:
    """Bundle and validate shaders, and write them.

    PATH is an entry, or a folder to search for entries. Default: the entries in glslpack.toml,
    or else shaders/.
    """
    try:
        if check and (watch or depfile):
            raise failure(Code.USAGE, "--check writes nothing, so it takes no --watch or --depfile")
        session = Session(lambda: make_settings(arguments, flags))
        if watch:
            _watch(session, output_format, depfile)
            return
        report = (
            _check(session, output_format) if check else _build(session, output_format, depfile)
        )
    except GlslpackError as error:
        report = Report([], error.diagnostics)
        _show_failure(report, output_format, writes=not check)
    sys.exit(exit_status(report.diagnostics))


def _build(
    session: Session, output_format: str, depfile: str | None, *, is_rebuild: bool = False
) -> Report:
    started = time.perf_counter()
    report, gallery = _compile(session)
    if not report.ok:
        _show_failure(report, output_format)
        return report
    changes = session.write(report, depfile, gallery)
    publish(report.diagnostics, output_format)
    seconds = time.perf_counter() - started
    if output_format != "json" and is_rebuild:
        show_rebuild(session.settings, changes, seconds)
    elif output_format != "json":
        show_summary(session.settings, report, seconds)
    return report


def _check(session: Session, output_format: str) -> Report:
    report, gallery = _compile(session)
    if not report.ok:
        _show_failure(report, output_format, writes=False)
        return report
    stale = stale_outputs(session.settings, report.results, gallery)
    report = Report(report.results, [*report.diagnostics, *stale])
    publish(report.diagnostics, output_format)
    output = session.settings.output
    change = f"{count(len(stale), 'file')} in {output} would change; build again without --check"
    _say(change if stale else f"{output} is up to date", output_format)
    return report


def _watch(session: Session, output_format: str, depfile: str | None) -> None:
    has_built = False
    with contextlib.suppress(KeyboardInterrupt):
        for changed in session.watch():
            try:
                has_built |= _build(session, output_format, depfile, is_rebuild=has_built).ok
            except GlslpackError as error:
                _show_failure(Report([], error.diagnostics), output_format)
            if not changed:
                _say("Watching for changes; Ctrl-C stops", output_format)


def _compile(session: Session) -> tuple[Report, Gallery | None]:
    """The build's report and, if `--emit html` asks for one, what makes the gallery of it."""
    describe: Describe | None = None
    gallery: Gallery | None = None
    if "html" in session.settings.emit:
        from glslpack.web.gallery import gallery
        from glslpack.web.page import describe
    with progress_line() as progress:
        return session.build(progress=progress, describe_page=describe), gallery


def _show_failure(report: Report, output_format: str, *, writes: bool = True) -> None:
    publish(report.diagnostics, output_format)
    outcome = "; nothing was written" if writes else ""
    _say(f"Build failed with {tally(report.diagnostics)}{outcome}", output_format)


def _say(message: str, output_format: str) -> None:
    if output_format != "json":
        say(printable(message))
