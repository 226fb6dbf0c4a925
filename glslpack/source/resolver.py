"""Finds and reads the file that an include names."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from glslpack.diagnostics import close_match
from glslpack.source import store
from glslpack.source.files import Source
from glslpack.source.store import FileStore


@dataclass(frozen=True)
class Lookup:
    """Where an include leads."""

    path: str | None
    """The real path of the file that was found, if any."""
    tried: tuple[str, ...]
    """Every path tried, in order. A file that appears at one of them changes the result."""
    is_outside: bool = False


def display_path(path: str) -> str:
    return store.display_path(os.path.abspath(path), os.getcwd())


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> Iterator[str]:
    """The folder, its parent, and so on."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


class IncludeResolver:
    """Finds the file that an `#include` names. Results are cached for the resolver's life.

    Includes may reach into the store's base, `root`, `include_dirs`, `given_dirs` and node_modules.
    """

    def __init__(
        self,
        root: str = ".",
        include_dirs: Sequence[str] = (),
        given_dirs: Sequence[str] = (),
        files: FileStore | None = None,
    ) -> None:
        self.files = files or FileStore(os.path.realpath(os.curdir))
        self.root = self._real(root)
        self.include_dirs = list(map(self._real, include_dirs))
        self.given_dirs = list(dict.fromkeys(map(self._real, given_dirs)))
        self._allowed = [self.root, self.files.base, *self.include_dirs, *self.given_dirs]
        self._lookups: dict[tuple[str, str, str], Lookup] = {}
        self._package_dirs: dict[str, list[str]] = {}

    def read(self, path: str, name: str | None = None) -> Source:
        """The source at a real path, shown as `name` if that is given. Raises GlslpackError."""
        return self.files.read(path, name)

    def display(self, path: str) -> str:
        """An absolute path as it is shown to the user."""
        return store.display_path(path, self.files.base)

    def find(self, target: str, importer: str) -> Lookup:
        """Where `#include "target"` leads from the file at the real path `importer`."""
        folder, _, name = importer.rpartition(os.sep)
        key = (target, folder or os.sep, name[name.rfind(".") :] if "." in name else "")
        if key not in self._lookups:
            self._lookups[key] = self._find(*key)
        return self._lookups[key]

    def folders(self, target: str, beside: str) -> list[str]:
        """Where `target` is looked for, in order, from a file in the folder `beside`."""
        if target.startswith("/"):
            return [self.root]
        return list(dict.fromkeys([beside, *self.include_dirs, self.root, *self.packages(beside)]))

    def packages(self, beside: str) -> list[str]:
        """The node_modules folders at and above `beside` and the root."""
        if beside not in self._package_dirs:
            above = dict.fromkeys([*ancestors(beside), *ancestors(self.root)])
            folders = [os.path.join(folder, "node_modules") for folder in above]
            self._package_dirs[beside] = list(filter(os.path.isdir, folders))
        return self._package_dirs[beside]

    def _real(self, path: str) -> str:
        return os.path.realpath(os.path.join(self.files.base, path))

    def _find(self, target: str, beside: str, importer_suffix: str) -> Lookup:
        suffixes = dict.fromkeys(["", ".glsl", importer_suffix])
        bases = [
            os.path.join(folder, target.lstrip("/")) for folder in self.folders(target, beside)
        ]
        tried = []
        for base in [*bases, target] if os.path.isabs(target) else bases:
            for suffix in suffixes:
                tried.append(candidate := os.path.normpath(base + suffix))
                if self.files.is_file(candidate):
                    path = os.path.realpath(candidate)
                    return Lookup(path, tuple(tried), not self._allows(candidate, path, beside))
        return Lookup(None, tuple(tried))

    def _allows(self, candidate: str, path: str, beside: str) -> bool:
        for packages in self.packages(beside):
            if is_within(candidate, packages):
                # A linked package lives elsewhere, and its files include one another there.
                parts = os.path.relpath(candidate, packages).split(os.sep)
                name = parts[: 2 if parts[0].startswith("@") else 1]
                package = os.path.realpath(os.path.join(packages, *name))
                if package not in self._allowed:
                    self._allowed.append(package)
        return any(is_within(path, folder) for folder in self._allowed)

    def near_match(self, target: str, importer: str) -> str | None:
        """A spelling close to `target` that names a file."""
        for folder in self.folders(target, os.path.dirname(importer)):
            parts: list[str] = []
            for part in target.strip("/").split("/"):
                here = os.path.join(folder, *parts)
                names = os.listdir(here) if os.access(here, os.R_OK) and os.path.isdir(here) else []
                match = part if part in (".", "..", *names) else _closest_file(part, names)
                if match is None:
                    break
                parts.append(match)
            else:
                found = os.path.join(folder, *parts)
                if os.path.isfile(found) and os.path.realpath(found) != importer:
                    return "/" * target.startswith("/") + "/".join(parts)
        return None


def _closest_file(name: str, names: list[str]) -> str | None:
    # A shared ".glsl" would make any two short names look alike.
    by_stem = {os.path.splitext(each)[0]: each for each in sorted(names, key=_is_chunk_name)}
    stem = close_match(os.path.splitext(name)[0], by_stem)
    return by_stem[stem] if stem else None


def _is_chunk_name(name: str) -> bool:
    return name.lower().endswith(".glsl")
