"""`glslpack build`."""

import contextlib
import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import click

from glslpack.cli.common import (
    compile_options,
    emit_option,
    keep_going_option,
    make_settings,
    path_arguments,
    report_options,
)
from glslpack.cli.coverage import show_explain_command, show_skipped
from glslpack.cli.formats import publish_report
from glslpack.cli.help import Command, Section, option
from glslpack.cli.report import printable, progress_line, say, tally
from glslpack.cli.stdin import open_session
from glslpack.cli.streams import DASH, file_path, write_stdout
from glslpack.cli.summary import show_rebuild, show_summary
from glslpack.diagnostics import Code, GlslpackError, count, exit_status, failure
from glslpack.output.folder import stale_outputs
from glslpack.output.formats import sole_file
from glslpack.output.overviews import GalleryMaker
from glslpack.output.results import Report
from glslpack.project.session import Session

_EXAMPLES = """
glslpack build shaders/ -o dist/ FBM_OCTAVES=7
glslpack build --minify --emit js --watch
"""


@click.command("build", cls=Command, epilog=_EXAMPLES)
@path_arguments
@click.option(
    "-o",
    "--output",
    "output_dir",
    metavar="DIR",
    type=click.Path(allow_dash=True),
    help="Where the bundles go, or - to print one. Default: dist.",
)
@emit_option
@click.option("--watch", is_flag=True, help="Build again whenever a file changes.")
@option(
    Section.OUTPUT,
    "--check",
    is_flag=True,
    help="Write nothing, and exit 1 if the output is stale.",
)
@option(Section.OUTPUT, "--force", is_flag=True, help="Replace files that glslpack did not write.")
@option(
    Section.OUTPUT,
    "--source-map/--no-source-map",
    default=None,
    help="Write a source map beside each bundle.",
)
@option(
    Section.OUTPUT,
    "--depfile",
    metavar="FILE",
    type=file_path,
    help="List each output's sources, for Make or Ninja.",
)
@compile_options
@option(
    Section.SIZE,
    "--verify/--no-verify",
    default=None,
    help="Draw before and after optimising, and compare.",
)
@report_options
@keep_going_option
def command(
    arguments: tuple[str, ...],
    output_format: str,
    watch: bool,
    check: bool,
    depfile: str | None,
    **flags: Any,
) -> None:
    """Resolve includes, set constants, validate, and write the bundles.

    PATH is a shader, a folder to search for shaders, or - for stdin. Default: the entries in
    glslpack.toml, or else shaders/, or else this folder. Shaders in strings are built if their
    file is named, as in sketch.js or sketch.js#fragSrc. That file is never changed.
    """
    console = _Console(output_format, flags["list_skipped"])
    flags["keep_going"] |= watch
    try:
        if check and (watch or depfile):
            raise failure(Code.USAGE, "--check writes nothing, so it takes no --watch or --depfile")
        if DASH in (*arguments, flags["output_dir"]):
            if watch or check or depfile or flags["source_map"] or output_format != "text":
                message = "a printed bundle takes no --watch, --check, --depfile, --source-map"
                raise failure(Code.USAGE, f"{message} or --format")
            sys.exit(exit_status(_print(arguments, flags, console).diagnostics))
        session = Session(lambda: make_settings(arguments, flags))
        if watch:
            _watch(session, console, depfile)
            return
        report = _check(session, console) if check else _build(session, console, depfile)
    except GlslpackError as error:
        report = Report([], error.diagnostics)
        console.show_failure(report, writes=not check)
    sys.exit(exit_status(report.diagnostics))


class _Console(NamedTuple):
    """Prints in the format that was asked for. With JSON, nothing else is printed."""

    output_format: str
    lists_skipped: bool

    @property
    def has_text(self) -> bool:
        return self.output_format != "json"

    def say(self, message: str) -> None:
        if self.has_text:
            say(printable(message))

    def show(self, report: Report, *, is_rebuild: bool = False) -> None:
        publish_report(report, self.output_format)
        if self.has_text and not is_rebuild:
            show_skipped(report, is_listed=self.lists_skipped)

    def show_failure(self, report: Report, *, writes: bool = True) -> None:
        self.show(report)
        if self.has_text:
            show_explain_command(report)
        outcome = "; nothing was written" if writes else ""
        self.say(f"Build failed with {tally(report.diagnostics)}{outcome}")


def _build(
    session: Session, console: _Console, depfile: str | None, *, is_rebuild: bool = False
) -> Report:
    started = time.perf_counter()
    report, gallery = _compile(session)
    if not (report.ok or (session.settings.keep_going and report.passed)):
        console.show_failure(report)
        return report
    try:
        changes = session.write(report, depfile, gallery)
    except GlslpackError as error:
        # A program that failed keeps its outputs, which may be why the others cannot be written.
        errors = (diagnostic for diagnostic in report.diagnostics if diagnostic.is_error)
        raise GlslpackError(*errors, *error.diagnostics) from None
    console.show(report, is_rebuild=is_rebuild)
    seconds = time.perf_counter() - started
    if console.has_text and is_rebuild:
        show_rebuild(session.settings, changes, seconds)
    elif console.has_text:
        show_summary(session.settings, report, seconds)
    if not report.ok:
        unwritten = count(len(report.failed), "entry was", "entries were")
        console.say(f"Build failed with {tally(report.diagnostics)}; {unwritten} not written")
    return report


def _print(arguments: Sequence[str], flags: dict[str, Any], console: _Console) -> Report:
    """Builds one bundle, and writes it to stdout."""
    if flags["output_dir"] not in (None, DASH):
        message = "a shader from stdin has no name to be written under"
        raise failure(Code.USAGE, message, "leave out -o, and send stdout to a file with >")
    printing = {"emit": flags["emit"] or ("glsl",), "source_map": False, "output_dir": None}
    session = open_session(arguments, flags | printing)
    report, gallery = _compile(session)
    if report.ok:
        data = sole_file(session.settings, report.results, gallery)
        console.show(report)
        write_stdout(data)
    else:
        console.show_failure(report)
    return report


def _check(session: Session, console: _Console) -> Report:
    report, gallery = _compile(session)
    if not report.ok:
        console.show_failure(report, writes=False)
        return report
    stale = stale_outputs(session.settings, report.results, gallery)
    report = report._replace(diagnostics=[*report.diagnostics, *stale])
    console.show(report)
    output = session.settings.output
    change = f"{count(len(stale), 'file')} in {output} would change; build again without --check"
    console.say(change if stale else f"{output} is up to date")
    return report


def _watch(session: Session, console: _Console, depfile: str | None) -> None:
    def textures() -> Sequence[str]:
        return session.settings.texture_paths if "html" in session.settings.emit else ()

    has_built = False
    with contextlib.suppress(KeyboardInterrupt):
        for changed in session.watch(textures):
            try:
                has_built |= bool(_build(session, console, depfile, is_rebuild=has_built).passed)
            except GlslpackError as error:
                console.show_failure(Report([], error.diagnostics))
            if not changed:
                console.say("Watching for changes; Ctrl-C stops")


def _compile(session: Session) -> tuple[Report, GalleryMaker | None]:
    """The build's report and, with `--emit html`, the function that makes the gallery."""
    with progress_line() as progress:
        if "html" not in session.settings.emit:
            return session.build(progress=progress), None
        from glslpack.web.gallery import describe_alone, prepare_gallery

        report = session.build(progress=progress, describe_page=describe_alone)
    return prepare_gallery(session, report)
