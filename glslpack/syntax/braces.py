"""Finds unmatched braces: counting shows that there is one, and indentation shows which."""

import re
from typing import NamedTuple

from glslpack.syntax.origins import Extent

_INDENT = re.compile(r"^(?P<indent>[ \t]*)(?=\S)", re.MULTILINE)
_MARK = re.compile(rf"{_INDENT.pattern}|[{{}}()]", re.MULTILINE)
_FUNCTION = re.compile(r"(?!else\b)(?:\w++\s++){1,3}\w++\s*+\([^{};()]*+\)\s*+\{")


class UnmatchedBrace(NamedTuple):
    """A brace without a partner."""

    offset: int
    closed_at: int | None
    """For a `{`, the offset at which its `}` belongs; None for a surplus `}`."""
    declaration: Extent
    """The range of the top-level declaration that holds the brace."""


def unmatched_braces(text: str) -> list[UnmatchedBrace]:
    """The braces to drop or to close, so that the rest of comment-free text is balanced."""
    surplus = text.count("{") - text.count("}")
    unmatched: list[UnmatchedBrace] = []
    faults: list[tuple[int, int | None]] = []
    opened: list[tuple[int, int]] = []
    begin = indent = parentheses = line_start = 0

    margin = min(map(len, _INDENT.findall(text.expandtabs(4))), default=0)

    def close_declaration(end: int) -> None:
        nonlocal begin
        unmatched.extend(UnmatchedBrace(*fault, (begin, end)) for fault in faults)
        faults.clear()
        begin = end

    for mark in _MARK.finditer(text):
        at = mark.start()
        if mark["indent"] is not None:
            line_start = mark.end()
            # A line that continues a parenthesis keeps the indent of the line that opened it.
            indent = indent if parentheses > 0 else len(mark[0].expandtabs(4))
            while opened and surplus > 0 and _FUNCTION.match(text, line_start):
                faults.append((opened.pop()[0], at))
                surplus -= 1
                if not opened:
                    close_declaration(at)
        elif mark[0] in "()":
            parentheses += 1 if mark[0] == "(" else -1
        elif mark[0] == "{":
            if not (opened or faults) and indent <= margin:
                begin = max(begin, text.rfind(";", begin, at) + 1)
            opened.append((at, indent))
            parentheses = 0
        elif not opened or (surplus < 0 and opened[-1][0] < line_start and indent > opened[-1][1]):
            faults.append((at, None))
            surplus += 1
            if not opened:
                close_declaration(at + 1)
        else:
            while surplus > 0 and len(opened) > 1 and at == line_start and indent < opened[-1][1]:
                faults.append((opened.pop()[0], at))
                surplus -= 1
            # An indented block at the top level is part of a function that lacks its `{`.
            if opened.pop()[1] <= margin and not opened:
                close_declaration(at + 1)
    faults += [(at, len(text.rstrip())) for at, _ in opened[::-1]]
    close_declaration(len(text))
    return unmatched
