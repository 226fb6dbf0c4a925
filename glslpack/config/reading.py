"""Checks a config's table, and turns it into `Settings`."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from glslpack.config.file import ConfigFile
from glslpack.config.schema import (
    BOOLEAN_KEYS,
    CONFIG_VERSION,
    FILE_KEYS,
    IS_VERSION,
    KEYS,
    LOADER_VERSION_HELP,
    TEXTURE_KEYS,
    check_table,
)
from glslpack.config.settings import Settings
from glslpack.diagnostics import GlslpackError, close_match
from glslpack.hosts import HOSTS, UserHosts, user_hosts
from glslpack.hosts.sampling import Sampling
from glslpack.link.overrides import Override, make_override, value_text
from glslpack.options import Options
from glslpack.schema import SettingError

OPTION_KEYS = ("target", "host", "loader_version", "shake", "minify", "freeze", "mangle", "strict")
"""The keys that set the field of the same name in `Options`, as their flags do."""
SETTING_KEYS = ("validate", "verify", "cache", "source_map", "inline")
"""The keys that set the field of the same name in `Settings`, as their flags do."""
_SWITCHES: Mapping[str | None, str | None] = {"true": "1", "false": None}
_VARIANT_NAME = re.compile(r"\w[\w-]{0,63}")


class TableReader:
    """Reads one config's table, whose paths start at `root`. A fault raises GlslpackError."""

    def __init__(self, file: ConfigFile, base: str, root: str) -> None:
        self._file, self._base, self._root = file, base, root

    def settings(self, table: dict[str, Any]) -> Settings:
        if table.get("version", CONFIG_VERSION) != CONFIG_VERSION:
            message = f"this glslpack reads only version {CONFIG_VERSION} of the config"
            help = "upgrade glslpack"
            if IS_VERSION.holds(str(table["version"])):
                help = LOADER_VERSION_HELP
            raise self._file.fault_at("version", message, help)
        tables = table.get("hosts")
        hosts = (*HOSTS, *(tables if isinstance(tables, dict) else ()))
        check_table(self._file, table, KEYS, hosts)
        for folder in table.get("include", ()):
            if not os.path.isdir(self._absolute(folder)):
                raise self._file.fault_at("include", f"include: no such folder: {folder}")
        if (validator := table.get("validator")) and os.path.dirname(validator):
            validator = os.path.normpath(self._absolute(validator))
        return Settings(
            base=self._base,
            config=self._file.name,
            root=self._root,
            entries=tuple(map(self._relative, table.get("entries", ()))),
            exclude=tuple(map(_glob, table.get("exclude", ()))),
            files=self._files(table.get("files", {}), hosts),
            aliases=self._aliases(table.get("aliases", {})),
            output=self._relative(table.get("output", "dist")),
            include_dirs=tuple(map(self._relative, table.get("include", ()))),
            options=Options(
                keep=tuple(table.get("keep", ())),
                ignore=tuple(table.get("ignore", ())),
                select=tuple(table.get("select", ())),
                limits=tuple(table.get("limits", {}).items()),
                hosts=self._hosts(table.get("hosts", {})),
                **pick(table, *OPTION_KEYS),
            ),
            validator=validator,
            overrides=self._overrides_by_glob(table.get("overrides", {})),
            variants=self._variants(table.get("variants", {})),
            emit=tuple(table.get("emit", ["glsl"])),
            **pick(table, *SETTING_KEYS),
        )

    def _relative(self, path: str) -> str:
        """A path in the config, as seen from the base folder."""
        return os.path.normpath(os.path.join(self._root, path.replace("\\", "/")))

    def _absolute(self, path: str) -> str:
        return os.path.join(self._base, self._relative(path))

    def _files(self, tables: dict[str, Any], hosts: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Each glob's table. In its `defines`, a value is text, or None for an undefined macro."""
        checked = {}
        for glob, table in tables.items():
            if not isinstance(table, dict) or any(_is_unquoted(k, v) for k, v in table.items()):
                help = 'write [files."shaders/sky.frag"], with the quotes, and below it the keys'
                raise self._file.fault_at(
                    glob, f"files.{glob} must be a table for a quoted glob", help
                )
            file = self._file.within(glob)
            check_table(file, table, FILE_KEYS, hosts)
            if defines := table.get("defines"):
                read = _overrides(file, defines)
                texts = {o.name + o.parameters: _SWITCHES.get(o.value, o.value) for o in read}
                table = table | {"defines": texts}
            if path := table.get("prepend"):
                if not os.path.isfile(self._absolute(path)):
                    raise file.fault_at("prepend", f"prepend: no such file: {path}")
                table = table | {"prepend": os.path.realpath(self._absolute(path))}
            checked[_glob(glob)] = table | self._drawing_inputs(file, table)
        return checked

    def _drawing_inputs(self, file: ConfigFile, table: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """A table's `textures` and `uniforms`, as their flags would give them, and `sampling`."""
        textures, sampling, uniforms = {}, {}, table.get("uniforms", {})
        for name, given in table.get("textures", {}).items():
            stated = given if isinstance(given, dict) else {"file": given}
            if stated is given:
                check_table(file, stated, TEXTURE_KEYS, ())
            if not (isinstance(path := stated.get("file"), str) and path and "\0" not in path):
                help = 'write textures = { iChannel0 = "BufferA.glsl" }'
                raise file.fault_at(
                    name, f"the texture {name} must be a path, or a table with a file", help
                )
            textures[name] = self._relative(path)
            sampling[name] = Sampling(stated.get("filter", ""), stated.get("wrap", ""))
        read: dict[str, dict[str, Any]] = {
            "textures": textures,
            "sampling": sampling,
            "uniforms": {
                name: _uniform_text(file, name, value) for name, value in uniforms.items()
            },
        }
        return {key: texts for key, texts in read.items() if texts}

    def _hosts(self, tables: dict[str, Any]) -> UserHosts:
        try:
            return user_hosts(tables)
        except SettingError as error:
            raise self._file.setting_fault(error) from None

    def _aliases(self, table: dict[str, Any]) -> dict[str, str]:
        for prefix, path in table.items():
            if not (prefix and isinstance(path, str) and path and "\0" not in path):
                help = 'write "@shaders" = "src/shaders"'
                raise self._file.fault_at(prefix, f"the alias '{prefix}' must be a path", help)
            # A bundler's aliases are for all of its modules, and some name no folder.
            if self._file.name and not os.path.exists(self._absolute(path)):
                raise self._file.fault_at(prefix, f"the alias '{prefix}': no such folder: {path}")
        return {prefix: self._relative(path) for prefix, path in table.items()}

    def _overrides_by_glob(self, table: dict[str, Any]) -> dict[str, tuple[Override, ...]]:
        """The overrides for each glob. The empty glob, which is first, stands for every entry."""
        globs = {key: value for key, value in table.items() if isinstance(value, dict)}
        plain = {key: value for key, value in table.items() if key not in globs}
        return {
            glob: _overrides(self._file, body)
            for glob, body in {"": plain, **globs}.items()
            if body
        }

    def _variants(self, table: dict[str, Any]) -> dict[str, tuple[Override, ...]]:
        for name, overrides in table.items():
            if not isinstance(overrides, dict):
                help = "write [variants.low], and below it NAME = VALUE lines"
                raise self._file.fault_at(name, f"variants.{name} must be a table", help)
            if not _VARIANT_NAME.fullmatch(name):
                help = "it goes into file names: use up to 64 letters, digits, - and _"
                raise self._file.fault_at(name, f"'{name}' cannot be the name of a variant", help)
        return {name: _overrides(self._file, overrides) for name, overrides in table.items()}


def _overrides(file: ConfigFile, table: dict[str, Any]) -> tuple[Override, ...]:
    overrides = []
    for name, value in table.items():
        items = value if isinstance(value, list) else [value]
        if name in BOOLEAN_KEYS and type(value) is bool:
            help = "move it above the first [table]"
            raise file.fault_at(name, f"{name} is a setting, but stands among overrides", help)
        if not items or not all(isinstance(item, str | int | float) for item in items):
            message = f"{name} must be a number, a boolean, a string or a list of them"
            help = 'quote a glob, as in [overrides."shaders/sky.frag"]'
            raise file.fault_at(name, message, help if isinstance(value, dict) else None)
        try:
            overrides.append(make_override(name, value_text(value)))
        except GlslpackError as error:
            raise file.fault_at(name, error.diagnostics[0].message) from None
    return tuple(overrides)


def _uniform_text(file: ConfigFile, name: str, value: object) -> str:
    """A uniform's value as text. `0xff8000` keeps its spelling, which may make it a colour."""
    if isinstance(value, dict):
        help = 'quote the name of a member, as in "light.power" = 2'
        raise file.fault_at(name, f"the uniform {name} must not be a table", help)
    in_hex = f"0x{value:06x}" if type(value) is int else ""
    return in_hex if in_hex and in_hex in file.text.lower() else value_text(value)


def _glob(text: str) -> str:
    return text.replace("\\", "/")


def _is_unquoted(key: str, value: object) -> bool:
    """Whether an inner table comes from a dot in a glob without quotes, as in [files.sky.frag]."""
    return isinstance(value, dict) and not close_match(key, FILE_KEYS)


def pick(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """The part of a table that has these keys."""
    return {key: table[key] for key in keys if key in table}
