"""Gives each line its level, reading every arm of a conditional from the same start."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glslpack.format.errors import FormatError
from glslpack.format.lines import Line
from glslpack.format.macros import macro_kinds
from glslpack.format.statements import MAX_DEPTH, Block, NestingState
from glslpack.syntax.outline import BRANCHES, OPENERS, Directive
from glslpack.syntax.preprocessor import sole_test

# These do not stand at the level of a statement, so their indentation tells nothing of an arm's.
_OUTDENTED = frozenset({"{", "}", "else", "case", "default"})


@dataclass(eq=False)
class _Conditional:
    """An open `#if`."""

    line: Line
    before: NestingState
    level: int
    """The levels that the arms around it add."""
    may_indent: bool
    ends: list[NestingState] = field(default_factory=list)
    """The nesting at the end of each arm that can be compiled."""


def find_nesting(lines: Sequence[Line], margin: int) -> None:
    """Sets each line's level, group and roles. The top level is written in column `margin`.

    Raises FormatError if the brackets do not match.
    """
    _Nesting(lines, margin).run()


class _Nesting:
    def __init__(self, lines: Sequence[Line], margin: int) -> None:
        self._lines = lines
        self._margin = margin
        self._state = NestingState(macro_kinds(lines), [Block(None, -1, margin)])
        self._open: list[_Conditional] = []
        self._added = 0
        self._unbalanced: _Conditional | None = None
        """A conditional of one arm that opened or closed a bracket, if no code has followed."""

    def run(self) -> None:
        for index, line in enumerate(self._lines):
            if line.tokens:
                self._state.read(line)
                line.level += self._added
                self._unbalanced = None
            elif not line.is_empty:
                line.level, line.group = self._state.next_level + self._added, self._state.group
                if line.directive:
                    self._directive(index, line, line.directive)
        self._state.finish()

    def _directive(self, index: int, line: Line, directive: Directive) -> None:
        if directive.name in OPENERS:
            if len(self._open) == MAX_DEPTH:
                raise FormatError(line.number + 1, f"#if is nested over {MAX_DEPTH} deep")
            self._rewind_for_opposite(line, directive)
            state = self._state
            self._open.append(_Conditional(line, state, self._added, self._may_indent(line)))
            self._begin_arm(index, directive)
        elif self._open and (directive.name in BRANCHES or directive.name == "endif"):
            conditional = self._open[-1]
            line.leader = conditional.line
            if self._state.is_lenient == conditional.before.is_lenient:
                conditional.ends.append(self._state)
            if directive.name == "endif":
                self._end(self._open.pop())
            else:
                self._begin_arm(index, directive)

    def _may_indent(self, line: Line) -> bool:
        """Whether an `#if` is written in line with the code around it."""
        block = self._state.blocks[-1]
        if line.group or (block.headers and not block.statement):
            return False
        return line.column >= block.column and (line.column > self._margin or line.level == 0)

    def _begin_arm(self, index: int, directive: Directive) -> None:
        conditional = self._open[-1]
        self._state = conditional.before.copy()
        self._state.is_lenient |= directive.name in ("if", "elif") and directive.argument == "0"
        indents = conditional.may_indent and self._is_indented(index, conditional.line)
        self._added = conditional.level + indents

    def _is_indented(self, index: int, opener: Line) -> bool:
        """Whether the arm below a line is written further right than its `#if`."""
        for below in range(index + 1, len(self._lines)):
            line = self._lines[below]
            if line.directive and line.directive.name in (*BRANCHES, "endif"):
                break
            if line.directive or line.tokens:
                return line.column > opener.column and _OUTDENTED.isdisjoint(line.tokens[:1])
        return False

    def _end(self, conditional: _Conditional) -> None:
        """Continues from the arm that changes the depth most. A later `#if` is to undo that."""
        before = conditional.before
        state = max(conditional.ends, key=lambda end: abs(end.depth - before.depth), default=before)
        self._state, self._added = state, conditional.level
        if state.depth == before.depth:
            state.blocks[-1].column = before.blocks[-1].column
        elif len(state.blocks) > 1:
            state.blocks[-1].column = self._margin + 1
        is_unbalanced = state.depth != before.depth and len(conditional.ends) == 1
        self._unbalanced = conditional if is_unbalanced else None

    def _rewind_for_opposite(self, line: Line, directive: Directive) -> None:
        """Reads `#ifndef A` as the `#else` of an `#ifdef A` right above it."""
        above, self._unbalanced = self._unbalanced, None
        if above and above.line.directive:
            name, holds = sole_test(above.line.directive)
            if name and sole_test(directive) == (name, not holds):
                self._state = above.before
                line.level, line.group = above.line.level, above.line.group
