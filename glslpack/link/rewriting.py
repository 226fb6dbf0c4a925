"""Writes an override into the user's own declaration, and changes nothing else in the file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.link.bundle import Bundle
from glslpack.link.constants import Constant, declared_constants
from glslpack.link.declarators import declarators
from glslpack.link.overrides import Override
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.encoding import LINE_END, line_starts
from glslpack.source.files import Source
from glslpack.syntax.origins import Extent, edit
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT, blank_comments

_PUNCTUATION = re.compile(r"[(),]")
_SPACE = " \t\n\\"


class Rewrite(NamedTuple):
    """New text for a range of a file."""

    span: Span
    text: str


class UnwritableError(Exception):
    """A shader in a string cannot be edited as wanted. The message says why."""


def declaration_rewrites(
    bundle: Bundle, override: Override, is_switch: bool
) -> list[tuple[Source, Rewrite]] | None:
    """The edits that write an override into the files. `bundle` was linked with that override.

    Only the declarations in active branches change. Returns None if there is no declaration. Raises
    UnwritableError.
    """
    if is_switch:
        return [_as_written(*pair) for pair in _switch_rewrites(bundle, override)] or None
    values = [
        (source, span, constant.value)
        for constant in declared_constants(bundle)
        if constant.name == override.name
        for source, span in _value_spans(bundle, constant)
    ]
    rewrites = ((at[0], rewrite) for at in values for rewrite in _value_rewrites(*at))
    return [_as_written(*pair) for pair in rewrites] if values else None


def _value_rewrites(source: Source, span: Span, value: str) -> Iterator[Rewrite]:
    """The edits that give an expression a new value, and keep its layout and comments."""
    start, end = source.extent(span)
    for first, last, text in _differences(source.text[start:end], value):
        extent = start + first, start + last
        if isinstance(source, EmbeddedSource):
            _check_not_spliced(source, extent, (start, end))
        yield Rewrite(source.span(extent), text)


def _check_not_spliced(source: EmbeddedSource, edited: Extent, value: Extent) -> None:
    """Raises UnwritableError if the application splices some of the `edited` text in."""
    if region := source.spliced_region(edited, value):
        at = region.file.span(region.origin)
        code = " ".join(region.file.text[slice(*region.origin)].split())
        raise UnwritableError(
            f"the application gives its value, with {code} at {at.file}:{at.line}"
        )


def _as_written(source: Source, rewrite: Rewrite) -> tuple[Source, Rewrite]:
    """A rewrite of a source, moved to the file in which that text is written."""
    if not (written := source.written_edit(*rewrite)):
        place = source.place(rewrite.span.line)
        raise UnwritableError(f"no one string at {place} can hold the new text")
    return written[0], Rewrite(*written[1:])


def _value_spans(bundle: Bundle, constant: Constant) -> Iterator[tuple[Source, Span]]:
    for _, part, declared in declarators(bundle):
        name = bundle.written_names.get(declared.name, declared.name)
        at = part.span((declared.name_start, declared.name_start + 1))
        if name == constant.name and (at.file, at.line) == constant.source_line:
            yield part.inclusion.source, part.span((declared.value_start, declared.end))
    for source, define in _definitions(bundle, constant.name):
        if (source.name, define.line) == constant.source_line:
            body = _trimmed(define.masked, define.extent_of(constant.name)[1], len(define.text))
            yield source, source.span(body, define.line)


def _definitions(bundle: Bundle, name: str) -> Iterator[tuple[Source, Directive]]:
    """The macro's `#define` lines as they are written, in any branch."""
    for source in bundle.sources:
        for directive in source.directives:
            if (directive.name, directive.subject) == ("define", name):
                yield source, directive


def _switch_rewrites(bundle: Bundle, override: Override) -> list[tuple[Source, Rewrite]]:
    """Comments out each `#define` of a macro or, to turn it on, uncomments the first one."""
    if override.value is None:
        return [
            (source, Rewrite(source.span((define.extent[0],) * 2, define.line), "// "))
            for source, define in _definitions(bundle, override.name)
        ]
    disabled = re.compile(rf"^[ \t]*(//[ \t]*)#[ \t]*define[ \t]+{override.name}\b", re.M)
    for source in bundle.sources:
        comments = {comment.start() for comment in COMMENT.finditer(source.text)}
        for match in (m for m in disabled.finditer(source.text) if m.start(1) in comments):
            return [(source, Rewrite(source.span(match.span(1)), ""))]
    return []


def apply_rewrites(text: str, rewrites: Iterable[Rewrite]) -> str:
    """Applies rewrites to a file's text as saved, with its own line ends and byte order mark."""
    starts = line_starts(text, after_bom=True)
    edits: list[tuple[int, int, str]] = []
    for span, new in rewrites:
        start = starts[span.line - 1] + span.column - 1
        end = starts[span.end_line - 1] + span.end_column - 1
        line_end = LINE_END.search(text, start)
        edits.append((start, end, new.replace("\n", line_end[0]) if line_end else new))
    return edit(text, edits)[0]


def _differences(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Edits that turn `old` into `new`, argument by argument if the two have the same shape."""
    masked = blank_comments(old)
    has_same_shape = _PUNCTUATION.findall(masked) == _PUNCTUATION.findall(new)
    cuts = [match.start() for match in _PUNCTUATION.finditer(masked) if has_same_shape]
    wanted = _PUNCTUATION.split(new) if has_same_shape else [new]
    for before, after, piece in zip([-1, *cuts], [*cuts, len(old)], wanted, strict=True):
        start, end = _trimmed(masked, before + 1, after)
        if comparison_key(masked[start:end]) != comparison_key(piece.strip()):
            yield start, end, "".join(_comments(old[start:end])) + piece.strip()


def _comments(code: str) -> Iterator[str]:
    """Each comment, followed by the white space that separates it from code."""
    for comment in COMMENT.findall(code):
        yield comment + ("\n" if comment.startswith("//") else " ")


def _trimmed(masked: str, start: int, end: int) -> Extent:
    text = masked[start:end].lstrip(_SPACE)
    return end - len(text), end - len(text) + len(text.rstrip(_SPACE))


def comparison_key(text: str) -> str | float:
    """A key that is equal for equal texts, and for equal floats such as `.5` and `0.5`."""
    try:
        return float(text) if "." in text else text
    except ValueError:
        return text
