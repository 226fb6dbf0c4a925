"""The order in which the rewrites run."""

from collections.abc import Callable, Mapping, Sequence

from glslpack.optimize.context import PassContext
from glslpack.optimize.dependencies import keys_used
from glslpack.optimize.editing import blocks_in
from glslpack.optimize.parts import TopLevelPart, needed_parts
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.references import References
from glslpack.optimize.rewrites import (
    assignments,
    blocks,
    bodies,
    branches,
    calls,
    constructors,
    dead_code,
    declarations,
    folding,
    grouping,
    literals,
    logic,
    qualifiers,
    repeats,
    sequences,
    signs,
    stores,
    swizzles,
    values,
    variables,
)
from glslpack.syntax import tree

# Each round can open the way for another, but the gains soon dwindle.
_MAX_ROUNDS = 5
# How often in one round code is copied up a chain of calls. It keeps the time linear.
_MAX_COPIES = 8

_Rules = Mapping[type, Sequence[Callable[[tree.Expression, PassContext], tree.Expression | None]]]
_EXPRESSION_RULES: _Rules = {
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


def rewrite(context: PassContext) -> None:
    """Simplifies and inlines in rounds, until nothing changes."""
    dead_code.remove_prototypes(context)
    qualifiers.drop_repeated_precisions(context)
    for function in context.functions():
        blocks.add_braces(function, context)
    changed: Sequence[tree.Node] = [node for _, node in context.nodes()]
    for node in changed:
        literals.shorten_literals(node)
    for rounds_left in reversed(range(_MAX_ROUNDS + 1)):
        for node in {id(node): node for node in changed}.values():
            _simplify(node, context)
        _forget_unused(changed, context)
        if not rounds_left or context.hides_a_builtin or not (changed := _inline(context)):
            break
    _finish(context)


def _simplify(node: tree.Node, context: PassContext) -> None:
    for _ in range(_MAX_ROUNDS):
        _apply_rules(node, context)
        if not (isinstance(node, tree.Function) and _simplify_statements(node, context)):
            break


def _apply_rules(root: tree.Node, context: PassContext) -> None:
    """Applies the rules to a tree from the bottom up, until none changes a node."""
    racy, simplified = set(map(id, context.racy_expressions(root))), context.simplified

    def visit(node: tree.Node) -> tree.Node:
        if not node.CHILDREN or id(node) in simplified or id(node) in racy:
            return node
        tree.map_children(node, visit)
        if not isinstance(node, tree.Expression):
            return node
        for rule in _EXPRESSION_RULES.get(type(node), ()):
            if result := rule(node, context):
                return visit(result)
        simplified.add(id(node))
        return node

    visit(root)


def _simplify_statements(function: tree.Function, context: PassContext) -> bool:
    changed = False
    dead_code.remove_final_return(function.body)
    for block in blocks_in(function):
        changed |= blocks.flatten(block)
        changed |= dead_code.remove_dead_code(block, context)
        for statement in block.statements:
            assignments.expand_compound(statement, context)
        changed |= branches.shorten_branches(block, function, context)
        changed |= values.inline_values(block, function, context)
    return changed


def _forget_unused(changed: Sequence[tree.Node], context: PassContext) -> None:
    """Drops the parts that nothing needs, now that these top-level nodes have changed."""
    stale = set(map(id, changed))
    for part in context.parts:
        if part.is_clear and not stale.isdisjoint(map(id, part.nodes)):
            part.uses = set(keys_used(part, context.analysis))
    context.parts = needed_parts(context.parts, context.assumptions.root_names)


def _inline(context: PassContext) -> list[tree.Node]:
    """Runs the rewrites that span declarations, and returns the declarations that changed."""
    references = References((node for _, node in context.nodes()), context.analysis)
    changed = stores.remove_dead_stores(context, references)
    changed += values.inline_constants(context, references)
    copies: dict[int, int] = {}
    for function in _movable_functions(context.parts):
        if (count := copies.get(id(function), 0)) < _MAX_COPIES:
            callers = calls.inline_expression(function, context, references)
            callers = callers or bodies.inline_body(function, context, references)
            copies |= {id(c): max(copies.get(id(c), 0), count + 1) for c in callers}
            changed += callers
    return changed


def _movable_functions(parts: Sequence[TopLevelPart]) -> list[tree.Function]:
    """The functions that come before all their calls, under the same default precision."""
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


def _finish(context: PassContext) -> None:
    """Runs the last rewrites, which would get in the way of the others if they ran earlier."""
    qualifiers.drop_defaults(context)
    qualifiers.drop_const(context)
    for function in context.functions():
        repeats.share_repeats(function, context)
        for block in blocks_in(function):
            grouping.group_declarations(block, context)
        variables.reuse_variables(function, context)
        for block in blocks_in(function):
            dead_code.remove_dead_code(block, context)
        dead_code.keep_a_return(function, context)
        assignments.shorten_assignments(function, context)
        sequences.join_statements(function, context)
        blocks.remove_braces(function)
    declarations.merge_members(context)
    declarations.merge_globals(context)
