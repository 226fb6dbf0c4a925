"""Walks a folder for shader files."""

import os
from collections.abc import Iterator

from glslpack.syntax.language import SHADER_SUFFIXES

OUTPUT_RECORD = ".glslpack-outputs.json"


def shader_files(folder: str, output: str | None = None) -> Iterator[str]:
    """In a stable order, passing over hidden folders, packages, environments and outputs."""
    output = output and os.path.realpath(output)
    for parent, folders, files in os.walk(folder):
        is_foreign = OUTPUT_RECORD in files or "pyvenv.cfg" in files
        if parent != folder and (is_foreign or os.path.realpath(parent) == output):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        for name in sorted(files):
            path = os.path.join(parent, name)
            if name.lower().endswith(SHADER_SUFFIXES) and name[0] != "." and os.path.isfile(path):
                yield path
