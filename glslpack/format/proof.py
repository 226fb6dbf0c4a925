"""Proves that formatting has changed nothing but white space."""

import itertools
import re

from glslpack.format.errors import FormatError
from glslpack.format.lines import BLANKS
from glslpack.syntax.tokens import COMMENT, TOKEN, join_continued_lines

_COMMENT_MARK = "\0"
_PARTS = re.compile(f"({COMMENT.pattern})", re.DOTALL)


def prove(before: str, after: str) -> None:
    """Raises FormatError unless two texts have the same tokens, directives and comments.

    Both are read as the preprocessor reads them, independently of the formatter's lexer.
    """
    (old_code, old_comments), (new_code, new_comments) = _split(before), _split(after)
    old_lines, new_lines = _lines(old_code), _lines(new_code)
    pairs = itertools.zip_longest(filter(None, old_lines), filter(None, new_lines), fillvalue="")
    for old, new in pairs:
        if old != new and (_is_directive(old) or TOKEN.findall(old) != TOKEN.findall(new)):
            line = old_lines.index(old) + 1
            raise FormatError(line, "formatting would change more than white space")
    for old, new in zip(old_comments, new_comments, strict=True):
        if old != new and _lines(old) != _lines(new):
            line = before.count("\n", 0, before.index(old)) + 1
            raise FormatError(line, "formatting would change a comment")


def _split(text: str) -> tuple[str, list[str]]:
    """The code, in which a mark holds the place of each comment, and the comments."""
    parts = _PARTS.split(text)
    comments = parts[1::2]
    parts[1::2] = [_COMMENT_MARK + "\\\n" * comment.count("\n") for comment in comments]
    return join_continued_lines("".join(parts)) + "\n", comments


def _lines(text: str) -> list[str]:
    return [line.strip(BLANKS) for line in text.split("\n")]


def _is_directive(code: str) -> bool:
    return code.lstrip(BLANKS + _COMMENT_MARK).startswith("#")
