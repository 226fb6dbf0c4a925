"""A bundle as a header for C99 and C++."""

import os
import re
import zlib
from collections.abc import Mapping, Sequence

from glslpack.emit import BANNER
from glslpack.emit.arrays import rows, spirv_words
from glslpack.emit.identifiers import SPIRV_SUFFIX, name_constants

# The longest string that C99 compilers must accept, after its pieces are joined.
_LONGEST_LITERAL = 4095
_PIECE = re.compile(rb"[^\n]{0,88}\n|[^\n]{1,88}")
# Escapes are octal, as a hexadecimal one takes any digits after it. "??" starts a trigraph.
_ESCAPES = (
    {byte: chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in range(256)}
    | {ord(letter): f"\\{letter}" for letter in '\\"?'}
    | {ord("\n"): "\\n", ord("\t"): "\\t"}
)
_CHARACTERS = {byte: f"'{text}'" for byte, text in (_ESCAPES | {ord("'"): "\\'"}).items()}


def header(
    name: str,
    identifier: str,
    data: bytes,
    modules: Sequence[tuple[str, bytes]] = (),
    names: Mapping[str, str] | None = None,
) -> str:
    """Defines `identifier` as the bundle `name`, and `x_spv` as each SPIR-V module `x`."""
    # The hash makes two headers with one identifier a compile error, so neither is skipped.
    guard = f"GLSLPACK_{identifier.upper()}_{zlib.crc32(os.fsencode(name) + data):08X}"
    sections = [
        f"#ifndef {guard}\n#define {guard}\n",
        f"static const char {identifier}[] ={_initialiser(data)};\n",
    ]
    if constants := name_constants(identifier, names).items():
        sections.append("".join(f'#define {macro} "{new}"\n' for macro, new in constants))
    sections += ["#include <stdint.h>\n"] if modules else []
    sections += [
        f"static const uint32_t {prefix}{SPIRV_SUFFIX}[] = {{\n{spirv_words(spirv)}}};\n"
        for prefix, spirv in modules
    ]
    return BANNER + "\n".join([*sections, "#endif\n"])


def _initialiser(data: bytes) -> str:
    if len(data) > _LONGEST_LITERAL:
        return " {\n" + rows([_CHARACTERS[byte] for byte in data + b"\0"], 16) + "}"
    pieces = ("".join(_ESCAPES[byte] for byte in run) for run in _PIECE.findall(data) or [b""])
    return "".join(f'\n    "{piece}"' for piece in pieces)
