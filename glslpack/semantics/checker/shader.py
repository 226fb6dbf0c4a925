"""Checks a whole shader: its directives, each declaration, and what holds between declarations."""

from collections.abc import Iterable, Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checker.directives import DirectiveChecker
from glslpack.semantics.checker.faults import Fault, Finding, Location
from glslpack.semantics.checker.regions import regions
from glslpack.semantics.checker.walk import Verdict, judge
from glslpack.semantics.layouts import read_layout
from glslpack.semantics.library import Library, library
from glslpack.syntax.outline import Piece
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.tokens import NAME
from glslpack.syntax.unit import Item, TranslationUnit

# One slip gives these at every use of a name, so only the first is reported.
_ONCE_A_NAME = (Code.UNDECLARED, Code.NO_PRECISION, Code.RESERVED_WORD, Code.HIDDEN_BUILTIN)
_ABOUT_DECLARATIONS = (Code.UNDECLARED, Code.NO_OVERLOAD, Code.NO_PRECISION)


@deep_recursion()
def check(
    unit: TranslationUnit,
    pieces: Iterable[Piece],
    available: frozenset[str],
    target: str = "webgl2",
) -> list[Fault]:
    """The faults of a unit that was made from `pieces`, for a target with these extensions."""
    if unit.exceeded_limit:
        return []
    directives = DirectiveChecker(unit, available)
    directives.run(list(pieces))
    shader = _Shader()
    for item in regions(unit.items):
        # An #extension inside a function holds from its own line on.
        *earlier, last = directives.extensions_in(item)
        for lines, enabled in earlier:
            shader.report(item, library(unit.version, unit.stage, enabled, target), lines)
        shader.add(item, library(unit.version, unit.stage, last[1], target), last[0])
    faults = [*shader.faults, *shader.shared_locations(unit.stage)]
    if directives.has_undecided_branch:
        faults = [each for each in faults if each.code not in (Code.REDEFINED, Code.SYNTAX)]
    # Where macros could not be expanded, the code is not what its author meant.
    unexpanded = {line for *_, lines in unit.bad_calls for line in lines}
    macros = {each.subject for each, _ in unit.directives if each.name == "define"}
    faults = [
        each
        for each in faults
        if each.at.line not in unexpanded or not (each.code == Code.SYNTAX or each.symbol in macros)
    ]
    return sorted([*directives.faults, *_bad_calls(unit), *faults], key=lambda each: each.at[1:])


def _located(item: Item, extent: tuple[int, int]) -> Location:
    return Location(item, item.position(extent[0])[0], extent)


def _bad_calls(unit: TranslationUnit) -> Iterator[Fault]:
    for error, line, _ in unit.bad_calls:
        items = [each for each in unit.items if each.line <= line <= each.last_line] or unit.items
        words = [(i, word) for i in items for word in NAME.finditer(i.declaration.text)]
        # The macro at fault may be one that a macro on this line calls.
        item, word = min(
            words,
            key=lambda each: (
                abs(each[0].position(each[1].start())[0] - line),
                each[1][0] != error.macro,
            ),
        )
        help = "give it one argument for each parameter, between '(' and ')'"
        yield Fault(_located(item, word.span()), Code.PREPROCESSOR, str(error), help, error.macro)


class _Shader:
    """The globals and the faults of the declarations so far."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._globals: dict[str, list[Symbol]] = {}
        self._precisions: frozenset[tuple[str, str]] = frozenset()
        self._places: dict[Symbol, tuple[Item, tuple[int, int]]] = {}
        self._doubtful: set[str] = set()
        self._reported: set[tuple[Code, str | None]] = set()

    def add(self, item: Item, library: Library, lines: range) -> None:
        """Report an item's faults on these lines, and take in what it declares."""
        verdict = self.report(item, library, lines)
        self._globals.update(verdict.globals)
        self._precisions = frozenset(verdict.precisions.items())

    def report(self, item: Item, library: Library, lines: range) -> Verdict:
        named = (self._globals.get(name) for name in item.declaration.names)
        visible = frozenset(tuple(symbols) for symbols in named if symbols)
        verdict = judge(item.declaration.text, library, visible, self._precisions)
        self._places.update((symbol, (item, extent)) for symbol, extent in verdict.places.items())
        self._doubtful |= verdict.doubtful
        for finding in verdict.findings:
            if item.position(finding.extent[0])[0] in lines and self._is_new(finding):
                self.faults.append(self._fault(finding, item))
        return verdict

    def _is_new(self, finding: Finding) -> bool:
        """Whether a finding is more than another sign of an earlier fault."""
        key = finding.code, finding.symbol
        if key in self._reported or (
            finding.code in _ABOUT_DECLARATIONS and finding.symbol in self._doubtful
        ):
            return False
        if finding.code in _ONCE_A_NAME:
            self._reported.add(key)
        return True

    def _fault(self, finding: Finding, item: Item) -> Fault:
        _, code, message, help, symbol, notes, edit, earlier, overloads = finding
        candidates = tuple(
            (f"{each.name}({', '.join(str(p.type) for p in each.parameters)})", self._place(each))
            for each in overloads
        )
        first = self._place(earlier) if earlier in self._places else None
        at = _located(item, finding.extent)
        return Fault(at, code, message, help, symbol, notes, edit, first, "error", candidates)

    def _place(self, symbol: Symbol) -> Location:
        return _located(*self._places[symbol])

    def shared_locations(self, stage: str) -> Iterator[Fault]:
        """The fragment outputs, or vertex inputs, whose locations are already taken."""
        direction = "in" if stage == "vert" else "out"
        taken: list[tuple[range, Symbol]] = []
        for symbol, *_ in self._globals.values():
            if direction not in symbol.qualifiers or not symbol.type:
                continue
            if (start := read_layout(symbol.qualifiers).location) is None:
                continue
            own = range(start, start + ((*symbol.type.sizes, 1)[0] or 1) * symbol.type.columns)
            if other := next((s for r, s in taken if own.start in r or r.start in own), None):
                message = f"'{symbol.name}' has the same location as '{other.name}'"
                help = "give each its own; a matrix takes one for each column"
                yield Fault(
                    self._place(symbol),
                    Code.LAYOUT,
                    message,
                    help,
                    symbol.name,
                    earlier=self._place(other),
                )
            taken.append((own, symbol))
