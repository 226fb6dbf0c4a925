"""Shortens conditions and conditional expressions."""

from glslpack.optimize.context import PassContext
from glslpack.semantics.types import BOOL
from glslpack.syntax import tree


def truth(node: tree.Node) -> bool | None:
    """The value of a `true` or `false` literal; None for any other node."""
    return {"true": True, "false": False}.get(node.text) if isinstance(node, tree.Literal) else None


def simplify_logic(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    match node:
        case tree.Unary(operator="!"):
            if (known := truth(node.operand)) is not None:
                return context.typed(tree.Literal("false" if known else "true"), BOOL)
            opposite = context.negation(node.operand)
            return None if opposite == node else opposite
        case tree.Binary(operator="&&" | "||"):
            neutral = node.operator == "&&"
            if (known := truth(node.left)) is not None:
                return node.right if known == neutral else node.left
            return node.left if truth(node.right) == neutral else None
        case tree.Binary(operator="==" | "!=") if (known := truth(node.right)) is not None:
            return node.left if known == (node.operator == "==") else context.negation(node.left)
        case tree.Ternary():
            return _simplify_ternary(node, context)
    return None


def _simplify_ternary(node: tree.Ternary, context: PassContext) -> tree.Expression | None:
    condition, then, otherwise = node.condition, node.then, node.otherwise
    if (known := truth(condition)) is not None and context.type_of(node):
        taken = then if known else otherwise
        return taken if context.precision.of(taken) == context.precision.of(node) else None
    if isinstance(condition, tree.Unary) and condition.operator == "!":
        swapped = tree.Ternary(condition.operand, otherwise, then)
        return context.typed(swapped, context.type_of(node))
    if (known := truth(then)) is not None:
        left = condition if known else context.negation(condition)
        return context.typed(tree.Binary("||" if known else "&&", left, otherwise), BOOL)
    if truth(otherwise) is False:
        return context.typed(tree.Binary("&&", condition, then), BOOL)
    return None
