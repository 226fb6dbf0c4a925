"""The operands that each operator takes."""

from glslpack.diagnostics import Code
from glslpack.semantics.checker.context import (
    CheckContext,
    Findings,
    article,
    holds_array,
    holds_sampler,
    is_block,
    literal_edit,
)
from glslpack.semantics.checker.expressions import assignable
from glslpack.semantics.checker.faults import Finding
from glslpack.semantics.checker.names import needs_300
from glslpack.semantics.resolver import types_match
from glslpack.semantics.types import BOOL, VOID, Type, binary_type, vector
from glslpack.syntax import tree
from glslpack.syntax.operators import COMPARISONS, LOGICAL

_INTEGER_OPERATORS = frozenset("% << >> & | ^ ~".split())
_FOR_FLOATS = {"%": "mod", "^": "pow"}
_PHRASES = {
    "+": "add {1} to {0}", "-": "subtract {1} from {0}",
    "*": "multiply {0} by {1}", "/": "divide {0} by {1}",
    **dict.fromkeys(COMPARISONS, "compare {0} with {1}"),
}  # fmt: skip


def unary(node: tree.Unary, context: CheckContext) -> Findings:
    symbol = node.operator
    if symbol in _INTEGER_OPERATORS and context.is_100:
        yield needs_300(context.find(symbol, node), f"'{symbol}' operator")
    if not (type := context.type_of(node.operand)):
        return
    if symbol == "!":
        fits, help = type == BOOL, "it takes a bool; for a bvec, call not()"
    elif symbol == "~":
        fits, help = type.is_basic and type.scalar in ("int", "uint"), "it takes only integers"
    else:
        fits, help = type.is_basic and type.scalar != "bool", "it takes only numbers"
    if not fits:
        yield Finding(node, Code.TYPE_MISMATCH, f"cannot apply '{symbol}' to {type}", help)
    if symbol in ("++", "--"):
        yield from assignable(node.operand, context)


def binary(node: tree.Binary, context: CheckContext) -> Findings:
    yield from _operands(node.operator, node.left, node.right, context)


def assignment(node: tree.Assign, context: CheckContext) -> Findings:
    target, value = context.type_of(node.target), context.type_of(node.value)
    if target:
        yield from assignable(node.target, context)
    if not (target and value):
        return
    if symbol := node.operator[:-1]:
        yield from _operands(symbol, node.target, node.value, context)
        if (result := binary_type(symbol, target, value)) != target:
            message = f"'{node.operator}' gives {result}, and cannot store it in {target}"
            yield Finding(node, Code.TYPE_MISMATCH, message, f"convert it with {target}()")
    elif context.is_100 and holds_array(target):
        yield needs_300(node, "assignment of whole arrays", "assign each element")
    elif types_match(target, value) is False or target == VOID:
        yield context.mismatch(node.value, target)


def ternary(node: tree.Ternary, context: CheckContext) -> Findings:
    yield from condition(node.condition, context)
    then, otherwise = context.type_of(node.then), context.type_of(node.otherwise)
    if then and otherwise and types_match(then, otherwise) is False:
        message = f"the two choices of '?:' must have one type, and are {then} and {otherwise}"
        if literal_edit(node.then, otherwise):
            yield context.mismatch(node.then, otherwise, message)
        yield context.mismatch(node.otherwise, then, message)
    if then and holds_sampler(then):
        message = "'?:' cannot choose between samplers"
        yield Finding(node, Code.TERNARY_OPERAND, message, "sample each, and choose a result")


def condition(node: tree.Expression, context: CheckContext) -> Findings:
    if (type := context.type_of(node)) and type != BOOL:
        message = f"a condition must be a bool, and this is {article(type)}"
        help = (
            "reduce it with any() or all()" if type.scalar == "bool" else "compare it with a value"
        )
        if isinstance(node, tree.Assign) and node.operator == "=":
            help = "to compare two values, write '=='"
        yield Finding(node.extent, Code.TYPE_MISMATCH, message, help)


def _operands(
    symbol: str, first: tree.Expression, second: tree.Expression, context: CheckContext
) -> Findings:
    sign = context.text.find(symbol, first.extent[1], second.extent[0])
    at = (sign, sign + len(symbol)) if sign >= 0 else (first.extent[0], second.extent[1])
    if symbol in _INTEGER_OPERATORS and context.is_100:
        instead = _FOR_FLOATS.get(symbol)
        yield needs_300(
            at, f"'{symbol}' operator", f"call {instead}() on floats" if instead else ""
        )
    left, right = context.type_of(first), context.type_of(second)
    if not (left and right):
        return
    if context.is_100 and symbol in ("==", "!=") and holds_array(left):
        yield needs_300(at, "comparison of whole arrays", "compare each element")
    if (help := _misfit(symbol, left, right)) is None:
        return
    if symbol in COMPARISONS and isinstance(first, tree.Binary) and first.operator in COMPARISONS:
        help = "comparisons do not chain: write 'a < b && b < c'"
    edit = None
    for literal, other in ((second, left), (first, right)):
        wanted = vector(other.scalar or "int", 1)
        fixed = (other, wanted) if literal is second else (wanted, other)
        if (found := literal_edit(literal, wanted)) and _misfit(symbol, *fixed) is None:
            edit, help = found, context.mismatch(literal, wanted).help
    phrase = _PHRASES.get(symbol, f"apply '{symbol}' to {{0}} and {{1}}").format(left, right)
    yield Finding(at, Code.TYPE_MISMATCH, f"cannot {phrase}", help, edit=edit)


def _misfit(symbol: str, left: Type, right: Type) -> str | None:
    """What to do, if a binary operator does not take these types."""
    if symbol == ",":
        return "name one of the block's members" if is_block(left) or is_block(right) else None
    if symbol in LOGICAL:
        return None if left == right == BOOL else "it takes two bools"
    if symbol in ("==", "!="):
        if left == VOID or holds_sampler(left) or is_block(left):
            return "compare values that they hold or give"
        if types_match(left, right) is not False:
            return None
    if not (left.is_basic and right.is_basic):
        return "give both sides one type" if left != right else "work on their elements or members"
    scalars = {left.scalar, right.scalar}
    if symbol in _INTEGER_OPERATORS and not scalars <= {"int", "uint"}:
        instead = f"; for floats write {_FOR_FLOATS[symbol]}(a, b)" if symbol in _FOR_FLOATS else ""
        return "it takes only integers" + instead
    if symbol in ("<<", ">>"):
        return None if right.rows in (1, left.rows) else "shift by a scalar"
    if scalars == {"int", "float"}:
        return "an int does not turn into a float by itself: convert it with float()"
    if len(scalars) > 1:
        return f"convert one side with {left.scalar}() or {right.scalar}()"
    if symbol in ("==", "!="):
        return "give both sides one type"
    if scalars == {"bool"}:
        return "it takes only numbers"
    if symbol in COMPARISONS:
        is_scalar = left.is_scalar and right.is_scalar
        return None if is_scalar else "it takes scalars; for vectors, call lessThan() or its kin"
    if left.is_scalar or right.is_scalar:
        return None
    if symbol == "*" and (left.is_matrix or right.is_matrix):
        fits = (left.columns if left.is_matrix else left.rows) == right.rows
        return None if fits else "the left side needs as many columns as the right has rows"
    return None if left == right else "give both sides one size, with a swizzle or a constructor"
