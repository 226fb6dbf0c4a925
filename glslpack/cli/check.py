"""`glslpack check`."""

import sys
from typing import Any

import click

from glslpack.cli.common import compile_options, make_settings, path_arguments, report_options
from glslpack.cli.coverage import show_assumptions, show_explain_command, show_skipped
from glslpack.cli.formats import publish_report
from glslpack.cli.help import Command
from glslpack.cli.report import printable, progress_line, say, tally
from glslpack.cli.stdin import open_session
from glslpack.cli.streams import DASH
from glslpack.diagnostics import Code, GlslpackError, count, exit_status, failure
from glslpack.output.results import Report

_EXAMPLES = """
glslpack check .
glslpack check sketch.js#fragSrc
glslpack check --vary USE_FOG=0,1 --strict
"""


@click.command("check", cls=Command, epilog=_EXAMPLES)
@path_arguments
@click.option("--fix", is_flag=True, help="First apply the fixes that are certain, in your files.")
@compile_options
@report_options
def command(arguments: tuple[str, ...], output_format: str, fix: bool, **flags: Any) -> None:
    """Say whether each shader will compile and link in its host.

    PATH is a folder, a shader, or a JavaScript, HTML or Python file with shaders in its strings.
    For an included file, the shaders that include it are checked. Default: the entries in
    glslpack.toml, or else shaders/, or else this folder.
    """
    is_validated = True
    try:
        flags["lint"] = True
        if fix:
            _fix(arguments, flags)
        session = open_session(arguments, flags)
        is_validated = bool(session.settings.validate)
        with progress_line() as progress:
            report = session.build(checking=True, progress=progress)
    except GlslpackError as error:
        report = Report([], error.diagnostics)
    publish_report(report, output_format)
    if output_format != "json":
        show_assumptions(report.results)
        show_skipped(report, is_listed=flags["list_skipped"])
        show_explain_command(report)
        _show_verdict(report, is_validated=is_validated)
    sys.exit(exit_status(report.diagnostics))


def _fix(arguments: tuple[str, ...], flags: dict[str, Any]) -> None:
    from glslpack.editor.autofix import fix_files

    if DASH in arguments:
        raise failure(Code.USAGE, "--fix cannot change stdin", "name a file")
    fixed = fix_files(make_settings(arguments, flags))
    for reason in sorted(fixed.refusals):
        say(printable(f"Not fixed: {reason}"))
    for fix in fixed.fixes:
        fault = fix.diagnostic
        say(printable(f"Fixed {fault.file}:{fault.line} [{fault.code}]: {fix.title}"))


def _show_verdict(report: Report, *, is_validated: bool) -> None:
    chunks = {file for file, _ in report.checked_in_part} - {r.job.name for r in report.results}
    unchecked = {file for file, _ in report.not_checked}
    shaders = [result for result in report.results if result.job.name not in unchecked]
    sizes = {"shader": len(shaders), "chunk": len(chunks)}
    left = f"; {count(len(unchecked), 'shader')} not checked" if unchecked else ""
    if checked := " and ".join(count(number, noun) for noun, number in sizes.items() if number):
        done = "Checked" if is_validated else "Bundled, but did not validate,"
        say(f"{done} {checked}: {tally(report.diagnostics) or 'no problems'}{left}")
    elif report.ok:
        say(f"Nothing was checked{left}")
