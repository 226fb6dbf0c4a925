"""Follows statements and brackets through lines of tokens, without a grammar."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.format.errors import FormatError
from glslpack.format.lines import Group, Line, is_comment
from glslpack.format.macros import HEADER_KEYWORDS, MacroKind
from glslpack.format.roles import (
    BEGIN,
    BINARY,
    CLOSE,
    COMMENT,
    DOT,
    END,
    HEADER_END,
    KEYWORD,
    OPEN,
    POSTFIX,
    PREFIX,
    SEPARATOR,
    WORD,
    Role,
)
from glslpack.syntax.operators import ASSIGNMENTS, PRECEDENCE

MAX_DEPTH = 200

_ROLES = {
    **dict.fromkeys((*PRECEDENCE, *ASSIGNMENTS, "?", ":"), BINARY),
    **dict.fromkeys((*HEADER_KEYWORDS, "else", "do", "return", "case"), KEYWORD),
    **dict.fromkeys(("!", "~", "++", "--"), PREFIX),
    **dict.fromkeys("([", OPEN),
    **dict.fromkeys(")]", CLOSE),
    **dict.fromkeys(",;", SEPARATOR),
    "{": BEGIN,
    "}": END,
    ".": DOT,
}
_OPERAND_ENDS = frozenset({WORD, CLOSE, POSTFIX})
_STATEMENT_STARTS = frozenset({WORD, KEYWORD, PREFIX})
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STATEMENT_TOKENS = frozenset({";", "else", "do", "?", ":"})
_BRACKETS_AND_SIGNS = frozenset({*"()[]{}+-", "++", "--"})
_LABELS = ("case", "default")
# The second of each pair may be written unindented below the first, as in loops over a grid.
_STACKED = (("for", "for"), ("else", "if"))


class Header(NamedTuple):
    """An `if`, an `else` or a loop whose body has not ended."""

    keyword: str
    level: int
    column: int


class Bracket(NamedTuple):
    """An open parenthesis, square bracket or initializer list."""

    token: str
    group: Group
    is_header: bool


@dataclass
class Block:
    """The file or an open brace, and how far its current statement has come."""

    line: Line | None
    level: int
    """The level of its closing brace."""
    column: int
    """The column in which its statements are written, as far as that is known."""
    has_labels: bool = False
    headers: tuple[Header, ...] = ()
    ended: tuple[Header, ...] = ()
    """The headers of the last statement, to which an `else` may yet belong."""
    statement: Group | None = None
    open_ternaries: int = 0
    """The number of `?` in the statement that still lack their `:`."""


@dataclass(slots=True)
class NestingState:
    """The nesting at one place in a file. `read` moves it on by a line."""

    macros: Mapping[str, MacroKind]
    blocks: list[Block]
    brackets: list[Bracket] = field(default_factory=list)
    # The level and the written column of the last line that began a statement.
    level: int = 0
    column: int = 0
    # The last token that was read, and its role.
    token: str = ";"
    role: Role = SEPARATOR
    is_lenient: bool = False
    """Whether the text is never compiled, so that its brackets need not match."""
    _base: Line | None = None
    """The base of the last bracket that the current line has closed."""

    def copy(self) -> "NestingState":
        blocks, brackets = [Block(*vars(block).values()) for block in self.blocks], self.brackets[:]
        last = (self.level, self.column, self.token, self.role)
        return NestingState(self.macros, blocks, brackets, *last, self.is_lenient)

    @property
    def depth(self) -> int:
        return len(self.blocks) + len(self.brackets)

    @property
    def group(self) -> Group | None:
        """The bracket or statement that the next line is sure to continue."""
        if self.brackets:
            return self.brackets[-1].group
        may_end = self.role in _OPERAND_ENDS
        return None if may_end else self.blocks[-1].statement

    @property
    def next_level(self) -> int:
        """The level of a plain statement on the next line."""
        block = self.blocks[-1]
        if block.headers and not block.statement:
            return block.headers[-1].level + 1
        return block.level + 1 + block.has_labels

    def finish(self) -> None:
        """Raises FormatError if a bracket is still open."""
        if self.brackets:
            token, group, _ = self.brackets[-1]
            raise FormatError(group.opener.number + 1, f"this '{token}' is never closed")
        if line := self.blocks[-1].line:
            raise FormatError(line.number + 1, "this '{' is never closed")

    def read(self, line: Line) -> None:
        """Gives a line of code its level or its group, and each of its tokens a role."""
        self._place(line)
        self._base = None
        roles, macros, brackets = line.roles, self.macros, self.brackets
        for index, token in enumerate(line.tokens):
            role = _ROLES.get(token, WORD)
            if role is WORD and token[0] == "/":
                roles.append(COMMENT)
                continue
            if not brackets and (token in _STATEMENT_TOKENS or not self.blocks[-1].statement):
                role = self._in_block(line, index, token, role)
            if token in _BRACKETS_AND_SIGNS:
                role = self._punctuation(line, index, token, role)
            elif token in macros and not brackets:
                self._macro(line, macros[token])
            roles.append(role)
            self.token, self.role = token, role

    def _place(self, line: Line) -> None:
        first = line.tokens[0]
        if is_comment(first):
            first = next(token for token in line.tokens if not is_comment(token))
        block = self.blocks[-1]
        if not self.brackets and block.statement and not self._continues(line, first):
            self._end_without_semicolon(line, first, block.statement)
        if group := self.brackets[-1].group if self.brackets else block.statement:
            line.group, line.level = group, self.level
            if first not in _CLOSERS.values():
                group.rows.append(line)
            return
        if first == "}" or self.macros.get(first) is MacroKind.END:
            line.level = max(block.level, 0)
        elif first == "else" and (index := _last_if(block.ended)) is not None:
            line.level = block.ended[index].level
        elif block.headers:
            keyword, level, column = block.headers[-1]
            is_stacked = (keyword, first) in _STACKED and line.column == column > 0
            line.level = level if first == "{" or is_stacked else level + 1
        elif block.line and (first in _LABELS or self._is_beside_label(first)):
            line.level = block.level + 1
        else:
            line.level = self.next_level
            if block.line and not line.is_verbatim:
                block.column = line.column
        self.level = line.level
        if not line.is_verbatim:
            self.column = line.column

    def _is_beside_label(self, first: str) -> bool:
        """Whether a line is the brace of a `case`, or the `break` after one at that level."""
        is_after_brace = self.token == "}" and self.level == self.blocks[-1].level + 1
        return (first, self.token) == ("{", ":") or (first == "break" and is_after_brace)

    def _continues(self, line: Line, first: str) -> bool:
        """Whether a line continues the statement above it, which has no semicolon yet."""
        if first in ("{", "}"):
            return first == "{" and self.token == "="
        if self.role not in _OPERAND_ENDS:
            return True
        if _ROLES.get(first, WORD) not in _STATEMENT_STARTS:
            return first != "[" or line.tokens[1:2] != ["["]
        # A type may stand alone above the names that it declares.
        is_type = self.role is WORD and self.token.islower() and self.token not in self.macros
        return is_type and line.tokens[1:2] in (["="], [","])

    def _end_without_semicolon(self, line: Line, first: str, statement: Group) -> None:
        """Ends a statement that lacks a `;`: a macro's call, or a header above its brace."""
        block = self.blocks[-1]
        name = statement.opener.tokens[statement.start]
        kind = self.macros.get(name)
        # A macro from another file is a header if the author indented the next line.
        is_header = kind is MacroKind.HEADER or (
            not kind and block.line and name != "[" and line.column > self.column > 0
        )
        if first == "{" or (is_header and first != "}"):
            self._begin_body(line, name)
        elif name == "[":
            block.statement = None
        else:
            self._end_statement()

    def _in_block(self, line: Line, index: int, token: str, role: Role) -> Role:
        """Follows the statement through a token that no bracket encloses."""
        block = self.blocks[-1]
        if token == ";":
            self._end_statement()
        elif token in ("else", "do"):
            if token == "else" and (last := _last_if(block.ended)) is not None:
                block.headers = block.ended[:last]
            self._begin_body(line, token)
        elif not block.statement:
            block.statement = Group(line, index, self._base or line, is_bracket=False)
        elif token == "?":
            block.open_ternaries += 1
        elif token == ":" and block.open_ternaries:
            block.open_ternaries -= 1
        elif token == ":" and block.statement.opener.tokens[block.statement.start] in _LABELS:
            self._end_statement()
            block.has_labels = bool(block.line)
            return SEPARATOR
        return role

    def _punctuation(self, line: Line, index: int, token: str, role: Role) -> Role:
        """Follows the brackets, and tells apart the tokens that have two roles."""
        if role is BINARY:
            return role if self.role in _OPERAND_ENDS else PREFIX
        if role is OPEN or (role is BEGIN and (self.brackets or self.token == "=")):
            is_header = self.token in HEADER_KEYWORDS and not self.brackets
            group = Group(line, index + 1, self._base or line, is_bracket=True)
            self.brackets.append(Bracket(token, group, is_header))
            if is_header:
                self._begin_body(line, self.token)
            self._limit_depth(line)
        elif role is CLOSE or (role is END and self.brackets):
            return HEADER_END if self._close_bracket(line, token) else role
        elif role is BEGIN:
            self._open_block(line)
        elif role is END:
            self._close_block(line)
        elif token in ("++", "--") and self.role in _OPERAND_ENDS:
            return POSTFIX if index or line.group else role
        return role

    def _macro(self, line: Line, kind: MacroKind) -> None:
        if kind is MacroKind.BEGIN:
            self._open_block(line)
        elif kind is MacroKind.END:
            self._close_block(line)

    def _close_bracket(self, line: Line, token: str) -> bool:
        """Closes the innermost bracket, and returns whether it is that of a header."""
        if self.brackets and _CLOSERS[self.brackets[-1].token] == token:
            _, group, is_header = self.brackets.pop()
            self._base = group.base
            return is_header
        if not self.is_lenient:
            if self.brackets:
                self.finish()
            raise FormatError(line.number + 1, f"this '{token}' closes nothing")
        return False

    def _open_block(self, line: Line) -> None:
        self.blocks.append(Block(line, self.level, self.column + 1))
        self._limit_depth(line)

    def _close_block(self, line: Line) -> None:
        if self.blocks[-1].line:
            self.level = self.blocks.pop().level
        elif not self.is_lenient:
            raise FormatError(line.number + 1, "this '}' closes nothing")
        self._end_statement()

    def _begin_body(self, line: Line, keyword: str) -> None:
        block = self.blocks[-1]
        if len(block.headers) > MAX_DEPTH:
            raise FormatError(line.number + 1, f"statements are nested over {MAX_DEPTH} deep")
        # An `else if` is one header, so that a long chain of them is not nested.
        outer = block.headers[:-1] if self._follows_else(block) else block.headers
        block.headers = (*outer, Header(keyword, self.level, self.column))
        block.statement, block.ended = None, ()

    def _follows_else(self, block: Block) -> bool:
        return bool(block.headers) and block.headers[-1][:2] == ("else", self.level)

    def _end_statement(self) -> None:
        block = self.blocks[-1]
        block.ended, block.headers = block.headers, ()
        block.statement, block.open_ternaries = None, 0

    def _limit_depth(self, line: Line) -> None:
        if self.depth > MAX_DEPTH:
            raise FormatError(line.number + 1, f"brackets are nested over {MAX_DEPTH} deep")


def _last_if(headers: tuple[Header, ...]) -> int | None:
    return next((i for i in reversed(range(len(headers))) if headers[i].keyword == "if"), None)
