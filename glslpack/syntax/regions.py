"""Joins the items that a missing or surplus brace has split wrongly."""

import itertools
from collections.abc import Sequence

from glslpack.syntax.declarations import Declaration
from glslpack.syntax.unit import UnitItem


def regions(items: Sequence[UnitItem]) -> list[UnitItem]:
    """The items, with any that closes too many braces joined to the function before it."""
    joined: list[UnitItem] = []
    for item in items:
        text = item.declaration.text
        joined.append(item)
        if not item.declaration.function and "}" in text and text.count("}") > text.count("{"):
            earlier = range(len(joined) - 2, -1, -1)
            start = next((i for i in earlier if joined[i].declaration.function), 0)
            joined[start:] = [_joined(joined[start:])]
    return joined


def _joined(items: Sequence[UnitItem]) -> UnitItem:
    """Joins items into one, in which all the text keeps its line and column."""
    first, texts = items[0], [items[0].declaration.text]
    for before, item in itertools.pairwise(items):
        if lines := item.line - before.last_line:
            texts.append("\n" * lines + " " * item.indent)
        texts.append(item.declaration.text)
    return UnitItem(Declaration("".join(texts)), first.line, first.indent, items[-1].last_line)
