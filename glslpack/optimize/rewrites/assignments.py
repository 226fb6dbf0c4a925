"""Turns `a = a + b` into `a += b`, and `a += 1` into `a++`."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import as_assignment
from glslpack.optimize.rewrites.folding import number
from glslpack.syntax import tree

_COMPOUND = frozenset("+ - * / % << >> & | ^".split())
_COMMUTATIVE = frozenset("+ * & | ^".split())


def spell_out(statement: tree.Node, context: PassContext) -> None:
    """The reverse, for local variables, so that other rewrites see each value that they get."""
    node = as_assignment(statement)
    if not (node and node.operator != "=" and isinstance(node.target, tree.Name)):
        return
    target = node.target
    if target.symbol and not target.symbol.is_global and context.effects(node.value).is_pure:
        old = tree.Name(target.name, symbol=target.symbol, type=target.type)
        node.value = tree.Binary(node.operator[:-1], old, node.value, type=target.type)
        node.operator = "="


def compound(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    if not isinstance(node, tree.Assign) or node.type is None:
        return None
    target, value = node.target, node.value
    if node.operator in ("+=", "-=") and number(value) == 1:
        return tree.Unary(node.operator[0] * 2, target, type=node.type)
    if node.operator != "=" or not isinstance(value, tree.Binary) or value.type != node.type:
        return None
    if value.operator not in _COMPOUND:
        return None
    if value.left == target:
        operand = value.right
    elif value.right == target and value.operator in _COMMUTATIVE and _commutes(value):
        operand = value.left
    else:
        return None
    if not context.effects(value).is_pure:
        return None
    return tree.Assign(value.operator + "=", target, operand, type=node.type)


def _commutes(node: tree.Binary) -> bool:
    return all(each.type and not each.type.is_matrix for each in (node.left, node.right))
