"""What is written at a place in a file: its text, directive, include or comment."""

from glslpack.diagnostics import Span
from glslpack.source.files import Source
from glslpack.source.include_syntax import is_include, lookup_target
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT, blank_comments


def missing_endifs(source: Source) -> str:
    """The lines that would close the file's open conditionals."""
    return "#endif\n" * len(source.enclosing_conditionals(len(source.lines) + 1))


def directive_on(source: Source, line: int) -> Directive | None:
    """The directive that takes up a line."""
    piece = next((part for part in reversed(source.pieces) if part.line <= line), None)
    is_on = piece and line < piece.line + piece.text.count("\n")
    return piece if is_on and isinstance(piece, Directive) else None


def include_target_on(source: Source, line: int) -> str | None:
    """What the include on a line names."""
    piece = directive_on(source, line)
    return lookup_target(piece) if piece and is_include(piece) else None


def comment_on(source: Source, line: int) -> str:
    """The comment right above a line or, failing that, the one at its end."""
    blanked = blank_comments(source.text).split("\n")
    first = line - 1
    while first and source.lines[first - 1].strip() and not blanked[first - 1].strip():
        first -= 1
    start, end, after = (source.line_index.offset(number) for number in (first + 1, line, line + 1))
    comments = [match for match in COMMENT.finditer(source.text, 0, after) if match.end() > start]
    above = [comment[0] for comment in comments if comment.start() < end]
    text = "\n".join(above or [comment[0] for comment in comments])
    lines = (row.strip().removesuffix("*/").lstrip("/*").strip() for row in text.split("\n"))
    return "\n".join(lines).strip()


def text_at(source: Source, span: Span) -> str:
    start, end = source.extent(span)
    return source.text[start:end]
