"""Where an editor draws a diagnostic, its related places, and the branches that are left out."""

import itertools
from collections.abc import Iterator

from glslpack.diagnostics import Diagnostic, Related, Span
from glslpack.editor.project import Project


def underlined(project: Project, path: str, diagnostic: Diagnostic) -> Span:
    """A diagnostic's range in the file that shows it; the file's first line if it has none."""
    span = diagnostic.span
    if span and project.settings.real(span.file) == path and span[1:3] < span[3:]:
        return span._replace(file=path)
    return whole_line(project, path, diagnostic.line or 1 if span else 1)


def related_places(project: Project, diagnostic: Diagnostic) -> Iterator[Related]:
    """The places that explain a diagnostic, and the includes that led to it, if in files."""
    real, is_file = project.settings.real, project.session.files.is_file
    for label, span in diagnostic.related:
        if is_file(path := real(span.file)):
            yield Related(label, span._replace(file=path))
    for name, _, line in (place.rpartition(":") for place in diagnostic.included_from):
        if is_file(path := real(name)):
            yield Related("included from here", whole_line(project, path, int(line)))


def inactive_spans(project: Project, path: str) -> list[Span]:
    """The stretches of a file that none of its shaders compiles."""
    source = project.source(path)
    skipped = set(range(1, len(source.lines) if source else 0))
    for index in project.indexes(path):
        if not (skipped := skipped & index.inactive_lines.get(path, set())):
            break
    lines = sorted(skipped)
    runs = itertools.groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0])
    ends = ((run[0][1], run[-1][1]) for run in (list(group) for _, group in runs))
    return [Span(path, first, 1, *whole_line(project, path, last)[3:]) for first, last in ends]


def whole_line(project: Project, path: str, line: int) -> Span:
    source = project.source(path)
    text = "".join(source.lines[line - 1 : line]) if source else ""
    return Span(path, line, 1, line, len(text) + 1)
