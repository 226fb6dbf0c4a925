"""Finds the columns that an author has aligned, and keeps the spaces that align them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.format.indent import Indent
from glslpack.format.lines import Group, Line
from glslpack.format.roles import CLOSING, OPENING
from glslpack.format.rows import Row, Stop
from glslpack.syntax.tokens import is_number

# Aligned rows may be up to this many lines apart.
_MAX_DISTANCE = 3
_MAX_ROUNDS = 8
# If more than this share of lines has odd gaps outside tables, tokens often align by chance.
_UNTIDY_SHARE = 0.2


class _Cell(NamedTuple):
    row: Row
    token: int


_Table = dict[Row, int]
"""For each aligned row, the index of its last aligned token."""


def keep_tables(lines: Sequence[Line], indent: Indent) -> None:
    """Keeps the spaces that align each table, and marks the groups that are tables."""
    rows = [Row(line, position, indent) for position, line in enumerate(lines)]
    runs = _runs_of_rows(rows, indent)
    tables = [_table(run, is_strict=False) for _, run in runs]
    if any(tables) and _is_untidy(rows, tables):
        tables = [_table(run, is_strict=True) for _, run in runs]
    for (group, run), table in zip(runs, tables, strict=True):
        ends = {row: _end_of_kept(row.line, last) for row, last in table.items()}
        if group and table:
            group.is_table, group.opener_is_row = True, run[0] in table
            if group.is_bracket:
                ends = {row: len(row.line.tokens) for row in run[not group.opener_is_row :]}
        for row, end in ends.items():
            start = max(row.start, 1)
            row.line.spaces[start:end] = [" " * width for width in row.gaps[start:end]]


def _runs_of_rows(rows: list[Row], indent: Indent) -> list[tuple[Group | None, list[Row]]]:
    """The sets of rows that are indented together: statements of a level, or a group's rows."""
    statements: dict[tuple[int, int], list[Row]] = defaultdict(list)
    groups: dict[Group, None] = {}
    for row in rows:
        if row.line.group:
            groups[row.line.group] = None
        elif not row.line.is_verbatim:
            statements[row.line.level, row.line.column].append(row)
    return [
        *((None, run) for run in statements.values() if len(run) > 1),
        *((group, _rows_of(group, indent)) for group in groups),
    ]


def _rows_of(group: Group, indent: Indent) -> list[Row]:
    rows = [Row(line, position, indent) for position, line in enumerate(group.rows, 1)]
    margin = min((line.column for line in group.rows), default=0)
    for row in rows:
        row.padding = row.line.column - margin
    return [Row(group.opener, 0, indent, group.start), *rows]


def _is_untidy(rows: list[Row], tables: list[_Table]) -> bool:
    aligned = {row.line for table in tables for row in table}
    others = (row for row in rows if row.line not in aligned and not row.line.is_verbatim)
    return sum(any(row.odd_gaps()) for row in others) > _UNTIDY_SHARE * len(rows)


def _end_of_kept(line: Line, last: int) -> int:
    """The end of the tokens that keep their gaps. A column in brackets keeps the whole line's."""
    depth = sum((role in OPENING) - (role in CLOSING) for role in line.roles[:last])
    return len(line.tokens) if depth > 0 else last + 1


def _table(rows: list[Row], is_strict: bool) -> _Table:
    """The rows that are aligned on purpose. A row with many odd gaps is aligned by chance."""
    for _ in range(_MAX_ROUNDS):
        columns = list(_columns(rows))
        cells = {cell for column in columns if _is_deliberate(column) for cell in column}
        counts = Counter(row for row, _ in cells)
        for column in columns:
            # Between the rows of a table, gaps of equal width are columns too.
            shared = [cell for cell in column if cell.row in counts]
            if len(shared) > 1 and all(row.gaps[token] > 1 for row, token in shared):
                cells.update(shared)
        odd = {_Cell(row, at) for row in counts for at in row.odd_gaps()} - cells
        stray = Counter(row for row, at in odd if is_strict or row.gaps[at] > 1)
        noisy = {row for row, count in stray.items() if is_strict or count > counts[row]}
        if not noisy:
            return dict(sorted(cells, key=lambda cell: cell.token))
        rows = [row for row in rows if row not in noisy]
    return {}


def _columns(rows: list[Row]) -> Iterator[list[_Cell]]:
    """Each run of tokens that stand one above the other, and of which one is padded."""
    seen: set[tuple[Row, Stop]] = set()
    for at, row in enumerate(rows):
        for token in row.padded_tokens():
            for stop in row.stops(token):
                if (row, stop) not in seen:
                    column = [
                        _Cell(row, token),
                        *_cells_at(rows, at, -1, stop),
                        *_cells_at(rows, at, 1, stop),
                    ]
                    seen.update((cell.row, stop) for cell in column)
                    if len(column) > 1:
                        yield column


def _cells_at(rows: list[Row], at: int, step: int, stop: Stop) -> Iterator[_Cell]:
    """The cells at a stop in the rows above (`step` is -1) or below the row `at`."""
    last = rows[at]
    while 0 <= (at := at + step) < len(rows):
        if abs(rows[at].position - last.position) > _MAX_DISTANCE:
            return
        if (token := rows[at].token_at(stop)) is not None:
            last = rows[at]
            yield _Cell(last, token)


def _is_deliberate(column: list[_Cell]) -> bool:
    """Whether the spaces before the cells make up for differences between the rows."""
    slacks = {row.slack(token) for row, token in column}
    if len(slacks) == 1:
        return False
    tokens = [row.line.tokens[token] for row, token in column]
    has_signs = len({row.is_signed(token) for row, token in column}) == 2
    if len(column) == 2 and abs(column[0].row.position - column[1].row.position) > 1:
        return min(slacks) >= 0 and max(slacks) > (0 if has_signs else 1)
    # One space after a bracket is also a style, so by itself it shows nothing.
    is_wide = any(row.gaps[token] > (token > 0) for row, token in column)
    is_padded = is_wide or tokens[0] == "," or all(map(is_number, tokens))
    return max(slacks) >= 0 if has_signs else is_padded and max(slacks) > 0
