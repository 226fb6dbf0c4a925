"""The names that the application's code knows, or may know. A rename does not change that code."""

import re
from collections.abc import Iterable, Iterator

from glslpack.editor.definitions import Definition, Occurrence
from glslpack.editor.index import ShaderIndex
from glslpack.editor.outside_names import is_fed
from glslpack.editor.places import cursors_at, written
from glslpack.editor.project import Project
from glslpack.project.proof import refusal
from glslpack.source.code_files import is_code_file
from glslpack.source.embedded import EmbeddedSource

_WORD = r"(?<![\w$])({})(?![\w$])"
_QUOTED = r"""["'`]({})["'`]"""
_SEARCHED = r"""\.replace(?:All)?\(\s*["'`/][^"'`\n]*?\b({})\b"""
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
    """Refuses a name of a string that the application's code refers to outside GLSL."""
    uses = [(i, meant, use) for i, meant in meanings if (use := i.shader.job.use)]
    near = {path for _, _, use in uses for path in use.files}
    spellings = {(meant.name, p) for index, meant, _ in uses for p in _patterns(index, meant)}
    for name, pattern in sorted(spellings):
        others = project.strings.code(name) if pattern != _SEARCHED else ()
        paths = dict.fromkeys([*sorted(near), *(path for path, _ in others)])
        if place := next(_mentions(project, pattern.format(name), paths), None):
            raise refusal(f"{place} has that name outside GLSL; change it there first")


def _patterns(index: ShaderIndex, meant: Definition) -> Iterator[str]:
    """The ways in which the application may refer to a definition."""
    yield _SEARCHED
    if meant in index.shared_names and meant.kind != "struct":
        is_set = meant.kind in ("member", "block") or is_fed(meant, index.bundle.stage)
        # Transform feedback names an output, always in quotes.
        yield _WORD if is_set else _QUOTED


def _mentions(project: Project, pattern: str, paths: Iterable[str]) -> Iterator[str]:
    """Each match outside GLSL and comment lines, as `file:line`."""
    for file in filter(None, map(project.source, filter(is_code_file, paths))):
        for match in re.finditer(pattern, file.text):
            span = file.span(match.span(1))
            is_comment = file.lines[span.line - 1].lstrip().startswith(_COMMENT_STARTS)
            if not (is_comment or cursors_at(project, file, span[1:3])):
                yield file.place(span.line)
