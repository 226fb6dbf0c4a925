"""Places in a bundle's preprocessed code, for what glslang gives only a line or a name."""

import bisect
import functools
import re
from typing import Any, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Fix, Span
from glslpack.link.bundle import Bundle
from glslpack.source.files import Inclusion
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import NAME, TOKEN
from glslpack.syntax.unit import Item


class Place(NamedTuple):
    """Some text on a line of the bundle: at `start` in an item, or else in a directive."""

    bundle: Bundle
    line: int
    text: str = ""
    item: Item | None = None
    start: int = 0

    def diagnostic(self, code: Code, message: str, **details: Any) -> Diagnostic:
        inclusion, where = self._locate()
        return inclusion.diagnostic(where, code, message, **details)

    @property
    def span(self) -> Span:
        inclusion, where = self._locate()
        if isinstance(where, Span):
            return where
        return Span(inclusion.source.name, where, 1, where + 1, 1)

    def insertion(self, title: str, text: str) -> Fix | None:
        """The edit that puts text right after it, unless it came from a macro."""
        span, source = self.span, self._locate()[0].source
        if source.lines[span.line - 1][span.column - 1 : span.end_column - 1] != self.text:
            return None
        return Fix(title, span._replace(column=span.end_column), text)

    def _locate(self) -> tuple[Inclusion, Span | int]:
        """Its file, and there its span or, if the text is not known, its line."""
        bundle = self.bundle
        if self.item:
            return bundle.locate(self.item, (self.start, self.start + len(self.text)))
        if self.text and bundle.parts:
            part = bundle.parts[max(bisect.bisect_right(bundle.first_lines, self.line) - 1, 0)]
            if isinstance(part.piece, Directive) and not part.is_generated:
                return part.inclusion, part.span(part.piece.extent_of(self.text))
        return bundle.origin(self.line)


class Located(NamedTuple):
    """A diagnostic with its place in the bundle, from which hints are worked out."""

    diagnostic: Diagnostic
    place: Place | None


def items_on(line: int, bundle: Bundle) -> list[Item]:
    items = bundle.unit.items
    start = bisect.bisect_left(items, line, key=lambda each: each.last_line)
    end = bisect.bisect_right(items, line, key=lambda each: each.line)
    return [item for item in items[start:end] if item.first_line <= line]


def place_in(item: Item, extent: Extent, bundle: Bundle) -> Place:
    text = item.declaration.text[slice(*extent)]
    return Place(bundle, item.position(extent[0])[0], text, item, extent[0])


def tokens_on(line: int, bundle: Bundle) -> list[Place]:
    """The tokens of a line after macro expansion."""
    found = []
    for item in items_on(line, bundle):
        text, starts = item.declaration.text, _line_starts(item.declaration.text)
        tokens = TOKEN.finditer(text, *starts[line - item.line : line - item.line + 2])
        found += [Place(bundle, line, each[0], item, each.start()) for each in tokens]
    return found


@functools.lru_cache(maxsize=8)
def _line_starts(text: str) -> list[int]:
    return [0, *(each.end() for each in re.finditer("\n", text))]


def occurrences(name: str, item: Item, bundle: Bundle) -> list[Place]:
    starts = (each.start() for each in NAME.finditer(item.declaration.text) if each[0] == name)
    return [Place(bundle, item.position(start)[0], name, item, start) for start in starts]


def definitions(name: str, bundle: Bundle) -> list[Place]:
    """Where a global or a macro of this name is defined, in order."""
    unit = bundle.unit
    found = [each for i in unit.definers.get(name, ()) for each in occurrences(name, i, bundle)[:1]]
    lines = (
        line for each, line in unit.directives if (each.name, each.subject) == ("define", name)
    )
    found += [Place(bundle, line, name) for line in lines]
    return sorted(found, key=lambda each: each.line)
