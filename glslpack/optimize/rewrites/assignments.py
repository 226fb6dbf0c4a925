"""Turns `a = a + b` into `a += b`, and `a += 1` into `a++`."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import as_assignment
from glslpack.optimize.rewrites.folding import number
from glslpack.syntax import tree

_COMPOUND = frozenset("+ - * / % << >> & | ^".split())
_COMMUTATIVE = frozenset("+ * & | ^".split())


def expand_compound(statement: tree.Node, context: PassContext) -> None:
    """Turns `a += b` into `a = a + b` for a local, so that other rewrites see its new value."""
    node = as_assignment(statement)
    if not (node and node.operator != "=" and isinstance(node.target, tree.Name)):
        return
    symbol = context.symbol_of(node.target)
    if symbol and not symbol.is_global and context.effects(node.value).is_pure:
        value = tree.Binary(node.operator[:-1], context.clone(node.target), node.value)
        node.value = context.typed(value, symbol.type)
        node.operator = "="
        context.mark_changed([node, value])


def shorten_assignments(function: tree.Function, context: PassContext) -> None:
    """Shortens the assignments that are statements, or steps of a loop."""

    def shortened(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Binary) and node.operator == ",":
            tree.map_children(node, shortened)
        while isinstance(node, tree.Assign) and (shorter := _compound(node, context)):
            node = shorter
        return node

    for node in tree.walk_statements(function):
        if isinstance(node, tree.Evaluate | tree.For):
            tree.map_children(node, lambda c: c if context.racy_expressions(c) else shortened(c))


def _compound(node: tree.Assign, context: PassContext) -> tree.Expression | None:
    """The compound assignment or increment that does the same, if there is one."""
    if (type := context.type_of(node)) is None:
        return None
    target, value = node.target, node.value
    if node.operator in ("+=", "-=") and number(value) == 1:
        return context.typed(tree.Unary(node.operator[0] * 2, target), type)
    if node.operator != "=" or not isinstance(value, tree.Binary) or context.type_of(value) != type:
        return None
    if value.operator not in _COMPOUND:
        return None
    if value.left == target:
        operand = value.right
    elif value.right == target and value.operator in _COMMUTATIVE and _commutes(value, context):
        operand = value.left
    else:
        return None
    if not context.effects(value).is_pure:
        return None
    return context.replace(node, operator=value.operator + "=", value=operand)


def _commutes(node: tree.Binary, context: PassContext) -> bool:
    types = map(context.type_of, (node.left, node.right))
    return all(type and not type.is_matrix for type in types)
