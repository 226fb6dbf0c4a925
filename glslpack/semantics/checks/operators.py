"""The operands that each operator takes."""

from typing import cast

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import CheckContext, Faults, literal_edit
from glslpack.semantics.checks.expressions import assignable
from glslpack.semantics.types import BOOL, VOID, Type, binary_type, types_match, vector
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.memos import memo
from glslpack.syntax.operators import COMPARISONS, FOR_FLOATS, INTEGER_OPERATORS, LOGICAL

_WORDINGS = {
    "+": "add {1} to {0}", "-": "subtract {1} from {0}",
    "*": "multiply {0} by {1}", "/": "divide {0} by {1}",
    **dict.fromkeys(COMPARISONS, "compare {0} with {1}"),
}  # fmt: skip


def stray_plus(node: tree.Unary, context: CheckContext) -> Faults:
    """Reports a unary plus before an assignment's target or a non-number. glslang ignores both."""
    if node.operator == "+":
        type, parent = context.type_of(node.operand), context.parent
        is_assigned = isinstance(parent, tree.Assign) and parent.target is node
        if is_assigned or (type and not (type.is_basic and type.scalar != "bool")):
            yield Fault(
                context.sign_of(node), Code.STRAY_PLUS, "'+' cannot stand here", "remove it"
            )


def unary(node: tree.Unary, context: CheckContext) -> Faults:
    symbol = node.operator
    if not (type := context.type_of(node.operand)):
        return
    if symbol == "!":
        fits, help = type == BOOL, "it takes a bool; for a bvec, call not()"
    elif symbol == "~":
        fits, help = type.is_basic and type.is_integral, "it takes only integers"
    else:
        fits, help = type.is_basic and type.scalar != "bool", "it takes only numbers"
    if not fits:
        yield Fault(node, Code.TYPE_MISMATCH, f"cannot apply '{symbol}' to {type}", help)
    if symbol in ("++", "--"):
        yield from assignable(node.operand, context)


def comma_operand(node: tree.Binary, context: CheckContext) -> Faults:
    for operand in (node.left, node.right) if node.operator == "," else ():
        type = context.type_of(operand)
        if type and (type == VOID or type.holds_array):
            kind = "void" if type == VOID else "an array, or a struct that holds one"
            message = f"in WebGL 2, an operand of the comma operator cannot be {kind}"
            yield Fault(operand, Code.COMMA_OPERAND, message, "use separate statements")


def binary(node: tree.Binary, context: CheckContext) -> Faults:
    return _operands(node.operator, node, context)


def assignment_target(node: tree.Assign, context: CheckContext) -> Faults:
    if context.type_of(node.target):
        yield from assignable(node.target, context)


def assignment(node: tree.Assign, context: CheckContext) -> Faults:
    target, value = context.type_of(node.target), context.type_of(node.value)
    if not (target and value):
        return
    if symbol := node.operator[:-1]:
        yield from _operands(symbol, node, context)
        if (result := binary_type(symbol, target, value)) != target:
            message = f"'{node.operator}' gives {result}, and cannot store it in {target}"
            yield Fault(node, Code.TYPE_MISMATCH, message, f"convert it with {target}()")
    elif types_match(target, value) is False or target == VOID:
        yield context.mismatch(node.value, target)


def ternary_operand(node: tree.Ternary, context: CheckContext) -> Faults:
    if not (type := context.type_of(node.then)):
        return
    is_void = type == VOID and context.library.profile.target != "webgl1"
    if kind := "an array" if type.sizes else "a struct" if type.struct else "void" * is_void:
        message = f"in WebGL, the result of '?:' cannot be {kind}"
        yield Fault(node.then, Code.TERNARY_OPERAND, message, "use 'if' and 'else'")


def ternary(node: tree.Ternary, context: CheckContext) -> Faults:
    yield from condition(node.condition, context)
    then, otherwise = context.type_of(node.then), context.type_of(node.otherwise)
    if then and otherwise and types_match(then, otherwise) is False:
        message = f"the two choices of '?:' must have one type, and are {then} and {otherwise}"
        if literal_edit(node.then, otherwise):
            yield context.mismatch(node.then, otherwise, message)
        yield context.mismatch(node.otherwise, then, message)
    if then and then.holds_sampler:
        message = "'?:' cannot choose between samplers"
        yield Fault(node, Code.TERNARY_OPERAND, message, "sample each, and choose a result")


def condition(node: tree.Expression, context: CheckContext) -> Faults:
    if (type := context.type_of(node)) and type != BOOL:
        message = f"a condition must be a bool, and this is {type.with_article}"
        help = "compare it with a value"
        if type.scalar == "bool":
            help = "reduce it with any() or all()"
        if isinstance(node, tree.Assign) and node.operator == "=":
            help = "to compare two values, write '=='"
        yield Fault(node.extent, Code.TYPE_MISMATCH, message, help)


def _operands(symbol: str, node: tree.Binary | tree.Assign, context: CheckContext) -> Faults:
    first, second = cast("list[tree.Expression]", tree.children(node))
    left, right = context.type_of(first), context.type_of(second)
    if not (left and right) or (help := _operand_help(symbol, left, right)) is None:
        return
    if symbol in COMPARISONS and isinstance(first, tree.Binary) and first.operator in COMPARISONS:
        help = "comparisons do not chain: write 'a < b && b < c'"
    edit = None
    for literal, other in ((second, left), (first, right)):
        wanted = vector(other.scalar or "int", 1)
        fixed = (other, wanted) if literal is second else (wanted, other)
        if (fix := literal_edit(literal, wanted)) and _operand_help(symbol, *fixed) is None:
            edit, help = fix, context.mismatch(literal, wanted).help
    wording = _WORDINGS.get(symbol, f"apply '{symbol}' to {{0}} and {{1}}").format(left, right)
    yield Fault(context.sign_of(node), Code.TYPE_MISMATCH, f"cannot {wording}", help, edit=edit)


@memo(maxsize=1024)
def _operand_help(symbol: str, left: Type, right: Type) -> str | None:
    """The help for operand types that a binary operator does not take; None if it takes them."""
    if symbol == ",":
        return "name one of the block's members" if left.is_block or right.is_block else None
    if symbol in LOGICAL:
        return None if left == right == BOOL else "it takes two bools"
    if symbol in ("==", "!="):
        if left == VOID or left.holds_sampler or left.is_block:
            return "compare values that they hold or give"
        if types_match(left, right) is not False:
            return None
    if not (left.is_basic and right.is_basic):
        return "give both sides one type" if left != right else "work on their elements or members"
    scalars = {left.scalar, right.scalar}
    if symbol in INTEGER_OPERATORS and not scalars <= {"int", "uint"}:
        instead = f"; for floats write {FOR_FLOATS[symbol]}(a, b)" if symbol in FOR_FLOATS else ""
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
