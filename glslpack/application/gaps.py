"""Replaces the unknown parts of a string with stand-ins, so that the rest can be checked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.values import FileLiteral, Gap, Site, Text
from glslpack.source.embedded import UNKNOWN_NAME, Region
from glslpack.syntax.tokens import COMMENT, blank_comments

_MAX_QUOTED = 40
# A gap with the digits that it touches, as in `${N}.0`.
_GAP = re.compile(r"(?:(?<![\w.])[\d.]+)?\0(?:[\d.\0]+[fu]?)?")
_BEFORE_VALUE = re.compile(
    r"(?:[-+*/%<>=(,\[?:&|^]|\breturn|#\s*define\s+\w+(?:\([^()]*\))?[ \t])\s*\Z"
)
# A directive and a label may end in what looks like an operator.
_AFTER_STATEMENT = re.compile(r"(?m)(?:^[ \t]*#.*|\b(?:case\b.*|default\s*):)\s*\Z")
_AFTER_VALUE = re.compile(r"[ \t]*(?:\n|\Z)|\s*[-+*/%<>=!),;\]?:&|^]")
_NAMED_DEFINE = re.compile(r"[ \t]*#[ \t]*define[ \t]+\w*")
_OTHER_DIRECTIVE = re.compile(r"[ \t]*#(?![ \t]*define\b)")
_FILE_INCLUDE = re.compile(r"#\s*(?:include(?!\s*<\w+>)|pragma\s+glslify)")
_BEFORE_PRECISION = re.compile(r"\bprecision\s+\Z")
_STAND_INS = {"value": UNKNOWN_NAME, "comment": "?", "precision": "highp"}
_CONTEXT = 200


class FilledText(NamedTuple):
    """A string without gaps."""

    regions: tuple[Region, ...]
    unknown: str = ""
    """A message that names an unknown part; empty if there was none."""
    lacks_code: bool = False
    """Whether an unknown part may be whole statements, for which there is no stand-in."""
    has_unknown_macros: bool = False

    @property
    def value(self) -> str:
        return "".join(region.text for region in self.regions)


def fill_gaps(text: Text) -> FilledText:
    """Puts `UNKNOWN_NAME` for each gap that can only be a value, and leaves out the others."""
    sites = [piece.site for piece in text.pieces if isinstance(piece, Gap)]
    kinds: dict[str, Site] = {}

    def edits(plain: str) -> Iterator[tuple[int, int, Text]]:
        code, position = blank_comments(plain), 0
        comments = [range(*comment.span()) for comment in COMMENT.finditer(plain)]
        for gap in _GAP.finditer(plain):
            start, end = gap.span()
            if start < position:
                continue
            site, line = sites[plain.count(strings.GAP, 0, start)], plain.rfind("\n", 0, start) + 1
            kind = "comment" if any(start in c for c in comments) else _kind(code, line, start, end)
            if kind == "macro":
                start, end = max(line, position), (plain + "\n").index("\n", end)
            kinds.setdefault(kind, site)
            stand_in = _STAND_INS.get(kind, " ")
            yield start, (position := end), strings.computed(stand_in, site)

    filled = strings.rewrite(text, edits, sites[0]) if sites else text
    regions = tuple(piece for piece in filled.pieces if isinstance(piece, Region) and piece.text)
    # What a bundler puts for the includes of an imported file is not worked out.
    for region in regions:
        if isinstance(region.literal, FileLiteral) and _FILE_INCLUDE.search(region.text):
            kinds.setdefault("code", Site(region.file, region.literal.extent))
    site = kinds.get("code") or next(iter(kinds.values()), None)
    unknown = f"{_quoted(site)} at {site.place} is known only when the code runs" if site else ""
    return FilledText(regions, unknown, "code" in kinds, "macro" in kinds)


def _kind(code: str, line: int, start: int, end: int) -> str:
    """What a gap must be: a "value", a "precision", the name of a "macro", or any "code"."""
    if _NAMED_DEFINE.fullmatch(code, line, start):
        return "macro"
    before = code[max(start - _CONTEXT, 0) : start]
    if _BEFORE_PRECISION.search(before):
        return "precision"
    starts_line = not code[line:start].strip()
    if starts_line and (_AFTER_STATEMENT.search(before) or not code[end:].strip()):
        return "code"
    is_value = _BEFORE_VALUE.search(before) and _AFTER_VALUE.match(code, end)
    return "value" if is_value and not _OTHER_DIRECTIVE.match(code, line) else "code"


def _quoted(site: Site) -> str:
    text = " ".join(site.text.split())
    return f"'{text}'" if len(text) <= _MAX_QUOTED else "some of the text"
