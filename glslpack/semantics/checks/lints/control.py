"""Paths that end without a result, and statements that no path reaches."""

import itertools

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.checks.context import Faults
from glslpack.semantics.flow.control import (
    NEXT,
    always_leaves,
    constant_valued_locals,
    exits,
    unreached,
)
from glslpack.semantics.resolved import ResolvedItem
from glslpack.semantics.types import VOID
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault

_MAX_TRIED = 16


def missing_return(node: tree.Function, resolved: ResolvedItem) -> Faults:
    if not node.body or node.type.name == VOID.name or always_leaves(node.body):
        return
    if _may_reach_end(node, node.body, resolved.analysis):
        message = f"'{node.name}' can reach its end without a 'return'"
        help = "what it returns then is undefined; add a 'return' at the end"
        yield Fault(node, Code.MISSING_RETURN, message, help, node.name)


def _may_reach_end(function: tree.Function, body: tree.Block, analysis: Analysis) -> bool:
    """Whether control may reach the end of a function's body.

    It cannot if the function returns for each of the few values that one of its locals can have.
    """
    if NEXT not in exits(body, analysis):
        return False
    constants = itertools.islice(constant_valued_locals(function, analysis).items(), _MAX_TRIED)
    return all(
        len(values) > _MAX_TRIED
        or any(NEXT in exits(body, analysis, known={variable: value}) for value in values)
        for variable, values in constants
    )


def unreachable(node: tree.Block, resolved: ResolvedItem) -> Faults:
    # A `break` after a `return` is a habit in a switch, and old compilers want a last `return`.
    harmless = [tree.Jump("break"), tree.Evaluate(None)]
    for statement in [found for found in unreached(node) if found not in harmless][:1]:
        before = node.statements[[own is statement for own in node.statements].index(True) - 1]
        if isinstance(before, tree.Jump) or not isinstance(statement, tree.Jump):
            message, help = "this code never runs", "remove it, or the jump before it"
            yield Fault(statement, Code.UNREACHABLE, message, help)
