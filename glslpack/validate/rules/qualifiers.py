"""Qualifiers in orders and places that glslang lets pass and WebGL does not."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, report
from glslpack.validate.targets import Profile


class _Misuse(NamedTuple):
    pattern: str
    """Its group is the word at fault."""
    message: str
    help: str


_WORDS = frozenset(
    "flat smooth centroid invariant layout uniform varying attribute const in out inout".split()
)
_MISUSES = (
    _Misuse(
        r"\A\s*(flat|smooth|centroid)\b(?![^;]*\b(?:in|out)\b)\s+\w+\s+\w",
        "only inputs and outputs are interpolated",
        "add 'in' or 'out', or remove this word",
    ),
    _Misuse(
        r"(?:\b(?:in|out|uniform)\s|\blayout\s*\([^)]*\))\s*(layout)\s*\(",
        "a declaration has one layout(...), before 'in', 'out' or 'uniform'",
        "put all of it in one layout(...) at the start",
    ),
    _Misuse(
        r"\b(?:in|out|inout)\s+(in|out|inout)\b",
        "a declaration takes only one of 'in', 'out' and 'inout'",
        "for both directions, write 'inout'",
    ),
    _Misuse(
        r"\A\s*(uniform|varying|attribute|in|out|const)\s*;",
        "this declares nothing",
        "add a type and a name, or remove it",
    ),
    _Misuse(
        r"\b(invariant)\s+\w+\s*,",
        "WebGL takes one name in an 'invariant' statement",
        "write one statement for each name",
    ),
    _Misuse(
        r"\binvariant\s+(gl_FrontFacing)\b",
        "gl_FrontFacing cannot be invariant",
        "remove this statement",
    ),
)


def _misuses(declaration: Declaration) -> list[Finding]:
    if _WORDS.isdisjoint(declaration.names):
        return []
    return _misuses_in(declaration.header)


@functools.lru_cache(maxsize=2048)
def _misuses_in(header: str) -> list[Finding]:
    """Remembered by text, since most entries declare the same uniforms."""
    return [
        Finding(match.start(1), Code.QUALIFIER, misuse.message, misuse.help)
        for misuse in _MISUSES
        if (match := re.search(misuse.pattern, header))
    ]


def misused_qualifier(subject: RuleContext) -> Iterator[Diagnostic]:
    for item in subject.unit.items:
        for finding in _misuses(item.declaration):
            yield report(finding, item, subject)


@local_rule(
    lambda profile: profile.is_webgl_300,
    lambda each: not each.function and not each.names.isdisjoint(("in", "out")),
    lambda each, context: re.search(r"\{[^}]*\b(bool|bvec)", " ".join([each.text, *context])),
)
def boolean_varying(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    symbol = node.type.symbol if isinstance(node, tree.Variables) else None
    struct = symbol and symbol.type and symbol.type.struct
    if struct and any(each and each.scalar == "bool" for each in struct.members.values()):
        message = "an input or output cannot be a struct that holds a bool"
        yield Finding(node.offset, Code.QUALIFIER, message, "pass it as an int or a float")
