"""Leads from a bundle that the application loads to the entry that it is built from."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from glslpack.source.file_paths import is_within, relative_path
from glslpack.source.folders import is_shader_name


class OutputFolder(NamedTuple):
    """The output folder, and the folders whose entries are built into it. All are real paths."""

    path: str = ""
    entry_folders: tuple[str, ...] = ()

    def first_file(self, paths: Iterable[str], is_file: Callable[[str], bool]) -> str | None:
        """The real path of the first file that exists, with a bundle's entry in the bundle's place.

        It goes by names alone, so the answer is the same before the first build as after it.
        """
        candidates = (each for path in paths for each in (*self._entries_of(path), path))
        return next(map(os.path.realpath, filter(is_file, candidates)), None)

    def _entries_of(self, path: str) -> list[str]:
        if not (self.entry_folders and is_within(path, self.path) and is_shader_name(path)):
            return []
        name = relative_path(path, self.path)
        return [os.path.join(folder, name) for folder in self.entry_folders]


NO_OUTPUT = OutputFolder()
