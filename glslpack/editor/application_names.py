"""The names that the application's code knows, or may know. A rename does not change that code."""

import re
from collections.abc import Iterator

from glslpack.editor.definitions import Definition, Occurrence
from glslpack.editor.index import ShaderIndex
from glslpack.editor.outside_names import is_fed
from glslpack.editor.places import cursors_at, written
from glslpack.editor.project import Project
from glslpack.project.proof import refusal
from glslpack.source.embedded import EmbeddedSource

_COMMENT_STARTS = ("//", "/*", "* ", "# ", "<!--")


def check_not_spliced(project: Project, place: Occurrence) -> None:
    """Refuses a name that the application works out, or keeps in a string of its own."""
    string, span = project.source(place.span.file), written(project, place.span)
    if not isinstance(string, EmbeddedSource):
        return
    file, _ = string.written(place.span)
    line = file.lines[span.line - 1]
    before, after = line[: span.column - 1][-1:], line[span.end_column - 1 :][:1]
    is_alone = before == after and before in ("'", '"', "`")
    if is_alone or not string.written_edit(place.span, place.name):
        raise refusal(f"it is spliced into {string.name} from {file.name}:{span.line}")


def check_text_is_known(index: ShaderIndex, meant: Definition) -> None:
    """Refuses a name that the part of a string which glslpack cannot read may use."""
    string = index.shader.linked.entry.source
    if not (isinstance(string, EmbeddedSource) and string.doubt):
        return
    item = meant.sites[0].item if meant.sites else None
    scope = item and meant.scope and index.span(item, meant.scope)
    # Nothing is spliced into a scope that is written in one piece.
    if not (scope and index.sources[scope.file].written_edit(scope, "")):
        raise refusal(f"not all of {string.name} is known: {string.doubt}")


def check_unspelt(project: Project, meanings: list[tuple[ShaderIndex, Definition]]) -> None:
    """Refuses a name of a string's interface that the application's code has outside GLSL."""
    uses = [(i, meant, use) for i, meant in meanings if (use := i.shader.job.use)]
    near = {path for _, _, use in uses for path in use.files}
    spellings = {(meant.name, _spelling(index, meant)) for index, meant, _ in uses}
    for name, pattern in sorted(pair for pair in spellings if pair[1]):
        if place := next(_mentions(project, name, pattern, near), None):
            raise refusal(f"{place} has that name outside GLSL; change it there first")


def _spelling(index: ShaderIndex, meant: Definition) -> str:
    """The pattern by which the application would refer to a definition; empty if it cannot."""
    if meant not in index.shared_names or meant.kind == "struct":
        return ""
    if meant.kind in ("member", "block") or is_fed(meant, index.bundle.stage):
        return rf"(?<![\w$]){meant.name}(?![\w$])"
    # Transform feedback names an output, always in quotes.
    return rf"""(?<=["'`]){meant.name}(?=["'`])"""


def _mentions(project: Project, name: str, pattern: str, near: set[str]) -> Iterator[str]:
    """Each match outside GLSL and comment lines, as `file:line`. The `near` files come first."""
    others = (path for path, _ in project.strings.code(name) if path not in near)
    for file in filter(None, map(project.source, [*sorted(near), *others])):
        for match in re.finditer(pattern, file.text):
            span = file.span(match.span())
            is_comment = file.lines[span.line - 1].lstrip().startswith(_COMMENT_STARTS)
            if not (is_comment or cursors_at(project, file, span[1:3])):
                yield file.place(span.line)
