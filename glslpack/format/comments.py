"""Aligns trailing comments, and moves the later lines of a block comment with its first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.format.indent import Indent
from glslpack.format.lines import BLANKS, Line

# Aligned comments may be up to this many lines apart.
_MAX_DISTANCE = 4


class _Comment(NamedTuple):
    line: Line
    position: int
    column: int
    """The column in which it is written."""
    gap: int
    """The width of the white space before it."""


def comment_columns(lines: Sequence[Line], indent: Indent) -> dict[Line, int]:
    """The new column of each comment that is aligned with a trailing comment."""
    columns: dict[Line, int] = {}
    for run in _runs(lines, indent):
        if len(run) > 1:
            first = run[0].line
            moved = run[0].column + indent.width(first.margin) - first.column
            ends = {indent.width(comment.line.code) for comment in run if comment.line.tokens}
            is_padded = any(comment.gap > 1 for comment in run if comment.line.tokens)
            # Two spaces before every comment are the author's style, not an alignment.
            column = max(max(ends) + 1, moved if is_padded and ends != {moved - 2} else 0)
            columns |= {comment.line: column for comment in run}
    return columns


def with_comment(line: Line, column: int | None, indent: Indent) -> str:
    """The new text of a line with a comment. Without a column, one space sets it off from code."""
    code = line.code
    if column is not None:
        code += " " * (column - indent.width(code))
    elif line.tokens:
        code += " "
    first, line_end, rest = line.comment.partition("\n")
    if rest and code != (written := _before_comment(line)):
        distance = indent.width(code) - indent.width(written)
        rest = "\n".join(_moved(rest.split("\n"), distance, line.margin, indent))
    return without_trailing_blanks(code + first + line_end + rest)


def without_trailing_blanks(text: str) -> str:
    """Strips the end of each line, unless the line would then end in a backslash."""
    if "\n" in text:
        has_blanks = " \n" in text or "\t\n" in text or text[-1] in BLANKS
        return "\n".join(map(without_trailing_blanks, text.split("\n"))) if has_blanks else text
    stripped = text.rstrip(BLANKS)
    return text if stripped.endswith("\\") else stripped


def _before_comment(line: Line) -> str:
    return line.text[: line.text.rindex(line.comment)]


def _runs(lines: Sequence[Line], indent: Indent) -> Iterator[list[_Comment]]:
    """The runs of comments that share a column. Each run begins with a trailing comment."""
    runs: dict[int, list[_Comment]] = {}
    for position, line in enumerate(line for line in lines if line.text.strip(BLANKS)):
        if not line.comment or line.is_verbatim or not (line.tokens or line.column):
            continue
        before = _before_comment(line)
        column = indent.width(before)
        comment = _Comment(line, position, column, column - indent.width(before.rstrip(BLANKS)))
        run = runs.get(comment.column)
        if run and _extends(run, comment):
            run.append(comment)
        elif line.tokens:
            if run:
                yield run
            runs[comment.column] = [comment]
    yield from runs.values()


def _extends(run: list[_Comment], comment: _Comment) -> bool:
    last = run[-1]
    if not comment.line.tokens:
        return comment.line.number == last.line.number + 1
    reach = _MAX_DISTANCE if max(comment.gap, last.gap) > 1 else 1
    return comment.position - last.position <= reach


def _moved(texts: list[str], distance: int, margin: str, indent: Indent) -> list[str]:
    """The later lines of a comment, moved sideways if all of them can be."""
    bodies = [text.lstrip(BLANKS) for text in texts]
    leads = (text.removesuffix(body) for text, body in zip(texts, bodies, strict=True))
    extras = [indent.width(lead) + distance - indent.width(margin) for lead in leads]
    if any(body and extra < 0 for body, extra in zip(bodies, extras, strict=True)):
        return texts
    return [margin + " " * extra + body for body, extra in zip(bodies, extras, strict=True)]
