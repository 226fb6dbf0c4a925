"""Classifies a file's macros by their effect on nesting."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from glslpack.format.lines import Line

HEADER_KEYWORDS = frozenset({"if", "for", "while", "switch"})
_STATEMENT_SIGN = re.compile(r"[{};]|\b(?:if|while|switch)\b")


class MacroKind(Enum):
    """What a macro stands for."""

    STATEMENT = auto()
    HEADER = auto()
    """Such as `for (int i = 0; i < n; i++)`, which takes the next statement as its body."""
    BEGIN = auto()
    """Code that leaves a brace open."""
    END = auto()
    """Code that closes a brace."""


def macro_kinds(lines: Iterable[Line]) -> dict[str, MacroKind]:
    """The kind of each macro that is more than an expression."""
    kinds = {}
    for define in (line.directive for line in lines if line.directive):
        has_sign = define.name == "define" and _STATEMENT_SIGN.search(define.argument)
        if has_sign and (macro := define.macro) and macro.body and (kind := _kind(macro.body)):
            kinds[macro.name] = kind
    return kinds


def _kind(body: tuple[str, ...]) -> MacroKind | None:
    if surplus := body.count("{") - body.count("}"):
        return MacroKind.BEGIN if surplus > 0 else MacroKind.END
    if body[-1] in (";", "}"):
        return MacroKind.STATEMENT
    return MacroKind.HEADER if body[0] in HEADER_KEYWORDS and body[-1] == ")" else None
