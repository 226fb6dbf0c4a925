"""Drops signs that cancel, and factors of one. None of this changes a rounding."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import is_float
from glslpack.optimize.rewrites.folding import number
from glslpack.syntax import tree


def simplify_signs(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    match node:
        case tree.Unary(operator="+"):
            return node.operand
        case tree.Unary(operator="-"):
            negated = _negated(node.operand, context)
            is_same = isinstance(negated, tree.Unary) and negated.operand is node.operand
            return None if is_same else negated
        case tree.Binary(operator="+" | "-") if _starts_negative(node.right, context):
            operand, result = context.type_of(node.right), context.type_of(node)
            if operand and result and operand.scalar == result.scalar:
                opposite = "-" if node.operator == "+" else "+"
                return context.replace(node, operator=opposite, right=_negated(node.right, context))
        case tree.Binary(operator="*" | "/") if type := context.type_of(node):
            keeps_type = context.type_of(node.left) == type
            if keeps_type and (scaled := _scaled(node.left, node.right, context)):
                return scaled
            if node.operator == "*" and context.type_of(node.right) == type:
                return _scaled(node.right, node.left, context)
    return None


def _starts_negative(node: tree.Expression, context: PassContext) -> bool:
    while isinstance(node, tree.Binary) and _is_float_product(node, context):
        node = node.left
    return isinstance(node, tree.Unary) and node.operator == "-"


def _is_float_product(node: tree.Binary, context: PassContext) -> bool:
    are_floats = all(is_float(context.type_of(operand)) for operand in (node, node.left))
    return are_floats and node.operator in ("*", "/")


def _negated(node: tree.Expression, context: PassContext) -> tree.Expression:
    if isinstance(node, tree.Unary) and node.operator == "-":
        return node.operand
    if isinstance(node, tree.Binary) and _is_float_product(node, context):
        return context.replace(node, left=_negated(node.left, context))
    return context.typed(tree.Unary("-", node), context.type_of(node))


def _scaled(
    node: tree.Expression, factor: tree.Expression, context: PassContext
) -> tree.Expression | None:
    """`node` times `factor`, if the factor is 1 or -1."""
    value = number(factor)
    return node if value == 1 else _negated(node, context) if value == -1 else None
