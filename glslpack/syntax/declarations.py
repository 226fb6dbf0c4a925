"""Splits code into top-level declarations and finds the names they declare, without parsing."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import (
    KEYWORDS,
    NAME,
    QUALIFIERS,
    TOKEN,
    is_name,
    names_in,
    split_at_commas,
)

_STRUCTURE = re.compile(r"[{};]")
_BRACE = re.compile(r"[{}]")
_LAYOUT_OR_SIZE = re.compile(r"\b(?:layout|subroutine)\s*\([^)]*\)|\[[^][]*\]")
_FUNCTION_HEADER = re.compile(r"\s*+(?:\w++\s++)+(\w++)\s*+\([^{};]*\)\s*;?\s*\Z")


@dataclass(eq=False, slots=True)
class Declaration:
    """The text of one top-level declaration, with the names in it and the globals it defines."""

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
        if "buffer_reference" in self.names:
            return (*NAME.findall(header)[-1:], *named)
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
_declaration = memo(maxsize=1024)(Declaration)


class Nesting(NamedTuple):
    """The state of `scan_declaration`, for resuming it where a directive interrupts the code."""

    braces: int = 0
    unmatched: int = 0
    """Open parentheses outside all braces, less stray closing brackets."""
    follows_parenthesis: bool = False
    is_function: bool = False
    is_complete: bool = False
    """Whether the code so far ends with a whole declaration, with all its brackets matched."""


TOP_LEVEL = Nesting()


def scan_declaration(text: str, position: int, nesting: Nesting) -> tuple[int | None, Nesting]:
    """Find the end of the declaration at `position`; None if it goes on past the text.

    A declaration ends with a semicolon outside all braces, or with the body of a function.
    """
    braces, unmatched, follows_parenthesis, is_function, is_complete = nesting
    while True:
        mark = (_BRACE if braces else _STRUCTURE).search(text, position)
        if not braces and (code := text[position : mark.start() if mark else None].rstrip()):
            unmatched += code.count("(") - code.count(")")
            follows_parenthesis, is_complete = code[-1] == ")", False
        if mark is None:
            return None, Nesting(braces, unmatched, follows_parenthesis, is_function, is_complete)
        sign, position = mark[0], mark.end()
        if sign == "{":
            is_function = is_function if braces else follows_parenthesis
            braces += 1
        elif sign == ";" or (braces == 1 and is_function):
            return position, Nesting(0, unmatched, False, False, not unmatched)
        elif braces:
            braces -= 1
        else:
            unmatched -= 1
        follows_parenthesis = is_complete = False


@memo(maxsize=512)
def split_declarations(text: str) -> tuple[Declaration, ...]:
    """Split comment-free text into declarations. They join back to it, less trailing space."""
    found = []
    start = 0
    while end := scan_declaration(text, start, TOP_LEVEL)[0]:
        found.append(_declaration(text[start:end]))
        start = end
    if text[start:].strip():
        found.append(Declaration(text[start:], is_complete=False))
    return tuple(found)


@memo(maxsize=512)
def declared_names(code: str) -> frozenset[str]:
    """The variables, parameters, members and functions that code declares, at any depth.

    It reads only tokens, so the code may be broken or partial. It misses what a macro declares.
    """
    tokens = TOKEN.findall(code)
    found = set()
    # For each open bracket, whether a comma within it goes on to another declarator.
    in_declaration = [False]
    for before, token, after in zip(["", *tokens], tokens, tokens[1:], strict=False):
        if token in "([{":
            in_declaration.append(False)
        elif token in ")]}":
            del in_declaration[max(len(in_declaration) - 1, 1) :]
        elif token == ";":
            in_declaration[-1] = False
        elif is_name(token) and after in "=;,[()" and before:
            if before == "]" or (is_name(before) and before not in KEYWORDS):
                found.add(token)
                in_declaration[-1] = after != "("
            elif before == "," and in_declaration[-1] and after in "=;,[":
                found.add(token)
    return frozenset(found)
