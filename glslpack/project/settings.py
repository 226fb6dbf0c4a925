"""Everything that decides what a command reads, does and writes."""

import os
from dataclasses import dataclass, field

from glslpack.link.finder import Finder
from glslpack.options import Options


@dataclass(frozen=True)
class Settings:
    paths: tuple[str, ...] = ()
    """Entries, and folders to search for entries."""
    output: str = "dist"
    root: str = "."
    include_dirs: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    validate: bool = True
    validator: str | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        """`paths` or, without any, the folder shaders/ if there is one, and else the root."""
        shaders = os.path.normpath(os.path.join(self.root, "shaders"))
        return self.paths or (shaders if os.path.isdir(shaders) else self.root,)

    def new_finder(self) -> Finder:
        folders = [
            path if os.path.isdir(path) else os.path.dirname(os.path.realpath(path))
            for path in self.inputs
        ]
        return Finder(self.root, self.include_dirs, folders)
