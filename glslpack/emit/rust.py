"""All bundles as one Rust module of constants."""

import re
from collections.abc import Iterable

from glslpack.emit.arrays import spirv_words
from glslpack.emit.identifiers import SPIRV_SUFFIX
from glslpack.emit.modules import BANNER

# This goes on each item, because `include!` takes no attribute for a whole module.
_ALLOW_UNUSED = "#[allow(dead_code)]\n"


def module(bundles: Iterable[tuple[str, str | None, bytes]]) -> str:
    """The module's text, from (identifier, text or None, SPIR-V or empty) for each bundle."""
    items = []
    for identifier, text, spirv in bundles:
        if text is not None:
            items.append(f"pub const {identifier.upper()}: &str = {_string(text)};\n")
        if spirv:
            name = (identifier + SPIRV_SUFFIX).upper()
            items.append(f"pub const {name}: &[u32] = &[\n{spirv_words(spirv)}];\n")
    return BANNER + "".join(f"\n{_ALLOW_UNUSED}{item}" for item in items)


def _string(text: str) -> str:
    """An ASCII literal: rustc refuses a bare carriage return or change of writing direction."""
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[^\t\n -~]", lambda letter: f"\\u{{{ord(letter[0]):x}}}", quoted) + '"'
