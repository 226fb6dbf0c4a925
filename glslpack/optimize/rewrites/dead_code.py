"""Removes statements that are never reached or do nothing, and needless prototypes."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import always_leaves, clone, name_of
from glslpack.optimize.placeholders import is_placeholder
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
    expression = statement.expression
    if isinstance(expression, tree.Assign) and expression.operator == "=":
        return expression.target == expression.value and context.effects(expression.value).is_pure
    return expression is None or context.effects(expression).is_pure


def remove_final_return(body: tree.Node | None) -> None:
    """In a function without a result."""
    if isinstance(body, tree.Block) and body.statements:
        last = body.statements[-1]
        if last == tree.Jump("return"):
            body.statements.pop()
        elif isinstance(last, tree.If):
            remove_final_return(last.then)
            remove_final_return(last.otherwise)


def keep_a_return(function: tree.Function, context: PassContext) -> None:
    """Compilers want one in a function with a result, even if none could ever be reached."""
    assert function.symbol and function.body
    if function.symbol.type != VOID and not any(j.value for j in tree.find(function, tree.Jump)):
        result = context.local_like(function.symbol)
        declarator = tree.Declarator(result.name, symbol=result)
        declaration = tree.Variables(function.qualifiers, clone(function.type), [declarator])
        function.body.statements += [declaration, tree.Jump("return", name_of(result))]


def remove_prototypes(context: PassContext) -> None:
    """Remove the prototype of each function that nothing calls before its definition."""
    waiting: dict[tree.Symbol, list[tuple[list[tree.Node], tree.Node]]] = {}
    for part, node in list(context.nodes()):
        if isinstance(node, tree.Function) and node.symbol and is_placeholder(node.name):
            if node.body is None:
                waiting.setdefault(node.symbol, []).append((part.nodes, node))
            elif not part.condition:
                for nodes, prototype in waiting.pop(node.symbol, ()):
                    nodes[:] = [each for each in nodes if each is not prototype]
        for call in tree.find(node, tree.Call) if waiting else ():
            for target in call.targets:
                waiting.pop(target, None)
