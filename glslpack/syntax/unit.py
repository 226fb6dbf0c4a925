"""The translation unit: a shader as its compiler sees it when the host injects nothing.

Inactive branches are gone and macros are expanded. Declarations stay text until they are analysed.
"""

import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.language import Version
from glslpack.syntax.macros import Expansion, MacroError, MacroLimitError
from glslpack.syntax.origins import Extent, LineIndex, Position
from glslpack.syntax.outline import Directive, Piece
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import names_in


@dataclass(eq=False, slots=True)
class Item:
    """A declaration at its place: its text starts on `line`, after `indent` characters."""

    declaration: Declaration
    line: int
    indent: int
    last_line: int

    def position(self, offset: int) -> Position:
        """Where an offset in the declaration's text is, after macro expansion."""
        text = self.declaration.text
        if newlines := text.count("\n", 0, offset):
            return self.line + newlines, offset - text.rindex("\n", 0, offset)
        return self.line, self.indent + offset + 1

    @property
    def outward_text(self) -> str:
        """All that its users depend on: a function is without the statements of its body."""
        own = self.declaration
        return own.header + "{}" if own.function and own.has_body else own.text

    @property
    def outward_names(self) -> frozenset[str]:
        own = self.declaration
        return names_in(own.header) if own.function else own.names

    @property
    def first_line(self) -> int:
        text = self.declaration.text
        return self.position(len(text) - len(text.lstrip()))[0]


@dataclass(eq=False)
class _ExpandedLines:
    """Lines in which macros were expanded: from `line` up to `end_line`."""

    line: int
    end_line: int
    expansion: Expansion

    @cached_property
    def _indexes(self) -> tuple[LineIndex, LineIndex]:
        expansion = self.expansion
        return LineIndex(expansion.text, self.line), LineIndex(expansion.original, self.line)

    def origin(self, first: Position, last: Position) -> tuple[Position, Position]:
        after, before = self._indexes
        start, end = self.expansion.origins.origin(after.offset(*first), after.offset(*last) + 1)
        return before.position(start), before.position(max(end - 1, start))


@dataclass(frozen=True, eq=False)
class TranslationUnit:
    """The active declarations and directives of one shader."""

    version: Version
    stage: str
    items: Sequence[Item]
    directives: Sequence[tuple[Directive, int]]
    """The directives that the preprocessor acts on, with their lines."""
    exceeded_limit: tuple[str, int] | None
    """A message and a line, if macro expansion was abandoned."""
    expansions: Sequence[_ExpandedLines] = ()
    predefined: tuple[str, ...] = ()
    bad_calls: Sequence[tuple[MacroError, int, range]] = ()
    """Each macro call that cannot be expanded, its line, and the lines that it left unexpanded."""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(item.declaration.names for item in self.items))

    @cached_property
    def definers(self) -> Mapping[str, list[Item]]:
        """For each global name, the items that declare it."""
        found: dict[str, list[Item]] = {}
        for item in self.items:
            for name in item.declaration.defines:
                found.setdefault(name, []).append(item)
        return found

    @cached_property
    def precisions(self) -> list[Item]:
        """The top-level `precision` statements."""
        items = (item for item in self.items if "precision" in item.declaration.names)
        return [item for item in items if not item.declaration.function]

    def origin(self, item: Item, extent: Extent) -> tuple[Position, Position]:
        """Where the first and last character of a range in an item were before macro expansion."""
        first, last = item.position(extent[0]), item.position(max(extent[1] - 1, extent[0]))
        opening, closing = self._expanded_lines(first), self._expanded_lines(last)
        if opening and opening is closing:
            return opening.origin(first, last)
        return (
            opening.origin(first, first)[0] if opening else first,
            closing.origin(last, last)[1] if closing else last,
        )

    def _expanded_lines(self, at: Position) -> _ExpandedLines | None:
        index = bisect.bisect_right(self.expansions, at[0], key=lambda each: each.line) - 1
        found = self.expansions[index] if index >= 0 else None
        return found if found and at[0] < found.end_line else None


def preprocess(
    pieces: Iterable[Piece], version: Version, stage: str, predefined: Iterable[str] = ()
) -> TranslationUnit:
    """Preprocess a shader. `predefined` names the driver's macros beyond the version's own."""
    predefined = tuple(predefined)
    reader = _Reader(closed_preprocessor(version, predefined))
    exceeded = None
    try:
        for piece in pieces:
            reader.read(piece)
        reader.flush(is_last=True)
    except MacroLimitError as error:
        exceeded = (str(error), reader.expanding_line + error.line)
    return TranslationUnit(
        version,
        stage,
        reader.items,
        reader.directives,
        exceeded,
        reader.expansions,
        predefined,
        reader.bad_calls,
    )


def closed_preprocessor(version: Version, predefined: Iterable[str]) -> Preprocessor:
    """The preprocessor at the start of a shader into which nothing is injected."""
    preprocessor = Preprocessor(is_open=None)
    preprocessor.state_version(version)
    preprocessor.predefine("__FILE__", "0")
    for name in (*predefined, *(["GL_FRAGMENT_PRECISION_HIGH"] if version.es else [])):
        preprocessor.predefine(name, "100" if name in ("VULKAN", "GL_SPIRV") else "1")
    return preprocessor


class _Reader:
    """Expands the active text, and splits it into items."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self.preprocessor = preprocessor
        self.bad_calls: list[tuple[MacroError, int, range]] = []
        self.items: list[Item] = []
        self.directives: list[tuple[Directive, int]] = []
        self.expansions: list[_ExpandedLines] = []
        self.expanding_line = self._line = 1
        # Code waits here until its macro calls are closed, and then its declaration.
        self._unexpanded: list[str] = []
        self._needs_expanding = False
        self._expanded: list[str] = []
        self._expanded_line = 1
        self._parentheses = self._braces = 0

    def read(self, piece: Piece) -> None:
        if not self._unexpanded:
            self.expanding_line = self._line
        _, line, is_live, _ = self.preprocessor.step(piece)
        self._line += (newlines := piece.text.count("\n"))
        text = "\n" * newlines
        if isinstance(piece, Directive):
            self.directives += [(piece, line)] * is_live
        elif is_live and not piece.is_blank:
            text, macros = piece.plain, self.preprocessor.macros
            self._parentheses += text.count("(") - text.count(")")
            if "__LINE__" in piece.names or not macros.keys().isdisjoint(piece.names):
                self._needs_expanding = True
        self._unexpanded.append(text)
        if self._parentheses <= 0:
            self.flush()

    def flush(self, *, is_last: bool = False) -> None:
        text = "".join(self._unexpanded)
        if self._needs_expanding:
            try:
                line = self.preprocessor.line_value(self.expanding_line)
                expansion = self.preprocessor.expander.expansion(text, line)
                self.expansions.append(_ExpandedLines(self.expanding_line, self._line, expansion))
                text = expansion.text
            except MacroLimitError:
                raise
            except MacroError as error:
                lines = range(self.expanding_line, self._line + 1)
                self.bad_calls.append((error, lines.start + error.line, lines))
        self._unexpanded, self._needs_expanding = [], False
        if not self._expanded:
            if not text.strip():
                return
            self._expanded_line = self.expanding_line
        self._expanded.append(text)
        self._braces += text.count("{") - text.count("}")
        if is_last or (self._braces <= 0 and text.rstrip().endswith((";", "}"))):
            self._split(is_last)

    def _split(self, is_last: bool) -> None:
        declarations = split_declarations("".join(self._expanded))
        if declarations and not declarations[-1].is_complete and not is_last:
            return
        line, indent = self._expanded_line, 0
        for declaration in declarations:
            text = declaration.text
            self.items.append(Item(declaration, line, indent, line + text.count("\n")))
            line = self.items[-1].last_line
            indent = len(text) - text.rfind("\n") - 1 if "\n" in text else indent + len(text)
        self._expanded, self._braces = [], 0
