"""Finds the macros that are only on or off, which the page shows as toggles."""

import re

from glslpack.link.bundle import GENERATED_PREFIX, Bundle
from glslpack.link.constants import Constant
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import names_in
from glslpack.web.controls import SWITCH, trailing_comment

_DEFINED = re.compile(r"\bdefined\b[\s(]*(\w+)")


def list_switches(bundle: Bundle) -> list[Constant]:
    """Each has the value "true" if it is defined, and else "false"."""
    tests: dict[str, int] = {}
    defines: dict[str, int] = {}
    is_on: dict[str, bool] = {}
    others = {*bundle.code_names}
    for each, line in bundle.unit.directives:
        for name in _tested_names(each):
            tests.setdefault(name, line)
        if each.name in ("define", "undef"):
            is_on[each.subject] = each.name == "define"
            defines.setdefault(each.subject, line)
            # Defined after a test of it: an include guard, or a default.
            others |= {each.subject} & tests.keys()
    for each, _ in bundle.directives("if", "elif", "define"):
        text = each.argument.removeprefix(each.subject if each.name == "define" else "")
        others |= names_in(_DEFINED.sub("", text))
    return [
        _switch(bundle, name, is_on.get(name, False), [defines.get(name, line), line])
        for name, line in tests.items()
        if name not in others and not name.startswith(("GL_", "__", GENERATED_PREFIX))
    ]


def _tested_names(directive: Directive) -> list[str]:
    if directive.name in ("ifdef", "ifndef"):
        return [directive.subject]
    return _DEFINED.findall(directive.argument) if directive.name in ("if", "elif") else []


def _switch(bundle: Bundle, name: str, is_on: bool, lines: list[int]) -> Constant:
    """Placed on the first of `lines` that has its name: one from an override has no source."""
    places = [(inclusion.source, line) for inclusion, line in map(bundle.origin, lines)]
    source, line = next((p for p in places if name in p[0].lines[p[1] - 1]), places[-1])
    comment = trailing_comment(source.lines[line - 1])
    return Constant(name, "macro", SWITCH, str(is_on).lower(), source.name, line, comment)
