"""Formats the GLSL in a string literal, as edits to the code file that holds it."""

import itertools
import re
from collections.abc import Collection, Iterator

from glslpack.application.terms import Splice, Template
from glslpack.format.formatter import TextEdit, format_text
from glslpack.format.indent import Indent
from glslpack.format.splices import MASK
from glslpack.hosts import UserHosts
from glslpack.source.embedded import Region
from glslpack.syntax.origins import Extent

_VISIBLE = re.compile(r"[^ \t\n]")


def literal_edits(
    template: Template, indent: Indent, hosts: UserHosts, sought: Collection[str]
) -> list[TextEdit]:
    """The edits to a string's white space. Raises FormatError, whose line counts from the quote.

    There are no edits for a one-line string, or if the white space has escapes or quotes in it.
    """
    code = template.site.file.text
    characters = [*itertools.chain.from_iterable(map(_characters, template.parts))]
    text = "".join(character for character, _ in characters)
    if "\n" not in text:
        return []
    visible = [characters[found.start()][1] for found in _VISIBLE.finditer(text)]
    starts = [characters[0][1][0], *(end for _, end in visible)]
    ends = [*(start for start, _ in visible), characters[-1][1][1]]
    gaps = [(start, max(start, end)) for start, end in zip(starts, ends, strict=True)]
    if [code[start:end] for start, end in gaps] != _VISIBLE.split(text):
        return []
    wanted = _VISIBLE.split(format_text(text, indent, hosts=hosts, sought=sought, is_string=True))
    pairs = zip(gaps, wanted, strict=True)
    return [TextEdit(start, end, new) for (start, end), new in pairs if code[start:end] != new]


def _characters(part: Region | Splice) -> Iterator[tuple[str, Extent]]:
    """Each character of a part of a string, with the range of the file that gives it."""
    if isinstance(part, Splice):
        # A splice becomes one word, as wide as it is written, so that columns stay aligned.
        start, end = part.site.extent
        return itertools.repeat((MASK, (start, end)), end - start)
    pieces = (part.sliced(index, index + 1) for index in range(len(part.text)))
    return ((piece.text, piece.origin) for piece in pieces)
