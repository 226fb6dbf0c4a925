"""Finds and reads the file that an include names."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from glslpack.diagnostics import GlslpackError
from glslpack.source.code_files import is_string_name
from glslpack.source.file_paths import ancestors, display_path, is_within
from glslpack.source.files import Source
from glslpack.source.glslify import MANIFEST, SCHEME, module_candidates, parse_manifest
from glslpack.source.include_syntax import bare_target
from glslpack.source.store import FileStore


class Lookup(NamedTuple):
    """The result of looking for an included file."""

    path: str | None
    """The real path of the file that was found, if any."""
    tried: tuple[str, ...]
    """Every path tried, in order. A file that appears at one of them changes the result."""
    is_outside: bool = False
    """Whether the file is outside the folders that includes may reach."""
    manifests: tuple[str, ...] = ()
    """The paths among `tried` at which a package.json was read, or would have been."""


class ToolAliases(Protocol):
    """The aliases in the configs of a project's other tools."""

    configs: set[str]
    """The paths at which such a config has been looked for."""

    def find(self, target: str, beside: str) -> list[tuple[str, str]]:
        """Each folder that a prefix of the target may stand for, with the rest of the target."""


class IncludeResolver:
    """Finds the file that an `#include` names. Results are cached for the resolver's life.

    Includes may reach into the store's base, `root`, `include_dirs`, `given_dirs`, node_modules,
    and the folders of aliases. The `tool_aliases` are tried last.
    """

    def __init__(
        self,
        root: str = ".",
        include_dirs: Sequence[str] = (),
        given_dirs: Sequence[str] = (),
        files: FileStore | None = None,
        aliases: Mapping[str, str] | None = None,
        tool_aliases: ToolAliases | None = None,
    ) -> None:
        # Without a session's store, paths are relative to the current folder.
        self.files = files or FileStore(os.path.realpath(os.curdir))
        self.root = self._real(root)
        self.include_dirs = list(map(self._real, include_dirs))
        self.given_dirs = list(dict.fromkeys(map(self._real, given_dirs)))
        self._allowed = [self.root, self.files.base, *self.include_dirs, *self.given_dirs]
        # The longest prefix that fits wins.
        self._aliases = {
            prefix: self._real(path)
            for prefix, path in sorted((aliases or {}).items(), reverse=True)
        }
        self._allowed += self._aliases.values()
        self.tool_aliases = tool_aliases
        self._lookups: dict[tuple[str, str, str], Lookup] = {}
        self._package_dirs: dict[str, list[str]] = {}

    def read(self, path: str, name: str | None = None) -> Source:
        """The source at a real path; an entry is given its `name`. Raises GlslpackError."""
        return self.files.read(path, name)

    def text(self, path: str) -> str:
        """The text of the file at a real path; empty if it cannot be read."""
        try:
            return self.read(path).text
        except GlslpackError:
            return ""

    def display(self, path: str) -> str:
        """An absolute path as it is shown to the user."""
        return display_path(path, self.files.base)

    def find(self, target: str, importer: str) -> Lookup:
        """Looks for the file that a `lookup_target` names in the file at the path `importer`."""
        folder, _, name = importer.rpartition(os.sep)
        if target.startswith(SCHEME):  # Not cached: an edit to a package.json can change it.
            return self._find_module(target.removeprefix(SCHEME), folder or os.sep)
        has_suffix = "." in name and not is_string_name(name)
        key = (target, folder or os.sep, name[name.rfind(".") :] if has_suffix else "")
        if key not in self._lookups:
            self._lookups[key] = self._find(*key)
        return self._lookups[key]

    def is_alias(self, target: str) -> bool:
        return target in self._aliases

    def folders(self, target: str, beside: str) -> list[str]:
        """Where `target` is looked for, in order, from a file in the folder `beside`."""
        absent = set(self.package_candidates(beside)).difference(self.packages(beside))
        return [folder for folder in self._search_path(target, beside) if folder not in absent]

    def _search_path(self, target: str, beside: str) -> list[str]:
        """The result of `folders`, plus the node_modules folders that do not exist yet."""
        is_angled, target = target.startswith("<"), bare_target(target)
        if aliased := self.aliased(target):
            return [aliased[0]]
        if target.startswith("/"):
            # In some engines, `/` stands for the folder called `shaders`.
            inner = (path for path in ancestors(beside) if os.path.basename(path) == "shaders")
            return list(dict.fromkeys([self.root, *inner]))
        # In some engines, a file below `programs/` includes `programs/util.glsl`.
        above = (path for path in ancestors(beside) if is_within(os.path.dirname(path), self.root))
        first = target.partition("/")[0] if "/" in target else None
        resources = [os.path.dirname(path) for path in above if os.path.basename(path) == first]
        nearest = [*self.include_dirs, beside] if is_angled else [beside, *self.include_dirs]
        packages = self.package_candidates(beside)
        return list(dict.fromkeys([*nearest, self.root, *packages, *resources]))

    def places(self, target: str, beside: str) -> list[str]:
        """The paths that `target` may stand for, in order, before any suffix is added."""
        rest, folders = self.below_folder(target), self._search_path(target, beside)
        return [os.path.join(folder, rest) for folder in folders] if rest else folders

    def packages(self, beside: str) -> list[str]:
        """The node_modules folders at and above `beside` and the root."""
        return list(filter(self.files.is_folder, self.package_candidates(beside)))

    def package_candidates(self, beside: str) -> list[str]:
        """The paths at which `packages` looks, whether or not they exist."""
        if beside not in self._package_dirs:
            above = dict.fromkeys([*ancestors(beside), *ancestors(self.root)])
            self._package_dirs[beside] = [os.path.join(path, "node_modules") for path in above]
        return self._package_dirs[beside]

    def manifest(self, path: str) -> dict[str, Any]:
        """The fields of the package.json at `path`; none if it cannot be read."""
        return parse_manifest(self.text(path)) if self.files.is_file(path) else {}

    def find_manifest(self, path: str) -> Lookup:
        """Looks for the package.json of the package that holds a file."""
        tried = []
        for folder in ancestors(os.path.dirname(path)):
            tried.append(manifest := os.path.join(folder, MANIFEST))
            if self.files.is_file(manifest):
                return Lookup(manifest, tuple(tried))
        return Lookup(None, tuple(tried))

    def _real(self, path: str) -> str:
        return os.path.realpath(os.path.join(self.files.base, path))

    def aliased(self, target: str) -> tuple[str, str] | None:
        """The path that the target's prefix stands for, and the rest of the target."""
        for prefix, path in self._aliases.items():
            rest = target.removeprefix(prefix)
            # `@` is the prefix of `@/a`, and not of the package `@scope/a`.
            if rest != target and (rest[:1] in ("", "/") or prefix.endswith(("/", ":"))):
                return path, rest
        return None

    def tool_aliased(self, target: str, beside: str) -> list[tuple[str, str]]:
        """Like `aliased`, but by other tools' aliases. Empty if one of glslpack's own applies."""
        tools = self.tool_aliases
        return tools.find(target, beside) if tools and not self.aliased(target) else []

    def below_folder(self, target: str) -> str:
        """The part of a target that is joined to each of its `folders`."""
        return (self.aliased(name := bare_target(target)) or ("", name))[1].lstrip("/")

    def _find(self, target: str, beside: str, importer_suffix: str) -> Lookup:
        suffixes = dict.fromkeys(["", ".glsl", importer_suffix])
        bare = bare_target(target)

        def bases() -> Iterator[str]:
            yield from self.places(target, beside) + [bare] * os.path.isabs(bare)
            for path, rest in self.tool_aliased(bare, beside):
                if (real := os.path.realpath(path)) not in self._allowed:
                    self._allowed.append(real)
                yield os.path.join(path, rest) if rest else path

        return self._first_file((base + suffix for base in bases() for suffix in suffixes), beside)

    def _find_module(self, target: str, beside: str) -> Lookup:
        manifests: list[str] = []

        def read(path: str) -> dict[str, Any]:
            manifests.append(path)
            return self.manifest(path)

        candidates = module_candidates(target, beside, self.package_candidates(beside), read)
        lookup = self._first_file(candidates, beside)
        return lookup._replace(tried=(*manifests, *lookup.tried), manifests=tuple(manifests))

    def _first_file(self, candidates: Iterable[str], beside: str) -> Lookup:
        tried = []
        for candidate in map(os.path.normpath, candidates):
            tried.append(candidate)
            if self.files.is_file(candidate):
                path = os.path.realpath(candidate)
                return Lookup(path, tuple(tried), not self._allows(candidate, path, beside))
        return Lookup(None, tuple(tried))

    def _allows(self, candidate: str, path: str, beside: str) -> bool:
        """Whether an include may reach the real `path` that was found at `candidate`."""
        for packages in self.packages(beside):
            if is_within(candidate, packages):
                # A linked package lives elsewhere, and its files include one another there.
                parts = os.path.relpath(candidate, packages).split(os.sep)
                name = parts[: 2 if parts[0].startswith("@") else 1]
                package = os.path.realpath(os.path.join(packages, *name))
                if package not in self._allowed:
                    self._allowed.append(package)
        return any(is_within(path, folder) for folder in self._allowed)
