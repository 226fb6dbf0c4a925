"""A bundle: pieces of source in their final order, each knowing where it came from."""

import bisect
import itertools
import math
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Span
from glslpack.link.branches import Branches
from glslpack.source.files import Inclusion, Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.language import ES_100, Version, parse_version
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent, LineIndex, OffsetMap, Position, Segment, edit
from glslpack.syntax.outline import (
    CONDITIONALS,
    CodeLines,
    Directive,
    OutlinePiece,
    directive,
    outline,
)
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.records import record
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import TOKEN, join_continued_lines
from glslpack.syntax.unit import TranslationUnit, UnitItem, preprocess

MAX_BUNDLE_BYTES = 16 * 2**20
GENERATED_PREFIX = "GLSLPACK_"
TESTS = ("if", "ifdef", "ifndef", "elif")
"""The directives that have a condition."""

Origin = tuple[Inclusion, Span]
"""A range in a user's file, with the includes that led to that file."""

# Entries that share a chunk slice it alike, and so share what each slice has cached.
_shared_lines = memo(maxsize=4096)(CodeLines)


class BundlePart(NamedTuple):
    """A piece of source in a bundle. It starts at line `piece.line` of `inclusion.source`."""

    piece: OutlinePiece
    inclusion: Inclusion
    is_live: bool = True
    """False in a branch that is certainly skipped."""
    depth: int = 0
    """How many brackets are open where it starts."""
    is_generated: bool = False
    """Whether glslpack or the host wrote the text. All of it then maps to `piece.line`."""
    origins: OffsetMap | None = None
    """Maps the piece's text to the source's. None if the piece is whole, unchanged lines."""
    token_origins: Callable[[], Sequence[Origin]] | None = None
    """For minified text, which mixes files: returns the origin of each token."""
    branches: Branches = ()
    """The branches of open conditions that the part stands in. Generated text has none."""

    def sliced(self, start: int, end: int) -> "BundlePart":
        """A range of its text, as a piece of code or comment that keeps its place in the map."""
        old = self.piece
        piece = _shared_lines(old.text[start:end], old.line + old.text.count("\n", 0, start))
        if self.origins is None and (not start or old.text[start - 1] == "\n"):
            return self._replace(piece=piece)
        copied = Segment(0, end - start, (start, end), True)
        return self._replace(piece=piece, origins=OffsetMap([copied], self._origins()))

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> "BundlePart":
        """A copy with each (start, end) range replaced. New text maps to the range it replaces."""
        old = self.piece
        text, segments = edit(old.text, edits)
        new: OutlinePiece = CodeLines(text, old.line)
        if isinstance(old, Directive):
            new = replace(directive(text, old.line), guard=old.guard)
        origins = OffsetMap(segments, self._origins())
        return self._replace(piece=new, origins=origins, token_origins=None)

    def blanked(self) -> "BundlePart":
        """A copy that keeps only the line ends of the text."""
        return self._replace(piece=CodeLines("\n" * self.piece.text.count("\n"), self.piece.line))

    def span(self, extent: Extent) -> Span:
        """Where a range of its text is in the user's file. Generated text is its whole line."""
        source = self.inclusion.source
        if self.is_generated:
            line = min(self.piece.line, len(source.lines))
            return source.span((0, len(source.lines[line - 1])), line)
        return source.span(self._origins().origin(*extent))

    def tokens(self) -> Iterator[tuple[Extent, Origin]]:
        """The range of each token in its text, and where that token came from."""
        piece = self.piece
        code = join_continued_lines(piece.masked)
        lines = LineIndex(code)

        def unjoined(token: re.Match[str]) -> Extent:
            first, last = lines.position(token.start()), lines.position(token.end() - 1)
            return piece.offset(*first), piece.offset(*last) + 1

        extents = map(unjoined, TOKEN.finditer(code))
        if self.token_origins:
            return zip(extents, self.token_origins(), strict=False)
        return ((extent, (self.inclusion, self.span(extent))) for extent in extents)

    def _origins(self) -> OffsetMap:
        start = self.inclusion.source.line_index.offset(self.piece.line)
        length = len(self.piece.text)
        return self.origins or OffsetMap([Segment(0, length, (start, start + length), True)])


def generated(text: str, inclusion: Inclusion, line: int = 1) -> list[BundlePart]:
    """The parts for text that no source has. They map to one line of `inclusion`."""
    return [
        BundlePart(replace(piece, line=line), inclusion, is_generated=True)
        for piece in outline(text)
    ]


@record
class Bundle:
    """An entry with its includes expanded, and the map from its text to the user's files."""

    entry: Inclusion
    stage: str
    parts: tuple[BundlePart, ...]
    closed_macros: frozenset[str] = frozenset()
    """The macros that overrides have settled, so that no host can inject them."""
    sources: tuple[Source, ...] = ()
    """The entry, then every chunk that was read."""
    lookups: Mapping[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    """For each (`lookup_target`, including file), the paths that were tried."""
    manifests: tuple[str, ...] = ()
    """The path of each package.json that may affect the result, whether or not it exists."""
    driver_macros: frozenset[str] = frozenset()
    """The `GL_*` macros that `unit` takes as defined."""
    written_names: Mapping[str, str] = field(default_factory=dict)
    """For each name that was generated to keep modules apart, the name in the source."""
    has_host_precision: bool = False
    """Whether a host states default precisions above the bundle."""
    has_open_version: bool = False
    """Whether a host may rewrite `#version`, so that `__VERSION__` and `GL_ES` are open."""

    @cached_property
    def text(self) -> str:
        return "".join([part.piece.text for part in self.parts])

    @cached_property
    def stated_version(self) -> Version | None:
        first = self.parts[0].piece if self.parts else None
        if isinstance(first, Directive) and first.name == "version":
            return parse_version(first.argument)
        return None

    @property
    def version(self) -> Version:
        return self.stated_version or ES_100

    @cached_property
    def unit(self) -> TranslationUnit:
        """The shader as it compiles when nothing is injected."""
        pieces = (part.piece for part in self.parts)
        return preprocess(pieces, self.version, self.stage, self.driver_macros)

    @cached_property
    def code_names(self) -> frozenset[str]:
        """Every name in the code, in any branch."""
        pieces = (part.piece for part in self.parts)
        return frozenset().union(*(piece.names for piece in pieces if isinstance(piece, CodeLines)))

    @cached_property
    def tested_names(self) -> frozenset[str]:
        """Every name in a condition, in any branch."""
        return frozenset().union(*(test.names for test, _ in self.directives(*TESTS)))

    @cached_property
    def defined_macros(self) -> frozenset[str]:
        """The macros that any branch defines."""
        return frozenset(define.subject for define, _ in self.directives("define"))

    @cached_property
    def first_lines(self) -> list[int]:
        """The bundle line on which each part starts."""
        heights = (part.piece.text.count("\n") for part in self.parts[:-1])
        return list(itertools.accumulate(heights, initial=1))

    def directives(self, *names: str) -> Iterable[tuple[Directive, BundlePart]]:
        """The directives with one of these names or, with none given, all of them."""
        for part in self.parts:
            if isinstance(part.piece, Directive) and (not names or part.piece.name in names):
                yield part.piece, part

    def mentions(self, name: str) -> bool:
        """Whether the name is in any code or directive."""
        return any(name in part.piece.names for part in self.parts)

    def declares(
        self, name: str, kinds: Container[str] = ("variable", "function", "struct")
    ) -> bool:
        """Whether any code declares the name, even code that is inactive or broken."""
        pieces = (part.piece for part in self.parts if name in part.piece.names)
        found = (declarations_in(piece.plain) for piece in pieces if isinstance(piece, CodeLines))
        return any(at.name == name and at.declares in kinds for at in itertools.chain(*found))

    def origin(self, line: int) -> tuple[Inclusion, int]:
        """The file and line that a line of the bundle came from."""
        if not self.parts:
            return self.entry, 1
        part, first_line = self.part_on(line)
        return part.inclusion, part.piece.line + (0 if part.is_generated else line - first_line)

    def part_on(self, line: int) -> tuple[BundlePart, int]:
        """The part that holds a line of the bundle, and the line on which it starts."""
        index = max(bisect.bisect_right(self.first_lines, line) - 1, 0)
        return self.parts[index], self.first_lines[index]

    def items_where(self, is_wanted: Callable[[BundlePart], bool]) -> list[UnitItem]:
        """The items of `unit` that have code from a wanted part."""
        code = [i for i, part in enumerate(self.parts) if not isinstance(part.piece, Directive)]
        wanted = [i for i in code if is_wanted(self.parts[i])]
        if len(wanted) == len(code):
            return [*self.unit.items]
        starts = [*self.first_lines, math.inf]
        ends = [starts[index + 1] for index in wanted]
        following = ((item, bisect.bisect(ends, item.first_line)) for item in self.unit.items)
        return [i for i, at in following if at < len(wanted) and starts[wanted[at]] <= i.last_line]

    def place(self, line: int) -> str:
        """The `file:line` that a line of the bundle came from."""
        inclusion, source_line = self.origin(line)
        return inclusion.source.place(source_line)

    def diagnostic(self, line: int, code: Code, message: str, **details: Any) -> Diagnostic:
        """A diagnostic for a line of the bundle; `details` are those of `Inclusion.diagnostic`."""
        inclusion, source_line = self.origin(line)
        return inclusion.diagnostic(source_line, code, message, **details)

    def locate(self, item: UnitItem, extent: Extent) -> Origin:
        """Where a range in one of `unit.items` is in the user's files.

        A range that ends in another file is cut to the piece in which it starts, and one in
        minified text to its first token.
        """
        (part, start), (last_part, last) = map(self._part_at, self.unit.origin(item, extent))
        for (_, end), origin in part.tokens() if part.token_origins else ():
            if end > start:
                return origin
        if last_part is part:
            return part.inclusion, part.span((start, last + 1))
        span = part.span((start, len(part.piece.text.rstrip())))
        if last_part.inclusion is part.inclusion:
            span = Span(*span[:3], *last_part.span((last, last + 1)).end)
        return part.inclusion, span

    def mappings(self) -> Iterator[tuple[int, Span]]:
        """The offset in `text` of each token, in order, with its range in the user's files."""
        offset = 0
        for part in self.parts:
            yield from ((offset + start, span) for (start, _), (_, span) in part.tokens())
            offset += len(part.piece.text)

    def _part_at(self, position: Position) -> tuple[BundlePart, int]:
        """The part that holds a position which the preprocessor saw, and the offset in its text."""
        part, first_line = self.part_on(position[0])
        return part, part.piece.offset(position[0] - first_line + 1, position[1])

    def edited(self, edits: Mapping[int, Iterable[tuple[int, int, str]]]) -> "Bundle":
        """A copy with ranges replaced in some of its parts, which are given by index."""
        parts = (part.edited(edits[i]) if i in edits else part for i, part in enumerate(self.parts))
        return self.with_parts(parts) if edits else self

    def with_preamble(self, parts: Iterable[BundlePart]) -> "Bundle":
        """A copy with these parts at the top, below `#version`."""
        start = int(self.stated_version is not None)
        return self.with_parts([*self.parts[:start], *parts, *self.parts[start:]])

    def with_all_branches(self) -> "Bundle":
        """A copy in which every open branch is taken. Each line keeps its number."""
        return self.with_parts(
            part
            if part.is_live and getattr(part.piece, "name", "") not in CONDITIONALS
            else part.blanked()
            for part in self.parts
        )

    def with_parts(self, parts: Iterable[BundlePart]) -> "Bundle":
        return replace(self, parts=tuple(parts))


def open_world(closed: frozenset[str], version: Version | None) -> Preprocessor:
    """A preprocessor for which a host may inject any macro but the closed ones."""
    preprocessor = Preprocessor(lambda name: name not in closed)
    if version:
        preprocessor.set_version(version)
    return preprocessor
