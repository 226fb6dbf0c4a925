"""Finds global `const` declarations in unexpanded text, where an override can rewrite them."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from glslpack.link.bundle import Bundle, BundlePart
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import Type
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CodeLines
from glslpack.syntax.scopes import NameToken, declarations_in
from glslpack.syntax.tokens import NAME, TOKEN, integer_value, is_name, is_number


class ConstantSite(NamedTuple):
    """One name of a global `const` declaration. Offsets are in the text of its piece."""

    name: str
    type_text: str
    """The qualifiers and type as they are written, followed by all the array sizes."""
    name_start: int
    value_start: int
    end: int
    """Where the initialiser ends."""
    start: int
    """Where the declaration starts or, if it declares several names, where this name does."""
    suspected_end: int | None
    """Where two operands meet in the initialiser. Either a `;` is missing, or one is a macro."""

    def type(self, expand: Callable[[str], str]) -> Type:
        """The constant's type, given a way to expand macros."""
        head, *sizes = expand(self.type_text).split("[")
        name = ["", *NAME.findall(head)][-1]
        lengths = tuple(integer_value(size.partition("]")[0].strip()) for size in sizes)
        return (builtin_type(name) or Type(name or self.type_text))._replace(sizes=lengths)


def declarators(bundle: Bundle) -> Iterator[tuple[int, BundlePart, ConstantSite]]:
    """The constants of any branch that no directive interrupts, each with its part and index."""
    for index, part in enumerate(bundle.parts):
        if isinstance(part.piece, CodeLines):
            yield from ((index, part, site) for site in _declarators_in(part.piece, part.depth))


@memo(maxsize=1024)
def _declarators_in(code: CodeLines, depth: int) -> tuple[ConstantSite, ...]:
    """The constants in a piece of code. `depth` is how many brackets are open where it starts."""
    if "const" not in code.names:
        return ()
    text = top_level_text(code, depth)
    tokens = [token for token in declarations_in(text) if token.scope == "global"]
    sites = filter(
        None, (_declarator(token, text) for token in tokens if token.declares == "variable")
    )
    # An initialiser that reaches the end of the piece goes on after a directive.
    last = len(text.rstrip())
    return tuple(site for site in sites if site.end < last or site.suspected_end is not None)


def top_level_text(code: CodeLines, depth: int) -> str:
    """The code with comments blanked, and also the rest of any brackets open at its start."""
    text = code.masked.replace("\\\n", " \n")
    first = _first_top_level(text, depth)
    return " " * first + text[first:]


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


def _declarator(name: NameToken, text: str) -> ConstantSite | None:
    """The site of one constant, found without parsing: with macros, it may not be GLSL yet."""
    specifiers = text[slice(*name.specifiers)]
    if TOKEN.findall(specifiers)[:1] != ["const"] or "{" in specifiers:
        return None
    marks = (
        token
        for token in _outside_brackets(text, name.start, len(text))
        if token[0] in (",", ";", "const")
    )
    mark = next(marks, None)
    tail = text[name.extent[1] : mark.start() if mark else None].rstrip()
    name_sizes, _, value = (part.strip() for part in tail.partition("="))
    if not value or name_sizes[:1] not in ("", "["):
        return None
    words, bracket, sizes = specifiers.partition("[")
    end, suspected_end = name.extent[1] + len(tail), _missing_operator(value)
    is_alone = name.specifiers[1] == name.start and not (mark and mark[0] == ",")
    return ConstantSite(
        name.name,
        words + name_sizes + bracket + sizes,
        name.start,
        end - len(value),
        end,
        name.specifiers[0] if is_alone else name.start,
        None if suspected_end is None else end - len(value) + suspected_end,
    )


def _missing_operator(value: str) -> int | None:
    """The end of the first operand that another follows with no operator between them."""
    for left, right in itertools.pairwise(_outside_brackets(value, 0, len(value))):
        if (_is_word(left[0]) or left[0] in ")]}") and _is_word(right[0]):
            return left.end()
    return None


def _is_word(token: str) -> bool:
    return is_name(token) or is_number(token)
