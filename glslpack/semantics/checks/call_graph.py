"""Faults of the call graph. glslang finds them only when it links, which a batch cannot do."""

import graphlib
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.checks.context import CheckContext, Faults, UnitFaults
from glslpack.semantics.functions import definitions_in
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.unit import TranslationUnit, UnitItem

_MAX_CALL_DEPTH = 256
_Place = TypeVar("_Place")


class _Caller(NamedTuple):
    """A function with a body."""

    name: str
    at: Location
    calls: dict[Hashable, Location]
    """For each other function that this one certainly calls: its signature, and one such call."""


def direct_recursion(root: tree.Node, context: CheckContext) -> Faults:
    analysis = context.resolved.analysis
    func = analysis.symbol_of(root)
    if func and isinstance(root, tree.Function) and context.text.count(func.name) > 1:
        for call in [call for call, callee in _certain_calls(root, analysis) if callee is func][:1]:
            yield _recursion(call, [func.name, func.name])


def mutual_recursion(shader: ResolvedUnit) -> UnitFaults:
    # In a cycle of several functions, at least one is called through its prototype.
    if not (prototyped := shader.unit.prototyped):
        return
    callers = _callers(shader, reachable_items(shader.unit, prototyped))
    try:
        _callees_first(callers)
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        yield _recursion(callers[cycle[0]].calls[cycle[1]], [callers[key].name for key in cycle])


def missing_body(shader: ResolvedUnit) -> UnitFaults:
    unit = shader.unit
    if not (names := unit.prototyped):
        return
    users = [item for item in unit.items if not names.isdisjoint(item.declaration.names)]
    if len(parsed := shader.parsed(users)) < len(users):
        return
    symbols = (symbol for user in parsed.values() for symbol in user.analysis.declarations)
    defined = {symbol.signature for symbol in symbols if symbol.is_defined}
    for item, resolved in parsed.items():
        for call in (node for node in resolved.walk() if isinstance(node, tree.Call)):
            targets = [t for t in resolved.analysis.targets_of(call) if t.kind == "function"]
            if call.name in names and targets and defined.isdisjoint(t.signature for t in targets):
                yield Fault(
                    item.location(tree.focus(call)),
                    Code.MISSING_BODY,
                    f"'{call.name}' is declared, but has no body",
                    "define it with these parameter types, or include the chunk that does",
                    call.name,
                    related=(("declared", unit.definers[call.name][0].find(call.name)[0]),),
                )


def deep_calls(shader: ResolvedUnit) -> UnitFaults:
    if _depth_by_names(shader.unit) <= _MAX_CALL_DEPTH:
        return
    callers = _callers(shader, shader.items)
    try:
        order = _callees_first(callers)
    except graphlib.CycleError:
        return
    depths: dict[Hashable, int] = {}
    for key in filter(callers.__contains__, order):
        depths[key] = 1 + max((depths.get(callee, 0) for callee in callers[key].calls), default=0)
        if depths[key] > _MAX_CALL_DEPTH:
            message = f"WebGL allows calls to nest at most {_MAX_CALL_DEPTH} deep"
            yield Fault(callers[key].at, Code.WEBGL_LIMIT, message, "merge some of the functions")
            return


def _callees_first(callers: dict[Hashable, _Caller]) -> list[Hashable]:
    calls = {signature: caller.calls for signature, caller in callers.items()}
    return list(graphlib.TopologicalSorter(calls).static_order())


def _depth_by_names(unit: TranslationUnit) -> int:
    """An upper bound on the depth of calls, found without parsing."""
    if len(unit.items) <= _MAX_CALL_DEPTH or unit.prototyped:
        return len(unit.items)
    depths: dict[str, int] = {}
    for decl in (item.declaration for item in unit.items):
        if decl.function:
            below = (depths[name] for name in depths.keys() & decl.names)
            depths[decl.function] = 1 + max(below, default=0)
    return max(depths.values(), default=0)


def _callers(shader: ResolvedUnit, items: Iterable[UnitItem]) -> dict[Hashable, _Caller]:
    """The functions that some items define, by their signatures."""
    callers: dict[Hashable, _Caller] = {}
    for function in definitions_in(shader.parsed(items)):
        symbol, analysis = function.symbol, function.analysis
        calls: dict[Hashable, Location] = {
            callee.signature: function.location(call)
            for call, callee in _certain_calls(function.body, analysis)
            if callee is not symbol
        }
        at = function.location(analysis.declarations[symbol])
        callers[symbol.signature] = _Caller(symbol.name, at, calls)
    return callers


def _certain_calls(root: tree.Node, analysis: Analysis) -> Iterator[tuple[tree.Call, Symbol]]:
    """The calls whose overload is certain, because all types are known, each with that overload."""
    for call in tree.find(root, tree.Call):
        targets = analysis.targets_of(call)
        if len(targets) == 1 and all(map(analysis.type_of, [call, *call.arguments])):
            yield call, targets[0]


def _recursion(at: _Place, cycle: list[str]) -> Fault[_Place]:
    message = "GLSL allows no recursion: " + " -> ".join(cycle)
    return Fault(at, Code.RECURSION, message, "rewrite it as a loop", cycle[1])
