"""Dead code: what jumps and constant conditions keep from running."""

import bisect
import itertools
from collections.abc import Iterator

from glslpack.semantics.analysis import Analysis
from glslpack.semantics.flow.control import runs_at_least_once, truth, unreached
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Location
from glslpack.syntax.memos import memo
from glslpack.syntax.unit import UnitItem


def may_run(at: Location, shader: ResolvedUnit) -> bool:
    """Whether a place is neither dead code, nor in a function that only dead code calls."""
    if not (at.item and at.extent):
        return True
    starts, ends = _dead_ranges(shader.whole(at.item))
    return ends[bisect.bisect(starts, at.extent[0])] <= at.extent[0] and _is_live(at.item, shader)


@memo(maxsize=256)
def _is_live(item: UnitItem, shader: ResolvedUnit) -> bool:
    """False for a function that is called only from dead code."""
    name, unit = item.declaration.function, shader.unit
    # A function without a prototype is called only by later items, so the recursion ends.
    if not name or name in unit.prototyped:
        return True
    later = shader.items[shader.items.index(item) + 1 :]
    calls = [at for user in later for at in user.find(name) if _is_call(at)]
    return not calls or any(may_run(call, shader) for call in calls)


def _is_call(at: Location) -> bool:
    """Whether a function's name stands in a body, and not in the header of an overload."""
    return bool(at.item and at.extent and at.extent[0] > len(at.item.declaration.header))


@memo(maxsize=256)
def _dead_ranges(resolved: ResolvedItem) -> tuple[list[int], list[int]]:
    """The sorted starts of the dead ranges, and the running maximum of their ends."""
    nodes = (dead for root in resolved.nodes for dead in _never_run(root, resolved.analysis))
    extents = sorted(node.extent for node in nodes)
    ends = itertools.accumulate((end for _, end in extents), max, initial=0)
    return [start for start, _ in extents], [*ends]


def _never_run(root: tree.Node, analysis: Analysis) -> Iterator[tree.Node]:
    """The dead code in a tree, such as `x / N` in `N > 0 ? x / N : x`."""
    for node in tree.walk(root):
        match node:
            case tree.If() | tree.Ternary():
                branches = {False: node.then, True: node.otherwise, None: None}
                yield from filter(None, [branches[truth(node.condition, analysis)]])
            case tree.Binary(operator="&&" | "||"):
                if truth(node.left, analysis) is (node.operator == "||"):
                    yield node.right
            case tree.For() | tree.While() if runs_at_least_once(node, analysis) is False:
                yield node.body
            case tree.Block():
                yield from unreached(node, analysis)
