"""Loops that can never end, which WebGL 2 refuses."""

import functools
import operator
import re
from collections.abc import Callable, Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.constants import constant_integer, is_constant
from glslpack.semantics.types import BOOL, FLOAT
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, report
from glslpack.validate.rules.loops import written
from glslpack.validate.targets import Profile

_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "^^": operator.ne, "&&": min, "||": max,
    "+": operator.add, "-": operator.sub, "*": operator.mul,
}  # fmt: skip
# The first word of a condition, unless the loop's step, or later code, plainly changes it.
_STEADY_CONDITION = re.compile(
    r"\b(?:while\s*\(|for\s*\([^;]*+;)[-\s(!]*+(\w*+)"
    r"(?!(?<=\w).{0,4000}?(?:\b\1\s*(?:[-+*/]=|\+\+|--)|(?:\+\+|--)\1\b))",
    re.DOTALL,
)
_Values = dict[tree.Symbol | None, float | None]


@functools.lru_cache(maxsize=2048)
def _steady_words(declaration: Declaration) -> list[str]:
    has_loop = "for" in declaration.names or "while" in declaration.names
    return _STEADY_CONDITION.findall(declaration.text) if has_loop else []


@local_rule(lambda profile: profile.is_webgl_300, _steady_words)
def endless_loop(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    return _endless_loops(node, [node])


def endless_by_global(subject: RuleContext) -> Iterator[Diagnostic]:
    """A global's value, and whether anything changes it, lie outside the loop's function."""
    unit = subject.unit
    for item in unit.items if subject.profile.is_webgl_300 else ():
        if item.declaration.function and (words := _steady_words(item.declaration)):
            if not (names := unit.definers.keys() & words):
                continue
            trees = unit.resolve(
                each
                for each in unit.items
                if names & each.declaration.names or "const" in each.declaration.header
            )
            for finding in _endless_loops(trees[item], [*trees.values()]) if item in trees else ():
                yield report(finding, item, subject)


def _endless_loops(node: tree.Node, context: Sequence[tree.Node]) -> Iterator[Finding]:
    changed = {name.symbol for each in context for name in written(each)}
    values: _Values = {}
    for each in (found for part in context for found in tree.find(part, tree.Declarator)):
        if each.value and each.symbol not in changed and is_constant(each.value):
            values[each.symbol] = _value(each.value, values)
    for loop in tree.walk(node):
        if not isinstance(loop, tree.For | tree.While) or _can_leave(loop.body):
            continue
        # Chromium sees through a variable only if it is the whole condition.
        test = loop.condition
        is_seen = test and (isinstance(test, tree.Name) or is_constant(test))
        if test is None or (is_seen and _value(test, values)):
            help = "give it a condition that can fail, a 'break' or a 'return'"
            yield Finding(loop.offset, Code.ENDLESS_LOOP, "this loop can never end", help)


def _value(node: tree.Node, values: _Values) -> float | None:
    if (integer := constant_integer(node)) is not None:
        return integer
    match node:
        case tree.Literal() if node.type in (BOOL, FLOAT):
            return node.text == "true" if node.type == BOOL else float(node.text.rstrip("fFlLhH"))
        case tree.Name(symbol=tree.Symbol()):
            return values.get(node.symbol)
        case tree.Unary(operator="!" | "-") if (inner := _value(node.operand, values)) is not None:
            return -inner if node.operator == "-" else not inner
        case tree.Call(arguments=[only]) if node.name in ("bool", "float"):
            inner = _value(only, values)
            return inner and (inner if node.type == FLOAT else True)
        case tree.Binary() if node.operator in _OPERATIONS:
            left, right = _value(node.left, values), _value(node.right, values)
            if left is not None and right is not None:
                return _OPERATIONS[node.operator](left, right)
    return None


def _can_leave(node: tree.Node, by: tuple[str, ...] = ("break", "return")) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword in by
    if isinstance(node, tree.For | tree.While | tree.Do | tree.Switch):
        by = ("return",)
    return any(_can_leave(child, by) for child in tree.children(node))
