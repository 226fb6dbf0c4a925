"""Finds the items of a unit that some names depend on."""

from collections.abc import Iterable

from glslpack.source.graph import reachable
from glslpack.syntax.unit import TranslationUnit, UnitItem


def reachable_items(unit: TranslationUnit, names: Iterable[str]) -> list[UnitItem]:
    """The items that declare these names or any that those use, in order, going by names alone."""
    definers = unit.definers

    def used_by(name: str) -> Iterable[str]:
        return (
            used for item in definers[name] for used in definers.keys() & item.declaration.names
        )

    reached = reachable(definers.keys() & names, used_by)
    items = {item for name in reached for item in definers[name]}
    return sorted(items, key=lambda item: (item.line, item.indent))
