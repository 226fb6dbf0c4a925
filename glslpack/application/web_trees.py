"""Syntax trees in Pyodide, which cannot load tree-sitter's wheels.

The engine's `trees.ts` keeps each tree in web-tree-sitter, and a node is fetched when it is asked
for. Copying a whole tree would cost as much as parsing it, and most of it is never looked at.
"""

import importlib
import json
from typing import Protocol

_ENGINE_MODULE = "glslpack_trees"

_Row = tuple[int, str, int, int, int]
"""A node's id, type, start, end and number of named children."""

_decode = json.JSONDecoder().raw_decode


class _EngineTree(Protocol):
    """`Tree` of `trees.ts`. Each text is JSON: a list of rows."""

    def root(self) -> str: ...

    def children(self, node: int, /) -> str: ...

    def field(self, node: int, name: str, /) -> str: ...

    def broken(self, node: int, /) -> bool: ...

    def free(self) -> None: ...


class _Owner:
    """Holds a tree for its nodes, and frees it when the last of them is collected.

    JavaScript's collector would not: it does not count WebAssembly's memory, and cannot run
    finalisers while Python is running.
    """

    def __init__(self, tree: _EngineTree) -> None:
        # Pyodide makes a new proxy at each look-up of a method.
        self.children, self.field, self.broken = tree.children, tree.field, tree.broken
        self._free = tree.free

    def __del__(self) -> None:
        self._free()

    def nodes(self, rows: str) -> list["WebNode"]:
        return [WebNode(self, row) for row in _decode(rows)[0]]


class WebNode:
    """A `trees.Node` of web-tree-sitter. Like native ones, two for the same node are equal."""

    __slots__ = ("_children", "_id", "_owner", "end_byte", "start_byte", "type")

    def __init__(self, owner: _Owner, row: _Row) -> None:
        self._owner = owner
        self._id, self.type, self.start_byte, self.end_byte, count = row
        self._children: list[WebNode] | None = None if count else []

    @property
    def has_error(self) -> bool:
        return self._owner.broken(self._id)

    @property
    def named_children(self) -> list["WebNode"]:
        if self._children is None:
            self._children = self._owner.nodes(self._owner.children(self._id))
        return self._children

    def child_by_field_name(self, name: str, /) -> "WebNode | None":
        found = self._owner.nodes(self._owner.field(self._id, name))
        return found[0] if found else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WebNode) and self._id == other._id

    def __hash__(self) -> int:
        return self._id


def parse(text: str, grammar: str) -> WebNode:
    """The root of an ASCII text's tree."""
    tree: _EngineTree = importlib.import_module(_ENGINE_MODULE).parse(text, grammar)
    return _Owner(tree).nodes(tree.root())[0]
