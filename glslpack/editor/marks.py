"""Where an editor draws a diagnostic, its related places, and the code that is faded."""

from collections.abc import Iterable, Iterator

from glslpack.diagnostics import Code, Diagnostic, Related, Span, merge_repeats
from glslpack.editor.lines import text_at
from glslpack.editor.places import written
from glslpack.editor.project import Project
from glslpack.pipeline.linting import lint_shader
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Source
from glslpack.syntax.outline import OPENERS


def underlined(project: Project, path: str, diagnostic: Diagnostic) -> Span:
    """A diagnostic's range in the file that shows it; its entry's first line if it has none."""
    span = diagnostic.span
    if span and project.settings.real(span.file) == path and span.start < span.end:
        return span._replace(file=path)
    entry = project.settings.real(diagnostic.entry or path)
    is_elsewhere = not span or project.settings.real(span.file) != path
    if is_elsewhere and entry != path == split_string_name(entry)[0] and project.source(entry):
        start = written(project, Span(entry, 1, 1, 1, 1))
        return _whole_line(project, path, start.line if start.file == path else 1)
    return _whole_line(project, path, diagnostic.line or 1 if span else 1)


def related_places(project: Project, diagnostic: Diagnostic) -> Iterator[Related]:
    """The places that explain a diagnostic, and the includes that led to it, if in files."""
    real, is_file = project.settings.real, project.session.files.is_file
    for label, span in diagnostic.related:
        if is_file(path := real(span.file)):
            yield Related(label, span._replace(file=path))
    for name, _, line in (place.rpartition(":") for place in diagnostic.included_from):
        if is_file(path := real(name)):
            yield Related("included from here", _whole_line(project, path, int(line)))


def inactive_spans(project: Project, path: str) -> list[Span]:
    """The stretches of a file that none of its shaders compiles."""
    if not (file := project.source(path)):
        return []
    if not is_code_file(path):
        return _joined(
            file, [_whole_line(project, path, n) for n in _inactive_lines(project, file)]
        )
    strings = project.code.strings_in(path)
    skipped = {string: _inactive_lines(project, string) for string in strings}
    if not any(skipped.values()):
        return []
    # One text may be part of several strings.
    places: dict[bool, set[Span]] = {True: set(), False: set()}
    for string, lines in skipped.items():
        for number, text in enumerate(string.lines, 1):
            span = Span(string.path, number, 1, number, len(text) + 1)
            if text.strip() and (edit := string.written_edit(span, "")) and edit[0].path == path:
                places[number in lines].add(edit[1]._replace(file=path))
    return _joined(file, places[True] - places[False])


def _inactive_lines(project: Project, source: Source) -> set[int]:
    # Text that is not known may define any macro.
    if isinstance(source, EmbeddedSource) and (source.unknown or source.doubt):
        return set()
    if not any(directive.name in OPENERS for directive in source.directives):
        return set()
    skipped = set(range(1, len(source.lines)))
    for index in project.indexes(source.path):
        if not (skipped := skipped & index.inactive_lines.get(source.path, set())):
            break
    return skipped


def _joined(file: Source, spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that have only blanks between them made one."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and not text_at(file, Span(file.path, *joined[-1].end, *span.start)).strip():
            span = Span(*joined.pop()[:3], *span.end)
        joined.append(span)
    return joined


def _whole_line(project: Project, path: str, line: int) -> Span:
    source = project.source(path)
    text = "".join(source.lines[line - 1 : line]) if source else ""
    return Span(path, line, 1, line, len(text) + 1)


def unused_names(project: Project, path: str) -> list[Diagnostic]:
    """The names in a file that nothing uses, unless the config makes warnings of them."""
    options, file = project.settings.options, project.source(path)
    is_configured = Code.UNUSED in (*options.select, *options.ignore)
    if not file or is_configured or project.checker.failing(path):
        return []
    found: list[Diagnostic] = []
    for source in project.code.strings_in(path) if is_code_file(path) else [file]:
        if not project.is_unused(source.path):
            shader = project.index(source.path).shader
            codes, resolver = frozenset({Code.UNUSED}), project.session.resolver
            found += shader.heeded(lint_shader(shader, codes, resolver))
    return merge_repeats(d for d in found if d.code == Code.UNUSED and d.file == file.name)
