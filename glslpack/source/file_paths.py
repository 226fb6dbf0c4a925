"""Compares file paths, and writes them as the user sees them."""

import contextlib
import os
from collections.abc import Iterator


def is_within(path: str, folder: str) -> bool:
    """Whether a path is the folder itself, or is below it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> Iterator[str]:
    """The folder, its parent, and so on."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def ancestors_within(folder: str, root: str) -> list[str]:
    """The folder and its parents up to `root`. A folder outside `root` gives only itself."""
    return [path for path in ancestors(folder) if is_within(path, root)] or [folder]


def display_path(path: str, base: str) -> str:
    """An absolute path as it is shown: relative to `base`, unless it is far from it."""
    inside = os.path.join(base, "")
    if (path := os.path.normpath(path)).startswith(inside) and path != inside:
        return path[len(inside) :].replace(os.sep, "/")
    relative = relative_path(path, base)
    return path.replace(os.sep, "/") if relative.startswith("../../..") else relative


def relative_path(path: str, folder: str) -> str:
    """`path` relative to `folder`, with forward slashes. It stays absolute on another drive."""
    with contextlib.suppress(ValueError):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")
