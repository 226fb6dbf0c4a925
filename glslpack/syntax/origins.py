"""Maps from derived text, such as a macro's expansion, back to the text that it was made from."""

import bisect
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Extent = tuple[int, int]
"""The offsets of a range's first character, and of the one after its last."""

Position = tuple[int, int]
"""A line and a column, both counted from 1."""


class Segment(NamedTuple):
    """A range of derived text. It is a copy of the range `origin`, or else replaces it."""

    start: int
    end: int
    origin: Extent
    is_copy: bool


class OffsetMap(NamedTuple):
    """Maps derived text to its original. If that was derived too, `parent` is its map."""

    segments: Sequence[Segment]
    parent: "OffsetMap | None" = None

    def origin(self, start: int, end: int) -> Extent:
        """The smallest range of the original text that covers the sources of a derived range."""
        first = max(bisect.bisect_right(self.segments, start, key=lambda part: part.start) - 1, 0)
        last = bisect.bisect_left(self.segments, end, first + 1, key=lambda part: part.start)
        ends: list[int] = []
        for segment in self.segments[first:last]:
            shift = segment.origin[0] - segment.start
            copied = max(start, segment.start) + shift, min(end, segment.end) + shift
            ends += copied if segment.is_copy else segment.origin
        extent = (min(ends), max(ends)) if ends else (start, end)
        return self.parent.origin(*extent) if self.parent else extent


def edit(text: str, edits: Iterable[tuple[int, int, str]]) -> tuple[str, list[Segment]]:
    """Applies (start, end, text) replacements. Returns the new text, and its map to the old.

    Insertions at one place keep their order.
    """
    parts, segments, position, length = [], [], 0, 0
    for start, end, new in [*sorted(edits, key=lambda edit: edit[:2]), (len(text), len(text), "")]:
        kept = text[position:start]
        for part, origin, is_copy in ((kept, (position, start), True), (new, (start, end), False)):
            if part:
                parts.append(part)
                segments.append(Segment(length, length := length + len(part), origin, is_copy))
        position = end
    return "".join(parts), segments


def lay_out(texts: Iterable[tuple[int, str]]) -> str:
    """Joins (line number, text) pairs so that each text starts on its line."""
    lines: dict[int, str] = {}
    for first, text in texts:
        for number, line in enumerate(text.split("\n"), first):
            lines[number] = lines.get(number, "") + line
    return "".join(lines.get(number + 1, "") + "\n" for number in range(max(lines, default=0)))


class LineIndex:
    """Converts between offsets and positions in a text whose first line is `first_line`."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        lengths = (len(line) + 1 for line in text.split("\n")[:-1])
        self._starts = list(itertools.accumulate(lengths, initial=0))
        self._first_line = first_line

    def offset(self, line: int, column: int = 1) -> int:
        return self._starts[min(line - self._first_line, len(self._starts) - 1)] + column - 1

    def position(self, offset: int) -> Position:
        index = bisect.bisect_right(self._starts, offset) - 1
        return self._first_line + index, offset - self._starts[index] + 1
