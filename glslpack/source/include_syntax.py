"""Recognises include directives, and reads the path that each names."""

import re

from glslpack.source.glslify import SCHEME, parse_pragma
from glslpack.syntax.outline import Directive

_INCLUDE = re.compile(r"""\s*(?:"([^"]+)"|'([^']+)'|<([^>]+)>|([^"'<;]+?))\s*;?\s*""")


def is_include(directive: Directive) -> bool:
    """Whether a directive brings in another file. glslify's `require` and `import` count."""
    if pragma := parse_pragma(directive):
        return pragma.verb != "export"
    return "include" in (directive.name, directive.name == "pragma" and directive.subject)


def include_target(directive: Directive) -> str | None:
    """The path that an include names, without quotes or brackets; None if it is malformed."""
    if pragma := parse_pragma(directive):
        return SCHEME + pragma.subject
    argument = directive.argument.removeprefix("include" if directive.name == "pragma" else "")
    match = _INCLUDE.fullmatch(argument)
    return match[match.lastindex or 0].strip().replace("\\", "/") or None if match else None


_WITH_ARGUMENTS = r"<\s*(\w+)\s*>((?:\(.*\))?(?:\[.*\])?)"


def lookup_target(include: Directive) -> str | None:
    """The `include_target`, keeping any angle brackets, which change the order of the search."""
    target = include_target(include)
    is_angled = include.argument.rstrip("; \t").endswith(">")
    return f"<{target}>" if target and is_angled else target


def bare_target(target: str) -> str:
    """A `lookup_target` without its angle brackets."""
    return target[1:-1] if target.startswith("<") else target


def host_include(include: Directive) -> tuple[str, str]:
    """Splits an include that a host resolves into its name and arguments such as `(a,b)[0..4]`."""
    match = re.match(_WITH_ARGUMENTS, include.argument)
    return (match[1], match[2]) if match else (include_target(include) or "", "")
