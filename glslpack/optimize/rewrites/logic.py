"""Shortens conditions and conditional expressions."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import negation
from glslpack.semantics.types import BOOL
from glslpack.syntax import tree


def truth(node: tree.Node | None) -> bool | None:
    return node.text == "true" if isinstance(node, tree.Literal) and node.type == BOOL else None


def simplify_logic(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    match node:
        case tree.Unary(operator="!"):
            if (known := truth(node.operand)) is not None:
                return tree.Literal("false" if known else "true", type=BOOL)
            opposite = negation(node.operand)
            return None if opposite == node else opposite
        case tree.Binary(operator="&&" | "||"):
            neutral = node.operator == "&&"
            if (known := truth(node.left)) is not None:
                return node.right if known == neutral else node.left
            return node.left if truth(node.right) == neutral else None
        case tree.Binary(operator="==" | "!=") if (known := truth(node.right)) is not None:
            return node.left if known == (node.operator == "==") else negation(node.left)
        case tree.Ternary():
            return _simplify_choice(node, context)
    return None


def _simplify_choice(node: tree.Ternary, context: PassContext) -> tree.Expression | None:
    condition, then, otherwise = node.condition, node.then, node.otherwise
    if (known := truth(condition)) is not None and node.type:
        taken = then if known else otherwise
        return taken if context.precision.of(taken) == context.precision.of(node) else None
    if isinstance(condition, tree.Unary) and condition.operator == "!":
        return tree.Ternary(condition.operand, otherwise, then, type=node.type)
    if (known := truth(then)) is not None:
        left = condition if known else negation(condition)
        return tree.Binary("||" if known else "&&", left, otherwise, type=BOOL)
    if truth(otherwise) is False:
        return tree.Binary("&&", condition, then, type=BOOL)
    return None
