"""Gives each component of a variable a bit, so that a set of components is one integer."""

import functools
import math
from typing import NamedTuple

from glslpack.semantics.analysis import Analysis, Symbol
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
    """The bit of each of its components. After a computed index, all that it may stand for."""
    is_computed: bool = False
    """Whether it is not known which components it is, as after an index that is not constant."""

    @property
    def mask(self) -> int:
        return _union(self.components)


class ComponentBits:
    """The bits of the variables that are followed."""

    def __init__(self) -> None:
        self._components: dict[Symbol, list[int]] = {}
        self._count = 0

    def follow(self, variable: Symbol) -> Access:
        """The access to all of a variable, which gets its bits if it has none yet."""
        if variable not in self._components:
            size = _size(variable.type)
            size = int(size) if 0 < size <= _MAX_COMPONENTS else 1
            self._components[variable] = [1 << self._count + index for index in range(size)]
            self._count += size
        return Access(variable, self._components[variable])

    def access(self, node: tree.Node, analysis: Analysis) -> Access | None:
        """What an expression stands for; None unless that is part of a followed variable."""
        if not isinstance(node, tree.Field | tree.Index):
            variable = analysis.variable_of(node)
            return self.follow(variable) if variable in self._components and variable else None
        base, type = self.access(node.base, analysis), analysis.type_of(node.base)
        if not (base and type and len(base.components) == _size(type)):
            return base and base._replace(is_computed=True)
        whole = base.components
        if isinstance(node, tree.Index):
            index, step = constant_integer(node.index, analysis), len(whole) // (type.length or 1)
            if index is None:
                return Access(base.variable, [_union(whole[at::step]) for at in range(step)], True)
            return base._replace(components=whole[index * step : (index + 1) * step])
        if not type.struct:
            return base._replace(components=[whole[at] for at in swizzle_indices(node.name)])
        sizes = [int(_size(member)) for member in type.struct.types]
        position = [*type.struct.members].index(node.name)
        return base._replace(components=whole[sum(sizes[:position]) :][: sizes[position]])


def _union(masks: list[int]) -> int:
    return functools.reduce(int.__or__, masks, 0)


@memo(maxsize=1024)  # Nested structs can hold one type exponentially often.
def _size(type: Type | None) -> float:
    """How many components a type has; infinite if that is not known."""
    if type is None or None in type.sizes or type.is_reference:
        return math.inf
    each = sum(map(_size, type.struct.types)) if type.struct else type.components
    return each * math.prod(size or 1 for size in type.sizes)
