"""Tells the code of packages and copied libraries from the user's own."""

import os

from glslpack.source.resolver import ancestors, is_within

_MARKS = (".git", "LICENSE", "LICENSE.md", "LICENSE.txt")


def is_package_root(folder: str) -> bool:
    """Whether a folder has the licence or the repository of a project of its own."""
    return any(os.path.exists(os.path.join(folder, name)) for name in _MARKS)


def is_packaged(path: str, entry: str, root: str) -> bool:
    """Whether a file is in node_modules, or in a library that lies apart from the entry.

    All three are real paths. The folders that hold the project's `root` do not count.
    """
    for folder in ancestors(os.path.dirname(path)):
        if is_within(root, folder):
            break
        is_installed = os.path.basename(folder) == "node_modules"
        if is_installed or (not is_within(entry, folder) and is_package_root(folder)):
            return True
    return False
