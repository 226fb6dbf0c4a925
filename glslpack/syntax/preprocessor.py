"""Follows macros and conditionals.

A condition is true, false or *open*: it depends on a macro that the host or the driver may define.
"""

import enum
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.syntax.conditions import DEFINED, directive_fault, evaluate, split_expressions
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import Version
from glslpack.syntax.macros import (
    BUILTIN_MACROS,
    FOREIGN_MACROS,
    Expander,
    Macro,
    MacroError,
    MacroLimitError,
)
from glslpack.syntax.outline import (
    BRANCHES,
    CONDITIONALS,
    OPENERS,
    Directive,
    OutlinePiece,
    directive,
)
from glslpack.syntax.tokens import NAME, TOKEN

_SOLE_TEST = re.compile(rf"(!?)\s*{DEFINED.pattern}")
_STARTS_BRANCH = OPENERS | BRANCHES
_UNKNOWN_VALUE = "__UNKNOWN__"


class Unknown(enum.Enum):
    """The state of a macro that depends on an open condition, or on the host."""

    MAYBE_DEFINED = enum.auto()
    DEFINED_SOMEHOW = enum.auto()


# None is "certainly not defined".
State = Macro | Unknown | None


@dataclass(eq=False)
class Conditional:
    """An `#if ... #endif` that is being read."""

    outer_live: bool
    """Whether the code around the conditional may be compiled."""
    tests: list[Directive] = field(default_factory=list)
    """The directive of each branch so far."""
    verdicts: list[bool | None] = field(default_factory=list)
    """For each branch, whether it is taken if it is reached; None if that is open."""
    before: dict[str, State] = field(default_factory=dict)
    """The state before the conditional of each macro that an open branch changes."""
    outcomes: list[dict[str, State]] = field(default_factory=list)
    """The states of those macros at the end of each branch so far."""

    @property
    def is_open(self) -> bool:
        return None in self.verdicts


class PreprocessedPiece(NamedTuple):
    """What the preprocessor made of one piece."""

    piece: OutlinePiece
    line: int
    """The piece's first line, counting the lines of all the pieces before it."""
    is_live: bool
    """False within a branch that is certainly skipped."""
    residue: OutlinePiece | None
    """What remains of the piece once decided conditionals are removed. `#elif` may become `#if`."""
    fault: Fault[str] | None = None
    """What WebGL finds wrong with a conditional or a `#line`, at a word of its argument."""
    verdict: bool | None = None
    """For a directive that starts a branch, whether the branch is taken; None if that is open."""


class Preprocessor:
    """Follows the macros and conditionals of a shader, piece by piece.

    `is_open` says whether a host or driver may define a name that the source does not. If it is
    None, every condition is decided, and arithmetic is done in 32 bits.
    """

    def __init__(self, is_open: Callable[[str], bool] | None) -> None:
        self._may_be_injected = is_open
        self._states: dict[str, State] = {}
        self._open_conditionals: list[Conditional] = []
        self.line = 1
        """The line on which the next piece starts."""
        self._line_shift = 0
        self._line_sets_next_line = True
        self._fault: Fault[str] | None = None
        self.macros: dict[str, Macro] = {}
        """The macros whose definition is certain at this point."""
        self.expander = Expander(self.macros)
        self.conditionals: list[Conditional] = []
        self.live = True
        """False inside a branch that is certainly skipped."""
        self.open_names: set[str] = set()
        """The open macros that conditions have tested so far."""

    def set_version(self, version: Version) -> None:
        """Defines `__VERSION__` and `GL_ES`, and chooses the version's meaning of `#line`."""
        self.predefine("__VERSION__", str(version.number))
        self.predefine("GL_ES", "1" if version.es else None)
        self._line_sets_next_line = version.es or version.number >= 330

    def predefine(self, name: str, value: str | None) -> None:
        """Defines a macro as one token or, if `value` is None, marks it as undefined."""
        self._set(name, None if value is None else Macro(name, None, (value,)))

    def forget_body(self, name: str) -> None:
        """Treat a defined macro as one that could stand for anything."""
        self._set(name, Unknown.DEFINED_SOMEHOW)

    def forget_definition(self, define: Directive) -> None:
        """Makes a macro's value unknown. One without a value may also be undefined from now on."""
        is_switch = define.argument == define.subject
        self._set(define.subject, Unknown.MAYBE_DEFINED if is_switch else Unknown.DEFINED_SOMEHOW)

    def state(self, name: str) -> State:
        if name in self._states:
            return self._states[name]
        if name in BUILTIN_MACROS:
            return Unknown.DEFINED_SOMEHOW
        return Unknown.MAYBE_DEFINED if self._is_open(name) else None

    def _is_open(self, name: str) -> bool:
        is_open = self._may_be_injected
        return is_open is not None and name not in FOREIGN_MACROS and is_open(name)

    def line_value(self, line: int) -> int:
        """What `__LINE__` is on `line`, given the `#line` directives so far."""
        return line + self._line_shift

    def run(self, pieces: Iterable[OutlinePiece]) -> Iterator[PreprocessedPiece]:
        """Steps through the pieces lazily, so a caller sees the state just after each piece."""
        return map(self.step, pieces)

    def step(self, piece: OutlinePiece) -> PreprocessedPiece:
        """Take the next piece. Raises MacroLimitError."""
        line, was_live = self.line, self.live
        self.line += piece.text.count("\n")
        if not isinstance(piece, Directive):
            return PreprocessedPiece(piece, line, was_live, piece if was_live else None)
        closed = self.conditionals[-1] if piece.name == "endif" and self.conditionals else None
        self._fault = self._form_fault(piece) if piece.name in CONDITIONALS else None
        self.feed(piece, line)
        residue = self._residue(piece) if closed is None else piece if closed.is_open else None
        starts_branch = piece.name in _STARTS_BRANCH and self.conditionals
        verdict = self.conditionals[-1].verdicts[-1] if starts_branch else None
        return PreprocessedPiece(piece, line, was_live or self.live, residue, self._fault, verdict)

    def _form_fault(self, piece: Directive) -> Fault[str] | None:
        """What is wrong with a conditional directive, apart from its expression."""
        name = piece.name
        if name in OPENERS:
            return one_name_fault(piece) if self.live and name != "if" else None
        if not self.conditionals:
            return directive_fault("", f"this #{name} has no #if", "remove it, or add the #if")
        inner = self.conditionals[-1]
        if inner.outer_live and name in BRANCHES and inner.tests[-1].name == "else":
            help = "close the #else with #endif first"
            return directive_fault("", f"#{name} cannot follow #else", help)
        if name != "elif" and piece.argument:
            word = TOKEN.findall(piece.argument)[0]
            return directive_fault(word, f"unexpected '{word}' after #{name}", "make it a comment")
        return None

    def _residue(self, piece: Directive) -> Directive | None:
        """The directive as it must read once the decided branches are removed; None to drop it."""
        if not self.live:
            return None
        if piece.name not in CONDITIONALS or not self.conditionals:
            return piece
        *earlier, verdict = self.conditionals[-1].verdicts
        if None in earlier:
            return directive("#else\n", piece.line) if verdict and piece.name == "elif" else piece
        if verdict:
            return None
        return directive(f"#if {piece.argument}\n", piece.line) if earlier else piece

    def feed(self, directive: Directive, line: int = 0) -> None:
        """Applies a directive to the state. A malformed one is not reported here."""
        name = directive.name
        if name in OPENERS:
            self.conditionals.append(Conditional(self.live))
            self._enter_branch(directive, line)
        elif name in BRANCHES and self.conditionals:
            self._leave_branch()
            self._enter_branch(directive, line)
        elif name == "endif" and self.conditionals:
            self._leave_branch()
            self._close_conditional()
        elif self.live and (macro := directive.macro):
            self._set(macro.name, macro)
        elif self.live and name == "undef":
            self._set(directive.subject, None)
        elif self.live and name == "line":
            self._follow_line(directive, line)

    def _set(self, name: str, state: State) -> None:
        if self._open_conditionals:
            self._open_conditionals[-1].before.setdefault(name, self.state(name))
        self._store(name, state)

    def _store(self, name: str, state: State) -> None:
        self._states[name] = state
        if isinstance(state, Macro):
            self.macros[name] = state
        else:
            self.macros.pop(name, None)

    def _enter_branch(self, directive: Directive, line: int) -> None:
        conditional = self.conditionals[-1]
        verdict: bool | None = False
        if conditional.outer_live and True not in conditional.verdicts:
            verdict = self._decide(directive, line)
        if verdict is None and not conditional.is_open:
            self._open_conditionals.append(conditional)
        conditional.tests.append(directive)
        conditional.verdicts.append(verdict)
        self.live = verdict is not False
        if self.live and conditional.is_open:
            self._assume_reached(conditional, taken=directive)

    def _assume_reached(self, conditional: Conditional, taken: Directive | None) -> None:
        """Records what the tests imply: X is undefined in `#ifndef X`, and defined in `#else`."""
        for test in conditional.tests:
            name, wants_defined = sole_test(test)
            if name and self.state(name) is Unknown.MAYBE_DEFINED:
                defined = wants_defined == (test is taken)
                self._set(name, Unknown.DEFINED_SOMEHOW if defined else None)

    def _leave_branch(self) -> None:
        conditional = self.conditionals[-1]
        if self.live and conditional.is_open:
            conditional.outcomes.append({name: self._states[name] for name in conditional.before})
            for name, state in conditional.before.items():
                self._store(name, state)

    def _close_conditional(self) -> None:
        conditional = self.conditionals[-1]
        if conditional.is_open:
            if True not in conditional.verdicts:
                self.live = True
                self._assume_reached(conditional, taken=None)
                self._leave_branch()
            self._open_conditionals.pop()
            for name, before in conditional.before.items():
                self._set(name, _merge({after.get(name, before) for after in conditional.outcomes}))
        self.live = self.conditionals.pop().outer_live

    def _decide(self, directive: Directive, line: int) -> bool | None:
        if directive.guard and directive.guard not in self._states:
            self._store(directive.guard, None)
        if directive.name == "else":
            return True
        if directive.name in ("ifdef", "ifndef"):
            defined = self._is_defined(directive.subject)
            return None if defined is None else defined == (directive.name == "ifdef")
        value, *_ = self._evaluate(directive, line)
        return None if value is None else bool(value)

    def _is_defined(self, name: str) -> bool | None:
        state = self._consult(name)
        return None if state is Unknown.MAYBE_DEFINED else state is not None

    def _consult(self, name: str) -> State:
        """The state of a macro that a condition tests. An open one is added to `open_names`."""
        state = self.state(name)
        if isinstance(state, Unknown) and self._is_open(name):
            self.open_names.add(name)
        return state

    def _evaluate(self, directive: Directive, line: int) -> list[int | None]:
        """The value of a directive's expression or, for `#line`, of up to two."""

        def note(fault: Fault[str] | None) -> None:
            self._fault = self._fault or fault

        def answer(test: re.Match[str]) -> str:
            if not NAME.fullmatch(name := test[1] or test[2]):
                message = "expected a name after 'defined'"
                note(directive_fault(name, message, "name a macro"))
            defined = self._is_defined(name)
            return f" {_UNKNOWN_VALUE if defined is None else int(defined)} "

        def value_of(name: str) -> int | None:
            return 0 if name != _UNKNOWN_VALUE and self._consult(name) is None else None

        try:
            text = DEFINED.sub(answer, directive.argument)
            text = self.expander.expand(text, self.line_value(line))
        except MacroLimitError:
            raise
        except MacroError as error:
            note(directive_fault(error.macro, str(error), "match the macro's parameters"))
            return [None]
        values = []
        for part in split_expressions(text) if directive.name == "line" else [text]:
            result = evaluate(part, value_of, wraps=self._may_be_injected is None)
            note(result.fault)
            values.append(result.value)
        return values

    def _follow_line(self, directive: Directive, line: int) -> None:
        number, *file = self._evaluate(directive, line)
        if file:
            self.predefine("__FILE__", str(file[0] or 0))
        if number is not None:
            next_line = line + directive.text.count("\n")
            self._line_shift = number + (not self._line_sets_next_line) - next_line


def one_name_fault(directive: Directive) -> Fault[str] | None:
    """The fault of an `#ifdef`, `#ifndef` or `#undef` whose argument is not exactly one name."""
    if NAME.fullmatch(directive.argument):
        return None
    help = "to test several, write '#if defined(A) && defined(B)'"
    help = "write one line for each" if directive.name == "undef" else help
    return directive_fault("", f"#{directive.name} takes exactly one name", help)


def sole_test(directive: Directive) -> tuple[str | None, bool]:
    """For `#ifdef X`, `#if !defined(X)` and the like: X, and whether it must be defined."""
    if directive.name in ("ifdef", "ifndef"):
        return directive.subject, directive.name == "ifdef"
    match = _SOLE_TEST.fullmatch(directive.argument)
    return (match[2] or match[3], not match[1]) if match else (None, False)


def _merge(states: set[State]) -> State:
    """The state of a macro after a conditional whose branches leave it in these states."""
    if len(states) == 1:
        return states.pop()
    return (
        Unknown.MAYBE_DEFINED if states & {None, Unknown.MAYBE_DEFINED} else Unknown.DEFINED_SOMEHOW
    )
