"""Forces a bundle's conditions to be true or false, to examine code that a host may turn on."""

import itertools
from collections.abc import Iterable, Mapping, Set

from glslpack.link.bundle import TESTS, Bundle
from glslpack.source.graph import reachable
from glslpack.syntax.branches import with_tests
from glslpack.syntax.outline import Directive, directive
from glslpack.syntax.preprocessor import sole_test

Configuration = dict[str, bool]
"""The outcomes of some conditions. All tests of one macro, such as `#ifndef X`, share a key."""


def covering_open_code(bundle: Bundle) -> list[Configuration]:
    """A few configurations that together compile all the code that a host may turn on."""
    pairs = enumerate(zip(bundle.parts, bundle.unit.pieces, strict=False))
    skipped = {i for i, (part, read) in pairs if part.is_live and not read.is_live}
    return _merged(_leading_to(bundle, skipped))


def covering_pairs(bundle: Bundle, changed: Set[int], names: Set[str]) -> list[Configuration]:
    """Configurations that compile each of the `changed` parts with, and without, each other part.

    Another part counts only if it has one of the names, directly or through a macro.
    """

    def having(words: Set[str]) -> set[int]:
        return {i for i, part in enumerate(bundle.parts) if not words.isdisjoint(part.piece.names)}

    # A macro carries a changed name to wherever it is used.
    affected = changed | having(macros_with(bundle, names))
    others = _leading_to(bundle, affected | having(names))
    others += [{**path, last: not path[last]} for path in others for last in [*path][-1:]]
    pairs = itertools.product(_leading_to(bundle, affected), others)
    return _merged(first | second for first, second in pairs if _agree(first, second))


def verdicts_of(bundle: Bundle, configuration: Configuration) -> dict[int, bool]:
    """The outcome of each test that a configuration decides, by the index of the test's part."""
    indexed = ((index, part.piece) for index, part in enumerate(bundle.parts))
    tests = (
        (i, *_condition(p)) for i, p in indexed if isinstance(p, Directive) and _can_be_forced(p)
    )
    return {i: configuration[key] == wanted for i, key, wanted in tests if key in configuration}


def with_verdicts(bundle: Bundle, verdicts: Mapping[int, bool]) -> Bundle:
    """The bundle with these parts' conditions decided, line for line."""
    parts = list(bundle.parts)
    for index, verdict in verdicts.items():
        piece = parts[index].piece
        word = "elif" if getattr(piece, "name", "") == "elif" else "if"
        text = f"#{word} {int(verdict)}" + "\n" * piece.text.count("\n")
        parts[index] = parts[index]._replace(piece=directive(text, piece.line))
    return bundle.with_parts(parts)


def macros_with(bundle: Bundle, names: Set[str]) -> set[str]:
    """The macros whose bodies have one of the names, directly or through other macros."""
    users: dict[str, set[str]] = {}
    for define, _ in bundle.directives("define"):
        for name in define.names - {define.subject}:
            users.setdefault(name, set()).add(define.subject)
    return reachable(names, lambda name: users.get(name, ())) - names


def _leading_to(bundle: Bundle, indexes: Set[int]) -> list[Configuration]:
    """The distinct configurations under which these parts are read, outermost condition first."""
    paths: dict[tuple[tuple[str, bool], ...], None] = {}
    for index, (_, tests) in enumerate(with_tests(part.piece for part in bundle.parts)):
        if index in indexes:
            free = ((*_condition(test), holds) for test, holds in tests if _can_be_forced(test))
            paths[tuple((key, wanted == holds) for key, wanted, holds in free)] = None
    return list(map(dict, paths))


def _merged(wanted: Iterable[Configuration]) -> list[Configuration]:
    """Fewer configurations: each is merged into the first one that it does not contradict."""
    merged: list[Configuration] = []
    for configuration in filter(None, wanted):
        if not (joined := next((some for some in merged if _agree(some, configuration)), None)):
            merged.append(joined := {})
        joined |= configuration
    return merged


def _agree(first: Configuration, second: Configuration) -> bool:
    return all(first.get(key, value) == value for key, value in second.items())


def _can_be_forced(test: Directive) -> bool:
    return test.name in TESTS and not test.guard


def _condition(test: Directive) -> tuple[str, bool]:
    """A test's key, and the value with which its branch is taken."""
    name, wants_defined = sole_test(test)
    return (f"defined {name}", wants_defined) if name else (test.argument, True)
