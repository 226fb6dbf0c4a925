"""Removes statements that are never reached or do nothing, and needless prototypes."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.placeholders import is_placeholder
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.flow.control import always_leaves
from glslpack.semantics.types import VOID
from glslpack.syntax import tree


def remove_dead_code(block: tree.Block, context: PassContext) -> bool:
    kept: list[tree.Node] = []
    for statement in block.statements:
        if not _does_nothing(statement, context):
            kept.append(statement)
        if always_leaves(statement):
            break
    is_shorter = len(kept) < len(block.statements)
    block.statements = kept
    return is_shorter


def _does_nothing(statement: tree.Node, context: PassContext) -> bool:
    if not isinstance(statement, tree.Evaluate):
        return False
    return statement.expression is None or context.effects.does_nothing(statement.expression)


def remove_final_return(body: tree.Node | None) -> None:
    """Removes a bare `return;` at the end of a function's body."""
    if isinstance(body, tree.Block) and body.statements:
        last = body.statements[-1]
        if last == tree.Jump("return"):
            body.statements.pop()
        elif isinstance(last, tree.If):
            remove_final_return(last.then)
            remove_final_return(last.otherwise)


def keep_a_return(function: tree.Function, context: PassContext) -> None:
    """Adds an unreachable `return` to a function that has a result and lost its last one."""
    assert function.body
    symbol = context.function_symbol(function)
    if symbol.type not in (VOID, None) and not _has_result(function.body):
        result = context.local_like(symbol)
        declaration = context.declaration(function, result)
        function.body.statements += [declaration, tree.Jump("return", context.name_of(result))]


def _has_result(node: tree.Node) -> bool:
    """Whether a statement holds a `return` with a value, whichever macros are defined."""
    if isinstance(node, tree.OpenBranches):
        return all(map(_has_result, node.branches)) and node.is_exhaustive
    if isinstance(node, tree.Simple):
        return isinstance(node, tree.Jump) and node.value is not None
    return any(map(_has_result, tree.children(node)))


def remove_prototypes(context: PassContext) -> None:
    """Removes the prototype of each function that nothing calls before its definition."""
    waiting: dict[Symbol, list[tuple[list[tree.Node], tree.Node]]] = {}
    for part, node in list(context.nodes()):
        if isinstance(node, tree.Function) and is_placeholder(node.name):
            symbol = context.function_symbol(node)
            if node.body is None:
                waiting.setdefault(symbol, []).append((part.nodes, node))
            elif not part.condition:
                for nodes, prototype in waiting.pop(symbol, ()):
                    nodes[:] = [other for other in nodes if other is not prototype]
        for call in tree.find(node, tree.Call) if waiting else ():
            for target in context.targets_of(call):
                waiting.pop(target, None)
