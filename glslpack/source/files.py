"""Source files, and the chain of includes by which one reaches a bundle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, Fix, Related, Severity, Span
from glslpack.source.include_syntax import is_include
from glslpack.syntax.cached import cached_property
from glslpack.syntax.origins import Extent, LineIndex
from glslpack.syntax.outline import OPENERS, CodeLines, Directive, OutlinePiece, outline
from glslpack.syntax.records import record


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
        """The files in which the text is written. A shader in a string may have several."""
        return (self,)

    def written(self, span: Span) -> tuple["Source", Span]:
        """The file and the span at which a span of this source is written.

        They differ from the arguments only for a shader in a string.
        """
        return self, span

    def written_edit(self, span: Span, text: str) -> tuple["Source", Span, str] | None:
        """The edit to a file that puts `text` in place of a span; None if there is none."""
        return self, span, text

    def written_line(self, line: int) -> tuple["Source", int]:
        """The file and the line at which the first token on a line of this source is written."""
        text = "".join(self.lines[line - 1 : line])
        column = len(text) - len(text.lstrip()) + 1
        file, span = self.written(Span(self.name, line, column, line, column))
        return file, span.line

    def place(self, line: int) -> str:
        """A line of this source as `file:line`, for a message."""
        file, line = self.written_line(line)
        return f"{file.name}:{line}"

    def above_comments(self, line: int) -> int:
        """The first of the `//` lines right above a line; that line itself if there are none."""
        while line > 1 and self.lines[line - 2].lstrip().startswith("//"):
            line -= 1
        return line

    def enclosing_conditionals(self, line: int) -> list[Directive]:
        """The `#if`s that are not yet closed on a line, outermost first."""
        opened: list[Directive] = []
        for directive in (earlier for earlier in self.directives if earlier.line < line):
            if directive.name in OPENERS:
                opened.append(directive)
            elif directive.name == "endif":
                del opened[-1:]
        return opened

    @cached_property
    def runs(self) -> dict[Directive, list[Directive]]:
        """For each include, the run of adjacent includes that it belongs to."""
        runs: dict[Directive, list[Directive]] = {}
        run: list[Directive] = []
        for piece in self.pieces:
            if isinstance(piece, Directive) and is_include(piece):
                run.append(piece)
                runs[piece] = run
            elif not (isinstance(piece, CodeLines) and piece.is_blank):
                run = []
        return runs


def source_from_text(name: str, path: str, text: str, undecoded_line: int | None = None) -> Source:
    """Makes a source without a byte order mark, in which every line ends in LF."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # What follows a chunk must start on a line of its own.
    while text and (not text.endswith("\n") or text.endswith("\\\n")):
        text += "\n"
    return Source(name, path, text, undecoded_line)


def written_fix(source: Source, fix: Fix) -> Fix | None:
    """A fix for a source, as an edit to the file in which that text is written."""
    edit = source.written_edit(fix.span, fix.text)
    return Fix(fix.title, *edit[1:]) if edit else None


@record
class Inclusion:
    """A source at one place where it is included. An entry has no parent."""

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

        The diagnostic and its `fix` are mapped to the file in which the text is written. Each
        related place also becomes a note. `details` are further fields of `Diagnostic`.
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
