"""Reads hosts from tables: the built-in TOML files, and the user's `[hosts.NAME]`.

A table's keys are the fields of `Host`, and four more:

- `extends` names the host that it starts from. Tables are merged, and other values replaced.
- `[stages.STAGE]` holds any keys that differ for one stage.
- `[[evidence]]` holds the fields of `Evidence`, once for each way to recognise the host.
- `[[uses]]` holds the fields of `UseRule`, once for each call that gives it a shader.

The fields of `InputRules` are keys too.
"""

import dataclasses
import functools
import importlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from glslpack.hosts.conventions import SECTION_MARKS
from glslpack.hosts.schema import Evidence, Host, TextRule
from glslpack.source.files import Source

if TYPE_CHECKING:
    from glslpack.hosts.uses import InputRules, UseRule
    from glslpack.source.sections import Section

Table = Mapping[str, Any]
UserHosts = tuple[tuple[str, str], ...]
"""The name of each of the user's hosts with its table as JSON, so that it can be hashed."""

_FOLDER = os.path.dirname(__file__)
_HOST_KEYS = frozenset(field.name for field in dataclasses.fields(Host))

DEFAULT_HOST = "raw"
_FILES = {name.removesuffix(".toml") for name in os.listdir(_FOLDER) if name.endswith(".toml")}
HOSTS = (DEFAULT_HOST, *sorted(_FILES - {DEFAULT_HOST}))
"""The names of the built-in hosts. Their files are read on first use."""


@functools.lru_cache(maxsize=256)
def load_host(name: str | None = None, stage: str = "frag", user_tables: UserHosts = ()) -> Host:
    """A built-in host or one of the user's, as it treats one stage. By default, raw."""
    name = name or DEFAULT_HOST
    return host_from_table(name, _table(name, user_tables), stage, user_tables)


@functools.lru_cache(maxsize=256)
def load_candidate(name: str, stage: str, user_tables: UserHosts) -> Host:
    """Like `load_host`, but without the adapter, which detection need not import."""
    table = {**_table(name, user_tables), "adapter": None}
    return host_from_table(name, table, stage, user_tables)


def user_hosts(tables: Mapping[str, Table]) -> UserHosts:
    """The config's `[hosts]`, checked. Raises SettingError."""
    if not tables:
        return ()
    from glslpack.hosts.table_checks import check_tables

    check_tables(tables, HOSTS)
    return tuple(
        (name, json.dumps({"title": name, "product": name, **table}))
        for name, table in tables.items()
    )


def host_from_table(name: str, table: Table, stage: str, user_tables: UserHosts = ()) -> Host:
    """The host that a table in the schema describes, as it treats one stage."""
    settings: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in _settings(table, stage, user_tables).items()
        if key in _HOST_KEYS
    }
    if module := settings.pop("adapter", None):
        settings["adapter"] = importlib.import_module(f"{__package__}.{module}").ADAPTER
    rules = settings.get("text_rules", {})
    settings["text_rules"] = {key: TextRule(**rule) for key, rule in rules.items()}
    return Host(name, **settings)


@functools.lru_cache(maxsize=8)
def all_evidence(user_tables: UserHosts) -> list[tuple[str, Evidence]]:
    """Each host's evidence: the user's hosts first, then strongest first. It is not inherited."""
    tables = {name: _table(name, user_tables) for name in dict(user_tables)}
    tables |= {name: _built_in(name, "[[evidence]]") for name in HOSTS}
    found = (
        (name, Evidence(**keys)) for name in tables for keys in tables[name].get("evidence", ())
    )
    return sorted(found, key=lambda pair: (pair[0] in HOSTS, -pair[1].strength))


@functools.lru_cache(maxsize=8)
def all_uses(user_tables: UserHosts) -> list[tuple[str, "UseRule"]]:
    """Each host's uses: the user's hosts first, then those with a `when`. None is inherited."""
    from glslpack.hosts.uses import UseRule

    found = (
        (name, UseRule(**keys))
        for name in (*dict(user_tables), *HOSTS)
        for keys in _table(name, user_tables).get("uses", ())
    )
    return sorted(found, key=lambda pair: (pair[0] in HOSTS, not pair[1].when))


def sections_of(file: Source, name: str | None, user_tables: UserHosts) -> Sequence["Section"]:
    """The sections of a file, for the host of this name or else the one whose marks it has.

    Raises GlslpackError.
    """
    marked = (host for mark, host in SECTION_MARKS.items() if mark in file.text)
    name = name or next(marked, None)
    return load_host(name, "frag", user_tables).adapter.sections(file) if name else ()


@functools.lru_cache(maxsize=64)
def load_input_rules(name: str, user_tables: UserHosts) -> "InputRules":
    """How applications give a host's programs their inputs."""
    from glslpack.hosts.uses import BindingRule, InputRules

    settings = _settings(_table(name, user_tables), "", user_tables)
    bindings = {key: BindingRule(**rule) for key, rule in settings.get("bindings", {}).items()}
    keys = {key: settings[key] for key in InputRules._fields if key in settings}
    return InputRules(**{**keys, "bindings": bindings})


def unknown_include_help() -> str | None:
    """Help for an `#include <name>` that is no file: the hosts that might supply it."""
    helps = (_built_in(name).get("help", {}).get("unknown-include") for name in HOSTS)
    return "; ".join(filter(None, helps)) or None


def _table(name: str, user_tables: UserHosts) -> Table:
    return _built_in(name) if name in HOSTS else json.loads(dict(user_tables)[name])


@functools.cache
def _built_in(name: str, header: str = "") -> Table:
    """A built-in host's table. With `header`, only those subtables are parsed, which is faster."""
    import tomllib

    with open(os.path.join(_FOLDER, f"{name}.toml"), encoding="utf-8") as file:
        text = file.read()
    if header:
        tables = (f"[{table}" for table in text.split("\n[")[1:])
        text = "\n".join(table for table in tables if table.startswith(header))
    return tomllib.loads(text)


def _settings(table: Table, stage: str, user_tables: UserHosts) -> Table:
    """A table's settings for one stage: what it extends, then the table, then its stage layer."""
    base = _table(table.get("extends", DEFAULT_HOST), user_tables)
    merged = {} if base is table else dict(_settings(base, stage, user_tables))
    for layer in (table, table.get("stages", {}).get(stage, {})):
        for key, value in layer.items():
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return merged
