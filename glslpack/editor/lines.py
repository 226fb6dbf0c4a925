"""What stands on a line of a file: its directive, its include and its comment."""

from glslpack.source.files import Source, include_target, is_include
from glslpack.syntax.outline import OPENERS, Directive
from glslpack.syntax.tokens import COMMENT, blank_comments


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
