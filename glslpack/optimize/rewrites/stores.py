"""Drops the assignments to global variables that nothing reads."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import sole_declarator
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.references import References
from glslpack.semantics.effects import root_variable
from glslpack.syntax import tree
from glslpack.syntax.paths import Path


def remove_dead_stores(context: PassContext, references: References) -> list[tree.Node]:
    """Replaces each unread assignment by its value, and returns the declarations that changed."""
    changed = []
    for _, node in context.nodes():
        symbol = (declarator := sole_declarator(node)) and context.symbol_of(declarator)
        if not (symbol and symbol.is_private and is_placeholder(symbol.name)):
            continue
        paths = [references.path(name) for name in references.to(symbol)]
        if all(stores := [_store_at(path, context) for path in paths]):
            for store in filter(None, stores):
                references.replace(store, store.value)
            changed += [path[0] for path in paths]
    return changed


def _store_at(path: Path, context: PassContext) -> tree.Assign | None:
    """The assignment, if the path ends at the target of one that is a whole statement."""
    start = max(at for at, node in enumerate(path) if not isinstance(node, tree.Expression))
    statement, store = path[start : start + 2]
    if not (isinstance(statement, tree.Evaluate) and isinstance(store, tree.Assign)):
        return None
    is_target = root_variable(store.target) is path[-1]
    return store if is_target and context.effects(store.target).is_pure else None
