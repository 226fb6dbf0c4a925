"""Works out operations on literals, where the result is exact."""

from fractions import Fraction

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import size
from glslpack.optimize.rewrites.literals import as_float32, float_text, float_value
from glslpack.semantics.constants import apply_operator
from glslpack.semantics.types import BOOL, FLOAT, INT, Type, literal_type
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import integer_value

# What a mediump int is sure to hold.
_LARGEST_INT = 2**15 - 1


def fold(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    """The literal that an operation or conversion gives, if it is exact and no longer in print."""
    if isinstance(node, tree.Call) and node.name in ("float", "int"):
        value = number(node.arguments[0]) if len(node.arguments) == 1 else None
        return None if value is None else literal(value, context.type_of(node), context)
    if not isinstance(node, tree.Binary) or (left := number(node.left)) is None:
        return None
    if (right := number(node.right)) is None:
        return None
    type = context.type_of(node)
    # Fractions make the result exact, so that `literal` can refuse one that would be rounded.
    value = apply_operator(node.operator, left, right, FLOAT)
    if isinstance(value, bool):
        return context.typed(tree.Literal(str(value).lower()), BOOL)
    if value is None:
        return None
    is_negative_zero = not value and node.operator in "*/" and min(left, right) < 0
    result = None if is_negative_zero else literal(value, type, context)
    return result if result and size(result) <= size(node) else None


def number(node: tree.Expression) -> Fraction | None:
    """The value of a float or a small int literal, with or without a minus sign."""
    if isinstance(node, tree.Unary) and node.operator == "-":
        value = number(node.operand)
        return -value if value else None
    if not isinstance(node, tree.Literal):
        return None
    return _value(node.text)


@memo(maxsize=4096)
def _value(text: str) -> Fraction | None:
    type = literal_type(text)
    given = float_value(text) if type == FLOAT else integer_value(text)
    if given is None or (type != FLOAT and (type != INT or given > _LARGEST_INT)):
        return None
    return Fraction(given)


def literal(value: Fraction, type: Type | None, context: PassContext) -> tree.Expression | None:
    """A literal for a value, with its sign; None if the type cannot hold it exactly."""
    if type == INT and value.denominator != 1:
        return None
    magnitude = abs(value)
    if type == INT and magnitude <= _LARGEST_INT:
        text = str(magnitude)
    elif type == FLOAT and as_float32(float(magnitude)) == magnitude:
        text = float_text(float(magnitude))
    else:
        return None
    positive = context.typed(tree.Literal(text), type)
    return context.typed(tree.Unary("-", positive), type) if value < 0 else positive
