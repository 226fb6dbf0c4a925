"""Counts the uniform vectors, varyings, attributes, samplers and outputs that a shader needs."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.guarantees import guarantees
from glslpack.semantics.layouts import read_layout
from glslpack.semantics.library import library
from glslpack.semantics.packing import COLUMNS, Rectangle, rectangle, rows_needed
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, interface_kind
from glslpack.syntax.unit import TranslationUnit, UnitItem

_Leaves = Counter[tuple[Type, int]]
"""How often each built-in type occurs in a variable, by the type and its array length."""

# By stage: each resource, with the kind of variable that needs it.
_LIMITED = {
    "vert": {
        "vertex_uniform_vectors": "uniforms",
        "vertex_samplers": "uniforms",
        "attributes": "inputs",
        "varyings": "outputs",
    },
    "frag": {
        "fragment_uniform_vectors": "uniforms",
        "fragment_samplers": "uniforms",
        "varyings": "inputs",
        "outputs": "outputs",
    },
}
_BY_LOCATION = ("attributes", "outputs")
_BUILTIN_VARYINGS = ("gl_FragCoord", "gl_FrontFacing", "gl_PointCoord")
_MAX_DRAW_BUFFERS = 8


class InterfaceVariable(NamedTuple):
    """A global that is a uniform outside blocks, an input or an output."""

    symbol: Symbol
    item: UnitItem

    def needs(self, resource: str, profile: Profile) -> int:
        """How much of a resource this variable would need on its own."""
        return _count((self.symbol.type,), resource, profile)


class Usage(NamedTuple):
    """How much of a resource a shader needs, and the limit."""

    resource: str
    needed: int
    limit: int
    variables: Sequence[InterfaceVariable]
    """The variables that were counted."""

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
                by_kind.setdefault(kind, []).append(InterfaceVariable(symbol, item))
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
    """The resources that the variables named in `used` need or, if it is None, all variables.

    `stated` has the user's limits, which replace the target's.
    """
    profile, usages = shader.last_profile, []
    limits = {**guarantees(profile)[1], **stated}
    for resource, kind in _LIMITED.get(profile.stage, {}).items():
        # From ES 3.00 on, an attribute or an output takes its location even if it is unused.
        counts_all = used is None or (resource in _BY_LOCATION and profile.meets("300+"))
        declared = (v for v in interface_variables(shader, kind) if v.symbol.name[:3] != "gl_")
        variables = [v for v in declared if counts_all or v.symbol.name in (used or ())]
        if resource in limits and (needed := _needed(resource, variables, shader, used)):
            usages.append(Usage(resource, needed, limits[resource], variables))
    return usages


def _needed(
    resource: str,
    variables: Sequence[InterfaceVariable],
    shader: ResolvedUnit,
    used: Container[str] | None,
) -> int:
    profile, names = shader.last_profile, shader.unit.names
    symbols = [variable.symbol for variable in variables]
    if resource == "outputs" and "gl_FragData" in names:
        return frag_data_count(shader.unit)
    if resource in _BY_LOCATION or (resource == "varyings" and profile.meets("vulkan")):
        return _locations(symbols, profile)
    if resource == "varyings" and profile.meets("frag webgl|gles"):
        read = (name for name in _BUILTIN_VARYINGS if name in (names if used is None else used))
        symbols += filter(None, map(library(profile).variable, read))
    return _count(tuple(symbol.type for symbol in symbols), resource, profile) if symbols else 0


def _locations(variables: Sequence[Symbol], profile: Profile) -> int:
    """How many locations some inputs or outputs span, including gaps between explicit ones."""
    sizes: dict[int | None, int] = {}
    for variable in variables:
        size = _count((variable.type,), "attributes", profile)
        start = read_layout(variable.qualifiers).location if len(variable.qualifiers) > 1 else None
        # Variables at one stated location share it.
        sizes[start] = (
            sizes.get(start, 0) + size if start is None else max(sizes.get(start, 0), size)
        )
    return max(sum(sizes.values()), *((start or 0) + size for start, size in sizes.items()), 0)


def frag_data_count(unit: TranslationUnit) -> int:
    """How many colours a shader without `out` variables writes."""
    indices = [
        constant_integer(access.index, resolved.analysis) or 0
        for resolved in ResolvedUnit(unit).parsed(unit.items_with("gl_FragData")).values()
        for access in tree.find(resolved.nodes[0], tree.Index)
        if access.base == tree.Name("gl_FragData")
    ]
    return 1 + max((index for index in indices if 0 <= index < _MAX_DRAW_BUFFERS), default=0)


@memo(maxsize=1024)
def _count(types: Iterable[Type | None], resource: str, profile: Profile) -> int:
    leaves: _Leaves = sum(map(_leaf_counts, types), Counter())
    if resource.endswith("samplers"):
        return sum(length * n for (type, length), n in leaves.items() if type.is_sampler)
    numbers = [(type, length, n) for (type, length), n in leaves.items() if type.scalar]
    if resource in _BY_LOCATION or profile.meets("vulkan"):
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
def _leaf_counts(type: Type | None) -> _Leaves:
    if type is None:
        return Counter()
    length = math.prod(size or 1 for size in type.sizes)
    if not type.struct:
        return Counter({(type._replace(sizes=()), length): 1})
    members = () if type.is_reference else map(_leaf_counts, type.struct.types)
    each: _Leaves = sum(members, Counter())
    return Counter({leaf: number * length for leaf, number in each.items()})
