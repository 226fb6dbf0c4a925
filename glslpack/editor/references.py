"""Every place that means the same as a name, across the project, and renaming them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from glslpack.diagnostics import Code, Fix, Span, failure
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, Occurrence
from glslpack.editor.index import ShaderIndex
from glslpack.editor.modules import pragmas_in
from glslpack.editor.names import occurrence_at, occurrences
from glslpack.editor.project import Project
from glslpack.hosts import load_host
from glslpack.options import Job
from glslpack.semantics.builtins import is_reserved
from glslpack.syntax.tokens import NAME

_BETWEEN_STAGES = frozenset({"in", "out", "varying", "uniform"})


@dataclass(frozen=True)
class Use:
    """An occurrence, as one shader understands it."""

    index: ShaderIndex
    occurrence: Occurrence

    @property
    def is_declaration(self) -> bool:
        sites = (site for meaning in self.occurrence.definitions for site in meaning.sites)
        return self.occurrence.span in map(self.index.site_span, sites)


def highlights(project: Project, cursor: Cursor) -> list[Use]:
    """The places in the cursor's file that mean what its name means."""
    index = project.index(cursor.path, cursor.at[0])
    if not (start := occurrence_at(index, cursor.path, cursor.at)):
        return []
    meant = {_key(index, meaning, False) for meaning in start.definitions}
    return [
        Use(index, place)
        for place in occurrences(index, cursor.path, start.name)
        if any(_key(index, meaning, False) in meant for meaning in place.definitions)
    ]


def references(project: Project, cursor: Cursor) -> list[Use]:
    """The places that mean what the cursor's name means, in every shader with its definition."""
    by_span = {use.occurrence.span: use for use in _uses(project, cursor, is_whole_name=False)}
    return [by_span[span] for span in sorted(by_span) if span.file]


def renamable(project: Project, cursor: Cursor) -> list[Use]:
    """The places that renaming the name at the cursor changes, the cursor's own first.

    Raises GlslpackError."""
    start = occurrence_at(project.index(cursor.path, cursor.at[0]), cursor.path, cursor.at)
    if not start or not (start.definitions or is_reserved(start.name)):
        raise failure(Code.USAGE, "there is no declared name here")
    if not any(meaning.sites for meaning in start.definitions):
        raise failure(Code.USAGE, f"'{start.name}' is built into GLSL")
    uses = [
        e for e in _uses(project, cursor, is_whole_name=True) if e.occurrence.name == start.name
    ]
    for use in uses:
        if owner := _owner(project, use):
            raise failure(Code.USAGE, f"'{start.name}' cannot be renamed: {owner}")
    is_pasted = project.is_snippet(cursor.path) and start.definitions[0].is_global
    if is_pasted and (user := _user_without_include(project, start.name)):
        reason = f"{user} uses it without including this file"
        raise failure(Code.USAGE, f"'{start.name}' cannot be renamed: {reason}")
    return sorted(uses, key=lambda use: use.occurrence.span != start.span)


def rename(project: Project, cursor: Cursor, name: str) -> list[Fix]:
    """The edits that give a name, with all its overloads, a new spelling. Raises GlslpackError."""
    uses = renamable(project, cursor)
    if uses[0].occurrence.name == name:
        return []
    if not NAME.fullmatch(name):
        raise failure(Code.USAGE, f"'{name}' is not a GLSL name")
    is_keyword = any(name in use.index.library.keywords for use in uses)
    if is_keyword or is_reserved(name) or "__" in name or name.startswith(("webgl_", "_webgl_")):
        raise failure(Code.USAGE, f"'{name}' is built into GLSL, or reserved by it")
    for use in uses:
        if _clashes(use, name):
            entry = use.index.shader.job.name
            raise failure(Code.USAGE, f"'{name}' already means something else in {entry}")
    return [Fix("", span, name) for span in sorted({use.occurrence.span for use in uses})]


def _key(index: ShaderIndex, definition: Definition, is_whole_name: bool) -> object:
    """What tells a definition from the others in its shader.

    A macro is one thing in all its branches, and with `is_whole_name` so is any global.
    """
    if definition.kind == "macro" or not definition.sites:
        return definition.name
    if is_whole_name and definition.is_global and definition.symbol:
        return definition.symbol.name
    return definition


def _uses(project: Project, cursor: Cursor, *, is_whole_name: bool) -> list[Use]:
    """Follows a name from shader to shader, through the files that they share.

    With `is_whole_name`, a chunk's use leads on to what it means in the chunk's other entries.
    """
    first = project.index(cursor.path, cursor.at[0])
    if not (start := occurrence_at(first, cursor.path, cursor.at)):
        return []
    if all(meaning.scope for meaning in start.definitions) and not is_whole_name:
        return highlights(project, cursor)
    names = {start.name, *(meaning.name for meaning in start.definitions)}
    sites = (site for meaning in start.definitions for site in meaning.sites)
    shared = {start.span} if is_whole_name else set(filter(None, map(first.site_span, sites)))
    matched: dict[tuple[object, Span], Use] = {}
    read: dict[Job, list[Use]] = {}
    files: set[str] = set()
    keys = {(first.shader.job, _key(first, entry, is_whole_name)) for entry in start.definitions}
    between: set[object] = set()
    while True:
        for path in {cursor.path, *(span.file for span in shared)} - files - {""}:
            files.add(path)
            for index in [first] * (path == cursor.path) + [*project.every_index(path)]:
                if index.shader.job not in read:
                    read[index.shader.job] = list(_spelt(index, names))
        count = len(matched), len(keys)
        for job, uses in read.items():
            for use in uses:
                index, (span, _, definitions) = use.index, use.occurrence
                use_keys = {(job, _key(index, entry, is_whole_name)) for entry in definitions}
                programs = {index.shader.job.program for e in definitions if _is_between_stages(e)}
                if span in shared or use_keys & keys or programs & between:
                    matched[job, span] = use
                    if is_whole_name or len(use_keys) == 1:
                        keys |= use_keys
                        between |= programs
                    if span.file and (is_whole_name or (len(use_keys) == 1 and use.is_declaration)):
                        shared.add(span)
        if count == (len(matched), len(keys)):
            return list(matched.values())


def _spelt(index: ShaderIndex, names: set[str]) -> Iterator[Use]:
    """The places with one of these names, or with one that glslify's `require` may give them."""
    for path, source in index.sources.items():
        for name in names.union(pragma.alias for pragma in pragmas_in(source) if pragma.alias):
            yield from (Use(index, place) for place in occurrences(index, path, name))


def _is_between_stages(definition: Definition) -> bool:
    """Whether the other stages of a program know a definition by its name."""
    symbol = definition.symbol
    return bool(symbol and symbol.is_global and _BETWEEN_STAGES.intersection(symbol.qualifiers))


def _owner(project: Project, use: Use) -> str | None:
    """Why the user cannot rename a name, if something else has a say in it."""
    index, (span, name, definitions) = use.index, use.occurrence
    host, options = index.shader.host, index.shader.job.options
    if span.file and not project.owns(span.file):
        return f"it is in {index.sources[span.file].name}, which is not the project's own"
    if not any(meaning.is_global for meaning in definitions) and span.file:
        return None
    if name == "main":
        return "it is the entry point"
    if any(override.name == name for override in options.overrides) or name in options.keep:
        return f"{os.path.basename(project.settings.config or '')} names it"
    supplied = not all(index.site_span(site) for meaning in definitions for site in meaning.sites)
    if supplied or not span.file or name in _names_of_host(index):
        return f"it belongs to {host.product}"
    is_searched = any(fnmatchcase(name, pattern) for pattern in host.searched_names)
    return f"{host.product} looks for it" if is_searched else None


def _user_without_include(project: Project, name: str) -> str | None:
    """A file that has no declaration for a name, as when the host's code joins the files."""
    for source in filter(None, map(project.source, project.own_files())):
        if any(name in piece.names for piece in source.pieces):
            places = occurrences(project.index(source.path), source.path, name)
            if places and not any(place.definitions for place in places):
                return source.name
    return None


def _names_of_host(index: ShaderIndex) -> set[str]:
    """The names that a host calls, defines, uses or feeds."""
    host = index.shader.host
    names = {*host.entry_points, *host.open_macros, *host.inputs}
    names.update(*(part.piece.names for part in index.bundle.parts if part.is_generated))
    if host.name != load_host().name:  # Without a host, only glslpack's own preview feeds any.
        names.update(host.feeds, *host.matrices.values(), *host.attributes.values())
    return names


def _clashes(use: Use, name: str) -> bool:
    """Whether the new name would collide with another, hide one, or be hidden."""
    index, (span, _, definitions) = use.index, use.occurrence
    if name in index.macros:
        return True
    if any(meaning.kind == "member" for meaning in definitions):
        return any(name in index.siblings(meaning) for meaning in definitions)
    if any(meaning.kind == "macro" for meaning in definitions):
        return any(name in part.piece.names for part in index.bundle.parts)
    line = index.bundle_line(span.file, span.line)
    around = (item for item in index.items if item.takes_up(line))
    if any(meaning.scope for meaning in definitions):
        return any(name in item.declaration.names for item in around)
    is_taken = name in index.globals or name in _names_of_host(index)
    return is_taken or name in index.in_scope(span.file, span[1:3])
