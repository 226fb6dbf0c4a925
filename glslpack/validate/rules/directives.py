"""`#version`, `#extension` and `#pragma` lines."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import default_target, takes_version

_SWITCH_PRAGMA = re.compile(r"(optimize|debug)(?:\s*\(\s*(?!(?:on|off)\b)[A-Za-z_]\w*\s*\))?")
_INVARIANT_ALL = re.compile(r"STDGL\s+invariant\s*\(\s*all\s*\)")


def wrong_version(subject: RuleContext) -> Iterator[Diagnostic]:
    version = subject.bundle.version
    if not takes_version(subject.target, version):
        usual = "100" if subject.target == "webgl1" else "300 es"
        yield subject.bundle.diagnostic(
            1,
            Code.WRONG_VERSION,
            f"the target {subject.target} cannot compile '#version {version}'",
            token=str(version.number),
            help=f"port it to '#version {usual}', or pass --target {default_target(version)}",
        )


def late_extension(subject: RuleContext) -> Iterator[Diagnostic]:
    """The linker has already moved those that stand between declarations."""
    items = subject.unit.items
    for directive, line in subject.unit.directives if subject.target == "webgl2" else ():
        if directive.name == "extension" and items and line > items[0].first_line:
            message = "#extension must come before any code"
            help = "move it out of the braces, to the top of the file"
            if subject.host.resolves_angle_includes:
                help = "three.js writes code above the shader; remove this line, or set material.extensions"  # noqa: E501
            yield subject.bundle.diagnostic(
                line, Code.LATE_EXTENSION, message, token="#extension", help=help
            )


def pragma_value(subject: RuleContext) -> Iterator[Diagnostic]:
    for directive, line in subject.unit.directives:
        if directive.name == "pragma" and (match := _SWITCH_PRAGMA.fullmatch(directive.argument)):
            message = f"'#pragma {match[1]}' must be on or off"
            help = f"write '{match[1]}(on)' or '{match[1]}(off)'"
            yield subject.bundle.diagnostic(line, Code.PRAGMA, message, token=match[1], help=help)


def invariant_all_line(subject: RuleContext) -> int | None:
    pragmas = ((d.argument, line) for d, line in subject.unit.directives if d.name == "pragma")
    return next((line for argument, line in pragmas if _INVARIANT_ALL.fullmatch(argument)), None)


def invariant_fragment(subject: RuleContext) -> Iterator[Diagnostic]:
    profile = subject.profile
    if profile.is_webgl_300 and profile.stage == "frag" and (line := invariant_all_line(subject)):
        message = "an ES 3.00 fragment shader cannot have '#pragma STDGL invariant(all)'"
        help = "keep it in the vertex shader only"
        yield subject.bundle.diagnostic(line, Code.PRAGMA, message, token="invariant", help=help)
