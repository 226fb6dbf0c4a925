"""What a rename must prove: every name still means the declaration that it meant."""

import itertools
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import NamedTuple

from glslpack.editor.index import ShaderIndex
from glslpack.link.configurations import covering_pairs, verdicts_of, with_verdicts
from glslpack.project.proof import Program, refusal
from glslpack.semantics.analysis import Analysis
from glslpack.syntax import tree
from glslpack.syntax.tokens import TOKEN, is_name
from glslpack.syntax.unit import UnitItem


class _Resolution(NamedTuple):
    """What a name resolves to at one place."""

    fixed: tuple[str, bool]
    """Its spelling if it is a built-in or a swizzle, and whether it is a redefinition."""
    own: Sequence[Hashable]
    """Its definitions, and the global names that they have."""
    shared: Sequence[Hashable]
    """The names by which other stages know it."""


class _Bijection:
    """A one-to-one relation between things before an edit and things after it."""

    def __init__(self) -> None:
        self._later: dict[Hashable, Hashable] = {}
        self._earlier: dict[Hashable, Hashable] = {}

    def holds(self, before: Sequence[Hashable], after: Sequence[Hashable]) -> bool:
        """Pairs things one by one. False if any has been paired with another."""
        return len(before) == len(after) and all(
            self._later.setdefault(old, new) == new and self._earlier.setdefault(new, old) == old
            for old, new in zip(before, after, strict=True)
        )


class _ChangeError(Exception):
    """An edit changes what code means. The argument is the line of the bundle, if one is known."""


def keeps_meanings(old_name: str, new_name: str, before: Program, after: Program) -> None:
    """The claim that a program differs only in the spelling of a name, in every branch."""
    between_stages = _Bijection()
    for old, new in zip(map(ShaderIndex, before), map(ShaderIndex, after), strict=True):
        if (host := old.shader.host).name != new.shader.host.name:
            other = f"{old.shader.job.name} would be taken for another host's"
            raise refusal(f'{other}; state host = "{host.name}" in the config first')
        try:
            _compare_branches(old, new, {old_name, new_name}, between_stages)
        except _ChangeError as error:
            place = old.bundle.place(*error.args) if error.args else old.shader.job.name
            is_taken = old.bundle.mentions(new_name)
            clash = f"'{new_name}' already means something else, and " * is_taken
            raise refusal(f"{clash}the code at {place} would change") from None


def _compare_branches(
    old: ShaderIndex, new: ShaderIndex, names: Set[str], between_stages: _Bijection
) -> None:
    first, second = old.bundle, new.bundle
    if len(first.parts) != len(second.parts):
        raise _ChangeError
    pairs = enumerate(zip(first.parts, second.parts, strict=True))
    changed = {index for index, (a, b) in pairs if a.piece.text != b.piece.text}
    _compare(old, new, names, between_stages)
    for configuration in covering_pairs(first, changed, names):
        verdicts = verdicts_of(first, configuration)
        earlier = ShaderIndex(old.shader, with_verdicts(first, verdicts))
        later = ShaderIndex(new.shader, with_verdicts(second, verdicts))
        _compare(earlier, later, names, between_stages)


def _compare(old: ShaderIndex, new: ShaderIndex, names: Set[str], between: _Bijection) -> None:
    if len(old.items) != len(new.items):
        raise _ChangeError
    items = list(zip(old.items, new.items, strict=True))
    # Keeping modules apart may respell further names.
    respelt = {*names, *(name for pair in items for name in _respelt(*pair))}
    within = _Bijection()
    for earlier, later in items:
        if respelt.isdisjoint(earlier.declaration.names):
            continue
        first, second = old.resolve(earlier), new.resolve(later)
        if [*map(type, first.walk())] != [*map(type, second.walk())]:
            raise _ChangeError(earlier.first_line)
        for node, partner in zip(first.walk(), second.walk(), strict=True):
            if getattr(node, "name", "") not in respelt:
                continue
            was, now = (
                _resolution(old, node, first.analysis),
                _resolution(new, partner, second.analysis),
            )
            if not (
                was.fixed == now.fixed
                and within.holds(was.own, now.own)
                and between.holds(was.shared, now.shared)
            ):
                raise _ChangeError(earlier.position(node.offset)[0])


def _respelt(earlier: UnitItem, later: UnitItem) -> Iterator[str]:
    """The names in which two items differ. Raises _ChangeError if they differ in more."""
    if (before := earlier.declaration.text) == (after := later.declaration.text):
        return
    for pair in itertools.zip_longest(TOKEN.findall(before), TOKEN.findall(after), fillvalue=""):
        if pair[0] != pair[1]:
            if not all(map(is_name, pair)):
                raise _ChangeError(earlier.first_line)
            yield from pair


def _resolution(index: ShaderIndex, node: tree.Node, analysis: Analysis) -> _Resolution:
    meanings = index.meanings(node, analysis)
    declared = [definition for definition in meanings if definition.sites]
    is_built_in = not declared and (meanings or analysis.type_of(node))
    # Two functions must not become overloads of one name.
    names = [entry.symbol.name for entry in declared if entry.is_global and entry.symbol]
    return _Resolution(
        (
            getattr(node, "name", "") if is_built_in else "",
            analysis.symbol_of(node) in analysis.clashes,
        ),
        [*declared, *names],
        [*filter(None, map(index.shared_names.get, declared))],
    )
