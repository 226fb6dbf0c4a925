"""Finds global `const` declarations in unexpanded text, where an override can rewrite them."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from glslpack.link.bundle import Bundle, Placed
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax.declarations import TOP_LEVEL, Nesting, scan_declaration
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import Text
from glslpack.syntax.tokens import NAME, TOKEN, integer_value, is_name, is_number, split_at_commas

_SIZE = re.compile(r"\[([^][]*)\]")
# Qualifiers and a type, unless it follows a comma; then a name. Either may have sizes.
_HEAD = re.compile(r"([\w\s]*\w(?:\s*\[[^][]*\])*)??\s*\b([A-Za-z_]\w*)((?:\s*\[[^][]*\])*)\s*")


class Declarator(NamedTuple):
    """One name of a global `const` declaration. Offsets are in the text of its piece."""

    name: str
    type_text: str
    """Its qualifiers and type as they are written, and then all its sizes."""
    name_start: int
    value_start: int
    end: int
    start: int
    """Where the text that concerns this name alone starts."""
    stray: int | None
    """Where the initialiser ends if it runs into something that, but for macros, cannot go on."""

    def type(self, expand: Callable[[str], str]) -> Type:
        """Its type, given a way to expand macros."""
        text = expand(self.type_text)
        name = ["", *NAME.findall(text.partition("[")[0])][-1]
        sizes = (integer_value(size.strip()) for size in _SIZE.findall(text))
        return (builtin_type(name) or Type(name or self.type_text))._replace(sizes=tuple(sizes))


def declarators(bundle: Bundle) -> Iterator[tuple[int, Placed, Declarator]]:
    """Those that no directive interrupts, in any branch, each with its part and index."""
    for index, part in enumerate(bundle.parts):
        if isinstance(part.piece, Text):
            yield from ((index, part, each) for each in _declarators_in(part.piece, part.depth))


@memo(maxsize=1024)
def _declarators_in(code: Text, depth: int) -> tuple[Declarator, ...]:
    """`depth` is how many brackets are open where the piece starts."""
    if "const" not in code.names:
        return ()
    text = code.masked.replace("\\\n", " \n")
    found: list[Declarator] = []
    # A piece that starts with a brace starts with the body of a function.
    start, nesting = _first_top_level(text, depth), Nesting(follows_parenthesis=True)
    while start < len(text):
        end = scan_declaration(text, start, nesting)[0] or len(text)
        # What stands before a `const` is the call of a macro, or a declaration that lacks its `;`.
        marks = [at.start() for at in _outside_brackets(text, start, end) if at[0] == "const"]
        for mark, following in itertools.pairwise([*marks, end]):
            found += _split(text[mark:following].removesuffix(";"), mark)
        start, nesting = end, TOP_LEVEL
    # An initialiser that reaches the end of the piece goes on after a directive.
    last = len(text.rstrip())
    return tuple(each for each in found if each.end < last or each.stray is not None)


def _first_top_level(text: str, depth: int) -> int:
    """The offset at which `depth` open brackets have been closed."""
    for token in TOKEN.finditer(text) if depth else ():
        depth += (token[0] in "({") - (token[0] in ")}")
        if not depth:
            return token.end()
    return len(text) if depth else 0


def _outside_brackets(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The tokens of a range, with only the outermost brackets of what is enclosed."""
    depth = 0
    for token in TOKEN.finditer(text, start, end):
        depth -= token[0] in ")]}"
        if depth <= 0:
            yield token
        depth += token[0] in "([{"


def _split(text: str, offset: int) -> Iterator[Declarator]:
    """Nothing is parsed: with macros in it, a declaration need not be GLSL yet."""
    parts, base = split_at_commas(text), ""
    for part in parts:
        head, _, value = part.partition("=")
        match = _HEAD.fullmatch(head)
        if not (match and value.strip()) or bool(match[1]) == bool(base):
            return
        base = base or match[1]
        words, bracket, sizes = base.partition("[")
        name_start, end = offset + match.start(2), offset + len(part.rstrip())
        value_start, stray = end - len(value.strip()), _stray(value.strip())
        yield Declarator(
            match[2],
            words + match[3] + bracket + sizes,
            name_start,
            value_start,
            end,
            offset if len(parts) == 1 else name_start,
            None if stray is None else value_start + stray,
        )
        offset += len(part) + 1


def _stray(value: str) -> int | None:
    """The end of the first operand that another follows with no operator between them."""
    for left, right in itertools.pairwise(_outside_brackets(value, 0, len(value))):
        if (_is_word(left[0]) or left[0] in ")]}") and _is_word(right[0]):
            return left.end()
    return None


def _is_word(token: str) -> bool:
    return is_name(token) or is_number(token)
