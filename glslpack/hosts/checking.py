"""Checks the user's tables against the annotations of the schema."""

import collections.abc
import dataclasses
import re
import types
import typing
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from glslpack.diagnostics import close_match
from glslpack.hosts.schema import Evidence, Host, Pattern, Stage, VersionText
from glslpack.syntax.language import parse_version

_WORDS = {str: "a string", bool: "true or false", int: "a whole number"}


def check_tables(tables: Mapping[str, Any], built_in: Sequence[str]) -> None:
    """Raises ValueError for the first fault in `[hosts]`."""
    keys = {each.name: each.type for each in dataclasses.fields(Host) if not each.metadata}
    whole = {**keys, "extends": str, "stages": Mapping[Stage, Any], "evidence": Sequence[Evidence]}
    _check(tables, Mapping[str, Any], "hosts")
    for name, table in tables.items():
        if name in built_in:
            raise ValueError(f'hosts.{name} is built in; use another name, and extends = "{name}"')
        _check_keys(table, whole, f"hosts.{name}")
        for stage, layer in table.get("stages", {}).items():
            _check_keys(layer, keys, f"hosts.{name}.stages.{stage}")
    for name in tables:
        chain = [name]
        while (base := tables[chain[-1]].get("extends", built_in[0])) not in built_in:
            _check_choice(base, [*built_in, *tables], f"hosts.{chain[-1]}.extends")
            if base in chain:
                raise ValueError(f"hosts.{base} extends itself: {' -> '.join([*chain, base])}")
            chain.append(base)


def _check_keys(table: Any, kinds: Mapping[str, Any], path: str) -> None:
    _check(table, Mapping[str, Any], path)
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"{path} has an unknown key '{key}'{_suggestion(key, kinds)}")
        _check(value, kinds[key], f"{path}.{key}")


def _check(value: Any, kind: Any, path: str) -> None:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        # The first kind is text, and the second is for all else. TOML cannot say None.
        is_first = isinstance(value, str) or arguments[1] is types.NoneType
        _check(value, arguments[0 if is_first else 1], path)
    elif kind is float:
        _require(type(value) in (int, float), path, "a number")
    elif origin is Literal:
        _check_choice(value, arguments, path)
    elif origin is collections.abc.Sequence:
        _require(isinstance(value, list), path, "a list")
        for index, each in enumerate(value):
            _check(each, arguments[0], f"{path}[{index}]")
    elif origin is collections.abc.Mapping:
        _require(isinstance(value, dict), path, "a table")
        for key, each in value.items():
            _check(key, arguments[0], f"a key of {path}")
            _check(each, arguments[1], f"{path}.{key}")
    elif kind in (Pattern, VersionText):
        _check(value, str, path)
        _require(kind == VersionText or _is_pattern(value), path, "a regular expression")
        is_version = not value or parse_version(value) is not None
        _require(kind == Pattern or is_version, path, 'a GLSL version, such as "300 es"')
    elif kind in _WORDS:
        _require(type(value) is kind, path, _WORDS[kind])
    elif hasattr(kind, "_fields"):
        _check_keys(value, typing.get_type_hints(kind, include_extras=True), path)
        for key in kind._fields:
            if key not in value and key not in kind._field_defaults:
                raise ValueError(f"{path} needs the key '{key}'")


def _check_choice(value: Any, choices: Sequence[str], path: str) -> None:
    if value not in choices:
        hint = _suggestion(str(value), choices) or f"; use one of {', '.join(choices)}"
        raise ValueError(f"{path} cannot be {value!r}{hint}")


def _require(holds: bool, path: str, wanted: str) -> None:
    if not holds:
        raise ValueError(f"{path} must be {wanted}")


def _suggestion(word: str, choices: Iterable[str]) -> str:
    near = close_match(word, choices)
    return f"; did you mean '{near}'?" if near else ""


def _is_pattern(text: str) -> bool:
    try:
        re.compile(text)
    except re.error:
        return False
    return True
