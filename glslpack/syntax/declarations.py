"""Splits code into top-level declarations and finds the names they declare, without parsing."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.syntax.memos import memo
from glslpack.syntax.qualifiers import QUALIFIERS
from glslpack.syntax.scopes import NameToken, declarations_in
from glslpack.syntax.tokens import TOKEN, closing_bracket, join_tokens, names_in, split_at_commas

_STRUCTURE = re.compile(r"[{};]")
# Matches qualifiers, a type, a name and parameters, but not a header with a macro's call in it.
_FUNCTION_HEADER = re.compile(
    r"\s*+(?!(?:in|out|uniform|buffer)\s++layout\b)"
    r"(?:subroutine\s*+\([^)]*+\)\s*+|\w++\s*+(?:\[[^]]*+\]\s*+)*+(?!\())++"
    r"(\w++)\s*+\([^;]*\)\s*+;?\s*+"
)
_SIZE = re.compile(r"\[[^]]*\]")
_BRACE = re.compile(r"[{}]")


class Specifiers(NamedTuple):
    """What stands before the names in a declaration."""

    qualifiers: tuple[str, ...]
    """A whole `layout(...)` is one qualifier, as it is in a tree."""
    type: str
    """The name of the type, or of the block."""


@dataclass(eq=False, slots=True)
class Declaration:
    """The text of one top-level declaration, with the names in it and the globals it defines."""

    text: str
    is_complete: bool = True
    """False for text at the end of the code that no `;` or `}` finishes."""
    names: frozenset[str] = field(init=False)
    header: str = field(init=False)
    """The text before the first brace."""
    function: str | None = field(init=False)
    """The name of the function that this defines or declares."""
    globals: tuple[NameToken, ...] = field(init=False)
    """The token of each global name that the declaration declares."""
    defines: tuple[str, ...] = field(init=False)
    """The names of `globals`."""

    sets_precision: bool = field(init=False)
    """Whether it is a top-level `precision` statement."""
    newlines: int = field(init=False)
    _stub: "Declaration | None" = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.names, self.newlines = names_in(self.text), self.text.count("\n")
        self.header = self.text.partition("{")[0]
        function = _FUNCTION_HEADER.fullmatch(self.header) if "(" in self.header else None
        self.function = function[1] if function else None
        if function:
            self.globals = (NameToken(function.start(1), function[1], "global", "function"),)
        else:
            self.globals = self._variables_and_types()
        self.defines = tuple([token.name for token in self.globals])
        self.sets_precision = "precision" in self.names and not function

    @property
    def stub(self) -> "Declaration":
        """The declaration as other code sees it: for a function, with an empty body."""
        if self._stub is None:
            is_balanced = self.function and self.text.count("{") == self.text.count("}") > 0
            self._stub = shared_declaration(self.header + "{}") if is_balanced else self
        return self._stub

    @property
    def has_body(self) -> bool:
        return len(self.header) < len(self.text)

    @property
    def is_constant(self) -> bool:
        """Whether it declares constants."""
        return "const" in self.names and not self.function

    @property
    def specifiers(self) -> Specifiers:
        """The qualifiers at the declaration's start, and the type or block name after them."""
        return _specifiers(self.header)

    @property
    def parameter_types(self) -> tuple[str, ...]:
        """A function's parameter types as they are written, each with its array sizes."""
        if not self.function:
            return ()
        listed = self.header[self.globals[0].extent[1] :].partition("(")[2].rpartition(")")[0]
        types = []
        for parameter in split_at_commas(listed):
            if (type := _specifiers(parameter).type) not in ("", "void"):
                types.append(type + join_tokens(TOKEN.findall("".join(_SIZE.findall(parameter)))))
        return tuple(types)

    def _variables_and_types(self) -> tuple[NameToken, ...]:
        if "buffer_reference" in self.names and not self.has_body and "buffer" in self.names:
            # `layout(buffer_reference) buffer Node;` declares a type ahead of its members.
            name = self.specifiers.type
            return (NameToken(self.text.rfind(name), name, "global", "block"),)
        declared = declarations_in(self.text)
        tokens = tuple(token for token in declared if token.scope == "global")
        if not tokens or tokens[0].declares != "block" or "buffer_reference" in self.names:
            return tokens
        # The members of a block without an instance name are globals.
        return tokens[1:] or tuple(token for token in declared if token.scope == "member")


@memo(maxsize=2048)
def _specifiers(header: str) -> Specifiers:
    tokens, start = [*TOKEN.findall(header), ""], 0
    qualifiers = []
    while tokens[start] in QUALIFIERS:
        end = closing_bracket(tokens, start + 1) + 1 if tokens[start + 1] == "(" else start + 1
        if end == len(tokens):
            break
        qualifiers.append(join_tokens(tokens[start:end]))
        start = end
    return Specifiers(tuple(qualifiers), tokens[start])


# Entries have many short declarations in common, such as `uniform float u_time;`.
shared_declaration = memo(maxsize=2048)(Declaration)


class Nesting(NamedTuple):
    """The state of `scan_declaration`, for resuming it where a directive interrupts the code."""

    braces: int = 0
    unmatched: int = 0
    """The number of unclosed parentheses outside all braces, minus that of stray `}`s."""
    follows_parenthesis: bool = False
    is_function: bool = False
    is_complete: bool = False
    """Whether the code so far ends with a whole declaration, with all its brackets matched."""


TOP_LEVEL = Nesting()
_COMPLETE = Nesting(is_complete=True)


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
            return position, Nesting(0, unmatched) if unmatched else _COMPLETE
        elif braces:
            braces -= 1
        else:
            unmatched -= 1
        follows_parenthesis = is_complete = False


@memo(maxsize=512)
def split_declarations(text: str) -> tuple[Declaration, ...]:
    """Splits comment-free text into declarations. Only trailing white space is dropped."""
    declarations = []
    start = 0
    while end := scan_declaration(text, start, TOP_LEVEL)[0]:
        declarations.append(shared_declaration(text[start:end]))
        start = end
    if text[start:].strip():
        declarations.append(Declaration(text[start:], is_complete=False))
    return tuple(declarations)
