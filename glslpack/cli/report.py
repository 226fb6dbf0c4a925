"""Prints diagnostics, progress and messages for people."""

import contextlib
import os
import re
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

from glslpack.diagnostics import Diagnostic, count

_MAX_SHOWN = 50
_EXCERPT_WIDTH = 160
_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]"
_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BETWEEN_LOG_LINES = 5.0
_ERASE_LINE = "\r\x1b[K"


def say(message: str) -> None:
    """Prints to stderr. click drops the colours unless stderr is a terminal."""
    click.echo(message, err=True, color=False if os.environ.get("NO_COLOR") else None)


def printable(text: str) -> str:
    """Users' text, with nothing in it that a terminal would act on."""
    return text if text.isprintable() else re.sub(_CONTROL, "\ufffd", text)


def _styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style)


def format_diagnostic(diagnostic: Diagnostic) -> str:
    colour = "red" if diagnostic.is_error else "yellow"
    head = [
        _styled(f"{diagnostic.place or 'glslpack'}:", bold=True),
        _styled(f"{diagnostic.severity}:", fg=colour, bold=True),
        printable(diagnostic.message),
        _styled(f"[{diagnostic.code}]", dim=True),
    ]
    remarks = [f"  {printable(remark)}" for remark in diagnostic.remarks()]
    return "\n".join([" ".join(head), *_excerpt(diagnostic, colour), *remarks])


def _excerpt(diagnostic: Diagnostic, colour: str) -> list[str]:
    if not diagnostic.source_line or not diagnostic.source_line.strip():
        return []
    column = (diagnostic.column or 1) - 1
    start = 0 if column < _EXCERPT_WIDTH - 20 else column - _EXCERPT_WIDTH // 2
    text = printable(diagnostic.source_line[start : start + _EXCERPT_WIDTH])
    number = f"{diagnostic.line:>5}"
    lines = [f"{number} | {text.expandtabs(4)}"]
    if diagnostic.column:
        before = text[: column - start].expandtabs(4)
        width = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in before)
        carets = _styled("^" * min(diagnostic.length, _EXCERPT_WIDTH), fg=colour)
        lines.append(f"{' ' * len(number)} | {' ' * width}{carets}")
    return lines


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    # Warnings go first, so that errors end up nearest the prompt.
    listed = list(diagnostics)
    for severity in ("warning", "error"):
        group = [diagnostic for diagnostic in listed if diagnostic.severity == severity]
        for diagnostic in group[:_MAX_SHOWN]:
            say(format_diagnostic(diagnostic) + "\n")
        if len(group) > _MAX_SHOWN:
            more = count(len(group) - _MAX_SHOWN, f"more {severity}")
            say(f"... and {more}; --format json lists them all\n")


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    """Counts diagnostics, as in "2 errors, 1 warning"; empty if there are none."""
    severities = [diagnostic.severity for diagnostic in diagnostics]
    counts = ((severities.count(kind), kind) for kind in ("error", "warning"))
    return ", ".join(count(number, kind) for number, kind in counts if number)


@contextlib.contextmanager
def progress_line() -> Iterator[Callable[[int, int], None]]:
    """Shows how far a build has come: on a terminal in one line, in a log now and then."""
    is_terminal = sys.stderr.isatty()
    interval = _SECONDS_BETWEEN_UPDATES if is_terminal else _SECONDS_BETWEEN_LOG_LINES
    started = shown = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown
        if done < total and time.monotonic() - shown >= interval:
            shown = time.monotonic()
            line = f"Compiling: {done:,} of {total:,} ({done / total:.0%})"
            click.echo(_ERASE_LINE * is_terminal + line, err=True, nl=not is_terminal)

    try:
        yield show
    finally:
        if is_terminal and shown != started:
            click.echo(_ERASE_LINE, err=True, nl=False)
