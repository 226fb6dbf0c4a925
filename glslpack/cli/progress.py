"""Shows how far a long build has come."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

import click

_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BETWEEN_LOG_LINES = 5.0
_ERASE_LINE = "\r\x1b[K"


@contextlib.contextmanager
def progress_line() -> Iterator[Callable[[int, int], None]]:
    """On a terminal, one line that is erased at the end; in a log, a line now and then."""
    is_terminal = sys.stderr.isatty()
    interval = _SECONDS_BETWEEN_UPDATES if is_terminal else _SECONDS_BETWEEN_LOG_LINES
    started = shown = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown
        if done < total and time.monotonic() - shown >= interval:
            shown = time.monotonic()
            line = f"Building: {done:,} of {total:,} ({done / total:.0%})"
            click.echo(_ERASE_LINE * is_terminal + line, err=True, nl=not is_terminal)

    try:
        yield show
    finally:
        if is_terminal and shown != started:
            click.echo(_ERASE_LINE, err=True, nl=False)
