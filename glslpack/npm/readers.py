"""The code that can get at a shader: that which was read, and that which was not."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from glslpack.application.findings import Findings
from glslpack.hosts.tables import all_uses
from glslpack.npm.problems import Json
from glslpack.npm.project import BundlerProject
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.code_files import is_code_file, is_string_name
from glslpack.source.folders import is_shader_name
from glslpack.syntax.language import SHADER_SUFFIXES

_IMPORTS_BY_PATTERN = ("import.meta.glob", "require.context")
_SHADER_PATH = rf"""(?:{"|".join(map(re.escape, SHADER_SUFFIXES))})["'`?]"""


def code_dependencies(
    project: BundlerProject,
    paths: Sequence[str],
    own: Sequence[Shader] = (),
    others: Sequence[Shader] = (),
    searched: Sequence[str] = (),
) -> Json:
    """The fields of an answer that say on what the reading of some code files depends.

    `searched` has the folders in which those files were found by the shader files that they name.
    """
    session = project.session
    found = session.strings.application.read(paths)
    read = [*paths, *found.files]
    tables = {rule.chunks for _, rule in all_uses(session.settings.options.hosts) if rule.chunks}
    mentions = [rf"""(?:/|src=["']){_import_of(read)}"""] if read else []
    # A file that is no importer may still register a chunk. A table of those is never called.
    mentions += [rf"{re.escape(table)}(?!\()" for table in sorted(tables)]
    mentions += [rf"\b{name}\b" for name in sorted({n for use in found.uses for n in use.unset})]
    mentions += [_SHADER_PATH] if searched else []
    folders = list(dict.fromkeys([*searched, *(_searched(session, path) for path in paths)]))
    tools = session.resolver.tool_aliases
    consulted = [*_loaded(session, found), *(sorted(tools.configs) if tools else ())]
    return {
        **project.dependencies(own, others, [*read, *_setters(session, found, folders)], consulted),
        "searched": folders,
        "mentions": "|".join(mentions),
    }


def _loaded(session: Session, found: Findings) -> list[str]:
    """The shader files that some code may load, their chunks, and the modules that it lacks."""
    stamps = session.files.stamps
    code = " ".join(map(session.strings.application.search.text, found.files))
    stems = {
        os.path.splitext(path)[0] for path, seen in stamps.items() if seen and is_code_file(path)
    }
    lacking = (p for p in stamps if is_code_file(p) and os.path.splitext(p)[0] not in stems)
    shaders = (path for path in stamps if is_shader_name(os.path.basename(path)))
    named = [p for p in (*lacking, *shaders) if any(name in code for name in _module_names([p]))]
    stages = [p for use in found.uses for _, p in use.stages if not is_string_name(p)]
    return [*named, *stages, *session.graph.reach(stages), *found.spliced_files]


def _setters(session: Session, found: Findings, folders: Sequence[str]) -> Iterator[str]:
    """For each input that counts as set because unread code spells its name, a file that does."""
    search = session.strings.application.search
    names = {n for use in found.uses if use.sets_all for n in use.unbound if n not in use.unset}
    code = {path for folder in folders if names for path in search.files_in(folder)}
    unread = [(path, search.text(path)) for path in sorted(code.difference(found.files))]
    for name in sorted(names):
        spelling = (p for p, text in unread if name in text and re.search(rf"\b{name}\b", text))
        if path := next(spelling, None):
            yield path


def unread_importer(session: Session, path: str, *, counts_patterns: bool) -> str | None:
    """A file that seems to import a module in a way that was not followed, as by an unknown alias.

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
    return session.strings.application.search.importers_folder(os.path.dirname(path))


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
