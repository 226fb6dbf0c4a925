"""The globs of the command line and the config."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from glslpack.source.code_files import split_string_name


def matches(path: str, glob: str) -> bool:
    """Whether the glob names this path, or a folder that holds it.

    `*` stays in one folder, and `**` crosses any number. A file's glob also names its strings.
    """
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return any(_matches(name.split("/"), parts) for name in {path, split_string_name(path)[0]})


def _matches(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])
