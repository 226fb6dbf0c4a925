"""Makes the varyings that no stage reads into plain globals, which the rewrites then remove."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from glslpack.optimize.parts import TopLevelPart
from glslpack.syntax import tree
from glslpack.syntax.qualifiers import PRECISIONS


def make_private(parts: Sequence[TopLevelPart], varyings: Set[str]) -> None:
    """Takes the storage qualifiers from the named variables, in trees that are not yet resolved."""
    # A second declaration, such as `invariant name;`, could need the variable as it is.
    restating = (part for part in parts if part.is_root and not _declares_variables(part))
    names = set(varyings).difference(*(part.names for part in restating))
    for part in parts:
        if part.is_clear and not names.isdisjoint(part.provided_names):
            part.nodes = [new for node in part.nodes for new in _split(node, names)]


def _declares_variables(part: TopLevelPart) -> bool:
    return part.is_clear and all(isinstance(node, tree.Variables) for node in part.nodes)


def _split(node: tree.Node, names: Set[str]) -> Iterator[tree.Node]:
    if not isinstance(node, tree.Variables) or node.type.members is not None:
        yield node
        return
    precision = tuple(word for word in node.qualifiers if word in PRECISIONS)
    for declarator in node.declarators:
        is_unread = declarator.name in names and all([*declarator.sizes, *node.type.sizes])
        qualifiers = precision if is_unread else node.qualifiers
        type = tree.clone(node.type)
        yield replace(node, qualifiers=qualifiers, type=type, declarators=[declarator])
