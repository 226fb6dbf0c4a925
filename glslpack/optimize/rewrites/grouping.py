"""Moves each declaration next to another of its type, so that the two can be written as one."""

from collections.abc import Iterable

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import sole_declarator
from glslpack.optimize.rewrites.declarations import kind_of
from glslpack.semantics.effects import Effects
from glslpack.syntax import tree

# How many statements a declaration may pass. It keeps the time linear in very long functions.
_REACH = 8


def group_declarations(block: tree.Block, context: PassContext) -> None:
    """Moves declarations up to an earlier one where that is safe, and else down to a later one."""
    if sum(isinstance(statement, tree.Variables) for statement in block.statements) > 1:
        effects = {id(statement): _effects(statement, context) for statement in block.statements}
        raised = _gathered(block.statements, effects)
        block.statements = _gathered(reversed(raised), effects)[::-1]


def _effects(statement: tree.Node, context: PassContext) -> Effects:
    """A statement's effects, in which to declare a variable is to write it."""
    effects = context.effects(statement)
    for declarator in statement.declarators if isinstance(statement, tree.Variables) else ():
        effects.writes.add(context.symbol_of(declarator) or declarator.name)
    return effects


def _gathered(statements: Iterable[tree.Node], effects: dict[int, Effects]) -> list[tree.Node]:
    """The statements, with each declaration moved back to the last one of its kind if it can be."""
    done: list[tree.Node] = []
    for statement in statements:
        place, own = len(done), effects[id(statement)]
        kind = kind_of(statement) if sole_declarator(statement) else None
        for index in range(place - 1, max(place - _REACH, 0) - 1, -1) if kind else ():
            if kind_of(done[index]) == kind:
                place = index + 1
                break
            if (other := effects[id(done[index])]).jumps or other.conflicts_with(own):
                break
        done.insert(place, statement)
    return done
