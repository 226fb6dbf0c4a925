"""Top-level declarations as text: the names that each defines and uses, found without parsing."""

import functools
import re
from dataclasses import dataclass, field

from glslpack.semantics.builtins import QUALIFIERS
from glslpack.syntax.tokens import NAME, names_in, split_at_commas

_STRUCTURE = re.compile(r"[{};]")
_BRACE = re.compile(r"[{}]")
_LAYOUT_OR_SIZE = re.compile(r"\b(?:layout|subroutine)\s*\([^)]*\)|\[[^][]*\]")
_FUNCTION_HEADER = re.compile(r"\s*+(?:\w++\s++)+(\w++)\s*+\([^{};]*\)\s*;?\s*\Z")


@dataclass(eq=False, slots=True)
class Declaration:
    text: str
    is_complete: bool = True
    names: frozenset[str] = field(init=False)
    header: str = field(init=False)
    """The text before the first brace."""
    function: str | None = field(init=False)
    """The name of the function that this defines or declares."""
    defines: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.names = names_in(self.text)
        self.header = self.text.partition("{")[0]
        match = "(" in self.header and _FUNCTION_HEADER.match(_LAYOUT_OR_SIZE.sub(" ", self.header))
        self.function = match[1] if match else None
        self.defines = (self.function,) if self.function else self._variables_and_types()

    @property
    def has_body(self) -> bool:
        return len(self.header) < len(self.text)

    def _variables_and_types(self) -> tuple[str, ...]:
        text = _LAYOUT_OR_SIZE.sub(" ", self.text)
        header, brace, rest = text.partition("{")
        if not brace or "=" in header:
            return () if "precision" in self.names else _declarators(text, typed=True)
        members, _, instances = rest.rpartition("}")
        named = _declarators(instances, typed=False)
        if "struct" in self.names:
            return (*re.findall(r"\bstruct\s+(\w+)", header), *named)
        # The members of a block without an instance name are globals.
        return named or tuple(
            name for member in members.split(";") for name in _declarators(member, typed=True)
        )


def _declarators(text: str, *, typed: bool) -> tuple[str, ...]:
    names = []
    for position, part in enumerate(split_at_commas(text)):
        words = NAME.findall(part.partition("=")[0])
        if typed and position == 0 and all(word in QUALIFIERS for word in words[:-1]):
            return ()
        names += words[-1:]
    return tuple(names)


# Entries have many short declarations in common, such as `uniform float u_time;`.
_declaration = functools.lru_cache(maxsize=1024)(Declaration)


@functools.lru_cache(maxsize=512)
def split_declarations(text: str) -> tuple[Declaration, ...]:
    """Split comment-free text into declarations that, blank space at the end aside, join to it."""
    found = []
    start = position = depth = 0
    is_function = False
    while mark := (_BRACE if depth else _STRUCTURE).search(text, position):
        position = mark.end()
        if mark[0] == "{":
            if depth == 0:
                is_function = text[start : mark.start()].rstrip().endswith(")")
            depth += 1
            continue
        depth = max(depth - 1, 0)
        if depth == 0 and (mark[0] == ";" or is_function):
            found.append(_declaration(text[start:position]))
            start, is_function = position, False
    if text[start:].strip():
        found.append(Declaration(text[start:], is_complete=False))
    return tuple(found)
