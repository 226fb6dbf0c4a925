"""What reaches what."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from glslpack.syntax.unit import Item, TranslationUnit

_Vertex = TypeVar("_Vertex", bound=Hashable)


def reachable(
    roots: Iterable[_Vertex], successors: Callable[[_Vertex], Iterable[_Vertex]]
) -> set[_Vertex]:
    """The roots of a graph, and all that they lead to. Each vertex is asked about once."""
    found: set[_Vertex] = set()
    pending = list(roots)
    while pending:
        if (vertex := pending.pop()) not in found:
            found.add(vertex)
            pending += successors(vertex)
    return found


def reachable_items(
    unit: TranslationUnit, names: Iterable[str], *, through_bodies: bool = True
) -> list[Item]:
    """The items that declare these names or any that those use, in order, going by names alone.

    Without `through_bodies`, only the header of a function counts.
    """
    definers = unit.definers

    def used_by(name: str) -> Iterable[str]:
        for item in definers[name]:
            own = item.declaration.names if through_bodies else item.outward_names
            yield from definers.keys() & own

    found = reachable(definers.keys() & names, used_by)
    items = {item for name in found for item in definers[name]}
    return sorted(items, key=lambda item: (item.line, item.indent))
