"""Open macros whose default names a function, so that a host may well name another."""

import re
from collections.abc import Iterator, Sequence

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.parts import Division, Part
from glslpack.semantics.builtins import QUALIFIERS
from glslpack.syntax.declarations import split_declarations
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.tokens import NAME, split_at_commas

_Signature = tuple[str, ...]


def add_alternatives(division: Division, assumptions: Assumptions) -> None:
    """Let each such macro use every function that could take its default's place."""
    hooks = {
        part: name for part in division.parts if (name := _default(part, division, assumptions))
    }
    functions = list(_functions(division.parts)) if hooks else []
    for part, default in hooks.items():
        wanted = {signature for name, signature in functions if name == default}
        part.uses.update(name for name, signature in functions if signature in wanted)


def _default(part: Part, division: Division, assumptions: Assumptions) -> str | None:
    """The `f` of `#define HOOK f` and of `#define HOOK(x) f(x)`."""
    directive = None if part.code else part.directives[0]
    macro = parse_macro(directive.argument) if directive and directive.name == "define" else None
    if (
        not (macro and macro.body and assumptions.is_open(macro.name))
        or macro.name in division.own_macros
    ):
        return None
    name, *rest = macro.body
    is_only_a_call = re.fullmatch(r"(\([\w,]*\))?", "".join(rest))
    return name if is_only_a_call else None


def _functions(parts: Sequence[Part]) -> Iterator[tuple[str, _Signature]]:
    for declaration in (each for part in parts for each in split_declarations(part.code)):
        if declaration.function:
            result, _, parameters = declaration.header.partition("(")
            types = (
                next((word for word in NAME.findall(each) if word not in QUALIFIERS), "void")
                for each in (result, *split_at_commas(parameters.rpartition(")")[0]))
            )
            yield declaration.function, tuple(types)
