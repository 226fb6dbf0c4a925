"""Tells which of a snippet's errors remain wherever it is pasted.

A snippet is checked as WebGL. But the code around it may supply names, macros and precisions, and
may be in another version of GLSL, so many errors of that check are false.
"""

import itertools
import re
from collections.abc import Iterator, Sequence, Set

from glslpack.diagnostics import Code, close_match
from glslpack.semantics.builtins import (
    builtin_type,
    is_builtin_function,
    is_keyword,
    is_reserved,
    words,
)
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.outline import CodeLines, Directive
from glslpack.syntax.parser import try_parse
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import KEYWORDS, STRING, TOKEN, closing_bracket, is_name
from glslpack.syntax.unit import TranslationUnit, UnitItem

# These do not depend on the stage's inputs and outputs, nor on the place in a shader.
_ANYWHERE = frozenset({Code.SYNTAX, Code.TYPE_MISMATCH, Code.REDEFINED, Code.RECURSION})
_ANYWHERE_IN_WEBGL = _ANYWHERE | {Code.COMPILER}
# Templates' placeholders, and the comments at which a host cuts a file into several shaders.
_TEMPLATE = re.compile(r"\$\{?\w|\{\{\s*[\w#/. |]+\}\}|[{<]%|@\w+@|%(?:\(\w+\))?[sdf]\b(?<!\w%.)")
_SECTION = re.compile(r"^//![A-Z]+\b", re.MULTILINE)
# Syntax of other targets that the grammar lacks.
_BEYOND_THE_GRAMMAR = re.compile(r'\bsubroutine\b|\[\[|"|\w<\w+\s*,')


def is_template(text: str, code: str) -> bool:
    """Whether a file is GLSL only after some program has filled it in, or split it."""
    return bool(_TEMPLATE.search(STRING.sub("", code)) or _SECTION.search(text))


def is_top_level(unit: TranslationUnit) -> bool:
    """Whether the code defines a function, or is nothing but declarations."""
    texts = [item.declaration.text for item in unit.items]
    declared = (token for text in texts for token in declarations_in(text))
    return any(token.declares == "function" for token in declared) or all(map(try_parse, texts))


def is_whole_statements(unit: TranslationUnit) -> bool:
    """Whether the code is meant as statements, and not as part of one or of an expression."""
    code = "".join(item.declaration.text for item in unit.items)
    tokens = TOKEN.findall(code) or [""]
    first, last = tokens[0], tokens[-1]
    is_cut = (
        first == "else"
        or last in ("else", ",")
        or not (is_name(first) or first in ("{", "++", "--"))
    )
    depths = [*itertools.accumulate((token == "{") - (token == "}") for token in tokens)]
    return ";" in code and min(depths) >= 0 and not depths[-1] and not is_cut


def errors_in_any_context(
    faults: Sequence[Fault[Location]], unit: TranslationUnit, *, is_webgl: bool
) -> list[Fault[Location]]:
    """The errors that no surrounding code can fix. Unless `is_webgl`, it may be of any version."""
    codes = _ANYWHERE_IN_WEBGL if is_webgl else _ANYWHERE
    resolved = ResolvedUnit(unit, "webgl2")
    errors = [_underlying_error(fault, resolved) for fault in faults if fault.is_error]
    if not (errors := [fault for fault in errors if fault.code in codes]):
        return []
    declared = (token.name for i in unit.items for token in declarations_in(i.declaration.text))
    unknown = {name for name in unit.names.difference(declared) if not is_reserved(name)}
    unknown |= unit.names & words("reserved").keys() - KEYWORDS - words("types").keys()

    def remains(fault: Fault[Location]) -> bool:
        if not (item := fault.at.item):
            return is_webgl
        item = _item_of(item, resolved)
        whole, skipped = resolved.whole(item), list(_skipped_code(item, unit))
        is_syntax = any(fault.message == own.message for own in whole.faults)
        if whole.faults and _uses_a_macro(item.declaration.text, unknown):
            return False
        if _is_at_supplied_name(fault, unknown, is_syntax=is_syntax):
            return False
        if skipped and not (is_syntax and all(map(_is_whole, skipped))):
            return False
        if is_webgl:
            return True
        if whole.faults and _BEYOND_THE_GRAMMAR.search(item.declaration.text):
            return False
        return is_syntax or _holds_in_any_version(fault, whole)

    return list(filter(remains, errors))


def _is_at_supplied_name(fault: Fault[Location], unknown: Set[str], *, is_syntax: bool) -> bool:
    """Whether the fault is at a name that may mean something else where the snippet is pasted."""
    word = fault.at.text
    if word.isidentifier() and word.isupper() and not fault.edit:
        return is_syntax or word in unknown  # A macro, as in `texel.CHANNEL` or `a OPERATOR b`.
    return not is_syntax and fault.symbol == word and is_builtin_function(word)


def _item_of(item: UnitItem, unit: ResolvedUnit) -> UnitItem:
    """The item of `unit` at the same place. It is another object if a surplus `}` split it."""
    start = item.line, item.indent
    return next((own for own in unit.items if (own.line, own.indent) == start), item)


def _underlying_error(fault: Fault[Location], unit: ResolvedUnit) -> Fault[Location]:
    """The syntax error that an `undeclared` error at the same place has hidden; else `fault`."""
    if fault.code != Code.UNDECLARED or not fault.at.item:
        return fault
    hidden = unit.whole(_item_of(fault.at.item, unit)).faults
    return next(
        (own.placed(lambda _: fault.at) for own in hidden if own.at == fault.at.extent), fault
    )


def _skipped_code(item: UnitItem, unit: TranslationUnit) -> Iterator[CodeLines]:
    """The item's inactive branches, which the surrounding code may activate."""
    for step in unit.pieces:
        is_skipped = not step.is_live and item.covers_line(step.line)
        if is_skipped and not isinstance(step.piece, Directive) and not step.piece.is_blank:
            yield step.piece


def _is_whole(code: CodeLines) -> bool:
    """Whether some lines are whole statements."""
    return not code.balance and code.plain.rstrip().endswith((";", "}"))


def _uses_a_macro(code: str, unknown: Set[str]) -> bool:
    """Whether an unknown name stands where only a macro can: for a qualifier, or a statement."""
    tokens = ["", *TOKEN.findall(code), "", ""]
    for index, name in enumerate(tokens):
        before = tokens[index - 1]
        if name not in unknown or not (before in ("", "else", *";{}(),") or is_keyword(before)):
            continue
        if before == "return" or (before in ("(", ",") and not is_name(tokens[index + 1])):
            continue
        is_call = tokens[index + 1] == "("
        end = closing_bracket(tokens[:-2], index + 1) + 1 if is_call else index + 1
        first, second = tokens[end : end + 2]
        if not is_call and is_name(first) and not is_keyword(first) and second in (*";,=()[",):
            continue  # The name is a type.
        if name.isupper():
            if is_name(first) or first in ("", "{", "}", ";"):
                return True
        elif first == "{" and not is_call:
            if name[0].isupper():  # A header, as in `Main { ... }`, and no misspelt `else`.
                return True
        elif not builtin_type(before) and (is_keyword(first) or all(map(is_name, (first, second)))):
            is_misspelt = close_match(name, [word for word in KEYWORDS if word[0] == name[0]])
            if not (is_misspelt or (is_call and before in ("", ";", "{", "}"))):
                return True
    return False


def _holds_in_any_version(fault: Fault[Location], item: ResolvedItem) -> bool:
    """Whether an error that WebGL's checks found is also an error in desktop GLSL."""
    if fault.code != Code.TYPE_MISMATCH:
        return fault.code == Code.RECURSION or bool(fault.related)
    start, end = fault.at.extent or (0, 0)
    around = [
        node
        for node in item.walk()
        if isinstance(node, tree.Expression) and node.extent[0] <= start and end <= node.extent[1]
    ]
    around.sort(key=lambda node: node.extent[1] - node.extent[0])
    involved: list[tree.Node] = [*around[:1]]
    for node in around[:2]:
        if isinstance(node, tree.Binary | tree.Assign | tree.Ternary):
            involved += tree.children(node)
    types = [item.analysis.type_of(node) for node in involved]
    # Desktop GLSL converts integers, swizzles scalars, and gives vectors a length().
    if any(type and type.scalar in ("int", "uint") for type in types):
        return False
    if around and isinstance(around[0], tree.Field):
        base = item.analysis.type_of(around[0].base)
        return not (base and base.is_scalar)
    return not (around and isinstance(around[0], tree.Length))
