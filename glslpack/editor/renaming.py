"""Renames a name across the project."""

import contextlib
import functools
from collections.abc import Iterator

from glslpack.diagnostics import Fix, GlslpackError
from glslpack.editor.application_names import check_not_spliced, check_text_is_known, check_unspelt
from glslpack.editor.bindings import keeps_bindings
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition
from glslpack.editor.edits import reached, trial_of
from glslpack.editor.index import ShaderIndex
from glslpack.editor.names import occurrence_at, occurrences
from glslpack.editor.outside_names import check_unknown_outside
from glslpack.editor.project import Project
from glslpack.editor.references import Use, uses_of
from glslpack.project.proof import adds_no_error, refusal
from glslpack.semantics.builtins import is_reserved, is_reserved_by_webgl
from glslpack.syntax.tokens import NAME


def renamable(project: Project, cursor: Cursor) -> list[Use]:
    """The places that renaming the name at the cursor changes, the cursor's own first.

    Raises GlslpackError."""
    start = occurrence_at(project.index(cursor.path, cursor.at[0]), cursor.path, cursor.at)
    if not start or not (start.definitions or is_reserved(start.name)):
        raise refusal("there is no declared name here")
    if not any(meaning.sites for meaning in start.definitions):
        raise refusal(f"'{start.name}' is built into GLSL")
    found = uses_of(project, cursor, is_whole_name=True)
    uses = [use for use in found if use.occurrence.name == start.name]
    with _explained(f"'{start.name}' cannot be renamed"):
        for use in uses:
            _check_written(project, use)
        _check_outside(project, uses, start.name)
        for index, definition in _meanings(uses):
            check_text_is_known(index, definition)
        check_unspelt(project, _meanings(uses))
        if project.is_unused(cursor.path) and start.definitions[0].is_global:
            _check_always_included(project, start.name)
    return sorted(uses, key=lambda use: use.occurrence.span != start.span)


def rename(project: Project, cursor: Cursor, name: str) -> list[Fix]:
    """The edits that give a name, with all its overloads, a new spelling. Raises GlslpackError."""
    uses = renamable(project, cursor)
    if (old := uses[0].occurrence.name) == name:
        return []
    if not NAME.fullmatch(name):
        raise refusal(f"'{name}' is not a GLSL name")
    is_keyword = any(name in use.index.library.keywords for use in uses)
    if is_keyword or is_reserved(name) or is_reserved_by_webgl(name):
        raise refusal(f"'{name}' is built into GLSL, or reserved by it")
    edits = [Fix("", span, name) for span in sorted({use.occurrence.span for use in uses})]
    with _explained(f"'{old}' cannot be renamed to '{name}'"):
        _check_outside(project, uses, name)
        same_meaning = functools.partial(keeps_bindings, old, name)
        trial_of(project, edits).prove(reached(project, edits), same_meaning, adds_no_error)
    return edits


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except GlslpackError as error:
        raise refusal(f"{what}: {error}") from None


def _check_written(project: Project, use: Use) -> None:
    """Refuses a use, or a declaration, that is not in one of the user's own files."""
    index, (span, _, definitions) = use.index, use.occurrence
    if span.file and not project.owns(span.file):
        raise refusal(f"it is in {index.sources[span.file].name}, which is not the project's own")
    sites = (site for meaning in definitions for site in meaning.sites)
    if not (span.file and all(map(index.site_span, sites))):
        raise refusal(f"it belongs to {index.supplier(use.occurrence.name)}")
    check_not_spliced(project, use.occurrence)


def _meanings(uses: list[Use]) -> list[tuple[ShaderIndex, Definition]]:
    meant = ((use.index, meaning) for use in uses for meaning in use.occurrence.definitions)
    return list(dict.fromkeys(meant))


def _check_outside(project: Project, uses: list[Use], name: str) -> None:
    for index, definition in _meanings(uses):
        check_unknown_outside(project.settings, index, definition, name)


def _check_always_included(project: Project, name: str) -> None:
    """Refuses a name that some file has no declaration for, as when a host joins the files."""
    strings = (
        s for path, _ in project.strings.code(name) for s in project.strings.written_in(path)
    )
    for source in (*filter(None, map(project.source, project.own_files())), *strings):
        if any(name in piece.names for piece in source.pieces):
            places = occurrences(project.index(source.path), source.path, name)
            if places and not any(place.definitions for place in places):
                raise refusal(f"{source.name} uses it without including this file")
