"""Replaces the calls of a function that only returns an expression with that expression."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import size, statements_of, swap
from glslpack.optimize.references import References
from glslpack.optimize.rewrites.values import is_cheap
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.effects import is_conditional, may_write
from glslpack.syntax import tree
from glslpack.syntax.paths import Path
from glslpack.syntax.printer import precedence


def inline_expression(
    function: tree.Function, context: PassContext, references: References
) -> list[tree.Node]:
    """Inlines all calls if that is shorter, and returns the declarations that changed."""
    symbol = context.function_symbol(function)
    match statements_of(function.body):
        case [tree.Jump(value=tree.Expression() as result)]:
            pass
        case _:
            return []
    writes = context.effects(result).writes
    if any(may_write(parameter) or parameter in writes for parameter in symbol.parameters):
        return []
    calls, growth = references.to(symbol), 0
    for call in calls:
        if not (value := _value_of(references.path(call), result, symbol, context)):
            return []
        growth += size(value) - size(call) + (precedence(value) < precedence(tree.Name("")))
        if growth > 0 and growth >= size(function):
            return []
    changed = []
    for call in calls:
        path = references.path(call)
        if value := _value_of(path, result, symbol, context):
            references.replace(call, value)
            context.mark_changed(path)
            changed.append(path[0])
    return changed


def _value_of(
    path: Path, result: tree.Expression, function: Symbol, context: PassContext
) -> tree.Expression | None:
    """`result` with the arguments of the call that ends the path; None if that is not safe."""
    call = path[-1]
    assert isinstance(call, tree.Call)
    if not isinstance(path[0], tree.Function):
        return None
    holder = tree.Jump("return", context.clone(result))
    of_result = context.effects(result)
    places = [context.mentions(holder, symbol) for symbol in function.parameters]
    for parameter, argument, uses in zip(function.parameters, call.arguments, places, strict=True):
        effects = context.effects(argument)
        if not effects.is_pure or effects.conflicts_with(of_result):
            return None
        if len(uses) > 1 and not is_cheap(argument, context):
            return None
        if effects.uses_derivatives and any(map(is_conditional, uses)):
            return None
        if not all(context.can_substitute(argument, parameter, use) for use in uses):
            return None
        for use in uses:
            swap(use[-2], use[-1], context.clone(argument))
    value = holder.value
    assert value is not None
    return value if context.can_substitute(value, function, path) else None
