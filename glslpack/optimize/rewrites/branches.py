"""Decides, joins and shortens `if` statements, and turns them into `?:` where that is allowed."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import MAX_DEPTH, as_assignment, sole_declarator, statements_of
from glslpack.optimize.rewrites.logic import truth
from glslpack.semantics.flow.control import always_leaves
from glslpack.semantics.precision import NONE, Precision, covers, declared, highest
from glslpack.semantics.types import BOOL
from glslpack.syntax import tree


def shorten_branches(block: tree.Block, function: tree.Function, context: PassContext) -> bool:
    returned = declared(context.function_symbol(function).precision)
    pending, done, changed = block.statements, [], False
    # From the end, so that a run of early returns folds into one expression.
    while pending:
        statement = pending.pop()
        if not isinstance(statement, tree.If):
            done.append(statement)
        elif (shorter := _restructured(statement, context)) is not None:
            pending += shorter
            changed = True
        elif done and (joined := _joined_returns(statement, done[-1], returned, context)):
            done[-1], changed = joined, True
        elif pending and _merge_into_previous(pending[-1], statement, context):
            changed = True
        else:
            done.append(statement)
    block.statements = done[::-1]
    return changed


def _restructured(node: tree.If, context: PassContext) -> list[tree.Node] | None:
    """Shorter statements for an `if` on its own; None if there are none."""
    condition = node.condition
    then, otherwise = statements_of(node.then), statements_of(node.otherwise)
    if (known := truth(condition)) is not None:
        return then if known else otherwise
    if not then and not otherwise:
        return [tree.Evaluate(condition)]
    if node.otherwise and (not otherwise or always_leaves(node.then)):
        return [tree.If(condition, node.then, None), *otherwise]
    is_negated = isinstance(condition, tree.Unary) and condition.operator == "!"
    if node.otherwise and (not then or is_negated):
        return [tree.If(context.negation(condition), node.otherwise, node.then)]
    match then, otherwise:
        case [tree.If(otherwise=None) as inner], []:
            both = context.typed(tree.Binary("&&", condition, inner.condition), BOOL)
            return [tree.If(both, inner.then, None)] if tree.depth(both) <= MAX_DEPTH else None
        case [first], [second]:
            merged = joined_assignments(condition, first, second, context)
            return [merged] if merged else None
    return None


def make_ternary(
    condition: tree.Expression,
    then: tree.Expression,
    otherwise: tree.Expression,
    wanted: Precision,
    context: PassContext,
) -> tree.Ternary | None:
    """A `?:` to be stored at `wanted` precision; None if it is invalid or changes a rounding."""
    type = context.type_of(then)
    if type is None or type != context.type_of(otherwise) or not type.is_basic:
        return None
    precisions = [context.precision.of(then), context.precision.of(otherwise)]
    # A literal would be rounded to the other branch's precision.
    if NONE in precisions and any(precisions) and not covers(highest(precisions), wanted):
        return None
    result = context.typed(tree.Ternary(condition, then, otherwise), type)
    return result if tree.depth(result) <= MAX_DEPTH else None


def joined_assignments(
    condition: tree.Expression, then: tree.Node, otherwise: tree.Node, context: PassContext
) -> tree.Node | None:
    """Turns `if (c) x = a; else x = b;` into `x = c ? a : b;`."""
    first, second = as_assignment(then), as_assignment(otherwise)
    if not (first and second and first.operator == second.operator):
        return None
    if first.target != second.target:
        return None
    wanted = context.precision.of(first.target)
    if (value := make_ternary(condition, first.value, second.value, wanted, context)) is None:
        return None
    if first.operator != "=" or not isinstance(first.target, tree.Name):
        of_target = context.effects(first.target)
        if not of_target.is_pure or of_target.conflicts_with(context.effects(value)):
            return None
    return tree.Evaluate(context.replace(first, value=value))


def _joined_returns(
    node: tree.If, after: tree.Node, returned: Precision, context: PassContext
) -> tree.Node | None:
    """Turns `if (c) return a; return b;` into `return c ? a : b;`."""
    match statements_of(node.then), node.otherwise, after:
        case [tree.Jump(value=a)], None, tree.Jump(value=b) if a and b:
            value = make_ternary(node.condition, a, b, returned, context)
            return value and tree.Jump("return", value)
    return None


def _merge_into_previous(before: tree.Node, node: tree.If, context: PassContext) -> bool:
    """Turns `x = a; if (c) x = b;` into `x = c ? b : a;` in place. Returns whether it did."""
    then = statements_of(node.then)
    change = as_assignment(then[0]) if len(then) == 1 and not node.otherwise else None
    if not (change and change.operator == "=" and isinstance(change.target, tree.Name)):
        return False
    symbol = context.symbol_of(change.target)
    first = sole_declarator(before) or as_assignment(before)
    if isinstance(first, tree.Assign):
        is_same = first.operator == "=" and first.target == change.target
    else:
        is_same = first is not None and context.symbol_of(first) is symbol
    if not (is_same and symbol and first and first.value):
        return False
    old, new = context.effects(first.value), context.effects(node.condition, change.value)
    if not old.is_pure or old.uses_derivatives or new.touches(symbol) or new.conflicts_with(old):
        return False
    wanted = declared(symbol.precision)
    value = make_ternary(node.condition, change.value, first.value, wanted, context)
    first.value = value or first.value
    context.mark_changed([first, first.value])
    return value is not None
