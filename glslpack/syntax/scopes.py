"""Tells global names from local ones by tokens alone, in every branch of unexpanded code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import BRANCHES, CONDITIONALS, OPENERS, Directive, Piece
from glslpack.syntax.tokens import KEYWORDS, NAME, TOKEN, is_name, word_set

_STORAGE = word_set("uniform attribute varying in out buffer")


class Occurrence(NamedTuple):
    """A name at an offset in one of the pieces. A field after a `.` is not one."""

    piece: int
    start: int
    name: str
    scope: str
    """One of "global", "local", "member" and "condition". What nothing declares is global."""
    declares: str = ""
    """For a global: "interface", "code" or "macro" if this is its declaration."""


@dataclass(frozen=True)
class _Level:
    """A bracket that is open, or the top level."""

    kind: str
    """A bracket, "struct", "parameters" or "for". The last two become "header" for their body."""
    names: frozenset[str] = frozenset()
    pending: str | None = None
    """The name being declared, in scope after its initialiser; "" if another may follow."""
    is_interface: bool = False


_Token = tuple[int, int, str]


def occurrences(pieces: Sequence[Piece]) -> Iterator[Occurrence]:
    """The names in the code, the macros and the conditions of these pieces."""
    tokens = list(_tokens(pieces))
    words = ["", *(text for _, _, text in tokens if text[0] != "#"), "", ""]
    levels, at_openers, position = [_Level("")], [], 0
    for index, start, text in tokens:
        piece = pieces[index]
        if not isinstance(piece, Directive):
            position += text[0] != "#"
            around = words[max(position - 2, 0)], words[position - 1], words[position + 1]
            if not is_name(text):
                _punctuate(levels, text, *around)
            elif text in _STORAGE:
                levels[-1] = replace(levels[-1], is_interface=True)
            elif text not in KEYWORDS and around[1] != ".":
                yield Occurrence(index, start, text, *_classify(levels, text, *around[1:]))
            continue
        yield from _in_directive(index, piece, levels)
        if piece.name in OPENERS:
            at_openers.append(list(levels))
        elif piece.name in BRANCHES and at_openers:  # Each branch may open the same brace.
            levels = list(at_openers[-1])
        elif piece.name == "endif" and at_openers:
            at_openers.pop()


def _tokens(pieces: Sequence[Piece]) -> Iterable[_Token]:
    for index, piece in enumerate(pieces):
        if isinstance(piece, Directive):
            yield index, 0, "#"
        else:
            found = TOKEN.finditer(piece.masked)
            yield from ((index, each.start(), each[0]) for each in found if each[0] != "\\")


def _classify(levels: list[_Level], name: str, before: str, after: str) -> tuple[str, str]:
    """The scope of a name, and what it declares."""
    top = levels[-1]
    follows_type = before in ("struct", "]") or bool(
        before and is_name(before) and before not in KEYWORDS
    )
    if not (follows_type or (before in (",", "}") and top.pending is not None)):
        return _scope_of(levels, name), ""
    names = top.names | {name} if before == "struct" else top.names
    levels[-1] = replace(top, names=names, pending=name)
    if len(levels) > 1:
        return "member" if top.kind == "struct" else "local", ""
    return "global", "interface" if top.is_interface and after != "(" else "code"


def _scope_of(levels: list[_Level], name: str) -> str:
    is_local = any(name in each.names and each.kind != "struct" for each in levels[1:])
    return "local" if is_local else "global"


def _punctuate(levels: list[_Level], sign: str, earlier: str, before: str, after: str) -> None:
    top = levels[-1]
    if sign in ",;)" and top.pending:
        goes_on = sign == "," and top.kind != "parameters"
        names = top.names | {top.pending}
        top = levels[-1] = replace(top, names=names, pending="" if goes_on else None)
    if sign == "(":
        is_function = top.pending == before and earlier != "="
        if is_function:
            levels[-1] = replace(top, pending=None)
        levels.append(_Level("parameters" if is_function else "for" if before == "for" else sign))
    elif sign == "{":
        has_members = "struct" in (earlier, before) or (len(levels) == 1 and top.is_interface)
        if has_members:
            levels[-1] = replace(top, pending="")
        levels.append(_Level("struct" if has_members else sign))
    elif sign == "[":
        levels.append(_Level(sign))
    elif sign == ")" and top.kind in ("parameters", "for"):
        levels[-1] = _Level("header", top.names)
    elif sign in ")]}" and len(levels) > 1:
        levels.pop()
    if sign == ";" or (sign == "}" and top.kind != "struct" and after not in ",;"):
        while levels[-1].kind == "header" and after != "else":
            levels.pop()
        levels[-1] = replace(levels[-1], pending=None, is_interface=False)


def _in_directive(index: int, directive: Directive, levels: list[_Level]) -> Iterator[Occurrence]:
    if directive.name in CONDITIONALS or directive.name == "undef":
        names = NAME.finditer(directive.masked, directive.extent[1])
        yield from (Occurrence(index, each.start(), each[0], "condition") for each in names)
    if not (directive.name == "define" and (macro := parse_macro(directive.argument))):
        return
    start, end = directive.extent_of(macro.name)
    yield Occurrence(index, start, macro.name, "global", "macro")
    before = ""
    for token in TOKEN.finditer(directive.masked, end):
        name = token[0]
        if is_name(name) and before != "." and name not in (macro.parameters or ()):
            yield Occurrence(index, token.start(), name, _scope_of(levels, name))
        before = name
