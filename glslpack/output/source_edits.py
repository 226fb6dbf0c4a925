"""Changes to the user's own files, which are replaced whole and keep their permissions."""

import os
import pathlib
import stat
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.link.rewriting import Rewrite, apply_rewrites
from glslpack.output.atomic import write_all
from glslpack.source.encoding import decode, encode, read_or_fail, source_from_saved


class FileEdit(NamedTuple):
    """A file's bytes before and after an edit. For a new file, `before` is empty."""

    path: str
    name: str
    before: bytes
    after: bytes

    @property
    def text(self) -> str:
        """The text of `after`, as an overlay takes it."""
        return source_from_saved(self.name, self.path, decode(self.after)).text

    def rewritten(self, rewrites: Iterable[Rewrite]) -> "FileEdit":
        """The edit with further changes to `after`, which keeps its line ends and encoding."""
        return self._replace(after=encode(apply_rewrites(decode(self.after), rewrites)))


def require_writable(path: str, name: str) -> None:
    """Raises GlslpackError if a file is not the user's to change."""
    if "node_modules" in pathlib.PurePath(path.lower()).parts:
        raise failure(Code.USAGE, f"{name} is in node_modules")
    if not os.path.exists(path):
        return
    if not os.access(path, os.W_OK):
        raise failure(Code.USAGE, f"{name} is read-only")
    if not os.access(os.path.dirname(path), os.W_OK):
        raise failure(Code.USAGE, f"{name} is in a read-only folder")


def read_for_writing(path: str, name: str) -> bytes:
    """A file's bytes; none if it is new. Raises GlslpackError if it is not the user's to change."""
    require_writable(path, name)
    return read_or_fail(path, name) if os.path.exists(path) else b""


def write_edits(edits: Sequence[FileEdit]) -> None:
    """Writes all files or none. Raises GlslpackError, also if one has changed since it was read."""
    for edit in edits:
        if read_for_writing(edit.path, edit.name) != edit.before:
            message = f"{edit.name} has changed since it was read, so nothing was written"
            raise failure(Code.CANNOT_WRITE, message, "try again")
    existing = (edit.path for edit in edits if os.path.exists(edit.path))
    modes = {path: stat.S_IMODE(os.stat(path).st_mode) for path in existing}
    write_all({edit.path: edit.after for edit in edits})
    for path, mode in modes.items():
        os.chmod(path, mode)
