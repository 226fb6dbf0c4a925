"""Symbols, and the side tables that hold what is known about the nodes of syntax trees."""

from dataclasses import dataclass
from typing import Any, TypeVar

from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.unit import Item

Value = bool | int | float
"""The value of a scalar constant."""

Folded = tuple[Any, ...]
"""Any constant's value: its components, column by column, or those of its elements or members."""

_Node = TypeVar("_Node", bound=tree.Node)


@dataclass(eq=False, slots=True)
class Symbol:
    """A declared variable, parameter, struct or function overload."""

    name: str
    kind: str
    """One of "variable", "parameter", "struct" and "function"."""
    type: Type | None
    """For a function, what it returns."""
    qualifiers: tuple[str, ...] = ()
    precision: str | None = None
    is_global: bool = False
    is_constant: bool = False
    value: Value | None = None
    """The value of a scalar constant, where it can be worked out."""
    folded: Folded | None = None
    """The value of a constant of any type, where `folding` can work it out."""
    parameters: tuple["Symbol", ...] = ()
    definition: tree.Function | None = None
    is_prototyped: bool = False


class Analysis:
    """The types and symbols of nodes. A tree holds none itself, so shaders can share it."""

    def __init__(self) -> None:
        self.trees: dict[Item, tree.Node] = {}
        """The tree of each item that was asked for, unless it does not parse."""
        # Nodes compare by structure, so the tables go by identity, and must keep their nodes alive.
        self._nodes: list[tree.Node] = []
        self._types: dict[int, Type | None] = {}
        self._symbols: dict[int, Symbol | None] = {}
        self._targets: dict[int, tuple[Symbol, ...]] = {}

    def type_of(self, node: tree.Node) -> Type | None:
        """The type of an expression; None if it is not known."""
        return self._types.get(id(node))

    def symbol_of(self, node: tree.Node) -> Symbol | None:
        """What a name or a type refers to, or what a declarator or a function declares."""
        return self._symbols.get(id(node))

    def targets_of(self, call: tree.Node) -> tuple[Symbol, ...]:
        """The user's struct or overloads that a call may reach: just one where types decide it."""
        return self._targets.get(id(call), ())

    def record(
        self,
        node: _Node,
        type: Type | None = None,
        symbol: Symbol | None = None,
        targets: tuple[Symbol, ...] = (),
    ) -> _Node:
        """Replace all that is known about a node, and return it."""
        key = id(node)
        self._nodes.append(node)
        self._types[key], self._symbols[key], self._targets[key] = type, symbol, targets
        return node

    def copy(self, old: tree.Node, new: _Node) -> _Node:
        """Give `new` what is known about `old`, and return it."""
        return self.record(new, self.type_of(old), self.symbol_of(old), self.targets_of(old))
