"""Everything that decides what a command reads, does and writes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from glslpack.link.overrides import Override
from glslpack.options import Options
from glslpack.project.globs import split_glob
from glslpack.source.resolver import IncludeResolver

CONFIG_NAME = "glslpack.toml"
FORMATS = ("glsl", "js", "html", "manifest")


@dataclass(frozen=True)
class Settings:
    paths: tuple[str, ...] = ()
    """The entries, folders and globs that the command names."""
    output: str = "dist"
    root: str = "."
    include_dirs: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    """Its overrides are those of the command, which win over the config's."""
    validate: bool = True
    validator: str | None = None
    config: str | None = None
    """The config file, if there is one."""
    entries: tuple[str, ...] = ()
    """The config's entries, folders and globs."""
    overrides: Mapping[str, tuple[Override, ...]] = field(default_factory=dict)
    """The config's overrides, by the glob of the entries that get them."""
    variants: Mapping[str, tuple[Override, ...]] = field(default_factory=dict)
    vary: tuple[str, ...] = ()
    emit: tuple[str, ...] = ("glsl",)
    verify: bool = False
    cache: bool = True

    @property
    def default_inputs(self) -> tuple[str, ...]:
        """The config's entries; else the folder shaders/ if there is one; else the root."""
        shaders = os.path.normpath(os.path.join(self.root, "shaders"))
        return self.entries or (shaders if os.path.isdir(shaders) else self.root,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.paths or self.default_inputs

    @property
    def is_whole(self) -> bool:
        """Whether the command is about all of the config's entries, and not only some."""
        return {*map(os.path.abspath, self.inputs)} >= {*map(os.path.abspath, self.default_inputs)}

    @property
    def configured_overrides(self) -> list[Override]:
        layers = [*self.overrides.values(), *self.variants.values()]
        return [each for layer in layers for each in layer]

    def new_resolver(self) -> IncludeResolver:
        starts = (split_glob(path)[0] for path in (*self.inputs, *self.entries))
        folders = [
            path if os.path.isdir(path) else os.path.dirname(os.path.realpath(path))
            for path in starts
        ]
        return IncludeResolver(self.root, self.include_dirs, folders)
