"""Flattens a shader's uniforms and blocks into the values that a host sets one by one."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.semantics.block_layout import laid_out
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.reflection import MAX_ELEMENTS, Interface
from glslpack.semantics.types import Type
from glslpack.semantics.variables import MemoryLayout, Variable


class Uniform(NamedTuple):
    """One value that a host sets, with the name that it uses, such as `lights[1].tint`.

    The value is a scalar, vector, matrix or sampler, or an array of them.
    """

    name: str
    type: Type
    """The type of one element."""
    length: int | None = None
    """The array's length; None unless the uniform is an array."""
    block: str | None = None
    offsets: tuple[int, ...] = ()
    """In a block, the byte offset of each number."""

    @property
    def numbers(self) -> int:
        """How many numbers it holds."""
        return self.type.components * (self.length or 1)

    @property
    def type_text(self) -> str:
        return self.type.name + (f"[{self.length}]" if self.length else "")


def flat_uniforms(interface: Interface) -> list[Uniform]:
    """The uniforms and block members, with structs flattened.

    Raises GlslpackError for arrays that are far larger than any driver takes.
    """
    for variable in (*interface.uniforms, *interface.blocks, *interface.inputs):
        if variable.elements > MAX_ELEMENTS:
            name = variable.name or variable.type
            raise failure(Code.CANNOT_DRAW, f"{name} has more than {MAX_ELEMENTS:,} elements")
    leaves = [leaf for uniform in interface.uniforms for leaf in _leaves(uniform, "", None, 0)]
    for block in interface.blocks:
        for index in _indices(block.sizes):
            prefix = f"{block.name}{index}." if block.name else ""
            for member in (block if block.memory else laid_out(block, "std140")).members:
                leaves += _leaves(member, prefix, block.type + index, 0)
    return leaves


def _indices(sizes: tuple[int | None, ...]) -> list[str]:
    indices = itertools.product(*(range(size or 1) for size in sizes))
    return ["".join(f"[{index}]" for index in element) for element in indices]


def _leaves(variable: Variable, prefix: str, block: str | None, start: int) -> Iterator[Uniform]:
    """Flattens a variable. In a block, `start` is the offset of the struct that holds it."""
    name, sizes = prefix + variable.name, variable.sizes
    memory = variable.memory or MemoryLayout(0, 0)
    step = (memory.array_stride or 0) // math.prod(size or 1 for size in sizes[1:])
    start += memory.offset or 0
    if variable.members:
        for number, index in enumerate(_indices(sizes)):
            for member in variable.members:
                yield from _leaves(member, f"{name}{index}.", block, start + number * step)
    elif type := builtin_type(variable.type):
        length = (sizes[-1] or 1) if sizes else None
        for number, index in enumerate(_indices(sizes[:-1])):
            elements = range(number * (length or 1), (number + 1) * (length or 1))
            starts = (start + element * step for element in elements if block)
            offsets = tuple(first + at for first in starts for at in _offsets(type, memory))
            yield Uniform(name + index, type, length, block, offsets)


def _offsets(type: Type, memory: MemoryLayout) -> Iterator[int]:
    """The offset of each component of one value, column by column."""
    width, stride = 8 if type.scalar == "double" else 4, memory.matrix_stride or 0
    across, down = (width, stride) if memory.row_major else (stride, width)
    return (c * across + r * down for c in range(type.columns) for r in range(type.rows))
