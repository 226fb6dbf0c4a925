"""What the user asked to change: `-D NAME=VALUE` and `-U NAME`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.semantics.values import BadValueError, check_value
from glslpack.source.files import Inclusion
from glslpack.syntax.tokens import TOKEN

_NAME = re.compile(r"([A-Za-z_]\w*)(\([\w\s,]*\))?", re.ASCII)


@dataclass(frozen=True)
class Override:
    name: str
    value: str | None
    """None undefines the name."""
    parameters: str = ""
    """For a function-like macro, its parameter list with the parentheses."""

    def refusal(self, error: BadValueError, at: Inclusion, line: int) -> GlslpackError:
        """An error that shows the declaration which the value does not fit."""
        message = f"cannot set {self.name}: '{self.value}' {error}"
        help = "give a value of the declared type"
        return GlslpackError(
            at.diagnostic(line, Code.BAD_OVERRIDE, message, token=self.name, help=help)
        )

    def unknown(self, near: str | None) -> Diagnostic:
        help = f"did you mean {near}?" if near else "glslpack inspect FILE lists what can be set"
        message = f"no shader has a global constant or macro named {self.name}"
        return Diagnostic("error", Code.UNKNOWN_OVERRIDE, message, help=help, symbol=self.name)


def blamed_on_override(diagnostic: Diagnostic, overrides: Iterable[Override]) -> Diagnostic:
    """The compiler's error as one of the override whose value caused it, if one did."""
    line = diagnostic.source_line or ""
    quoted = set(re.findall(r"'([^']+)'", diagnostic.message)) - set(TOKEN.findall(line))
    for each in overrides if diagnostic.is_error else ():
        replaced = re.fullmatch(rf"\s*const\b[^=;]*\b{each.name}\b[^=;]*=[^;=]*;\s*(//.*)?", line)
        if each.value and (replaced or quoted & set(TOKEN.findall(each.value))):
            message = f"cannot set {each.name} to '{each.value}': {diagnostic.message}"
            help = "give a constant expression of the declared type"
            return replace(diagnostic, code=Code.BAD_OVERRIDE, message=message, help=help)
    return diagnostic


def make_override(name: str, value: str | None) -> Override:
    """Raises GlslpackError for a name or value that no shader could take."""
    if not (match := _NAME.fullmatch(name.strip())):
        help = "write NAME=VALUE, as in FBM_OCTAVES=7"
        raise failure(Code.BAD_OVERRIDE, f"{name!r} is not a name that can be set", help)
    try:
        check_value(value or "")
    except BadValueError as error:
        raise failure(Code.BAD_OVERRIDE, f"cannot set {match[1]}: {value!r} {error}") from None
    return Override(match[1], value and value.strip(), match[2] or "")


def value_text(value: object) -> str:
    """A Python or TOML value as the text of an override."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(value_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_overrides(defines: Iterable[str], undefines: Iterable[str] = ()) -> tuple[Override, ...]:
    """From `NAME[=VALUE]` and `NAME` texts. A bare name is set to 1, as C compilers do."""
    pairs = (text.partition("=") for text in defines)
    defined = [make_override(name, value if equals else "1") for name, equals, value in pairs]
    return combine_overrides(defined, [make_override(name, None) for name in undefines])


def combine_overrides(*layers: Iterable[Override]) -> tuple[Override, ...]:
    """The last word on each name wins."""
    return tuple({each.name: each for layer in layers for each in layer}.values())
