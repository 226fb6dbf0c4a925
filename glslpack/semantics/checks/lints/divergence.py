"""Derivatives and texture reads in code that the neighbouring pixels may not run."""

import functools
from collections.abc import Iterator, Set

from glslpack.diagnostics import Code
from glslpack.semantics.builtins import builtins
from glslpack.semantics.checks.context import UnitFaults
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.flow.uniformity import Uniformity
from glslpack.syntax.faults import Fault, Location

_DIVERGENT = "under a condition that differs between pixels"
# A look-up with one of these in its name is given its level, or has no use for one.
_HAS_LEVEL = ("Lod", "Grad", "Fetch", "Gather", "Rect")


@functools.cache
def _functions(kind: str) -> frozenset[str]:
    """The built-in functions of a kind that compare neighbouring pixels."""
    names = (name for name, builtin in builtins().items() if builtin.kind == kind)
    return frozenset(n for n in names if "Query" in n or not any(part in n for part in _HAS_LEVEL))


def derivatives(linted: LintedShader) -> UnitFaults:
    help = "take the derivative before the condition, and use its value here"
    for at, subject, related in _divergent(linted, _functions("derivative")):
        message = f"{subject} is undefined {_DIVERGENT}"
        yield Fault(at, Code.DIVERGENT_DERIVATIVE, message, help, at.text, related=related)


def lookups(linted: LintedShader) -> UnitFaults:
    help = "read the texture before the condition, or use textureLod or textureGrad"
    for at, subject, related in _divergent(linted, _functions("lookup")):
        message = f"{subject} picks an undefined mipmap level {_DIVERGENT}"
        yield Fault(at, Code.DIVERGENT_TEXTURE, message, help, at.text, related=related)


def _divergent(
    linted: LintedShader, functions: Set[str]
) -> Iterator[tuple[Location, str, tuple[tuple[str, Location]]]]:
    """For each divergent call: its place, the subject of its message, and its condition's place."""
    if functions.isdisjoint(linted.shader.unit.names):
        return
    uniformity = Uniformity(linted.shader, functions)
    leading = uniformity.functions.leading_to(functions)
    # A host's `main` shows what it gives to the user's functions.
    candidates = [*linted.own_functions, *uniformity.functions.named("main")]
    roots = [function for function in candidates if function.symbol.name in leading]
    for at, builtin, condition in uniformity.divergent_calls(roots):
        subject = builtin if at.text == builtin else f"'{at.text}' calls {builtin}, which"
        yield at, subject, (("the condition is", condition),)
