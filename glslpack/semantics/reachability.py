"""Finds the items of a unit that some names depend on."""

from collections.abc import Iterable

from glslpack.source.graph import reachable
from glslpack.syntax.memos import memo
from glslpack.syntax.scopes import global_uses
from glslpack.syntax.unit import TranslationUnit, UnitItem


def reachable_items(unit: TranslationUnit, names: Iterable[str]) -> list[UnitItem]:
    """The items that declare these names, and all that they depend on, in order.

    It goes by names alone, so all overloads of a function count.
    """
    definers = unit.definers

    def used_by(name: str) -> Iterable[str]:
        return (
            used for item in definers[name] for used in definers.keys() & item.declaration.names
        )

    reached = reachable(definers.keys() & names, used_by)
    items = {item for name in reached for item in definers[name]}
    return sorted(items, key=lambda item: (item.line, item.indent))


def items_reached_by_main(unit: TranslationUnit) -> list[UnitItem]:
    """The `reachable_items` of `main` and of the subroutines, any of which the host may select."""
    subroutines = (item.declaration.function for item in unit.items_with("subroutine"))
    return reachable_items(unit, ["main", *filter(None, subroutines)])


@memo(maxsize=8)
def globals_used_by_main(unit: TranslationUnit) -> frozenset[str]:
    """The names of the globals that `main` uses, directly or through calls."""
    reached = (item.declaration for item in items_reached_by_main(unit))
    code = (found.text for found in reached if found.function or "=" in found.text)
    return frozenset().union(*map(global_uses, code))
