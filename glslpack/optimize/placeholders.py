"""Gives each renameable declaration a name that no other has, and that no source can hold.

Rewrites can then move code anywhere without one name capturing another.
"""

import itertools
import re
from collections.abc import Set

from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree

# Both count as letters when tokens are joined.
VARIABLE_MARK, MEMBER_MARK = "µ", "ƒ"
PLACEHOLDER = re.compile(rf"{VARIABLE_MARK}\d+|{MEMBER_MARK}\w+")


def is_placeholder(name: str) -> bool:
    return name.startswith(VARIABLE_MARK)


class Placeholders:
    def __init__(self, reserved: Set[str]) -> None:
        """`reserved` holds the global and member names that something knows by their spelling."""
        self._reserved = reserved
        self._numbers = itertools.count()

    def fresh(self) -> str:
        return f"{VARIABLE_MARK}{next(self._numbers)}"

    def apply(self, root: tree.Node) -> None:
        for node in tree.walk(root):
            match node:
                case tree.Name() | tree.Declarator() | tree.Function() | tree.TypeName():
                    if node.symbol and node.name:
                        node.name = self._name(node.symbol)
                    elif isinstance(node, tree.Declarator):
                        node.name = self._member(node.name)
                case tree.Call(targets=[target]):
                    node.name = self._name(target)
                case tree.Field():
                    node.name = self._member(node.name)

    def _name(self, symbol: tree.Symbol) -> str:
        is_reserved = symbol.is_global and symbol.name in self._reserved
        if not (is_reserved or is_placeholder(symbol.name)):
            symbol.name = self.fresh()
        return symbol.name

    def _member(self, name: str) -> str:
        return name if name in self._reserved or is_swizzle(name) else MEMBER_MARK + name
