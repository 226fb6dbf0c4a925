"""The standard streams: `-` as a path, and ending cleanly whatever stdout and stderr are."""

import contextlib
import io
import os
import sys
from typing import Any

import click

from glslpack.cli.report import show_diagnostics
from glslpack.diagnostics import Code, exit_status, failure

DASH = "-"
"""As a path, stdin or stdout."""


class _FilePath(click.Path):
    """A path for which a stream cannot stand, and where `-` would make a file of that name."""

    def coerce_path_result(self, value: Any) -> Any:
        if value == DASH:
            self.fail("this cannot be written to stdout; for a path of that name, write ./-")
        return super().coerce_path_result(value)


file_path = _FilePath()
folder_path = _FilePath(file_okay=False)


def write_stdout(data: bytes) -> None:
    """Writes bytes as they are, whatever the platform's line ends and encoding."""
    click.echo(data, nl=False)


def prepare_streams() -> None:
    """Makes both streams take any text, even if they are closed or their encoding lacks it."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, stream := open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def show_system_error(error: OSError) -> int:
    """Reports an error that no command foresaw, such as a full disk. Returns the exit status."""
    message = f"cannot use {error.filename}" if error.filename else "cannot write the output"
    help = "check that the disk has room, and that stdout can be written"
    if isinstance(error, FileNotFoundError) and not error.filename:
        message, help = "cannot find a folder", "check that the working folder still exists"
    errors = failure(Code.CANNOT_WRITE, f"{message}: {error.strerror or error}", help).diagnostics
    with contextlib.suppress(OSError):
        show_diagnostics(errors)
    # Python would try again as it exits, and complain.
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return exit_status(errors)
