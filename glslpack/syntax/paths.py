"""Paths from the root of a tree to a node, which stand in for parent pointers."""

from collections.abc import Callable, Iterator, Sequence

from glslpack.syntax import tree

# A node's ancestors, outermost first, and last the node itself.
Path = Sequence[tree.Node]


def find_paths(root: tree.Node, is_wanted: Callable[[tree.Node], bool]) -> list[Path]:
    """The path to each wanted node, in source order."""
    paths: list[Path] = []
    trail: list[tree.Node] = []

    def visit(node: tree.Node) -> None:
        trail.append(node)
        if is_wanted(node):
            paths.append(trail.copy())
        if node.CHILDREN:
            for child in tree.children(node):
                visit(child)
        trail.pop()

    visit(root)
    return paths


def steps_up(path: Path) -> Iterator[tuple[tree.Node, tree.Node]]:
    """The (parent, child) pairs of a path, innermost first."""
    return zip(path[-2::-1], path[:0:-1], strict=True)
