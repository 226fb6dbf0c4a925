"""Lays out lines: runs the steps that give each line its indentation and its spaces."""

import itertools
import operator
from collections.abc import Collection, Sequence
from typing import NamedTuple

from glslpack.format.comments import comment_columns, with_comment, without_trailing_blanks
from glslpack.format.errors import FormatError
from glslpack.format.host_texts import HostTexts
from glslpack.format.indent import Indent
from glslpack.format.lines import BLANKS, Line, read_lines
from glslpack.format.margins import set_margins
from glslpack.format.nesting import find_nesting
from glslpack.format.spacing import set_spaces
from glslpack.format.tables import keep_tables
from glslpack.format.verbatim import keep_foreign_gaps, mark_verbatim
from glslpack.syntax.outline import OutlinePiece, outline

_MAX_ATTEMPTS = 8


class FormattedLines(NamedTuple):
    """The new text of each line, and the numbers of the empty lines that may be dropped."""

    texts: list[str]
    empty: set[int]


class _Kept(NamedTuple):
    """The numbers of the lines that stay whole, and of those that may only be indented."""

    verbatim: set[int]
    indent_only: set[int]


def lay_out(
    old: list[str],
    indent: Indent,
    hosts: HostTexts,
    sought: Collection[str],
    verbatim: set[int],
    skipped: Sequence[int],
    is_string: bool,
) -> FormattedLines:
    """Formats lines, and drops none. Raises FormatError.

    Other lines align with the `verbatim` lines as those are written, and with the `skipped` lines
    as if they were formatted. A line whose change would affect a search, by a host or for a
    `sought` text, is only indented in the next attempt, and is left verbatim in the one after.
    """
    source = "\n".join(old) + "\n"
    pieces, places = outline(source), {text: _lines_with(text, old) for text in sought}
    kept = _Kept({*verbatim, *hosts.comment_lines(source)}, set())
    kept.verbatim.update(*(numbers for text, numbers in places.items() if "\n" in text))
    for _ in range(_MAX_ATTEMPTS):
        layout = _attempt(pieces, indent, hosts, kept, is_string)
        for number in skipped:
            layout.texts[number] = old[number]
        if layout.texts == old:
            return layout
        disturbed = hosts.disturbed_lines(old, layout.texts)
        for text, numbers in places.items():
            disturbed |= numbers ^ _lines_with(text, layout.texts)
        if not disturbed:
            return layout
        kept.verbatim.update(disturbed & kept.indent_only)
        kept.indent_only.update(disturbed)
    raise FormatError(min(disturbed) + 1, "formatting would change a text that is searched for")


def _lines_with(text: str, lines: Sequence[str]) -> set[int]:
    """The numbers of the lines that hold a text, which may span several."""
    size = text.count("\n") + 1
    firsts = (n for n in range(len(lines) - size + 1) if text in "\n".join(lines[n : n + size]))
    return {first + offset for first in firsts for offset in range(size)}


def _attempt(
    pieces: Sequence[OutlinePiece], indent: Indent, hosts: HostTexts, kept: _Kept, is_string: bool
) -> FormattedLines:
    lines = read_lines(pieces, indent)
    mark_verbatim(lines, kept.verbatim, hosts)
    base = _base_of(lines) if is_string else ""
    if "\t" in base:
        indent = indent._replace(unit="\t")
    find_nesting(lines, indent.width(base))
    if is_string:
        _start_at_base(lines)
    code = [line for line in lines if line.tokens]
    for line in code:
        set_spaces(line)
    keep_tables(code, indent)
    for line in code:
        if line.is_verbatim or line.number in kept.indent_only:
            line.keep_gaps()
        else:
            keep_foreign_gaps(line, hosts)
    set_margins(lines, indent, base)
    columns = comment_columns(lines, indent)
    texts = [_new_text(line, columns.get(line), kept, indent) for line in lines]
    blank = itertools.compress(lines, map(operator.not_, texts))
    empty = {line.number for line in blank if not line.is_verbatim}
    return FormattedLines("\n".join(texts).split("\n"), empty)


def _new_text(line: Line, comment_column: int | None, kept: _Kept, indent: Indent) -> str:
    if line.is_verbatim or not line.text:
        return line.text
    if line.directive or line.number in kept.indent_only:
        return without_trailing_blanks(line.margin + line.text.lstrip(BLANKS))
    if line.comment:
        return with_comment(line, comment_column, indent)
    return line.code if line.tokens else ""


def _base_of(lines: Sequence[Line]) -> str:
    """The indentation of a string as a whole: that of its leftmost code."""
    free = [line for line in lines if not (line.is_empty or line.is_verbatim)]
    code = [line for line in free if line.tokens] or free
    return min(code, key=lambda line: line.column).written_margin if code else ""


def _start_at_base(lines: Sequence[Line]) -> None:
    """Outdents every line, if a brace on the string's first line encloses all of its code."""
    free = (line for line in lines if line.tokens and not (line.is_verbatim or line.group))
    lowest = min((line.level for line in free), default=0)
    for line in lines:
        line.level = max(line.level - lowest, 0)
        # The string's first line starts in an unknown column, so lines aligned with it stay.
        line.is_verbatim |= bool(line.if_line and not line.if_line.number)
        line.is_verbatim |= bool(line.group and not line.group.base.number)
