"""Puts braces around every body while rewriting, and takes out the needless ones at the end."""

from typing import TypeGuard

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import NodeFactory, is_open_ended
from glslpack.syntax import tree

_BODIES: dict[type, tuple[str, ...]] = dict.fromkeys((tree.For, tree.While, tree.Do), ("body",))
_BODIES[tree.If] = ("then", "otherwise")


def add_braces(function: tree.Function, context: PassContext) -> None:
    """Puts braces around every body, and splits the statements that hold several."""
    for node in tree.walk_statements(function):
        for name in _BODIES.get(type(node), ()):
            body = getattr(node, name)
            if body is not None and not isinstance(body, tree.Block):
                setattr(node, name, tree.Block([body]))
        if isinstance(node, tree.Block):
            node.statements = [
                new for old in node.statements for new in split_statement(old, context)
            ]


def split_statement(statement: tree.Node, factory: NodeFactory) -> list[tree.Node]:
    """One statement for each declarator, or for each operand of a comma."""
    if isinstance(statement, tree.Variables) and len(statement.declarators) > 1:
        if statement.type.members or any("(" in word for word in statement.qualifiers):
            return [statement]
        qualifiers, type = statement.qualifiers, statement.type
        return [tree.Variables(qualifiers, factory.clone(type), [d]) for d in statement.declarators]
    match statement:
        case tree.Evaluate(expression=tree.Binary(operator=",") as pair):
            left, right = tree.Evaluate(pair.left), tree.Evaluate(pair.right)
            return split_statement(left, factory) + split_statement(right, factory)
    return [statement]


def flatten(block: tree.Block) -> bool:
    """Splices inner blocks into this one, and returns whether there were any."""
    if not any(isinstance(statement, tree.Block) for statement in block.statements):
        return False
    groups = (s.statements if isinstance(s, tree.Block) else [s] for s in block.statements)
    block.statements = [statement for group in groups for statement in group]
    return True


def remove_braces(function: tree.Function) -> None:
    for node in tree.walk_statements(function):
        for name in _BODIES.get(type(node), ()):
            body = getattr(node, name)
            if isinstance(body, tree.Block) and len(body.statements) <= 1:
                only = body.statements[0] if body.statements else tree.Evaluate(None)
                setattr(node, name, body if _needs_braces(only) else only)
        if isinstance(node, tree.Switch):
            groups = (s.statements if _declares_nothing(s) else [s] for s in node.body.statements)
            node.body.statements = [statement for group in groups for statement in group]


def _declares_nothing(node: tree.Node) -> TypeGuard[tree.Block]:
    if not isinstance(node, tree.Block) or not node.statements:
        return False
    return not any(map(_needs_braces, node.statements))


def _needs_braces(statement: tree.Node) -> bool:
    return isinstance(statement, tree.Variables | tree.OpenBranches) or is_open_ended(statement)
