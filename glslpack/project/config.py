"""Makes settings of the config, glslpack.toml or [tool.glslpack], and of a command's flags."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glslpack.diagnostics import (
    WARNING_CODES,
    Code,
    Diagnostic,
    GlslpackError,
    close_match,
    failure,
)
from glslpack.hosts import HOSTS
from glslpack.link.overrides import Override, make_override, parse_overrides, value_text
from glslpack.options import Options
from glslpack.project.settings import CONFIG_NAMES, FORMATS, Settings
from glslpack.source.resolver import ancestors
from glslpack.source.store import display_path
from glslpack.validate.targets import TARGETS

CONFIG_VERSION = 1

_KINDS: Mapping[str, type] = {
    "version": int,
    **dict.fromkeys(("output", "target", "host", "validator"), str),
    **dict.fromkeys(("entries", "include", "emit", "keep", "ignore"), list),
    **dict.fromkeys(("shake", "minify", "freeze", "verify", "strict", "validate", "cache"), bool),
    "source_map": bool,
    **dict.fromkeys(("overrides", "variants"), dict),
}
_OPTION_KEYS = ("target", "host", "shake", "minify", "freeze", "strict")
_KIND_NAMES = {
    int: "a whole number",
    str: "a string",
    list: "a list of strings",
    bool: "true or false",
    dict: "a table",
}
_CHOICES: Mapping[str, Collection[str]] = {
    "target": TARGETS,
    "host": HOSTS,
    "emit": FORMATS,
    "ignore": WARNING_CODES,
}
# What other tools call the same thing.
_SYNONYMS = {
    "defines": "overrides",
    "define": "overrides",
    "entry": "entries",
    "input": "entries",
    "out": "output",
    "outdir": "output",
    "output_dir": "output",
    "outputs": "emit",
    "sourcemap": "source_map",
    "include_dirs": "include",
    "include_paths": "include",
}
_PYPROJECT_TABLE = re.compile(r"""^\s*(\[\s*)?("?tool"?\s*\.\s*)?"?glslpack"?\s*[].=]""", re.M)
_VARIANT_NAME = re.compile(r"\w[\w-]{0,63}")


def load_settings(base: str, paths: Sequence[str], flags: Mapping[str, Any]) -> Settings:
    """The config that applies in the folder `base`, under a command's paths and flags.

    A flag wins over the config, or adds to it where the setting is a list of names or folders.
    One that is missing, None or () was not given. Raises GlslpackError.
    """
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    include_dirs, keep = given.get("include_dirs", ()), given.get("keep", ())
    for folder in include_dirs:
        if not (folder and os.path.isdir(os.path.join(base, folder))):
            raise failure(Code.USAGE, f"-I {folder}: no such folder")
    for name in keep:
        if not name.isidentifier():
            raise failure(Code.USAGE, f"--keep {name}: not a name", "give each name its own --keep")
    config = _load_config(base, given.get("config"))
    options = replace(
        config.options,
        overrides=parse_overrides(given.get("defines", ()), given.get("undefines", ())),
        keep=(*config.options.keep, *keep),
        ignore=(*config.options.ignore, *given.get("ignore", ())),
        **_present(given, *_OPTION_KEYS),
    )
    return replace(
        config,
        paths=tuple(paths),
        output=given.get("output_dir") or config.output,
        include_dirs=(*include_dirs, *config.include_dirs),
        options=options,
        emit=_read_formats(given.get("emit", ())) or config.emit,
        **_present(
            given, "validate", "validator", "vary", "verify", "cache", "source_map", "force"
        ),
    )


def _read_formats(lists: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for listed in lists for name in listed.split(","))
    for name in names:
        if name not in FORMATS:
            near = close_match(name, FORMATS)
            help = f"did you mean {near}?" if near else f"choose among {','.join(FORMATS)}"
            raise failure(Code.USAGE, f"--emit: '{name}' is not a format", help)
    return names


def _load_config(base: str, path: str | None = None) -> Settings:
    """The settings in that file, or else in the nearest config, or else the defaults."""
    base = os.path.realpath(base)
    if path:
        config = _Config(os.path.join(base, path), base)
        return config.settings(config.table() or {})
    candidates = (os.path.join(folder, name) for folder in ancestors(base) for name in CONFIG_NAMES)
    for candidate in filter(os.path.isfile, candidates):
        config = _Config(candidate, base)
        if (table := config.table()) is not None:
            return config.settings(table)
    return Settings(base=base)


class _Config:
    """One config file, with its text, in which a fault can be pointed at."""

    def __init__(self, path: str, base: str) -> None:
        self._base = base
        self._name = display_path(path, base)
        self._root = display_path(os.path.dirname(path), base)
        self._is_pyproject = os.path.basename(path) == "pyproject.toml"
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                self._text = file.read()
        except OSError as error:
            raise self._fault(f"cannot read the config: {error.strerror}") from None

    def table(self) -> dict[str, Any] | None:
        """glslpack's own table; None for a pyproject.toml that has none."""
        if self._is_pyproject and not _PYPROJECT_TABLE.search(self._text):
            return None
        import tomllib

        try:
            table = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
            message = "not valid TOML: " + str(error).removesuffix(place[0] if place else "")
            help = "save it as UTF-8" if "\0" in self._text else None
            line, column = map(int, place.groups()) if place else (None, None)
            raise self._fault(message, help, line, column) from None
        if not self._is_pyproject and "tool" not in table:
            return table
        own = table["tool"].get("glslpack") if isinstance(table.get("tool"), dict) else None
        if not isinstance(own, dict):
            return None if self._is_pyproject else table
        return own if self._is_pyproject or len(table) == 1 else table

    def settings(self, table: dict[str, Any]) -> Settings:
        if table.get("version", CONFIG_VERSION) != CONFIG_VERSION:
            message = f"this glslpack reads only version {CONFIG_VERSION} of the config"
            raise self._fault_at("version", message, "upgrade glslpack")
        for key, value in table.items():
            self._check(key, value)
        for folder in table.get("include", ()):
            if not os.path.isdir(os.path.join(self._base, self._relative(folder))):
                raise self._fault_at("include", f"include: no such folder: {folder}")
        validator = table.get("validator")
        return Settings(
            base=self._base,
            config=self._name,
            root=self._root,
            entries=tuple(map(self._relative, table.get("entries", ()))),
            output=self._relative(table.get("output", "dist")),
            include_dirs=tuple(map(self._relative, table.get("include", ()))),
            options=Options(
                keep=tuple(table.get("keep", ())),
                ignore=tuple(table.get("ignore", ())),
                **_present(table, *_OPTION_KEYS),
            ),
            validator=os.path.normpath(os.path.join(self._base, self._relative(validator)))
            if validator and os.path.dirname(validator)
            else validator,
            overrides=self._overrides_by_glob(table.get("overrides", {})),
            variants=self._variants(table.get("variants", {})),
            emit=tuple(table.get("emit", ["glsl"])),
            **_present(table, "validate", "verify", "cache", "source_map"),
        )

    def _relative(self, path: str) -> str:
        """A path in the config, as seen from the base folder."""
        return os.path.normpath(os.path.join(self._root, path.replace("\\", "/")))

    def _check(self, key: str, value: object) -> None:
        if key not in _KINDS:
            near = close_match(key, [*_KINDS, *_SYNONYMS])
            help = f"did you mean {_SYNONYMS.get(near, near)}?" if near else None
            known = f"the keys are {', '.join(sorted(_KINDS))}"
            raise self._fault_at(key, f"unknown key '{key}'", help or known)
        kind = _KINDS[key]
        items = value if isinstance(value, list) else [value]
        if type(value) is not kind or (kind is list and not all(type(i) is str for i in items)):
            help = f'write {key} = ["{value}"]' if kind is list and type(value) is str else None
            raise self._fault_at(key, f"{key} must be {_KIND_NAMES[kind]}", help)
        if (key in ("entries", "emit") and not items) or "" in items:
            raise self._fault_at(key, f"{key} is empty", "give it a value, or remove it")
        for item in (each for each in items if isinstance(each, str)):
            if "\0" in item:
                raise self._fault_at(key, f"{key} holds a null character")
            if key in _CHOICES and item not in _CHOICES[key]:
                near = close_match(item, _CHOICES[key])
                help = f"did you mean {near}?" if near else f"use {', '.join(_CHOICES[key])}"
                raise self._fault_at(key, f"{key} cannot be '{item}'", help)

    def _overrides_by_glob(self, table: dict[str, Any]) -> dict[str, tuple[Override, ...]]:
        """The overrides for each glob. The empty glob, which is first, stands for every entry."""
        globs = {key: value for key, value in table.items() if isinstance(value, dict)}
        plain = {key: value for key, value in table.items() if key not in globs}
        return {glob: self._overrides(each) for glob, each in {"": plain, **globs}.items() if each}

    def _variants(self, table: dict[str, Any]) -> dict[str, tuple[Override, ...]]:
        for name, overrides in table.items():
            if not isinstance(overrides, dict):
                help = "write [variants.low], and below it NAME = VALUE lines"
                raise self._fault_at(name, f"variants.{name} must be a table", help)
            if not _VARIANT_NAME.fullmatch(name):
                help = "it goes into file names: use up to 64 letters, digits, - and _"
                raise self._fault_at(name, f"'{name}' cannot be the name of a variant", help)
        return {name: self._overrides(overrides) for name, overrides in table.items()}

    def _overrides(self, table: dict[str, Any]) -> tuple[Override, ...]:
        overrides = []
        for name, value in table.items():
            items = value if isinstance(value, list) else [value]
            if _KINDS.get(name) is bool and type(value) is bool:
                help = "move it above the first [table]"
                raise self._fault_at(name, f"{name} is a setting, but stands among overrides", help)
            if not items or not all(isinstance(each, str | int | float) for each in items):
                message = f"{name} must be a number, a boolean, a string or a list of them"
                help = 'quote a glob, as in [overrides."shaders/sky.frag"]'
                raise self._fault_at(name, message, help if isinstance(value, dict) else None)
            try:
                overrides.append(make_override(name, value_text(value)))
            except GlslpackError as error:
                raise self._fault_at(name, error.diagnostics[0].message) from None
        return tuple(overrides)

    def _fault_at(self, key: str, message: str, help: str | None = None) -> GlslpackError:
        """An error at the first place where the key is set, since tomllib keeps no places."""
        start = _PYPROJECT_TABLE.search(self._text) if self._is_pyproject else None
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(key)})["']?\s*[]=.]""", re.M)
        if not (match := pattern.search(self._text, start.start() if start else 0)):
            return self._fault(message, help)
        line = self._text.count("\n", 0, match.start()) + 1
        return self._fault(message, help, line, match.start(1) - match.start() + 1, len(key))

    def _fault(
        self,
        message: str,
        help: str | None = None,
        line: int | None = None,
        column: int | None = None,
        length: int = 1,
    ) -> GlslpackError:
        text = self._text.split("\n")[line - 1] if line else None
        place = (self._name, line, column, length, text)
        return GlslpackError(Diagnostic("error", Code.BAD_CONFIG, message, *place, help=help))


def _present(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}
