"""Every place that means the same as a name, across the project."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from glslpack.diagnostics import Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, Occurrence
from glslpack.editor.index import ShaderIndex
from glslpack.editor.modules import pragmas_in
from glslpack.editor.names import occurrence_at, occurrences
from glslpack.editor.places import sources_in, written
from glslpack.editor.project import Project
from glslpack.options import Job


@dataclass(frozen=True)
class Reference:
    """An occurrence, as one shader understands it."""

    index: ShaderIndex
    occurrence: Occurrence

    @property
    def is_declaration(self) -> bool:
        sites = (site for meaning in self.occurrence.definitions for site in meaning.sites)
        return self.occurrence.span in map(self.index.site_span, sites)


def meanings_of(found: Iterable[Reference]) -> list[tuple[ShaderIndex, Definition]]:
    """The definitions that some places mean, each with its shader."""
    meant = ((use.index, meaning) for use in found for meaning in use.occurrence.definitions)
    return list(dict.fromkeys(meant))


def highlights(project: Project, cursor: Cursor) -> list[Reference]:
    """The places in the cursor's file that mean what its name means."""
    index = project.index_at(cursor)
    if not (start := occurrence_at(index, cursor)):
        return []
    meant = {_key(meaning) for meaning in start.definitions}
    return [
        Reference(index, place)
        for place in occurrences(index, cursor.path, start.name)
        if any(_key(meaning) in meant for meaning in place.definitions)
    ]


def references(project: Project, cursor: Cursor) -> list[Reference]:
    """The places that mean what the cursor's name means, in every shader with its definition."""
    found = references_to(project, cursor, for_rename=False)
    by_span = {written(project, reference.occurrence.span): reference for reference in found}
    return [by_span[span] for span in sorted(by_span) if span.file]


def _key(definition: Definition, for_rename: bool = False) -> object:
    """What tells a definition from the others in its shader.

    A macro is one thing in all its branches, and with `for_rename` so is any global.
    """
    if definition.kind == "macro" or not definition.sites:
        return definition.name
    if for_rename and definition.is_global and definition.symbol:
        return definition.symbol.name
    return definition


def references_to(project: Project, cursor: Cursor, *, for_rename: bool) -> list[Reference]:
    """Follows a name from shader to shader, through the text that they share.

    With `for_rename`, a name's overloads count as one, and a use in a chunk leads on
    to what it means in the chunk's other entries.
    """
    first = project.index_at(cursor)
    if not (start := occurrence_at(first, cursor)):
        return []
    if all(meaning.scope for meaning in start.definitions) and not for_rename:
        return highlights(project, cursor)
    names = {start.name, *(meaning.name for meaning in start.definitions)}
    sites = (site for meaning in start.definitions for site in meaning.sites)
    spans = [start.span] if for_rename else filter(None, map(first.site_span, sites))
    place = functools.cache(functools.partial(written, project))
    holders = functools.cache(functools.partial(sources_in, project))
    # A reference matches by its place, by its definition in one shader, or by the name that a
    # program's stages share. Each match may add to all three, so the search runs until none does.
    places = set(map(place, spans))
    keys = {(first.shader.job, _key(entry, for_rename)) for entry in start.definitions}
    interface_names: set[object] = set()
    matched: dict[tuple[object, Span], Reference] = {}
    candidates: dict[Job, list[Reference]] = {}
    files: set[str] = set()
    while True:
        for path in {cursor.path, *(s.path for span in places for s in holders(span))} - files:
            files.add(path)
            for index in [first] * (path == cursor.path) + [*project.every_index(path)]:
                if index.shader.job not in candidates:
                    candidates[index.shader.job] = list(_spelt(index, names))
        count = len(matched), len(keys)
        for job, found in candidates.items():
            for reference in found:
                index, (span, _, definitions) = reference.index, reference.occurrence
                own_keys = {(job, _key(entry, for_rename)) for entry in definitions}
                interface = filter(None, map(index.shared_names.get, definitions))
                own_names = {(job.program, name) for name in interface}
                if place(span) in places or own_keys & keys or own_names & interface_names:
                    matched[job, span] = reference
                    if for_rename or len(own_keys) == 1:
                        keys |= own_keys
                        interface_names |= own_names
                        if span.file and (for_rename or reference.is_declaration):
                            places.add(place(span))
        if count == (len(matched), len(keys)):
            return list(matched.values())


def _spelt(index: ShaderIndex, names: set[str]) -> Iterator[Reference]:
    """The places with one of these names, or with one that glslify's `require` may give them."""
    for path, source in index.sources.items():
        for name in names.union(pragma.alias for pragma in pragmas_in(source) if pragma.alias):
            yield from (Reference(index, place) for place in occurrences(index, path, name))
