"""Finds the names that must stay, and those that can only be renamed alike everywhere."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.dependencies import is_interface, unmatched_prototypes
from glslpack.optimize.parts import Key, Partition, TopLevelPart, free_names
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import builtin_members, is_reserved
from glslpack.semantics.types import is_swizzle
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.scopes import declared_names, global_uses
from glslpack.syntax.tokens import names_in


@dataclass(frozen=True)
class ReservedNames:
    """The names that cannot be renamed symbol by symbol."""

    fixed: frozenset[str]
    """The names that must stay."""
    shared: frozenset[str] = frozenset()
    """The names in opaque parts, or of uncertain calls, that may all be renamed alike."""
    exclusive: frozenset[str] = frozenset()
    """The shared names that nothing may shadow: macros and types."""
    mentioned: frozenset[str] = frozenset()
    """Every name in opaque parts. No global or member of such a name is renamed on its own."""
    macros: frozenset[str] = frozenset()
    """The names that stay, and that are macros or that a host may make macros."""


def reserve_names(
    parts: Sequence[TopLevelPart],
    partition: Partition,
    assumptions: Assumptions,
    analysis: Analysis,
) -> ReservedNames:
    """Finds the names that the host, another stage or opaque code knows by their spelling."""
    own_macros = partition.own_macros - assumptions.root_names
    fixed = set(assumptions.root_names | (partition.macro_names - own_macros))
    mentioned: set[str] = set()
    declared = set(own_macros)
    exclusive = set(own_macros)
    for part in parts:
        names = part.provided_names
        declared |= names
        fixed.update(names if assumptions.host.keeps_global_names else filter(is_reserved, names))
        if _defines_struct(part):
            exclusive |= names
            declared |= declared_names(part.expanded or part.code)
        if part.condition and not part.is_function:
            # Where the condition leaves a name undeclared, a host may define it.
            fixed |= names - own_macros
        if part.is_clear:
            mentioned.update(_uncertain_calls(part, analysis))
        else:
            mentioned |= _names_in(part)
            fixed |= _fixed_by(part, own_macros, assumptions)
            fixed.update(*(piece.names for piece in part.verbatim))
    fixed |= _interface_names(parts, own_macros)
    fixed.update(builtin_members(name for part in parts for name in part.names))
    fixed |= {name for name in mentioned if is_reserved(name) or is_swizzle(name)}
    in_directives = (name for part in parts if not part.code for name in _names_in(part))
    fixed |= set(in_directives) - declared
    shared = frozenset((mentioned & declared) - fixed)
    injected = {name for part in parts if not part.is_clear for name in _undeclared_in(part)}
    macros = (fixed & partition.macro_names) | (injected - declared) | assumptions.kept
    return ReservedNames(
        frozenset(fixed), shared, shared & exclusive, frozenset(mentioned), frozenset(macros)
    )


def _undeclared_in(part: TopLevelPart) -> set[str]:
    """The names that a part reads as variables, but does not declare."""
    names = global_uses(part.code) - declared_names(part.code)
    return {name for name in names if not is_reserved(name)}


def _defines_struct(part: TopLevelPart) -> bool:
    return "struct" in (code := part.expanded or part.code) and "struct" in names_in(code)


def _names_in(part: TopLevelPart) -> set[str]:
    return {name for piece in part.pieces for name in free_names(piece)}


def _fixed_by(part: TopLevelPart, own_macros: Set[str], assumptions: Assumptions) -> set[str]:
    """The names in an opaque part that the host or the driver may read."""
    if part.is_root and not part.is_function:
        return _names_in(part) - own_macros
    names = set(part.names if part.has_string else ())
    for directive in part.directives:
        if directive.name == "pragma" and directive.subject in assumptions.host.verbatim_pragmas:
            names |= part.names
        elif directive.name in ("pragma", "include", "extension"):
            names |= directive.names
        elif directive.name == "define" and directive.subject not in own_macros:
            # What a host defines in place of a default is likely to name the same things.
            names |= free_names(directive)
            names.update(key for key in part.uses if isinstance(key, str) and not part.code)
    return names


def _uncertain_calls(part: TopLevelPart, analysis: Analysis) -> Iterator[str]:
    """The functions of which a clear part may mean more than one overload."""
    yield from unmatched_prototypes(part, analysis)
    # Only a part that uses two overloads of one name can have such a call.
    overloads = [key.name for key in part.uses if not isinstance(key, str)]
    nodes = part.walk() if len(set(overloads)) < len(overloads) else ()
    calls = (node for node in nodes if isinstance(node, tree.Call))
    yield from (call.name for call in calls if len(analysis.targets_of(call)) > 1)


def _interface_names(parts: Sequence[TopLevelPart], own_macros: Set[str]) -> set[str]:
    """The names that hosts and other stages see, those of structs and their members included."""
    types_and_macros: dict[Key, list[TopLevelPart]] = {}
    for part in parts:
        for key in part.provides if _defines_struct(part) or not part.code else ():
            types_and_macros.setdefault(key, []).append(part)
    roots = [p for p in parts if any(map(is_interface, p.nodes)) or (p.is_root and not p.nodes)]

    def needs(part: TopLevelPart) -> list[TopLevelPart]:
        return [provider for key in part.uses for provider in types_and_macros.pop(key, ())]

    names: set[str] = set()
    for part in reachable(roots, needs):
        if not part.is_clear:
            names |= _names_in(part) - own_macros
        seen = [node for node in part.nodes if is_interface(node)] or part.nodes
        for node in (node for root in seen for node in tree.walk(root)):
            if isinstance(node, tree.Declarator | tree.TypeName | tree.InterfaceBlock):
                names.add(node.name)
    return names
