"""Symbols, and the side tables that hold what is known about the nodes of syntax trees."""

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.qualifiers import of_kind

if TYPE_CHECKING:
    from glslpack.semantics.library import Library

Value = tuple[Any, ...]
"""A constant's value: its components column by column, or its elements' or members' values."""

_NO_STORAGE = frozenset(of_kind("precision", "invariance"))
_Node = TypeVar("_Node", bound=tree.Node)


@dataclass(eq=False, slots=True)
class Symbol:
    """One declaration of a name. A function's prototype and its definition have one each."""

    name: str
    kind: str
    """One of "variable", "parameter", "member", "struct", "block" and "function"."""
    type: Type | None
    """For a function, the return type. None if the type is not known."""
    qualifiers: tuple[str, ...] = ()
    precision: str | None = None
    parameters: tuple["Symbol", ...] = ()
    is_global: bool = False
    is_constant: bool = False
    value: Value | None = None
    """A constant's value, where it can be worked out."""
    foreign_type: Type | None = None
    """The type as it is written, if `type` is None, such as an extension's `float16_t`."""
    is_defined: bool = False
    """Whether this function has a body, here or in an earlier declaration."""
    is_prototyped: bool = False
    """Whether this function has a prototype, here or in an earlier declaration."""

    @property
    def is_output(self) -> bool:
        """Whether it is declared `out` or `inout`."""
        return "out" in self.qualifiers or "inout" in self.qualifiers

    @property
    def is_private(self) -> bool:
        """Whether it is a variable without a storage qualifier, which only this shader sees."""
        return self.kind == "variable" and _NO_STORAGE.issuperset(self.qualifiers)

    @property
    def signature(self) -> tuple[Any, ...]:
        """What all declarations of one overload share: its name, then its parameters' types."""
        return self.name, *(parameter.type for parameter in self.parameters)


class Analysis:
    """The types and symbols of nodes. A tree holds none itself, so shaders can share it."""

    def __init__(self, library: "Library") -> None:
        self.library = library
        self.declarations: dict[Symbol, tree.Node] = {}
        """The node that declares each symbol."""
        self.clashes: dict[Symbol, Symbol] = {}
        """For each redeclaration, the earlier symbol of the same name, scope and parameters."""
        self.hidden: dict[Symbol, Symbol] = {}
        """For each symbol that shadows another, the symbol in the outer scope."""
        self.meanings: dict[int, tuple[Symbol, ...]] = {}
        """The user's symbols that the name of a call or a type refers to, by the node's `id`."""
        # Nodes compare by structure, so the tables go by identity, and must keep their nodes alive.
        self._nodes: list[tree.Node] = []
        self._types: dict[int, Type | None] = {}
        self._symbols: dict[int, Symbol | None] = {}
        self._targets: dict[int, tuple[Symbol, ...]] = {}

    def type_of(self, node: tree.Node) -> Type | None:
        """The type of an expression or of a type's name; None if it is not known."""
        return self._types.get(id(node))

    def types(self) -> set[Type]:
        """The types that any of the nodes has."""
        return set(filter(None, self._types.values()))

    def symbol_of(self, node: tree.Node) -> Symbol | None:
        """The symbol that a node declares, or that a name refers to. None for a built-in."""
        return self._symbols.get(id(node))

    def variable_of(self, node: tree.Node) -> Symbol | None:
        """Like `symbol_of`, but it also gives the symbol of a built-in variable."""
        symbol = self._symbols.get(id(node))
        return symbol or (self.library.variable(node.name) if type(node) is tree.Name else None)

    def targets_of(self, call: tree.Node) -> tuple[Symbol, ...]:
        """The user's struct or overloads that a call may reach; one if the types decide it."""
        return self._targets.get(id(call), ())

    def record(
        self,
        node: _Node,
        type: Type | None = None,
        symbol: Symbol | None = None,
        targets: tuple[Symbol, ...] = (),
    ) -> _Node:
        """Sets a node's type, symbol and targets, replacing earlier ones. Returns the node."""
        key = id(node)
        self._nodes.append(node)
        if symbol or targets or key in self._types:
            self._symbols[key], self._targets[key] = symbol, targets
        self._types[key] = type
        return node

    def copy(self, old: tree.Node, new: _Node) -> _Node:
        """Gives `new` the type, symbol and targets of `old`. Returns `new`."""
        return self.record(new, self.type_of(old), self.symbol_of(old), self.targets_of(old))

    def fork(self) -> "Analysis":
        """A copy in which nodes can be recorded again, leaving this shared analysis unchanged."""
        fork = copy.copy(self)
        fork._nodes, fork._types = self._nodes.copy(), self._types.copy()
        fork._symbols, fork._targets = self._symbols.copy(), self._targets.copy()
        return fork
