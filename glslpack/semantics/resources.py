"""Counts the uniform vectors, varyings, attributes, samplers and outputs that a shader needs."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.limits import guarantees
from glslpack.semantics.packing import COLUMNS, Rectangle, rectangle, rows_needed
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, interface_kind
from glslpack.syntax.unit import UnitItem

_Leaves = Counter[tuple[Type, int]]
"""How often each built-in type stands in a variable, with the length of its array."""

# By stage and kind of variable: the limits on its numbers, and on its samplers.
_LIMITED = {
    ("vert", "uniforms"): ("vertex_uniform_vectors", "vertex_samplers"),
    ("vert", "inputs"): ("attributes", ""),
    ("vert", "outputs"): ("varyings", ""),
    ("frag", "uniforms"): ("fragment_uniform_vectors", "fragment_samplers"),
    ("frag", "inputs"): ("varyings", ""),
    ("frag", "outputs"): ("outputs", ""),
}


class InterfaceVariable(NamedTuple):
    """A global that is a uniform outside blocks, an input or an output."""

    symbol: Symbol
    kind: str
    item: UnitItem

    @property
    def components(self) -> int:
        leaves = _leaves(self.symbol.type).items()
        return sum(type.components * length * number for (type, length), number in leaves)


class Usage(NamedTuple):
    """How much of a resource a shader needs, and may have."""

    resource: str
    needed: int
    limit: int
    variables: Sequence[InterfaceVariable]

    @property
    def is_exceeded(self) -> bool:
        return self.needed > self.limit


def interface_variables(shader: ResolvedUnit, kind: str) -> list[InterfaceVariable]:
    """A shader's "uniforms", "inputs" or "outputs"."""
    return _by_kind(shader).get(kind, [])


@memo(maxsize=8)
def _by_kind(shader: ResolvedUnit) -> dict[str, list[InterfaceVariable]]:
    by_kind: dict[str, list[InterfaceVariable]] = {}
    for item in shader.items:
        declaration = item.declaration
        if not (declaration.function or INTERFACE_STORAGE.isdisjoint(declaration.names)):
            for symbol, kind in _declared(shader.whole(item)):
                by_kind.setdefault(kind, []).append(InterfaceVariable(symbol, kind, item))
    return by_kind


@memo(maxsize=8192)
def _declared(resolved: ResolvedItem) -> Sequence[tuple[Symbol, str]]:
    stage = resolved.analysis.library.profile.stage
    is_block = any(isinstance(node, tree.InterfaceBlock) for node in resolved.nodes)
    variables = (found[0] for found in resolved.declared.values() if found[0].kind == "variable")
    pairs = ((symbol, interface_kind(symbol.qualifiers, stage)) for symbol in variables)
    return [(s, kind) for s, kind in pairs if kind and not (is_block and kind == "uniforms")]


def count_resources(
    shader: ResolvedUnit, stated: Mapping[str, int], used: Container[str] | None = None
) -> list[Usage]:
    """The resources that the `used` variables need; without that, all that are declared.

    `stated` has the limits that take the place of the target's.
    """
    profile = shader.profiles.first
    limits, usages = {**guarantees(profile), **stated}, []
    for kind, declared in _by_kind(shader).items():
        counted = (v for v in declared if not v.symbol.name.startswith("gl_"))
        variables = [found for found in counted if used is None or found.symbol.name in used]
        for resource in filter(limits.__contains__, _LIMITED.get((profile.stage, kind), ())):
            types = tuple(found.symbol.type for found in variables)
            if count := _count(types, resource, profile):
                own = [v for v in variables if _count((v.symbol.type,), resource, profile)]
                usages.append(Usage(resource, count, limits[resource], own))
    return usages


@memo(maxsize=1024)
def _count(types: Iterable[Type | None], resource: str, profile: Profile) -> int:
    leaves: _Leaves = sum(map(_leaves, types), Counter())
    if resource.endswith("samplers"):
        return sum(length * n for (type, length), n in leaves.items() if type.is_sampler)
    numbers = [(type, length, n) for (type, length), n in leaves.items() if type.scalar]
    if resource in ("attributes", "outputs") or profile.meets("vulkan"):
        return sum(type.locations * length * n for type, length, n in numbers)
    if profile.target == "gl":
        return math.ceil(sum(_components(t) * length * n for t, length, n in numbers) / COLUMNS)
    rectangles = Counter[Rectangle]()
    for type, length, number in numbers:
        rectangles[rectangle(type, length)] += number
    return rows_needed(rectangles)


def _components(type: Type) -> int:
    """The most components that desktop OpenGL may count for a value."""
    size = COLUMNS * min(type.rows, type.columns) if type.is_matrix else type.rows
    return size * (2 if type.scalar == "double" else 1)


@memo(maxsize=1024)  # Nested structs can hold one type exponentially often.
def _leaves(type: Type | None) -> _Leaves:
    if type is None:
        return Counter()
    length = math.prod(size or 1 for size in type.sizes)
    if not type.struct:
        return Counter({(type._replace(sizes=()), length): 1})
    members = () if type.struct.kind == "reference" else map(_leaves, type.struct.types)
    each: _Leaves = sum(members, Counter())
    return Counter({leaf: number * length for leaf, number in each.items()})
