"""Drops signs that cancel, and factors of one. None of this changes a rounding."""

from dataclasses import replace

from glslpack.optimize.context import PassContext
from glslpack.optimize.rewrites.folding import number
from glslpack.syntax import tree


def simplify_signs(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    match node:
        case tree.Unary(operator="+"):
            return node.operand
        case tree.Unary(operator="-"):
            negated = _negated(node.operand)
            is_same = isinstance(negated, tree.Unary) and negated.operand is node.operand
            return None if is_same else negated
        case tree.Binary(operator="+" | "-", right=tree.Unary(operator="-") as right):
            if right.type and node.type and right.type.scalar == node.type.scalar:
                opposite = "-" if node.operator == "+" else "+"
                return replace(node, operator=opposite, right=right.operand)
        case tree.Binary(operator="*" | "/") if node.type:
            if node.left.type == node.type and (scaled := _scaled(node.left, node.right)):
                return scaled
            if node.operator == "*" and node.right.type == node.type:
                return _scaled(node.right, node.left)
    return None


def _is_float_product(node: tree.Binary) -> bool:
    are_floats = all(each.type and each.type.scalar == "float" for each in (node, node.left))
    return are_floats and node.operator in ("*", "/")


def _negated(node: tree.Expression) -> tree.Expression:
    if isinstance(node, tree.Unary) and node.operator == "-":
        return node.operand
    if isinstance(node, tree.Binary) and _is_float_product(node):
        return replace(node, left=_negated(node.left))
    return tree.Unary("-", node, type=node.type)


def _scaled(node: tree.Expression, factor: tree.Expression) -> tree.Expression | None:
    value = number(factor)
    return node if value == 1 else _negated(node) if value == -1 else None
