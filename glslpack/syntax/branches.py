"""The conditions under which each piece of an outline is read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslpack.syntax.outline import BRANCHES, OPENERS, Directive, OutlinePiece


class BranchTest(NamedTuple):
    """An `#if`, `#ifdef`, `#ifndef` or `#elif`, with the outcome that makes a piece active."""

    directive: Directive
    holds: bool
    """False if the piece is in a later branch of the same conditional."""


def with_tests(pieces: Iterable[OutlinePiece]) -> Iterator[tuple[OutlinePiece, list[BranchTest]]]:
    """Each piece, with the tests that decide whether it is read, outermost first."""
    conditionals: list[list[BranchTest]] = []
    for piece in pieces:
        name = piece.name if isinstance(piece, Directive) else ""
        if name in BRANCHES and conditionals:
            conditionals[-1] = [BranchTest(test.directive, False) for test in conditionals[-1]]
        yield piece, [test for tests in conditionals for test in tests]
        if name in OPENERS:
            conditionals.append([])
        elif name == "endif":
            del conditionals[-1:]
        if isinstance(piece, Directive) and conditionals and name in (*OPENERS, "elif"):
            conditionals[-1].append(BranchTest(piece, True))
