"""Globs over paths with forward slashes: `*` stays in one folder, and `**` crosses any number."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase


def split_glob(path: str) -> tuple[str, str]:
    """The folder that a glob starts in, and the rest of it, which is empty if it is no glob."""
    parts = path.replace(os.sep, "/").split("/")
    for index, part in enumerate(parts):
        if not set(part).isdisjoint("*?[") and not os.path.exists("/".join(parts[: index + 1])):
            return "/".join(parts[:index]) or ".", "/".join(parts[index:])
    return path, ""


def matches(path: str, pattern: str) -> bool:
    """Whether the pattern names this path, or a folder that holds it."""
    return _matches(path.split("/"), [part for part in pattern.split("/") if part not in ("", ".")])


def _matches(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])
