"""The order in which the rewrites run."""

from collections.abc import Callable, Mapping, Sequence

from glslpack.optimize.editing import blocks
from glslpack.optimize.parts import Part, reachable
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.reading import root_names
from glslpack.optimize.references import References
from glslpack.optimize.rewrites import (
    assignments,
    bodies,
    branches,
    calls,
    constants,
    constructors,
    dead_code,
    declarations,
    folding,
    literals,
    logic,
    prototypes,
    qualifiers,
    sequences,
    signs,
    swizzles,
    values,
    variables,
)
from glslpack.optimize.rewrites import blocks as braces
from glslpack.optimize.uses import keys_used
from glslpack.optimize.workshop import Workshop
from glslpack.optimize.world import World
from glslpack.syntax import tree

# Each round can open the way for another, but the gains soon dwindle.
_MAX_ROUNDS = 5

_Rules = Mapping[type, Sequence[Callable[[tree.Expression, Workshop], tree.Expression | None]]]
_EXPRESSION_RULES: _Rules = {
    tree.Literal: [literals.shorten_literal],
    tree.Unary: [signs.simplify_signs, logic.simplify_logic],
    tree.Binary: [
        folding.fold,
        signs.simplify_signs,
        logic.simplify_logic,
        constructors.shorten_constructor,
    ],
    tree.Ternary: [logic.simplify_logic],
    tree.Assign: [constructors.shorten_constructor],
    tree.Call: [folding.fold, constructors.shorten_constructor],
    tree.Field: [swizzles.shorten_swizzle],
    tree.Index: [swizzles.shorten_swizzle],
}


def rewrite(shop: Workshop, world: World) -> None:
    prototypes.remove_prototypes(shop)
    for function in shop.functions():
        braces.add_braces(function)
    changed: Sequence[tree.Node] = [node for _, node in shop.nodes()]
    for _ in range(_MAX_ROUNDS):
        for node in {id(node): node for node in changed}.values():
            _simplify(node, shop)
        _forget_unused(shop, world)
        if shop.hides_a_builtin or not (changed := _inline(shop)):
            break
        _forget_unused(shop, world)
        remaining = {id(node) for _, node in shop.nodes()}
        changed = [node for node in changed if id(node) in remaining]
    _finish(shop, world)


def _simplify(node: tree.Node, shop: Workshop) -> None:
    for _ in range(_MAX_ROUNDS):
        _apply(node, _EXPRESSION_RULES, shop)
        if not (isinstance(node, tree.Function) and _simplify_statements(node, shop)):
            break


def _apply(node: tree.Node, rules: _Rules, shop: Workshop) -> tree.Node:
    """Bottom up, until no rule for its kind changes a node."""
    if node.CHILDREN:
        tree.map_children(node, lambda child: _apply(child, rules, shop))
    while isinstance(node, tree.Expression):
        for rule in rules.get(type(node), ()):
            if result := rule(node, shop):
                node = result
                break
        else:
            break
    return node


def _simplify_statements(function: tree.Function, shop: Workshop) -> bool:
    changed = False
    dead_code.remove_final_return(function.body)
    for block in blocks(function):
        changed |= braces.flatten(block)
        changed |= dead_code.remove_dead_code(block, shop)
        for statement in block.statements:
            assignments.spell_out(statement, shop)
        changed |= branches.shorten_branches(block, function, shop)
        changed |= values.inline_values(block, function, shop)
    return changed


def _forget_unused(shop: Workshop, world: World) -> None:
    for part in shop.parts:
        if part.is_clear:
            part.uses = {key for node in part.nodes for key in keys_used(node)}
    shop.parts = reachable(shop.parts, root_names(world))


def _inline(shop: Workshop) -> list[tree.Node]:
    references = References(node for _, node in shop.nodes())
    changed = constants.inline_constants(shop, references)
    for function in _movable_functions(shop.parts):
        changed += calls.inline_expression(function, shop, references) or bodies.inline_body(
            function, shop, references
        )
    return changed


def _movable_functions(parts: Sequence[Part]) -> list[tree.Function]:
    """Those that come before all their calls, with no change of default precision between."""
    functions: list[tree.Function] = []
    declared_ahead = set()
    for part in parts:
        if part.sets_precision:
            functions = []
        for node in part.nodes if part.is_clear else ():
            if isinstance(node, tree.Function) and is_placeholder(node.name):
                if node.body is None or part.condition:
                    declared_ahead.add(node.name)
                elif node.name not in declared_ahead:
                    functions.append(node)
    return functions


def _finish(shop: Workshop, world: World) -> None:
    """The rewrites that would stand in the way of others."""
    qualifiers.drop_defaults(shop, world.stage, knows_defaults=not world.host_names)
    qualifiers.drop_const(shop)
    for function in shop.functions():
        variables.share_variables(function)
        for block in blocks(function):
            dead_code.remove_dead_code(block, shop)
        dead_code.keep_a_return(function, shop)
        _apply(function, {tree.Assign: [assignments.compound]}, shop)
        sequences.join_statements(function, shop)
        braces.remove_braces(function)
    declarations.merge_members(shop)
    declarations.merge_globals(shop)
