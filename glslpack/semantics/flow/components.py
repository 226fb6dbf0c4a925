"""Gives each component of a variable a bit, so that a set of components is one integer."""

import math
from typing import NamedTuple

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.bitsets import union
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.types import Type, swizzle_indices
from glslpack.syntax import tree
from glslpack.syntax.memos import memo

# A larger variable has a single bit, so that to write any part of it is to write it all.
_MAX_COMPONENTS = 256


class Access(NamedTuple):
    """A variable or a part of one, such as `lights[i].tint.rg`."""

    variable: Symbol
    components: list[int]
    """The bit of each component. After a computed index, the bits of all that it may be."""
    is_computed: bool = False
    """Whether the exact components are unknown, as after an index that is not constant."""

    @property
    def mask(self) -> int:
        return union(self.components)


class ComponentBits:
    """Assigns bits to the components of the variables that an analysis tracks."""

    def __init__(self) -> None:
        self._components: dict[Symbol, list[int]] = {}
        self._count = 0

    def track(self, variable: Symbol) -> Access:
        """Starts tracking a variable, if that is new. Returns the access to all its components."""
        if variable not in self._components:
            size = _size(variable.type)
            size = int(size) if 0 < size <= _MAX_COMPONENTS else 1
            self._components[variable] = [1 << self._count + index for index in range(size)]
            self._count += size
        return Access(variable, self._components[variable])

    def access(self, node: tree.Node, analysis: Analysis) -> Access | None:
        """The components that an expression names; None unless they are of a tracked variable."""
        if not isinstance(node, tree.Field | tree.Index):
            variable = analysis.variable_of(node)
            return self.track(variable) if variable in self._components and variable else None
        base, type = self.access(node.base, analysis), analysis.type_of(node.base)
        if not (base and type and len(base.components) == _size(type)):
            return base and base._replace(is_computed=True)
        whole = base.components
        if isinstance(node, tree.Index):
            index, step = constant_integer(node.index, analysis), len(whole) // (type.length or 1)
            if index is None:
                return Access(base.variable, [union(whole[at::step]) for at in range(step)], True)
            return base._replace(components=whole[index * step : (index + 1) * step])
        if not type.struct:
            return base._replace(components=[whole[at] for at in swizzle_indices(node.name)])
        sizes = [int(_size(member)) for member in type.struct.types]
        position = [*type.struct.members].index(node.name)
        return base._replace(components=whole[sum(sizes[:position]) :][: sizes[position]])


@memo(maxsize=1024)  # Nested structs can hold one type exponentially often.
def _size(type: Type | None) -> float:
    """How many components a type has; infinite if that is not known."""
    if type is None or None in type.sizes or type.is_reference:
        return math.inf
    each = sum(map(_size, type.struct.types)) if type.struct else type.components
    return each * math.prod(size or 1 for size in type.sizes)
