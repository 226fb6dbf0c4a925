"""A shader's uniforms, flattened to the names by which a host sets them."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from glslpack.diagnostics import Code, failure
from glslpack.semantics.reflection import Interface, Variable
from glslpack.semantics.types import Type, builtin_type

MAX_ELEMENTS = 65536


@dataclass(frozen=True)
class Uniform:
    """A scalar, vector, matrix or sampler, or an array of them, such as `lights[1].colour`."""

    name: str
    type: Type
    length: int | None = None
    """None unless it is an array."""
    block: str | None = None
    offsets: tuple[int, ...] = ()
    """In a block, the byte offset of each number."""

    @property
    def is_sampler(self) -> bool:
        return "sampler" in self.type.name

    @property
    def numbers(self) -> int:
        return self.type.components * (self.length or 1)

    @property
    def type_text(self) -> str:
        return self.type.name + (f"[{self.length}]" if self.length else "")


def list_slots(interface: Interface) -> Iterator[Uniform]:
    """Raises GlslpackError for arrays that are far larger than any driver takes."""
    for variable in (*interface.uniforms, *interface.blocks, *interface.inputs):
        if _elements(variable) > MAX_ELEMENTS:
            name = variable.name or variable.type
            raise failure(Code.CANNOT_DRAW, f"{name} has more than {MAX_ELEMENTS:,} elements")
    for uniform in interface.uniforms:
        yield from _Walk(None).slots(uniform, "")
    for block in interface.blocks:
        for index in _indices(block.sizes):
            walk = _Walk(block.type + index)
            for member in block.members:
                layouts = " ".join([*block.qualifiers, *member.qualifiers])
                walk.is_row_major = layouts.rfind("row_major") > layouts.rfind("column_major")
                yield from walk.slots(member, f"{block.name}{index}." if block.name else "")


def _elements(variable: Variable) -> int:
    each = sum(map(_elements, variable.members)) or 1
    return each * math.prod(size or 1 for size in variable.sizes)


def _indices(sizes: tuple[int | None, ...]) -> Iterator[str]:
    for indices in itertools.product(*(range(size or 1) for size in sizes)):
        yield "".join(f"[{index}]" for index in indices)


class _Walk:
    """Flattens variables and, in a block, lays them out by the std140 rules."""

    def __init__(self, block: str | None) -> None:
        self._block = block
        self._end = 0
        self.is_row_major = False

    def slots(self, variable: Variable, prefix: str) -> Iterator[Uniform]:
        name = prefix + variable.name
        if variable.members:
            for index in _indices(variable.sizes):
                self._align(16)
                for member in variable.members:
                    yield from self.slots(member, f"{name}{index}.")
                self._align(16)
        elif type := builtin_type(variable.type):
            length = (variable.sizes[-1] or 1) if variable.sizes else None
            for index in _indices(variable.sizes[:-1]):
                offsets = self._place(type, length) if self._block else ()
                yield Uniform(name + index, type, length, self._block, offsets)

    def _align(self, alignment: int) -> int:
        self._end = math.ceil(self._end / alignment) * alignment
        return self._end

    def _place(self, type: Type, length: int | None) -> tuple[int, ...]:
        width = 8 if type.scalar == "double" else 4
        is_turned = self.is_row_major and type.is_matrix
        vectors, size = (type.rows, type.columns) if is_turned else (type.columns, type.rows)
        stride = width * (4 if size == 3 else size)
        is_padded = length is not None or type.is_matrix
        stride = max(stride, 16) if is_padded else stride
        start = self._align(stride)
        self._end += stride * vectors * (length or 1) if is_padded else width * size
        across, down = (width, stride) if is_turned else (stride, width)
        return tuple(
            start + element * stride * vectors + column * across + row * down
            for element in range(length or 1)
            for column in range(type.columns)
            for row in range(type.rows)
        )
