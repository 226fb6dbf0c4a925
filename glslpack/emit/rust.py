"""All bundles as one Rust module of constants."""

import re
from collections.abc import Iterable, Mapping

from glslpack.emit import BANNER
from glslpack.emit.arrays import spirv_words
from glslpack.emit.identifiers import SPIRV_SUFFIX, name_constants

# This goes on each item, because `include!` takes no attribute for a whole module.
_ALLOW_UNUSED = "#[allow(dead_code)]\n"
_ALLOW_NAME = "#[allow(dead_code, non_upper_case_globals)]\n"
_ITEM = re.compile(
    rf'\n{re.escape(_ALLOW_UNUSED)}pub const (?:(\w+): &str = "(?:[^"\\]++|\\.)*+"'
    rf"|(\w+){SPIRV_SUFFIX.upper()}: &\[u32] = &\[[^]]*]);\n"
    rf"(?:\n{re.escape(_ALLOW_NAME)}.*\n)*"
)


def module(bundles: Iterable[str]) -> str:
    """The module's text, from the `items` of each bundle."""
    return BANNER + "".join(bundles)


def items(
    identifier: str, data: bytes | None, spirv: bytes, names: Mapping[str, str] | None = None
) -> str:
    """The constants of one bundle: its text, its SPIR-V and its new names, where it has them."""
    constants = []
    if data is not None:
        text = data.decode(errors="replace")
        constants.append(f"{identifier.upper()}: &str = {_string(text)}")
    if spirv:
        name = (identifier + SPIRV_SUFFIX).upper()
        constants.append(f"{name}: &[u32] = &[\n{spirv_words(spirv)}]")
    written = [f"\n{_ALLOW_UNUSED}pub const {constant};\n" for constant in constants]
    for constant, new in name_constants(identifier, names).items():
        written.append(f'\n{_ALLOW_NAME}pub const {constant}: &str = "{new}";\n')
    return "".join(written)


def read_items(module_text: str) -> dict[str, str]:
    """The `items` of each bundle in a module, by its identifier."""
    found: dict[str, str] = {}
    for item in _ITEM.finditer(module_text):
        identifier = (item[1] or item[2]).lower()
        found[identifier] = found.get(identifier, "") + item[0]
    return found


def _string(text: str) -> str:
    """An ASCII literal, since rustc refuses a raw carriage return or bidirectional control."""
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[^\t\n -~]", lambda letter: f"\\u{{{ord(letter[0]):x}}}", quoted) + '"'
