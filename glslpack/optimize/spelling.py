"""Writes opaque code and directives compactly, token by token."""

import re
from collections.abc import Iterator, Mapping, Set

from glslpack.optimize.rewrites.literals import shortest
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN, is_number, join_tokens

_SOLE_TEST = re.compile(r"(!?)\s*defined\s*(?:\(\s*(\w+)\s*\)|\s(\w+))")
_SIGNS = ("+", "-")


def spell_code(tokens: list[str], names: Mapping[str, str], macros: Set[str]) -> str:
    runs: list[list[str]] = [[]]
    for before, token in zip(["", *tokens], tokens, strict=False):
        # Some preprocessors would fuse a sign with one that a macro brings.
        if before in _SIGNS and token in macros:
            runs.append([])
        runs[-1].append(shortest(token) if is_number(token) else names.get(token, token))
    return " ".join(map(join_tokens, runs))


def spell_directive(
    directive: Directive, names: Mapping[str, str], macros: Set[str], spare: Iterator[str]
) -> str:
    """The shortest text of a directive. A macro's parameters take their names from `spare`."""
    name, argument = directive.name, directive.argument
    if name == "define" and (macro := parse_macro(argument)):
        own = dict(zip(macro.parameters or (), spare, strict=False))
        body = spell_code(list(macro.body), {**names, **own}, macros | own.keys())
        gap = " " if macro.parameters is None else f"({','.join(own.values())})"
        argument = names.get(macro.name, macro.name) + gap + body
    elif name == "if" and (test := _SOLE_TEST.fullmatch(argument)):
        subject = test[2] or test[3]
        name, argument = "ifndef" if test[1] else "ifdef", names.get(subject, subject)
    elif name in ("if", "elif", "ifdef", "ifndef", "undef"):
        argument = spell_code(TOKEN.findall(argument), names, macros)
    elif name in ("version", "extension"):
        argument = " ".join(argument.split())
    return f"#{name} {argument}".rstrip()
