"""The translation unit: a shader as its compiler sees it when the host injects nothing.

Inactive branches are gone and macros are expanded. Declarations stay text until they are analysed.
"""

import bisect
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.syntax.cached import cached_property
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.faults import Location
from glslpack.syntax.language import Version
from glslpack.syntax.macros import Expansion, Macro, MacroError, MacroLimitError
from glslpack.syntax.origins import Extent, LineIndex, Position
from glslpack.syntax.outline import Directive, OutlinePiece
from glslpack.syntax.preprocessor import PreprocessedPiece, Preprocessor
from glslpack.syntax.records import record
from glslpack.syntax.tokens import NAME


@dataclass(eq=False, slots=True)
class UnitItem:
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

    def location(self, extent: Extent) -> Location:
        """The place of a range in the declaration's text."""
        return Location(self.position(extent[0])[0], extent, self)

    def find(self, name: str) -> list[Location]:
        """Each place where a name or a keyword stands in the item."""
        words = NAME.finditer(self.declaration.text) if name in self.declaration.names else ()
        return [self.location(word.span()) for word in words if word[0] == name]

    def covers_line(self, line: int) -> bool:
        """Whether a line is between the item's first token and its last, inclusive."""
        return self.first_line <= line <= self.last_line

    @property
    def first_line(self) -> int:
        """The line of the first token. `line` is earlier if the text starts with blank lines."""
        text = self.declaration.text
        return self.position(len(text) - len(text.lstrip()))[0]


class MacroDefinition(NamedTuple):
    """An active `#define`."""

    macro: Macro
    directive: Directive
    line: int
    end: float
    """The line of the `#undef` or `#define` that ends it; infinite if none does."""

    @property
    def location(self) -> Location:
        return Location(self.line, self.directive.extent_of(self.macro.name))


@dataclass(eq=False, repr=False)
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


@record
class TranslationUnit:
    """The active declarations and directives of one shader."""

    version: Version
    stage: str
    items: Sequence[UnitItem]
    pieces: Sequence[PreprocessedPiece]
    """What the preprocessor made of each piece, active or not."""
    preprocessor: Preprocessor
    """The preprocessor as it was left at the end."""
    exceeded_limit: tuple[str, int] | None
    """A message and a line, if macro expansion was abandoned."""
    expansions: Sequence[_ExpandedLines]
    predefined: frozenset[str]
    """The macros that were defined at the start."""
    bad_calls: Sequence[tuple[MacroError, int, range]]
    """For each macro call that fails: the error, its line, and the lines left unexpanded."""

    @cached_property
    def directives(self) -> list[tuple[Directive, int]]:
        """The directives that the preprocessor acts on, with their lines."""
        active = (step for step in self.pieces if step.is_live)
        return [(step.piece, step.line) for step in active if isinstance(step.piece, Directive)]

    @cached_property
    def macros(self) -> Mapping[str, list[MacroDefinition]]:
        """The definitions of each macro, in order."""
        macros: dict[str, list[MacroDefinition]] = {}
        for directive, line in self.directives:
            if directive.name in ("define", "undef"):
                if earlier := macros.get(directive.subject):
                    earlier[-1] = earlier[-1]._replace(end=min(earlier[-1].end, line))
                if macro := directive.macro:
                    definition = MacroDefinition(macro, directive, line, math.inf)
                    macros.setdefault(macro.name, []).append(definition)
        return macros

    def macros_at(self, line: int) -> dict[str, MacroDefinition]:
        """The macros that are defined on a line, including one that it defines or undefines."""
        definitions = (definition for history in self.macros.values() for definition in history)
        return {d.macro.name: d for d in definitions if d.line <= line <= d.end}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(item.declaration.names for item in self.items))

    @cached_property
    def definers(self) -> Mapping[str, list[UnitItem]]:
        """For each global name, the items that declare it."""
        definers: dict[str, list[UnitItem]] = {}
        for item in self.items:
            for name in item.declaration.defines:
                definers.setdefault(name, []).append(item)
        return definers

    @cached_property
    def precisions(self) -> list[UnitItem]:
        """The top-level `precision` statements."""
        return [item for item in self.items if item.declaration.sets_precision]

    @cached_property
    def prototyped(self) -> set[str]:
        """The functions that have a declaration without a body."""
        declarations = [item.declaration for item in self.items]
        return {decl.function for decl in declarations if decl.function and decl.text[-1] == ";"}

    def items_with(self, name: str) -> list[UnitItem]:
        """The items in which a name or a keyword stands."""
        items = self.items if name in self.names else ()
        return [item for item in items if name in item.declaration.names]

    def origin(self, item: UnitItem, extent: Extent) -> tuple[Position, Position]:
        """The positions, before macro expansion, of the first and last character of a range."""
        first, last = item.position(extent[0]), item.position(max(extent[1] - 1, extent[0]))
        opening, closing = self._expanded_lines(first), self._expanded_lines(last)
        if opening and opening is closing:
            return opening.origin(first, last)
        return (
            opening.origin(first, first)[0] if opening else first,
            closing.origin(last, last)[1] if closing else last,
        )

    def _expanded_lines(self, at: Position) -> _ExpandedLines | None:
        index = bisect.bisect_right(self.expansions, at[0], key=lambda lines: lines.line) - 1
        expanded = self.expansions[index] if index >= 0 else None
        return expanded if expanded and at[0] < expanded.end_line else None


def preprocess(
    pieces: Iterable[OutlinePiece], version: Version, stage: str, predefined: Iterable[str] = ()
) -> TranslationUnit:
    """Preprocess a shader. `predefined` names the driver's macros beyond the version's own."""
    preprocessor = Preprocessor(is_open=None)
    preprocessor.set_version(version)
    preprocessor.predefine("__FILE__", "0")
    for name in (*predefined, *(["GL_FRAGMENT_PRECISION_HIGH"] if version.es else [])):
        preprocessor.predefine(name, "100" if name in ("VULKAN", "GL_SPIRV") else "1")
    at_start, reader = frozenset(preprocessor.macros), _UnitReader(preprocessor)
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
        reader.pieces,
        preprocessor,
        exceeded,
        reader.expansions,
        at_start,
        reader.bad_calls,
    )


class _UnitReader:
    """Expands the active text, and splits it into items."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self.preprocessor = preprocessor
        self.bad_calls: list[tuple[MacroError, int, range]] = []
        self.items: list[UnitItem] = []
        self.pieces: list[PreprocessedPiece] = []
        self.expansions: list[_ExpandedLines] = []
        self.expanding_line = self._line = 1
        # Code waits in `_unexpanded` until its macro calls are closed, and then in `_expanded`
        # until its declaration ends.
        self._unexpanded: list[str] = []
        self._needs_expanding = False
        self._expanded: list[str] = []
        self._expanded_line = 1
        self._parentheses = self._braces = 0

    def read(self, piece: OutlinePiece) -> None:
        if not self._unexpanded:
            self.expanding_line = self._line
        self.pieces.append(step := self.preprocessor.step(piece))
        newlines = self.preprocessor.line - self._line
        self._line += newlines
        if step.is_live and not isinstance(piece, Directive) and not piece.is_blank:
            text, macros = piece.plain, self.preprocessor.macros
            self._parentheses += piece.open_parentheses
            if "__LINE__" in piece.names or not macros.keys().isdisjoint(piece.names):
                self._needs_expanding = True
        elif self._unexpanded or self._expanded:
            text = "\n" * newlines
        else:
            return  # No declaration is under way, so nothing needs these lines.
        self._unexpanded.append(text)
        if self._parentheses <= 0:
            self.flush()

    def flush(self, *, is_last: bool = False) -> None:
        """Expands the waiting code, and splits it into items if it ends a declaration."""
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
            text, newlines = declaration.text, declaration.newlines
            self.items.append(UnitItem(declaration, line, indent, line + newlines))
            line += newlines
            indent = len(text) - text.rfind("\n") - 1 if newlines else indent + len(text)
        self._expanded, self._braces = [], 0


def join_split_functions(items: Sequence[UnitItem]) -> list[UnitItem]:
    """The items, with each that has a surplus `}` joined to the function before it."""
    joined: list[UnitItem] = []
    for item in items:
        text = item.declaration.text
        joined.append(item)
        if not item.declaration.function and "}" in text and text.count("}") > text.count("{"):
            earlier = range(len(joined) - 2, -1, -1)
            start = next((i for i in earlier if joined[i].declaration.function), 0)
            joined[start:] = [_joined(joined[start:])]
    return joined


def _joined(items: Sequence[UnitItem]) -> UnitItem:
    """Joins items into one, in which all the text keeps its line and column."""
    first, texts = items[0], [items[0].declaration.text]
    for before, item in itertools.pairwise(items):
        if lines := item.line - before.last_line:
            texts.append("\n" * lines + " " * item.indent)
        texts.append(item.declaration.text)
    return UnitItem(Declaration("".join(texts)), first.line, first.indent, items[-1].last_line)
