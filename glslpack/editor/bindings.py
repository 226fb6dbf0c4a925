"""What a rename must prove: every name still means the declaration that it meant."""

import itertools
from collections.abc import Hashable, Iterator, Set

from glslpack.editor.branches import branch_choices, with_verdicts
from glslpack.editor.index import ShaderIndex
from glslpack.project.proof import Program, refusal
from glslpack.semantics.analysis import Analysis
from glslpack.syntax import tree
from glslpack.syntax.tokens import TOKEN, is_name
from glslpack.syntax.unit import UnitItem


class _Pairing:
    """A one-to-one relation between things before an edit and things after it."""

    def __init__(self) -> None:
        self._later: dict[Hashable, Hashable] = {}
        self._earlier: dict[Hashable, Hashable] = {}

    def holds(self, old: Hashable, new: Hashable) -> bool:
        """Pairs two things. False if either has been paired with another."""
        return self._later.setdefault(old, new) == new and self._earlier.setdefault(new, old) == old


class _ChangeError(Exception):
    """An edit changes what code means. The argument is the line of the bundle, if one is known."""


def keeps_bindings(old_name: str, new_name: str, before: Program, after: Program) -> None:
    """The claim that a program differs only in the spelling of a name, in every branch."""
    between_stages = _Pairing()
    for old, new in zip(map(ShaderIndex, before), map(ShaderIndex, after), strict=True):
        try:
            _compare_branches(old, new, {old_name, new_name}, between_stages)
        except _ChangeError as error:
            place = old.bundle.place(*error.args) if error.args else old.shader.job.name
            is_taken = old.bundle.mentions(new_name)
            clash = f"'{new_name}' already means something else, and " * is_taken
            raise refusal(f"{clash}the code at {place} would change") from None


def _compare_branches(
    old: ShaderIndex, new: ShaderIndex, names: Set[str], between_stages: _Pairing
) -> None:
    first, second = old.bundle, new.bundle
    if old.shader.host.name != new.shader.host.name or len(first.parts) != len(second.parts):
        raise _ChangeError
    pairs = enumerate(zip(first.parts, second.parts, strict=True))
    changed = {index for index, (a, b) in pairs if a.piece.text != b.piece.text}
    _compare(old, new, names, between_stages)
    for verdicts in branch_choices(first, changed, names):
        earlier = ShaderIndex(old.shader, with_verdicts(first, verdicts))
        later = ShaderIndex(new.shader, with_verdicts(second, verdicts))
        _compare(earlier, later, names, between_stages)


def _compare(old: ShaderIndex, new: ShaderIndex, names: Set[str], between: _Pairing) -> None:
    if len(old.items) != len(new.items):
        raise _ChangeError
    items = list(zip(old.items, new.items, strict=True))
    # Keeping modules apart may respell further names.
    respelt = {*names, *(name for pair in items for name in _respelt(*pair))}
    within = _Pairing()
    for earlier, later in items:
        if respelt.isdisjoint(earlier.declaration.names):
            continue
        first, second = old.resolve(earlier), new.resolve(later)
        if [*map(type, first.walk())] != [*map(type, second.walk())]:
            raise _ChangeError(earlier.first_line)
        for node, partner in zip(first.walk(), second.walk(), strict=True):
            if getattr(node, "name", "") not in respelt:
                continue
            was, now = _binding(old, node, first.analysis), _binding(new, partner, second.analysis)
            if len(was) != len(now) or not all(
                (between if is_shared else within).holds(a, b)
                for (a, is_shared), (b, _) in zip(was, now, strict=True)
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


def _binding(
    index: ShaderIndex, node: tree.Node, analysis: Analysis
) -> list[tuple[Hashable, bool]]:
    """All that a name is tied to, each with whether the other stages share it."""
    ties: list[tuple[Hashable, bool]] = []
    for definition in index.meanings(node, analysis):
        ties.append((definition if definition.sites else definition.name, False))
        # Two functions must not become overloads of one name.
        if definition.is_global and definition.symbol:
            ties.append((("global", definition.symbol.name), False))
        if shared := index.shared_names.get(definition):
            ties.append((shared, True))
    if analysis.symbol_of(node) in analysis.clashes:
        ties.append(("redefinition", False))
    if isinstance(node, tree.Field) and analysis.type_of(node):
        ties.append(("member or swizzle", False))
    return ties
