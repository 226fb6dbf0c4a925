"""Source files, and the chain of includes by which one reaches a bundle."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from glslpack.diagnostics import (
    Code,
    Diagnostic,
    Fix,
    GlslpackError,
    Related,
    Severity,
    Span,
    failure,
)
from glslpack.source.code_files import is_code_file
from glslpack.source.glslify import SCHEME, parse_pragma
from glslpack.syntax.cached import cached_property
from glslpack.syntax.origins import Extent, LineIndex
from glslpack.syntax.outline import OPENERS, CodeLines, Directive, OutlinePiece, outline
from glslpack.syntax.records import record
from glslpack.syntax.tokens import blank_comments

MAX_FILE_BYTES = 4 * 2**20

_UNDECODED = "\ufffd"
ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
"""What `decode` makes of a byte that is not UTF-8."""
TRAIL_BYTE = re.compile(r"(?<=[^\x00-\x7f])\\(?=[\r\n])")
"""A backslash at a line's end that, in Shift JIS or Big5, is the last byte of a character."""
LINE_END = re.compile(r"(\r\n?|\n)")
_INCLUDE = re.compile(r"""\s*(?:"([^"]+)"|'([^']+)'|<([^>]+)>|([^"'<;]+?))\s*;?\s*""")


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file, with its line ends made uniform."""

    name: str
    """The path to show to the user."""
    path: str
    """The real path, which identifies the file."""
    text: str
    undecoded_line: int | None = None
    """The first line with a comment that was not UTF-8."""

    @cached_property
    def pieces(self) -> tuple[OutlinePiece, ...]:
        return outline(self.text)

    @cached_property
    def directives(self) -> list[Directive]:
        return [piece for piece in self.pieces if isinstance(piece, Directive)]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_index(self) -> LineIndex:
        return LineIndex(self.text)

    def extent(self, span: Span) -> Extent:
        """The offsets in `text` of a span."""
        offset = self.line_index.offset
        return offset(span.line, span.column), offset(span.end_line, span.end_column)

    def span(self, extent: Extent, line: int = 1) -> Span:
        """The span of a range whose offsets count from the start of `line`."""
        index = self.line_index
        start, end = (index.offset(line) + offset for offset in extent)
        return Span(self.name, *index.position(start), *index.position(end))

    @property
    def files(self) -> tuple["Source", ...]:
        """The files in which its text is written."""
        return (self,)

    def written(self, span: Span) -> tuple["Source", Span]:
        """Where one of its spans is written. Only for a shader in a string is that elsewhere."""
        return self, span

    def written_edit(self, span: Span, text: str) -> tuple["Source", Span, str] | None:
        """The edit to a file that puts `text` in place of a span; None if there is none."""
        return self, span, text

    def written_line(self, line: int) -> tuple["Source", int]:
        """The file and the line on which the code of one of its lines starts."""
        text = "".join(self.lines[line - 1 : line])
        column = len(text) - len(text.lstrip()) + 1
        file, span = self.written(Span(self.name, line, column, line, column))
        return file, span.line

    def place(self, line: int) -> str:
        """One of its lines as `file:line`, for a message."""
        file, line = self.written_line(line)
        return f"{file.name}:{line}"

    def above_comments(self, line: int) -> int:
        """The first of the `//` lines right above a line; that line itself if there are none."""
        while line > 1 and self.lines[line - 2].lstrip().startswith("//"):
            line -= 1
        return line

    def open_conditionals(self, line: int) -> list[Directive]:
        """The `#if`s that are open on a line, outermost first."""
        opened: list[Directive] = []
        for directive in (earlier for earlier in self.directives if earlier.line < line):
            if directive.name in OPENERS:
                opened.append(directive)
            elif directive.name == "endif":
                del opened[-1:]
        return opened

    @cached_property
    def runs(self) -> dict[Directive, list[Directive]]:
        """For each include, the run of adjacent includes that it stands in."""
        runs: dict[Directive, list[Directive]] = {}
        run: list[Directive] = []
        for piece in self.pieces:
            if isinstance(piece, Directive) and is_include(piece):
                run.append(piece)
                runs[piece] = run
            elif not (isinstance(piece, CodeLines) and piece.is_blank):
                run = []
        return runs


def is_include(directive: Directive) -> bool:
    """Whether a directive brings in another file. glslify's `require` and `import` count."""
    if pragma := parse_pragma(directive):
        return pragma.verb != "export"
    return "include" in (directive.name, directive.name == "pragma" and directive.subject)


def include_target(directive: Directive) -> str | None:
    """The path that an include names, in any of its spellings; None if it is malformed."""
    if pragma := parse_pragma(directive):
        return SCHEME + pragma.subject
    argument = directive.argument.removeprefix("include" if directive.name == "pragma" else "")
    match = _INCLUDE.fullmatch(argument)
    return match[match.lastindex or 0].strip().replace("\\", "/") or None if match else None


def source_from_text(name: str, path: str, text: str, undecoded_line: int | None = None) -> Source:
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # What follows a chunk must start on a line of its own.
    while text and (not text.endswith("\n") or text.endswith("\\\n")):
        text += "\n"
    return Source(name, path, text, undecoded_line)


def read_source(name: str, path: str) -> Source:
    """Reads a file. Raises GlslpackError if it cannot be read as UTF-8 text."""
    return source_from_saved(name, path, decode(read_limited(name, path)))


def read_limited(name: str, path: str) -> bytes:
    """The bytes of a source file. Raises GlslpackError if it is unreadable or too large."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read() if file.seek(0, 2) <= MAX_FILE_BYTES and not file.seek(0) else None
    except OSError as error:
        message = f"cannot read the file: {error.strerror}"
        raise _refusal(name, Code.UNREADABLE, message, "check its path and permissions") from None
    if data is None:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        raise _refusal(name, Code.LIMIT, message, "split it, or move its data to a texture")
    return data


def read_file(path: str, name: str | None = None) -> bytes:
    """A file's bytes. Raises GlslpackError, whose message calls the file `name`."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise failure(Code.USAGE, f"cannot read {name or path}: {error.strerror}") from None


def decode(data: bytes) -> str:
    """A file's text as it is saved. Each byte that is not UTF-8 is one character of its own."""
    return data.decode(errors="surrogateescape")


def encode(saved: str) -> bytes:
    """The bytes that `decode` made this text of."""
    return saved.encode(errors="surrogateescape")


def line_starts(saved: str, *, after_bom: bool = False) -> list[int]:
    """The offset of each line in a text that has its own line ends."""
    first = int(after_bom and saved.startswith("\ufeff"))
    return [first, *(end.end() for end in LINE_END.finditer(saved))]


def source_from_saved(name: str, path: str, saved: str) -> Source:
    """The source of a `decode`d file, with the same lines and columns. Raises GlslpackError."""
    text, undecoded = (saved, 0) if _is_utf8(saved) else ESCAPED_BYTE.subn(_UNDECODED, saved)
    source = source_from_text(name, path, text)
    if not undecoded and "\0" not in text:
        return source
    if is_code_file(path) and "\0" not in text:
        return replace(source, undecoded_line=_line_of_undecoded(source.text))
    text = TRAIL_BYTE.sub("", source.text)
    code = blank_comments(text)
    if "\0" in text or _UNDECODED in code:
        line = 1 if "\0" in text else _line_of_undecoded(code)
        raise _refusal(name, Code.NOT_UTF8, "the file is not UTF-8 text", "save it as UTF-8", line)
    return source_from_text(name, path, text, _line_of_undecoded(text))


def _is_utf8(saved: str) -> bool:
    try:
        saved.encode()
    except UnicodeEncodeError:
        return False
    return True


def _refusal(
    name: str, code: Code, message: str, help: str, line: int | None = None
) -> GlslpackError:
    return GlslpackError(Diagnostic("error", code, message, name, line, help=help))


def _line_of_undecoded(text: str) -> int:
    return text.count("\n", 0, text.index(_UNDECODED)) + 1


def written_fix(source: Source, fix: Fix) -> Fix | None:
    """A fix for a source, as an edit to the file in which that text is written."""
    edit = source.written_edit(fix.span, fix.text)
    return Fix(fix.title, *edit[1:]) if edit else None


@record
class Inclusion:
    """One pasting of a source. An entry has no parent."""

    source: Source
    parent: "Inclusion | None" = None
    via: Directive | None = None

    def ancestry(self) -> Iterator["Inclusion"]:
        """This inclusion, its parent, and so on up to the entry."""
        inclusion: Inclusion | None = self
        while inclusion:
            yield inclusion
            inclusion = inclusion.parent

    def diagnostic(
        self,
        place: Span | int,
        code: Code,
        message: str,
        *,
        severity: Severity = "error",
        related: tuple[Related, ...] = (),
        notes: tuple[str, ...] = (),
        **details: Any,
    ) -> Diagnostic:
        """A diagnostic for a span in this source, or for a whole line.

        It is placed where that text is written, and so is a `fix` for this source. Each related
        place also becomes a note. `details` are further fields of `Diagnostic`.
        """
        source = self.source
        if (fix := details.get("fix")) and fix.span.file == source.name:
            details["fix"] = written_fix(source, fix)
        if isinstance(place, int):
            file, line = source.written_line(max(1, min(place, len(source.lines) - 1)))
        else:
            file, place = source.written(place)
            line = place.line
        lines = file.lines
        line = max(1, min(line, len(lines) - 1))
        text, column, length, end = lines[line - 1], None, 1, None
        if isinstance(place, Span):
            end = (place.end_line, place.end_column) if place.end_line > line else None
            column = place.column
            length = max((len(text) + 1 if end else place.end_column) - column, 1)
        chain = tuple(
            inclusion.parent.source.place(inclusion.via.line)
            for inclusion in self.ancestry()
            if inclusion.parent and inclusion.via
        )
        notes = (*(f"{label} at {at.file}:{at.line}" for label, at in related), *notes)
        return Diagnostic(
            severity, code, message, file.name, line, column, length, text, notes,
            included_from=chain, end=end, related=related, **details,
        )  # fmt: skip

    def directive_diagnostic(
        self, directive: Directive, part: str, code: Code, message: str, **details: Any
    ) -> Diagnostic:
        """A diagnostic for a part of a directive's argument or, without one, for its name."""
        span = self.source.span(directive.extent_of(part), directive.line)
        return self.diagnostic(span, code, message, **details)
