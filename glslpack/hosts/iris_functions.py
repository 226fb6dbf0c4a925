"""Removes the functions that nothing calls, as Iris does before the driver sees a shader."""

import bisect
import re
from collections.abc import Iterator, Sequence

from glslpack.semantics.needs import used_globals
from glslpack.semantics.reachability import reachable_items
from glslpack.syntax.language import Version
from glslpack.syntax.origins import Position
from glslpack.syntax.outline import CodeLines, OutlinePiece
from glslpack.syntax.unit import TranslationUnit, UnitItem, preprocess


def has_broken_unused_function(unit: TranslationUnit) -> bool:
    """Whether a function that nothing calls uses a name which this shader does not declare."""
    declared = unit.definers.keys()
    return any(used_globals(item.declaration.text) - declared for item in _unused(unit))


def without_unused_functions(
    pieces: Sequence[OutlinePiece], version: Version, stage: str
) -> list[OutlinePiece]:
    """The pieces with each unused function blanked. Everything else keeps its place."""
    unit, kept = preprocess(pieces, version, stage), list(pieces)
    starts = [read.line for read in unit.pieces]

    def place(position: Position) -> tuple[int, int]:
        index = bisect.bisect_right(starts, position[0]) - 1
        return index, pieces[index].offset(position[0] - starts[index] + 1, position[1])

    for item in _unused(unit):
        text = item.declaration.text
        extent = len(text) - len(text.lstrip()), len(text.rstrip())
        (first, start), (last, end) = map(place, unit.origin(item, extent))
        if pieces[last].text[end : end + 1] not in ("}", ";"):
            continue  # It comes from a macro, which may define more.
        for index in range(first, last + 1):
            if isinstance(piece := kept[index], CodeLines):
                code = piece.masked
                low, high = start * (index == first), end + 1 if index == last else len(code)
                blank = re.sub(".", " ", code[low:high])
                kept[index] = CodeLines(code[:low] + blank + code[high:], piece.line)
    return kept


def _unused(unit: TranslationUnit) -> Iterator[UnitItem]:
    if "main" in unit.definers:
        others = (item.declaration.names for item in unit.items if not item.declaration.function)
        needed = set(reachable_items(unit, {"main"}.union(*others)))
        yield from (item for item in unit.items if item.declaration.function and item not in needed)
