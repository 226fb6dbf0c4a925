"""Diagnostics as data. Every stage returns them; only the command line renders them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Severity = Literal["error", "warning"]

WARNING_CODES = (
    "compiler-warning",
    "include-cycle",
    "legacy-encoding",
    "mediump-float-hash",
    "mediump-int-hash",
    "not-validated",
    "not-verified",
    "unused-mismatch",
)
_USAGE_CODES = frozenset(
    {"bad-config", "bad-override", "cannot-write", "unknown-override", "usage"}
)
# The second is an error only under --strict.
_MISSING_PROGRAM_CODES = frozenset({"missing-program", "not-validated"})


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning. Lines and columns count from 1."""

    severity: Severity
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    length: int = 1
    source_line: str | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None
    entry: str | None = None
    variant: str | None = None
    included_from: tuple[str, ...] = ()
    """The `file:line` of each include that led to `file`, innermost first."""
    other_entries: tuple[str, ...] = ()

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def remarks(self) -> list[str]:
        """What follows the message: the include chain, the notes, and last what to do."""
        remarks = [f"included from {place}" for place in self.included_from]
        if count := len(self.other_entries):
            others = f"{count} other {'entry' if count == 1 else 'entries'}"
            if remarks:
                remarks[-1] += f" (and {others})"
            else:
                remarks.append(f"also in {others}")
        if self.variant:
            remarks.append(f"in variant {self.variant}")
        remarks += [f"note: {note}" for note in self.notes]
        return [*remarks, f"help: {self.help}"] if self.help else remarks

    def as_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "entry": self.entry,
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "notes": self.remarks(),
            "source_line": self.source_line,
            "variant": self.variant,
            "other_entries": list(self.other_entries),
        }


class GlslpackError(Exception):
    """A failure that stops the work at hand, with the diagnostics that explain it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(
            f"{each.place}: {each.message}" if each.file else each.message
            for each in self.diagnostics
        )


def failure(code: str, message: str, help: str | None = None) -> GlslpackError:
    """An error that has no place in a shader, ready to raise."""
    return GlslpackError(Diagnostic("error", code, message, help=help))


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
    for each in diagnostics:
        key = (each.file, each.line, each.column, each.code, each.message)
        groups.setdefault(key, []).append(each)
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


def close_match(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` most likely misspells, letter case aside."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.66)
    return by_folded[matches[0]] if matches else None
