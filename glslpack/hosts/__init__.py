"""Hosts: the libraries and sites that compile a shader, each described by a TOML file here.

A file's keys are the fields of `Host`, and three more:

- `extends` names the host that it starts from. Tables are merged, and other values replaced.
- `[stages.STAGE]` holds any keys that differ for one stage.
- `[[evidence]]` holds the fields of `Evidence`, once for each way to recognise the host.
"""

import functools
import importlib
import os
from collections.abc import Mapping, Set
from typing import Any

from glslpack.hosts.schema import Evidence, Feed, Host

__all__ = [
    "DEFAULT_HOST",
    "HOSTS",
    "Feed",
    "Host",
    "entry_points",
    "host_from_table",
    "load_host",
    "recognise",
    "unknown_include_help",
]

_FOLDER = os.path.dirname(__file__)
_Table = Mapping[str, Any]

DEFAULT_HOST = "raw"
_FILES = {name.removesuffix(".toml") for name in os.listdir(_FOLDER) if name.endswith(".toml")}
HOSTS = (DEFAULT_HOST, *sorted(_FILES - {DEFAULT_HOST}))
"""The names of the built-in hosts. Their files are read on first use."""


@functools.cache
def load_host(name: str | None = None, stage: str = "frag") -> Host:
    """A built-in host, as it treats one stage. Without a name, the default host."""
    return host_from_table(name or DEFAULT_HOST, _table(name or DEFAULT_HOST), stage)


def host_from_table(name: str, table: _Table, stage: str) -> Host:
    """The host that a table in the schema describes, as it treats one stage."""
    settings: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in _settings(table, stage).items()
        if key not in ("extends", "stages", "evidence")
    }
    if module := settings.get("adapter"):
        settings["adapter"] = importlib.import_module(f"{__name__}.{module}").ADAPTER
    return Host(name, **settings)


def recognise(names: Set[str], stage: str) -> Host:
    """The host that a shader was written for, going by the names in its code."""
    matches = (name for name, evidence in _evidence() if evidence.matches(names, stage))
    return load_host(next(matches, None), stage)


@functools.cache
def entry_points() -> frozenset[str]:
    """The functions that some host calls in some stage. A file without one is a chunk."""
    tables = [_table(name) for name in HOSTS]
    tables += [stage for table in tables for stage in table.get("stages", {}).values()]
    return frozenset(name for table in tables for name in table.get("entry_points", ()))


def unknown_include_help() -> str | None:
    """Help for an `#include <name>` that is no file: the hosts that might supply it."""
    helps = (_table(name).get("help", {}).get("unknown-include") for name in HOSTS)
    return "; ".join(filter(None, helps)) or None


@functools.cache
def _table(name: str) -> _Table:
    import tomllib

    with open(os.path.join(_FOLDER, f"{name}.toml"), "rb") as file:
        return tomllib.load(file)


def _settings(table: _Table, stage: str) -> _Table:
    """A table over what it extends, and under what it says for the stage."""
    base = _table(table.get("extends", DEFAULT_HOST))
    merged = {} if base is table else dict(_settings(base, stage))
    for layer in (table, table.get("stages", {}).get(stage, {})):
        for key, value in layer.items():
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return merged


@functools.cache
def _evidence() -> list[tuple[str, Evidence]]:
    """Every host's evidence, strongest first. Evidence is not inherited."""
    found = [
        (name, Evidence(**each)) for name in HOSTS for each in _table(name).get("evidence", ())
    ]
    return sorted(found, key=lambda pair: -pair[1].strength)
