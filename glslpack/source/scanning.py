"""Walks a folder for shader files."""

import os
from collections.abc import Callable, Iterator

from glslpack.syntax.language import SHADER_SUFFIXES

OUTPUT_RECORD = ".glslpack-outputs.json"


def shader_files(
    folder: str, output: str | None = None, on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """In a stable order, passing over hidden folders, packages, environments and outputs.

    `on_error` hears of each folder that cannot be listed.
    """
    output = output and os.path.realpath(output)
    for parent, folders, files in os.walk(folder, onerror=on_error):
        is_foreign = OUTPUT_RECORD in files or "pyvenv.cfg" in files
        if parent != folder and (is_foreign or os.path.realpath(parent) == output):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        for name in sorted(files):
            path = os.path.join(parent, name)
            if name.lower().endswith(SHADER_SUFFIXES) and name[0] != "." and _is_file(path):
                yield path


def _is_file(path: str) -> bool:
    """A broken link counts, so that reading it is an error. Reading a pipe would never end."""
    return os.path.isfile(path) or not os.path.exists(path)
