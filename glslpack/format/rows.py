"""A line as a row of a table: where its tokens stand, and which of them are padded."""

import bisect
from collections.abc import Iterator

from glslpack.format.indent import Indent
from glslpack.format.lines import Line
from glslpack.format.roles import (
    BEGIN,
    BINARY,
    CLOSING,
    COMMENT,
    DOT,
    KEYWORD,
    OPEN,
    OPENING,
    POSTFIX,
    PREFIX,
    SEPARATOR,
    WORD,
)
from glslpack.syntax.cached import cached_property
from glslpack.syntax.operators import ASSIGNMENTS
from glslpack.syntax.tokens import is_number

_OPERAND_STARTS = (WORD, KEYWORD, PREFIX, BEGIN)

# These stops lie inside a token or at its end, and the others at its start.
_INNER_STOPS = frozenset({"last digit", "point", "flush right", "assignment's end"})

_Path = tuple[int, int, int]
"""Where a token is in its line: the open brackets, and the separators and operators before it."""
Stop = tuple[int, str, _Path]
"""A place at which tokens of several rows can align: a column, a kind of token and a path."""


class Row:
    """A candidate row of a table: a line, from its token `start` on."""

    def __init__(self, line: Line, position: int, indent: Indent, start: int = 0) -> None:
        self.line, self.position, self.start = line, position, start
        self._indent = indent
        self.padding = 0
        """How far the row is indented beyond the leftmost row."""

    @cached_property
    def columns(self) -> list[int]:
        return self.line.written_columns(self._indent)

    @cached_property
    def gaps(self) -> list[int]:
        """The width of the white space before each token."""
        ends = map(int.__add__, self.columns, map(len, self.line.tokens))
        return [self.padding, *map(int.__sub__, self.columns[1:], ends)]

    def token_at(self, stop: Stop) -> int | None:
        """The index of the token that stands at a stop."""
        column, is_inner = stop[0], stop[1] in _INNER_STOPS
        after = bisect.bisect_right(self.columns, column)
        # Most rows fail here, before anything more is worked out for them.
        if not is_inner and self.columns[after - 1] != column:
            return None
        indices = range(max(after - 1 - is_inner, self.start), after)
        return next((index for index in indices if stop in self.stops(index)), None)

    @cached_property
    def paths(self) -> list[_Path]:
        paths = [(0, 0, 0)] * self.start
        outer: list[tuple[int, int]] = []
        depth = separators = operators = 0
        for index in range(self.start, len(self.line.tokens)):
            role = self.line.roles[index]
            if role in CLOSING:
                depth -= 1
                separators, operators = outer.pop() if outer else (0, 0)
            paths.append((depth, separators, 0 if role is SEPARATOR else operators))
            if role in OPENING:
                outer.append((separators, operators))
                depth, separators, operators = depth + 1, 0, 0
            elif role is SEPARATOR and index:
                separators, operators = separators + 1, 0
            elif role is BINARY and index:
                operators += 1
        return paths

    def stops(self, index: int) -> Iterator[Stop]:
        """The ways in which a token can line up with one in another row."""
        line = self.line
        token, role, column = line.tokens[index], line.roles[index], self.columns[index]
        path = self.paths[index]
        is_member = index > 0 and line.roles[index - 1] is DOT
        if is_member or (role is BEGIN and index == len(line.tokens) - 1):
            return
        if role in _OPERAND_STARTS or (role is OPEN and (line.spaces[index] or not index)):
            is_declared = index > 0 and line.roles[index - 1] is WORD
            yield column, "name" if is_declared else "operand", path
            if is_number(token):
                yield column + len(token), "last digit", path
                yield column + len(token.partition(".")[0]), "point", path
            elif role is WORD and index:
                # Names are set flush right only where they all have the same room.
                room = column - self.gaps[index]
                yield column + len(token), "flush right", (*path[:2], room)
        elif token in ASSIGNMENTS:
            yield column, "assignment", path
            yield column + len(token), "assignment's end", path
        elif role is BINARY:
            yield column, "operator", path
            yield column, token, (*path[:2], 0)
        elif role is COMMENT:
            yield column, "comment", path
        elif role not in (DOT, POSTFIX) and token not in ";[":
            yield column, token, path

    def is_signed(self, index: int) -> bool:
        return index > 0 and self.line.roles[index - 1] is PREFIX

    def slack(self, index: int) -> int:
        """How many more spaces than the style's stand before a token and its sign."""
        indices = (index - 1, index) if self.is_signed(index) else (index,)
        return sum(self.gaps[i] - len(self.line.spaces[i]) for i in indices)

    def padded_tokens(self) -> Iterator[int]:
        """The tokens that may have been moved into line with others."""
        line = self.line
        if self.padding and line.roles[0] is WORD:
            yield 0
        if line.gaps == line.spaces:
            return
        for index in range(max(self.start, 1), len(line.tokens)):
            gap, space = line.gaps[index], line.spaces[index]
            if gap == space:
                continue
            if not gap:
                # A sign may take the place of the space after a comma.
                is_sign = line.roles[index] is PREFIX and line.tokens[index - 1] == ","
                if is_sign and index + 1 < len(line.tokens):
                    yield index + 1
            elif gap != " " or line.tokens[index] == "," or line.roles[index] is WORD:
                yield index

    def odd_gaps(self) -> Iterator[int]:
        """The tokens after a gap that no common style has, and only a table would explain."""
        line = self.line
        if line.gaps == line.spaces:
            return
        for index in range(max(self.start, 1), len(line.tokens)):
            gap, roles = line.gaps[index], line.roles[index - 1 : index + 1]
            is_tight = roles[1] is SEPARATOR or DOT in roles or line.tokens[index] == "["
            if gap and (gap != " " or is_tight):
                yield index
