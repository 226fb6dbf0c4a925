"""Joins expression statements with commas, where that saves braces or allows a `?:`."""

import functools

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import MAX_DEPTH, as_assignment, blocks_in, size, statements_of
from glslpack.optimize.rewrites.branches import joined_assignments, make_ternary
from glslpack.semantics.precision import NONE, Precision, declared
from glslpack.syntax import tree


def join_statements(function: tree.Function, context: PassContext) -> None:
    returned = declared(context.function_symbol(function).precision)
    for block in blocks_in(function):
        done: list[tree.Node] = []
        for statement in reversed(block.statements):
            if isinstance(statement, tree.If):
                statement = _as_return(statement, done, returned, context) or statement
            if isinstance(statement, tree.If):
                statement = _as_expression(statement, context) or statement
            done.append(statement)
        block.statements = done[::-1]
    for node in tree.walk_statements(function):
        if isinstance(node, tree.If | tree.Loop):
            for body in tree.children(node):
                if isinstance(body, tree.Block) and (joined := _as_one(body.statements, context)):
                    body.statements = [joined]


def _sequence(
    statements: list[tree.Node], last: tree.Expression, context: PassContext
) -> tree.Expression | None:
    """Joins statements and a last value with commas, which WebGL allows only for basic types."""
    operands = [node.expression if isinstance(node, tree.Evaluate) else None for node in statements]
    valid = [
        node for node in (*operands, last) if node and (t := context.type_of(node)) and t.is_basic
    ]
    if len(valid) <= len(statements) or len(valid) > MAX_DEPTH:
        return None
    joined = functools.reduce(
        lambda a, b: context.typed(tree.Binary(",", a, b), context.type_of(b)), valid
    )
    return joined if tree.depth(joined) <= 2 * MAX_DEPTH else None


def _as_one(statements: list[tree.Node], context: PassContext) -> tree.Node | None:
    """Turns `a; b;` into `a, b;`, and `a; return b;` into `return a, b;`."""
    match statements:
        case [*before, tree.Evaluate(expression=tree.Expression() as last)]:
            joined = _sequence(before, last, context)
            return joined and tree.Evaluate(joined)
        case [*before, tree.Jump(value=tree.Expression() as last)]:
            joined = _sequence(before, last, context)
            return joined and tree.Jump("return", joined)
    return None


def _as_return(
    node: tree.If, reversed_rest: list[tree.Node], returned: Precision, context: PassContext
) -> tree.Node | None:
    """Turns `if (c) { a; return b; } d; return e;` into `return c ? a, b : (d, e);`."""
    if node.otherwise or len(reversed_rest) > MAX_DEPTH:
        return None
    match _as_one(statements_of(node.then), context), _as_one(reversed_rest[::-1], context):
        case tree.Jump(value=tree.Expression() as then), tree.Jump(value=tree.Expression() as rest):
            if value := make_ternary(node.condition, then, rest, returned, context):
                reversed_rest.clear()
                return tree.Jump("return", value)
    return None


def _as_expression(node: tree.If, context: PassContext) -> tree.Node | None:
    """Turns `if (c) a; else b;` into `c ? a : b;`, or into one assignment if that is shorter."""
    then, otherwise = statements_of(node.then), statements_of(node.otherwise)
    match _as_one(then, context), _as_one(otherwise, context):
        case tree.Evaluate(expression=a), tree.Evaluate(expression=b) if a and b:
            value = make_ternary(node.condition, a, b, NONE, context)
            first, second = _value_last(then, context), _value_last(otherwise, context)
            stored = first and second and joined_assignments(node.condition, first, second, context)
            options = filter(None, (value and tree.Evaluate(value), stored))
            return min(options, key=size, default=None)
    return None


def _value_last(statements: list[tree.Node], context: PassContext) -> tree.Node | None:
    """Turns `a; x = b;` into `x = (a, b);`."""
    last = as_assignment(statements[-1])
    if not (last and (value := _sequence(statements[:-1], last.value, context))):
        return None
    return tree.Evaluate(context.replace(last, value=value))
