"""The types, words, functions and variables that WebGL gives a shader, from library.toml."""

import functools
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.types import Struct, Type, builtin_type
from glslpack.syntax.language import Version
from glslpack.syntax.tokens import NAME, PRECISIONS


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("library.toml").read_text("utf-8"))


def _entry(name: str) -> dict[str, str]:
    entry: dict[str, str] = _table()["functions"].get(name) or _table()["variables"].get(name, {})
    return entry


def description(name: str) -> str | None:
    """One line on what a built-in function or variable is."""
    return _entry(name).get("about")


def instances_of(type: str) -> list[str]:
    """The types that a generic one such as `genType` stands for. Any other stands for itself."""
    listed: str = _table()["generics"].get(type, type)
    return listed.split()


def availability(name: str) -> list[frozenset[str]]:
    """Where a built-in function, variable or type exists: sets such as {"100", "frag"}."""
    as_type = [key for key, words in _table()["types"].items() if name in words.split()]
    return [frozenset(key.split()) - {"all"} for key in _entry(name) or as_type if key != "about"]


class Library:
    """The built-ins of one version and stage, with some extensions enabled."""

    def __init__(
        self, version: Version, stage: str, extensions: frozenset[str], target: str = "webgl2"
    ) -> None:
        self.version, self.stage, self.extensions, self.target = version, stage, extensions, target
        self.facts = frozenset({"all", str(version.number), stage, target, *extensions})
        """The words of library.toml's keys that hold here."""
        self.types = self._words("types")
        self.qualifiers = self._words("qualifiers")
        self.keywords = self.types | self.qualifiers | self._words("reserved")
        """The words that the grammar takes for names, but that cannot be declared."""
        self.functions: Mapping[str, list[str]] = {
            name: [form.strip().replace("(", f" {name}(") for form in ";".join(rows).split(";")]
            for name, entry in _table()["functions"].items()
            if (rows := self._rows(entry))
        }
        """The generic forms of each function, such as "genType sin(genType angle)"."""
        self.variables: Mapping[str, Symbol] = {
            name: _variable(name, rows[-1])
            for name, entry in _table()["variables"].items()
            if (rows := self._rows(entry))
        }
        self.closed_functions = self.functions.keys() - self._words("redefinable")
        """The functions whose names no function of an ES 3.00 shader may have."""
        self._overloads: dict[str, dict[tuple[Type | None, ...], Symbol]] = {}

    def _rows(self, entry: dict[str, str]) -> list[str]:
        return [row for key, row in entry.items() if self.facts.issuperset(key.split())]

    def _words(self, section: str) -> frozenset[str]:
        return frozenset(" ".join(self._rows(_table()[section])).split())

    def overloads(self, name: str) -> Mapping[tuple[Type | None, ...], Symbol]:
        """Each overload of a function, by the types of its parameters."""
        if name not in self.functions:
            return {}
        if name not in self._overloads:
            found = (each for form in self.functions[name] for each in self._instances(form))
            self._overloads[name] = {tuple(p.type for p in s.parameters): s for s in found}
        return self._overloads[name]

    def overload(self, name: str, arguments: Sequence[Type | None]) -> Symbol | None:
        """The built-in function that takes exactly these types."""
        return self.overloads(name).get(tuple(arguments))

    def _instances(self, form: str) -> Iterator[Symbol]:
        """The overloads that a generic form stands for, less those with types that are not here."""
        generics = _table()["generics"]
        used = [word for word in NAME.findall(form) if word in generics]
        head, _, listed = form.rstrip(")").partition("(")
        result, name = head.split()
        for choice in (
            zip(*(generics[word].split() for word in used), strict=True) if used else [()]
        ):
            chosen = dict(zip(used, choice, strict=True))
            parameters = [
                Symbol(word.rstrip("?"), "parameter", _type(chosen.get(type, type)), (*qualifiers,))
                for *qualifiers, type, word in map(str.split, listed.split(","))
            ]
            is_optional = listed.endswith("?")
            counts = [len(parameters) - is_optional]
            counts += [len(parameters)] * (is_optional and self.stage == "frag")
            for count in counts if self.types.issuperset(choice) else ():
                type = _type(chosen.get(result, result))
                yield Symbol(name, "function", type, parameters=tuple(parameters[:count]))


library = functools.lru_cache(maxsize=64)(Library)


@functools.cache
def _type(text: str) -> Type | None:
    name, bracket, size = text.rstrip("]").partition("[")
    if members := _table()["structs"].get(name):
        pairs = map(str.split, members.split(","))
        return Type(name, struct=Struct({member: _type(type) for type, member in pairs}))
    type = builtin_type(name)
    return type._replace(sizes=(int(size) if size else None,)) if type and bracket else type


def _variable(name: str, declaration: str) -> Symbol:
    words, _, value = declaration.partition("=")
    *qualifiers, type = words.split()
    precision = next((word for word in qualifiers if word in PRECISIONS), None)
    symbol = Symbol(name, "variable", _type(type), tuple(qualifiers), precision, is_global=True)
    if value:
        symbol.is_constant, symbol.value = True, int(value)
    return symbol
