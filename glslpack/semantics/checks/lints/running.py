"""Runs the table's lints over a shader."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import Place, locator
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.checks.table import lints_for
from glslpack.semantics.flow.control import never_run
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo

# These are about code that is wrong only if it runs.
_OF_VALUES = (Code.REVERSED_BOUNDS, Code.OUT_OF_DOMAIN, Code.NEGATIVE_BASE)


def lint(linted: LintedShader, codes: frozenset[str]) -> list[Fault[Location]]:
    """The warnings with these codes, in order."""
    shader, faults = linted.shader, list[Fault[Location]]()
    for item, resolved in linted.own.items():
        for fault in _lint_item(resolved, codes):
            faults.append(fault.placed(locator(shader, item, resolved)))
    for row in lints_for(shader.profiles.first, codes)[LintedShader]:
        faults += row.run(linted)
    faults.sort(key=lambda fault: (fault.at.line, fault.at.extent or (0, 0)))
    return [fault._replace(severity="warning") for fault in faults]


@memo(maxsize=8192)
def _lint_item(resolved: ResolvedItem, codes: frozenset[str]) -> Sequence[Fault[Place]]:
    lints = lints_for(resolved.analysis.library.profile, codes)
    faults = [
        fault
        for node in tree.walk(resolved.nodes[0])
        for row in lints.get(type(node), ())
        for fault in row.run(node, resolved)
    ]
    return faults and [*_in_code_that_runs(faults, resolved)]


def _in_code_that_runs(
    faults: Iterable[Fault[Place]], resolved: ResolvedItem
) -> Iterator[Fault[Place]]:
    dead = sorted(node.extent for node in never_run(resolved.nodes[0], resolved.analysis))
    ends = [0, *itertools.accumulate((end for _, end in dead), max)]
    for fault in faults:
        start = fault.at[0] if fault.code in _OF_VALUES and isinstance(fault.at, tuple) else -1
        if start < 0 or ends[bisect.bisect(dead, start, key=lambda extent: extent[0])] <= start:
            yield fault
