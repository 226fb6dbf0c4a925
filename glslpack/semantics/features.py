"""Finds the macros that would activate the declaration of an undeclared name."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

from glslpack.syntax.branches import with_tests
from glslpack.syntax.outline import Directive, OutlinePiece
from glslpack.syntax.scopes import declared_names, global_uses
from glslpack.syntax.tokens import NAME
from glslpack.syntax.unit import TranslationUnit, preprocess

# Each trial preprocesses the whole shader.
_MAX_TRIALS = 32
_MAX_MACROS = 3


class Feature(NamedTuple):
    """Macros that make a name's declaration active."""

    macros: tuple[str, ...]
    line: int
    """The line of the declaration."""


def uses_undeclared(unit: TranslationUnit, name: str) -> bool:
    """Whether active code uses a name that nothing declares. A member access does not count."""
    if name not in unit.names or name in unit.definers:
        return False
    return any(name in global_uses(item.declaration.text) for item in unit.items_with(name))


def declared_conditionally(pieces: Iterable[OutlinePiece], names: Set[str]) -> set[str]:
    """The names, of those given, that some piece declares inside a conditional."""
    conditional = (piece for piece, tests in with_tests(pieces) if tests)
    return {name for piece in conditional for name in names & piece.names if _declares(piece, name)}


def feature_declaring(
    unit: TranslationUnit, name: str, may_define: Callable[[Directive, str], bool]
) -> Feature | None:
    """The fewest macros whose definition declares a name, without declaring another name twice.

    `may_define` says whether a macro that a given directive tests may be among them.
    """
    for feature in itertools.islice(_candidates(unit, name, may_define), _MAX_TRIALS):
        trial = _defining(unit, feature.macros)
        if not uses_undeclared(trial, name) and _repeated(trial) <= _repeated(unit):
            return feature
    return None


def _repeated(unit: TranslationUnit) -> set[str]:
    """The variables and structs that are declared twice."""
    definers = unit.definers.items()
    return {name for name, items in definers if items[1:] and not items[0].declaration.function}


def _candidates(
    unit: TranslationUnit, name: str, may_define: Callable[[Directive, str], bool]
) -> Iterator[Feature]:
    """The sets of macros that are tested around each inactive declaration, smallest first."""
    branches = []
    tested = with_tests(step.piece for step in unit.pieces)
    for step, (piece, tests) in zip(unit.pieces, tested, strict=True):
        if not step.is_live and _declares(piece, name):
            taken = (test for test, holds in tests if holds)
            pairs = ((test, macro) for test in taken for macro in NAME.findall(test.argument))
            macros = [m for test, m in pairs if m != "defined" and may_define(test, m)]
            word = next(match for match in NAME.finditer(piece.masked) if match[0] == name)
            branches.append((macros, step.line + piece.text.count("\n", 0, word.start())))
    tried = set()
    # Of alternative branches, the last is the ordinary one.
    for count, (macros, line) in itertools.product(range(1, _MAX_MACROS + 1), reversed(branches)):
        for chosen in itertools.combinations(dict.fromkeys(macros), count):
            if chosen not in tried:
                tried.add(chosen)
                yield Feature(chosen, line)


def _declares(piece: OutlinePiece, name: str) -> bool:
    if isinstance(piece, Directive):
        return (piece.name, piece.subject) == ("define", name)
    return name in piece.names and name in declared_names(piece.plain)


def _defining(unit: TranslationUnit, macros: tuple[str, ...]) -> TranslationUnit:
    """The unit with each of the macros defined as 1."""
    pieces = (step.piece for step in unit.pieces)
    kept = (piece for piece in pieces if not any(_is_define(piece, name) for name in macros))
    of_driver = (name for name in unit.predefined if not name.startswith("__"))
    return preprocess(kept, unit.version, unit.stage, (*of_driver, *macros))


def _is_define(piece: OutlinePiece, name: str) -> bool:
    return isinstance(piece, Directive) and _declares(piece, name)
