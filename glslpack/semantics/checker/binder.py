"""The resolver, with WebGL's exact built-ins and scopes."""

from itertools import pairwise

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.library import Library
from glslpack.semantics.resolver import Resolver
from glslpack.semantics.types import Struct, Type
from glslpack.syntax import tree
from glslpack.syntax.tokens import TOKEN, names_in


class Binder(Resolver):
    """A resolver that also keeps what only the checks need.

    A type's name has its type, and members, blocks and nameless parameters have symbols.
    """

    def __init__(self, library: Library) -> None:
        super().__init__(library.version, library.stage)
        self.library = library
        self.places: dict[Symbol, tree.Node] = {}
        """The node that declares each symbol."""
        self.clashes: dict[Symbol, Symbol] = {}
        """For each symbol, an earlier one of the same name, scope and parameters."""
        self._meanings: dict[int, list[Symbol]] = {}
        self._bodies: set[int] = set()

    @property
    def precisions(self) -> dict[str, str]:
        """The default precisions at the top level."""
        return self._precisions[0]

    def types_in(self, text: str) -> frozenset[str]:
        """The names in the next declaration that are types."""
        names = names_in(text)
        structs = (name for name in names if any(s.kind == "struct" for s in self._look_up(name)))
        own = (
            (b for a, b in pairwise(TOKEN.findall(text)) if a == "struct")
            if "struct" in names
            else ()
        )
        return (names & self.library.types).union(
            structs, names.intersection(own) - self.library.keywords
        )

    def meanings(self, node: tree.Call | tree.TypeName) -> list[Symbol]:
        """What the user has declared under this node's name, where it stands."""
        return self._meanings.get(id(node), [])

    def resolve(self, node: tree.Node) -> None:
        # The body of a function or a loop has the scope of its header.
        if isinstance(node, tree.Function | tree.For | tree.While):
            self._bodies.add(id(node.body))
        if isinstance(node, tree.Block) and id(node) in self._bodies:
            for statement in node.statements:
                self.resolve(statement)
        else:
            super().resolve(node)

    def _look_up(self, name: str) -> list[Symbol]:
        builtin = self.library.variables.get(name)
        return super()._look_up(name) or ([builtin] if builtin else [])

    def _declare(self, symbol: Symbol, node: tree.Node) -> Symbol:
        self.places[symbol] = node
        self.analysis.record(node, symbol=symbol)
        # A parameter comes into scope only with its function's body.
        if symbol.kind != "parameter":
            self._enter(symbol)
        return symbol

    def _enter(self, symbol: Symbol) -> None:
        if symbol.name and symbol.name not in self.library.types:
            if earlier := self._scopes[-1].get(symbol.name):
                self.clashes[symbol] = earlier[0]
            super()._declare(symbol, self.places[symbol])

    def _type(self, node: tree.TypeName) -> Type | None:
        found = self._meanings[id(node)] = self._look_up(node.name)
        type = super()._type(node)
        if not (self.analysis.symbol_of(node) or (node.name in self.library.types and not found)):
            type = None
        self.analysis.record(node, type, self.analysis.symbol_of(node))
        return type

    def _struct(self, members: list[tree.Variables]) -> Struct:
        struct = super()._struct(members)
        seen: dict[str, Symbol] = {}
        for row in members:
            for each in row.declarators:
                type, precision = struct.members[each.name], struct.precisions[each.name]
                symbol = Symbol(each.name, "member", type, row.qualifiers, precision)
                self.analysis.record(each, symbol=symbol)
                self.places[symbol] = each
                if seen.setdefault(each.name, symbol) is not symbol:
                    self.clashes[symbol] = seen[each.name]
        return struct

    def _variables(self, node: tree.Variables, kind: str) -> list[Symbol]:
        symbols = super()._variables(node, kind)
        self.analysis.record(node, symbol=symbols[0])
        return symbols

    def _interface_block(self, node: tree.InterfaceBlock) -> None:
        self._declare(Symbol(node.name, "block", None), node)
        super()._interface_block(node)

    def _declare_function(self, new: Symbol, node: tree.Function) -> Symbol:
        for parameter in new.parameters if node.body else ():
            self._enter(parameter)
        # Shaders share the symbols of earlier declarations, so a prototype's is never changed.
        self.places[new], new.is_prototyped = node, node.body is None
        if (earlier := super()._declare_function(new, node)) is new:
            return new
        self.clashes[new], new.definition = earlier, earlier.definition
        new.is_prototyped |= earlier.is_prototyped
        self.globals[new.name] = [new if s is earlier else s for s in self.globals[new.name]]
        return new

    def _function(self, node: tree.Function) -> None:
        earlier = self.globals.get(node.name)
        super()._function(node)
        if earlier and earlier[0].kind != "function" and (new := self.analysis.symbol_of(node)):
            self.clashes[new] = earlier[0]

    def _call(self, node: tree.Call) -> tuple[Type | None, tuple[Symbol, ...]]:
        self._meanings[id(node)] = self._look_up(node.name)
        return super()._call(node)

    def _builtin_result(self, name: str, types: list[Type | None]) -> Type | None:
        overload = self.library.overload(name, types)
        return overload.type if overload else None
