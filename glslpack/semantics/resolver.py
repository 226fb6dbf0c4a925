"""Binds each name in a tree to its declaration, and gives each expression its type."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import VARIABLES, is_builtin_function, result_type
from glslpack.semantics.constants import constant_value, convert
from glslpack.semantics.folding import fold, fold_integer
from glslpack.semantics.layouts import has_layout
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.types import (
    BOOL,
    INT,
    Struct,
    Type,
    binary_type,
    builtin_type,
    field_type,
    literal_type,
)
from glslpack.syntax import tree
from glslpack.syntax.language import Version
from glslpack.syntax.parser import deep_recursion, parse, parse_declaration
from glslpack.syntax.tokens import PRECISIONS
from glslpack.syntax.unit import Item, TranslationUnit

# A scope maps a name to its symbol, or to its overloads.
_Scope = dict[str, list[Symbol]]
_NO_TARGETS: tuple[Symbol, ...] = ()


def default_precisions(version: Version, stage: str) -> dict[str, str]:
    if not version.es:
        return {}
    samplers = {"sampler2D": "lowp", "samplerCube": "lowp"}
    return samplers | (
        {"int": "mediump"} if stage == "frag" else {"int": "highp", "float": "highp"}
    )


def precision_family(type: Type | None) -> str | None:
    """The type whose `precision` statement covers this one."""
    if type is None or type.struct or type.scalar == "bool" or type.name == "void":
        return None
    return "int" if type.scalar == "uint" else type.scalar or type.name


def types_match(first: Type | None, second: Type | None) -> bool | None:
    """Whether two types are the same; None if that cannot be told."""
    if first is None or second is None:
        return None
    if (first.name, first.struct, len(first.sizes)) != (
        second.name,
        second.struct,
        len(second.sizes),
    ):
        return False
    return None if None in first.sizes or None in second.sizes else first.sizes == second.sizes


@deep_recursion()
def analyse(
    unit: TranslationUnit, wanted: Iterable[Item], resolver: "Resolver | None" = None
) -> Analysis:
    """Parse and resolve some items, reading only the headers of the functions that they call."""
    resolver = resolver or Resolver(unit.version, unit.stage)
    if not (whole := set(wanted)):
        return resolver.analysis
    names = {name for item in whole for name in item.declaration.names}
    needed = whole.union(reachable_items(unit, names, through_bodies=False), unit.precisions)
    texts = set()
    for item in sorted(needed, key=lambda each: (each.line, each.indent)):
        text = item.declaration.text if item in whole else item.outward_text
        if node := parse_declaration(text):
            # A declaration that stands twice needs two trees, to have two sets of symbols.
            node = parse(text)[0] if text in texts else node
            texts.add(text)
            resolver.resolve(node)
            if item in whole:
                resolver.analysis.trees[item] = node
    return resolver.analysis


class Resolver:
    """Fills an `Analysis` from top-level declarations, given in order.

    What it cannot work out is left as None.
    """

    def __init__(self, version: Version, stage: str) -> None:
        self._version = version
        self.analysis = Analysis()
        self.globals: _Scope = {}
        self._scopes = [self.globals]
        self._precisions = [default_precisions(version, stage)]

    def resolve(self, node: tree.Node) -> None:
        match node:
            case tree.Expression():
                self._expression(node)
            case tree.Variables():
                self._variables(node, "variable")
            case tree.Function():
                self._function(node)
            case tree.InterfaceBlock():
                self._interface_block(node)
            case tree.DefaultPrecision():
                self._precisions[-1] = self._precisions[-1] | {node.type_name: node.precision}
            case tree.Block():
                self._in_scope(node.statements)
            case tree.If():
                self._expression(node.condition)
                self._in_scope([node.then])
                self._in_scope([node.otherwise] if node.otherwise else [])
            case tree.For() | tree.While():
                self._in_scope(tree.children(node))
            case tree.Do():
                self._in_scope([node.body])
                self._expression(node.condition)
            case _:
                for child in tree.children(node):
                    self.resolve(child)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self._scopes.append({})
        self._precisions.append(self._precisions[-1])
        yield
        self._scopes.pop()
        self._precisions.pop()

    def _in_scope(self, nodes: Sequence[tree.Node]) -> None:
        with self._scope():
            for node in nodes:
                self.resolve(node)

    def _look_up(self, name: str) -> list[Symbol]:
        for scope in reversed(self._scopes):
            if name in scope:
                return scope[name]
        return []

    def _declare(self, symbol: Symbol, node: tree.Node) -> Symbol:
        self.analysis.record(node, symbol=symbol)
        symbol.is_global = len(self._scopes) == 1
        self._scopes[-1][symbol.name] = [symbol]
        return symbol

    def _precision(self, qualifiers: tuple[str, ...], type: Type | None) -> str | None:
        if not self._version.es:
            return None
        stated = next((word for word in qualifiers if word in PRECISIONS), None)
        return stated or self._precisions[-1].get(precision_family(type) or "")

    def _sized(self, type: Type | None, sizes: list[tree.Expression | None]) -> Type | None:
        if not sizes:
            return type
        for size in filter(None, sizes):
            self._expression(size)
        lengths = (fold_integer(size, self.analysis) for size in sizes)
        return type and type._replace(sizes=(*lengths, *type.sizes))

    def _type(self, node: tree.TypeName) -> Type | None:
        symbol = None
        if node.members is not None:
            defined = Type(node.name, struct=self._struct(node.members))
            symbol = self._declare(Symbol(node.name, "struct", defined), node)
        elif (found := self._look_up(node.name)) and found[0].kind == "struct":
            symbol = found[0]
        self.analysis.record(node, symbol=symbol)
        return self._sized(symbol.type if symbol else self._builtin_type(node.name), node.sizes)

    def _builtin_type(self, name: str) -> Type | None:
        return builtin_type(name)

    def _struct(self, members: list[tree.Variables]) -> Struct:
        struct = Struct()
        for member in members:
            base = self._type(member.type)
            for declarator in member.declarators:
                struct.members[declarator.name] = self._sized(base, declarator.sizes)
                struct.precisions[declarator.name] = self._precision(member.qualifiers, base)
        inner = (each for type in struct.members.values() if type for each in type.within())
        struct.held = frozenset(Type("struct", t.sizes) if t.struct else t for t in inner)
        return struct

    def _variables(self, node: tree.Variables, kind: str) -> list[Symbol]:
        base = self._type(node.type)
        precision = self._precision(node.qualifiers, base)
        symbols = []
        for declarator in node.declarators:
            type = self._sized(base, declarator.sizes)
            # A name is in scope only after its own initialiser.
            given = declarator.value and self._expression(declarator.value)
            if type and given and None in type.sizes:
                type = type._replace(sizes=given.sizes or type.sizes)
            symbol = Symbol(declarator.name, kind, type, node.qualifiers, precision)
            if kind == "variable" and "const" in node.qualifiers:
                symbol.is_constant = True
            # A specialisation constant gets its value from the application.
            if symbol.is_constant and not has_layout(node.qualifiers, "constant_id"):
                symbol.value = convert(constant_value(declarator.value, self.analysis), type)
                symbol.folded = fold(declarator.value, self.analysis)
            symbols.append(self._declare(symbol, declarator))
        return symbols or [Symbol("", kind, base, node.qualifiers, precision)]

    def _interface_block(self, node: tree.InterfaceBlock) -> None:
        struct = self._struct(node.members)
        struct.is_block = True
        if node.instance:
            type = self._sized(Type(node.name, struct=struct), node.instance.sizes)
            symbol = Symbol(node.instance.name, "variable", type, node.qualifiers)
            self._declare(symbol, node.instance)
            return
        # A buffer reference is a type, and its members are no globals.
        for member in () if has_layout(node.qualifiers, "buffer_reference") else node.members:
            for declarator in member.declarators:
                name = declarator.name
                type, precision = struct.members[name], struct.precisions[name]
                symbol = Symbol(name, "variable", type, node.qualifiers, precision)
                self._declare(symbol, declarator)

    def _function(self, node: tree.Function) -> None:
        result = self._type(node.type)
        precision = self._precision(node.qualifiers, result)
        with self._scope():
            parameters = tuple(self._variables(each, "parameter")[0] for each in node.parameters)
            new = Symbol(node.name, "function", result, node.qualifiers, precision, True)
            new.parameters = parameters
            symbol = self._declare_function(new, node)
            self.analysis.record(node, symbol=symbol)
            if node.body:
                symbol.parameters, symbol.definition = parameters, node
                self.resolve(node.body)

    def _declare_function(self, new: Symbol, node: tree.Function) -> Symbol:
        """Add an overload and return it; or return the one with the same parameters."""
        overloads = [each for each in self.globals.get(new.name, []) if each.kind == "function"]
        types = [parameter.type for parameter in new.parameters]
        if same := next((each for each in overloads if _accepts(each, types)), None):
            return same
        self.globals[new.name] = [*overloads, new]
        return new

    def _expression(self, node: tree.Expression) -> Type | None:
        symbol, targets = None, _NO_TARGETS
        if isinstance(node, tree.Name):
            symbol = found[0] if (found := self._look_up(node.name)) else None
            type = symbol.type if symbol else VARIABLES.get(node.name)
        elif isinstance(node, tree.Literal):
            type = literal_type(node.text)
        elif isinstance(node, tree.Binary):
            left, right = self._expression(node.left), self._expression(node.right)
            type = binary_type(node.operator, left, right)
        elif isinstance(node, tree.Call):
            type, targets = self._call(node)
        else:
            type = self._other_type(node)
        self.analysis.record(node, type, symbol, targets)
        return type

    def _other_type(self, node: tree.Expression) -> Type | None:
        operands = (each for each in tree.children(node) if isinstance(each, tree.Expression))
        first, *others = map(self._expression, operands)
        match node:
            case tree.Field():
                return field_type(first, node.name)
            case tree.Unary(operator="!"):
                return BOOL
            case tree.Assign() | tree.Unary():
                return first
            case tree.Index():
                return first and first.element()
            case tree.Ternary():
                return others[0] if others[0] == others[1] else None
            case tree.Length():
                return INT
        return None

    def _call(self, node: tree.Call) -> tuple[Type | None, tuple[Symbol, ...]]:
        """The type of a call, and its targets."""
        types = [self._expression(argument) for argument in node.arguments]
        found = self._look_up(node.name)
        if found and found[0].kind == "function":
            return self._choose_overload(node.name, found, types)
        made = self._sized(found[0].type if found else builtin_type(node.name), node.sizes)
        if made and made.sizes:
            made = made._replace(sizes=(len(types), *made.sizes[1:]))
        return made or self._builtin_result(node.name, types), tuple(found[:1])

    def _choose_overload(
        self, name: str, overloads: list[Symbol], types: list[Type | None]
    ) -> tuple[Type | None, tuple[Symbol, ...]]:
        verdicts = [(each, _accepts(each, types)) for each in overloads]
        if exact := [each for each, verdict in verdicts if verdict]:
            return exact[0].type, (exact[0],)
        targets = tuple(
            each
            for each, verdict in verdicts
            if verdict is None or (not self._version.es and _may_convert(each, types))
        )
        results = {each.type for each in targets}
        if is_builtin_function(name):
            results.add(self._builtin_result(name, types))
        return results.pop() if len(results) == 1 else None, targets

    def _builtin_result(self, name: str, types: list[Type | None]) -> Type | None:
        return result_type(name, types)


def _accepts(function: Symbol, types: Sequence[Type | None]) -> bool | None:
    if len(function.parameters) != len(types):
        return False
    pairs = zip(function.parameters, types, strict=True)
    verdicts = {types_match(parameter.type, type) for parameter, type in pairs}
    return False if False in verdicts else None if None in verdicts else True


def _may_convert(function: Symbol, types: Sequence[Type | None]) -> bool:
    """Whether desktop GLSL's implicit conversions, which keep the shape, might fit the call."""
    wanted = [parameter.type for parameter in function.parameters]
    return len(wanted) == len(types) and all(
        not (first and second) or (first.rows, first.columns) == (second.rows, second.columns)
        for first, second in zip(wanted, types, strict=True)
    )
