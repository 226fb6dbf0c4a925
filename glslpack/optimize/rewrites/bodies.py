"""Inlines the body of a function that is called once."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import as_assignment, is_copyable, statements_of
from glslpack.optimize.references import References
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.effects import evaluated_before, is_conditional, may_write
from glslpack.semantics.flow.control import always_leaves
from glslpack.semantics.types import VOID
from glslpack.syntax import tree
from glslpack.syntax.paths import Path

_MAX_TREE_DEPTH = 100
# Each early return nests the rest of the body one `else` deeper.
_MAX_EARLY_RETURNS = 12


def inline_body(
    function: tree.Function, context: PassContext, references: References
) -> list[tree.Node]:
    """Inlines a function if it is called once, and returns the declarations that changed."""
    calls = references.to(context.function_symbol(function))
    if len(calls) != 1:
        return []
    path = references.path(calls[0])
    start = max((i for i, node in enumerate(path) if isinstance(node, tree.Block)), default=0)
    block = path[start]
    if not isinstance(block, tree.Block) or isinstance(path[start - 1], tree.Switch):
        return []
    in_block = path[start + 1 :]
    if start + tree.depth(function) > _MAX_TREE_DEPTH or not _can_hoist(in_block, context):
        return []
    caller, statement, call = path[0], in_block[0], path[-1]
    assert isinstance(caller, tree.Function) and isinstance(call, tree.Call) and function.body
    if (bound := _bind(function, call, context)) is None:
        return []
    prelude, renamed = bound
    body = _expansion(function, caller, in_block, context, references)
    if body is None:
        return []
    for name in tree.find(function.body, tree.Name) if renamed else ():
        if (symbol := context.symbol_of(name)) in renamed:
            context.bind(name, renamed[symbol])
    function.body = tree.Block([])
    index = next(i for i, node in enumerate(block.statements) if node is statement)
    block.statements[index : index + 1] = prelude + body
    context.mark_changed(path)
    # The body calls only functions that have had their turn, but an argument may call any.
    for declaration in prelude:
        references.add(declaration, block)
    return [caller]


def _can_hoist(path: Path, context: PassContext) -> bool:
    """Whether the call may as well run before its statement."""
    if isinstance(path[0], tree.For) or is_conditional(path) or context.is_in_race(path):
        return False
    return not context.effects(path[-1]).conflicts_with(context.effects(*evaluated_before(path)))


def _expansion(
    function: tree.Function,
    caller: tree.Function,
    path: Path,
    context: PassContext,
    references: References,
) -> list[tree.Node] | None:
    """What replaces the call's statement, once the parameters are bound. It shares their nodes."""
    statement, call, symbol = path[0], path[-1], context.function_symbol(function)
    assert function.body
    if symbol.type != VOID and not always_leaves(function.body):
        return None
    body = function.body.statements
    kind, outer = (symbol.type, symbol.precision), context.function_symbol(caller)
    is_returned = len(path) == 2 and isinstance(statement, tree.Jump)
    if is_returned and kind == (outer.type, outer.precision):
        return body
    if symbol.type == VOID:
        is_alone = len(path) == 2 and isinstance(statement, tree.Evaluate)
        return _without_returns(body, None, context) if is_alone else None
    if not is_copyable(symbol.type):
        return None
    stored = as_assignment(statement) if len(path) == 3 else None
    target = stored.target if stored and stored.operator == "=" else None
    if (
        isinstance(target, tree.Name)
        and context.type_of(target) == symbol.type
        and context.precision.of(target) == context.precision.of(call)
    ):
        return _without_returns(body, target, context)
    result = context.local_like(symbol)
    if (rest := _without_returns(body, context.name_of(result), context)) is None:
        return None
    references.replace(call, context.name_of(result))
    return [context.declaration(function, result), *rest, statement]


def _bind(
    function: tree.Function, call: tree.Call, context: PassContext
) -> tuple[list[tree.Node], dict[Symbol, Symbol]] | None:
    """Declarations for the parameters, and the variable that stands for each."""
    prelude: list[tree.Node] = []
    renamed: dict[Symbol, Symbol] = {}
    symbols = context.function_symbol(function).parameters
    for node, parameter, argument in zip(function.parameters, symbols, call.arguments, strict=True):
        if is_copyable(parameter.type) and not may_write(parameter):
            renamed[parameter] = context.local_like(parameter)
            prelude.append(context.declaration(node, renamed[parameter], argument))
        elif (variable := _alias(function, parameter, argument, call, context)) is None:
            return None
        else:
            renamed[parameter] = variable
    return prelude, renamed


def _alias(
    function: tree.Function,
    parameter: Symbol,
    argument: tree.Expression,
    call: tree.Call,
    context: PassContext,
) -> Symbol | None:
    """The caller's variable, if the body may work on it in place of a copy."""
    assert function.body
    variable = context.symbol_of(argument) if isinstance(argument, tree.Name) else None
    if not variable or (variable.type, variable.precision) != (parameter.type, parameter.precision):
        return None
    if parameter.type is None or variable.is_constant:
        return None
    others = [other for other in call.arguments if other is not argument]
    if not context.effects(*others).is_pure or (may_write(parameter) and argument in others):
        return None
    if "uniform" not in variable.qualifiers:
        is_shared = any(variable in context.effects(other).reads for other in others)
        callee = context.function_symbol(function)
        if is_shared or context.effects.of_function(callee).touches(variable):
            return None
    if not may_write(parameter):
        return None if parameter in context.effects(function.body).writes else variable
    is_safe = "inout" in parameter.qualifiers or _is_set_first(function, parameter, context)
    return variable if is_safe else None


def _is_set_first(function: tree.Function, parameter: Symbol, context: PassContext) -> bool:
    """Whether an `out` parameter is assigned before any read, which in WebGL would give zero."""
    for statement in statements_of(function.body):
        effects = context.effects(statement)
        if effects.touches(parameter) or effects.jumps:
            node = as_assignment(statement)
            is_assigned = node is not None and node.target == context.name_of(parameter)
            return is_assigned and parameter not in effects.reads
    return False


def _returns(node: tree.Node) -> bool:
    return any(
        isinstance(inner, tree.Jump) and inner.keyword == "return"
        for inner in tree.walk_statements(node)
    )


def _without_returns(
    statements: list[tree.Node], result: tree.Name | None, context: PassContext
) -> list[tree.Node] | None:
    """The statements with each `return` made an assignment, and later code put under an `else`."""
    index = next((i for i, statement in enumerate(statements) if _returns(statement)), None)
    if index is None:
        return statements
    before, node, after = statements[:index], statements[index], statements[index + 1 :]
    if isinstance(node, tree.Jump):
        if result and node.value:
            before.append(context.assignment(context.clone(result), node.value))
        return before
    if not isinstance(node, tree.If) or sum(map(_returns, after)) > _MAX_EARLY_RETURNS:
        return None
    then, otherwise = statements_of(node.then), statements_of(node.otherwise)
    if always_leaves(node.then):
        otherwise = otherwise + after
    elif node.otherwise and always_leaves(node.otherwise):
        then = then + after
    elif after:
        return None
    first, second = (_without_returns(branch, result, context) for branch in (then, otherwise))
    if first is None or second is None:
        return None
    return [*before, tree.If(node.condition, tree.Block(first), tree.Block(second))]
