"""Runs the rules that judge one top-level declaration.

A verdict is a pure function of the declaration, its environment and the profile. It is memoised,
so a shared chunk is judged once for all entries. The environment is the text of the earlier
declarations that it refers to, with functions reduced to their headers.

Parsing is the expensive step, so a rule may have prefilters. Each is a necessary condition for a
finding: turning them off changes nothing but the time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Severity
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolver import Resolver
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import parse_declaration
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import Profile

_MEMO_SIZE = 4096


class Finding(NamedTuple):
    """A fault at a node or a range of a declaration, wherever that declaration stands."""

    at: tree.Node | Extent
    code: Code
    message: str
    help: str
    severity: Severity = "error"
    symbol: str | None = None
    notes: tuple[str, ...] = ()

    def diagnostic(self, item: Item, context: RuleContext) -> Diagnostic:
        return context.bundle.diagnostic_at(item, **self._asdict())


TreeCheck = Callable[[tree.Node, Analysis, Profile], Iterable[Finding]]
TokenCheck = Callable[[Declaration, Profile], Iterable[Finding]]


@dataclass(frozen=True, eq=False)
class DeclarationRule:
    """A check of a declaration's tokens or of its tree, and the prefilters that spare it."""

    applies: Callable[[RuleContext], object]
    """Whether the rule holds for this shader at all. Unlike the rest, it is part of the rule."""
    if_unit: Callable[[RuleContext], object] | None = None
    """The first of three prefilters, which are asked in this order."""
    if_declaration: Callable[[Declaration], object] | None = None
    if_environment: Callable[[Declaration, Sequence[str]], object] | None = None
    check_tokens: TokenCheck | None = None
    check_tree: TreeCheck | None = None

    def on_tokens(self, check: TokenCheck) -> "DeclarationRule":
        """A decorator, for a check that needs no parse."""
        return replace(self, check_tokens=check)

    def on_tree(self, check: TreeCheck) -> "DeclarationRule":
        """A decorator, for a check of the resolved tree."""
        return replace(self, check_tree=check)


in_webgl = attrgetter("profile.is_webgl")
in_webgl_100 = attrgetter("profile.is_webgl_100")
in_webgl_300 = attrgetter("profile.is_webgl_300")


def names_any(*words: str) -> Callable[[Declaration | RuleContext], bool]:
    """A prefilter: the declaration, or the whole unit, has one of the words."""
    wanted = frozenset(words)
    return lambda code: (
        not wanted.isdisjoint((code.unit if isinstance(code, RuleContext) else code).names)
    )


def check_declarations(
    context: RuleContext, rules: Iterable[DeclarationRule]
) -> Iterator[Diagnostic]:
    unit, profile = context.unit, context.profile
    chosen = tuple(r for r in rules if r.applies(context) and (not r.if_unit or r.if_unit(context)))
    screen = _screen(chosen, profile)
    for item in unit.items:
        findings, pending = screen(item.declaration)
        if pending:
            findings += _judge(item.declaration, _environment(item, unit), pending, profile)
        for finding in findings:
            # Code that never runs deserves no warning.
            if finding.severity == "error" or item in reachable_items(unit, ["main"]):
                yield finding.diagnostic(item, context)


_Rules = tuple[DeclarationRule, ...]


@memo(maxsize=32)
def _screen(
    rules: _Rules, profile: Profile
) -> Callable[[Declaration], tuple[tuple[Finding, ...], _Rules]]:
    """A function that gives what a declaration's tokens show, and the rules that need its tree."""

    @memo(maxsize=_MEMO_SIZE)
    def screen(declaration: Declaration) -> tuple[tuple[Finding, ...], _Rules]:
        passed = [r for r in rules if not r.if_declaration or r.if_declaration(declaration)]
        if not passed:
            return (), ()
        found = (f for r in passed if r.check_tokens for f in r.check_tokens(declaration, profile))
        return tuple(found), tuple(rule for rule in passed if rule.check_tree)

    return screen


def _environment(item: Item, unit: TranslationUnit) -> tuple[str, ...]:
    used = reachable_items(unit, item.declaration.names, through_bodies=False)
    placed = {(each.line, each.indent): each for each in (*unit.precisions, *used)}
    return tuple(placed[at].outward_text for at in sorted(placed) if at < (item.line, item.indent))


@memo(maxsize=_MEMO_SIZE)
def _judge(
    declaration: Declaration, environment: tuple[str, ...], rules: _Rules, profile: Profile
) -> tuple[Finding, ...]:
    passed = (
        r for r in rules if not r.if_environment or r.if_environment(declaration, environment)
    )
    checks = [rule.check_tree for rule in passed if rule.check_tree]
    if not checks or not (node := parse_declaration(declaration.text)):
        return ()
    resolver = Resolver(profile.version, profile.stage)
    for each in (*filter(None, map(parse_declaration, environment)), node):
        resolver.resolve(each)
    return tuple(found for check in checks for found in check(node, resolver.analysis, profile))
