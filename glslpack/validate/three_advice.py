"""Help for the errors that come from what three.js puts around a shader."""

import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle


def with_three_help(diagnostic: Diagnostic, bundle: Bundle) -> Diagnostic:
    if diagnostic.code == Code.LATE_EXTENSION:
        help = "three.js writes code above the shader; remove this line, or set material.extensions"
        return replace(diagnostic, help=help)
    if diagnostic.code == Code.UNDECLARED and "defines it" not in (diagnostic.help or ""):
        note = (
            "if three.js declares it only with a feature, name that, as in -D USE_SHADOWMAP;"
            " a macro from the material's defines needs an #ifndef default"
        )
        return replace(diagnostic, notes=(*diagnostic.notes, note))
    declared = re.search(r"\w\s+(\w+)\s*[=(;]", diagnostic.source_line or "")
    is_users = any(each.name == diagnostic.file for each in bundle.sources)
    if is_users and declared and (place := _place_in_three(declared[1], bundle)):
        note = f"three.js has its own '{declared[1]}', at {place}"
        return replace(diagnostic, notes=(note,), help="rename yours, or use three's")
    return diagnostic


def _place_in_three(name: str, bundle: Bundle) -> str | None:
    unit = bundle.unit
    lines = [item.first_line for item in unit.definers.get(name, ())]
    lines += [
        line for each, line in unit.directives if (each.name, each.subject) == ("define", name)
    ]
    foreign = (line for line in lines if bundle.origin(line)[0].source not in bundle.sources)
    return next(map(bundle.place, foreign), None)
