"""Runs the table's checks over one top-level declaration."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import CheckContext, Place
from glslpack.semantics.checks.table import CheckFunction, checks_for
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent

# These faults leave a variable's intended meaning unknown, so its uses are not checked.
_POISON_A_VARIABLE = (Code.QUALIFIER, Code.RESERVED_NAME)


class CheckedItem(NamedTuple):
    """What is wrong with a declaration."""

    faults: Sequence[Fault[Place]]
    poisoned: frozenset[Symbol]
    """The variables whose declarations are so wrong that their uses are not checked."""


@memo(maxsize=8192)
def check_item(resolved: ResolvedItem, poisoned: frozenset[Symbol]) -> CheckedItem:
    """Checks a declaration. `poisoned` has those of its globals whose declarations are faulty."""
    context = CheckContext(resolved, {*poisoned, *resolved.analysis.clashes})
    checks = checks_for(context.library.profile)
    faults: list[Fault[Place]] = []
    for node in resolved.nodes:
        _visit(node, checks, context, faults)
        faults += [fault for check in checks[ResolvedItem] for fault in check(node, context)]
    faults = [fault for fault in faults if _is_real(fault, resolved.damaged)]
    # Other targets have syntax that the grammar lacks.
    syntax_errors = resolved.faults if context.library.profile.is_webgl else ()
    return CheckedItem(
        [*syntax_errors, *faults], frozenset(context.poisoned - resolved.analysis.clashes.keys())
    )


def _visit(
    node: tree.Node,
    checks: Mapping[type, Sequence[CheckFunction]],
    context: CheckContext,
    faults: list[Fault[Place]],
) -> bool:
    """Check a node after those below it. False if it, or one of those, is faulty."""
    kind, is_valid = type(node), True
    if kind.CHILDREN:
        context.parents.append(node)
        for child in tree.children(node):
            is_valid &= _visit(child, checks, context, faults)
        context.parents.pop()
    elif kind is tree.Name:
        symbol = context.symbol_of(node)
        is_valid = bool(symbol and symbol.type) and symbol not in context.poisoned
    for check in checks[kind]:
        for fault in check(node, context):
            faults.append(fault)
            if isinstance(node, tree.Variables) and fault.code in _POISON_A_VARIABLE:
                context.poisoned.update(filter(None, map(context.symbol_of, node.declarators)))
            context.forget(node)
            return False
    if not is_valid:
        context.forget(node)
    return is_valid


def _is_real(fault: Fault[Place], damaged: Sequence[Extent]) -> bool:
    """Whether a fault is real, and not just the result of a syntax error."""
    if isinstance(at := fault.at, Symbol):
        return True
    # A fault of a whole function, loop or switch may depend on any statement in it.
    is_whole = isinstance(at, tree.Function | tree.Switch | tree.For | tree.While)
    start, end = at if isinstance(at, tuple) else at.extent if is_whole else tree.focus(at)
    return not any(start < last and first <= end for first, last in damaged if first < last)
