"""Chooses the branches of conditionals, so that code which a host may turn on can be resolved."""

import itertools
from collections.abc import Iterator, Sequence, Set
from typing import TypeGuard

from glslpack.link.bundle import TESTS, Bundle, BundlePart
from glslpack.source.graph import reachable
from glslpack.syntax.outline import BRANCHES, OPENERS, Directive, directive
from glslpack.syntax.preprocessor import sole_test

Conditions = dict[str, bool]
"""Whether each condition holds. All tests of one macro, such as `#ifndef X`, share a key."""


def branch_choices(bundle: Bundle, changed: Set[int], names: Set[str]) -> list[dict[int, bool]]:
    """Verdicts for conditionals, by the index of their parts.

    Among them, each of the `changed` parts is compiled with, and without, each other part that has
    one of the names, itself or through a macro.
    """
    paths, macros = list(_paths(bundle.parts)), macros_with(bundle, names)
    pieces = [part.piece for part in bundle.parts]
    # A macro carries a changed name to wherever it is used.
    moving = changed | {i for i, piece in enumerate(pieces) if not macros.isdisjoint(piece.names)}
    holders = moving | {i for i, piece in enumerate(pieces) if not names.isdisjoint(piece.names)}
    others = _distinct(paths, holders)
    others += [{**path, last: not path[last]} for path in others for last in [*path][-1:]]
    packed: list[Conditions] = []
    for first, second in itertools.product(_distinct(paths, moving), others):
        if _agree(first, second) and (both := first | second):
            if not (shared := next((some for some in packed if _agree(some, both)), None)):
                packed.append(shared := {})
            shared |= both
    tests = {index: _condition(piece) for index, piece in enumerate(pieces) if _is_test(piece)}
    return [
        {index: chosen[key] == wanted for index, (key, wanted) in tests.items() if key in chosen}
        for chosen in packed
    ]


def with_verdicts(bundle: Bundle, verdicts: dict[int, bool]) -> Bundle:
    """The bundle with these parts' conditions decided, line for line."""
    parts = list(bundle.parts)
    for index, verdict in verdicts.items():
        piece = parts[index].piece
        word = "elif" if getattr(piece, "name", "") == "elif" else "if"
        text = f"#{word} {int(verdict)}" + "\n" * piece.text.count("\n")
        parts[index] = parts[index]._replace(piece=directive(text, piece.line))
    return bundle.with_parts(parts)


def _paths(parts: Sequence[BundlePart]) -> Iterator[Conditions]:
    """For each part, the conditions under which it is read, outermost first."""
    opened: list[list[tuple[str, bool]]] = []
    for piece in (part.piece for part in parts):
        name = getattr(piece, "name", "")
        if name in BRANCHES and opened:
            opened[-1][-1:] = [(key, not wanted) for key, wanted in opened[-1][-1:]]
        yield dict(itertools.chain(*opened))
        if name in OPENERS:
            opened.append([])
        elif name == "endif":
            del opened[-1:]
        if opened and _is_test(piece):
            opened[-1].append(_condition(piece))


def _is_test(piece: object) -> TypeGuard[Directive]:
    return isinstance(piece, Directive) and piece.name in TESTS and not piece.guard


def _condition(test: Directive) -> tuple[str, bool]:
    """A test's key, and the value with which its branch is taken."""
    name, wants_defined = sole_test(test)
    return (f"defined {name}", wants_defined) if name else (test.argument, True)


def macros_with(bundle: Bundle, names: Set[str]) -> set[str]:
    """The macros whose bodies have one of the names, directly or through other macros."""
    users: dict[str, set[str]] = {}
    for define, _ in bundle.directives("define"):
        for name in define.names - {define.subject}:
            users.setdefault(name, set()).add(define.subject)
    return reachable(names, lambda name: users.get(name, ())) - names


def _distinct(paths: Sequence[Conditions], indexes: Set[int]) -> list[Conditions]:
    return [*map(dict, dict.fromkeys(tuple(paths[index].items()) for index in sorted(indexes)))]


def _agree(first: Conditions, second: Conditions) -> bool:
    return all(first.get(key, value) == value for key, value in second.items())
