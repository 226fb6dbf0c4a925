"""What a name can stand for, and how that is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import builtin_type, builtins
from glslpack.semantics.library import Library
from glslpack.semantics.types import field_type
from glslpack.source.embedded import UNKNOWN_NAME
from glslpack.syntax import tree
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import Directive
from glslpack.syntax.unit import UnitItem

_MAX_VALUE_LENGTH = 200


class Site(NamedTuple):
    """A declaration in a bundle: a node of an item, or a `#define`."""

    line: int
    item: UnitItem | None
    node: tree.Node | Directive


@dataclass(eq=False)
class Definition:
    """A variable, parameter, function overload, struct, member, block or macro."""

    name: str
    kind: str
    head: str
    """Its declaration, up to the parameters."""
    parameters: tuple[str, ...] | None = None
    value: str = ""
    symbol: Symbol | None = None
    sites: list[Site] = field(default_factory=list)
    """Its prototypes and its definition. A built-in has none."""
    scope: Extent | None = None
    """For a local, the range of its item in which it is visible."""
    about: str = ""

    @property
    def signature(self) -> str:
        listed = "" if self.parameters is None else f"({', '.join(self.parameters)})"
        sign = " " if self.kind == "macro" else " = "
        value = self.value[:_MAX_VALUE_LENGTH] + "..." * (len(self.value) > _MAX_VALUE_LENGTH)
        return self.head + listed + (sign + value if value else "")

    @property
    def is_global(self) -> bool:
        return self.scope is None and self.kind != "member"


class Occurrence(NamedTuple):
    """A name in a file. It has several definitions if the code does not settle which it means."""

    span: Span
    name: str
    definitions: tuple[Definition, ...]


def of_symbol(symbol: Symbol, name: str) -> Definition:
    """The definition of a symbol that is spelt `name` in the source."""
    head, parameters = _declaration(symbol, name), None
    if symbol.kind == "function":
        parameters = tuple(_declaration(param, param.name) for param in symbol.parameters)
    elif symbol.kind == "struct":
        head = f"struct {name}"
    elif symbol.kind == "block":
        head = name
    return Definition(name, symbol.kind, head, parameters, _value(symbol), symbol)


def of_macro(define: Directive, line: int) -> Definition | None:
    """The macro that a directive on a line of the bundle defines, if it defines one."""
    if not (macro := define.macro):
        return None
    head, value = f"#define {macro.name}", " ".join(macro.text.split()).replace(UNKNOWN_NAME, "?")
    sites = [Site(line, None, define)]
    return Definition(macro.name, "macro", head, macro.parameters, value, sites=sites)


def of_builtin(name: str, library: Library) -> tuple[Definition, ...]:
    """A built-in variable, or each generic form of a built-in function."""
    variable = library.variables.get(name)
    definitions = [of_symbol(variable, name)] if variable else []
    for head, *parameters in library.forms(name):
        definitions.append(Definition(name, "function", head, tuple(parameters)))
    for definition in definitions:
        definition.about = builtins()[name].description
    return tuple(definitions)


def of_constructor(name: str) -> list[Definition]:
    """The ways to make a vector from its components, in order."""
    if not ((type := builtin_type(name)) and type.is_vector):
        return []

    def splits(letters: str) -> Iterator[tuple[str, ...]]:
        for end in range(1, len(letters) + 1):
            first = f"{field_type(type, letters[:end])} {letters[:end]}"
            rests = splits(letters[end:]) if letters[end:] else [()]
            yield from ((first, *rest) for rest in rests)

    forms = [*splits("xyzw"[: type.rows]), (f"{field_type(type, 'x')} all",)]
    return [Definition(name, "function", name, form) for form in forms]


def _declaration(symbol: Symbol, name: str) -> str:
    return " ".join(
        [*symbol.qualifiers, str(symbol.type or symbol.foreign_type or "?"), name]
    ).strip()


def _value(symbol: Symbol) -> str:
    """A constant's value, if it can be worked out."""
    components = symbol.value
    if not (symbol.type and symbol.type.is_basic and components):
        return ""
    listed = ", ".join(map(_literal, components))
    return listed if symbol.type.is_scalar else f"{symbol.type}({listed})"


def _literal(value: object) -> str:
    return repr(float(f"{value:.7g}")) if isinstance(value, float) else str(value).lower()
