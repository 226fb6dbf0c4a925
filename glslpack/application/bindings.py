"""Finds the uniforms and attributes that the application's code names, and their values."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from glslpack.application.handovers import Handover, slots_in, slots_of
from glslpack.application.loading import TextLoader
from glslpack.application.trace import Trace
from glslpack.application.uniform_values import UniformValueReader
from glslpack.application.use import Binding
from glslpack.application.values import (
    ForeignCall,
    Items,
    Record,
    Site,
    Text,
    Value,
    leaves,
    records_in,
)
from glslpack.diagnostics import Span
from glslpack.hosts.uses import BindingRule, InputRules
from glslpack.source.embedded import Region

_NAME = re.compile(r"[A-Za-z_]\w*(?=$|[.\[])")


class Inputs(NamedTuple):
    """The uniforms, attributes and geometry that the code gives one program."""

    bindings: tuple[Binding, ...] = ()
    table: BindingRule | None = None
    """The rule of the program's table of uniforms, if that is fully known and sets them all."""
    geometry: str = ""


class BindingFinder:
    """Finds the `Inputs` of the programs in one trace, by the hosts' binding rules."""

    def __init__(
        self, trace: Trace, rules_of: Callable[[str], InputRules], loader: TextLoader
    ) -> None:
        self._trace, self._rules_of, self._loader = trace, rules_of, loader
        self._calls: dict[str, list[ForeignCall]] = {}
        for call in trace.calls:
            self._calls.setdefault(call.name, []).append(call)

    def inputs(self, handover: Handover) -> Inputs:
        if not (handover.call or handover.program):
            return Inputs()
        rules = self._rules_of(handover.host or handover.rule_host)
        if not (own := handover.call):
            # The values' types depend on the library that takes the object, which is not known.
            untyped = (b._replace(type="") for b in self._of_object(handover.program, rules))
            return Inputs(_merged(untyped))
        meshes = [
            c.arguments.fields
            for c in self._named(rules.meshes)
            if _is_one_of(c.arguments.fields.get("1"), [own.result])
        ]
        shapes = [leaf for fields in meshes for leaf in records_in(fields.get("0"))]
        objects = [handover.program or own.result, *shapes]
        found = list(self._of_object(own.patched, rules)) if own.patched else []
        whole = None
        for rule in rules.bindings.values():
            given = (
                c for c in self._named(rule.calls) if _is_one_of(slots_of(c)(rule.program), objects)
            )
            for call in given if rule.program else [own] * (own.name in rule.calls):
                table = slots_of(call)(rule.table) if rule.table else None
                reader = UniformValueReader(rules, rule.color_names, self._loader)
                if rule.table:
                    found += _of_table(table, rule, reader)
                else:
                    found += self._of_call(call, rule, reader)
                if rule.sets_all and isinstance(table, Record) and not table.is_open:
                    whole = rule
        kinds = (rules.geometries.get(shape.made_by.name) for shape in shapes if shape.made_by)
        return Inputs(_merged(found), whole, next(filter(None, kinds), ""))

    def _named(self, names: Iterable[str]) -> Iterator[ForeignCall]:
        return (call for name in names for call in self._calls.get(name, ()))

    def _of_object(self, shader: Record | None, rules: InputRules) -> Iterator[Binding]:
        """The uniforms of an object with shaders."""
        for rule in (rule for rule in rules.bindings.values() if not rule.calls):
            table = slots_in({"this": shader})(rule.table)
            reader = UniformValueReader(rules, rule.color_names, self._loader)
            yield from _of_table(table, rule, reader)

    def _of_call(
        self, call: ForeignCall, rule: BindingRule, reader: UniformValueReader
    ) -> Iterator[Binding]:
        """Yields the bindings of a call about one name, and of the setters that take its result."""
        given = slots_of(call)(rule.name)
        if not (isinstance(given, Text) and given.site):
            return
        if not (name := _NAME.match(given.known or "")):
            return
        first = given.pieces[0]
        site = Site(first.file, first.origin) if isinstance(first, Region) else given.site
        places = tuple(filter(None, [_span(site, name[0])]))
        binding = Binding(rule.kind, name[0], places, may_be_longer=rule.may_be_longer)
        key, value = given.known or "", slots_of(call)(rule.value) if rule.value else None
        is_whole = key == name[0]
        typed = binding._replace(type=reader.type_of(value)) if is_whole else binding
        yield reader.with_value(typed, key, [value])
        for setter in self._named(rule.setters):
            location = setter.arguments.fields.get("0")
            values = [*setter.arguments.fields.values()][1:]
            if _is_one_of(location, [call.result]) and location is next(leaves(location)):
                type = rule.setters[setter.name]
                # A matrix comes after the flag that would transpose it.
                value = values[-1] if values and (len(values) == 1 or "mat" in type) else None
                typed = binding._replace(type=type, is_exact=True) if is_whole else binding
                yield reader.with_value(typed, key, [Items(values) if value is None else value])


def _of_table(table: Value, rule: BindingRule, reader: UniformValueReader) -> Iterator[Binding]:
    """Yields a binding for each name that the code sets, or looks up, in a table of uniforms."""
    for record in records_in(table):
        for key, sites in record.sites.items():
            is_set = key in record.fields or bool(record.made_by)
            if (is_set or not record.is_open) and (name := _NAME.match(key)):
                places = tuple(filter(None, (_span(site, name[0]) for site in sites)))
                values = _values_of(record.fields.get(key), rule.inner)
                type = reader.type_of(values[0]) if key == name[0] else ""
                binding = Binding(rule.kind, name[0], places, is_set, type)
                yield reader.with_value(binding, key, values)


def _values_of(entry: Value, key: str) -> list[Value]:
    """Returns the first and the last value of `entry[key]`. A constructor may give the first."""
    if not key:
        return [entry]
    if not isinstance(entry := next(leaves(entry)), Record):
        return [None]
    given = entry.made_by.arguments.fields if entry.made_by else {}
    last = entry.fields.get(key)
    return [given.get("0", entry.first_values.get(key, last)), last]


def _is_one_of(value: Value, objects: Sequence[Record]) -> bool:
    return any(leaf is record for leaf in leaves(value) for record in objects)


def _span(site: Site, name: str) -> Span | None:
    """The span of a name within some code; None if the code computes the name."""
    word = re.search(rf"\b{name}\b", site.text)
    if not word:
        return None
    start = site.extent[0]
    return Site(site.file, (start + word.start(), start + word.end())).span


def _merged(bindings: Iterable[Binding]) -> tuple[Binding, ...]:
    """One binding for each name and type, with all its places and its first value."""
    merged: dict[tuple[str, str, str], Binding] = {}
    for binding in bindings:
        first = merged.setdefault(key := (binding.kind, binding.name, binding.type), binding)
        merged[key] = first._replace(
            places=tuple(dict.fromkeys([*first.places, *binding.places])),
            is_set=first.is_set or binding.is_set,
            value=first.value or binding.value,
            members=tuple(dict.fromkeys([*first.members, *binding.members])),
            settings=first.settings if first.value else binding.settings,
            is_canvas_size=first.is_canvas_size or binding.is_canvas_size,
        )
    return tuple(binding for binding in merged.values() if binding.places)
