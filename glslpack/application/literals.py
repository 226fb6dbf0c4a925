"""Reads string literals: their escapes, and whether they hold GLSL."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.application.recognition import (
    is_opted_out,
    language_of_marker,
    may_be_glsl,
    names_shader_file,
)
from glslpack.application.terms import Splice, Template
from glslpack.application.values import GlslLiteral, Site
from glslpack.source.embedded import Region, StringLiteral
from glslpack.source.files import Source
from glslpack.source.graph import defines_entry_point
from glslpack.syntax.origins import Extent

_CODES = r"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-7]{1,3}"
_SURROGATE_PAIR = r"u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_CODE_POINT = r"u\{[0-9a-fA-F]{1,5}\}"
JAVASCRIPT_ESCAPE = re.compile(rf"\\(?:{_SURROGATE_PAIR}|{_CODE_POINT}|{_CODES}|.)", re.DOTALL)
PYTHON_ESCAPE = re.compile(
    rf"""\\(?:U000[0-9a-fA-F]{{5}}|N\{{[^}}]+\}}|{_CODES}|[\n\\'"abfnrtv])"""
)

_CONTROLS = dict(zip("\nabfnrtv", ["", *"\a\b\f\n\r\t\v"], strict=True))
_COMMENT_BEFORE = re.compile(r"/\*\s*(\w+)\s*\*/\s*\Z")
# The comment by which JetBrains' editors, and others, colour a string.
_LANGUAGE_COMMENT = re.compile(r"(?://|#)\s*language\s*=\s*(\w+)[ \t]*\n[^\n]*\Z")
_MARKER_REACH = 200


class RawText(NamedTuple):
    """A literal's text between quotes and splices, as written. `escape` matches its escapes."""

    extent: Extent
    escape: re.Pattern[str] | None
    escapes: Mapping[str, str | None]
    """As in `StringLiteral`."""


class LiteralReader:
    """Makes a `Template` of each string literal in one file."""

    def __init__(self, file: Source, entry_points: frozenset[str]) -> None:
        self._file, self._entry_points = file, entry_points
        self._has_opt_out = "glslpack-ignore" in file.text
        self.glsl: dict[GlslLiteral, Template] = {}
        """The strings read so far that may be GLSL."""

    def template(
        self, parts: Sequence[RawText | Splice], extent: Extent, names: Sequence[str], tag: str = ""
    ) -> Template:
        """Returns the literal with these parts. `names` are as in `GlslLiteral`."""
        file = self._file
        read = [p if isinstance(p, Splice) else list(self._decoded(p)) for p in parts]
        text = "".join(" " if isinstance(p, Splice) else "".join(t for t, _ in p) for p in read)
        escapes = next((part.escapes for part in parts if isinstance(part, RawText)), {})
        literal = StringLiteral(file, extent, escapes)
        if (is_marked := self._mark(extent[0], tag)) is not None or _may_be_glsl_or_path(text):
            has_main = defines_entry_point(text, self._entry_points)
            is_bundled = bool(tag) and "glslify" in text
            literal = GlslLiteral(file, extent, escapes, (*names,), is_marked, has_main, is_bundled)
        regions: list[Region | Splice] = []
        for part in read:
            if isinstance(part, Splice):
                regions.append(part)
            else:
                regions += [Region(characters, file, at, literal) for characters, at in part]
        template = Template(regions, Site(file, extent))
        if isinstance(literal, GlslLiteral):
            self.glsl[literal] = template
        return template

    def _mark(self, start: int, tag: str) -> bool | None:
        """Whether the string's tag, or the comment before it, says that it is GLSL or is not."""
        code = self._file.text
        if self._has_opt_out and is_opted_out(code, start):
            return False
        before = code[max(start - _MARKER_REACH, 0) : start]
        if not tag and ("*/" in before or "language" in before):
            comment = _COMMENT_BEFORE.search(before) or _LANGUAGE_COMMENT.search(before)
            tag = comment[1] if comment else ""
        return language_of_marker(tag) if tag else None

    def _decoded(self, raw: RawText) -> Iterator[tuple[str, Extent]]:
        """Yields each plain run and each escape's character, with the range that gives it."""
        code, (start, end) = self._file.text, raw.extent
        is_python = raw.escape is not JAVASCRIPT_ESCAPE
        for escape in raw.escape.finditer(code, start, end) if raw.escape else ():
            if escape.start() > start:
                yield code[start : escape.start()], (start, escape.start())
            if character := _unescaped(escape[0], is_python=is_python):
                yield character, escape.span()
            start = escape.end()
        if end > start:
            yield code[start:end], (start, end)


def _may_be_glsl_or_path(text: str) -> bool:
    return may_be_glsl(text) or names_shader_file(f'{text}"')


def _unescaped(escape: str, *, is_python: bool) -> str:
    """The character that an escape, or a doubled brace of an f-string, stands for."""
    kind, rest = escape[1], escape[2:].strip("{}")
    if kind in "01234567":
        return chr(int(escape[1:], 8))
    if kind == "N" and rest:
        return unicodedata.lookup(rest)
    if rest:
        units = "".join(chr(int(unit, 16)) for unit in rest.split("\\u"))
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return kind if kind == "a" and not is_python else _CONTROLS.get(kind, kind)
