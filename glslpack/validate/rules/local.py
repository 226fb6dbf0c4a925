"""Runs the rules that judge one top-level declaration by its syntax tree.

Parsing is the expensive step, so a declaration passes two sieves first. The findings are then
remembered for its text and what it refers to: a shared chunk is judged once for all entries.
"""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Severity
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import Profile

_MAX_REMEMBERED = 2048


class Finding(NamedTuple):
    offset: int
    code: Code
    message: str
    help: str
    severity: Severity = "error"


Check = Callable[[tree.Node, Profile], Iterable[Finding]]
Prefilter = Callable[[Declaration], object]
ContextPrefilter = Callable[[Declaration, Sequence[str]], object]


@dataclass(frozen=True, eq=False)
class LocalRule:
    applies: Callable[[Profile], bool]
    prefilter: Prefilter
    """True for every declaration that could break the rule, going by its text."""
    context_prefilter: ContextPrefilter | None
    """The same, given the earlier declarations and function headers that it refers to."""
    check: Check


def local_rule(
    applies: Callable[[Profile], bool],
    prefilter: Prefilter,
    context_prefilter: ContextPrefilter | None = None,
) -> Callable[[Check], LocalRule]:
    return lambda check: LocalRule(applies, prefilter, context_prefilter, check)


def mentions(words: str, pattern: str = "") -> Prefilter:
    """A clue: the declaration has one of the words, and the pattern matches somewhere in it."""
    wanted, compiled = frozenset(words.split()), re.compile(pattern)
    return lambda each: not wanted.isdisjoint(each.names) and compiled.search(each.text)


def report(finding: Finding, item: Item, subject: RuleContext) -> Diagnostic:
    offset, code, message, help, severity = finding
    return subject.bundle.diagnostic_at(item, offset, code, message, help=help, severity=severity)


_remembered: dict[object, tuple[Finding, ...]] = {}


def check_declarations(subject: RuleContext, rules: tuple[LocalRule, ...]) -> Iterator[Diagnostic]:
    unit, profile = subject.unit, subject.profile
    if len(_remembered) > _MAX_REMEMBERED:
        _remembered.clear()
    applicable = _applicable(rules, profile)
    keys: dict[Item, object] = {}
    unjudged: dict[Item, list[LocalRule]] = {}
    for item in unit.items:
        declaration = item.declaration
        if not (suspecting := _suspecting(applicable, declaration)):
            continue
        context = _context(item, unit)
        keys[item] = (declaration.text, context, profile)
        if keys[item] not in _remembered:
            unjudged[item] = [
                rule
                for rule in suspecting
                if not rule.context_prefilter or rule.context_prefilter(declaration, context)
            ]
    trees = unit.resolve(item for item, pending in unjudged.items() if pending)
    for item, pending in unjudged.items():
        found = (rule.check(trees[item], profile) for rule in pending if item in trees)
        _remembered[keys[item]] = tuple(finding for findings in found for finding in findings)
    for item, key in keys.items():
        for finding in _remembered[key]:
            # Code that never runs breaks nothing on a phone.
            if finding.severity == "error" or item in _reachable(unit):
                yield report(finding, item, subject)


@functools.cache
def _applicable(rules: tuple[LocalRule, ...], profile: Profile) -> tuple[LocalRule, ...]:
    return tuple(rule for rule in rules if rule.applies(profile))


@functools.lru_cache(maxsize=_MAX_REMEMBERED)
def _suspecting(rules: tuple[LocalRule, ...], declaration: Declaration) -> tuple[LocalRule, ...]:
    return tuple(rule for rule in rules if rule.prefilter(declaration))


@functools.lru_cache(maxsize=_MAX_REMEMBERED)
def _outward_face(declaration: Declaration) -> tuple[str, frozenset[str]]:
    """The part of a declaration that its users depend on, and the names in that."""
    if declaration.function:
        return declaration.header, names_in(declaration.header)
    return declaration.text, declaration.names


def _context(item: Item, unit: TranslationUnit) -> tuple[str, ...]:
    def position(each: Item) -> tuple[int, int]:
        return each.line, each.indent

    definers, end = unit.definers, position(item)
    found = set(_precision_statements(unit))
    pending = set(item.declaration.names & definers.keys())
    seen = set(pending)
    while pending:
        for definer in definers[pending.pop()]:
            found.add(definer)
            pending |= (_outward_face(definer.declaration)[1] & definers.keys()) - seen
            seen |= pending
    earlier = sorted((each for each in found if position(each) < end), key=position)
    return tuple(_outward_face(each.declaration)[0] for each in earlier)


@functools.lru_cache(maxsize=1)
def _precision_statements(unit: TranslationUnit) -> list[Item]:
    items = unit.items
    return [i for i in items if "precision" in i.declaration.names and not i.declaration.function]


@functools.lru_cache(maxsize=1)
def _reachable(unit: TranslationUnit) -> set[Item]:
    """The items that `main` may use, going by names."""
    found: set[Item] = set()
    pending = ["main"]
    while pending:
        for item in unit.definers.get(pending.pop(), ()):
            if item not in found:
                found.add(item)
                pending += item.declaration.names & unit.definers.keys()
    return found
