"""The conditions under which each piece of an outline is read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslpack.syntax.outline import BRANCHES, OPENERS, Directive, OutlinePiece


class Test(NamedTuple):
    """An `#if`, `#ifdef`, `#ifndef` or `#elif`, with the outcome that leads to some piece."""

    directive: Directive
    holds: bool
    """False for an earlier branch of the conditional."""


def with_tests(pieces: Iterable[OutlinePiece]) -> Iterator[tuple[OutlinePiece, list[Test]]]:
    """Each piece, with the tests that decide whether it is read, outermost first."""
    conditionals: list[list[Test]] = []
    for piece in pieces:
        name = piece.name if isinstance(piece, Directive) else ""
        if name in BRANCHES and conditionals:
            conditionals[-1] = [Test(test.directive, False) for test in conditionals[-1]]
        yield piece, [test for tests in conditionals for test in tests]
        if name in OPENERS:
            conditionals.append([])
        elif name == "endif":
            del conditionals[-1:]
        if isinstance(piece, Directive) and conditionals and name in (*OPENERS, "elif"):
            conditionals[-1].append(Test(piece, True))
