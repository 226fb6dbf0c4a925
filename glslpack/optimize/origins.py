"""Finds where the tokens of minified text came from, lazily.

Inlining mixes the nodes of several declarations, so the `offset` of the optimiser's nodes counts
through the expanded text of all parts, as if they were one.
"""

import bisect
from collections.abc import Iterator, Mapping, Sequence, Set

from glslpack.link.bundle import BundlePart, Origin
from glslpack.syntax import tree
from glslpack.syntax.cached import cached_property
from glslpack.syntax.macros import Expansion
from glslpack.syntax.origins import LineIndex
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.printer import to_tokens, token_offsets
from glslpack.syntax.records import record
from glslpack.syntax.tokens import TOKEN, blank_comments


@record
class ExpandedCode:
    """A run of code with its macros expanded, and its map back to the source."""

    start: int
    """The offset of its expanded text."""
    expansion: Expansion
    pieces: Sequence[tuple[int, BundlePart]]
    """The pieces that the code was made from, as (first bundle line, piece)."""

    @cached_property
    def _lines(self) -> LineIndex:
        return LineIndex(self.expansion.original, self.pieces[0][0])

    def origin(self, offset: int) -> Origin:
        """The origin of the token at an offset. A token of a macro's body maps to its call."""
        token = TOKEN.search(self.expansion.text, offset - self.start)
        assert token is not None
        start, end = self.expansion.origins.origin(*token.span())
        (placed, first), (closing, last) = self._piece_at(start), self._piece_at(end - 1)
        end = last + 1 if closing is placed else len(placed.piece.text.rstrip())
        return placed.inclusion, placed.span((first, end))

    def _piece_at(self, offset: int) -> tuple[BundlePart, int]:
        line, column = self._lines.position(offset)
        first_line, placed = self.pieces[bisect.bisect(self.pieces, line, key=lambda p: p[0]) - 1]
        return placed, placed.piece.offset(line - first_line + 1, column)


def tree_origins(
    nodes: Sequence[tree.Node],
    names: Mapping[str, str],
    expansions: Sequence[ExpandedCode],
    wanted: slice = slice(None),
) -> Iterator[Origin]:
    """The origins of the `wanted` tokens that these nodes print as, once renamed by `names`."""
    with deep_recursion():
        printed = [*zip(to_tokens(*nodes), token_offsets(*nodes), strict=True)]
    for word, offset in printed[wanted]:
        # A whole layout qualifier is one word to the printer.
        yield from [_origin(offset, expansions)] * len(TOKEN.findall(names.get(word, word)))


def number_origins(
    number: str, nodes: Sequence[tree.Node], expansions: Sequence[ExpandedCode]
) -> list[Origin]:
    """The origins of the four tokens of `#define NAME number`: all are the number's first use."""
    with deep_recursion():
        offset = token_offsets(*nodes)[to_tokens(*nodes).index(number)]
    return [_origin(offset, expansions)] * 4


def _origin(offset: int, expansions: Sequence[ExpandedCode]) -> Origin:
    index = bisect.bisect(expansions, offset, key=lambda code: code.start) - 1
    return expansions[index].origin(offset)


def text_origins(text: str, placed: BundlePart, dropped: Set[str]) -> list[Origin]:
    """The origin of each token of `text`, which respells a piece without its `dropped` tokens."""
    source, count = placed.piece.text, len(TOKEN.findall(blank_comments(text)))
    kept = [
        (extent, origin)
        for extent, origin in placed.tokens()
        if source[slice(*extent)].replace("\\\n", "") not in dropped
    ]
    if len(kept) == count:
        return [origin for _, origin in kept]
    # The text was reworded, as `#if defined(A)` is to `#ifdef A`.
    return [(placed.inclusion, placed.span((kept[0][0][0], kept[-1][0][1])))] * count
