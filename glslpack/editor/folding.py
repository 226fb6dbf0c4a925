"""The ranges of a file that an editor can fold."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslpack.source.files import Source
from glslpack.syntax.outline import BRANCHES, OPENERS, Directive
from glslpack.syntax.tokens import COMMENT

_BRACKET = re.compile(r"[{}()\n]")


class Fold(NamedTuple):
    """Some lines, of which the first stays in view."""

    first: int
    last: int
    kind: str = ""
    """"comment", "imports" or "region", if it is not code."""


def folds(source: Source) -> list[Fold]:
    """Brackets, the branches of conditionals, comments and runs of includes, in order."""
    includes = (Fold(run[0].line, run[-1].line, "imports") for run in source.runs.values())
    found = [*_nested(source), *_comments(source), *includes]
    # An editor takes one fold for each first line.
    longest = {fold.first: fold for fold in sorted(found) if fold.last > fold.first}
    return [*longest.values()]


def _nested(source: Source) -> Iterator[Fold]:
    """The folds of brackets and conditionals. The line that closes each stays in view."""
    opened: list[int] = []
    # For each open branch: its line, and the brackets that were open at the `#if`.
    branches: list[tuple[int, list[int]]] = []
    for piece in source.pieces:
        line = piece.line
        if not isinstance(piece, Directive):
            for mark in _BRACKET.findall(piece.masked):
                line += mark == "\n"
                if mark in "{(":
                    opened.append(line)
                elif mark in "})" and opened:
                    yield Fold(opened.pop(), line - 1)
        elif piece.name in OPENERS:
            branches.append((line, opened.copy()))
        elif piece.name in (*BRANCHES, "endif") and branches:
            start, outer = branches.pop()
            yield Fold(start, line - 1, "region")
            if piece.name != "endif":
                branches.append((line, outer))
                opened = outer.copy()


def _comments(source: Source) -> Iterator[Fold]:
    alone = []
    for comment in COMMENT.finditer(source.text):
        span = source.span(comment.span())
        if comment[0].startswith("/*"):
            yield Fold(span.line, span.end_line, "comment")
        elif not source.lines[span.line - 1][: span.column - 1].strip():
            alone.append(span.line)
    yield from (Fold(run[0], run[-1], "comment") for run in _runs(alone))


def _runs(lines: Iterable[int]) -> Iterator[list[int]]:
    """Ascending numbers, in groups of neighbours."""
    for _, pairs in itertools.groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        yield [line for _, line in pairs]
