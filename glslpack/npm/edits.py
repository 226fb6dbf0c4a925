"""The `Edit` of protocol.ts that replaces a string in a module with its bundle."""

import re

from glslpack.application.trees import parse
from glslpack.emit.source_map import source_map
from glslpack.link.bundle import Bundle
from glslpack.npm.problems import Json
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.encoding import line_starts, utf16_length
from glslpack.source.files import Source
from glslpack.syntax.origins import Extent

_SCRIPT_TAG = re.compile(r"(?i)<script")


def fits(source: EmbeddedSource, bundle: Bundle) -> bool:
    """Whether a bundle can be written where the string is. A script tag has no escapes."""
    return not (_is_tag(source) and "</script" in bundle.text.lower())


def edit(source: EmbeddedSource, bundle: Bundle, code: str, *, wants_map: bool) -> Json:
    """The edit to `code`, which is the text of the string's file as the bundler has it."""
    assert source.expression
    file, extent = source.expression
    place = "attribute" if _is_attribute(file, extent) else "expression"
    if _is_tag(source):
        place, extent = "tag", (source.regions[0].origin[0], source.regions[-1].origin[1])
    start, end = (_utf16_offset(file, offset, code) for offset in extent)
    mapped = source_map(bundle) if wants_map else None
    return {"start": start, "end": end, "place": place, "text": bundle.text, "map": mapped}


def _is_tag(source: EmbeddedSource) -> bool:
    at = source.expression
    return bool(at and _SCRIPT_TAG.match(at[0].text, at[1][0]))


def _is_attribute(file: Source, extent: Extent) -> bool:
    """Whether a string is the value of a JSX attribute, without braces."""
    start, end = extent
    follows_name = file.text[start] in "\"'" and file.text[:start].rstrip().endswith("=")
    if not (follows_name and file.path.lower().endswith(("js", "sx"))):
        return False
    nodes = [parse(file.text, "tsx")]
    while inner := [
        n for n in nodes[-1].named_children if n.start_byte < start < end <= n.end_byte
    ]:
        nodes += inner
    return nodes[-1].type == "jsx_attribute"


def _utf16_offset(file: Source, offset: int, code: str) -> int:
    """Converts an offset in a file's normalised text to one in `code`, in UTF-16 units."""
    line, column = file.line_index.position(offset)
    starts = line_starts(code, after_bom=True)
    before = code[: starts[line - 1] + column - 1]
    return utf16_length(before)
