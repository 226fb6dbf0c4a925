"""Removes statements that are never reached or that do nothing."""

from glslpack.optimize.editing import always_leaves, clone, name_of
from glslpack.optimize.workshop import Workshop
from glslpack.syntax import tree
from glslpack.syntax.types import VOID


def remove_dead_code(block: tree.Block, shop: Workshop) -> bool:
    kept: list[tree.Node] = []
    for statement in block.statements:
        if not _does_nothing(statement, shop):
            kept.append(statement)
        if always_leaves(statement):
            break
    is_shorter = len(kept) < len(block.statements)
    block.statements = kept
    return is_shorter


def _does_nothing(statement: tree.Node, shop: Workshop) -> bool:
    if not isinstance(statement, tree.Evaluate):
        return False
    expression = statement.expression
    if isinstance(expression, tree.Assign) and expression.operator == "=":
        return expression.target == expression.value and shop.effects(expression.value).is_pure
    return expression is None or shop.effects(expression).is_pure


def remove_final_return(body: tree.Node | None) -> None:
    """In a function without a result."""
    if isinstance(body, tree.Block) and body.statements:
        last = body.statements[-1]
        if last == tree.Jump("return"):
            body.statements.pop()
        elif isinstance(last, tree.If):
            remove_final_return(last.then)
            remove_final_return(last.otherwise)


def keep_a_return(function: tree.Function, shop: Workshop) -> None:
    """Compilers want one in a function with a result, even if none could ever be reached."""
    assert function.symbol and function.body
    if function.symbol.type != VOID and not any(j.value for j in tree.find(function, tree.Jump)):
        result = shop.local_like(function.symbol)
        declarator = tree.Declarator(result.name, symbol=result)
        declaration = tree.Variables(function.qualifiers, clone(function.type), [declarator])
        function.body.statements += [declaration, tree.Jump("return", name_of(result))]
