"""Puts the value of a global constant where it is used, if that is shorter."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import References, is_plain, sole_declarator
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.rewrites.values import is_worth_copying
from glslpack.semantics.constants import is_constant
from glslpack.semantics.effects import is_written
from glslpack.syntax import tree


def inline_constants(context: PassContext, references: References) -> list[tree.Node]:
    """Inline the constants that are worth it, and return the declarations that changed."""
    changed = []
    for part, node in context.nodes():
        declarator = sole_declarator(node)
        if part.condition or not (declarator and is_placeholder(declarator.name)):
            continue
        symbol, value = context.symbol_of(declarator), declarator.value
        if not (
            symbol and value and is_plain(symbol.type) and is_constant(value, context.analysis)
        ):
            continue
        uses = references.to(symbol)
        if not is_worth_copying(value, len(uses), context):
            continue
        found = [references.path(use) for use in uses]
        if any(
            is_written(path, context.analysis) or not context.can_substitute(value, symbol, path)
            for path in found
        ):
            continue
        for path in found:
            references.replace(path[-1], context.clone(value))
            changed.append(path[0])
        references.remove(node)
    return changed
