"""The outline of a file: its directives, and the code between them, left as text."""

import re
from collections.abc import Iterable
from dataclasses import replace

from glslpack.syntax.cached import cached_property
from glslpack.syntax.macros import Macro, parse_macro
from glslpack.syntax.origins import Extent, LineIndex
from glslpack.syntax.records import record
from glslpack.syntax.tokens import (
    COMMENT,
    blank_comments,
    join_continued_lines,
    names_in,
    unclosed_comment_in,
)

OPENERS = frozenset({"if", "ifdef", "ifndef"})
BRANCHES = frozenset({"elif", "else"})
CONDITIONALS = OPENERS | BRANCHES | {"endif"}

# Only blanks and comments may stand before the '#'. In a quoted path, '//' opens no comment.
_HASH = r"(?:[ \t\f\v]|\\\n|/\*(?>[\s\S]*?\*/))*+#"
_QUOTED_PATH = r'[ \t]*(?:pragma[ \t]+)?include[ \t]*"[^"\n]*"'
_LINE_PART = r"(?>[^\n/\\]+|/\*[\s\S]*?(?:\*/|\Z)|//(?:\\\n|[^\n])*+|\\\n|[/\\])"
_PIECE = re.compile(
    rf"({_HASH}(?:{_QUOTED_PATH})?{_LINE_PART}*\n?)|(?:(?!{_HASH})(?:{_LINE_PART}+\n?|\n))+"
)
_QUOTED_OR_COMMENT = re.compile(rf'((?<=include)[ \t]*"[^"\n]*")|{COMMENT.pattern}', re.DOTALL)
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(.*)", re.DOTALL)
_HEAD = re.compile(r"[\s\\]*(#[ \t]*\w*)")
_WORD = re.compile(r"\A\w*")
_WORD_CHARACTER = re.compile(r"\w")
_GUARD_NAME = r"_(H|GLSL|INCLUDED)_*$"
_UNDEFINED_TEST = r"!\s*defined\s*\(?\s*(\w+)"


@record
class _Lines:
    """Whole lines of a file, from `line` on."""

    text: str
    line: int

    @cached_property
    def masked(self) -> str:
        """The text with its comments blanked, offset for offset."""
        return blank_comments(self.text)

    @cached_property
    def unclosed_comment(self) -> int | None:
        """The offset of a comment that is never closed."""
        return unclosed_comment_in(self.text)

    @cached_property
    def may_name_driver_macro(self) -> bool:
        """Whether the text has `GL_` or `__`, as the names of a driver's macros do."""
        return "GL_" in self.text or "__" in self.text

    @cached_property
    def _line_index(self) -> LineIndex:
        return LineIndex(self.text)

    def offset(self, line: int, column: int) -> int:
        """The offset in `text` of a line and column, where continued lines count as one line."""
        start = self._line_index.offset(line)
        offset = start + column - 1
        while (start := self.masked.find("\\\n", start, offset + 2) + 2) > 1:
            offset += 2
        return offset


@record
class CodeLines(_Lines):
    """Whole lines that hold no directive."""

    @cached_property
    def plain(self) -> str:
        """The text without comments and line continuations. Every line keeps its number."""
        return join_continued_lines(self.masked)

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.plain)

    @cached_property
    def is_blank(self) -> bool:
        return not self.plain.strip()

    @cached_property
    def open_parentheses(self) -> int:
        """How many more parentheses it opens than it closes."""
        return self.masked.count("(") - self.masked.count(")")

    @cached_property
    def balance(self) -> int:
        """How many more braces and parentheses it opens than it closes."""
        return self.masked.count("{") - self.masked.count("}") + self.open_parentheses

    def ends_in_initialiser(self, starts_in_one: bool) -> bool:
        """Whether the last statement has an `=`, and is continued in a later piece."""
        end = max(self.masked.rfind(";"), self.masked.rfind("}"))
        return self.masked.find("=", end + 1) >= 0 or (starts_in_one and end < 0)


@record
class Directive(_Lines):
    """One directive, with its comments and continuation lines."""

    name: str
    argument: str
    guard: str | None = None
    """The guard macro, if this opens an include guard."""

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.argument)

    @cached_property
    def subject(self) -> str:
        """The argument's first word: the macro of a `#define`, the kind of a `#pragma`."""
        return str(_WORD.findall(self.argument)[0])

    @cached_property
    def macro(self) -> Macro | None:
        """The macro that it defines, if it is a `#define` with a name."""
        return parse_macro(self.argument) if self.name == "define" else None

    @property
    def enables_extension(self) -> bool:
        return self.name == "extension" and "disable" not in self.names

    @cached_property
    def extent(self) -> Extent:
        """The range of its `#` and name within `text`."""
        match = _HEAD.match(self.masked)
        return match.span(1) if match else (0, 1)

    def extent_of(self, part: str) -> Extent:
        """The range of a part of the argument within `text`; failing that, `extent`."""
        masked = _QUOTED_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), self.text)
        start = self.extent[1] - 1
        while part and (start := masked.find(part, start + 1)) >= 0:
            end = start + len(part)
            if not (_WORD_CHARACTER.match(masked, start - 1) or _WORD_CHARACTER.match(masked, end)):
                return start, end
        return self.extent


OutlinePiece = CodeLines | Directive


def directive(text: str, line: int) -> Directive:
    """Parses the text of one directive, which starts on `line`."""
    if "/" in (bare := text.replace("\\\n", "")):
        bare = _QUOTED_OR_COMMENT.sub(lambda match: match[1] or " ", bare)
    match = _DIRECTIVE.match(bare)
    name, argument = match.groups() if match else ("", "")
    return Directive(text, line, name, argument.strip())


def outline(text: str, line: int = 1) -> tuple[OutlinePiece, ...]:
    """Splits any text into directives and code lines. Joined, the pieces give the text again."""
    pieces: list[OutlinePiece] = []
    for match in _PIECE.finditer(text):
        part = match[0]
        pieces.append(directive(part, line) if match[1] else CodeLines(part, line))
        line += part.count("\n")
    may_have_guard = any(isinstance(piece, Directive) and piece.name == "endif" for piece in pieces)
    return _mark_guards(pieces) if may_have_guard else tuple(pieces)


def _mark_guards(pieces: list[OutlinePiece]) -> tuple[OutlinePiece, ...]:
    """Marks the include guards, telling them from `#ifndef` defaults that a host may replace."""
    non_blank = [
        (i, p) for i, p in enumerate(pieces) if not (isinstance(p, CodeLines) and p.is_blank)
    ]
    has_code = any(isinstance(piece, CodeLines) for _, piece in non_blank)
    opened: list[int | None] = []
    for position, (_, piece) in enumerate(non_blank):
        if not isinstance(piece, Directive):
            continue
        if piece.name in OPENERS:
            opened.append(position)
        elif opened and piece.name in BRANCHES:
            opened[-1] = None
        elif opened and piece.name == "endif":
            start = opened.pop()
            if start is None or position - start < 3:
                continue
            (index, opener), (_, define) = non_blank[start : start + 2]
            assert isinstance(opener, Directive)
            if _is_guard(opener, define):
                assert isinstance(define, Directive)
                block = (member for _, member in non_blank[start + 1 : position])
                if not (has_code and _only_sets_macros(block, define)):
                    pieces[index] = replace(opener, guard=define.subject)
    return tuple(pieces)


def _only_sets_macros(block: Iterable[OutlinePiece], define: Directive) -> bool:
    """Whether a block holds only `#define` and `#undef`, and its macro is not named like a guard.

    In a file that has other code, such a block sets defaults that the host may replace.
    """
    only_sets = all(getattr(piece, "name", "") in ("define", "undef") for piece in block)
    return only_sets and not re.search(_GUARD_NAME, define.subject)


def _is_guard(opener: Directive, define: OutlinePiece) -> bool:
    if not isinstance(define, Directive) or define.name != "define":
        return False
    name = define.subject
    if opener.name == "ifndef":
        tested = [opener.subject]
    else:
        tested = re.findall(_UNDEFINED_TEST, opener.argument) if opener.name == "if" else []
    if name not in tested:
        return False
    # "#define X 1" could be a default setting, so it needs a guard's name as well.
    return define.argument == name or (
        define.argument.split() == [name, "1"] and re.search(_GUARD_NAME, name) is not None
    )
