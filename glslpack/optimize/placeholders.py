"""Gives each renameable declaration a name that no other has, and that no source can hold.

Rewrites can then move code anywhere without one name capturing another.
"""

import itertools
import re
from collections.abc import Set

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree

# Both count as letters when tokens are joined.
VARIABLE_MARK, MEMBER_MARK = "µ", "ƒ"
PLACEHOLDER = re.compile(rf"{VARIABLE_MARK}\d+|{MEMBER_MARK}\w+")
_NAMED = (tree.Name, tree.Declarator, tree.Function, tree.TypeName)
_NAMELESS = {tree.Binary, tree.Literal}


def is_placeholder(name: str) -> bool:
    return name.startswith(VARIABLE_MARK)


class Placeholders:
    """Hands out unique names. The globals and members in `reserved` keep their own."""

    def __init__(self, reserved: Set[str], analysis: Analysis) -> None:
        self._reserved = reserved
        self._analysis = analysis
        self._numbers = itertools.count()

    def fresh(self) -> str:
        return f"{VARIABLE_MARK}{next(self._numbers)}"

    def apply(self, node: tree.Node) -> None:
        """Replaces the name in one node, if it has one that may change."""
        if type(node) in _NAMELESS:
            return
        if isinstance(node, _NAMED):
            symbol = self._analysis.symbol_of(node)
            if node.name and symbol and symbol.kind != "member":
                node.name = self._name(symbol)
            elif isinstance(node, tree.Declarator):
                node.name = self._member(node.name)
        elif isinstance(node, tree.Call):
            if len(targets := self._analysis.targets_of(node)) == 1:
                node.name = self._name(targets[0])
        elif isinstance(node, tree.Field):
            name, node.name = node.name, self._member(node.name)
            # Precisions of members are looked up by name.
            base = self._analysis.type_of(node.base)
            if base and base.struct and name in base.struct.members:
                base.struct.members[node.name] = base.struct.members[name]

    def _name(self, symbol: Symbol) -> str:
        is_reserved = symbol.is_global and symbol.name in self._reserved
        if not (is_reserved or is_placeholder(symbol.name)):
            symbol.name = self.fresh()
        return symbol.name

    def _member(self, name: str) -> str:
        return name if name in self._reserved or is_swizzle(name) else MEMBER_MARK + name
