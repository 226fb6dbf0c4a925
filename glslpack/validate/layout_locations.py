"""Matches a stage's inputs with the previous stage's outputs as Vulkan does: by location."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import Type, vector
from glslpack.semantics.variables import Variable

_MAX_LOCATIONS = 1024


class Slot(NamedTuple):
    """The scalar or vector that a variable has at one location."""

    variable: Variable
    name: str
    """The name by which code refers to the variable."""
    location: int
    component: int
    type: Type

    @property
    def components(self) -> range:
        return range(self.component, self.component + self.type.rows)


class _UnknownLayoutError(Exception):
    """A location, a size or a type cannot be worked out."""


def unmatched_inputs(
    outputs: Iterable[Variable], inputs: Iterable[Variable]
) -> Iterator[tuple[Slot, Slot | None]]:
    """The first unmatched slot of each input, with the output that is at its location, if any.

    The variables must be those of one vertex. An output may have more components than are read.
    """
    try:
        written = [slot for variable in outputs for slot in _slots(variable)]
        read = [list(_slots(variable)) for variable in inputs]
    except _UnknownLayoutError:
        return
    sources = {(slot.location, index): slot for slot in written for index in slot.components}
    for slots in read:
        faults: dict[str, tuple[Slot, Slot | None]] = {}
        for slot in slots:
            feeds = [sources.get((slot.location, index)) for index in slot.components]
            if not all(feed and feed.type.scalar == slot.type.scalar for feed in feeds):
                faults.setdefault(slot.name, (slot, next(filter(None, feeds), None)))
        yield from faults.values()


def feeding_outputs(outputs: Iterable[Variable], read: Variable) -> set[str]:
    """The names of the outputs that an input's locations and components belong to."""
    try:
        places = {(slot.location, index) for slot in _slots(read) for index in slot.components}
        written = [slot for variable in outputs for slot in _slots(variable)]
    except _UnknownLayoutError:
        return set()
    return {s.name for s in written if any((s.location, at) in places for at in s.components)}


def _slots(variable: Variable) -> Iterator[Slot]:
    if (variable.name or variable.type).startswith("gl_") or variable.type.startswith("gl_"):
        return
    location = variable.layout.location
    for _ in range(_length(variable) if variable.members else 1):
        for part in variable.members or [variable]:
            location = location if part.layout.location is None else part.layout.location
            if location is None:
                raise _UnknownLayoutError
            component = part.layout.numbers.get("component", 0)
            for type in _vectors(part):
                yield Slot(part, variable.name or part.name, location, component, type)
                location += type.locations


def _vectors(variable: Variable) -> list[Type]:
    """The scalar or vector type at each of a variable's locations."""
    if variable.members:
        types = [type for member in variable.members for type in _vectors(member)]
    elif (type := builtin_type(variable.type)) and type.scalar:
        types = [vector(type.scalar, type.rows)] * type.columns
    else:
        raise _UnknownLayoutError
    return types * _length(variable)


def _length(variable: Variable) -> int:
    if None in variable.sizes or variable.elements > _MAX_LOCATIONS:
        raise _UnknownLayoutError
    return math.prod(size or 1 for size in variable.sizes)
