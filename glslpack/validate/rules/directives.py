"""`#version`, `#extension` and `#pragma` lines."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.validate.places import Place
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import VERSIONS, default_target, takes_version

_SWITCH_PRAGMA = re.compile(r"(optimize|debug)(?:\s*\(\s*(?!(?:on|off)\b)[A-Za-z_]\w*\s*\))?")
_INVARIANT_ALL = re.compile(r"STDGL\s+invariant\s*\(\s*all\s*\)")


def wrong_version(context: RuleContext) -> Iterator[Diagnostic]:
    version = context.bundle.version
    if version not in VERSIONS:
        is_es = version._replace(es=True) in VERSIONS
        yield Place(context.bundle, 1, str(version.number)).diagnostic(
            Code.WRONG_VERSION,
            f"there is no '#version {version}'",
            help=f"write '#version {version.number} es'" if is_es else "WebGL 2 takes '300 es'",
        )
    elif not takes_version(context.target, version):
        usual = "460" if context.is_vulkan else "100" if context.target == "webgl1" else "300 es"
        yield Place(context.bundle, 1, str(version.number)).diagnostic(
            Code.WRONG_VERSION,
            f"the target {context.target} cannot compile '#version {version}'",
            help=f"port it to '#version {usual}', or pass --target {default_target(version)}",
        )
    elif context.is_spirv and not context.is_vulkan and (version.es or version.number < 330):
        yield Place(context.bundle, 1, str(version.number)).diagnostic(
            Code.WRONG_VERSION,
            f"there is no SPIR-V for '#version {version}' under the target {context.target}",
            help="port it to '#version 450', or build it without --emit spv",
        )


def late_extension(context: RuleContext) -> Iterator[Diagnostic]:
    """An `#extension` after code. The linker has already moved those between declarations."""
    items, code = context.unit.items, Code.LATE_EXTENSION
    for directive, line in context.unit.directives if context.target == "webgl2" else ():
        if directive.name == "extension" and items and line > items[0].first_line:
            message = "#extension must come before any code"
            help = context.host.help.get(code, "move it out of the braces, to the top of the file")
            yield Place(context.bundle, line, "#extension").diagnostic(code, message, help=help)


def pragma_value(context: RuleContext) -> Iterator[Diagnostic]:
    for directive, line in context.unit.directives:
        if directive.name == "pragma" and (match := _SWITCH_PRAGMA.fullmatch(directive.argument)):
            message = f"'#pragma {match[1]}' must be on or off"
            help = f"write '{match[1]}(on)' or '{match[1]}(off)'"
            yield Place(context.bundle, line, match[1]).diagnostic(Code.PRAGMA, message, help=help)


def invariant_all_line(context: RuleContext) -> int | None:
    pragmas = ((d.argument, line) for d, line in context.unit.directives if d.name == "pragma")
    return next((line for argument, line in pragmas if _INVARIANT_ALL.fullmatch(argument)), None)


def invariant_fragment(context: RuleContext) -> Iterator[Diagnostic]:
    profile = context.profile
    if profile.is_webgl_300 and profile.stage == "frag" and (line := invariant_all_line(context)):
        message = "an ES 3.00 fragment shader cannot have '#pragma STDGL invariant(all)'"
        help = "keep it in the vertex shader only"
        yield Place(context.bundle, line, "invariant").diagnostic(Code.PRAGMA, message, help=help)
