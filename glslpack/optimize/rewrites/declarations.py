"""Merges declarations of one type."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import is_open_ended
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.constants import is_constant
from glslpack.syntax import tree

Kind = tuple[tuple[str, ...], str]


def kind_of(node: tree.Node) -> Kind | None:
    """A key that is equal for declarations that may be written as one."""
    if not isinstance(node, tree.Variables) or node.type.members is not None or node.type.sizes:
        return None
    if any(word.startswith("layout") for word in node.qualifiers):
        return None
    return node.qualifiers, node.type.name


def merge_neighbours(nodes: list[tree.Node]) -> list[tree.Node]:
    merged: list[tree.Node] = []
    for node in nodes:
        last = merged[-1] if merged else None
        if last and kind_of(node) and kind_of(node) == kind_of(last) and not is_open_ended(last):
            assert isinstance(node, tree.Variables) and isinstance(last, tree.Variables)
            last.declarators += node.declarators
        else:
            merged.append(node)
    return merged


def merge_members(context: PassContext) -> None:
    for _, node in context.nodes():
        holder = node.type if isinstance(node, tree.Variables) else node
        if isinstance(holder, tree.TypeName | tree.InterfaceBlock) and holder.members:
            merged = merge_neighbours(list(holder.members))
            holder.members = [member for member in merged if isinstance(member, tree.Variables)]


def merge_globals(context: PassContext) -> None:
    """Moves each declaration that names no other up into the last one of its kind.

    Uniforms keep their order, since some hosts set them by their position.
    """
    earlier: dict[Kind, tree.Variables] = {}
    last: tree.Node | None = None
    for part in context.parts:
        if not part.is_clear or part.condition:
            earlier, last = {}, None
            continue
        kept = []
        for node in part.nodes:
            kind = kind_of(node)
            first = earlier.get(kind) if kind else None
            if (
                first
                and isinstance(node, tree.Variables)
                and (first is last or _may_move(node, context))
                and not _must_end(first, context)
            ):
                first.declarators += node.declarators
                continue
            if isinstance(node, tree.DefaultPrecision):
                earlier = {}
            elif "uniform" in getattr(node, "qualifiers", ()):
                earlier = {key: n for key, n in earlier.items() if "uniform" not in n.qualifiers}
            if kind and isinstance(node, tree.Variables):
                earlier[kind] = node
            kept.append(last := node)
        part.nodes = kept


def _must_end(node: tree.Variables, context: PassContext) -> bool:
    """Whether a host looks for the name that ends a declaration together with its `;`."""
    name = node.declarators[-1].name
    return "uniform" in node.qualifiers and context.assumptions.is_searched_uniform(name)


def _may_move(node: tree.Variables, context: PassContext) -> bool:
    if context.hides_a_builtin:
        return False
    # Locations are handed out in the order of declaration, and hosts come to rely on that.
    if not {"const", "uniform"}.issuperset(node.qualifiers) or not builtin_type(node.type.name):
        return False
    inner = [child for declarator in node.declarators for child in tree.children(declarator)]
    names_nothing = not any(
        isinstance(part, tree.Name) or (isinstance(part, tree.Call) and context.targets_of(part))
        for child in inner
        for part in tree.walk(child)
    )
    return names_nothing and all(is_constant(child, context.analysis) for child in inner)
