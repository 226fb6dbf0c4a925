"""The colours that a file spells out, for an editor's swatches and its picker."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.link.values import signed_literal
from glslpack.semantics.colors import names_color, names_geometry, names_hue
from glslpack.source.files import Source
from glslpack.syntax.tokens import blank_comments

_VECTOR = re.compile(r"\bvec([34])\s*\(([\d.eEfF+\-,\s]{1,200})\)(\s*/\s*255(?:\.0*)?(?![\w.]))?")
# The second operand of these is weights or exponents.
_NO_COLOR_CALL = re.compile(r"\b(?:dot|pow)\s*\([^()]*,\s*$")
_BYTE = 255


class Swatch(NamedTuple):
    """A vector of plain numbers that is a colour."""

    span: Span
    rgba: Sequence[float]


def swatches(source: Source) -> Iterator[Swatch]:
    """Each `vec3(1.0, 0.5, 0.0)` or `vec3(255, 128, 0) / 255.0` that looks like a colour."""
    code = blank_comments(source.text)
    for vector in _VECTOR.finditer(code):
        numbers = [signed_literal(text.strip(), False) for text in vector[2].split(",")]
        levels = [n / (_BYTE if vector[3] else 1) for n in numbers if n is not None]
        is_whole = len(levels) == len(numbers) == int(vector[1])
        # The picker would drop a comment.
        is_plain = is_whole and source.text.startswith(vector[0], vector.start())
        if not (is_plain and all(0 <= level <= 1 for level in levels)):
            continue
        span = source.span(vector.span())._replace(file=source.path)
        if vector[3] or _is_color(levels, source.lines[span.line - 1], span.column):
            yield Swatch(span, [*levels, 1.0][:4])


def _is_color(levels: Sequence[float], line: str, column: int) -> bool:
    """Whether a vector is named as a colour, or is opaque fractions and not named as geometry."""
    before, comment = line[: column - 1].rpartition(";")[2], line.partition("//")[2]
    if _NO_COLOR_CALL.search(before):
        return False
    has_fraction = any(0 < level < 1 for level in levels[:3]) and all(a == 1 for a in levels[3:])
    is_named = names_color(f"{before} {comment}") or names_hue(before)
    return is_named or (has_fraction and not names_geometry(before))


def respelt(written: str, rgba: Sequence[float]) -> str:
    """A colour in the form of the swatch that it replaces."""
    old = _VECTOR.fullmatch(written)
    size, divisor = (int(old[1]), old[3] or "") if old else (4, "")
    levels = (round(level * _BYTE, 0) if divisor else round(level, 3) for level in rgba[:size])
    return f"vec{size}({', '.join(str(float(level)) for level in levels)}){divisor}"
