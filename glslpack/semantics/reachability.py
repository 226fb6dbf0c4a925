"""What reaches what."""

from collections.abc import Iterable

from glslpack.source.graph import reachable
from glslpack.syntax.unit import Item, TranslationUnit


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
            yield from filter(definers.__contains__, own)

    found = reachable(definers.keys() & names, used_by)
    items = {item for name in found for item in definers[name]}
    return sorted(items, key=lambda item: (item.line, item.indent))
