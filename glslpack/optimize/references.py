"""Where each global is named, kept up to date while the tree changes."""

from collections.abc import Iterable

from glslpack.optimize.editing import Path, swap
from glslpack.syntax import tree


class References:
    def __init__(self, roots: Iterable[tree.Node]) -> None:
        self._parents: dict[int, tree.Node | None] = {}
        self._nodes: dict[tree.Symbol, dict[int, tree.Node]] = {}
        for root in roots:
            self.add(root, None)

    def to(self, symbol: tree.Symbol) -> list[tree.Node]:
        """Its names or calls, those within another's arguments first."""
        return list(self._nodes.get(symbol, {}).values())

    def path(self, node: tree.Node) -> Path:
        """From its top-level declaration."""
        path = [node]
        while parent := self._parents[id(path[-1])]:
            path.append(parent)
        return path[::-1]

    def replace(self, old: tree.Node, new: tree.Node) -> None:
        parent = self._parents[id(old)]
        assert parent is not None
        swap(parent, old, new)
        self.remove(old)
        self.add(new, parent)

    def add(self, node: tree.Node, parent: tree.Node | None) -> None:
        self._parents[id(node)] = parent
        if node.CHILDREN:
            for child in tree.children(node):
                self.add(child, node)
        if symbol := _global_named(node):
            self._nodes.setdefault(symbol, {})[id(node)] = node

    def remove(self, root: tree.Node) -> None:
        for node in tree.walk(root):
            if symbol := _global_named(node):
                self._nodes[symbol].pop(id(node), None)


def _global_named(node: tree.Node) -> tree.Symbol | None:
    if type(node) is tree.Name:
        return node.symbol if node.symbol and node.symbol.is_global else None
    return node.targets[0] if type(node) is tree.Call and node.targets else None
