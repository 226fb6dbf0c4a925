"""`glslpack format`."""

import difflib
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from glslpack.cli.common import config_option, exclude_option
from glslpack.cli.formats import format_option, publish
from glslpack.cli.help import Command
from glslpack.cli.report import printable, say
from glslpack.cli.stdin import STDIN_NAME, read_stdin
from glslpack.cli.streams import DASH, write_stdout
from glslpack.commands.format import format_file, plan_formatting, unformatted
from glslpack.commands.format_plan import FormatPlan
from glslpack.config.loading import load_settings
from glslpack.diagnostics import Code, count, exit_status, failure
from glslpack.output.source_edits import FileEdit
from glslpack.project.session import Session


@click.command("format", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and print the changes.")
@click.option("--strings", is_flag=True, help="Also format GLSL in JavaScript, HTML and Python.")
@exclude_option
@config_option
@format_option
def command(
    paths: tuple[str, ...], check: bool, diff: bool, strings: bool, output_format: str, **flags: Any
) -> None:
    """Tidy the indentation and spacing of shaders and chunks.

    Only white space changes, and your line breaks stay. PATH is a file, a folder to search, or -
    for stdin. Default: the entries in glslpack.toml and their chunks, or else shaders/.
    """
    is_piped, writes = DASH in paths, not (check or diff)
    if is_piped and (len(paths) > 1 or strings):
        raise failure(Code.USAGE, "- takes one shader, so it goes without other paths or --strings")
    if output_format != "text" and (diff or (is_piped and writes)):
        raise failure(
            Code.USAGE, f"--format {output_format} needs stdout for itself", "use --check"
        )
    settings = load_settings(os.getcwd(), () if is_piped else paths, flags)
    if is_piped:
        # The suffix picks a section of .editorconfig.
        path, hosts = settings.absolute(f"{STDIN_NAME}.glsl"), settings.options.hosts
        plan = FormatPlan([format_file(STDIN_NAME, path, read_stdin(), hosts)])
    else:
        plan = plan_formatting(Session(settings), with_strings=strings)
    if writes and is_piped:
        write_stdout(plan.files[0].after)
        return
    if writes:
        plan.write()
    for edit in plan.edits if diff else ():
        write_stdout(b"".join(_diff_lines(edit)))
    diagnostics = [*(unformatted(plan.edits) if check and not diff else ()), *plan.errors]
    publish(diagnostics, output_format)
    if output_format != "json":
        _summarise(plan, has_written=writes)
    sys.exit(exit_status(diagnostics) or int(diff and bool(plan.edits)))


def _diff_lines(edit: FileEdit) -> Iterator[bytes]:
    name, old, new = (
        os.fsencode(edit.name),
        *(t.splitlines(True) for t in (edit.before, edit.after)),
    )
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _summarise(plan: FormatPlan, *, has_written: bool) -> None:
    for file, reason in plan.skipped:
        say(printable(f"Skipped {file}: {reason}"))
    changed, total = len(plan.edits), count(len(plan.files), "file")
    parts = [f"No change to {total}"] if plan.files and not changed else []
    if changed and has_written:
        parts = [f"Formatted {changed:,} of {total}"]
    elif changed:
        parts = [f"{changed:,} of {total} would change", "run glslpack format"]
    if plan.errors:
        parts.append(f"{count(len(plan.errors), 'other file' if plan.files else 'file')} refused")
    say("; ".join(parts) or "Nothing was formatted")
