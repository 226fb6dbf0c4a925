"""Faults that bundling repairs, but for which a compiler refuses the file as it stands."""

import codecs
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.files import Inclusion, Source
from glslpack.source.include_syntax import is_include
from glslpack.syntax.language import ES_100, parse_version
from glslpack.syntax.outline import CodeLines, Directive

DirectiveFault = tuple[Directive, str, str]
"""A directive, what is wrong with it, and what to do."""


def unbundled_warnings(source: Source, macros: Iterable[str]) -> list[Diagnostic]:
    """A warning for each such fault, unless the file has includes and so must be bundled."""
    text, at = source.text, Inclusion(source)
    has_mark = _has_byte_order_mark(source.path)
    has_late_version = text.count("version") != text.startswith("#version")
    may_have_fault = has_mark or has_late_version or "extension" in text or "#line" in text
    if not may_have_fault or any(map(is_include, source.directives)):
        return []
    notes = ("`build` repairs this, but the file as it stands may not compile",)
    details: dict[str, Any] = {"severity": "warning", "notes": notes}
    warnings = []
    if has_mark:
        message = "the file starts with a byte order mark, which compilers refuse"
        help = "save it as UTF-8 without the mark; only some ways to load a file drop it"
        warnings.append(at.diagnostic(1, Code.NEEDS_BUNDLING, message, help=help, **details))
    return warnings + [
        at.directive_diagnostic(line, "", Code.NEEDS_BUNDLING, message, help=help, **details)
        for line, message, help in misplaced_directives(source, macros)
    ]


def unresolved_include(source: Source, reason: str) -> list[Diagnostic]:
    """The warning for a file with includes that its host reads itself. `reason` says where."""
    message, notes = "nothing resolves this include", (f"{reason}, which reads the file as it is",)
    help = "run glslpack build, and load the bundle in place of this file"
    return [
        Inclusion(source).directive_diagnostic(
            line, "", Code.NEEDS_BUNDLING, message, severity="warning", notes=notes, help=help
        )
        for line in filter(is_include, source.directives)
    ][:1]


def _has_byte_order_mark(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    return False


def misplaced_directives(
    source: Source, macros: Iterable[str], *, is_string: bool = False
) -> Iterator[DirectiveFault]:
    """The `#version`, `#extension` and `#line` faults of a source, with `macros` defined."""
    from glslpack.syntax.unit import preprocess

    stated = (parse_version(line.argument) for line in source.directives if line.name == "version")
    version = next(filter(None, stated), ES_100)
    tested = {name for line in source.directives for name in line.names if name.startswith("GL_")}
    defined = {*macros, *tested} - {"GL_ES"}
    is_first, has_code = True, False
    for read in preprocess(source.pieces, version, "frag", defined).pieces:
        piece = read.piece
        if isinstance(piece, CodeLines):
            has_code |= read.is_live and not piece.is_blank
            is_first &= piece.is_blank
            continue
        if read.is_live and piece.name == "version":
            line = piece.line + piece.text.count("\n", 0, piece.extent[0])
            if not is_first:
                yield piece, "#version must come once, before all else", "keep one, on line 1"
            elif line > 1 and version.es and version != ES_100:
                help = "move it there" + ", or trim the string" * is_string
                yield piece, f"'#version {version}' must be on the first line", help
        elif read.is_live and piece.name == "extension" and has_code:
            yield piece, "#extension must come before any code", "move it to the top of the file"
        elif read.is_live and piece.name == "line" and '"' in piece.argument:
            yield piece, "#line cannot name a file", "keep only the number"
        is_first = False
