"""Faults that glslang finds only when it links, which it cannot do for a batch."""

import graphlib
import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic, Related
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolver import analyse
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import TOKEN, split_at_commas
from glslpack.syntax.unit import Item
from glslpack.validate.places import occurrences
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding
from glslpack.validate.rules.operators import enclosed
from glslpack.validate.targets import Profile

_CALL = re.compile(r"\b(\w++)\s*+\(")


def missing_main(context: RuleContext) -> Iterator[Diagnostic]:
    names, unit = context.host.entry_points, context.unit
    if any(i.declaration.has_body for name in names for i in unit.definers.get(name, ())):
        return
    if all(item.declaration.is_complete for item in unit.items):
        help = "add one; or, if this file is a chunk, name it .glsl and include it"
        message = f"the shader has no {' or '.join(names)} function"
        yield context.bundle.entry.diagnostic(1, Code.MISSING_MAIN, message, help=help)


def unfinished_declaration(context: RuleContext) -> Iterator[Diagnostic]:
    """glslang overlooks qualifiers at the very end of a shader."""
    for item in context.unit.items[-1:]:
        if not item.declaration.is_complete:
            last = list(TOKEN.finditer(item.declaration.text))[-1]
            message = f"the shader ends in the middle of a declaration, after '{last[0]}'"
            help = "finish it, or remove it"
            yield context.bundle.diagnostic_at(item, last.span(), Code.SYNTAX, message, help=help)


def missing_body(context: RuleContext) -> Iterator[Diagnostic]:
    unit, bundle = context.unit, context.bundle
    if not (names := context.prototyped):
        return
    users = [item for item in unit.items if item.declaration.names & names]
    analysis = analyse(unit, users)
    for item, node in analysis.trees.items() if len(analysis.trees) == len(users) else ():
        for call in tree.find(node, tree.Call):
            targets = analysis.targets_of(call)
            if call.name in names and targets and not any(each.definition for each in targets):
                prototype = occurrences(call.name, unit.definers[call.name][0], bundle)[0]
                yield bundle.diagnostic_at(
                    item,
                    call,
                    Code.MISSING_BODY,
                    f"'{call.name}' is declared, but has no body",
                    symbol=call.name,
                    related=(Related("declared", prototype.span),),
                    help="define it with these parameter types, or include the chunk that does",
                )


def mutual_recursion(context: RuleContext) -> Iterator[Diagnostic]:
    # A cycle of several functions has one that was called through its prototype.
    if not context.prototyped:
        return
    analysis = analyse(context.unit, reachable_items(context.unit, context.prototyped))
    calls: dict[Symbol, dict[Symbol, tuple[Item, tree.Call]]] = {}
    for item, node in analysis.trees.items():
        if isinstance(node, tree.Function) and node.body and (own := analysis.symbol_of(node)):
            found = _certain_calls(node, analysis)
            calls[own] = {callee: (item, call) for call, callee in found if callee is not own}
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        item, call = calls[cycle[0]][cycle[1]]
        yield _recursion(call, [each.name for each in cycle]).diagnostic(item, context)


def _recursion(call: tree.Call, cycle: list[str]) -> Finding:
    message = "GLSL allows no recursion: " + " -> ".join(cycle)
    return Finding(call, Code.RECURSION, message, "rewrite it as a loop", symbol=call.name)


def _certain_calls(node: tree.Node, analysis: Analysis) -> Iterator[tuple[tree.Call, Symbol]]:
    """The calls whose types leave no doubt about the overload, each with that overload."""
    for call in tree.find(node, tree.Call):
        targets = analysis.targets_of(call)
        if len(targets) == 1 and all(map(analysis.type_of, [call, *call.arguments])):
            yield call, targets[0]


def _may_call_itself(function: Declaration) -> bool:
    """Whether its own name is followed, a second time, by as many arguments as it takes."""
    name, text = function.function, function.text
    if not name or text.count(name) < 2:
        return False
    calls = (each for each in _CALL.finditer(text) if each[1] == name)
    counts = [len(split_at_commas(enclosed(text, each.end()))) for each in calls]
    return len(set(counts)) < len(counts)


@DeclarationRule(lambda context: True, if_declaration=_may_call_itself).on_tree
def direct_recursion(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for call, callee in _certain_calls(node, analysis):
        if callee is analysis.symbol_of(node):
            yield _recursion(call, [call.name, call.name])
            return
