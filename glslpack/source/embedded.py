"""A shader in a string: a source that is made of regions of the application's files."""

import bisect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.origins import Extent
from glslpack.syntax.records import record

UNKNOWN_NAME = "GLSLPACK_UNKNOWN"
"""The placeholder in a shader for text that the application computes at run time."""


@record
class StringLiteral:
    """One string as it is written in a file, or the text of a script tag."""

    file: Source
    extent: Extent
    escapes: Mapping[str, str | None]
    """The escape for each text that is special in this string; None if it has no escape."""

    def escape(self, text: str) -> str | None:
        """The text as it is written inside this string; None if it cannot be."""
        for special, escaped in self.escapes.items():
            if escaped is None and special in text:
                return None
            text = text.replace(special, escaped or "")
        return text


class Region(NamedTuple):
    """A part of a string's value, with the range of a file that it comes from."""

    text: str
    file: Source
    origin: Extent
    literal: StringLiteral | None = None
    """None if the text is computed, as that of an interpolated number is."""

    @property
    def is_copy(self) -> bool:
        """Whether the text maps to the file character by character, which an escape does not."""
        return self.literal is not None and len(self.text) == self.origin[1] - self.origin[0]

    def sliced(self, start: int, end: int) -> "Region":
        """The region for `text[start:end]`."""
        text = self.text[start:end]
        first = self.origin[0] + start
        origin = (first, first + len(text)) if self.is_copy else self.origin
        return Region(text, self.file, origin, self.literal)


@dataclass(frozen=True, eq=False)
class EmbeddedSource(Source):
    """The value of a string, named like `sketch.js#fragSrc`.

    Its lines and spans count within the value. `written` maps them to the application's files.
    """

    regions: tuple[Region, ...] = ()
    other_readings: tuple["EmbeddedSource", ...] = ()
    """The texts under other outcomes of the application's conditions.

    The stages of one program list their readings in the same order.
    """
    unknown: str = ""
    """Describes the part of the text that is not known, if any. `UNKNOWN_NAME` replaces it."""
    doubt: str = ""
    """The reason, if any, why glslpack may have misread the string, so that errors may be false."""
    expression: tuple[Source, Extent] | None = None
    """The application's expression whose value is exactly this text, if there is one."""

    @property
    def value(self) -> str:
        """The exact text that the host gets. `text` has uniform line ends, and a final one."""
        return "".join(region.text for region in self.regions)

    @property
    def why_it_varies(self) -> str:
        """The reason why the text is known only at run time; empty if it is fixed."""
        if self.unknown or not self.other_readings:
            return self.unknown
        return "its text depends on a condition that is decided when the code runs"

    @cached_property
    def files(self) -> tuple[Source, ...]:
        return tuple({region.file.path: region.file for region in self.regions}.values())

    def written(self, span: Span) -> tuple[Source, Span]:
        first, *rest = self._regions_in(*self.extent(span))
        start, end = first.origin
        for region in rest:
            if region.literal is first.literal and region.file is first.file:
                end = max(end, region.origin[1])
        return first.file, first.file.span((start, end))

    def written_edit(self, span: Span, text: str) -> tuple[Source, Span, str] | None:
        start, end = self.extent(span)
        regions = list(self._regions_in(start, end))
        # An insertion belongs to the code before it, unless it starts a line of a literal.
        is_at_start = not start or (regions[0].literal and self.text[start - 1] == "\n")
        if start == end and not is_at_start and (edit := self._insertion_after(start, text)):
            return edit
        literal = regions[0].literal
        if not literal or any(region.literal is not literal for region in regions):
            return None
        if (escaped := literal.escape(text)) is None:
            return None
        first, last = regions[0].origin[0], regions[-1].origin[1]
        if start == end:
            first = last = last if start >= self._starts[-1] else first
        return literal.file, literal.file.span((first, last)), escaped

    def offsets_of(self, path: str, offset: int) -> list[int]:
        """The offsets in `text` that come from an offset within a string literal of a file."""
        offsets = (
            start + (offset - region.origin[0] if region.is_copy else offset == region.origin[1])
            for start, region in zip(self._starts, self.regions, strict=False)
            if region.literal and region.file.path == path
            if region.origin[0] <= offset <= region.origin[1]
        )
        return list(dict.fromkeys(offsets))

    def spliced_region(self, edited: Extent, value: Extent) -> Region | None:
        """The first region in the range `edited` that the application interpolates, if any.

        A literal that holds nothing but a part of the range `value` counts as interpolated, since
        other code may use it too.
        """
        placed = list(zip(self._starts, self._starts[1:], self.regions, strict=False))
        code_literals = {
            region.literal
            for start, end, region in placed
            if self.text[start : min(end, value[0])].strip()
            or self.text[max(start, value[1]) : end].strip()
        }
        touched = (region for start, end, region in placed if start < edited[1] and edited[0] < end)
        return next((r for r in touched if not (r.literal and r.literal in code_literals)), None)

    @cached_property
    def _starts(self) -> list[int]:
        """The offset at which each region starts, and then the length of them all."""
        starts = [0]
        for region in self.regions:
            starts.append(starts[-1] + len(region.text))
        return starts

    def _regions_in(self, start: int, end: int) -> Iterator[Region]:
        """The parts of regions that give a range of the text; for an empty range, one."""
        starts, count = self._starts, len(self.regions)
        start = min(start, starts[-1])
        first = min(bisect.bisect_right(starts, start) - 1, count - 1)
        last = min(bisect.bisect_left(starts, end, first + 1), count)
        for index in range(first, last):
            skipped = max(start - starts[index], 0)
            yield self.regions[index].sliced(skipped, max(end - starts[index], skipped))

    def _insertion_after(self, offset: int, text: str) -> tuple[Source, Span, str] | None:
        """The file edit that inserts text right after the character before `offset`."""
        (region,) = self._regions_in(offset - 1, offset)
        escaped = region.literal.escape(text) if region.literal else None
        at = region.file.span((region.origin[1], region.origin[1]))
        return None if escaped is None else (region.file, at, escaped)
