"""The keys of the config, and the values that each may have."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from glslpack.config.file import ConfigFile
from glslpack.config.settings import FORMATS
from glslpack.diagnostics import WARNING_CODES, close_match
from glslpack.hosts.sampling import FILTERS, WRAPS
from glslpack.render.meshes import GEOMETRIES
from glslpack.syntax.language import STAGES
from glslpack.validate.targets import TARGETS


class Key(NamedTuple):
    """What the value of one key must be. A `list` holds strings."""

    kind: type
    choices: Collection[str] = ()
    """The words that it may be. For a `bool`, they are besides true and false."""
    synonyms: Collection[str] = ()
    """What other tools call it."""


KEYS: Mapping[str, Key] = {
    "version": Key(int),
    "entries": Key(list, synonyms=("entry", "input")),
    "exclude": Key(list),
    "output": Key(str, synonyms=("out", "outdir", "output_dir")),
    "include": Key(list, synonyms=("include_dirs", "include_paths")),
    "emit": Key(list, FORMATS, synonyms=("outputs",)),
    "target": Key(str, TARGETS),
    "ignore": Key(list, WARNING_CODES),
    "keep": Key(list),
    "overrides": Key(dict, synonyms=("defines", "define")),
    **dict.fromkeys(("host", "validator"), Key(str)),
    **dict.fromkeys(("shake", "minify", "freeze", "verify", "strict", "cache"), Key(bool)),
    "validate": Key(bool, ("warn",)),
    "source_map": Key(bool, synonyms=("sourcemap",)),
    **dict.fromkeys(("variants", "files", "hosts", "aliases"), Key(dict)),
}
FILE_KEYS: Mapping[str, Key] = {
    "host": KEYS["host"],
    "target": KEYS["target"],
    "stage": Key(str, STAGES),
    "program": Key(str),
    "declare": Key(str, synonyms=("declarations", "prefix", "header")),
    "defines": Key(dict, synonyms=("macros",)),
    "textures": Key(dict, synonyms=("channels",)),
    "uniforms": Key(dict),
    "geometry": Key(str, GEOMETRIES, synonyms=("mesh",)),
}
"""The keys of a `[files."GLOB"]` table. `Settings.for_file` gives their values for one file."""
TEXTURE_KEYS: Mapping[str, Key] = {
    "file": Key(str, synonyms=("path", "src")),
    "filter": Key(str, FILTERS),
    "wrap": Key(str, WRAPS),
}

_KIND_NAMES = {
    int: "a whole number",
    str: "a string",
    list: "a list of strings",
    bool: "true or false",
    dict: "a table",
}


def check_table(
    config: ConfigFile, table: Mapping[str, Any], keys: Mapping[str, Key], hosts: Collection[str]
) -> None:
    """Raises GlslpackError for a key that is not among `keys`, or whose value does not fit."""
    for key, value in table.items():
        if key not in keys:
            meant = {word: name for name, each in keys.items() for word in (name, *each.synonyms)}
            help = f"the keys are {', '.join(sorted(keys))}"
            if key in KEYS:
                help = "move it above the first [table]"
            elif near := close_match(key, meant):
                help = f"did you mean {meant[near]}?"
            raise config.fault_at(key, f"unknown key '{key}'", help)
        _check_value(
            config, key, value, keys[key].kind, hosts if key == "host" else keys[key].choices
        )


def _check_value(
    config: ConfigFile, key: str, value: object, kind: type, choices: Collection[str]
) -> None:
    if kind is bool and choices and not isinstance(value, bool):
        if value in choices:
            return
        words = " or ".join(f'"{each}"' for each in choices)
        raise config.fault_at(key, f"{key} must be true, false or {words}")
    items = value if isinstance(value, list) else [value]
    if type(value) is not kind or (kind is list and not all(type(i) is str for i in items)):
        help = f'write {key} = ["{value}"]' if kind is list and type(value) is str else None
        raise config.fault_at(key, f"{key} must be {_KIND_NAMES[kind]}", help)
    if (key in ("entries", "emit") and not items) or "" in items:
        raise config.fault_at(key, f"{key} is empty", "give it a value, or remove it")
    for item in (each for each in items if isinstance(each, str)):
        if "\0" in item:
            raise config.fault_at(key, f"{key} holds a null character")
        if choices and item not in choices:
            near = close_match(item, choices)
            help = f"did you mean {near}?" if near else f"use {', '.join(choices)}"
            raise config.fault_at(key, f"{key} cannot be '{item}'", help)
