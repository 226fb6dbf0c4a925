"""`Trace`: what the evaluator saw the application do with GLSL."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.application.scopes import Scope
from glslpack.application.terms import Module
from glslpack.application.values import (
    Closure,
    Decisions,
    ForeignCall,
    GlslLiteral,
    Record,
    Site,
    Text,
    Value,
    holds_shader,
    texts_in,
)
from glslpack.hosts.tables import UserHosts, all_uses, load_input_rules


class ShaderObject(NamedTuple):
    """An object with GLSL among its properties."""

    record: Record
    site: Site
    decisions: Decisions


class ReplaceCall(NamedTuple):
    """A call of `replace`: the string that it looks for, and the string that it looks in."""

    text: Text
    within: Text | None
    is_found: bool


@dataclass
class Trace:
    """The evaluator's record. Its first fields come from the hosts, and say what to record."""

    call_names: Set[str]
    """The functions and classes that any host's rules name."""
    table_names: Set[str]
    """The tables in which some host looks for chunks."""
    property_names: Set[str]
    """The properties that hold uniforms or hooks. A function that names one is worth reading."""
    table_keys: Set[str] = frozenset()
    """The properties that lead from what a library makes to its table of uniforms."""
    kept_arguments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For some calls, the properties of the result that hold their arguments."""
    stores: Mapping[str, dict[str, Value]] = field(default_factory=dict)
    """The tables in which some host looks for whole shaders, with what is put into each."""

    texts: dict[Text, None] = field(default_factory=dict)
    """Each string that may be GLSL, in the order in which they were made."""
    replacements: list[ReplaceCall] = field(default_factory=list)
    sought: dict[str, set[str]] = field(default_factory=dict)
    """The texts that the code looks for in GLSL, by the real path of the file that holds it."""
    bundled: set[GlslLiteral] = field(default_factory=set)
    """The GLSL that the code passes through glslpack's own API."""
    irreplaceable: set[Site | None] = field(default_factory=set)
    """The expressions whose strings the code inspects, or that may differ from call to call."""
    calls: list[ForeignCall] = field(default_factory=list)
    objects: list[ShaderObject] = field(default_factory=list)
    chunks: dict[str, list[Text]] = field(default_factory=dict)
    """The known strings that are put into the tables of chunks, by name."""
    shader_names: dict[Module, set[str]] = field(default_factory=dict)
    """The names that hold or make GLSL. A function that mentions one is worth reading."""
    closures: list[Closure] = field(default_factory=list)
    """The functions that were made, whether or not anything calls them."""
    templates: set[Site] = field(default_factory=set)
    """The string literals that were evaluated."""
    modules: dict[str, Module] = field(default_factory=dict)
    """The files that were read, by their real paths."""
    imports: dict[str, set[str]] = field(default_factory=dict)
    """The files from which each file imported a value, by real paths."""
    pages: dict[str, Module] = field(default_factory=dict)
    """The page that loads a file, by that file's real path."""
    unfinished: dict[str, str] = field(default_factory=dict)
    """Why a file was not read to its end, by its real path."""

    @classmethod
    def for_hosts(cls, hosts: UserHosts) -> "Trace":
        """Returns an empty trace that records what any host's rules name."""
        rules = all_uses(hosts)
        inputs = [load_input_rules(name, hosts) for name in dict(rules)]
        bindings = [binding for each in inputs for binding in each.bindings.values()]
        calls = [(*rule.calls, *rule.built_in) for _, rule in rules]
        calls += [(*rule.calls, *rule.setters) for rule in bindings]
        slots = [rule.hook for _, rule in rules] + [rule.table for rule in bindings if rule.inner]
        return cls(
            set().union(*calls),
            {rule.chunks for _, rule in rules if rule.chunks},
            {slot.rpartition(".")[2] for slot in slots if slot},
            {key for rule in bindings if rule.inner for key in re.split(r"[.|]", rule.table)},
            {name: each.mesh_properties for each in inputs for name in each.meshes},
            {rule.store: {} for _, rule in rules if rule.store},
        )

    def note_value(self, value: Value) -> None:
        for text in texts_in(value):
            if text.literals:
                self.texts.setdefault(text)

    def note_name(self, name: str, value: Value, scope: Scope) -> None:
        """Adds a variable or a property to `shader_names`, if its value holds or makes GLSL."""
        makes_one = isinstance(value, Closure) and value.function.may_hold_glsl
        if makes_one or holds_shader(value, levels=0 if scope.parent else 2):
            self.shader_names_for(scope).add(name)

    def shader_names_for(self, scope: Scope) -> set[str]:
        """The `shader_names` for a scope. Classic scripts share those of their page."""
        module = scope.page if scope.page and scope.module.is_classic else scope.module
        return self.shader_names.setdefault(module, set())

    def note_object(self, record: Record, site: Site, decisions: Decisions) -> None:
        if holds_shader(record, levels=1):
            self.objects.append(ShaderObject(record, site, decisions))

    def note_entry(self, table: str, key: str | None, value: Value) -> None:
        """Records an assignment to a host's table, such as `ShaderChunk.fog = text`."""
        if table in self.stores and key:
            self.stores[table][key] = value
        if table in self.table_names and key and isinstance(value, Text) and value.known:
            self.chunks.setdefault(key, []).append(value)
