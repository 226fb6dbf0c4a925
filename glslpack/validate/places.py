"""Finds places in a shader's preprocessed code, where glslang gives only a line or a name."""

import bisect

from glslpack.link.bundle import Bundle
from glslpack.syntax.faults import Location
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import LineIndex
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN
from glslpack.syntax.unit import TranslationUnit, UnitItem

_line_index = memo(maxsize=8)(LineIndex)


def items_on(line: int, unit: TranslationUnit) -> list[UnitItem]:
    """The items that have code on a line."""
    start = bisect.bisect_left(unit.items, line, key=lambda item: item.last_line)
    end = bisect.bisect_right(unit.items, line, key=lambda item: item.line)
    return [item for item in unit.items[start:end] if item.first_line <= line]


def tokens_on(line: int, unit: TranslationUnit) -> list[Location]:
    """The tokens of a line after macro expansion."""
    tokens = []
    for item in items_on(line, unit):
        text, index = item.declaration.text, _line_index(item.declaration.text, item.line)
        end = index.offset(line + 1) if line < item.last_line else len(text)
        tokens += [
            Location(line, t.span(), item) for t in TOKEN.finditer(text, index.offset(line), end)
        ]
    return tokens


def occurrences(line: int, name: str, unit: TranslationUnit) -> list[Location]:
    """Each occurrence of a name in the items that have code on a line."""
    return [at for item in items_on(line, unit) for at in item.find(name)]


def in_directive(line: int, word: str, bundle: Bundle) -> Location:
    """The place of a word in the directive on a line; the whole line if the user wrote none."""
    part, first_line = bundle.part_on(line) if word and bundle.parts else (None, 0)
    if part and isinstance(part.piece, Directive) and not part.is_generated:
        return Location(first_line, part.piece.extent_of(word))
    return Location(line)


def definitions(name: str, unit: TranslationUnit) -> list[Location]:
    """Where a global or a macro of this name is defined, in order."""
    places = [
        item.location(next(own.extent for own in item.declaration.globals if own.name == name))
        for item in unit.definers.get(name, ())
    ]
    places += [definition.location for definition in unit.macros.get(name, ())]
    return sorted(places, key=lambda at: at.line)
