"""Checks a whole shader: each declaration, and then the unit as a whole."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import locator
from glslpack.semantics.checks.table import checks_for, triggers_for
from glslpack.semantics.checks.walk import check_item
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.outline import CONDITIONALS, Directive
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import TranslationUnit, UnitItem

# One mistake gives these codes at every use of a name, so only the first use is reported.
_ONCE_PER_NAME = (Code.UNDECLARED, Code.NO_PRECISION, Code.RESERVED_WORD, Code.HIDDEN_BUILTIN)
_ABOUT_DECLARATIONS = (Code.UNDECLARED, Code.NO_OVERLOAD, Code.NO_PRECISION)


@deep_recursion()
def check(shader: ResolvedUnit, *, only_triggered: bool = False) -> list[Fault[Location]]:
    """The faults of a shader, in order.

    With `only_triggered`, declarations that meet no trigger are not parsed. That gives the same
    faults for a shader that glslang accepts, and for any shader outside WebGL.
    """
    if (unit := shader.unit).exceeded_limit:
        return []
    profile, items = shader.profiles.first, shader.items
    if only_triggered:
        items = list(triggers_for(profile).items(unit, items))
    faults = list(_without_garbled(_item_faults(shader, items), unit))
    faults += [fault for run in checks_for(profile)[ResolvedUnit] for fault in run(shader)]
    if only_triggered and profile.is_webgl and any(fault.is_error for fault in faults):
        return check(ResolvedUnit(unit, profile.target))  # One fault may hide or explain another.
    if not all(fault.is_error for fault in faults):
        # Code that never runs deserves no warning.
        running = set(reachable_items(unit, ["main"]))
        faults = [fault for fault in faults if fault.is_error or fault.at.item in running]
    # A place gets one error. A whole-unit check's error comes last, and so wins.
    by_place = {(fault.at, fault.severity): fault for fault in faults}
    return sorted(by_place.values(), key=lambda fault: (fault.at.line, fault.at.extent or (0, 0)))


def _item_faults(shader: ResolvedUnit, items: Sequence[UnitItem]) -> Iterator[Fault[Location]]:
    """The faults of some items, without those that only follow from an earlier fault."""
    poisoned: set[Symbol] = set()
    # The names in code with syntax errors, which that code may have been meant to declare.
    doubtful: set[str] = set()
    reported: set[tuple[Code, str | None]] = set()
    for item in items:
        whole = shader.whole(item)
        for start, end in whole.damaged:
            doubtful |= names_in(item.declaration.text[start:end])
        named = frozenset(poisoned and poisoned.intersection(itertools.chain(*whole.visible)))
        # An #extension inside a function holds from its own line on.
        for lines, profile in shader.profiles.within(item):
            resolved = whole if item.last_line in lines else shader.under(profile, item)
            checked = check_item(resolved, named)
            poisoned |= checked.poisoned
            for fault in checked.faults:
                key = fault.code, fault.symbol
                placed = fault.placed(locator(shader, item, resolved))
                is_doubtful = fault.code in _ABOUT_DECLARATIONS and fault.symbol in doubtful
                if placed.at.line in lines and key not in reported and not is_doubtful:
                    reported.update([key] if fault.code in _ONCE_PER_NAME else [])
                    yield placed


def _without_garbled(
    faults: Iterable[Fault[Location]], unit: TranslationUnit
) -> Iterator[Fault[Location]]:
    """The faults, without those in code that a preprocessor error has garbled."""
    unexpanded = {line for *_, lines in unit.bad_calls for line in lines}
    for fault in faults:
        is_unexpanded = fault.at.line in unexpanded
        if is_unexpanded and (fault.code == Code.SYNTAX or fault.symbol in unit.macros):
            continue
        if fault.code not in (Code.REDEFINED, Code.SYNTAX) or not _has_undecided_branch(unit):
            yield fault


def _has_undecided_branch(unit: TranslationUnit) -> bool:
    """Whether a faulty condition may have left several of its branches in the code."""
    faulty = (step.piece for step in unit.pieces if step.fault)
    return bool(unit.preprocessor.conditionals) or any(
        isinstance(piece, Directive) and piece.name in CONDITIONALS for piece in faulty
    )
