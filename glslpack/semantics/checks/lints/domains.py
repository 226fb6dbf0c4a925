"""Built-in functions and operators that are given values for which they are undefined."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis, Value
from glslpack.semantics.builtin_values import componentwise
from glslpack.semantics.checks.context import Faults, Place
from glslpack.semantics.constants import constant_value
from glslpack.semantics.flow.signs import SignAnalysis
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault
from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import word_set


class _Undefined(NamedTuple):
    """The values of some arguments for which a function has no result."""

    positions: Sequence[int]
    holds: Callable[..., Any]
    """The test, which gets one component of each of those arguments."""
    what: str


_BELOW_ZERO = _Undefined([0], lambda x: x < 0, "a negative number")
_NOT_POSITIVE = _Undefined([0], lambda x: x <= 0, "zero or less")
_PAST_ONE = _Undefined([0], lambda x: abs(x) > 1, "a number outside -1 to 1")
_UNDEFINED = {
    "pow": [
        _Undefined([0], lambda x: x < 0, "a negative base"),
        _Undefined([0, 1], lambda x, y: x == 0 and y <= 0, "a base of 0 and no positive power"),
    ],
    "sqrt": [_BELOW_ZERO],
    **{name: [_NOT_POSITIVE] for name in ("inversesqrt", "log", "log2")},
    **{name: [_PAST_ONE] for name in ("asin", "acos")},
    "acosh": [_Undefined([0], lambda x: x < 1, "a number below 1")],
    "atanh": [_Undefined([0], lambda x: abs(x) >= 1, "a number that is not between -1 and 1")],
    "atan": [_Undefined([0, 1], lambda y, x: x == y == 0, "two zeros")],
    "mod": [_Undefined([1], lambda y: y == 0, "a divisor of zero")],
}
_DIVISIONS_AND_SHIFTS = word_set("/ % << >> /= %= <<= >>=")
_BITS = 32


def _fault(
    code: Code, operands: Sequence[tree.Node], analysis: Analysis, message: str, help: str
) -> Fault[Place]:
    """A fault at some constant operands. The constants that they name are its related places."""
    named = (analysis.symbol_of(name) for node in operands for name in tree.find(node, tree.Name))
    constants = dict.fromkeys(filter(None, named))
    related = tuple((f"{constant.name} is defined", constant) for constant in constants)
    at = operands[0].extent[0], operands[-1].extent[1]
    return Fault(at, code, message, help, related=related)


def _values(nodes: Sequence[tree.Node], analysis: Analysis) -> list[Value]:
    """The values of some operands; empty unless all are constants."""
    values = []
    for node in nodes:
        if not (value := constant_value(node, analysis)):
            return []
        values.append(value)
    return values


def _formatted(value: Value) -> str:
    numbers = ", ".join(f"{number:g}" for number in value)
    return numbers if len(value) == 1 else f"({numbers})"


def reversed_bounds(node: tree.Call, resolved: ResolvedItem) -> Faults:
    if node.name not in ("smoothstep", "clamp") or resolved.analysis.targets_of(node):
        return
    is_clamp = node.name == "clamp"
    bounds = node.arguments[1:] if is_clamp else node.arguments[:2]
    if len(values := _values(bounds, resolved.analysis)) != 2:
        return
    gaps = componentwise(lambda low, high: high - low, values)
    if min(gaps) > 0 or (is_clamp and min(gaps) == 0):
        return
    low, high = map(_formatted, values)
    if is_clamp:
        message = f"clamp is undefined when its lower bound, {low}, is above its upper, {high}"
        help = "the order is clamp(x, low, high)"
    else:
        message = (
            f"smoothstep is undefined unless its first edge, {low}, is below its second, {high}"
        )
        help = "for a falling ramp, swap the edges and subtract the result from 1.0"
        help = help if min(gaps) else "move the edges apart, or use step"
    fault = _fault(Code.REVERSED_BOUNDS, bounds, resolved.analysis, message, help)
    # Named edges may be the right way round under other overrides.
    is_certain = not (is_clamp or fault.related) and max(gaps) < 0
    yield fault._replace(edit=_mirrored(node, resolved.declaration.text) if is_certain else None)


def _mirrored(call: tree.Call, text: str) -> Edit:
    """The edit from `smoothstep(b, a, x)` to `1.0 - smoothstep(a, b, x)`."""
    (first, second, last), start = (argument.extent for argument in call.arguments), call.offset
    swapped = text[slice(*second)] + text[first[1] : second[0]] + text[slice(*first)]
    new, end = f"1.0 - {text[start : first[0]]}{swapped}", text.index(")", last[1]) + 1
    title = "swap the edges, and subtract from 1.0"
    # Between two lines, an inactive branch may hold another operator.
    stands_alone = text[:start].rstrip(" \t").endswith(("=", "(", ",", "return"))
    if stands_alone and text[end:].lstrip(" \t").startswith((";", ",", ")")):
        return Edit(title, (start, second[1]), new)
    return Edit(title, (start, end), f"({new}{text[second[1] : end]})")


def builtin_arguments(node: tree.Call, resolved: ResolvedItem) -> Faults:
    name, analysis = node.name, resolved.analysis
    if (name not in _UNDEFINED and name != "normalize") or analysis.targets_of(node):
        return
    help = "GPUs give NaN, zero or anything else here; change the value, or handle that case"
    if name == "normalize" and (values := _values(node.arguments, analysis)) and not any(values[0]):
        message = "normalize is undefined for a vector of length zero"
        yield _fault(Code.OUT_OF_DOMAIN, node.arguments, analysis, message, help)
    for positions, holds, what in _UNDEFINED.get(name, ()):
        operands = [node.arguments[at] for at in positions if at < len(node.arguments)]
        values = _values(operands, analysis) if len(operands) == len(positions) else []
        if values and any(componentwise(holds, values)):
            message = (
                f"{name} is undefined for {what}, and gets {' and '.join(map(_formatted, values))}"
            )
            yield _fault(Code.OUT_OF_DOMAIN, operands, analysis, message, help)


def right_operand(node: tree.Binary | tree.Assign, resolved: ResolvedItem) -> Faults:
    if node.operator not in _DIVISIONS_AND_SHIFTS:
        return
    analysis, (left, right) = resolved.analysis, tree.children(node)
    if not (analysis.type_of(left) and (value := constant_value(right, analysis))):
        return
    if node.operator[0] in "<>":
        if all(0 <= count < _BITS for count in value):
            return
        message = f"a shift by {_formatted(value)} is undefined: it must be by 0 to {_BITS - 1}"
        help = "GPUs keep the low five bits of the count, or give zero; shift by less"
    elif 0 in value:
        message = "division by zero is undefined"
        help = "it need not give infinity; use a large number, or handle that case"
    else:
        return
    yield _fault(Code.OUT_OF_DOMAIN, [right], analysis, message, help)


def negative_base(node: tree.Call, resolved: ResolvedItem) -> Faults:
    if node.name != "pow" or resolved.analysis.targets_of(node):
        return
    base = node.arguments[0]
    if not constant_value(base, resolved.analysis) and _signs(resolved).may_be_negative(base):
        message = "pow is undefined for a negative base, and this one may be negative"
        help = "write max(x, 0.0) or abs(x); for a square, x * x"
        yield Fault(base.extent, Code.NEGATIVE_BASE, message, help)


@memo(maxsize=8)
def _signs(resolved: ResolvedItem) -> SignAnalysis:
    return SignAnalysis(resolved.nodes[0], resolved.analysis)
