"""The declarations and includes of one file, in every branch, without parsing or linking it."""

import weakref
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.source.files import Source, include_target, is_include
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.outline import OPENERS, Directive
from glslpack.syntax.tokens import COMMENT, NAME, blank_comments

_LONGEST_DETAIL = 120


class Declared(NamedTuple):
    """A top-level name, or a member of one."""

    name: str
    kind: str
    detail: str
    span: Span
    """Its name."""
    whole: Span
    members: tuple["Declared", ...] = ()


_known: "weakref.WeakKeyDictionary[Source, list[Declared]]" = weakref.WeakKeyDictionary()


def declared_in(source: Source) -> list[Declared]:
    """The file's functions, structs, globals and macros, in order."""
    if source not in _known:
        found = [*_declarations(source, code_of(source), 0), *_macros(source)]
        _known[source] = sorted(found, key=lambda each: each.span)
    return _known[source]


def code_of(source: Source) -> str:
    """The text with spaces in place of its comments and directives."""
    return "".join(
        "\n".join(" " * len(line) for line in piece.text.split("\n"))
        if isinstance(piece, Directive)
        else piece.masked
        for piece in source.pieces
    )


def missing_endifs(source: Source) -> str:
    """The lines that would close the file's open conditionals."""
    names = [each.name for each in source.pieces if isinstance(each, Directive)]
    return "#endif\n" * (sum(each in OPENERS for each in names) - names.count("endif"))


def piece_on(source: Source, line: int) -> Directive | None:
    """The directive that takes up a line."""
    piece = next((each for each in reversed(source.pieces) if each.line <= line), None)
    is_on = piece and line < piece.line + piece.text.count("\n")
    return piece if is_on and isinstance(piece, Directive) else None


def target_on(source: Source, line: int) -> str | None:
    """What the include on a line names."""
    piece = piece_on(source, line)
    return include_target(piece) if piece and is_include(piece) else None


def comment_on(source: Source, line: int) -> str:
    """The comment right above a line or, failing that, the one at its end."""
    blanked = blank_comments(source.text).split("\n")
    first = line - 1
    while first and source.lines[first - 1].strip() and not blanked[first - 1].strip():
        first -= 1
    start, end, after = (source.line_index.offset(each) for each in (first + 1, line, line + 1))
    comments = [each for each in COMMENT.finditer(source.text, 0, after) if each.end() > start]
    above = [each[0] for each in comments if each.start() < end]
    text = "\n".join(above or [each[0] for each in comments])
    lines = (each.strip().removesuffix("*/").lstrip("/*").strip() for each in text.split("\n"))
    return "\n".join(lines).strip()


def _span(source: Source, start: int, end: int, line: int = 1) -> Span:
    return source.span((start, end), line)._replace(file=source.path)


def _macros(source: Source) -> Iterator[Declared]:
    guards = {each.guard for each in source.pieces if isinstance(each, Directive)}
    for each in source.pieces:
        if isinstance(each, Directive) and each.name == "define" and each.subject not in guards:
            name = _span(source, *each.extent_of(each.subject), each.line)
            whole = _span(source, each.extent[0], len(each.text.rstrip()), each.line)
            if each.subject:
                yield Declared(each.subject, "macro", _detail(each.argument), name, whole)


def _declarations(source: Source, code: str, start: int, kind: str = "") -> Iterator[Declared]:
    for each in split_declarations(code):
        text, header = each.text, each.header
        whole = _span(source, start + len(text) - len(text.lstrip()), start + len(text))
        members: tuple[Declared, ...] = ()
        if each.has_body and not (each.function or kind):
            body = text[len(header) + 1 : text.rfind("}")]
            members = tuple(_declarations(source, body, start + len(header) + 1, "member"))
        words = {word[0]: word for word in reversed([*NAME.finditer(text)])} if each.defines else {}
        for word in filter(None, map(words.get, each.defines)):
            name = _span(source, start + word.start(), start + word.end())
            own = kind or _kind(each, word.start())
            inner = members if own == "struct" else ()
            yield Declared(word[0], own, _detail(header), name, whole, inner)
        start += len(text)


def _kind(declaration: Declaration, offset: int) -> str:
    if declaration.function:
        return "function"
    if "struct" in declaration.names and offset < len(declaration.header):
        return "struct"
    return "constant" if "const" in declaration.names else "variable"


def _detail(text: str) -> str:
    return " ".join(text.split()).rstrip(";")[:_LONGEST_DETAIL]
