"""The preprocessor's errors, as Chromium has them."""

import bisect
import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, Severity
from glslpack.semantics.checker.conditions import ConditionError, condition_value
from glslpack.semantics.checker.faults import Fault, Location
from glslpack.syntax.macros import MacroError, parse_macro
from glslpack.syntax.outline import BRANCHES, CONDITIONALS, OPENERS, Directive, Piece
from glslpack.syntax.tokens import COMMENT, NAME, TOKEN
from glslpack.syntax.unit import Item, TranslationUnit, closed_preprocessor

_PREDEFINED = ("__LINE__", "__FILE__", "__VERSION__")
_DEFINITION = re.compile(
    r"\w+(?:\(\s*(?:[A-Za-z_]\w*+\s*+(?:,\s*+|(?=\))))*+\)|\b(?!\())(.*)", re.DOTALL
)
_DEFINED_NUMBER = re.compile(r"\bdefined\b[\s(]*(\d\w*)")
_LAST_LINE = 2**31 - 1
_EXTENSION = re.compile(r"([A-Za-z_]\w*)\s*:\s*(require|enable|warn|disable)")


class _Problem(NamedTuple):
    """What is wrong with a directive, at a word of its argument or else at its name."""

    message: str
    help: str
    word: str = ""
    code: Code = Code.PREPROCESSOR
    earlier: Location | None = None
    severity: Severity = "error"


_Problems = Iterator[_Problem]


class DirectiveChecker:
    """Follows the preprocessor through a shader, and judges each directive before it acts."""

    def __init__(self, unit: TranslationUnit, available: frozenset[str]) -> None:
        self._preprocessor = closed_preprocessor(unit.version, unit.predefined)
        self._available = available
        self._line = 1
        self._is_first = True
        self._renumbered: Location | None = None
        self._opened: list[Location] = []
        self._definitions: dict[str, tuple[Directive, Location]] = {}
        self._pasting: set[str] = set()
        self.faults: list[Fault] = []
        # The extensions that are enabled from each line on.
        self._extensions: list[tuple[int, frozenset[str]]] = [(0, frozenset())]
        self.has_undecided_branch = False
        """Whether a faulty condition has left several of its branches in the code."""

    def run(self, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            if isinstance(piece, Directive):
                self._judge(piece)
            if self._pasting and self._preprocessor.live and getattr(piece, "name", "if") == "if":
                self._pasted(piece)
            self._open_comment(piece)
            self._is_first = self._is_first and not isinstance(piece, Directive) and piece.is_blank
            self._preprocessor.step(piece)
            self._line += piece.text.count("\n")
        if self._preprocessor.line_value(self._line) > _LAST_LINE and self._renumbered:
            message = f"the lines after this #line count past {_LAST_LINE}"
            self.faults.append(Fault(self._renumbered, Code.PREPROCESSOR, message, "start lower"))
        for at in self._opened:
            self.faults.append(
                Fault(at, Code.PREPROCESSOR, "this #if is never closed", "add #endif")
            )
        self.has_undecided_branch |= bool(self._opened)

    def extensions_in(self, item: Item) -> list[tuple[range, frozenset[str]]]:
        """The stretches of an item's lines, each with the extensions that are enabled there."""
        first, last = (
            bisect.bisect_right(self._extensions, line, key=lambda each: each[0])
            for line in (item.line, item.last_line)
        )
        changes = self._extensions[first - 1 : last]
        ends = [*(line for line, _ in changes[1:]), item.last_line + 1]
        return [(range(line, end), names) for (line, names), end in zip(changes, ends, strict=True)]

    def _judge(self, piece: Directive) -> None:
        checks: dict[str, Callable[[Directive], _Problems]] = {
            "define": self._define, "undef": self._undef, "version": self._version,
            "extension": self._extension, "line": self._line_numbers, "error": _error,
            "pragma": lambda piece: iter(()),
        }  # fmt: skip
        if piece.name in CONDITIONALS:
            problem = next(self._conditional(piece), None)
            self.has_undecided_branch |= problem is not None
        elif self._preprocessor.live:
            problem = next(checks.get(piece.name, _unknown)(piece), None)
        else:
            return
        if problem:
            message, help, word, code, earlier, severity = problem
            at = Location(None, self._line, piece.extent_of(word))
            symbol = word if NAME.fullmatch(word) else None
            self.faults.append(
                Fault(at, code, message, help, symbol, earlier=earlier, severity=severity)
            )

    def _conditional(self, piece: Directive) -> _Problems:
        name, stack = piece.name, self._preprocessor.conditionals
        if name in OPENERS:
            self._opened.append(Location(None, self._line, piece.extent))
            is_read = self._preprocessor.live
        elif not stack:
            yield _Problem(f"this #{name} has no #if", "remove it, or add the #if")
            return
        else:
            del self._opened[len(stack) - (name == "endif") :]
            is_read = stack[-1].outer_live
            if is_read and name in BRANCHES and stack[-1].tests[-1].name == "else":
                yield _Problem(f"#{name} cannot follow #else", "close the #else with #endif first")
            is_read = name != "elif" or (is_read and True not in stack[-1].verdicts)
        if not is_read:
            return
        if name in ("if", "elif"):
            yield from self._expressions(piece, 1)
        elif name in OPENERS:
            yield from _one_name(piece)
        elif piece.argument:
            word = TOKEN.findall(piece.argument)[0]
            yield _Problem(f"unexpected '{word}' after #{name}", "make it a comment", word)

    def _expressions(self, piece: Directive, most: int) -> _Problems:
        """A problem unless the argument is one expression or, for `#line`, two."""
        if number := _DEFINED_NUMBER.search(piece.argument):
            yield _Problem("expected a name after 'defined'", "name a macro", number[1])
        try:
            expanded = self._preprocessor.expand_condition(piece.argument, self._line)
            for part in _operands(expanded) if most > 1 else [expanded]:
                if condition_value(part) > _LAST_LINE and most > 1:
                    yield _Problem(f"#line takes numbers up to {_LAST_LINE}", "use a lower one")
        except ConditionError as error:
            yield _Problem(str(error), error.help, error.word)
        except MacroError as error:
            yield _Problem(str(error), "match the macro's parameters", error.macro)

    def _line_numbers(self, piece: Directive) -> _Problems:
        yield from self._expressions(piece, 2)
        self._renumbered = Location(None, self._line, piece.extent)

    def _define(self, piece: Directive) -> _Problems:
        name, macro = piece.subject, parse_macro(piece.argument)
        if macro is None:
            yield _Problem("expected a name after #define", "write '#define NAME VALUE'")
            return
        earlier, at = self._definitions.get(name, (piece, None))
        self._definitions[name] = piece, Location(None, self._line, piece.extent_of(name))
        if "##" in macro.body:
            self._pasting.add(name)
        if name.startswith("GL_") or name in (*_PREDEFINED, "defined"):
            yield _Problem(
                f"'{name}' is reserved, and cannot be defined",
                "rename it",
                name,
                Code.RESERVED_NAME,
            )
        parameters = macro.parameters or ()
        if not _DEFINITION.fullmatch(piece.argument) or len(set(parameters)) < len(parameters):
            message = f"the parameters of '{name}' must be different names, between commas"
            yield _Problem(message, "if the '(' starts its value, put a space before it", name)
        old = self._preprocessor.macros.get(name)
        if old and (old != macro or _spacing(earlier) != _spacing(piece)):
            message = f"the macro '{name}' is already defined, with another value"
            yield _Problem(
                message, f"remove one, or write '#undef {name}' first", name, Code.REDEFINED, at
            )

    def _undef(self, piece: Directive) -> _Problems:
        yield from _one_name(piece)
        name = piece.subject
        if name in _PREDEFINED or (
            name in self._preprocessor.macros and name not in self._definitions
        ):
            yield _Problem(
                f"'{name}' is predefined, and cannot be undefined", "remove this line", name
            )

    def _version(self, piece: Directive) -> _Problems:
        words = piece.argument.split()
        if words not in (["100"], ["300", "es"]):
            message = f"WebGL has no '#version {piece.argument}'"
            yield _Problem(message, "write '#version 300 es' or '#version 100'", code=Code.VERSION)
        if not self._is_first or (words != ["100"] and self._line > 1):
            yield _Problem("#version must be on the first line", "move it there", code=Code.VERSION)

    def _extension(self, piece: Directive) -> _Problems:
        if not (match := _EXTENSION.fullmatch(piece.argument)):
            help = "write '#extension NAME : enable', or require, warn or disable"
            yield _Problem("expected a name, a ':' and a behaviour after #extension", help)
            return
        name, behaviour = match.groups()
        named, enabled = (
            self._available if name == "all" else self._available & {name},
            self._extensions[-1][1],
        )
        self._extensions.append(
            (self._line, enabled - named if behaviour == "disable" else enabled | named)
        )
        if name == "all" and behaviour in ("require", "enable"):
            yield _Problem(f"cannot {behaviour} all extensions", "name each one", behaviour)
        if name != "all" and not named and behaviour == "require":
            message = f"the extension {name} does not exist for this target and version"
            yield _Problem(message, "remove this line, or choose another --target", name)

    def _pasted(self, piece: Piece) -> None:
        """Report the macros with `##` that a piece uses, each once."""
        preprocessor = self._preprocessor
        with contextlib.suppress(MacroError):  # Reported with the code that it spoils.
            if isinstance(piece, Directive):
                preprocessor.expand_condition(piece.argument, self._line)
            else:
                preprocessor.expander.expansion(piece.plain)
        for name in sorted(self._pasting & preprocessor.expander.pasting):
            self._pasting.remove(name)
            message, help = "WebGL's preprocessor has no '##'", "write the joined names out"
            self.faults.append(
                Fault(self._definitions[name][1], Code.PREPROCESSOR, message, help, name)
            )

    def _open_comment(self, piece: Piece) -> None:
        if piece.text.rfind("/*") >= 0 and (comments := list(COMMENT.finditer(piece.text))):
            text, start = comments[-1][0], comments[-1].start()
            if text.startswith("/*") and not text[2:].endswith("*/"):
                at = Location(None, self._line, (start, start + 2))
                self.faults.append(
                    Fault(at, Code.SYNTAX, "this comment is never closed", "add '*/'")
                )


def _operands(expanded: str) -> list[str]:
    """The text, split where one expression ends and a second starts."""
    before = "("
    for token in TOKEN.finditer(expanded):
        if (before[-1].isalnum() or before == ")") and (token[0][0].isalnum() or token[0] == "("):
            return [expanded[: token.start()], expanded[token.start() :]]
        before = token[0]
    return [expanded]


def _spacing(piece: Directive) -> list[str]:
    """A macro's body, which a second definition must space in the same way."""
    match = _DEFINITION.fullmatch(piece.argument)
    return match[1].split() if match else []


def _one_name(piece: Directive) -> _Problems:
    if not NAME.fullmatch(piece.argument):
        help = "to test several, write '#if defined(A) && defined(B)'" * (piece.name != "undef")
        yield _Problem(f"#{piece.name} takes exactly one name", help or "write one line for each")


def _error(piece: Directive) -> _Problems:
    yield _Problem(f"#error {piece.argument}".strip(), "see the conditions that lead to this line")


def _unknown(piece: Directive) -> _Problems:
    if piece.name or piece.argument:
        help = "GLSL has #define, #undef, #if, #ifdef, #ifndef, #elif, #else, #endif, #error, "
        yield _Problem(
            f"'#{piece.name}' is not a directive", help + "#pragma, #extension and #line"
        )
