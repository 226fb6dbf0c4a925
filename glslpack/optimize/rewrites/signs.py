"""Drops signs that cancel, and factors of one. None of this changes a rounding."""

from dataclasses import replace

from glslpack.optimize.rewrites.folding import number
from glslpack.syntax import tree


def simplify_signs(node: tree.Expression) -> tree.Expression | None:
    match node:
        case tree.Unary(operator="+"):
            return node.operand
        case tree.Unary(operator="-", operand=tree.Unary(operator="-") as inner):
            return inner.operand
        case tree.Unary(operator="-", operand=tree.Binary(operator="*" | "/") as product):
            if _is_float(product) and _is_float(product.left):
                return replace(product, left=_negated(product.left))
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


def _is_float(node: tree.Expression) -> bool:
    return node.type is not None and node.type.scalar == "float"


def _negated(node: tree.Expression) -> tree.Expression:
    negative = tree.Unary("-", node, type=node.type)
    return simplify_signs(negative) or negative


def _scaled(node: tree.Expression, factor: tree.Expression) -> tree.Expression | None:
    value = number(factor)
    return node if value == 1 else _negated(node) if value == -1 else None
