"""The functions and methods of JavaScript and Python that build strings and constants."""

import decimal
import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.operators import number
from glslpack.application.terms import PATTERN
from glslpack.application.values import (
    UNKNOWN,
    Items,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    distribute,
    literals_in,
    texts_in,
    truth,
)

CONSTANTS = {
    ("Math", "PI"): math.pi, ("Math", "E"): math.e, ("Math", "SQRT2"): math.sqrt(2),
    ("math", "pi"): math.pi, ("math", "e"): math.e, ("math", "tau"): math.tau,
}  # fmt: skip
_NUMERIC: Mapping[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in "floor ceil trunc sqrt sin cos log log2 pow".split()},
    "min": min, "max": max, "abs": abs, "int": int, "parseInt": int,
    "float": float, "parseFloat": float, "Number": float,
}  # fmt: skip
_TRIMS = {
    "trim": (True, True), "trimStart": (True, False), "trimEnd": (False, True),
    "strip": (True, True), "lstrip": (True, False), "rstrip": (False, True),
}  # fmt: skip
_DEDENTS = ("dedent", "outdent", "stripIndent", "cleandoc")
_VIEWS: Mapping[str, Callable[[Value, Value], Value]] = {
    "keys": lambda key, _: key,
    "values": lambda _, value: value,
    **dict.fromkeys(("entries", "items"), lambda key, value: Items([key, value])),
}
_PATH_MAKERS = ("join", "joinpath", "resolve", "abspath", "Path", "URL")
_CONVERSIONS = ("toString", "encode", "decode")
_FORMAT_FIELD = r"\{\{|\}\}|\{(\w*)(?::([^{}]*))?\}"


class Invocation(NamedTuple):
    """A call, with its arguments worked out."""

    name: str
    arguments: Record
    """By position, as "0", and by keyword."""
    site: Site
    is_python: bool

    @property
    def values(self) -> list[Value]:
        return [value for key, value in self.arguments.fields.items() if key.isdigit()]

    def argument(self, key: int | str) -> Value:
        return self.arguments.fields.get(str(key), UNKNOWN if self.arguments.is_open else None)


def call_function(callee: Unknown, call: Invocation) -> tuple[Value] | None:
    """Returns the result of a built-in function, or None if the callee is not one.

    The result is in a tuple, since None is a value too.
    """
    name, first, site = callee.name, call.argument(0), call.site
    if name in _NUMERIC and callee.owner in ("", "Math", "math"):
        return (distribute(lambda *values: _numeric(name, values), *call.values),)
    if name in _DEDENTS and any(texts_in(first)):
        return (dedented(strings.as_text(first, site), call),)
    if name in ("String", "str") and not callee.owner:
        return (strings.as_text(first, site),)
    if (callee.owner, name) == ("", "len"):
        return (len(first.values) if isinstance(first, Items) and first.is_known else UNKNOWN,)
    if (callee.owner, name) == ("", "Map") and isinstance(first, Items):
        return (_map_of(first),)
    if (callee.owner, name) == ("Object", "freeze"):
        return (first,)
    if callee.owner == "Object" and name in _VIEWS:
        return (_view(first, name, site),)
    if name in _PATH_MAKERS and any(any(literals_in(value)) for value in call.values):
        return (strings.joined_path(call.values[:1] if name == "URL" else call.values, site),)
    if (callee.owner, name) in (("Promise", "all"), ("Promise", "resolve")):
        return (first,)
    if (callee.owner, name) == ("JSON", "stringify"):
        return (first if isinstance(first, int | float) else UNKNOWN,)
    return None


def _view(record: Value, name: str, site: Site) -> Value:
    """An object's keys, values or entries."""
    if not isinstance(record, Record):
        return UNKNOWN
    pairs = [(strings.computed(key, site), value) for key, value in record.fields.items()]
    return Items([_VIEWS[name](*pair) for pair in pairs], is_open=record.is_open)


def _map_of(entries: Items) -> Record:
    """Returns `new Map(entries)` as an open record, since its `set` is not followed."""
    record = Record(is_open=True)
    for entry in entries.values:
        match entry:
            case Items(values=[Text(known=str(key)) as text, value]):
                record.fields[key] = value
                record.note(key, text.site)
    return record


def _numeric(name: str, values: tuple[Value, ...]) -> Value:
    numbers = [value for value in values if isinstance(value, int | float)]
    return number(_NUMERIC[name], *numbers) if len(numbers) == len(values) else UNKNOWN


def is_dedent(name: str) -> bool:
    return name in _DEDENTS


def dedented(text: Text, call: Invocation) -> Text:
    """Returns the result of a dedent. All but Python's `textwrap.dedent` also trim the ends."""
    text = strings.dedent(text, call.site)
    return text if call.is_python and call.name == "dedent" else strings.trim(text, call.site)


def call_method(owner: Value, call: Invocation) -> Value:
    """The result of a method of a string, a number, a list or a dictionary."""
    if isinstance(owner, Text):
        return _text_method(owner, call)
    if isinstance(owner, Items):
        return _list_method(owner, call)
    if isinstance(owner, Record):
        # Any other method of a dictionary may change it.
        owner.is_open |= call.name not in (*_VIEWS, "get")
        return _view(owner, call.name, call.site) if call.name in _VIEWS else UNKNOWN
    digits = call.argument(0) or 0
    if isinstance(owner, int | float) and isinstance(digits, int | float) and 0 <= digits < 100:
        if call.name == "toFixed":
            with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
                return strings.computed(f"{decimal.Decimal(owner):.{int(digits)}f}", call.site)
        if call.name == "toString" and not digits:
            return strings.as_text(owner, call.site)
    return UNKNOWN


def _list_method(items: Items, call: Invocation) -> Value:
    first, site = call.argument(0), call.site
    if call.name == "join":
        separator = strings.computed(",", site) if first is None else strings.as_text(first, site)
        return strings.join(items, separator, site)
    if call.name == "concat":
        lists = [items, *(v if isinstance(v, Items) else Items([v]) for v in call.values)]
        is_open = not all(part.is_known for part in lists)
        return Items([value for part in lists for value in part.values], is_open=is_open)
    if call.name == "filter" and isinstance(first, Unknown) and first.name == "Boolean":
        kept = [value for value in items.values if truth(value) is not False]
        return Items(kept, is_open=not items.is_known)
    return Items(items.values, is_open=True) if call.name == "filter" else UNKNOWN


def _text_method(text: Text, call: Invocation) -> Value:
    name, first, site = call.name, call.argument(0), call.site
    search = re.escape(first.known or "") if isinstance(first, Text) else ""
    is_all = name == "replaceAll"
    if isinstance(first, Record) and isinstance(source := first.fields.get(PATTERN), Text):
        search, is_all = source.known or "", bool(first.fields.get("global"))
    if name in _TRIMS and first is None:
        return strings.trim(text, site, start=_TRIMS[name][0], end=_TRIMS[name][1])
    if name in (*_CONVERSIONS, "resolve", "absolute"):
        return text
    if name == "concat":
        return strings.concatenate([text, *(strings.as_text(v, site) for v in call.values)], site)
    if name == "join":
        return strings.join(first, text, site) if isinstance(first, Items) else UNKNOWN
    if name in ("replace", "replaceAll") and search:
        new = strings.as_text(call.argument(1), site)
        # In JavaScript's replacement, `$&` and the like stand for what was found.
        if call.is_python or "$" not in (new.known or ""):
            is_once = call.argument(2) == 1 if call.is_python else not is_all
            count = 1 if is_once else None
            return strings.substitute(text, search, lambda _: new, site, count)
    if name == "format":
        return strings.substitute(text, _FORMAT_FIELD, lambda match: _field(match, call), site)
    if not text.literals:
        return UNKNOWN
    inserted = [given for value in call.values[1:] for given in texts_in(value)]
    return strings.with_gap(strings.concatenate([text, *inserted], site), site)


def _field(match: re.Match[str], call: Invocation) -> Text:
    """What `str.format` puts for a field, or for a doubled brace."""
    key, format = match.groups()
    if key is None:
        return strings.computed(match[0][0], call.site)
    before = re.finditer(_FORMAT_FIELD, match.string[: match.start()])
    value = call.argument(key or sum(earlier[1] == "" for earlier in before))
    return strings.as_text(value, call.site, format or "")
