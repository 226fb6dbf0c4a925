"""Renames a name across the project."""

import contextlib
import functools
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Fix, GlslpackError, Span
from glslpack.editor.code_bindings import code_places, declarations, uses_bound_at
from glslpack.editor.cursor import Cursor
from glslpack.editor.edits import affected_programs, trial_with
from glslpack.editor.external_names import check_not_external
from glslpack.editor.names import occurrence_at, occurrences
from glslpack.editor.project import Project
from glslpack.editor.references import Reference, meanings_of, references_to
from glslpack.editor.rename_in_code import (
    check_accounted_for,
    check_bindings_kept,
    check_not_spliced,
    check_text_is_known,
    code_edits,
)
from glslpack.editor.rename_proof import keeps_meanings
from glslpack.project.proof import adds_no_error, refusal
from glslpack.semantics.builtins import is_reserved, is_reserved_by_webgl
from glslpack.syntax.tokens import NAME


class Renamable(NamedTuple):
    """The places that a rename changes."""

    references: list[Reference]
    """Those in GLSL, the cursor's own first."""
    in_code: set[Span]


def renamable(project: Project, cursor: Cursor) -> Renamable:
    """What renaming the name at the cursor changes. Raises GlslpackError."""
    start = occurrence_at(project.index_at(cursor), cursor)
    if not start or not (start.definitions or is_reserved(start.name)):
        raise refusal("there is no declared name here")
    if not any(meaning.sites for meaning in start.definitions):
        raise refusal(f"'{start.name}' is built into GLSL")
    with _explained(f"'{start.name}' cannot be renamed"):
        references, in_code = _followed(project, cursor, start.name)
        for reference in references:
            _check_written(project, reference)
        _check_outside(project, references, start.name)
        for index, definition in meanings_of(references):
            check_text_is_known(index, definition)
        check_accounted_for(project, meanings_of(references), start.name, in_code)
        if project.is_unused(cursor.path) and start.definitions[0].is_global:
            _check_always_included(project, start.name)
    references.sort(key=lambda reference: reference.occurrence.span != start.span)
    return Renamable(references, in_code)


def _followed(project: Project, start: Cursor, name: str) -> Renamable:
    """Follows a name into the code, and from there into the other shaders that the code uses."""
    references: list[Reference] = []
    pending, visited = [start], set[object]()
    in_code: set[Span] = set()
    while pending:
        cursor = pending.pop()
        if any(seen.occurrence.span[:3] == (cursor.path, *cursor.at) for seen in references):
            continue
        found = references_to(project, cursor, for_rename=True)
        references += [reference for reference in found if reference.occurrence.name == name]
        in_code |= code_places(project, meanings_of(references))
        for other in (use for use in uses_bound_at(project, name, in_code) if use not in visited):
            visited.add(other)
            pending += declarations(project, [other], name)
    return Renamable(references, in_code)


def rename(project: Project, cursor: Cursor, name: str) -> list[Fix]:
    """The edits that give a name, with all its overloads, a new spelling. Raises GlslpackError."""
    references, in_code = renamable(project, cursor)
    if (old := references[0].occurrence.name) == name:
        return []
    if not NAME.fullmatch(name):
        raise refusal(f"'{name}' is not a GLSL name")
    is_keyword = any(name in reference.index.library.keywords for reference in references)
    if is_keyword or is_reserved(name) or is_reserved_by_webgl(name):
        raise refusal(f"'{name}' is built into GLSL, or reserved by it")
    spans = {reference.occurrence.span for reference in references}
    edits = [Fix("", span, name) for span in sorted(spans)]
    with _explained(f"'{old}' cannot be renamed to '{name}'"):
        _check_outside(project, references, name)
        same_meaning = functools.partial(keeps_meanings, old, name)
        edits += code_edits(project, in_code, old, name)
        trial = trial_with(project, edits)
        trial.prove(affected_programs(project, edits), same_meaning, adds_no_error)
        if in_code:
            check_bindings_kept(project, trial, in_code, old, name)
    return edits


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    """Puts `what` before the message of a refusal."""
    try:
        yield
    except GlslpackError as error:
        raise refusal(f"{what}: {error}") from None


def _check_written(project: Project, reference: Reference) -> None:
    """Refuses a reference, or a declaration, that is not in one of the user's own files."""
    index, (span, _, definitions) = reference.index, reference.occurrence
    if span.file and not project.owns(span.file):
        raise refusal(f"it is in {index.sources[span.file].name}, which is not the project's own")
    sites = (site for meaning in definitions for site in meaning.sites)
    if not (span.file and all(map(index.site_span, sites))):
        raise refusal(f"it belongs to {index.supplier(reference.occurrence.name)}")
    check_not_spliced(project, reference.occurrence)


def _check_outside(project: Project, references: list[Reference], name: str) -> None:
    for index, definition in meanings_of(references):
        check_not_external(project.settings, index, definition, name)


def _check_always_included(project: Project, name: str) -> None:
    """Refuses a name that some file has no declaration for, as when a host joins the files."""
    strings = (
        s for path, _ in project.code.files_with(name) for s in project.code.strings_in(path)
    )
    for source in (*filter(None, map(project.source, project.own_files())), *strings):
        if any(name in piece.names for piece in source.pieces):
            places = occurrences(project.index(source.path), source.path, name)
            if places and not any(place.definitions for place in places):
                raise refusal(f"{source.name} uses it without including this file")
