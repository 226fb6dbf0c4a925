"""Finds the config, glslpack.toml or [tool.glslpack], and puts a command's flags on top."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glslpack.config.file import ConfigFile
from glslpack.config.reading import OPTION_KEYS, SETTING_KEYS, TableReader, pick
from glslpack.config.schema import IS_VERSION
from glslpack.config.settings import CONFIG_NAMES, FORMATS, Settings, merge_tables
from glslpack.diagnostics import Code, close_match, failure
from glslpack.hosts import HOSTS
from glslpack.link.overrides import parse_overrides
from glslpack.source.file_paths import ancestors, display_path


def load_settings(
    base: str,
    paths: Sequence[str],
    flags: Mapping[str, Any],
    table: Mapping[str, Any] | None = None,
) -> Settings:
    """The settings of the config that applies in `base`, with a command's paths and flags on top.

    A flag wins over the config, or adds to it where the setting is a list of names or folders.
    A flag that is missing, None or () was not given. `table` holds more of the config's keys, such
    as a bundler plugin's options, which win over the file's. Raises GlslpackError.
    """
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    include_dirs, keep = given.get("include_dirs", ()), given.get("keep", ())
    for folder in include_dirs:
        if not (folder and os.path.isdir(os.path.join(base, folder))):
            raise failure(Code.USAGE, f"-I {folder}: no such folder")
    for name in keep:
        if not name.isidentifier():
            raise failure(Code.USAGE, f"--keep {name}: not a name", "give each name its own --keep")
    if "loader_version" in given and not IS_VERSION.holds(given["loader_version"]):
        raise failure(Code.USAGE, f"--loader-version {IS_VERSION.otherwise}", IS_VERSION.help)
    config = _load_config(base, given.get("config"), table or {})
    hosts = (*HOSTS, *dict(config.options.hosts))
    if (host := given.get("host", HOSTS[0])) not in hosts:
        near = close_match(host, hosts)
        help = f"did you mean {near}?" if near else f"use {', '.join(hosts)}"
        raise failure(Code.USAGE, f"--host: '{host}' is not a host", help)
    options = replace(
        config.options,
        overrides=parse_overrides(given.get("defines", ()), given.get("undefines", ())),
        keep=(*config.options.keep, *keep),
        ignore=(*config.options.ignore, *given.get("ignore", ())),
        select=(*config.options.select, *given.get("select", ())),
        lint=bool(given.get("lint") or given.get("select")),
        **pick(given, *OPTION_KEYS),
    )
    # The config's `mangle` must not stop the commands that do not mangle.
    if "mangle" in given:
        options.check_mangle()
    elif options.mangle and given.get("minify") is False:
        options = replace(options, mangle=False)
    return replace(
        config,
        paths=tuple(paths),
        output=given.get("output_dir") or config.output,
        include_dirs=(*include_dirs, *config.include_dirs),
        exclude=(*config.exclude, *map(config.from_root, given.get("exclude", ()))),
        file_flags=pick(given, "host", "target", "loader_version", "stage"),
        options=options,
        emit=_read_formats(given.get("emit", ())) or config.emit,
        **pick(given, *SETTING_KEYS, "validator", "vary", "force", "keep_going"),
    )


def _read_formats(lists: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for listed in lists for name in listed.split(","))
    for name in names:
        if name not in FORMATS:
            near = close_match(name, FORMATS)
            help = f"did you mean {near}?" if near else f"choose among {','.join(FORMATS)}"
            raise failure(Code.USAGE, f"--emit: '{name}' is not a format", help)
    return names


def _load_config(base: str, path: str | None, extra: Mapping[str, Any]) -> Settings:
    """The settings in the config at `path`, or else in the nearest one, with `extra` on top."""
    base = os.path.realpath(base)
    if path:
        path = os.path.join(base, path)
        file = ConfigFile.read(path, display_path(path, base))
        table = file.table() or {}
    else:
        _, file, table = first_config(config_paths(ancestors(base)), base)
    if file.name is None and not extra:
        return Settings(base=base)
    root = os.path.dirname(file.name or "") or "."
    settings = TableReader(file, base, root).settings(table)
    if extra:
        # The file alone is valid, so any fault is in `extra`, which has no lines to point at.
        merged = TableReader(ConfigFile(), base, root).settings(merge_tables(table, extra))
        return replace(merged, config=file.name)
    return settings


def config_paths(folders: Iterable[str]) -> list[str]:
    """The paths at which a config may be in these folders, in the order in which they count."""
    return [os.path.join(folder, name) for folder in folders for name in CONFIG_NAMES]


def first_config(paths: Iterable[str], base: str) -> tuple[str | None, ConfigFile, dict[str, Any]]:
    """The path, text and table of the first file that has settings. Raises GlslpackError."""
    for path in filter(os.path.isfile, paths):
        file = ConfigFile.read(path, display_path(path, base))
        if (table := file.table()) is not None:
            return path, file, table
    return None, ConfigFile(), {}
