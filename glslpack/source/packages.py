"""Tells the code of packages and copied libraries from the user's own."""

import os
from collections.abc import Iterable

from glslpack.source.file_paths import ancestors, is_within
from glslpack.source.files import Source

_MARKS = (".git", "LICENSE", "LICENSE.md", "LICENSE.txt")


def is_package_root(folder: str) -> bool:
    """Whether a folder has the licence or the repository of a project of its own."""
    return any(os.path.exists(os.path.join(folder, name)) for name in _MARKS)


def own_file_names(sources: Iterable[Source], entry: str, root: str) -> set[str]:
    """The names of the user's own files among the sources of an entry."""
    files = (file for source in sources for file in source.files)
    return {file.name for file in files if not is_packaged(file.path, entry, root)}


def is_packaged(path: str, entry: str, root: str) -> bool:
    """Whether a file is in node_modules, or in a copied library that does not hold the entry.

    All three arguments are real paths. The project's `root` and its parents are no libraries.
    """
    for folder in ancestors(os.path.dirname(path)):
        if is_within(root, folder):
            break
        is_installed = os.path.basename(folder) == "node_modules"
        if is_installed or (not is_within(entry, folder) and is_package_root(folder)):
            return True
    return False
