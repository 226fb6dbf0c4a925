"""Everything that decides what a command reads, does and writes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from glslpack import hosts
from glslpack.application.aliases import ConfigAliases
from glslpack.config.globs import matches
from glslpack.link.overrides import Override
from glslpack.options import Options
from glslpack.source.code_files import split_string_name
from glslpack.source.file_paths import display_path, relative_path
from glslpack.source.folders import is_shader_name
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import FileStore
from glslpack.syntax.language import STAGES

CONFIG_NAMES = ("glslpack.toml", "pyproject.toml")
FORMATS = ("glsl", "js", "html", "manifest", "c", "rust", "spv")


@dataclass(frozen=True)
class Settings:
    """A project's config, with a command's arguments on top. Paths are relative to `base`."""

    paths: tuple[str, ...] = ()
    """The entries, folders and globs that the command names."""
    output: str = "dist"
    root: str = "."
    """The project's folder: the config's, or else `base`."""
    include_dirs: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    """The build options. Their overrides are the command's, which win over the config's."""
    validate: bool | Literal["warn"] = True
    """With "warn", a bundler waives errors in its imports. A command treats "warn" as True."""
    validator: str | None = None
    config: str | None = None
    """The config file, if there is one."""
    entries: tuple[str, ...] = ()
    """The config's entries, folders and globs."""
    exclude: tuple[str, ...] = ()
    """Globs, from the root, of what a search for entries leaves out."""
    files: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The config's tables for single files, by their globs."""
    file_flags: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `files` tables that the command's flags set for every file."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The folder that each prefix of an include stands for."""
    overrides: Mapping[str, tuple[Override, ...]] = field(default_factory=dict)
    """The config's overrides, by the glob of the entries that get them."""
    variants: Mapping[str, tuple[Override, ...]] = field(default_factory=dict)
    vary: tuple[str, ...] = ()
    """The values of the `--vary` flags."""
    emit: tuple[str, ...] = ("glsl",)
    source_map: bool | None = None
    """None if unset: a command then writes no map, and a bundler decides for itself."""
    force: bool = False
    """Whether outputs may replace files that glslpack did not write."""
    keep_going: bool = False
    """Whether the programs that pass are written or drawn, though others fail."""
    verify: bool = False
    cache: bool = True
    inline: bool = False
    """Whether a bundler plugin puts the bundles of strings in their place."""
    follows_bundles: bool = True
    """Whether code that loads a bundle uses its entry. A bundler builds just what is imported."""
    base: str = "."
    """The folder that paths are read from and shown from. It is made a real path at once."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "base", os.path.realpath(self.base))
        object.__setattr__(self, "options", replace(self.options, spirv="spv" in self.emit))

    def absolute(self, path: str) -> str:
        """The absolute path, with its links left as they are."""
        return os.path.normpath(os.path.join(self.base, path))

    def real(self, path: str) -> str:
        """The real path, which identifies a file."""
        return os.path.realpath(os.path.join(self.base, path))

    @property
    def real_root(self) -> str:
        return self.real(self.root)

    @property
    def real_output(self) -> str:
        return self.real(self.output)

    def display(self, path: str) -> str:
        """The path as it is shown to the user."""
        return display_path(self.absolute(path), self.base)

    def from_root(self, path: str) -> str:
        """The path as the config's globs see it."""
        return relative_path(self.absolute(path), self.absolute(self.root))

    def excludes(self, path: str) -> bool:
        return any(matches(self.from_root(path), glob) for glob in self.exclude)

    def configured_for(self, path: str) -> dict[str, Any]:
        """The `[files."GLOB"]` tables that match a file, as one. A later table wins."""
        if not self.files:
            return {}
        name = self.from_root(path)
        tables = [table for glob, table in self.files.items() if matches(name, glob)]
        merged = merge_tables(*tables)
        if "declare" in merged:
            texts = (table["declare"] for table in tables if "declare" in table)
            merged["declare"] = "".join(f"{text.rstrip()}\n" for text in dict.fromkeys(texts))
        return merged

    def for_file(self, path: str) -> dict[str, Any]:
        """A file's `configured_for` settings, with the command's flags on top."""
        return {**self.configured_for(path), **self.file_flags}

    @property
    def texture_paths(self) -> list[str]:
        """The pictures and shaders that the config names as textures."""
        tables = (table.get("textures", {}) for table in self.files.values())
        return list(dict.fromkeys(path for textures in tables for path in textures.values()))

    def is_folder(self, path: str) -> bool:
        return bool(path) and os.path.isdir(os.path.join(self.base, path))

    def is_searched(self, path: str) -> bool:
        """Whether an input is a folder or a glob, and not a single file."""
        return self.is_folder(self.split_glob(path)[0])

    def split_glob(self, path: str) -> tuple[str, str]:
        """A glob's starting folder and the rest of it, which is empty for a plain path."""
        parts = path.replace(os.sep, "/").split("/")
        for index, part in enumerate(parts):
            is_pattern = not set(part).isdisjoint("*?[")
            if is_pattern and not os.path.exists(self.absolute("/".join(parts[: index + 1]))):
                return "/".join(parts[:index]) or ".", "/".join(parts[index:])
        return path, ""

    def starts(self, paths: tuple[str, ...]) -> list[str]:
        """The real path of each file or folder, or of the folder in which a glob starts."""
        return [self.real(split_string_name(self.split_glob(path)[0])[0]) for path in paths]

    def folders(self, paths: tuple[str, ...]) -> list[str]:
        """The `starts` of some inputs, with a file's folder in place of the file."""
        starts = self.starts(paths)
        return [path if os.path.isdir(path) else os.path.dirname(path) for path in starts]

    @property
    def default_inputs(self) -> tuple[str, ...]:
        """The config's entries; else the folder shaders/ if there is one; else the root."""
        shaders = os.path.normpath(os.path.join(self.root, "shaders"))
        return self.entries or (shaders if self.is_folder(shaders) else self.root,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.paths or self.default_inputs

    @property
    def takes_configured_entries(self) -> bool:
        """Whether the inputs are the config's `entries`, because the command names none."""
        return bool(self.entries) and not self.paths

    @property
    def covers_all_entries(self) -> bool:
        """Whether the command is about all of the config's entries, and not only some."""
        return {*map(self.absolute, self.inputs)} >= {*map(self.absolute, self.default_inputs)}

    @property
    def configured_overrides(self) -> list[Override]:
        layers = [*self.overrides.values(), *self.variants.values()]
        return [override for layer in layers for override in layer]

    @property
    def all_overrides(self) -> list[Override]:
        """The command's overrides and the config's, whichever entries they are for."""
        return [*self.options.overrides, *self.configured_overrides]

    @property
    def entry_points(self) -> frozenset[str]:
        """The functions that some host calls, built in or the user's own."""
        return hosts.entry_points().union(*(host.entry_points for _, host in self._user_hosts()))

    @property
    def stage_macros(self) -> dict[str, str]:
        """The macros by which some host picks a stage out of a file, each with its stage."""
        macros = {host.stage_macro: stage for stage, host in self._user_hosts() if host.stage_macro}
        return hosts.stage_macros() | macros

    @property
    def states_stages(self) -> bool:
        """Whether the config gives some files a stage, so that any suffix may be a shader's."""
        return any("stage" in table for table in self.files.values())

    def is_shader_file(self, name: str) -> bool:
        """Whether a file counts as a shader, by its suffix or by the config."""
        return is_shader_name(os.path.basename(name)) or "stage" in self.configured_for(name)

    def _user_hosts(self) -> list[tuple[str, hosts.Host]]:
        user = self.options.hosts
        return [(stage, hosts.load_host(name, stage, user)) for name, _ in user for stage in STAGES]

    def new_resolver(self, files: FileStore | None = None) -> IncludeResolver:
        """An include resolver that may reach into the folders of the inputs."""
        folders = self.folders((*self.inputs, *self.entries))
        files = files or FileStore(self.base)
        tools = ConfigAliases(files, self.real_root)
        return IncludeResolver(self.root, self.include_dirs, folders, files, self.aliases, tools)


def merge_tables(*tables: Mapping[str, Any]) -> dict[str, Any]:
    """Merges tables, and their inner tables too. For any other value, the last table wins."""
    merged: dict[str, Any] = {}
    for key, value in (item for table in tables for item in table.items()):
        are_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge_tables(merged[key], value) if are_tables else value
    return merged
