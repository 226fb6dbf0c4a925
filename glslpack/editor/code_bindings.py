"""Links a shader's uniforms and attributes with the places where the application names them."""

from collections.abc import Iterable, Iterator, Sequence

from glslpack.application.use import Use
from glslpack.application.words import code_words
from glslpack.diagnostics import Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition
from glslpack.editor.external_names import is_uniform_or_attribute
from glslpack.editor.index import ShaderIndex
from glslpack.editor.names import occurrence_at, occurrences
from glslpack.editor.places import cursors_at
from glslpack.editor.project import Project
from glslpack.source.code_files import is_code_file, split_reading

Meanings = Sequence[tuple[ShaderIndex, Definition]]
"""The definitions that a name stands for, each with its shader."""


def binding_places(uses: Iterable[Use], name: str) -> set[Span]:
    """The places where these uses bind a name."""
    return {p for use in uses for b in use.bindings if b.name == name for p in b.places}


def uses_with(uses: Iterable[Use], meanings: Meanings) -> list[Use]:
    """The uses that have one of these shaders as a stage."""
    # A string's other readings have its use.
    paths = {split_reading(index.shader.job.path)[0] for index, _ in meanings}
    return [use for use in uses if any(path in paths for _, path in use.stages)]


def is_input(index: ShaderIndex, meant: Definition) -> bool:
    """Whether a definition is a global uniform or attribute, which the code can bind."""
    return meant.is_global and is_uniform_or_attribute(meant, index.bundle.stage)


def code_places(project: Project, meanings: Meanings) -> set[Span]:
    """Where the application's code names the uniforms and attributes among some definitions."""
    inputs = [meaning for meaning in meanings if is_input(*meaning)]
    if not (inputs and any(project.code.files_with(name := inputs[0][1].name))):
        return set()
    return binding_places(uses_with(project.code.uses(), inputs), name)


def binding_at(project: Project, at: Span) -> tuple[str, Span] | None:
    """The uniform or attribute that code names at the start of a span, and the name's place."""
    if not (is_code_file(at.file) and project.code.may_bind(at.file)):
        return None
    bindings = (binding for use in project.code.uses() for binding in use.bindings)
    named = ((b.name, place) for b in bindings for place in b.places if place.file == at.file)
    return next((pair for pair in named if pair[1].start <= at.start <= pair[1].end), None)


def is_in_string(project: Project, name: str, place: Span) -> bool:
    words = code_words(project.session.files.read(place.file), name)
    return any(word.span == place and word.role == "string" for word in words)


def uses_bound_at(project: Project, name: str, places: set[Span]) -> list[Use]:
    """The uses whose binding of a name is spelt at one of these places."""
    uses = project.code.uses() if places else ()
    return [use for use in uses if not places.isdisjoint(binding_places([use], name))]


def declarations(project: Project, uses: Iterable[Use], name: str) -> list[Cursor]:
    """A cursor on each declaration of a uniform or an attribute, in the shaders of some uses."""
    found: dict[Span, Cursor] = {}
    for stage in dict.fromkeys(path for use in uses for _, path in use.stages):
        for index in project.indexes(stage):
            for span in _declared(index, name):
                found[span] = Cursor(index.sources[span.file], span.start)
    return list(found.values())


def _declared(index: ShaderIndex, name: str) -> Iterator[Span]:
    places = (place for path in index.sources if path for place in occurrences(index, path, name))
    for meant in {meant: None for place in places for meant in place.definitions}:
        if is_input(index, meant):
            yield from (span for span in map(index.site_span, meant.sites) if span and span.file)


def macro_definitions(project: Project, cursor: Cursor) -> list[Span]:
    """Where the application's code defines the macro at the cursor."""
    index = project.index_at(cursor)
    start, use = occurrence_at(index, cursor), index.shader.job.use
    if not (start and use and start.name in (*dict(use.defines), *use.open_macros)):
        return []
    files = filter(None, map(project.source, filter(is_code_file, (*use.files, *use.reads))))
    words = [
        word.span
        for file in files
        for word in code_words(file, start.name)
        if word.role in ("property", "shorthand") or word.is_quoted
        if not cursors_at(project, file, word.span.start)
    ]
    # A file may have several uses. This one's entry is most likely the first in its call.
    call = use.place
    return [s for s in words if call and s.file == call.file and s[1:] > call[1:]][:1] or words
