"""Where the members of a uniform, buffer or push constant block are in memory."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import Type, vector
from glslpack.semantics.variables import MemoryLayout, Variable

FIXED_PACKINGS = ("std140", "std430", "scalar")
"""The layouts that the specifications fix. Those of `shared` and `packed` are the driver's."""
_VEC4_BYTES = 16
_ADDRESS = vector("double", 1)
_SIZED = re.compile(r"(?:float|u?int|[fiu])(8|16|32|64)(?:_t|((?:vec|mat)\dx?\d?))")


class _UnknownSizeError(Exception):
    """A member's type or length is not known."""


class _Measured(NamedTuple):
    variable: Variable
    size: int
    alignment: int


def laid_out(block: Variable, packing: str) -> Variable:
    """A copy of the block with `memory` set on it and its members, if all sizes are known."""
    try:
        members, end, _ = _members(block.members, packing, None, block.layout.numbers)
    except _UnknownSizeError:
        return block
    size = _round_up(end, _VEC4_BYTES) if packing == "std140" else end
    return replace(block, members=members, memory=MemoryLayout(None, size, packing=packing))


def _round_up(offset: int, alignment: int) -> int:
    return math.ceil(offset / alignment) * alignment


def _members(
    members: tuple[Variable, ...], packing: str, is_row_major: bool | None, outer: Mapping[str, int]
) -> tuple[tuple[Variable, ...], int, int]:
    """The members at their offsets, the offset after the last, and their largest alignment."""
    placed, end, largest = [], 0, 1
    for member in members:
        order = member.layout.is_row_major if is_row_major is None else is_row_major
        member, size, alignment = _measured(member, packing, order)
        stated = {**outer, **member.layout.numbers}
        offset = _round_up(
            stated.get("offset", _round_up(end, alignment)), stated.get("align") or 1
        )
        assert member.memory
        placed.append(replace(member, memory=member.memory._replace(offset=offset)))
        end, largest = max(end, offset + size), max(largest, alignment)
    return tuple(placed), end, largest


def _measured(variable: Variable, packing: str, is_row_major: bool) -> _Measured:
    """Works out a member's size and alignment, and sets its `memory` but for the offset."""
    least = _VEC4_BYTES if packing == "std140" else 1
    members, matrix_stride = variable.members, None
    if members:
        members, size, alignment = _members(members, packing, is_row_major, {})
        alignment = max(alignment, least)
        size = size if packing == "scalar" else _round_up(size, alignment)
    else:
        type, width = _number_type(variable)
        is_transposed = is_row_major and type.is_matrix
        vectors, length = (type.rows, type.columns) if is_transposed else (type.columns, type.rows)
        size = width * length
        alignment = width if packing == "scalar" else width * (4 if length == 3 else length)
        if type.is_matrix:
            alignment = max(alignment, least)
            matrix_stride = _round_up(size, alignment)
            size = matrix_stride * vectors
    stride, total = None, size
    if sizes := variable.sizes:
        if None in sizes[1:]:
            raise _UnknownSizeError
        alignment = max(alignment, least)
        stride = _round_up(size, alignment) * math.prod(length or 0 for length in sizes[1:])
        total = stride * (sizes[0] or 0)
    memory = MemoryLayout(None, total, stride, matrix_stride, bool(matrix_stride and is_row_major))
    return _Measured(replace(variable, members=members, memory=memory), total, alignment)


def _number_type(variable: Variable) -> tuple[Type, int]:
    """The shape of a member that is no struct, and the bytes of each of its components."""
    if variable.is_reference:
        return _ADDRESS, 8
    if sized := _SIZED.fullmatch(variable.type):
        type, width = builtin_type(sized[2] or "float"), int(sized[1]) // 8
    else:
        type = builtin_type(variable.type)
        width = 8 if type and type.scalar == "double" else 4
    if not (type and type.scalar):
        raise _UnknownSizeError
    return type, width
