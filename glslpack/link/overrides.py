"""What the user asked to change: `-D NAME=VALUE` and `-U NAME`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Span, failure
from glslpack.source.files import Inclusion
from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import names_in

if TYPE_CHECKING:
    from glslpack.link.bundle import BundlePart

_NAME = re.compile(r"([A-Za-z_]\w*)(\([\w\s,]*\))?", re.ASCII)
# Errors that a declaration has whatever its value is.
_DECLARATION_ERRORS = frozenset(
    {Code.REDEFINED, Code.NO_PRECISION, Code.RESERVED_NAME, Code.RESERVED_WORD, Code.QUALIFIER}
)


class Override(NamedTuple):
    """A new value for a global constant or a macro."""

    name: str
    value: str | None
    """None undefines the name."""
    parameters: str = ""
    """For a function-like macro, its parameter list with the parentheses."""

    def refusal(self, reason: Exception, at: Inclusion, place: Span | int) -> Diagnostic:
        """An error that shows the declaration which the value does not fit."""
        given = "-U" if self.value is None else f"'{_shortened(self.value)}'"
        message = f"cannot set {self.name}: {given} {reason}"
        help = "give a value of the declared type"
        if self.value is None:
            help = f"leave the flag out, or give a value, as in {self.name}=VALUE"
        return at.diagnostic(place, Code.BAD_OVERRIDE, message, help=help, symbol=self.name)

    def unknown(self, near: str | None) -> Diagnostic:
        """The error for a name that no shader has. `near` is a similar name to suggest."""
        help = f"did you mean {near}?" if near else "glslpack inspect FILE lists what can be set"
        message = f"no shader has a global constant or macro named {self.name}"
        return Diagnostic("error", Code.UNKNOWN_OVERRIDE, message, help=help, symbol=self.name)


class AppliedOverride(NamedTuple):
    """An override that took effect, with the definition that it rewrote unless it was injected."""

    override: Override
    span: Span | None = None
    """Where that definition is written in the user's files."""

    @classmethod
    def to(cls, override: Override, part: "BundlePart", extent: Extent) -> "AppliedOverride":
        """The override, applied to a range of a part."""
        return cls(override, part.inclusion.source.written(part.span(extent))[1])

    def has_caused(self, error: Diagnostic) -> bool:
        """Whether the error is in the rewritten definition, or about a name only the value has."""
        from glslpack.link.values import is_expression

        names = names_in(self.override.value or "")
        if error.code == Code.SYNTAX and is_expression(self.override.value or ""):
            return False
        if error.code in _DECLARATION_ERRORS and error.symbol not in names:
            return False
        span, at = self.span, error.span
        if span and at and span.file == at.file:
            line = error.source_line or ""
            start = at.line, error.column or len(line) - len(line.lstrip()) + 1
            if (span.line, span.column) <= start < (span.end_line, span.end_column):
                return True
        return error.symbol in names - names_in(error.source_line or "")


def _shortened(value: str) -> str:
    return value if len(value) <= 60 else value[:57] + "..."


def blamed_on_override(diagnostic: Diagnostic, applied: Iterable[AppliedOverride]) -> Diagnostic:
    """Rewords a compiler's error to blame the override whose value caused it, if one did."""
    for change in applied if diagnostic.is_error else ():
        if change.override.value and change.has_caused(diagnostic):
            name, value = change.override.name, _shortened(change.override.value)
            return replace(
                diagnostic,
                code=Code.BAD_OVERRIDE,
                message=f"cannot set {name} to '{value}': {diagnostic.message}",
                help="give a constant expression of the declared type",
                symbol=name,
                fix=None,  # It would edit text that the override has replaced.
            )
    return diagnostic


def make_override(name: str, value: str | None) -> Override:
    """A checked override. Raises GlslpackError for a name or value that no shader could take."""
    # Imported late: an unchanged build without overrides needs no parser.
    from glslpack.link.values import BadValueError, check_value

    if not (match := _NAME.fullmatch(name.strip())):
        help = "write NAME=VALUE, as in FBM_OCTAVES=7"
        raise failure(Code.BAD_OVERRIDE, f"{name!r} is not a name that can be set", help)
    try:
        check_value(value or "")
    except BadValueError as error:
        raise failure(
            Code.BAD_OVERRIDE, f"cannot set {match[1]}: {_shortened(value or '')!r} {error}"
        ) from None
    return Override(match[1], value and value.strip(), match[2] or "")


def value_text(value: object) -> str:
    """A Python or TOML value as the text of an override."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(value_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_overrides(defines: Iterable[str], undefines: Iterable[str] = ()) -> tuple[Override, ...]:
    """Parses `NAME[=VALUE]` and `NAME` texts. A bare define is set to 1, as C compilers do."""
    pairs = (text.partition("=") for text in defines)
    defined = [make_override(name, value if equals else "1") for name, equals, value in pairs]
    return combine_overrides(defined, [make_override(name, None) for name in undefines])


def combine_overrides(*layers: Iterable[Override]) -> tuple[Override, ...]:
    """Merges layers of overrides. The last override of each name wins."""
    return tuple({override.name: override for layer in layers for override in layer}.values())
