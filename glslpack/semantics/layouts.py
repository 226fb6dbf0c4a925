"""Reads `layout(...)` qualifiers."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from glslpack.syntax.tokens import integer_value, split_at_commas

_PACKINGS = ("std140", "std430", "scalar", "shared", "packed")
_PLACEMENT = ("set", "binding", "location", "component", "offset", "input_attachment_index")


def layout_entries(qualifier: str) -> list[tuple[str, str | None]]:
    """The names in a `layout(...)`, each with the text after its `=`. Empty for other words."""
    if not qualifier.startswith("layout("):
        return []
    entries = (entry.partition("=") for entry in split_at_commas(qualifier[len("layout(") : -1]))
    return [(name, value if equals else None) for name, equals, value in entries]


class Layout(NamedTuple):
    """What a declaration's `layout(...)` qualifiers say."""

    names: frozenset[str] = frozenset()
    """The names of the entries that the declaration states itself."""
    numbers: Mapping[str, int] = {}
    """The value of each entry that has one, if it can be worked out."""
    is_row_major: bool = False
    packing: str | None = None
    """The layout of a block's members, such as "std140", if one is stated."""

    @property
    def location(self) -> int | None:
        return self.numbers.get("location")

    @property
    def placement(self) -> dict[str, int]:
        """The numbers by which an application or another stage finds the variable."""
        return {name: self.numbers[name] for name in _PLACEMENT if name in self.numbers}


def read_layout(
    qualifiers: Iterable[str],
    outer: Layout | None = None,
    evaluate: Callable[[str], int | None] = integer_value,
) -> Layout:
    """The layout that `qualifiers` state. Packing and matrix order are inherited from `outer`."""
    values, is_row_major = {}, bool(outer and outer.is_row_major)
    for name, value in (entry for word in qualifiers for entry in layout_entries(word)):
        values[name] = evaluate(value) if value else None
        if name in ("row_major", "column_major"):
            is_row_major = name == "row_major"
    numbers = {name: value for name, value in values.items() if value is not None}
    packings = [outer.packing if outer else None, *filter(_PACKINGS.__contains__, values)]
    return Layout(frozenset(values), numbers, is_row_major, packings[-1])


def has_layout(qualifiers: Iterable[str], name: str) -> bool:
    """Whether a `layout(...)` among the qualifiers has this entry."""
    return any(name in word and name in dict(layout_entries(word)) for word in qualifiers)
