"""Writes files: all of them or none, and each atomically."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import BinaryIO

from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.source.file_paths import is_within
from glslpack.source.folders import listing

Display = Callable[[str], str]
"""Gives a path as it is shown in an error."""

CAN_SEE_PROCESSES = sys.platform not in ("win32", "emscripten")
"""Whether `may_be_running` works. On Windows signal 0 is Ctrl-C; Pyodide has no processes."""

# The name of a temporary file. Only those of `write_all` have an index.
_TEMPORARY = re.compile(r"\.glslpack-(?P<process>\d+)(?P<index>-\d+)?")


@contextlib.contextmanager
def making_folder(folder: str, display: Display) -> Iterator[None]:
    """Makes the folder. If the block fails, new folders that are still empty are removed."""
    made: list[str] = []
    with _undone_on_failure([], made):
        try:
            _make_folders(folder, made)
        except OSError as error:
            raise _cannot_write(folder, error, display) from None
        yield


def write_all(files: Mapping[str, bytes], display: Display = str, locked_folder: str = "") -> None:
    """Writes all files or none: every step that can fail comes before the first replacement.

    In `locked_folder`, it also removes the temporary files of commands that were killed.
    """
    staged: list[str] = []
    made: list[str] = []
    with _undone_on_failure(staged, made):
        try:
            for path in dict.fromkeys(map(os.path.dirname, files)):
                _make_folders(path, made)
                if locked_folder and is_within(path, locked_folder):
                    _remove_leftovers(path)
            for index, (path, data) in enumerate(files.items()):
                with contextlib.suppress(FileNotFoundError):
                    if not stat.S_ISREG(os.stat(path).st_mode):
                        raise OSError(0, "it is not a file")
                staged.append(f"{os.path.dirname(path)}{os.sep}.glslpack-{os.getpid()}-{index}")
                with open(staged[-1], "wb") as file:
                    file.write(data)
            for path, temporary in zip(files, staged, strict=True):
                os.replace(temporary, path)
        except OSError as error:
            raise _cannot_write(path, error, display) from None


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """Opens a file that replaces `path` if the block succeeds. Raises GlslpackError."""
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, f".glslpack-{os.getpid()}")
    made: list[str] = []
    with _undone_on_failure([temporary], made):
        try:
            _make_folders(folder, made)
            with open(temporary, "wb") as file:
                yield file
            os.replace(temporary, path)
        except OSError as error:
            raise _cannot_write(path, error, str) from None


def _cannot_write(path: str, error: OSError, display: Display) -> GlslpackError:
    is_blocked = isinstance(error, FileExistsError)
    cause = f"{display(error.filename)} is not a folder" if is_blocked else error.strerror
    message = f"cannot write {display(path)}: {cause or error}"
    return failure(Code.CANNOT_WRITE, message, "check its permissions, or choose another path")


@contextlib.contextmanager
def _undone_on_failure(files: list[str], folders: list[str]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        for remove, paths in ((os.remove, files), (os.rmdir, folders[::-1])):
            for path in paths:
                with contextlib.suppress(OSError):
                    remove(path)
        raise


def _make_folders(folder: str, made: list[str]) -> None:
    if not folder or os.path.isdir(folder):
        return
    # A drive that is missing is its own parent.
    if (parent := os.path.dirname(folder)) != folder:
        _make_folders(parent, made)
    try:
        os.mkdir(folder)
        made.append(folder)
    except FileExistsError:
        if not os.path.isdir(folder):
            raise


def _remove_leftovers(folder: str) -> None:
    """Removes the temporary files that a killed command left behind in a locked folder."""
    for name in filter(None, map(_TEMPORARY.fullmatch, listing(folder))):
        # `replacing` takes no lock, so its file may still be in use.
        if name["index"] or not may_be_running(int(name["process"])):
            with contextlib.suppress(OSError):
                os.remove(os.path.join(folder, name[0]))


def may_be_running(process: int) -> bool:
    """False if the process with this id has surely ended."""
    if not CAN_SEE_PROCESSES:
        return True
    try:
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)  # It is another user's.
    return True
