"""Matches a trace against the hosts' `[[uses]]`, to find where shaders are passed on.

A rule names the places of a call by *slots*, which `hosts.uses.UseRule` describes.
"""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.loading import TextLoader
from glslpack.application.trace import Trace
from glslpack.application.values import (
    Decisions,
    FileLiteral,
    ForeignCall,
    HostLiteral,
    Items,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    distribute,
    has_entry_point,
    holds_shader,
    leaves,
    literals_in,
    name_of,
    records_in,
    truth,
)
from glslpack.hosts.uses import UseRule

Rules = Sequence[tuple[str, UseRule]]
"""Pairs of a host's name and one of its rules."""
_Slots = Callable[[str], Value]


class Handover(NamedTuple):
    """A call or an object that takes shaders as the stages of one program."""

    stages: Sequence[tuple[str | None, Value]]
    site: Site
    decisions: Decisions
    host: str = ""
    """The host that compiles the shaders; empty unless they go straight to it."""
    call: ForeignCall | None = None
    rule: UseRule = UseRule()
    rule_host: str = ""
    """The host whose file has the rule."""
    program: Record | None = None
    """The object that stands for the program, if it is not the result of `call`."""
    defines: Sequence[Value] = ()
    """The objects whose properties become macros."""
    macros: Mapping[str, str] = {}
    features: Sequence[str] = ()
    declared: Sequence[tuple[str, str]] = ()
    """The name and the declaration of each uniform that the host may add."""

    @property
    def reason(self) -> str:
        return f"{self.site.place} gives it to {self.call.name}" if self.call else ""


def handovers(trace: Trace, rules: Rules, loader: TextLoader) -> Iterator[Handover]:
    """Yields the calls to hosts, then the objects with shaders, then the calls to other code."""
    others = []
    for call in trace.calls:
        matches = (
            _by_rule(call, *pair, trace, loader) for pair in rules if pair[1].is_for(call.name)
        )
        if handover := next(filter(None, matches), None):
            yield handover
        else:
            others.append(call)
    yield from _stage_by_stage(trace.calls, rules)
    for record, site, decisions in trace.objects:
        for host, rule in (pair for pair in rules if not (pair[1].calls or pair[1].built_in)):
            slots = slots_in({"this": record})
            if stages := _stages(rule, slots):
                found = Handover(stages, site, decisions, rule=rule, rule_host=host, program=record)
                yield found._replace(defines=[*filter(None, [slots(rule.defines)])])
    for call in others:
        values = call.arguments.fields.values()
        given = [part for v in values for part in (v.values if isinstance(v, Items) else [v])]
        if shaders := [(None, value) for value in given if _is_source(value)]:
            yield Handover(shaders, call.site, call.decisions)


def slots_of(call: ForeignCall) -> _Slots:
    """Returns a function that gives the value in a slot of this call, or None if it is empty."""
    roots = {"this": call.result, "owner": call.owner, "hook": call.patched}
    return slots_in({**call.arguments.fields, **roots})


def slots_in(roots: dict[str, Value]) -> _Slots:
    """Like `slots_of`, for slots that start with the keys of `roots`."""

    def value(slot: str) -> Value:
        for path in slot.split("|"):
            found: Value = Record(roots)
            for key in path.split("."):
                found = distribute(functools.partial(_field, key), found)
            if found is not None:
                return found
        return None

    return value


def _field(key: str, owner: Value) -> Value:
    if isinstance(owner, Items) and key.isdigit():
        return next(iter(owner.values[int(key) :]), None)
    holder = owner.find(key) if isinstance(owner, Record) else None
    return holder.fields[key] if holder else None


def _is_source(value: Value) -> bool:
    return any(literals_in(value))


def _stages(rule: UseRule, slots: _Slots) -> list[tuple[str | None, Value]]:
    given = ((stage, slots(slot)) for stage, slot in rule.stages.items())
    found: list[tuple[str | None, Value]] = [
        (stage, value) for stage, value in given if _is_source(value)
    ]
    return [pair for pair in found if not rule.takes_chunks or has_entry_point(pair[1])]


def _stored(
    rule: UseRule, slots: _Slots, store: Mapping[str, Value]
) -> Iterator[tuple[str, Value]]:
    """The stages that a call names, and that the application has put into the host's store."""
    for stage, suffixes in rule.store_suffixes.items():
        name = slots(rule.stages[stage]) if stage in rule.stages else None
        keys = [f"{name.known}{suffix}" for suffix in suffixes] if isinstance(name, Text) else []
        yield from [(stage, store[key]) for key in keys if _is_source(store.get(key))][:1]


def _by_rule(
    call: ForeignCall, host: str, rule: UseRule, trace: Trace, loader: TextLoader
) -> Handover | None:
    """Returns the handover that a call is under one rule, or None if the rule does not match."""
    slots = slots_of(call)
    stages = _stages(rule, _with_tags(slots, call, trace) if rule.takes_ids else slots)
    stages += _stored(rule, slots, trace.stores[rule.store]) if rule.store else ()
    is_met = all(_is_constant(slots(slot), name) for slot, name in rule.when.items())
    if not (is_met and (stages or call.patched) and _fits(call, rule, stages)):
        return None
    if rule.takes_paths:
        load = functools.partial(loader.file_at, site=call.site)
        stages = [(stage, distribute(load, value)) for stage, value in stages]
    if rule.skips_blank_line:
        stages = [(stage, _without_blank_line(value, call.site)) for stage, value in stages]
    defines: list[Value] = [*filter(None, [slots(rule.defines)])]
    if rule.defines and not defines and call.has_unknown_options:
        defines = [Unknown()]
    if patched := call.patched:
        stages = [
            (stage, _named(patched.fields[key], call)) for stage, key in rule.hook_stages.items()
        ]
        defines.append(slots(rule.hook_defines))
    is_final = call.patched or not rule.hook or slots(rule.hook) is None
    return Handover(
        stages,
        call.site,
        call.decisions,
        host if is_final else "",
        call,
        rule,
        host,
        defines=defines,
        macros=rule.macros.get(call.name, {}),
        features=[name for name, slot in rule.features.items() if truth(slots(slot)) is not False],
        declared=list(_declared(rule, trace)) if rule.declares else [],
    )


def _named(source: Value, call: ForeignCall) -> Value:
    """Returns a patched source. A host's own shader is given the name of the call."""
    text = strings.as_text(source, call.site)
    if not text.holds(HostLiteral):
        return source
    return Text(text.pieces, text.site, (text,), (call.site.file, (call.name,)))


def _fits(call: ForeignCall, rule: UseRule, stages: Sequence[tuple[object, Value]]) -> bool:
    """Whether a call has the rule's arguments, and so is not another library's namesake."""
    given = call.arguments.fields
    if any(_is_source(v) and all(v is not source for _, source in stages) for v in given.values()):
        return False
    by_position = [slot for slot in rule.stages.values() if slot.isdigit()]
    has_stage_constant = any(name_of(value).endswith("_SHADER") for value in given.values())
    is_lone = len(by_position) > 1 and not given.keys() >= {*by_position}
    return not (has_stage_constant and not all(map(_is_source, given.values()))) and not is_lone


def _is_constant(value: Value, name: str) -> bool:
    return any(name_of(leaf) == name for leaf in leaves(value))


def _with_tags(slots: _Slots, call: ForeignCall, trace: Trace) -> _Slots:
    """The slots, where an id stands for the text of the script tag that has it."""
    path = call.site.file.path
    page = trace.pages.get(path) or trace.modules[path]

    def value(slot: str) -> Value:
        given = slots(slot)
        element = isinstance(given, Text) and page.elements.get(given.known or "")
        if not element:
            return given
        written = (text for text in reversed(trace.texts) if not text.operands)
        return next((text for text in written if text.site == element.text.site), None)

    return value


def _without_blank_line(value: Value, site: Site) -> Value:
    text = strings.as_text(value, site)
    if text.holds(FileLiteral):
        return value
    rest = strings.remove(text, r"\A[ \t]*\n", site)
    return Text(rest.pieces, text.site, text.operands, text.name)


def _declared(rule: UseRule, trace: Trace) -> Iterator[tuple[str, str]]:
    """Yields the name and the declaration of each uniform that a rule's `declares` adds."""
    before, slot, after = re.split(r"[{}]", rule.declares, maxsplit=2)
    for call in (call for call in trace.calls if call.name in rule.calls):
        name = slots_of(call)(slot)
        if isinstance(name, Text) and name.known and name.known.isidentifier():
            yield name.known, before + name.known + after


def _stage_by_stage(calls: Sequence[ForeignCall], rules: Rules) -> Iterator[Handover]:
    """Yields the programs of APIs such as WebGL's, which attach shader objects to a program."""
    sources: dict[Value, list[Handover]] = {}
    programs: dict[Record, list[Record]] = {}
    for call, (host, rule) in (
        (c, pair) for c in calls for pair in rules if c.name in pair[1].calls
    ):
        slots = slots_of(call)
        named = call.arguments.fields.values() if rule.shader == "*" else [slots(rule.shader)]
        shaders = [leaf for value in named for leaf in records_in(value)]
        if rule.program and isinstance(program := slots(rule.program), Record):
            programs.setdefault(program, []).extend(shaders)
        if rule.source and holds_shader(source := slots(rule.source)):
            makers = [call, *(shader.made_by for shader in shaders if shader.made_by)]
            constants = (name_of(v) for maker in makers for v in maker.arguments.fields.values())
            stage, *others = {*filter(None, map(rule.stage_constants.get, constants))} or [None]
            stage = None if others else stage
            # Without a stage's constant, this may be another library's function of that name.
            if stage or rule.shader != "this":
                alone = Handover(
                    [(stage, source)], call.site, call.decisions, host, call, rule, host
                )
                sources.setdefault(shaders[0] if shaders else None, []).append(alone)
    for program, shaders in programs.items():
        if members := [
            sources[shader][-1] for shader in dict.fromkeys(shaders) if shader in sources
        ]:
            decisions = {key: value for part in members for key, value in part.decisions.items()}
            stages = [member.stages[0] for member in members]
            yield members[-1]._replace(stages=stages, decisions=decisions, program=program)
    attached = {shader for shaders in programs.values() for shader in shaders}
    for shader, given in sources.items():
        yield from given[:-1] if shader in attached else given
