"""The spaces between the tokens of a line."""

import functools

from glslpack.format.lines import Line
from glslpack.format.roles import (
    BEGIN,
    CLOSE,
    COMMENT,
    DOT,
    END,
    HEADER_END,
    OPEN,
    POSTFIX,
    PREFIX,
    SEPARATOR,
    WORD,
    Role,
)
from glslpack.format.splices import MASK
from glslpack.syntax.tokens import is_number, join_tokens


@functools.cache
def _space(left: Role, right: Role) -> str:
    if left is OPEN or right in (CLOSE, HEADER_END, SEPARATOR):
        return ""
    if COMMENT in (left, right):
        return " "
    if left in (PREFIX, DOT) or right in (POSTFIX, DOT):
        return ""
    is_call = right is OPEN and left in (WORD, CLOSE, POSTFIX)
    return "" if is_call or (left, right) == (BEGIN, END) else " "


def set_spaces(line: Line) -> None:
    """Gives a line of code the spaces that the style asks for."""
    line.spaces = spaces = ["", *map(_space, line.roles, line.roles[1:])]
    if spaces == line.gaps:
        return
    for index, gap in enumerate(line.gaps):
        if gap != spaces[index] and _gap_matters(line, index):
            spaces[index] = gap and " "


def _gap_matters(line: Line, index: int) -> bool:
    """Whether adding or removing the gap before a token could change the meaning."""
    left, right = line.tokens[index - 1 : index + 1]
    if not line.spaces[index]:
        is_spliced = left[-1] == MASK and right in "(["
        return is_spliced or (left == "." and is_number(right)) or " " in join_tokens((left, right))
    # Two words touch only in what is not code, and a template may double its braces.
    return line.roles[index - 1] is line.roles[index] is WORD or left + right in ("{{", "}}")
