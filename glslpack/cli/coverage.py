"""The lines that say what a build or a check has assumed or left out, and what to read next."""

from collections.abc import Sequence

from glslpack.cli.report import printable, say
from glslpack.diagnostics import Code, count, listed
from glslpack.output.results import Report, Result

_MAX_NAMED_FILES = 3
_MAX_NAMED_CODES = 4
_NO_PARTNER = "it has varyings, but no other stage was found for it"


def show_assumptions(results: Sequence[Result]) -> None:
    """A line for each host or target that was recognised, with the first reason for it."""
    reasons: dict[str, list[str]] = {}
    for what, why in (pair for result in results for pair in result.assumptions.items()):
        reasons.setdefault(what, []).append(why)
    for what, (first, *rest) in reasons.items():
        because = f"for example, {first}" if rest else first
        say(printable(f"Assumed {what} for {count(1 + len(rest), 'shader')} ({because})"))


def show_skipped(report: Report, *, is_listed: bool) -> None:
    """Names the files that were passed over, checked only in part, or not linked."""
    groups: dict[tuple[str, str], list[str]] = {}
    for verb, gaps in (
        ("Skipped", report.skipped),
        ("Checked only part of", report.checked_in_part),
        ("Not checked:", report.not_checked),
    ):
        for file, reason in gaps:
            groups.setdefault((verb, reason), []).append(file)
    groups["Did not link", _NO_PARTNER] = [*report.not_linked]
    for (verb, reason), files in groups.items():
        if is_listed or len(files) < 2:
            for file in files:
                say(printable(f"{verb} {file}: {reason}"))
        else:
            say(printable(f"{verb} {listed(files, _MAX_NAMED_FILES)} (each: {reason})"))
    if not is_listed and any(len(files) > _MAX_NAMED_FILES for files in groups.values()):
        say("--list-skipped names them all")


def show_explain_command(report: Report) -> None:
    """Shows the command that explains the report's errors, its warnings and what it left out."""
    errors_first = sorted(report.diagnostics, key=lambda diagnostic: not diagnostic.is_error)
    codes = [*dict.fromkeys(d.code.value for d in errors_first if d.code != Code.USAGE)]
    gaps = [key.replace("_", "-") for key in report.gaps]
    if topics := [*codes[:_MAX_NAMED_CODES], *gaps]:
        say(f"For more, run: glslpack explain {' '.join(topics)}")
