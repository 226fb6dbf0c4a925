"""Splits text into lines of tokens, which the later steps annotate."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from glslpack.format.indent import Indent
from glslpack.format.roles import Role
from glslpack.syntax.outline import Directive, OutlinePiece
from glslpack.syntax.tokens import COMMENT, STRING, TOKEN

BLANKS = " \t\f\v"

# A splice is one word with all that touches it, as in `light${i}`, `${n}.0` and `1e-${digits}`.
_SPLICED_WORD = r"(?:[\d.]{1,99}+[eE][-+]|[\w.]{0,99}+)\$[\w.$]*"
_LEXEME = rf"\n|(?s:{COMMENT.pattern})|(?<!\\){STRING.pattern}|{TOKEN.pattern}"
_SPACED = re.compile(rf"([{BLANKS}]*+)({_LEXEME})", re.ASCII)
_SPACED_OR_SPLICED = re.compile(rf"([{BLANKS}]*+)({_SPLICED_WORD}|{_LEXEME})", re.ASCII)


@dataclass(eq=False, slots=True)
class Line:
    """A line of code, a comment, a directive or an empty line.

    A block comment or a continued directive makes one `Line` of several lines of text.
    """

    number: int
    """Counted from 0."""
    text: str
    tokens: list[str]
    gaps: list[str]
    """The white space that is written before each token. The first is empty."""
    comment: str = ""
    """The comment that ends the line."""
    directive: Directive | None = None
    column: int = 0
    """The width of the indentation as it is written."""

    is_verbatim: bool = False
    roles: list[Role] = field(default_factory=list)
    level: int = 0
    """The indentation level. A line in a group does not use it."""
    group: "Group | None" = None
    """The statement or bracket that the line continues."""
    if_line: "Line | None" = None
    """For an `#elif`, `#else` or `#endif`: its `#if`, whose indentation it takes."""

    margin: str = ""
    """The new indentation."""
    spaces: list[str] = field(default_factory=list)
    """The new white space before each token."""

    @property
    def is_empty(self) -> bool:
        return not (self.tokens or self.comment or self.directive)

    @property
    def written_margin(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip(BLANKS))]

    @property
    def code(self) -> str:
        """The new text, up to the comment that ends it."""
        return self.margin + "".join(map(str.__add__, self.spaces, self.tokens))

    def written_columns(self, indent: Indent) -> list[int]:
        """The column in which each token is written."""
        return self._columns(self.column, self.gaps, indent)

    def new_columns(self, indent: Indent) -> list[int]:
        """The column to which each token goes."""
        return self._columns(indent.width(self.margin), self.spaces, indent)

    def keep_gaps(self, start: int = 0, end: int | None = None) -> None:
        """Leaves the white space before a range of tokens as it is written."""
        self.spaces[start:end] = self.gaps[start:end]

    def _columns(self, column: int, gaps: list[str], indent: Indent) -> list[int]:
        columns = []
        for gap, token in zip(gaps, self.tokens, strict=True):
            if "\t" in gap:
                offset = column % indent.tab_width
                column += indent.width(" " * offset + gap) - offset
            else:
                column += len(gap)
            columns.append(column)
            column += len(token)
        return columns


@dataclass(eq=False, slots=True)
class Group:
    """A statement or a bracket that spans several lines."""

    opener: Line
    """The line on which the group begins."""
    start: int
    """The index in `opener` of the statement's first token, or of the token after the bracket."""
    base: Line
    """The line that the rows are indented from: `opener`, or the base of a bracket it closes."""
    is_bracket: bool
    rows: list[Line] = field(default_factory=list)
    """The continuation lines, except those in inner brackets or led by the closing bracket."""
    is_table: bool = False
    opener_is_row: bool = False
    """Whether the tokens from `start` on are the first row of the table."""


def is_comment(token: str) -> bool:
    return token[:2] in ("//", "/*")


def read_lines(pieces: Iterable[OutlinePiece], indent: Indent) -> list[Line]:
    """The lines of an outline whose text ends in a line end."""
    lines: list[Line] = []
    for piece in pieces:
        if isinstance(piece, Directive):
            text = piece.text.removesuffix("\n")
            lines.append(Line(piece.line - 1, text, [], [], directive=piece))
        elif piece.text == "\n":
            lines.append(Line(piece.line - 1, "", [], []))
        else:
            lines += _code_lines(piece.text, piece.line - 1)
    for line in lines:
        if line.text[:1].isspace():
            line.column = indent.width(line.written_margin)
    return lines


def _code_lines(text: str, number: int) -> Iterator[Line]:
    pattern = _SPACED_OR_SPLICED if "$" in text else _SPACED
    # Splitting by a pattern with two groups gives nothing, a gap and a token, over and over.
    parts = pattern.split(text)
    all_gaps, all_tokens = parts[1::3], parts[2::3]
    if all_tokens[-1] != "\n":
        # A comment that is continued has taken the last line end.
        all_tokens[-1:] = [all_tokens[-1].removesuffix("\n"), "\n"]
    texts, start = iter(text.split("\n")), 0
    while start < len(all_tokens):
        end = all_tokens.index("\n", start)
        tokens, gaps, start = all_tokens[start:end], all_gaps[start:end], end + 1
        line = Line(number, next(texts), tokens, gaps)
        if "/" in line.text:
            more = sum(token.count("\n") for token in tokens)
            line.text = "\n".join([line.text, *itertools.islice(texts, more)])
            number += more
            _take_comment(line)
        if tokens:
            gaps[0] = ""
        number += 1
        yield line


def _take_comment(line: Line) -> None:
    """Moves the comments at the end of a line out of its tokens."""
    gap = ""
    while line.tokens and is_comment(line.tokens[-1]):
        line.comment = line.tokens.pop() + gap + line.comment
        gap = line.gaps.pop()
