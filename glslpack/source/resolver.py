"""Finds and reads the file that an include names."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from glslpack.diagnostics import close_match
from glslpack.source.files import Source, read_source


@dataclass(frozen=True)
class Lookup:
    path: str | None
    """The real path of the file that was found, if any."""
    tried: tuple[str, ...]
    """Every path tried, in order. A file that appears at one of them changes the result."""
    is_outside: bool = False


def display_path(path: str) -> str:
    """A path relative to the working folder, unless it is far from it."""
    try:
        relative = os.path.relpath(path)
    except ValueError:  # On another drive.
        return path
    is_far = relative.startswith(os.path.join("..", "..", ".."))
    return (path if is_far else relative).replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


class IncludeResolver:
    """Sees each file once, so a build that should notice changes needs a new one.

    Includes may reach into `root`, `include_dirs`, `given_dirs` and node_modules.
    """

    def __init__(
        self, root: str = ".", include_dirs: Sequence[str] = (), given_dirs: Sequence[str] = ()
    ) -> None:
        self.root = os.path.realpath(root)
        self.include_dirs = [os.path.realpath(folder) for folder in include_dirs]
        self.given_dirs = list(dict.fromkeys(map(os.path.realpath, given_dirs)))
        self._allowed = [self.root, os.getcwd(), *self.include_dirs, *self.given_dirs]
        self._sources: dict[str, Source] = {}
        self._lookups: dict[tuple[str, str, str], Lookup] = {}
        self._package_dirs: dict[str, list[str]] = {}

    def read(self, path: str) -> Source:
        """The chunk at a real path. Raises GlslpackError."""
        if path not in self._sources:
            self._sources[path] = read_source(display_path(path), path)
        return self._sources[path]

    def find(self, target: str, importer: str) -> Lookup:
        key = (target, os.path.dirname(importer), os.path.splitext(importer)[1])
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

    def _find(self, target: str, beside: str, importer_suffix: str) -> Lookup:
        suffixes = dict.fromkeys(["", ".glsl", importer_suffix])
        bases = [
            os.path.join(folder, target.lstrip("/")) for folder in self.folders(target, beside)
        ]
        tried = []
        for base in [*bases, target] if os.path.isabs(target) else bases:
            for suffix in suffixes:
                tried.append(candidate := os.path.normpath(base + suffix))
                if os.path.isfile(candidate):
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
