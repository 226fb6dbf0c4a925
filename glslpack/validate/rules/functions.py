"""Faults that glslang finds only when it links, which it cannot do for a batch."""

import functools
import graphlib
import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, report
from glslpack.validate.targets import Profile


def missing_main(subject: RuleContext) -> Iterator[Diagnostic]:
    name = subject.host.entry_point
    items = subject.unit.items
    is_readable = all(item.declaration.is_complete for item in items)
    if is_readable and not any(
        item.declaration.has_body for item in subject.unit.definers.get(name, ())
    ):
        help = "add one; or, if this file is a chunk, name it .glsl and include it"
        message = f"the shader has no {name} function"
        yield subject.bundle.entry.diagnostic(1, Code.MISSING_MAIN, message, help=help)


@functools.lru_cache(maxsize=1)
def _prototyped(unit: TranslationUnit) -> set[str]:
    declarations = (item.declaration for item in unit.items)
    return {each.function for each in declarations if each.function and not each.has_body}


def missing_body(subject: RuleContext) -> Iterator[Diagnostic]:
    unit = subject.unit
    if not (names := _prototyped(unit)):
        return
    users = [item for item in unit.items if item.declaration.names & names]
    trees = unit.resolve(users)
    if len(trees) < len(users):
        return
    for item, node in trees.items():
        for call in tree.find(node, tree.Call):
            if call.name in names and call.targets and not any(t.definition for t in call.targets):
                message = f"'{call.name}' is declared, but has no body"
                prototype = subject.bundle.place(unit.definers[call.name][0].first_line)
                yield subject.bundle.diagnostic_at(
                    item,
                    call.offset,
                    Code.MISSING_BODY,
                    message,
                    notes=(f"declared at {prototype}",),
                    help="define it with these parameter types, or include the chunk that does",
                )


def mutual_recursion(subject: RuleContext) -> Iterator[Diagnostic]:
    unit = subject.unit
    calls: dict[tree.Symbol, dict[tree.Symbol, tuple[Item, tree.Call]]] = {}
    for item, node in unit.resolve(_may_be_in_cycle(unit)).items():
        if isinstance(node, tree.Function) and node.symbol and node.body:
            others = (c for c in _certain_calls(node) if c.targets[0] is not node.symbol)
            calls[node.symbol] = {call.targets[0]: (item, call) for call in others}
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        item, call = calls[cycle[0]][cycle[1]]
        yield report(_recursion(call, [each.name for each in cycle]), item, subject)


def _may_be_in_cycle(unit: TranslationUnit) -> set[Item]:
    """A cycle of several functions has one that was called through its prototype."""
    found: set[Item] = set()
    pending = list(_prototyped(unit))
    while pending:
        for item in unit.definers.get(pending.pop(), ()):
            if item.declaration.function and item not in found:
                found.add(item)
                pending += item.declaration.names & unit.definers.keys()
    return found


def _recursion(call: tree.Call, cycle: list[str]) -> Finding:
    message = "GLSL allows no recursion: " + " -> ".join(cycle)
    return Finding(call.offset, Code.RECURSION, message, "rewrite it as a loop")


def _certain_calls(function: tree.Node) -> Iterator[tree.Call]:
    """Those whose types leave no doubt about the overload."""
    for call in tree.find(function, tree.Call):
        if len(call.targets) == 1 and call.type and all(each.type for each in call.arguments):
            yield call


def _may_call_itself(function: Declaration) -> bool:
    """Whether its own name is followed, a second time, by as many arguments as it takes."""
    name = function.function or ""
    if not name or function.text.count(name) < 2:
        return False
    starts = re.finditer(rf"\b{name}\s*\(", function.text)
    own, *others = [_count_commas(function.text, start.end()) for start in starts] or [0]
    return own in others


def _count_commas(text: str, start: int) -> int:
    commas = depth = 0
    for mark in re.compile(r"[(),]").finditer(text, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        commas += mark[0] == "," and depth == 0
        if depth < 0:
            break
    return commas


@local_rule(lambda profile: True, _may_call_itself)
def direct_recursion(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if isinstance(node, tree.Function):
        own = (call for call in _certain_calls(node) if call.targets[0] is node.symbol)
        if call := next(own, None):
            yield _recursion(call, [node.name, node.name])
