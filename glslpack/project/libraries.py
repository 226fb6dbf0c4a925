"""Finds the copies of other people's libraries in a project."""

import os
from collections.abc import Iterator, Sequence

from glslpack.project.programs import Entry
from glslpack.source.file_paths import is_within
from glslpack.source.packages import is_package_root


def folders_of(file: Entry) -> Iterator[str]:
    """The folders between a file and the folder in which the search for it began."""
    folder = file.path
    for _ in range(file.output.count("/")):
        yield (folder := os.path.dirname(folder))


def is_library(entries: Sequence[str], folder: str) -> bool:
    """Whether a folder is a copy of someone else's chunks. `entries` are the project's paths."""
    is_apart = bool(entries) and not any(is_within(entry, folder) for entry in entries)
    return is_apart and is_package_root(folder)
