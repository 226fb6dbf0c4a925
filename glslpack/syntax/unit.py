"""A shader as its compiler sees it when the host injects nothing.

Inactive branches are gone and macros are expanded, but declarations stay text until
`TranslationUnit.resolve` is asked for them.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from glslpack.semantics.resolver import Resolver
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.language import Version
from glslpack.syntax.macros import MacroError, MacroLimitError
from glslpack.syntax.outline import CONDITIONALS, Directive, Piece
from glslpack.syntax.parser import ParseError, parse
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import names_in


@dataclass(eq=False, slots=True)
class Item:
    """A declaration at its place: its text starts on `line`, after `indent` characters."""

    declaration: Declaration
    line: int
    indent: int
    last_line: int

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset in the declaration's text."""
        before = self.declaration.text[:offset]
        if "\n" in before:
            return self.line + before.count("\n"), offset - before.rindex("\n")
        return self.line, self.indent + offset + 1

    @property
    def first_line(self) -> int:
        text = self.declaration.text
        return self.position(len(text) - len(text.lstrip()))[0]


@dataclass(frozen=True, eq=False)
class TranslationUnit:
    version: Version
    stage: str
    items: Sequence[Item]
    directives: Sequence[tuple[Directive, int]]
    """The directives that the preprocessor acts on, with their lines."""
    exceeded_limit: tuple[str, int] | None
    """A message and a line, if macro expansion was abandoned."""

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

    def resolve(self, wanted: Iterable[Item]) -> dict[Item, tree.Node]:
        """Parse and resolve some items, reading only the headers of the functions they call.

        Items that do not parse are left out. Trees are shared between programs, so what
        the resolver wrote in them holds only until the next call.
        """
        whole = set(wanted)
        if not whole:
            return {}
        texts = {item: item.declaration.text for item in whole}
        pending = [name for item in whole for name in item.declaration.names]
        seen: set[str] = set()
        while pending:
            if (name := pending.pop()) in seen:
                continue
            seen.add(name)
            for item in self.definers.get(name, ()):
                if item not in texts:
                    declaration = item.declaration
                    is_definition = declaration.function and declaration.has_body
                    texts[item] = declaration.header + "{}" if is_definition else declaration.text
                    pending += names_in(texts[item])
        resolver = Resolver(self.version, self.stage)
        resolved = {}
        for item in self.items:
            is_precision = "precision" in item.declaration.names and not item.declaration.function
            text = texts.get(item, item.declaration.text if is_precision else None)
            if text and (node := _parse_one(text)):
                resolver.resolve(node)
                if item in whole:
                    resolved[item] = node
        return resolved


@functools.lru_cache(maxsize=2048)
def _parse_one(text: str) -> tree.Node | None:
    try:
        nodes = parse(text)
    except ParseError:
        return None
    return nodes[0] if len(nodes) == 1 else None


def preprocess(
    pieces: Iterable[Piece], version: Version, stage: str, predefined: Iterable[str] = ()
) -> TranslationUnit:
    """`predefined` names the driver's macros, beyond those that the version implies."""
    reader = _Reader()
    reader.preprocessor.state_version(version)
    reader.preprocessor.predefine("__FILE__", "0")
    for name in (*predefined, *(["GL_FRAGMENT_PRECISION_HIGH"] if version.es else [])):
        reader.preprocessor.predefine(name, "1")
    exceeded = None
    try:
        for piece in pieces:
            reader.read(piece)
        reader.flush(is_last=True)
    except MacroLimitError as error:
        exceeded = (str(error), reader.expanding_line + error.line)
    return TranslationUnit(version, stage, reader.items, reader.directives, exceeded)


class _Reader:
    def __init__(self) -> None:
        self.preprocessor = Preprocessor(is_open=lambda name: False)
        self.items: list[Item] = []
        self.directives: list[tuple[Directive, int]] = []
        self.expanding_line = self._line = 1
        # Code waits here until its macro calls are closed, and then its declaration.
        self._unexpanded: list[str] = []
        self._needs_expanding = False
        self._expanded: list[str] = []
        self._expanded_line = 1
        self._parentheses = self._braces = 0

    def read(self, piece: Piece) -> None:
        preprocessor = self.preprocessor
        newlines = piece.text.count("\n")
        text = "\n" * newlines
        if isinstance(piece, Directive):
            was_live = preprocessor.live
            if not self._unexpanded:
                self.expanding_line = self._line
            preprocessor.feed(piece, self._line)
            if was_live or (piece.name in CONDITIONALS and preprocessor.live):
                self.directives.append((piece, self._line))
        elif preprocessor.live and not piece.is_blank:
            text = piece.plain
            self._parentheses += text.count("(") - text.count(")")
            if "__LINE__" in piece.names or not preprocessor.macros.keys().isdisjoint(piece.names):
                self._needs_expanding = True
        if not self._unexpanded:
            self.expanding_line = self._line
        self._unexpanded.append(text)
        self._line += newlines
        if self._parentheses <= 0:
            self.flush()

    def flush(self, *, is_last: bool = False) -> None:
        text = "".join(self._unexpanded)
        if self._needs_expanding:
            try:
                line = self.preprocessor.line_value(self.expanding_line)
                text = self.preprocessor.expander.expand(text, line)
            except MacroLimitError:
                raise
            except MacroError:
                pass  # The validator reports it.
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
