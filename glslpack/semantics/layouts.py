"""Reads `layout(...)` qualifiers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from glslpack.syntax.tokens import integer_value, split_at_commas

_PLACEMENT = ("set", "binding", "location", "component", "offset", "input_attachment_index")
_LAYOUT = re.compile(r"\blayout\s*\(((?:[^()]|\([^()]*\))*)\)")


class LayoutQualifier(NamedTuple):
    """One entry of a `layout(...)`, such as `std140` or `location = 1`."""

    name: str
    value: str
    """The text after the `=`, or empty."""
    offset: int
    """Of the name, in the text that was read."""


def layout_qualifiers(text: str) -> Iterator[LayoutQualifier]:
    """The entries of each `layout(...)` in comment-free text, which need not parse as a whole."""
    for layout in _LAYOUT.finditer(text):
        start = layout.start(1)
        for entry in split_at_commas(layout[1]):
            before, _, value = entry.partition("=")
            if name := before.strip():
                yield LayoutQualifier(name, value.strip(), start + entry.index(name))
            start += len(entry) + 1


class Layout(NamedTuple):
    """What a declaration's `layout(...)` qualifiers say."""

    names: frozenset[str] = frozenset()
    """The entries that the declaration itself has."""
    numbers: Mapping[str, int] = {}
    """The value of each entry that has one, if it can be worked out."""
    is_row_major: bool = False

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
    """The layout that `qualifiers` state. The packing of matrices is inherited from `outer`."""
    values, is_row_major = {}, bool(outer and outer.is_row_major)
    for name, value, _ in layout_qualifiers(" ".join(qualifiers)):
        values[name] = evaluate(value) if value else None
        if name in ("row_major", "column_major"):
            is_row_major = name == "row_major"
    numbers = {name: value for name, value in values.items() if value is not None}
    return Layout(frozenset(values), numbers, is_row_major)


def has_layout(qualifiers: Iterable[str], name: str) -> bool:
    """Whether a `layout(...)` among the qualifiers has this entry."""
    return any(name in each and name in read_layout([each]).names for each in qualifiers)
