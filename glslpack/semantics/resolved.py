"""Resolves the items of a translation unit on request, with only the items that they depend on.

An item's result depends only on its text, its profile and the earlier symbols that it names. The
result is memoised with the symbols that it declares, so entries that share a chunk share those too.
"""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import builtin_type, version_has_function
from glslpack.semantics.extensions import ProfilesByLine
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolver import Resolver, Scope
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import ParseError, deep_recursion, parse_expression, parse_leniently
from glslpack.syntax.records import record
from glslpack.syntax.tokens import TOKEN, names_in
from glslpack.syntax.unit import TranslationUnit, UnitItem, join_split_functions

_Precisions = frozenset[tuple[str, str]]
_Value = TypeVar("_Value")


@record
class ResolvedItem:
    """A declaration's trees, with their types and symbols. It is shared: never change it."""

    declaration: Declaration
    nodes: Sequence[tree.Node]
    """Exactly one tree, unless the code has syntax errors."""
    faults: Sequence[Fault[Extent]]
    """The syntax errors."""
    damaged: Sequence[Extent]
    """The code around the syntax errors, whose tree may not be what its author meant."""
    analysis: Analysis
    visible: frozenset[tuple[Symbol, ...]]
    """The symbols of the earlier globals that the item names."""
    declared: Scope
    """The globals that the item declares. A function comes with its earlier overloads."""
    precisions: Mapping[str, str]
    """The default precisions after the item."""

    def walk(self) -> Iterator[tree.Node]:
        return itertools.chain.from_iterable(map(tree.walk, self.nodes))

    def free_names(self) -> set[str]:
        """The item's undeclared names, and each called function with no matching overload yet."""
        analysis, names = self.analysis, set()
        version = analysis.library.profile.version
        for node in self.walk():
            if isinstance(node, tree.Call):
                if not analysis.targets_of(node) and not version_has_function(version, node.name):
                    names.add(node.name)
            elif isinstance(node, tree.Name | tree.TypeName) and analysis.symbol_of(node) is None:
                names.add(node.name)
        return {name for name in names if not (builtin_type(name) or name.startswith("gl_"))}


class _History(Generic[_Value]):
    """The successive values of something, by the position of the item that sets each."""

    def __init__(self) -> None:
        self.positions: list[int] = []
        self._values: list[_Value] = []

    def add(self, position: int, value: _Value) -> None:
        index = bisect.bisect(self.positions, position)
        self.positions.insert(index, position)
        self._values.insert(index, value)

    def before(self, position: int) -> _Value | None:
        index = bisect.bisect_left(self.positions, position)
        return self._values[index - 1] if index else None


class ResolvedUnit:
    """A translation unit whose items are parsed and resolved when they are asked for."""

    def __init__(self, unit: TranslationUnit, target: str = "") -> None:
        self.unit, self.profiles = unit, ProfilesByLine(unit, target)
        self.items = join_split_functions(unit.items)
        """The unit's items. The parts of a function that a surplus `}` has split are joined."""
        self._positions = {item: position for position, item in enumerate(self.items)}
        self._stubs: dict[UnitItem, ResolvedItem] = {}
        self._whole: dict[UnitItem, ResolvedItem] = {}
        self._globals: dict[str, _History[tuple[Symbol, ...]]] = {}
        self._precisions: _History[_Precisions] = _History()
        self._first_unresolved = 0
        references = (item.declaration for item in unit.items_with("buffer_reference"))
        self._declared_ahead = frozenset(
            name for reference in references if not reference.has_body for name in reference.defines
        )
        """Forward-declared `buffer_reference` types. An item may use one without naming it."""

    @property
    def last_profile(self) -> Profile:
        """The profile at the end of the unit, after all its `#extension` lines."""
        return self.profiles.at(self.items[-1].last_line if self.items else 1)

    def whole(self, item: UnitItem) -> ResolvedItem:
        """Resolves all of an item, and only the headers of the functions that it calls."""
        if item not in self._whole:
            self._resolve_dependencies(item.declaration.names, self._positions[item])
            self._whole[item] = self.under(self.profiles.at(item.last_line), item)
            self._register(item, self._whole[item])
        return self._whole[item]

    def stub(self, item: UnitItem) -> ResolvedItem:
        """Resolves what later items see of an item. A function's body may be left empty."""
        if item not in self._stubs:
            self._resolve_dependencies(item.declaration.stub.names, self._positions[item])
            self._resolve_stub(item)
        return self._stubs[item]

    def parsed(self, items: Iterable[UnitItem]) -> dict[UnitItem, ResolvedItem]:
        """Resolves the given items, in order, keeping those that parse to exactly one tree."""
        ordered = sorted(self._positions.keys() & items, key=self._positions.__getitem__)
        pairs = ((item, self.whole(item)) for item in ordered)
        return {item: res for item, res in pairs if len(res.nodes) == 1 and not res.faults}

    def under(
        self, profile: Profile, item: UnitItem, part: Declaration | None = None
    ) -> ResolvedItem:
        """Resolves an item, or a `part` of it, under a profile. Resolve its dependencies first."""
        declaration, position = part or item.declaration, self._positions[item]
        visible = frozenset(self._visible(declaration.names, position).values())
        return _resolve(declaration, profile, visible, self._precisions.before(position))

    def expression(self, text: str) -> tuple[tree.Expression, Analysis] | None:
        """Resolves a macro-free expression as if after all items; None if it does not parse."""
        names, end = names_in(text), len(self.items)
        self._resolve_dependencies(names, end)
        return resolve_expression(text, self.profiles.first, self._visible(names, end))

    def location(self, symbol: Symbol) -> Location:
        """Where a global is declared. Its item must have been resolved."""
        items = (self.items[position] for position in self._globals[symbol.name].positions)
        item = next(i for i in items if symbol in self._stubs[i].analysis.declarations)
        return item.location(tree.focus(self._stubs[item].analysis.declarations[symbol]))

    def _with_references(self, names: frozenset[str]) -> frozenset[str]:
        return names | self._declared_ahead if self._declared_ahead else names

    def _visible(self, names: frozenset[str], position: int) -> Scope:
        pairs = (
            (name, self._globals[name].before(position))
            for name in self._globals.keys() & self._with_references(names)
        )
        return {name: symbols for name, symbols in pairs if symbols}

    def _resolve_dependencies(self, names: frozenset[str], position: int) -> None:
        """Resolves the stubs before a position that declare these names, and all that they use."""
        if position <= self._first_unresolved:
            return
        definers, positions = self.unit.definers, self._positions
        needed: set[UnitItem] = set()
        pending = [(self.unit.precisions, self._with_references(names), position)]
        while pending:
            items, names, position = pending.pop()
            for item in itertools.chain(items, *map(definers.__getitem__, definers.keys() & names)):
                is_earlier = positions.get(item, position) < position
                if is_earlier and item not in needed and item not in self._stubs:
                    needed.add(item)
                    pending.append(([], item.declaration.stub.names, positions[item]))
        for item in sorted(needed, key=positions.__getitem__):
            self._resolve_stub(item)

    def _resolve_stub(self, item: UnitItem) -> None:
        self._register(
            item, self.under(self.profiles.at(item.last_line), item, item.declaration.stub)
        )

    def _register(self, item: UnitItem, resolved: ResolvedItem) -> None:
        """Makes the globals and precisions that an item declares visible to later items."""
        if self._stubs.setdefault(item, resolved) is not resolved:
            return
        position = self._positions[item]
        for name, symbols in resolved.declared.items():
            self._globals.setdefault(name, _History()).add(position, symbols)
        if "precision" in item.declaration.names and resolved.precisions:
            self._precisions.add(position, frozenset(resolved.precisions.items()))
        self._first_unresolved += position == self._first_unresolved


def resolve_expression(
    text: str, profile: Profile, visible: Mapping[str, tuple[Symbol, ...]]
) -> tuple[tree.Expression, Analysis] | None:
    """The tree and the analysis of a macro-free expression; None if it does not parse."""
    try:
        node = parse_expression(text)
    except ParseError:
        return None
    resolver = Resolver(library(profile), visible)
    resolver.resolve(node)
    return node, resolver.analysis


def value_type(resolved: tuple[tree.Expression, Analysis] | None) -> Type | None:
    """The type of a resolved expression. The bare name of a function or a struct has none."""
    if resolved is None:
        return None
    node, analysis = resolved
    symbol = analysis.symbol_of(node)
    return None if symbol and symbol.kind in ("function", "struct") else analysis.type_of(node)


@memo(maxsize=8192)
@deep_recursion()
def _resolve(
    declaration: Declaration,
    profile: Profile,
    visible: frozenset[tuple[Symbol, ...]],
    precisions: _Precisions | None,
) -> ResolvedItem:
    scope = {symbols[0].name: symbols for symbols in visible}
    resolver = Resolver(library(profile), scope, precisions or ())
    parsed = parse_leniently(declaration.text, _type_names(declaration, scope, profile))
    for node in parsed.nodes:
        resolver.resolve(node)
    declared = {name: own for name, own in resolver.globals.items() if own is not scope.get(name)}
    return ResolvedItem(
        declaration, *parsed, resolver.analysis, visible, declared, resolver.precisions
    )


def _type_names(declaration: Declaration, scope: Scope, profile: Profile) -> frozenset[str]:
    """The names in a declaration that are types."""
    names, builtins = declaration.names, library(profile)
    structs = {name for name, symbols in scope.items() if symbols[0].kind == "struct"}
    if "struct" in names:
        pairs = itertools.pairwise(TOKEN.findall(declaration.text))
        structs |= names & {name for word, name in pairs if word == "struct"} - builtins.keywords
    return (names & builtins.types) | structs
