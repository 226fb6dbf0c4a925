"""Masks splices: the text that another language fills in, such as `${count}` or `{{ name }}`."""

import re
from collections.abc import Iterable, Iterator

from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import COMMENT

MASK = "$"
"""Replaces each character of a splice, and counts as a letter."""

_SPLICE_HINT = re.compile(r"\{(?:[{%\w]|(?<=\$\{))|<%|\{:|--[- ]")
_SPLICE = re.compile(
    rf"(?P<comment>{COMMENT.pattern})|(?P<nested>\$\{{)"
    r"|\{\{[^{};\n]*\}\}|\{%[^{\n]*?%\}|<%[^<\n]*?%>"
    # A field of Python's `format`, and a line such as `-- Vertex` at which a loader cuts the file.
    r"|\{(?=[\w:])[\w.]*(?:\[\w+\])*(?:![ars])?(?::[\w.+<>]+)?\}"
    r"|^--(?:-[^\r\n;]*| \w[\w .]*)(?=\r?$)",
    re.DOTALL | re.MULTILINE,
)
_BRACE = re.compile(r"[{}]")
_MASKED = re.compile(re.escape(MASK))


def mask_splices(text: str, known: Iterable[Extent] = ()) -> tuple[str, list[Extent]]:
    """`text` with its splices and the `known` ranges masked, and all of those ranges."""
    extents = sorted(known)
    text = _masked(text, extents)
    found = list(_splices_in(text)) if _SPLICE_HINT.search(text) else []
    return _masked(text, found), extents + found


def unmask(formatted: str, masked: str, written: str) -> str:
    """Puts the splices of a `written` line back into the formatted form of its `masked` one."""
    hidden = (written[mask.start()] for mask in _MASKED.finditer(masked))
    return _MASKED.sub(lambda _: next(hidden), formatted)


def _masked(text: str, extents: Iterable[Extent]) -> str:
    parts, done = [], 0
    for start, end in extents:
        start = max(start, done)
        parts += [text[done:start], re.sub(r"[^\r\n]", MASK, text[start:end])]
        done = max(start, end)
    return "".join([*parts, text[done:]])


def _splices_in(text: str) -> Iterator[Extent]:
    end = 0
    while match := _SPLICE.search(text, end):
        end = _closing_brace(text, match.end()) if match["nested"] else match.end()
        if not end:
            return
        if not match["comment"]:
            yield match.start(), end


def _closing_brace(text: str, start: int) -> int:
    """The offset after the brace that closes the one which is open at `start`; 0 if none does."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return 0
