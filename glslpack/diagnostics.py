"""Diagnostics as data. Every stage returns them; only the command line renders them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]


class Code(StrEnum):
    """The kind of a diagnostic. docs/diagnostics.md describes each."""

    @staticmethod
    def _generate_next_value_(name: str, *_: Any, **__: Any) -> str:
        return name.lower().replace("_", "-")

    # Users' programs print codes, and got plain strings in the first release.
    __repr__ = str.__repr__

    MISSING_CHUNK = auto()
    OUTSIDE_PROJECT = auto()
    UNREADABLE = auto()
    NOT_UTF8 = auto()
    VERSION = auto()
    GLSLIFY = auto()
    LIMIT = auto()
    INCLUDE_CYCLE = auto()
    LEGACY_ENCODING = auto()
    SYNTAX = auto()
    PREPROCESSOR = auto()
    UNDECLARED = auto()
    REDEFINED = auto()
    TYPE_MISMATCH = auto()
    NO_OVERLOAD = auto()
    NO_PRECISION = auto()
    RESERVED_WORD = auto()
    MISSING_MAIN = auto()
    MISSING_BODY = auto()
    RECURSION = auto()
    WRONG_VERSION = auto()
    LINK = auto()
    COMPILER = auto()
    VALIDATOR_FAILED = auto()
    COMPILER_WARNING = auto()
    UNUSED_MISMATCH = auto()
    GUESSED_LINK = auto()
    MEDIUMP_INT_HASH = auto()
    MEDIUMP_FLOAT_HASH = auto()
    UNINITIALIZED = auto()
    MISSING_RETURN = auto()
    UNWRITTEN_OUTPUT = auto()
    REVERSED_BOUNDS = auto()
    OUT_OF_DOMAIN = auto()
    DIVERGENT_DERIVATIVE = auto()
    NO_EFFECT = auto()
    INTEGER_DIVISION = auto()
    DEVICE_LIMIT = auto()
    UNUSED = auto()
    SHADOWING = auto()
    UNREACHABLE = auto()
    DIVERGENT_TEXTURE = auto()
    NEGATIVE_BASE = auto()
    NOT_VALIDATED = auto()
    NEEDS_BUNDLING = auto()
    UNKNOWN_TEXT = auto()
    SURROUNDINGS = auto()
    NOT_MINIFIED = auto()
    UNMATCHED_PATCH = auto()
    UNKNOWN_BINDING = auto()
    BINDING_TYPE = auto()
    UNSET_UNIFORM = auto()
    HOST_TEXT = auto()
    HOST_VERSION = auto()
    RESERVED_NAME = auto()
    HIDDEN_BUILTIN = auto()
    NUMBER_SUFFIX = auto()
    NOT_CONSTANT = auto()
    LOOP_FORM = auto()
    ENDLESS_LOOP = auto()
    VARIABLE_INDEX = auto()
    ARRAY_TYPE = auto()
    TERNARY_OPERAND = auto()
    COMMA_OPERAND = auto()
    STRAY_PLUS = auto()
    STRUCT_NESTING = auto()
    FUNCTION_HEADER = auto()
    QUALIFIER = auto()
    LAYOUT = auto()
    FRAGMENT_OUTPUT = auto()
    SWITCH = auto()
    LATE_EXTENSION = auto()
    PRAGMA = auto()
    WEBGL_LIMIT = auto()
    OPTIMIZER = auto()
    VERIFY_FAILED = auto()
    NOT_VERIFIED = auto()
    UNKNOWN_KEEP = auto()
    STALE_OUTPUT = auto()
    NOT_FORMATTED = auto()
    CANNOT_FORMAT = auto()
    CANNOT_DRAW = auto()
    UNWIRED_BUFFER = auto()
    DRIVER = auto()
    CANNOT_PROBE = auto()
    OUT_OF_RANGE = auto()
    SNAPSHOT_CHANGED = auto()
    SNAPSHOT_MISSING = auto()
    USAGE = auto()
    BAD_CONFIG = auto()
    BAD_OVERRIDE = auto()
    UNKNOWN_OVERRIDE = auto()
    CANNOT_WRITE = auto()
    MISSING_PROGRAM = auto()


DEFAULT_LINTS = (
    Code.UNINITIALIZED,
    Code.MISSING_RETURN,
    Code.UNWRITTEN_OUTPUT,
    Code.REVERSED_BOUNDS,
    Code.OUT_OF_DOMAIN,
    Code.DIVERGENT_DERIVATIVE,
    Code.NO_EFFECT,
    Code.INTEGER_DIVISION,
    Code.DEVICE_LIMIT,
)
OPTIONAL_LINTS = (
    Code.UNUSED,
    Code.SHADOWING,
    Code.UNREACHABLE,
    Code.DIVERGENT_TEXTURE,
    Code.NEGATIVE_BASE,
)
LINT_CODES = tuple(code.value for code in (*DEFAULT_LINTS, *OPTIONAL_LINTS))
WARNING_CODES = LINT_CODES + tuple(
    code.value
    for code in (
        Code.BINDING_TYPE,
        Code.COMPILER_WARNING,
        Code.GUESSED_LINK,
        Code.HOST_TEXT,
        Code.HOST_VERSION,
        Code.INCLUDE_CYCLE,
        Code.LEGACY_ENCODING,
        Code.MEDIUMP_FLOAT_HASH,
        Code.MEDIUMP_INT_HASH,
        Code.NEEDS_BUNDLING,
        Code.NOT_MINIFIED,
        Code.NOT_VALIDATED,
        Code.NOT_VERIFIED,
        Code.UNKNOWN_BINDING,
        Code.UNKNOWN_KEEP,
        Code.UNMATCHED_PATCH,
        Code.UNSET_UNIFORM,
        Code.UNUSED_MISMATCH,
        Code.UNWIRED_BUFFER,
    )
)
_USAGE_CODES = frozenset(
    {Code.BAD_CONFIG, Code.BAD_OVERRIDE, Code.CANNOT_WRITE, Code.UNKNOWN_OVERRIDE, Code.USAGE}
)
# NOT_VALIDATED is an error only under --strict.
_MISSING_PROGRAM_CODES = frozenset({Code.MISSING_PROGRAM, Code.NOT_VALIDATED})


class Span(NamedTuple):
    """A range in a user's file. Lines and columns count characters from 1; the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column


class Related(NamedTuple):
    """Another place that explains a diagnostic, with a label such as "first defined"."""

    label: str
    span: Span


class Fix(NamedTuple):
    """An edit that is certain to mend a diagnostic: `text` takes the place of `span`."""

    title: str
    span: Span
    text: str


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning. Lines and columns count from 1."""

    severity: Severity
    code: Code
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    length: int = 1
    """How many characters of `line` are meant."""
    source_line: str | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None
    entry: str | None = None
    variant: str | None = None
    included_from: tuple[str, ...] = ()
    """The `file:line` of each include that led to `file`, innermost first."""
    other_entries: tuple[str, ...] = ()
    end: tuple[int, int] | None = None
    """The line and column after the range, if it goes on past `line`."""
    symbol: str | None = None
    """The name that the diagnostic is about."""
    related: tuple[Related, ...] = ()
    fix: Fix | None = None

    @property
    def is_typo(self) -> bool:
        """Whether its symbol is a typo, which its fix corrects."""
        return bool(self.fix and is_typo(self.symbol or "", self.fix.text))

    @property
    def span(self) -> Span | None:
        """Its range: without a column, all of its line."""
        if not (self.file and self.line):
            return None
        length = self.length if self.column else len(self.source_line or "")
        column = self.column or 1
        return Span(self.file, self.line, column, *(self.end or (self.line, column + length)))

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def remarks(self) -> list[str]:
        """What follows the message: the include chain, the notes, and last what to do."""
        remarks = [f"included from {place}" for place in self.included_from]
        if number := len(self.other_entries):
            others = f"{number} other {'entry' if number == 1 else 'entries'}"
            if remarks:
                remarks[-1] += f" (and {others})"
            else:
                remarks.append(f"also in {others}")
        if self.variant:
            remarks.append(f"in variant {self.variant}")
        remarks += [f"note: {note}" for note in self.notes]
        return remarks + (f"help: {self.help}".split("\n") if self.help else [])

    def as_json(self) -> dict[str, object]:
        span = self.span if self.column else None
        return {
            "severity": self.severity,
            "code": str(self.code),
            "message": self.message,
            "entry": self.entry,
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "notes": self.remarks(),
            "source_line": self.source_line,
            "variant": self.variant,
            "other_entries": list(self.other_entries),
            "end_line": span and span.end_line,
            "end_column": span and span.end_column,
            "symbol": self.symbol,
            "related": [{"label": label, **at._asdict()} for label, at in self.related],
            "fix": self.fix and {**self.fix._asdict(), "span": self.fix.span._asdict()},
        }


class GlslpackError(Exception):
    """A failure that stops the work at hand, with the diagnostics that explain it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(
            f"{diagnostic.place}: {diagnostic.message}" if diagnostic.file else diagnostic.message
            for diagnostic in self.diagnostics
        )


def failure(code: Code, message: str, help: str | None = None) -> GlslpackError:
    """An error that has no place in a shader, ready to raise."""
    return GlslpackError(Diagnostic("error", code, message, help=help))


def missing_extra(message: str, extra: str) -> GlslpackError:
    """The error for a feature whose Python packages are an extra that was not installed."""
    help = (
        f"install glslpack again with its [{extra}] extra, from its clone, wheel or git URL:\n"
        f'  uv tool install --force "glslpack[{extra}] @ PATH_OR_URL"    (or pipx, or pip)'
    )
    return failure(Code.MISSING_PROGRAM, message, help)


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.is_error]


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.is_error for diagnostic in diagnostics)


def exit_status(diagnostics: Iterable[Diagnostic]) -> int:
    codes = {diagnostic.code for diagnostic in diagnostics if diagnostic.is_error}
    if codes & _USAGE_CODES:
        return 2
    return 3 if codes & _MISSING_PROGRAM_CODES else int(bool(codes))


def merge_repeats(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Report a fault once, however many entries and variants meet it."""
    groups: dict[object, list[Diagnostic]] = {}
    for fault in diagnostics:
        key = (fault.file, fault.line, fault.column, fault.code, fault.message)
        groups.setdefault(key, []).append(fault)
    merged = []
    for first, *rest in groups.values():
        entries = dict.fromkeys(d.entry for d in rest if d.entry and d.entry != first.entry)
        variants = dict.fromkeys(d.variant for d in (first, *rest) if d.variant)
        merged.append(
            replace(first, other_entries=tuple(entries), variant=", ".join(variants) or None)
            if rest
            else first
        )
    return merged


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in "1 file" or "1,200 files"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], limit: int = 8) -> str:
    """The first few distinct names for a message, as in "a, b and 3 more"."""
    unique = list(dict.fromkeys(names))
    more = len(unique) - limit
    return ", ".join(unique[:limit]) + f" and {more:,} more" * (more > 0)


def close_match(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` most likely misspells, letter case aside."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.66)
    return by_folded[matches[0]] if matches else None


def is_typo(name: str, near: str) -> bool:
    """Whether two names differ by a letter or two or by a prefix, not by a number or a word."""
    first, second = (text.lower().replace("_", "") for text in (name, near))
    if first.rstrip("0123456789") == second.rstrip("0123456789"):
        return first == second
    is_prefixed = first[1:] == second or second[1:] == first
    return is_prefixed or (abs(len(first) - len(second)) <= 1 and _differences(first, second) <= 2)


def _differences(first: str, second: str) -> int:
    """How many characters are left of the longer, without what both start and end with."""
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    return max(len(first), len(second))
