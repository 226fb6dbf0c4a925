"""Finds, by their text alone, the files that may import a module."""

import os
import re
from collections.abc import Iterable

from glslpack.project.session import Session

_IMPORTS_BY_PATTERN = ("import.meta.glob", "require.context")


def unread_importer(session: Session, path: str, *, counts_patterns: bool) -> str | None:
    """A file that seems to import a module, but was not read with it: its alias may be unknown.

    With `counts_patterns`, any file that imports modules by a pattern counts too.
    """
    application = session.strings.application
    search, read = application.search, application.read([path]).files
    names = module_names([path])
    by_alias = re.compile(
        rf"""(?:from|import|require)[\s(]*["'][^."'][^"'\n]*?{import_pattern([path])}"""
    )
    for other in search.files_in(importers_folder(session, path)):
        text = search.text(other)
        if counts_patterns and any(word in text for word in _IMPORTS_BY_PATTERN):
            return other
        if other not in read and any(name in text for name in names) and by_alias.search(text):
            return other
    return None


def importers_folder(session: Session, path: str) -> str:
    """The folder in which a file's importers are looked for."""
    return session.strings.application.search.importers_folder(os.path.dirname(path))


def module_names(paths: Iterable[str]) -> list[str]:
    """The last path segments, without suffixes, by which these files may be imported."""
    names = set()
    for path in paths:
        names.add(stem := os.path.splitext(os.path.basename(path))[0])
        if stem == "index":
            names.add(os.path.basename(os.path.dirname(path)))
    return sorted(names)


def import_pattern(paths: Iterable[str]) -> str:
    """A pattern, valid in JavaScript too, for the end of an import of one of these files."""
    names = "|".join(map(re.escape, module_names(paths)))
    return rf"""(?<![\w-])(?:{names})(?:\.\w+|/)?["']"""
