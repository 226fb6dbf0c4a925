"""Indexes that lead from a node back up its tree, and from a global to its uses."""

import itertools
from collections.abc import Iterable, Mapping

from glslpack.optimize.editing import swap
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.syntax import tree
from glslpack.syntax.paths import Path


def path_to(node: tree.Node, parents: Mapping[int, tree.Node | None]) -> Path:
    """The path from a root to a node, given each node's parent by `id`. Empty if it is cut off."""
    path = [node]
    while id(path[-1]) in parents:
        if (parent := parents[id(path[-1])]) is None:
            return path[::-1]
        path.append(parent)
    return []


class References:
    """An index of where each global is named, kept up to date while the tree changes."""

    def __init__(self, roots: Iterable[tree.Node], analysis: Analysis) -> None:
        self._analysis = analysis
        self._parents: dict[int, tree.Node | None] = {}
        self._positions: dict[int, int] = {}
        """The index of each argument in its call, so that a very long call is not searched."""
        self._nodes: dict[Symbol, dict[int, tree.Node]] = {}
        for root in roots:
            self.add(root, None)

    def to(self, symbol: Symbol) -> list[tree.Node]:
        """The names or calls that refer to a symbol, a call's arguments before the call."""
        return list(self._nodes.get(symbol, {}).values())

    def path(self, node: tree.Node) -> Path:
        """The path to a node from its top-level declaration."""
        return path_to(node, self._parents)

    def replace(self, old: tree.Node, new: tree.Node) -> None:
        parent = self._parents[id(old)]
        assert parent is not None
        position = self._positions.pop(id(old), None)
        if position is None or type(parent) is not tree.Call:
            swap(parent, old, new)
        else:
            assert isinstance(new, tree.Expression)
            parent.arguments[position], self._positions[id(new)] = new, position
        self.remove(old)
        self.add(new, parent)

    def add(self, node: tree.Node, parent: tree.Node | None) -> None:
        self._parents[id(node)] = parent
        if node.CHILDREN:
            for child in tree.children(node):
                self.add(child, node)
            if type(node) is tree.Call:
                self._positions.update(zip(map(id, node.arguments), itertools.count()))
        if symbol := self._global_named(node):
            self._nodes.setdefault(symbol, {})[id(node)] = node

    def remove(self, root: tree.Node) -> None:
        for node in tree.walk(root):
            if symbol := self._global_named(node):
                self._nodes[symbol].pop(id(node), None)

    def _global_named(self, node: tree.Node) -> Symbol | None:
        if type(node) is tree.Name:
            symbol = self._analysis.symbol_of(node)
            return symbol if symbol and symbol.is_global else None
        targets = self._analysis.targets_of(node) if type(node) is tree.Call else ()
        return targets[0] if targets else None
