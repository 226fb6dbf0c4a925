"""The built-ins of one profile, as types and symbols."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import builtin_type, builtins, table, words
from glslpack.semantics.profile import Profile
from glslpack.semantics.types import Struct, Type, numeric_type
from glslpack.syntax import qualifiers
from glslpack.syntax.cached import cached_property

Overloads = Mapping[tuple[Type | None, ...], Symbol]
"""The overloads of a function, by the types of their parameters."""


class Library:
    """The types, words, functions and variables that a profile has. Get one from `library`."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._meets = functools.cache(profile.meets)
        self.types = self._words("types")
        self.qualifiers = frozenset(
            word for word, condition in qualifiers.CONDITIONS.items() if self._meets(condition)
        )
        self.keywords = self.types | self.qualifiers | self._words("reserved")
        """The words that the grammar takes for names, but that cannot be declared."""
        self.redefinable = self._words("redefinable")
        """The built-in functions that a shader may overload although its version forbids that."""
        self._overloads: dict[str, Overloads] = {}

    def _words(self, section: str) -> frozenset[str]:
        listed = words(section).items()
        return frozenset(word for word, conditions in listed if any(map(self._meets, conditions)))

    def _declarations(self, *, of_variables: bool) -> Iterator[tuple[str, list[str]]]:
        for name, builtin in builtins().items():
            if (builtin.kind == "variable") == of_variables and (
                rows := [row for condition, row in builtin.rows if self._meets(condition)]
            ):
                yield name, rows

    @cached_property
    def functions(self) -> Mapping[str, list[str]]:
        """The generic forms of each function, such as "genType sin(genType angle)"."""
        return dict(self._declarations(of_variables=False))

    @cached_property
    def variables(self) -> Mapping[str, Symbol]:
        return {name: _variable(rows[-1]) for name, rows in self._declarations(of_variables=True)}

    def type(self, name: str) -> Type | None:
        """The built-in type of this name. Outside WebGL, that of any version will do."""
        if name in self.types:
            return _type(name)
        return None if self.profile.is_webgl else builtin_type(name)

    def variable(self, name: str) -> Symbol | None:
        """The built-in variable of this name. Outside WebGL, that of any version will do."""
        if name in self.variables or self.profile.is_webgl or name not in builtins():
            return self.variables.get(name)
        kind, rows, _ = builtins()[name]
        # Drop the value: another version's limit says nothing about this profile's.
        return _variable(rows[0][1].partition(" =")[0]) if kind == "variable" else None

    def forms(self, name: str) -> Iterator[list[str]]:
        """A function's generic signatures, each a list such as ["genType sin", "genType x"]."""
        return _forms(self.functions.get(name, ()), has_bias=self.profile.stage == "frag")

    def overloads(self, name: str) -> Overloads:
        """The overloads of a function that the profile has."""
        if name not in self.functions:
            return {}
        if name not in self._overloads:
            self._overloads[name] = {
                symbol.signature[1:]: symbol
                for form in self.forms(name)
                for symbol in _instances(form)
                if all(type and type.name in self.types for type in symbol.signature[1:])
            }
        return self._overloads[name]


library = functools.lru_cache(maxsize=64)(Library)


@functools.cache
def overloads_anywhere(name: str) -> Overloads:
    """The overloads of a built-in function in all versions and extensions."""
    forms = _forms((form for _, form in builtins()[name].rows), has_bias=True)
    symbols = (symbol for form in forms for symbol in _instances(form))
    return {symbol.signature[1:]: symbol for symbol in symbols}


def instances_of(type: str) -> list[str]:
    """The types that a generic type such as `genType` stands for. Any other type gives itself."""
    listed: str = table()["generics"].get(type, type)
    return listed.split()


def _forms(rows: Iterable[str], *, has_bias: bool) -> Iterator[list[str]]:
    for row in rows:
        head, _, listed = row.removesuffix(")").partition("(")
        declarations = [head, *filter(None, listed.removesuffix("?").split(", "))]
        # A last parameter with a `?` is the bias, which only a fragment shader may give.
        yield from [declarations[:-1]] if listed.endswith("?") else []
        if has_bias or not listed.endswith("?"):
            yield declarations


def _instances(declarations: Sequence[str]) -> Iterator[Symbol]:
    """The overloads that a generic form stands for."""
    choices = [instances_of(declaration.split()[-2]) for declaration in declarations]
    for index in range(max(map(len, choices))):
        function, *parameters = (
            _symbol(declaration, "parameter", types[index % len(types)])
            for declaration, types in zip(declarations, choices, strict=True)
        )
        yield Symbol(
            function.name, "function", function.type, (), function.precision, (*parameters,)
        )


@functools.cache
def _variable(declaration: str) -> Symbol:
    head, _, value = declaration.partition(" = ")
    symbol = _symbol(head, "variable", head.split()[-2])
    symbol.is_global, symbol.is_constant = True, "const" in symbol.qualifiers
    symbol.value = (int(value),) if value else None
    return symbol


def _symbol(declaration: str, kind: str, type_name: str) -> Symbol:
    """The symbol for a declaration such as "out highp float x[8]", with `type_name` as its type."""
    *stated, _, declarator = declaration.split()
    name, bracket, size = declarator.rstrip("]").partition("[")
    type = _type(type_name)._replace(sizes=(int(size) if size else None,) * bool(bracket))
    precision = next((word for word in stated if word in qualifiers.PRECISIONS), None)
    return Symbol(name, kind, type, tuple(stated), precision)


@functools.cache
def _type(name: str) -> Type:
    if members := table()["structs"].get(name):
        rows = (_symbol(row, "member", row.split()[-2]) for row in members.split(","))
        return Type(name, struct=Struct.of(rows))
    return numeric_type(name) or Type(name)
