"""Lists folders, and finds the shader files in them."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Literal

from glslpack.syntax.language import SHADER_SUFFIXES

_LISTING_TRIES = 10
OUTPUT_RECORD = ".glslpack-outputs.json"
"""The file in which an output folder lists what glslpack wrote there."""


def is_shader_name(name: str, more_suffixes: tuple[str, ...] = ()) -> bool:
    return name.lower().endswith(SHADER_SUFFIXES + more_suffixes) and name[0] != "."


def listing(folder: str) -> list[str]:
    """The names in a folder, in order; none if it cannot be read."""
    # In Pyodide a listing fails if another process removes a file meanwhile.
    for _ in range(_LISTING_TRIES):
        with contextlib.suppress(OSError):
            return sorted(os.listdir(folder))
    return []


def walk(
    folder: str,
    output: str | None = None,
    on_error: Callable[[OSError], None] | None = None,
    more_suffixes: tuple[str, ...] = (),
    max_depth: int | None = None,
    prune: Callable[[str], bool] | None = None,
) -> Iterator[tuple[str, list[str]]]:
    """Each folder at or below a real path, with the shader files in it, in a stable order.

    Links, hidden folders, node_modules and the folders that `prune` picks are left out. Python
    environments and output folders, such as `output`, count as empty. `on_error` is called for each
    unreadable folder.
    """
    pending = [folder]
    while pending:
        try:
            with os.scandir(parent := pending.pop()) as listed:
                children = sorted(listed, key=lambda child: child.name)
        except OSError as error:
            if on_error:
                on_error(error)
            continue
        kinds = [(child, _kind(child)) for child in children]
        signs = {child.name for child, kind in kinds if kind != "folder"}
        has_record = OUTPUT_RECORD in signs
        is_output = _has_outputs(parent, more_suffixes) if has_record else parent == output
        if parent != folder and (is_output or "pyvenv.cfg" in signs):
            kinds = []
        if parent.count(os.sep) - folder.count(os.sep) != max_depth:
            below = (child for child, kind in reversed(kinds) if kind == "folder")
            shown = (c for c in below if c.name[0] != "." and c.name != "node_modules")
            pending += [c.path for c in shown if not (c.is_symlink() or (prune and prune(c.path)))]
        files = (child for child, kind in kinds if kind == "file")
        yield parent, [file.path for file in files if is_shader_name(file.name, more_suffixes)]


def _has_outputs(folder: str, more_suffixes: tuple[str, ...]) -> bool:
    """Whether a folder's record lists files that could be taken for sources.

    If it has only others, such as SPIR-V, the shaders beside those are the user's own.
    """
    try:
        with open(os.path.join(folder, OUTPUT_RECORD), "rb") as file:
            names = json.load(file)["outputs"]
        return any(is_shader_name(name, more_suffixes) for name in names)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return True


def _kind(child: os.DirEntry[str]) -> Literal["file", "folder", "other"]:
    """Whether a folder's entry is a file or a folder. Only a link costs a system call."""
    try:
        if child.is_file():
            return "file"
        if child.is_dir():
            return "folder"
    except OSError:
        return "file"
    # A broken link is a file, so that it gets an error. A pipe is not: reading it would never end.
    return "other" if os.path.exists(child.path) else "file"


def shader_files(
    folder: str,
    output: str | None = None,
    on_error: Callable[[OSError], None] | None = None,
    more_suffixes: tuple[str, ...] = (),
) -> Iterator[str]:
    """The files that `walk` finds."""
    return (path for _, paths in walk(folder, output, on_error, more_suffixes) for path in paths)
