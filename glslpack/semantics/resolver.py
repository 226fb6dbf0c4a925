"""Binds each name in a tree to its declaration, and gives each expression its type."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import is_builtin_function
from glslpack.semantics.constants import constant_integer, initial_value
from glslpack.semantics.layouts import has_layout
from glslpack.semantics.library import Library
from glslpack.semantics.overloads import Arguments, builtin_targets, takes_exactly, user_targets
from glslpack.semantics.types import BOOL, INT, Struct, Type, binary_type, field_type, literal_type
from glslpack.syntax import tree
from glslpack.syntax.language import Version
from glslpack.syntax.qualifiers import PRECISIONS

Scope = dict[str, tuple[Symbol, ...]]
"""Each name with its symbol, or with its overloads."""
Sizes = tuple[int | None, ...]


def default_precisions(version: Version, stage: str) -> dict[str, str]:
    """The precision of each type before any `precision` statement."""
    if not version.es:
        return {}
    numbers = {"int": "mediump"} if stage == "frag" else {"int": "highp", "float": "highp"}
    return {"sampler2D": "lowp", "samplerCube": "lowp", **numbers}


def precision_family(type: Type | None) -> str | None:
    """The type whose `precision` statement covers this one."""
    if type is None or type.struct or type.scalar == "bool" or type.name == "void":
        return None
    return "int" if type.scalar == "uint" else type.scalar or type.name


class Resolver:
    """Fills an `Analysis` from top-level declarations, given in order.

    It starts from some earlier globals and default precisions. It reports nothing: what it cannot
    work out is left as None.
    """

    def __init__(
        self,
        library: Library,
        visible: Mapping[str, tuple[Symbol, ...]] = {},
        precisions: Iterable[tuple[str, str]] = (),
    ) -> None:
        self._library, self._version = library, library.profile.version
        self.analysis = Analysis(library)
        self.globals: Scope = dict(visible)
        self.precisions = default_precisions(self._version, library.profile.stage)
        """The default precisions in the current scope."""
        self.precisions.update(precisions)
        self._scopes: tuple[Scope, ...] = (self.globals,)
        """The scopes that are open, innermost first."""

    def resolve(self, node: tree.Node) -> None:
        """Resolve a declaration, a statement or an expression in the current scope."""
        match node:
            case tree.Variables():
                self._variables(node, "variable")
            case tree.Evaluate(expression=value) | tree.Jump(value=value):
                if value:
                    self._expression(value)
            case tree.Expression():
                self._expression(node)
            case tree.Function():
                self._function(node)
            case tree.InterfaceBlock():
                self._interface_block(node)
            case tree.Requalify() if has_layout(node.qualifiers, "buffer_reference"):
                for name in node.names:
                    self._reference(name.name, name)
            case tree.DefaultPrecision():
                self.precisions = self.precisions | {node.type_name: node.precision}
            case tree.Block():
                self._in_scope(node.statements)
            case tree.If():
                self._expression(node.condition)
                self._in_scope([node.then])
                self._in_scope([node.otherwise] if node.otherwise else [])
            case tree.For() | tree.While():
                # The body of a loop has the scope of its header.
                *header, body = tree.children(node)
                self._in_scope(header + (body.statements if type(body) is tree.Block else [body]))
            case tree.Do():
                self._in_scope([node.body])
                self._expression(node.condition)
            case _:
                for child in tree.children(node):
                    self.resolve(child)

    def _in_scope(self, nodes: Sequence[tree.Node]) -> None:
        outer = self._scopes, self.precisions
        self._scopes = ({}, *self._scopes)
        for node in nodes:
            self.resolve(node)
        self._scopes, self.precisions = outer

    def _look_up(self, name: str) -> tuple[Symbol, ...]:
        for scope in self._scopes:
            if name in scope:
                return scope[name]
        return ()

    def _declare(self, symbol: Symbol, node: tree.Node) -> Symbol:
        self.analysis.declarations[symbol] = self.analysis.record(node, symbol=symbol)
        # A parameter comes into scope only with its function's body, and a member never.
        if symbol.kind in ("variable", "struct", "block"):
            self._enter(symbol)
        return symbol

    def _enter(self, symbol: Symbol) -> None:
        """Adds a symbol to the innermost scope, and notes any that it redeclares or shadows."""
        scope = self._scopes[0]
        symbol.is_global = scope is self.globals
        if symbol.name and symbol.name not in self._library.types:
            if symbol.name in scope:
                self.analysis.clashes[symbol] = scope[symbol.name][0]
            elif outer := self._look_up(symbol.name):
                self.analysis.hidden[symbol] = outer[0]
            scope[symbol.name] = (symbol,)

    def _precision(self, qualifiers: tuple[str, ...], type: Type | None) -> str | None:
        if not self._version.es:
            return None
        for word in qualifiers:
            if word in PRECISIONS:
                return word
        return self.precisions.get(precision_family(type) or "")

    def _sized(self, type: Type | None, sizes: list[tree.Expression | None]) -> Type | None:
        if not sizes:
            return type
        for size in filter(None, sizes):
            self._expression(size)
        lengths = (constant_integer(size, self.analysis) for size in sizes)
        return type and type._replace(sizes=(*lengths, *type.sizes))

    def _type(self, node: tree.TypeName) -> Type | None:
        symbol, meanings = None, self._look_up(node.name)
        if node.members is not None:
            defined = Type(node.name, struct=self._struct(node.members))
            symbol = self._declare(Symbol(node.name, "struct", defined), node)
        elif meanings:
            self.analysis.meanings[id(node)] = meanings
            symbol = meanings[0] if meanings[0].kind == "struct" else None
        base = symbol.type if symbol else None if meanings else self._library.type(node.name)
        type = self._sized(base, node.sizes)
        self.analysis.record(node, type, symbol)
        return type

    def _struct(self, rows: list[tree.Variables]) -> Struct:
        members = [member for row in rows for member in self._variables(row, "member")]
        first: dict[str, Symbol] = {}
        for member in members:
            if first.setdefault(member.name, member) is not member:
                self.analysis.clashes[member] = first[member.name]
        return Struct.of(member for member in members if member.name)

    def _variables(self, node: tree.Variables, kind: str) -> list[Symbol]:
        """Declares a statement's variables. Without a declarator, it gives one nameless symbol."""
        base, symbols = self._type(node.type), []
        precision = self._precision(node.qualifiers, base)
        for declarator in node.declarators:
            type = self._sized(base, declarator.sizes)
            # A name is in scope only after its own initialiser.
            if declarator.value:
                self._expression(declarator.value)
            if type and declarator.value and None in type.sizes:
                type = type._replace(sizes=self._sizes_from(declarator.value, type.sizes))
            symbol = Symbol(declarator.name, kind, type, node.qualifiers, precision)
            if type is None:
                sizes = (*declarator.sizes, *node.type.sizes)
                lengths = tuple(constant_integer(size, self.analysis) for size in sizes)
                symbol.foreign_type = Type(node.type.name, lengths)
            symbol.is_constant = kind == "variable" and "const" in node.qualifiers
            # A specialisation constant gets its value from the application.
            if symbol.is_constant and not has_layout(node.qualifiers, "constant_id"):
                symbol.value = initial_value(declarator.value, type, self.analysis)
            symbols.append(self._declare(symbol, declarator))
        symbols = symbols or [Symbol("", kind, base, node.qualifiers, precision)]
        self.analysis.record(node, symbol=symbols[0])
        return symbols

    def _sizes_from(self, value: tree.Expression, written: Sizes) -> Sizes:
        """The sizes of an array, taken from its resolved initialiser where they are left out."""
        if written and isinstance(value, tree.InitializerList):
            return len(value.items), *self._sizes_from(value.items[0], written[1:])
        given = self.analysis.type_of(value)
        return given.sizes if given and given.sizes else written

    def _interface_block(self, node: tree.InterfaceBlock) -> None:
        if is_reference := has_layout(node.qualifiers, "buffer_reference"):
            struct = self._reference(node.name, node)
        else:
            self._declare(Symbol(node.name, "block", None), node)
            struct = Struct(kind="block")
        defined = self._struct(node.members)
        struct.members, struct.held = defined.members, defined.held
        if node.instance:
            type = self._sized(Type(node.name, struct=struct), node.instance.sizes)
            symbol = Symbol(node.instance.name, "variable", type, node.qualifiers)
            self._declare(symbol, node.instance)
        elif not is_reference:
            for member in (m for row in node.members for m in self._members_of(row)):
                member.kind, member.qualifiers = "variable", node.qualifiers
                self._enter(member)

    def _members_of(self, row: tree.Variables) -> Iterator[Symbol]:
        return filter(None, map(self.analysis.symbol_of, row.declarators))

    def _reference(self, name: str, node: tree.Node) -> Struct:
        """Declare a `buffer_reference` block as a type, which its own members may have."""
        struct = Struct(kind="reference")
        self._declare(Symbol(name, "struct", Type(name, struct=struct)), node)
        return struct

    def _function(self, node: tree.Function) -> None:
        result = self._type(node.type)
        precision = self._precision(node.qualifiers, result)
        outer = self._scopes, self.precisions
        self._scopes = ({}, *self._scopes)
        parameters = tuple([self._variables(row, "parameter")[0] for row in node.parameters])
        symbol = Symbol(node.name, "function", result, node.qualifiers, precision, parameters)
        symbol.is_defined, symbol.is_prototyped = bool(node.body), not node.body
        self._add_overload(self._declare(symbol, node))
        # The body has the scope of the parameters.
        if node.body:
            for parameter in parameters:
                self._enter(parameter)
            for statement in node.body.statements:
                self.resolve(statement)
        self._scopes, self.precisions = outer

    def _add_overload(self, new: Symbol) -> None:
        """Add a function to the globals, in place of any with the same parameters."""
        new.is_global, earlier = True, self.globals.get(new.name, ())
        if earlier and earlier[0].kind != "function":
            self.analysis.clashes[new], earlier = earlier[0], ()
        same = next((old for old in earlier if takes_exactly(old, new.signature[1:])), None)
        if same:
            self.analysis.clashes[new] = same
            new.is_defined |= same.is_defined
            new.is_prototyped |= same.is_prototyped
        others = tuple(new if old is same else old for old in earlier)
        self.globals[new.name] = others if same else (*others, new)

    def _expression(self, node: tree.Expression) -> Type | None:
        return _TYPERS.get(type(node), Resolver._operation)(self, node)

    def _name(self, node: tree.Name) -> Type | None:
        meanings = self._look_up(node.name)
        meant = meanings[0] if meanings else self._library.variable(node.name)
        type = meant.type if meant else None
        if type and type.struct:
            type = self._completed(type)
        self.analysis.record(node, type, meant if meanings else None)
        return type

    def _literal(self, node: tree.Literal) -> Type | None:
        self.analysis.record(node, type := literal_type(node.text))
        return type

    def _binary(self, node: tree.Binary) -> Type | None:
        type = binary_type(node.operator, self._expression(node.left), self._expression(node.right))
        self.analysis.record(node, type)
        return type

    def _assign(self, node: tree.Assign) -> Type | None:
        type = self._expression(node.target)
        self._expression(node.value)
        self.analysis.record(node, type)
        return type

    def _field(self, node: tree.Field) -> Type | None:
        type = self._completed(field_type(self._expression(node.base), node.name))
        self.analysis.record(node, type)
        return type

    def _operation(self, node: tree.Expression) -> Type | None:
        operands = [child for child in tree.children(node) if isinstance(child, tree.Expression)]
        first, *others = map(self._expression, operands)
        type = None
        match node:
            case tree.Unary(operator="!"):
                type = BOOL
            case tree.Unary():
                type = first
            case tree.Index():
                type = first and first.element()
            case tree.Ternary() if others[0] == others[1]:
                type = others[0]
            case tree.Length():
                type = INT
        self.analysis.record(node, type)
        return type

    def _completed(self, type: Type | None) -> Type | None:
        """The type, with a forward-declared `buffer_reference` replaced by its definition."""
        if type and type.is_reference:
            defined = next((symbol.type for symbol in self.globals.get(type.name, ())), None)
            return type._replace(struct=defined.struct) if defined else type
        return type

    def _call(self, node: tree.Call) -> Type | None:
        name, arguments = node.name, [*map(self._expression, node.arguments)]
        if meanings := self._look_up(name):
            self.analysis.meanings[id(node)] = meanings
        if meanings and meanings[0].kind == "function":
            targets = tuple(user_targets(meanings, arguments, self._version))
            type = self._result(name, arguments, targets)
        else:
            made = meanings[0].type if meanings else self._library.type(name)
            type = self._sized(made, node.sizes) or self._result(name, arguments, ())
            targets = meanings[:1]
            if made and type and type.sizes:
                type = type._replace(sizes=(len(arguments), *type.sizes[1:]))
        self.analysis.record(node, type, None, targets)
        return type

    def _result(self, name: str, arguments: Arguments, own: Sequence[Symbol]) -> Type | None:
        """A call's return type, if all the overloads that it may reach agree on it."""
        reached = [*own]
        if is_builtin_function(name) and not (own and takes_exactly(own[0], arguments)):
            reached += builtin_targets(name, arguments, self._library)
        is_certain = len(reached) == 1 or len({target.type for target in reached}) == 1
        return reached[0].type if is_certain else None


_TYPERS: dict[type, Callable[[Resolver, Any], Type | None]] = {
    tree.Name: Resolver._name,
    tree.Literal: Resolver._literal,
    tree.Binary: Resolver._binary,
    tree.Call: Resolver._call,
    tree.Assign: Resolver._assign,
    tree.Field: Resolver._field,
}
