"""Gives each line its level. Every branch of an `#if` starts from the nesting before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glslpack.format.errors import FormatError
from glslpack.format.lines import Line
from glslpack.format.macros import macro_kinds
from glslpack.format.statements import MAX_DEPTH, Block, NestingState
from glslpack.syntax.outline import BRANCHES, OPENERS, Directive
from glslpack.syntax.preprocessor import sole_test

# These do not stand at the level of a statement, so they do not show how a branch is indented.
_OUTDENTED = frozenset({"{", "}", "else", "case", "default"})


@dataclass(eq=False)
class _Conditional:
    """An open `#if`."""

    line: Line
    before: NestingState
    extra_levels: int
    """The indentation levels that the enclosing branches add."""
    may_indent: bool
    ends: list[NestingState] = field(default_factory=list)
    """The nesting at the end of each branch that can be compiled."""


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
        self._extra_levels = 0
        self._unbalanced: _Conditional | None = None
        """A conditional of one branch that opened or closed a bracket, if no code has followed."""

    def run(self) -> None:
        for index, line in enumerate(self._lines):
            if line.tokens:
                self._state.read(line)
                line.level += self._extra_levels
                self._unbalanced = None
            elif not line.is_empty:
                line.level = self._state.next_level + self._extra_levels
                line.group = self._state.group
                if line.directive:
                    self._directive(index, line, line.directive)
        self._state.finish()

    def _directive(self, index: int, line: Line, directive: Directive) -> None:
        if directive.name in OPENERS:
            if len(self._open) == MAX_DEPTH:
                raise FormatError(line.number + 1, f"#if is nested over {MAX_DEPTH} deep")
            self._rewind_for_opposite(line, directive)
            may_indent = self._may_indent(line)
            self._open.append(_Conditional(line, self._state, self._extra_levels, may_indent))
            self._begin_branch(index, directive)
        elif self._open and (directive.name in BRANCHES or directive.name == "endif"):
            conditional = self._open[-1]
            line.if_line = conditional.line
            if self._state.is_lenient == conditional.before.is_lenient:
                conditional.ends.append(self._state)
            if directive.name == "endif":
                self._end(self._open.pop())
            else:
                self._begin_branch(index, directive)

    def _may_indent(self, line: Line) -> bool:
        """Whether an `#if` is written in line with the code around it."""
        block = self._state.blocks[-1]
        if line.group or (block.headers and not block.statement):
            return False
        return line.column >= block.column and (line.column > self._margin or line.level == 0)

    def _begin_branch(self, index: int, directive: Directive) -> None:
        conditional = self._open[-1]
        self._state = conditional.before.copy()
        self._state.is_lenient |= directive.name in ("if", "elif") and directive.argument == "0"
        indents = conditional.may_indent and self._is_indented(index, conditional.line)
        self._extra_levels = conditional.extra_levels + indents

    def _is_indented(self, index: int, opener: Line) -> bool:
        """Whether the branch below a line is written further right than its `#if`."""
        for below in range(index + 1, len(self._lines)):
            line = self._lines[below]
            if line.directive and line.directive.name in (*BRANCHES, "endif"):
                break
            if line.directive or line.tokens:
                return line.column > opener.column and _OUTDENTED.isdisjoint(line.tokens[:1])
        return False

    def _end(self, conditional: _Conditional) -> None:
        """Continues from the branch that changes the depth most, which a later `#if` undoes."""
        before = conditional.before
        state = max(conditional.ends, key=lambda end: abs(end.depth - before.depth), default=before)
        self._state, self._extra_levels = state, conditional.extra_levels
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
