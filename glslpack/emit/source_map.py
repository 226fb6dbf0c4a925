"""A source map (version 3), from each token of a bundle to its segment in the user's files."""

import json
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from glslpack.emit.javascript import url_path
from glslpack.source.encoding import utf16_length
from glslpack.syntax.origins import LineIndex

if TYPE_CHECKING:
    from glslpack.link.bundle import Bundle

_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def source_map(bundle: "Bundle") -> dict[str, Any]:
    """The map as JSON data. Its `sources` are real paths, and the first is the entry."""
    sources = {source.name: source for source in (*bundle.sources, bundle.entry.source)}
    by_name = {file.name: file for source in sources.values() for file in source.files}
    source_indexes = {file.name: index for index, file in enumerate(bundle.entry.source.files)}
    lines = bundle.text.split("\n")
    segments: list[list[str]] = [[] for _ in lines]
    line_index, last = LineIndex(bundle.text, first_line=0), (0, 0, 0, 0)
    for offset, span in bundle.mappings():
        if span.file not in sources:
            continue
        span = sources[span.file].written(span)[1]
        line, column = line_index.position(offset)
        if not segments[line]:
            last = (0, *last[1:])
        segment = (
            _utf16_column(lines[line], column - 1),
            source_indexes.setdefault(span.file, len(source_indexes)),
            span.line - 1,
            _utf16_column(by_name[span.file].lines[span.line - 1], span.column - 1),
        )
        segments[line].append("".join(_vlq(a - b) for a, b in zip(segment, last, strict=True)))
        last = segment
    return {
        "version": 3,
        "sources": [by_name[name].path for name in source_indexes],
        "sourcesContent": [by_name[name].text for name in source_indexes],
        "names": [],
        "mappings": ";".join(map(",".join, segments)),
    }


def map_file(data: Mapping[str, Any], file: str, relative_to_map: Callable[[str], str]) -> str:
    """The text of the .map beside the bundle `file`."""
    sources = (url_path(relative_to_map(path)) for path in data["sources"])
    # Without the "./", a colon in a name would make it a URL with a scheme.
    urls = [re.sub(r"^(?=[^/]*:[^/])", "./", source) for source in sources]
    head = {"version": 3, "x_generator": "glslpack", "file": file}
    return json.dumps({**head, **data, "sources": urls}) + "\n"


def _utf16_column(line: str, column: int) -> int:
    return column if line.isascii() else utf16_length(line[:column])


def _vlq(number: int) -> str:
    """Base64 VLQ: the sign is the lowest bit, and each digit holds five bits, lowest first."""
    bits, digits = abs(number) << 1 | (number < 0), ""
    while bits >= 32:
        digits += _BASE64[32 | bits & 31]
        bits >>= 5
    return digits + _BASE64[bits]
