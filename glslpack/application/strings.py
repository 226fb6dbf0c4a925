"""Operations on strings. Each character of a result still knows where it was written."""

import bisect
import contextlib
import decimal
import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from glslpack.application.values import (
    UNKNOWN,
    Choice,
    Decide,
    Gap,
    Items,
    Site,
    Text,
    TextPiece,
    Value,
    choose,
    chosen,
    deciding_by,
    guarded,
    narrow,
    texts_in,
)
from glslpack.source.code_files import is_python_file
from glslpack.source.embedded import Region
from glslpack.source.encoding import MAX_FILE_BYTES

GAP = "\0"
"""The character that stands for a `Gap` in the result of `characters`."""

_MAX_CHOICES = 4
_MAX_NESTING = 32
_SIMPLE_FORMAT = re.compile(r"[-+ 0]?\d{0,2}(?:\.\d{1,2})?[defgs]?")
_INDENT = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)
EMPTY = Text(())


def computed(characters: str, site: Site) -> Text:
    """Returns a string that is not written out, but computed by the expression at `site`."""
    return Text((Region(characters, *site),), site)


def as_text(value: Value, site: Site, format: str = "", nesting: int = 0) -> Text:
    """Converts a value to a string, as a template does. `format` is a Python format spec."""
    if isinstance(value, Text) and format in ("", "s"):
        return value
    if isinstance(value, Choice) and nesting < _MAX_NESTING:
        ways = (narrow(value, {value.condition: outcome}) for outcome in (True, False))
        texts = (as_text(way, site, format, nesting * 2 + 1) for way in ways)
        return Text((Choice(value.condition, *texts),), site, _with_glsl(texts_in(value)))
    is_python = is_python_file(site.file.path)
    if isinstance(value, Items) and not is_python and not nesting:
        return join(value, computed(",", site), site)
    if isinstance(value, int | float) and _SIMPLE_FORMAT.fullmatch(format):
        with contextlib.suppress(ValueError, OverflowError):
            return computed(f"{value:{format}}" if is_python else _as_javascript(value), site)
    return Text((Gap(site),), site)


def _as_javascript(number: float) -> str:
    if isinstance(number, bool):
        return str(number).lower()
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "-" * (number < 0) + "Infinity"
    digits = decimal.Decimal(repr(number + 0.0)).normalize()
    return f"{digits:f}" if not number or 1e-6 <= abs(number) < 1e21 else f"{digits:e}"


def concatenate(texts: Sequence[Text], site: Site) -> Text:
    """Joins strings. The result is unknown if it is larger than a file may be."""
    if sum(text.size for text in texts) > MAX_FILE_BYTES:
        return Text((Gap(site),), site, _with_glsl(texts))
    return Text(tuple(piece for text in texts for piece in text.pieces), site, _with_glsl(texts))


def join(items: Items, separator: Text, site: Site) -> Text:
    texts = []
    for index, value in enumerate(items.values):
        parts = [*[separator] * bool(index), as_text(value, site, nesting=1)]
        if index in items.guards:
            parts = [as_text(guarded(concatenate(parts, site), items.guards[index], EMPTY), site)]
        texts += parts
    return concatenate([*texts, *[as_text(UNKNOWN, site)] * items.is_open], site)


def joined_path(parts: Sequence[Value], site: Site) -> Text:
    return join(Items([*parts]), computed("/", site), site)


def with_gap(text: Text, site: Site) -> Text:
    """Returns the string with a gap appended, to show that `site` changes it in an unknown way."""
    return concatenate([text, computed("\n", site), as_text(UNKNOWN, site)], site)


def characters(pieces: Iterable[TextPiece]) -> str:
    """The text of pieces without choices."""
    return "".join(piece.text if isinstance(piece, Region) else GAP for piece in pieces)


def open_condition(text: Text) -> str | None:
    """The condition of the first choice in a string."""
    return next((piece.condition for piece in text.pieces if isinstance(piece, Choice)), None)


def settled(text: Text, decide: Decide) -> Text:
    """Returns the string with each choice that `decide` resolves replaced by its outcome."""
    if not open_condition(text):
        return text
    pending, pieces = [*reversed(text.pieces)], list[TextPiece]()
    while pending:
        piece = pending.pop()
        if isinstance(piece, Choice) and isinstance(way := chosen(piece, decide), Text):
            pending += reversed(way.pieces)
        else:
            pieces.append(piece)
    return Text(tuple(pieces), text.site, text.operands, text.name)


Edits = Callable[[str], Iterable[tuple[int, int, Text]]]
"""For a string's characters, gives the ranges to replace, in order, each with its replacement."""


def rewrite(text: Text, edits: Edits, site: Site) -> Text:
    """Returns the string with some ranges replaced, under each outcome of its choices."""
    inserted: list[Text] = []

    def rewritten(version: Text, choices: int) -> Text:
        if (condition := open_condition(version)) is None:
            ranges = list(edits(characters(version.pieces)))
            inserted.extend(new for _, _, new in ranges)
            return concatenate(list(_spliced(version, ranges)), site)
        if choices == _MAX_CHOICES:
            return with_gap(version, site)
        ways = (settled(version, deciding_by({condition: outcome})) for outcome in (True, False))
        return as_text(choose(condition, *(rewritten(way, choices + 1) for way in ways)), site)

    return Text(rewritten(text, 0).pieces, site, _with_glsl([text, *inserted]))


def _spliced(text: Text, ranges: Iterable[tuple[int, int, Text]]) -> Iterator[Text]:
    lengths = (len(piece.text) if isinstance(piece, Region) else 1 for piece in text.pieces)
    starts, position = [*itertools.accumulate(lengths, initial=0)], 0
    for start, end, new in [*ranges, (starts[-1], starts[-1], EMPTY)]:
        kept: list[TextPiece] = []
        index = bisect.bisect_right(starts, position) - 1
        while position < start and starts[index] < start:
            piece, first = text.pieces[index], starts[index]
            if isinstance(piece, Region):
                piece = piece.sliced(max(position - first, 0), start - first)
            kept.append(piece)
            index += 1
        yield from (Text(tuple(kept)), new)
        position = end


def substitute(
    text: Text,
    pattern: str,
    new: Callable[[re.Match[str]], Text],
    site: Site,
    count: int | None = None,
) -> Text:
    """The string with `new` in place of each match of a regular expression, or of the first few."""

    def edits(plain: str) -> Iterator[tuple[int, int, Text]]:
        matches = itertools.islice(re.finditer(pattern, plain), count)
        return ((*match.span(), new(match)) for match in matches)

    return rewrite(text, edits, site)


def remove(text: Text, pattern: str, site: Site) -> Text:
    return substitute(text, pattern, lambda _: EMPTY, site)


def trim(text: Text, site: Site, *, start: bool = True, end: bool = True) -> Text:
    return remove(text, "|".join([r"\A\s+"] * start + [r"(?<!\s)\s++\Z"] * end), site)


def dedent(text: Text, site: Site) -> Text:
    """As Python's `textwrap.dedent`."""

    def edits(plain: str) -> Iterator[tuple[int, int, Text]]:
        margin = os.path.commonprefix(_INDENT.findall(plain))  # noqa: RUF071
        return ((*m.span(), EMPTY) for m in re.finditer(rf"(?m)^(?:[ \t]+$|{margin})", plain))

    return rewrite(text, edits, site)


def _with_glsl(texts: Iterable[Text]) -> tuple[Text, ...]:
    return tuple(dict.fromkeys(text for text in texts if text.literals))
