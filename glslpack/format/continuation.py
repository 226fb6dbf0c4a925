"""The indentation of the lines that continue a statement or a bracket."""

from glslpack.format.indent import Indent
from glslpack.format.lines import Group, Line
from glslpack.format.roles import (
    BEGIN,
    BINARY,
    CLOSE,
    CLOSING,
    COMMENT,
    DOT,
    OPEN,
    OPENING,
    PREFIX,
    SEPARATOR,
    WORD,
)
from glslpack.syntax.operators import ASSIGNMENTS

_LEADING = (BINARY, PREFIX, SEPARATOR)


class Continuation:
    """Indents the continuation lines of one group, from the top, once its opener is indented."""

    def __init__(self, group: Group, indent: Indent) -> None:
        self._group, self._indent = group, indent
        opener = group.opener
        self._written, self._new = opener.written_columns(indent), opener.new_columns(indent)
        # These map the written column of each token on the lines above to its new column.
        self._operands: dict[int, int] = {}
        self._operators: dict[int, int] = {}
        self._record_columns(opener, group.start + (not group.is_bracket))
        self._first_operand = _first_operand_index(group)
        self._table_margin = min((row.column for row in group.rows), default=0)
        self._previous = opener
        self._first_row_hangs = False
        self._hanging = group.base.margin + indent.unit
        """The indentation of a line that is aligned with nothing."""

    def place(self, line: Line) -> None:
        """Sets the indentation of the next line of code, unless it is verbatim."""
        if not line.is_verbatim:
            line.margin = self._margin(line)
        if self._previous is self._group.opener:
            self._first_row_hangs = line.margin == self._hanging
        self._record_columns(line, 0)
        self._previous = line

    def _margin(self, line: Line) -> str:
        group, first = self._group, line.roles[0]
        if line.tokens[0] in ")]}":
            is_below = group.is_bracket and line.column == self._written[group.start - 1]
            return self._margin_to(self._new[group.start - 1]) if is_below else group.base.margin
        is_call = line.tokens == ["("] and self._previous.roles[-1] is WORD
        is_leading_semicolon = line.tokens[0] == ";" and group.base.tokens[0] in "{;"
        if not group.is_bracket and (first is BEGIN or is_call or is_leading_semicolon):
            return group.base.margin
        if group.is_table:
            return self._table_row(line)
        if (column := self._aligned_column(line)) is not None:
            return self._margin_to(column)
        if self._is_subordinate(line):
            return self._hanging + self._indent.unit
        if self._first_operand is not None and self._is_near_first_operand(line.column):
            has_operator = first is BINARY and not group.is_bracket
            column = self._new[self._first_operand] - has_operator * (len(line.tokens[0]) + 1)
            return self._margin_to(max(column, self._indent.width(self._hanging)))
        return self._hanging

    def _table_row(self, line: Line) -> str:
        """The indentation of a table's row. All the rows move by the same distance."""
        group = self._group
        anchor = group.start if group.opener_is_row else self._first_operand
        if anchor is not None and (
            group.opener_is_row or self._is_near_first_operand(self._table_margin)
        ):
            return self._margin_to(line.column + self._new[anchor] - self._written[anchor])
        return self._hanging + " " * (line.column - self._table_margin)

    def _aligned_column(self, line: Line) -> int | None:
        """The column that keeps a line below the token that it is written below."""
        if line.column <= self._group.base.column:
            return None
        column = self._operands.get(line.column)
        if line.roles[0] not in _LEADING:
            return column
        if len(line.tokens) > 1:
            # An operator or a sign may stick out to the left of the operands.
            second = self._operands.get(line.written_columns(self._indent)[1])
            lead = len(line.tokens[0]) + len(line.spaces[1])
            is_tidy = line.gaps[1] == line.spaces[1]
            if second is not None and (column is None or is_tidy):
                column = second - lead
        column = self._operators.get(line.column, column)
        return column if column and column > self._indent.width(self._group.base.margin) else None

    def _is_subordinate(self, line: Line) -> bool:
        """Whether a line continues an operand of a hanging row, and is indented further."""
        is_deeper = self._first_row_hangs and line.column > self._group.rows[0].column
        return is_deeper and self._previous.tokens[-1] != "," and line.tokens[0] != ","

    def _is_near_first_operand(self, column: int) -> bool:
        """Whether a line is indented too far to hang, and about as far as the first operand."""
        assert self._first_operand is not None
        step = max(self._indent.width(self._indent.unit), 4)
        is_deep = column - self._group.base.column > 2 * step
        return is_deep and column >= self._written[self._first_operand] - step

    def _margin_to(self, column: int) -> str:
        """Indentation up to a column: the opener's, then spaces, which suit any tab width."""
        if column == self._indent.width(self._hanging):
            return self._hanging
        deeper = self._hanging + self._indent.unit
        if self._first_row_hangs and column == self._indent.width(deeper):
            return deeper
        margin = self._group.base.margin
        extra = column - self._indent.width(margin)
        return margin + " " * extra if extra >= 0 else " " * column

    def _record_columns(self, line: Line, start: int) -> None:
        written, new = line.written_columns(self._indent), line.new_columns(self._indent)
        depth = 0
        for index in range(start, len(written)):
            role = line.roles[index]
            is_operator = role in (BINARY, DOT) or (role is SEPARATOR and not index)
            if depth <= 0 and (is_operator or _begins_operand(line, index)):
                (self._operators if is_operator else self._operands)[written[index]] = new[index]
            depth += (role in OPENING) - (role in CLOSING)


def _begins_operand(line: Line, index: int) -> bool:
    role = line.roles[index]
    if role is OPEN:
        return not index or line.roles[index - 1] not in (WORD, CLOSE)
    is_member = index > 0 and line.roles[index - 1] is DOT
    return role in (WORD, PREFIX, BEGIN, COMMENT) and not is_member


def _first_operand_index(group: Group) -> int | None:
    """The index of the first operand on the opener's line: in the bracket, or after `=`."""
    tokens, start = group.opener.tokens, group.start
    if not group.is_bracket:
        heads = (i for i in range(start, len(tokens)) if tokens[i] in (*ASSIGNMENTS, "return"))
        start = next(heads, len(tokens)) + 1
    return start if start < len(tokens) and tokens[start] != ";" else None
