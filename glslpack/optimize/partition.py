"""Drops decided branches, and splits what is left into top-level parts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from glslpack.link.bundle import GENERATED_PREFIX, Bundle, BundlePart
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.origins import ExpandedCode
from glslpack.optimize.parts import BundleRange, Partition, TopLevelPart, licence_comments
from glslpack.source.files import Inclusion
from glslpack.syntax.declarations import TOP_LEVEL, Nesting, scan_declaration
from glslpack.syntax.macros import MacroError
from glslpack.syntax.outline import CONDITIONALS, OPENERS, CodeLines, Directive
from glslpack.syntax.tokens import COMMENT

_SOLID = re.compile(r"\S")
_REST_OF_LINE = re.compile(r"[ \t]*(?://(?:\\\n|[^\n])*+|(?>/\*[^\n]*?\*/)[ \t]*)?\n")


@dataclass
class _OpenConditional:
    part: TopLevelPart | None
    """None if the conditional lies within a declaration."""
    first_range: int
    before: Nesting
    outcomes: list[Nesting] = field(default_factory=list)
    has_else: bool = False


def split_into_parts(bundle: Bundle, assumptions: Assumptions) -> Partition:
    """Splits a bundle into parts, expanding the macros of each where they are certain."""
    splitter = _Splitter(assumptions, can_cut=not _has_loose_brackets(bundle))
    for placed in bundle.parts:
        splitter.read(placed)
    return splitter.finish()


def split_into_pieces(bundle: Bundle, assumptions: Assumptions) -> Partition:
    """Makes each piece of a bundle an opaque part, with no condition decided."""
    parts = [TopLevelPart(None, [placed.piece]) for placed in bundle.parts]
    _mark_verbatim(parts, assumptions)
    ranges = [
        BundleRange(placed, part, 0) for placed, part in zip(bundle.parts, parts, strict=True)
    ]
    macros = bundle.defined_macros
    return Partition(ranges, parts, macros, frozenset(), macros)


def _mark_verbatim(parts: Sequence[TopLevelPart], assumptions: Assumptions) -> None:
    """Finds the pieces that the host reads, in the parts of one declaration or of a snippet.

    A host's pragma applies to all the code below it. A pragma with a string is always for a host.
    """
    is_below_pragma = False
    pieces = [(part, piece) for part in parts for piece in part.pieces]
    for part, piece in pieces:
        is_pragma = isinstance(piece, Directive) and piece.name == "pragma"
        is_read = is_below_pragma or assumptions.is_verbatim(piece.text)
        is_below_pragma |= is_pragma and is_read
        if is_read or (is_pragma and '"' in piece.masked):
            part.verbatim.append(piece)
            part.expanded = None


def _has_loose_brackets(bundle: Bundle) -> bool:
    """Whether a macro with an unmatched bracket is used, which hides where declarations end."""
    defines = (define for define, placed in bundle.directives("define") if placed.is_live)
    return any(
        define.subject in part.piece.names and part.piece is not define
        for define in defines
        if not _is_balanced(define.argument)
        for part in bundle.parts
    )


def _is_balanced(text: str) -> bool:
    return text.count("{") == text.count("}") and text.count("(") == text.count(")")


class _Splitter:
    """Preprocesses a bundle piece by piece, and gives each range of its live text to a part."""

    def __init__(self, assumptions: Assumptions, can_cut: bool) -> None:
        self._assumptions = assumptions
        self._can_cut = can_cut
        self._preprocessor = assumptions.new_preprocessor()
        self._ranges: list[BundleRange] = []
        self._conditionals: list[_OpenConditional] = []
        self._current: TopLevelPart | None = None
        self._nesting = TOP_LEVEL
        self._unexpanded: list[BundleRange] = []
        self._offset = 1  # Offset 0 marks the nodes that rewrites make.
        self._macro_names: set[str] = set()
        self._own_macros: set[str] = set()
        self._seen_names: set[str] = set()

    def read(self, placed: BundlePart) -> None:
        piece = placed.piece
        if isinstance(piece, Directive) and piece.name not in CONDITIONALS:
            self._expand()
        _, line, is_live, residue, *_ = self._preprocessor.step(piece)
        if residue is not piece and is_live and (notices := licence_comments(piece.text)):
            kept = placed._replace(piece=CodeLines(" ".join(notices) + "\n", piece.line))
            self._ranges.append(BundleRange(kept, None, line))
        if isinstance(residue, CodeLines):
            self._code(placed, residue, line)
        elif residue is not None:
            if residue is not piece:
                placed = placed.edited([(0, len(piece.text), residue.text)])
            self._directive(placed, residue, line)
        self._seen_names |= residue.names if residue else set()

    def finish(self) -> Partition:
        if self._current:
            self._current.is_irregular = True
            self._end_part()
        parts: dict[TopLevelPart, None] = {}
        for placed, part, _ in self._ranges:
            if part:
                part.pieces.append(placed.piece)
                part.is_in_chunk = placed.inclusion.parent is not None
                parts[part] = None
        for part in parts:
            _mark_verbatim([part], self._assumptions)
        tested, own = frozenset(self._preprocessor.open_names), frozenset(self._own_macros)
        return Partition(self._ranges, list(parts), tested | self._macro_names, own, tested)

    @property
    def _condition(self) -> TopLevelPart | None:
        return next((outer.part for outer in reversed(self._conditionals) if outer.part), None)

    @property
    def _is_in_inner_conditional(self) -> bool:
        return bool(self._conditionals) and self._conditionals[-1].part is None

    @property
    def _can_end(self) -> bool:
        return self._can_cut and self._nesting.is_complete and not self._is_in_inner_conditional

    def _directive(self, placed: BundlePart, piece: Directive, line: int) -> None:
        if piece.name in CONDITIONALS:
            return self._conditional(placed, piece, line)
        if piece.name in ("define", "undef"):
            self._note_macro(piece, placed.inclusion)
        part = TopLevelPart(self._condition)
        stands_alone = piece.name in ("define", "undef", "line", "")
        if self._current and (self._is_in_inner_conditional or not stands_alone):
            part = self._current
            part.expanded = None
        self._ranges.append(BundleRange(placed, part, line))

    def _note_macro(self, piece: Directive, at: Inclusion) -> None:
        name = piece.subject
        self._macro_names.add(name)
        if piece.name == "define" and self._assumptions.is_option(piece, at):
            return self._preprocessor.forget_definition(piece)
        is_unconditional = piece.name == "define" and not self._conditionals
        if name.startswith(GENERATED_PREFIX) or (is_unconditional and name not in self._seen_names):
            self._own_macros.add(name)
        if piece.name == "define" and self._assumptions.may_be_replaced(piece):
            self._preprocessor.forget_body(name)

    def _conditional(self, placed: BundlePart, piece: Directive, line: int) -> None:
        if piece.name in OPENERS:
            part = None if self._current else TopLevelPart(self._condition)
            self._conditionals.append(_OpenConditional(part, len(self._ranges), self._nesting))
        conditional = self._conditionals[-1]
        if self._current:
            self._current.expanded = None
            self._absorb(conditional, self._current)
        self._ranges.append(BundleRange(placed, self._current or conditional.part, line))
        if piece.name in OPENERS:
            return
        conditional.outcomes.append(self._nesting)
        conditional.has_else |= piece.name == "else"
        self._nesting = conditional.before
        if piece.name == "endif":
            self._conditionals.pop()
            self._nesting = _after(conditional)
            if self._current and self._can_end:
                self._end_part()

    def _absorb(self, conditional: _OpenConditional, part: TopLevelPart) -> None:
        """Merges a conditional into the declaration within which one of its branches ends."""
        if conditional.part:
            start = conditional.first_range
            self._ranges[start:] = [r._replace(part=part) for r in self._ranges[start:]]
            part.condition, part.is_irregular = conditional.part.condition, True
            conditional.part = None

    def _code(self, placed: BundlePart, code: CodeLines, first_line: int) -> None:
        text, start, line = code.text, 0, first_line

        def take(end: int, part: TopLevelPart | None) -> None:
            nonlocal start, line
            if end <= start:
                return
            sliced = placed.sliced(start, end) if end - start < len(text) else placed
            self._ranges.append(BundleRange(sliced, part, line))
            if part and part is self._current:
                self._unexpanded.append(self._ranges[-1])
            start, line = end, line + text.count("\n", start, end)

        while start < len(text):
            if self._current is None:
                if (begin := _start_of_code(code, start)) > start:
                    for comment in COMMENT.finditer(text, start, begin):
                        if self._assumptions.is_verbatim(comment[0]):
                            rest = _REST_OF_LINE.match(text, comment.end(), begin)
                            take(comment.start(), None)
                            take((rest or comment).end(), TopLevelPart(self._condition))
                    take(begin, None)
                    continue
                self._current = TopLevelPart(self._condition, expanded="")
            end = self._scan(code.masked, start)
            if end is None:
                return take(len(text), self._current)
            rest = _REST_OF_LINE.match(text, end)
            take(rest.end() if rest else end, self._current)
            self._end_part()

    def _scan(self, masked: str, position: int) -> int | None:
        """The end of the current part, if it is in this text."""
        while True:
            end, self._nesting = scan_declaration(masked, position, self._nesting)
            if end is None or self._can_end:
                return end
            position = end

    def _end_part(self) -> None:
        self._expand()
        self._current, self._nesting = None, TOP_LEVEL

    def _expand(self) -> None:
        """Expands the code that has been read, while its macros are still in force."""
        ranges, self._unexpanded = self._unexpanded, []
        part = self._current
        if not ranges or part is None or part.expanded is None:
            return
        text, line = "", ranges[0].line
        for placed, _, start in ranges:
            assert isinstance(placed.piece, CodeLines)
            text += "\n" * (start - line) + placed.piece.plain
            line = start + placed.piece.text.count("\n")
        preprocessor = self._preprocessor
        try:
            first = preprocessor.line_value(ranges[0].line)
            expansion = preprocessor.expander.expansion(text, first)
        except MacroError:
            part.expanded = None
            return
        part.expanded += expansion.text
        pieces = [(r.line, r.placed) for r in ranges]
        part.expansions.append(ExpandedCode(self._offset, expansion, pieces))
        self._offset += len(expansion.text)


def _start_of_code(code: CodeLines, start: int) -> int:
    """Where the comments and blank lines from `start` on give way to code."""
    solid = _SOLID.search(code.masked, start)
    if solid is None:
        return len(code.text)
    line_start = max(code.text.rfind("\n", start, solid.start()) + 1, start)
    return solid.start() if code.text[line_start : solid.start()].strip() else line_start


def _after(conditional: _OpenConditional) -> Nesting:
    """The nesting after `#endif`: that of the branch which opens or closes most braces.

    A brace that only one branch opens must be closed later under an equivalent condition.
    """
    before = conditional.before
    outcomes = conditional.outcomes + [before] * (not conditional.has_else)
    widest = max(outcomes, key=lambda n: (abs(n.braces - before.braces), abs(n.unmatched)))
    return widest._replace(is_complete=all(outcome.is_complete for outcome in outcomes))
