"""What one file declares at its top level, in every branch, without parsing or linking it."""

from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.source.files import Source
from glslpack.syntax.declarations import split_declarations
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import Directive

_LONGEST_DETAIL = 120


class TopLevelName(NamedTuple):
    """A top-level name, or a member of one."""

    name: str
    kind: str
    detail: str
    """The declaration on one line, without its body."""
    span: Span
    """The span of the name alone."""
    whole: Span
    """The span of the whole declaration."""
    members: tuple["TopLevelName", ...] = ()


@memo(maxsize=8192)
def declared_in(source: Source) -> list[TopLevelName]:
    """The file's functions, structs, globals and macros, in order."""
    names = [*_declarations(source, code_of(source), 0), *_macros(source)]
    return sorted(names, key=lambda name: name.span)


def code_of(source: Source) -> str:
    """The text with spaces in place of its comments and directives."""
    return "".join(
        "\n".join(" " * len(line) for line in piece.text.split("\n"))
        if isinstance(piece, Directive)
        else piece.masked
        for piece in source.pieces
    )


def _span(source: Source, start: int, end: int, line: int = 1) -> Span:
    return source.span((start, end), line)._replace(file=source.path)


def _macros(source: Source) -> Iterator[TopLevelName]:
    guards = {line.guard for line in source.directives}
    for line in source.directives:
        if line.name == "define" and line.subject and line.subject not in guards:
            name = _span(source, *line.extent_of(line.subject), line.line)
            whole = _span(source, line.extent[0], len(line.text.rstrip()), line.line)
            yield TopLevelName(line.subject, "macro", _detail(line.argument), name, whole)


def _declarations(source: Source, code: str, start: int, kind: str = "") -> Iterator[TopLevelName]:
    for item in split_declarations(code):
        text, header = item.text, item.header
        whole = _span(source, start + len(text) - len(text.lstrip()), start + len(text))
        members: tuple[TopLevelName, ...] = ()
        if item.has_body and not (item.function or kind):
            body = text[len(header) + 1 : text.rfind("}")]
            members = tuple(_declarations(source, body, start + len(header) + 1, "member"))
        for token in item.globals:
            name = _span(source, *(start + offset for offset in token.extent))
            label = kind or (
                "constant" if item.is_constant and token.declares == "variable" else token.declares
            )
            inner = members if label in ("struct", "block") else ()
            yield TopLevelName(
                token.name, label.replace("block", "struct"), _detail(header), name, whole, inner
            )
        start += len(text)


def _detail(text: str) -> str:
    return " ".join(text.split()).rstrip(";")[:_LONGEST_DETAIL]
