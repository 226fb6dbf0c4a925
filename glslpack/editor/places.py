"""Converts between places in files and places in sources, which differ for a shader in a string."""

from collections.abc import Iterable

from glslpack.diagnostics import Fix, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.project import Project
from glslpack.project.proof import refusal
from glslpack.source.code_files import is_code_file, is_string_name
from glslpack.source.files import Source
from glslpack.syntax.origins import Position


def cursors_at(project: Project, file: Source, at: Position) -> list[Cursor]:
    """A cursor in each source that a position of a file is part of; none outside GLSL."""
    if not is_code_file(file.path):
        return [Cursor(file, at)]
    offset = file.line_index.offset(*at)
    return [
        Cursor(string, string.line_index.position(inside))
        for string in project.code.strings_in(file.path)
        for inside in string.offsets_of(file.path, offset)
    ]


def sources_in(project: Project, span: Span) -> list[Source]:
    """The sources that have text in a range of a file."""
    if not (file := project.source(span.file)):
        return []
    if not is_code_file(file.path):
        return [file]
    start, end = file.extent(span)
    return [
        string
        for string in project.code.strings_in(file.path)
        if any(
            literal and holder.path == file.path and first <= end and start <= last
            for _, holder, (first, last), literal in string.regions
        )
    ]


def written(project: Project, span: Span) -> Span:
    """The range of a file in which a span of a source is written."""
    if not (is_string_name(span.file) and (string := project.source(span.file))):
        return span
    file, place = string.written(span)
    return place._replace(file=file.path)


def written_edits(project: Project, edits: Iterable[Fix]) -> list[Fix]:
    """Converts edits of sources to edits of files. Raises GlslpackError if one cannot be."""
    return list(dict.fromkeys(_written_edit(project, edit) for edit in edits))


def _written_edit(project: Project, edit: Fix) -> Fix:
    if not is_string_name(edit.span.file):
        return edit
    string = project.session.files.read(edit.span.file)
    if not (found := string.written_edit(edit.span, edit.text)):
        raise refusal(f"the code at {string.place(edit.span.line)} is not written in one string")
    file, span, text = found
    fix = Fix(edit.title, span._replace(file=file.path), text)
    return _indented(file, fix) if span.start == span.end and text.endswith("\n") else fix


def _indented(file: Source, insertion: Fix) -> Fix:
    """Indents new lines like the line below them, since the code may `dedent` the string."""
    title, span, text = insertion
    line = file.lines[span.line - 1]
    margin = line[: len(line) - len(line.lstrip())]
    if span.column > len(margin) + 1:
        return insertion
    lines = "".join(margin + new.lstrip(" \t") for new in text.splitlines(keepends=True))
    return Fix(title, span._replace(column=1, end_column=1), lines)
