"""Finds the uniforms and attributes that the application's code names, and their values."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.handovers import Handover, slots_of
from glslpack.application.loading import TextLoader
from glslpack.application.trace import Trace
from glslpack.application.use import Binding
from glslpack.application.values import ForeignCall, Items, Record, Site, Text, Value, leaves
from glslpack.diagnostics import Span
from glslpack.hosts.uses import BindingRule, Seam
from glslpack.source.embedded import Region

_NAME = re.compile(r"[A-Za-z_]\w*(?=$|[.\[])")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
_TYPED_ARRAY = re.compile(r"(?:Float|Int|Uint)\d+Array")


class Inputs(NamedTuple):
    """What the code gives one program."""

    bindings: tuple[Binding, ...] = ()
    table: BindingRule | None = None
    """The rule for a table of uniforms that is known in full, and beyond which none is set."""
    geometry: str = ""


class BindingFinder:
    """Reads one trace."""

    def __init__(self, trace: Trace, seam_of: Callable[[str], Seam], loader: TextLoader) -> None:
        self._trace, self._seam_of, self._loader = trace, seam_of, loader
        self._calls: dict[str, list[ForeignCall]] = {}
        for call in trace.calls:
            self._calls.setdefault(call.name, []).append(call)

    def inputs(self, handover: Handover) -> Inputs:
        if not (own := handover.call):
            return Inputs()
        seam = self._seam_of(handover.host or handover.rule_host)
        meshes = [
            c.arguments.fields
            for c in self._named(seam.meshes)
            if _is_one_of(c.arguments.fields.get("1"), [own.result])
        ]
        shapes = [
            leaf
            for fields in meshes
            for leaf in leaves(fields.get("0"))
            if isinstance(leaf, Record)
        ]
        objects = [handover.program or own.result, *shapes]
        found: list[Binding] = []
        whole = None
        for rule in seam.bindings.values():
            given = (
                c for c in self._named(rule.calls) if _is_one_of(slots_of(c)(rule.program), objects)
            )
            for call in given if rule.program else [own] * (own.name in rule.calls):
                table = slots_of(call)(rule.table) if rule.table else None
                found += (
                    self._of_table(table, rule, seam)
                    if rule.table
                    else self._of_call(call, rule, seam)
                )
                if rule.sets_all and isinstance(table, Record) and not table.is_open:
                    whole = rule
        kinds = (seam.geometries.get(shape.made_by.name) for shape in shapes if shape.made_by)
        return Inputs(_merged(found), whole, next(filter(None, kinds), ""))

    def _named(self, names: Iterable[str]) -> Iterator[ForeignCall]:
        return (call for name in names for call in self._calls.get(name, ()))

    def _of_table(self, table: Value, rule: BindingRule, seam: Seam) -> Iterator[Binding]:
        for record in (leaf for leaf in leaves(table) if isinstance(leaf, Record)):
            for key, sites in record.sites.items():
                is_set = key in record.fields or bool(record.made_by)
                if (is_set or not record.is_open) and (name := _NAME.match(key)):
                    places = tuple(filter(None, (_span(site, name[0]) for site in sites)))
                    binding = Binding(rule.kind, name[0], places, is_set)
                    value = (
                        self._inner(record.fields.get(key), rule.inner) if key == name[0] else None
                    )
                    yield self._with_value(binding, value, seam, next(iter(sites)))

    def _inner(self, entry: Value, key: str) -> Value:
        """An entry's first value. A class such as three.js's Uniform takes it as its argument."""
        entry = next(leaves(entry))
        if not (key and isinstance(entry, Record)):
            return None if key else entry
        given = entry.made_by.arguments.fields.get("0") if entry.made_by else None
        return entry.first_values.get(key, entry.fields.get(key, given))

    def _of_call(self, call: ForeignCall, rule: BindingRule, seam: Seam) -> Iterator[Binding]:
        given = slots_of(call)(rule.name)
        if not (
            isinstance(given, Text) and given.site and (name := _NAME.match(given.known or ""))
        ):
            return
        first = given.pieces[0]
        site = Site(first.file, first.origin) if isinstance(first, Region) else given.site
        places = tuple(filter(None, [_span(site, name[0])]))
        binding = Binding(rule.kind, name[0], places)
        if name[0] != given.known:
            yield binding
            return
        yield self._with_value(
            binding, slots_of(call)(rule.value) if rule.value else None, seam, site
        )
        for setter in self._named(rule.setters):
            location, values = (
                setter.arguments.fields.get("0"),
                [*setter.arguments.fields.values()][1:],
            )
            if _is_one_of(location, [call.result]) and location is next(leaves(location)):
                value = values[0] if len(values) == 1 else Items(values)
                typed = self._with_value(binding, value, seam, site)
                yield typed._replace(type=rule.setters[setter.name], is_exact=True)

    def _with_value(self, binding: Binding, value: Value, seam: Seam, site: Site) -> Binding:
        value = next(leaves(value))
        made = value.made_by if isinstance(value, Record) else None
        given = [next(leaves(v)) for v in made.arguments.fields.values()] if made else []
        if made and _TYPED_ARRAY.fullmatch(made.name) and given and isinstance(given[0], Items):
            value = given[0]
        if isinstance(value, int | float):
            return binding._replace(type="float", value=_numbers([value], site))
        if isinstance(value, Items) and value.is_known:
            is_flat = all(isinstance(item, int | float) for item in value.values)
            kind = f"[{len(value.values)}]" if is_flat and value.values else ""
            return binding._replace(type=kind, value=_numbers(value.values, site))
        if not made:
            return binding
        kind = seam.value_types.get(made.name, "")
        if kind == "color":
            return binding._replace(type="vec3", value=_colour(given, site))
        paths = (self._loader.locate(v, made.site.file.path) for v in given)
        picture = next(
            (p for p in paths if p and os.path.splitext(p)[1].lower() in _PICTURE_SUFFIXES), ""
        )
        if picture:
            return binding._replace(type="sampler2D", value=picture)
        return binding._replace(type=kind, value=_numbers(given, site) if "vec" in kind else "")


def _is_one_of(value: Value, objects: Sequence[Record]) -> bool:
    return any(leaf is record for leaf in leaves(value) for record in objects)


def _span(site: Site, name: str) -> Span | None:
    """Where a name is spelt in some code, by the real path; None if it is worked out."""
    word = re.search(rf"\b{name}\b", site.text)
    if not word:
        return None
    start = site.extent[0]
    return site.file.span((start + word.start(), start + word.end()))._replace(file=site.file.path)


def _numbers(values: Sequence[Value], site: Site) -> str:
    first = [next(leaves(value)) for value in values]
    if not all(isinstance(value, int | float) for value in first):
        return ""
    return ",".join((strings.as_text(value, site).known or "").lower() for value in first)


def _colour(given: Sequence[Value], site: Site) -> str:
    """`#rrggbb` or a CSS name for a colour in sRGB, and else three numbers."""
    first, *rest = given or [0xFFFFFF]
    if isinstance(first, Text):
        return first.known or ""
    if isinstance(first, int | float) and not rest:
        return f"#{int(first) & 0xFFFFFF:06x}"
    return _numbers(given, site)


def _merged(bindings: Iterable[Binding]) -> tuple[Binding, ...]:
    """One binding for each name and type, with all its places and its first value."""
    merged: dict[tuple[str, str, str], Binding] = {}
    for binding in bindings:
        first = merged.setdefault(key := (binding.kind, binding.name, binding.type), binding)
        merged[key] = first._replace(
            places=tuple(dict.fromkeys([*first.places, *binding.places])),
            is_set=first.is_set or binding.is_set,
            value=first.value or binding.value,
        )
    return tuple(binding for binding in merged.values() if binding.places)
