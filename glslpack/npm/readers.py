"""The code that can get at a module's strings: that which was read, and that which was not."""

import os
import re
from collections.abc import Iterable, Sequence

from glslpack.hosts.tables import all_uses
from glslpack.npm.problems import Json
from glslpack.npm.project import BundlerProject
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.resolver import is_within

_IMPORTS_BY_PATTERN = ("import.meta.glob", "require.context")


def code_dependencies(
    project: BundlerProject, path: str, own: Sequence[Shader], others: Sequence[Shader] = ()
) -> Json:
    """The fields of an answer that say what the strings of a code file depend on."""
    session = project.session
    read = [path, *session.strings.application.read([path]).files]
    tables = {rule.chunks for _, rule in all_uses(session.settings.options.hosts) if rule.chunks}
    # A file that is no importer may still register a chunk. A table of those is never called.
    registering = (rf"{re.escape(table)}(?!\()" for table in sorted(tables))
    return {
        **project.dependencies(own, others, read),
        "searched": [_searched(session, path)],
        "mentions": "|".join([rf"""(?:/|src=["']){_import_of(read)}""", *registering]),
    }


def unread_importer(session: Session, path: str, *, counts_patterns: bool) -> str | None:
    """A file that seems to import a module in a way that was not followed, as by tsconfig's paths.

    With `counts_patterns`, so does any file that imports modules by a pattern.
    """
    application = session.strings.application
    search, read = application.search, application.read([path]).files
    names = _module_names([path])
    by_alias = re.compile(
        rf"""(?:from|import|require)[\s(]*["'][^."'][^"'\n]*?{_import_of([path])}"""
    )
    for other in search.files_in(_searched(session, path)):
        text = search.text(other)
        if counts_patterns and any(word in text for word in _IMPORTS_BY_PATTERN):
            return other
        if other not in read and any(name in text for name in names) and by_alias.search(text):
            return other
    return None


def _searched(session: Session, path: str) -> str:
    """The folder in which a file's importers are looked for."""
    root = session.resolver.root
    return root if is_within(path, root) else os.path.dirname(path)


def _module_names(paths: Iterable[str]) -> list[str]:
    """The last words by which these files may be imported."""
    names = set()
    for path in paths:
        names.add(stem := os.path.splitext(os.path.basename(path))[0])
        if stem == "index":
            names.add(os.path.basename(os.path.dirname(path)))
    return sorted(names)


def _import_of(paths: Iterable[str]) -> str:
    """A pattern, valid in JavaScript too, for the end of an import of one of these files."""
    names = "|".join(map(re.escape, _module_names(paths)))
    return rf"""(?<![\w-])(?:{names})(?:\.\w+|/)?["']"""
