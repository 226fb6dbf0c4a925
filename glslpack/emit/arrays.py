"""The elements of array literals, which C and Rust spell alike."""

import struct
from collections.abc import Sequence


def rows(elements: Sequence[str], per_row: int) -> str:
    """The elements in indented rows, each followed by a comma."""
    starts = range(0, len(elements), per_row)
    return "".join(f"    {', '.join(elements[at : at + per_row])},\n" for at in starts)


def spirv_words(spirv: bytes) -> str:
    """The 32-bit words of a little-endian SPIR-V module."""
    return rows([f"0x{word:08x}" for (word,) in struct.iter_unpack("<I", spirv)], 8)
