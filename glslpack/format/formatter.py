"""Formats a file or a string: from its text as it is saved to proved edits."""

import bisect
import itertools
import operator
import os
import re
from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from glslpack.format.errors import FormatError
from glslpack.format.host_texts import HostTexts, host_texts
from glslpack.format.indent import DEFAULT_INDENT, Indent
from glslpack.format.layout import FormattedLines, Kept, format_lines
from glslpack.format.proof import prove
from glslpack.format.splices import mask_splices, unmask
from glslpack.hosts import UserHosts
from glslpack.source.encoding import ESCAPED_BYTE, LINE_END, TRAIL_BYTE, decode, encode, line_starts
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import OutlinePiece, outline
from glslpack.syntax.tokens import unclosed_comment_in

_BOM = "\ufeff"
_CONFLICT = re.compile(r"<{7}(?<![^\n]<{7}) ")
_MAX_ATTEMPTS = 8


class TextEdit(NamedTuple):
    """A change within one line, or its removal: `text` replaces the range from `start` to `end`."""

    start: int
    end: int
    text: str


class _Lines(NamedTuple):
    """Each line with its line end, as saved and as formatted. A dropped line is empty."""

    old: list[str]
    new: list[str]


def format_bytes(
    data: bytes,
    indent: Indent = DEFAULT_INDENT,
    *,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
) -> bytes:
    """A formatted file, with its own line ends and encoding. Raises FormatError."""
    return encode(format_text(decode(data), indent, hosts=hosts, sought=sought))


def format_text(
    text: str,
    indent: Indent = DEFAULT_INDENT,
    *,
    lines: Container[int] | None = None,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
) -> str:
    """A file's text, formatted whole or only in some `lines`, counted from 1.

    The texts of the config's own `hosts` are kept too, and those `sought` by the application.
    Raises FormatError.
    """
    return "".join(_formatted(text, indent, hosts, sought, lines).new)


def format_edits(
    text: str,
    indent: Indent = DEFAULT_INDENT,
    *,
    lines: Container[int] | None = None,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
) -> list[TextEdit]:
    """What `format_text` does, as the smallest edit to each line, in order."""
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


def format_string(
    text: str,
    indent: Indent = DEFAULT_INDENT,
    *,
    hosts: UserHosts = (),
    sought: Collection[str] = (),
) -> str:
    """The text between a string's quotes, formatted at the string's own indentation.

    Raises FormatError.
    """
    return "".join(_formatted(text, indent, hosts, sought, None, is_string=True).new)


def _formatted(
    saved: str,
    indent: Indent,
    user_hosts: UserHosts,
    sought: Collection[str],
    wanted: Container[int] | None,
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

    hosts, pieces, last = host_texts(user_hosts), outline(text), len(old) - 1
    kept = Kept({*hosts.comment_lines(text), *_lines_in_splices(saved, splices)}, set())
    if is_string:
        kept.verbatim.update([0] if old[last].strip() else [0, last])
    skipped = [n for n in range(len(old)) if n + 1 not in wanted] if wanted is not None else []
    new, empty = _lay_out_for_hosts(pieces, old, indent, hosts, sought, kept, is_string, skipped)
    if is_string:
        new[last] = new[last].rstrip(" \t") + old[last][len(old[last].rstrip(" \t")) :]
    # `__LINE__` must keep its value.
    dropped = set() if "__LINE__" in text else _surplus(empty, last, is_string) - set(skipped)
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


def _lay_out_for_hosts(
    pieces: Sequence[OutlinePiece],
    old: list[str],
    indent: Indent,
    hosts: HostTexts,
    sought: Collection[str],
    kept: Kept,
    is_string: bool,
    skipped: Sequence[int],
) -> FormattedLines:
    """Formats the lines, and tries again without those changes that a search would notice."""
    places = {text: _lines_with(text, old) for text in sought}
    kept.verbatim.update(*(numbers for text, numbers in places.items() if "\n" in text))
    for _ in range(_MAX_ATTEMPTS):
        layout = format_lines(pieces, indent, hosts, kept, is_string)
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
    """The numbers of the lines that hold a text, or a part of one that has line ends."""
    size = text.count("\n") + 1
    firsts = (n for n in range(len(lines) - size + 1) if text in "\n".join(lines[n : n + size]))
    return {first + offset for first in firsts for offset in range(size)}


def _surplus(empty: set[int], last: int, is_string: bool) -> set[int]:
    """The empty lines that follow another, and those at either end of a file."""
    surplus = {number for number in empty if number - 1 in empty}
    if not is_string:
        surplus.update(itertools.takewhile(empty.__contains__, itertools.count()))
        surplus.update(itertools.takewhile(empty.__contains__, itertools.count(last, -1)))
    return surplus
