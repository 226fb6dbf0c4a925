"""A shader that is piped to a command, and named by the path `-`."""

import sys
from collections.abc import Sequence
from typing import Any

from glslpack.cli.common import make_settings
from glslpack.cli.streams import DASH
from glslpack.diagnostics import Code, failure
from glslpack.project.session import Session
from glslpack.source.encoding import MAX_FILE_BYTES, decode, source_from_saved

STDIN_NAME = "<stdin>"


def open_session(arguments: Sequence[str], flags: dict[str, Any]) -> Session:
    """A command's session, in which stdin is a file of the working folder. Raises GlslpackError."""
    session = Session(make_settings([STDIN_NAME if a == DASH else a for a in arguments], flags))
    if DASH in arguments:
        text = source_from_saved(STDIN_NAME, STDIN_NAME, decode(read_stdin())).text
        session.set_overlay(STDIN_NAME, text)
    return session


def read_stdin() -> bytes:
    """All of stdin. Raises GlslpackError if that is more than a file may hold."""
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_FILE_BYTES:
        message = f"stdin is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        raise failure(Code.LIMIT, message, "split it, or move its data to a texture")
    return data
