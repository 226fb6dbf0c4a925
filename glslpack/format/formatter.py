"""Formats the text of a file or a string, keeping its line ends, byte order mark and splices."""

import bisect
import itertools
import operator
import os
import re
from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from glslpack.format.errors import FormatError
from glslpack.format.host_texts import host_texts
from glslpack.format.indent import DEFAULT_INDENT, Indent
from glslpack.format.layout import lay_out
from glslpack.format.proof import prove
from glslpack.format.splices import mask_splices, unmask
from glslpack.hosts import UserHosts
from glslpack.source.encoding import ESCAPED_BYTE, LINE_END, TRAIL_BYTE, line_starts
from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import unclosed_comment_in

_BOM = "\ufeff"
_CONFLICT = re.compile(r"<{7}(?<![^\n]<{7}) ")


class TextEdit(NamedTuple):
    """A change within one line, or its removal: `text` replaces the range from `start` to `end`."""

    start: int
    end: int
    text: str


class _Lines(NamedTuple):
    """Each line with its line end, as saved and as formatted. A dropped line is empty."""

    old: list[str]
    new: list[str]


def format_text(
    text: str,
    indent: Indent = DEFAULT_INDENT,
    *,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
    is_string: bool = False,
) -> str:
    """Formats a file, or the text between a string's quotes at the string's own indentation.

    `hosts` are the config's own hosts, and `sought` has the texts that the application searches
    for. Formatting neither makes nor breaks a text that is searched for. Raises FormatError.
    """
    return "".join(_formatted(text, indent, hosts, sought, is_string=is_string).new)


def format_edits(
    text: str,
    indent: Indent = DEFAULT_INDENT,
    *,
    lines: Container[int] | None = None,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
) -> list[TextEdit]:
    """The smallest edit to each line that formats a file, or only its `lines`, counted from 1."""
    edits, offset = [], 0
    for old, new in zip(*_formatted(text, indent, hosts, sought, lines), strict=True):
        if old != new:
            head = _common_length(old, new)
            tail = _common_length(old[head:][::-1], new[head:][::-1])
            edits.append(
                TextEdit(offset + head, offset + len(old) - tail, new[head : len(new) - tail])
            )
        offset += len(old)
    return edits


def _formatted(
    saved: str,
    indent: Indent,
    hosts: UserHosts,
    sought: Collection[str],
    selection: Container[int] | None = None,
    is_string: bool = False,
) -> _Lines:
    bom = _BOM * (not is_string and saved.startswith(_BOM))
    saved = saved.removeprefix(bom)
    is_legacy = not saved.isascii() and ESCAPED_BYTE.search(saved)
    trail_bytes = [byte.span() for byte in TRAIL_BYTE.finditer(saved)] if is_legacy else []
    masked, splices = mask_splices(saved, trail_bytes)
    written, ends = _split_lines(saved)
    old = written if masked == saved else _split_lines(masked)[0]
    text = "\n".join(old) + "\n"
    _refuse_unreadable(text)

    last, verbatim = len(old) - 1, set(_lines_in_splices(saved, splices))
    if is_string:
        verbatim.update([0] if old[last].strip() else [0, last])
    skipped = [] if selection is None else [n for n in range(len(old)) if n + 1 not in selection]
    new, empty = lay_out(old, indent, host_texts(hosts), sought, verbatim, skipped, is_string)
    if is_string:
        new[last] = new[last].rstrip(" \t") + old[last][len(old[last].rstrip(" \t")) :]
    # `__LINE__` must keep its value.
    dropped = set() if "__LINE__" in text else _surplus_lines(empty, last, is_string) - set(skipped)
    if new != old or dropped:
        prove(text, "\n".join([line for n, line in enumerate(new) if n not in dropped]) + "\n")

    new_ends = ends[:]
    if new[last] and not (is_string or last in skipped[-1:] or new[last].endswith("\\")):
        new_ends[last] = ends[last - 1] or "\n"
    for number in dropped:
        new_ends[number] = ""
    if masked != saved:
        new = list(map(unmask, new, old, written))
    before, after = map(operator.add, written, ends), map(operator.add, new, new_ends)
    return _Lines([bom, *before], [bom, *after])


def _split_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines of a text, and their line ends. The last has none."""
    if "\r" not in text:
        return text.split("\n"), ["\n"] * text.count("\n") + [""]
    parts = LINE_END.split(text)
    return parts[::2], [*parts[1::2], ""]


def _common_length(first: str, second: str) -> int:
    """How many characters two texts share at their start."""
    return len(os.path.commonprefix([first, second]))  # noqa: RUF071


def _refuse_unreadable(text: str) -> None:
    if "\0" in text:
        raise FormatError(1, "it is UTF-16, or has NUL bytes", "save it as UTF-8")
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        raise FormatError(line, "it has a merge conflict", "resolve the conflict")
    if (offset := unclosed_comment_in(text)) is not None:
        raise FormatError(text.count("\n", 0, offset) + 1, "this comment is never closed")


def _lines_in_splices(text: str, splices: Sequence[Extent]) -> Iterable[int]:
    """The numbers of the lines that begin inside a splice."""
    starts = line_starts(text)[1:] if splices else []
    return itertools.chain.from_iterable(
        range(bisect.bisect_right(starts, start) + 1, bisect.bisect_left(starts, end) + 1)
        for start, end in splices
    )


def _surplus_lines(empty: set[int], last: int, is_string: bool) -> set[int]:
    """The empty lines that follow another, and those at either end of a file."""
    surplus = {number for number in empty if number - 1 in empty}
    if not is_string:
        surplus.update(itertools.takewhile(empty.__contains__, itertools.count()))
        surplus.update(itertools.takewhile(empty.__contains__, itertools.count(last, -1)))
    return surplus
