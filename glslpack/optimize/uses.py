"""What a resolved part provides and uses, overload by overload."""

from collections import Counter
from collections.abc import Iterator, Set

from glslpack.optimize.outlining import OUTSIDE_QUALIFIERS
from glslpack.optimize.parts import Key, Part
from glslpack.semantics.constants import is_constructor
from glslpack.syntax import tree
from glslpack.syntax.tokens import NAME


def refine_uses(part: Part, doubtful: Set[str], variables: Set[str]) -> None:
    """`doubtful` holds macros and names of uncertain type, and `variables` the global ones."""
    functions = [node for node in part.nodes if isinstance(node, tree.Function)]
    if part.is_clear:
        part.uses = {key for node in part.nodes for key in keys_used(node)}
        part.is_root = any(map(is_root, part.nodes))
    elif part.code and not part.is_root:
        part.uses = _opaque_uses(part, doubtful, variables)
    part.provides.update(key for node in functions for key in keys_declared(node))
    part.uses.update(node.name for node in functions if is_stray_prototype(node))


def is_stray_prototype(node: tree.Node) -> bool:
    """Types that are not known keep a prototype from meeting its definition."""
    return isinstance(node, tree.Function) and not (node.symbol and node.symbol.definition)


def keys_used(root: tree.Node) -> Iterator[Key]:
    if isinstance(root, tree.Function) and is_stray_prototype(root):
        yield root.name
    for node in tree.walk(root):
        if isinstance(node, tree.Name | tree.TypeName):
            if node.symbol and node.symbol.is_global:
                yield node.name
        elif isinstance(node, tree.Call):
            for target in node.targets:
                yield target if target.kind == "function" else node.name


def keys_declared(root: tree.Node) -> Iterator[Key]:
    if isinstance(root, tree.Function) and root.symbol:
        yield from (root.name, root.symbol)
    elif isinstance(root, tree.Variables):
        yield from (each.name for each in root.declarators)
        yield from (each.name for each in tree.find(root, tree.TypeName) if each.members)


def is_interface(node: tree.Node) -> bool:
    """Whether the host or another stage can see what this declares."""
    if not isinstance(node, tree.Variables):
        return isinstance(node, tree.InterfaceBlock | tree.Requalify)
    return any(word.partition("(")[0] in OUTSIDE_QUALIFIERS for word in node.qualifiers)


def is_root(node: tree.Node) -> bool:
    if isinstance(node, tree.Function):
        return False
    return not isinstance(node, tree.Variables) or is_interface(node) or _may_act(node)


def _may_act(root: tree.Node) -> bool:
    return any(
        isinstance(node, tree.Assign)
        or (isinstance(node, tree.Unary) and node.operator in ("++", "--"))
        or (isinstance(node, tree.Call) and node.targets and not is_constructor(node))
        for node in tree.walk(root)
    )


def _opaque_uses(part: Part, doubtful: Set[str], variables: Set[str]) -> set[Key]:
    """Every name, except those of functions whose every call has certain argument types."""
    mentions = Counter(NAME.findall(part.code))
    mentions.subtract(part.provides)
    uses: set[Key] = {name for directive in part.directives for name in directive.names}
    for node in part.nodes:
        for call in tree.find(node, tree.Call) if _types_are_certain(node, part, variables) else ():
            if call.targets and not (is_constructor(call) or _mentions_any(call, doubtful)):
                uses.update(call.targets)
                mentions[call.name] -= 1
    return uses | set(+mentions)


def _mentions_any(root: tree.Node, names: Set[str]) -> bool:
    return any(getattr(node, "name", None) in names for node in tree.walk(root))


def _types_are_certain(root: tree.Node, part: Part, variables: Set[str]) -> bool:
    """All branches were read as one, so a name must have one type in all of them."""
    if not part.directives:
        return True
    declarators = tree.find(root, tree.Declarator)
    types = {(each.name, each.symbol and each.symbol.type) for each in declarators}
    names = {name for name, _ in types}
    return len(types) == len(names) and names.isdisjoint(variables)
