"""Checks a table of settings, such as the config or a host, against the types that it may hold.

A type is an annotation, a `NamedTuple`, or a dict of the keys of a table with their own types.
"""

import collections.abc
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from glslpack.diagnostics import close_match

KeyPath = tuple[str, ...]

_WANTED = {str: "a string", bool: "true or false", int: "a whole number", float: "a number"}


class SettingError(ValueError):
    """An invalid setting. `path` has the keys that lead to it."""

    def __init__(self, path: KeyPath, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.path, self.help = path, help


class Requirement(NamedTuple):
    """For `Annotated`: a test that the value must pass, and the error message if it fails."""

    holds: Callable[[Any], object]
    otherwise: str
    help: str | None = None


class Synonyms(frozenset[str]):
    """For `Annotated`: other tools' names for a key, from which an error suggests this key."""


def one_of(choices: Collection[str]) -> Any:
    """The type of a string that is one of these."""
    return Literal.__getitem__(tuple(choices))


def check_value(value: Any, kind: Any, path: KeyPath = ()) -> None:
    """Raises SettingError for the first part of a value that is not of its type."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, dict):
        _check_table(value, kind, path)
    elif origin is Annotated:
        check_value(value, arguments[0], path)
        for rule in arguments[1:]:
            if isinstance(rule, Requirement) and not rule.holds(value):
                raise SettingError(path, f"{_name(path)} {rule.otherwise}", rule.help)
    elif origin in (types.UnionType, typing.Union):
        _check_union(value, arguments, path)
    elif origin is Literal:
        _require(isinstance(value, str), path, "a string")
        _check_choice(value, arguments, path, _name(path))
    elif origin is collections.abc.Sequence:
        _check_list(value, arguments[0], path)
    elif origin is collections.abc.Mapping:
        _require(isinstance(value, dict), path, "a table")
        for key, inner in value.items():
            if choices := typing.get_args(arguments[0]):
                _check_choice(key, choices, (*path, key), f"a key of {_name(path)}")
            check_value(inner, arguments[1], (*path, key))
    elif kind in _WANTED:
        _require(type(value) is kind or (kind, type(value)) == (float, int), path, _WANTED[kind])
    elif hasattr(kind, "_fields"):
        _check_table(value, typing.get_type_hints(kind, include_extras=True), path)
        for key in kind._fields:
            if key not in value and key not in kind._field_defaults:
                raise SettingError(path, f"{_name(path)} needs the key '{key}'")


def _check_table(table: Any, kinds: Mapping[str, Any], path: KeyPath) -> None:
    _require(isinstance(table, dict), path, "a table")
    for key, value in table.items():
        if key not in kinds:
            meant = {
                word: name for name, kind in kinds.items() for word in (name, *_synonyms(kind))
            }
            near = close_match(key, meant)
            help = (
                f"did you mean {meant[near]}?"
                if near
                else f"the keys are {', '.join(sorted(kinds))}"
            )
            owner = f"{_name(path)} has an " if path else ""
            raise SettingError((*path, key), f"{owner}unknown key '{key}'", help)
        check_value(value, kinds[key], (*path, key))


def _check_list(items: Any, kind: Any, path: KeyPath) -> None:
    if kind is not str and typing.get_origin(kind) not in (Literal, Annotated):
        _require(isinstance(items, list), path, "a list")
    elif not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        help = f'write {path[-1]} = ["{items}"]' if isinstance(items, str) else None
        raise SettingError(path, f"{_name(path)} must be a list of strings", help)
    for index, item in enumerate(items):
        check_value(
            item, kind, path if isinstance(item, str) else (*path[:-1], f"{path[-1]}[{index}]")
        )


def _check_union(value: Any, kinds: tuple[Any, ...], path: KeyPath) -> None:
    first, second = kinds[:2]
    if first is bool and (words := typing.get_args(second)):
        wanted = "true, false or " + " or ".join(f'"{word}"' for word in words)
        _require(isinstance(value, bool) or value in words, path, wanted)
    else:
        # A string is checked against the first type, all else against the second. TOML has no None.
        check_value(
            value, first if isinstance(value, str) or second is types.NoneType else second, path
        )


def _check_choice(word: str, choices: Collection[str], path: KeyPath, subject: str) -> None:
    if word not in choices:
        near = close_match(word, choices)
        help = f"did you mean {near}?" if near else f"use {', '.join(choices)}"
        raise SettingError(path, f"{subject} cannot be {word!r}", help)


def _require(holds: bool, path: KeyPath, wanted: str) -> None:
    if not holds:
        raise SettingError(path, f"{_name(path)} must be {wanted}")


def _synonyms(kind: Any) -> list[str]:
    notes = getattr(kind, "__metadata__", ())
    return [word for note in notes if isinstance(note, Synonyms) for word in note]


def _name(path: KeyPath) -> str:
    return ".".join(path)
