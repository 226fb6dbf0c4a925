"""Runs the table's lints over a shader."""

from collections.abc import Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import Place, locator
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.checks.table import lints_for
from glslpack.semantics.flow.dead_code import may_run
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo

# These are about code that is wrong only if it runs.
_ONLY_IF_RUN = (Code.REVERSED_BOUNDS, Code.OUT_OF_DOMAIN, Code.NEGATIVE_BASE)


def lint(linted: LintedShader, codes: frozenset[str]) -> list[Fault[Location]]:
    """The warnings with these codes, in order."""
    shader, faults = linted.shader, list[Fault[Location]]()
    for item, resolved in linted.own.items():
        for fault in _lint_item(resolved, codes):
            placed = fault.placed(locator(shader, item, resolved))
            if fault.code not in _ONLY_IF_RUN or may_run(placed.at, shader):
                faults.append(placed)
    for row in lints_for(shader.profiles.first, codes)[LintedShader]:
        faults += row.run(linted)
    faults.sort(key=lambda fault: fault.at.position)
    return [fault._replace(severity="warning") for fault in faults]


@memo(maxsize=8192)
def _lint_item(resolved: ResolvedItem, codes: frozenset[str]) -> Sequence[Fault[Place]]:
    lints = lints_for(resolved.analysis.library.profile, codes)
    return [
        fault
        for node in tree.walk(resolved.nodes[0])
        for row in lints.get(type(node), ())
        for fault in row.run(node, resolved)
    ]
