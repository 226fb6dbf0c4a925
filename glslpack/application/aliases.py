"""The aliases that a project states for TypeScript and for Vite."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from glslpack.diagnostics import GlslpackError
from glslpack.source.file_paths import ancestors, ancestors_within
from glslpack.source.glslify import parse_manifest
from glslpack.source.store import FileStore

_VITE_NAMES = [f"vite.config.{suffix}" for suffix in ("js", "mjs", "ts", "cjs", "mts", "cts")]
_TYPESCRIPT_NAMES = ("tsconfig.json", "jsconfig.json")
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = rf"{_STRING}|//[^\n]*|/\*[\s\S]*?\*/"
_TRAILING_COMMA = rf"{_STRING}|,(?=\s*[]}}])"

_Places = list[tuple[str, str]]
"""Pairs of a folder or a file, and the path below it."""


class _Paths(NamedTuple):
    """What one tsconfig.json says about imports, with what it inherits."""

    base_url: str | None = None
    patterns: Mapping[str, Any] | None = None
    folder: str = ""
    """The folder of the config that states the patterns."""


class ConfigAliases:
    """The `ToolAliases` of tsconfig.json and vite.config. Each is read once, when first needed."""

    def __init__(self, files: FileStore, root: str) -> None:
        self._files, self._root = files, root
        self.configs: set[str] = set()
        self._vite: dict[str, Sequence[tuple[str, str]]] = {}
        self._typescript: dict[str, list[_Paths]] = {}

    def find(self, target: str, beside: str) -> _Places:
        """Returns where the configs at and above `beside` say that a target is, nearest first."""
        if target.startswith(("./", "../")) or not target.strip("."):
            return []
        own = beside.partition(os.sep + "node_modules")[0]
        folders = ancestors_within(own, self._root) or [self._root]
        found = (
            place
            for folder in folders
            for place in (*self._by_vite(target, folder), *self._by_typescript(target, folder))
        )
        places = ((os.path.normpath(path), rest) for path, rest in found if "\0" not in path + rest)
        return list(dict.fromkeys(places))

    def _first(self, folder: str, names: Sequence[str]) -> str | None:
        return next(filter(self._is_config, (os.path.join(folder, name) for name in names)), None)

    def _is_config(self, path: str) -> bool:
        self.configs.add(path)
        return self._files.is_file(path)

    def _text(self, path: str) -> str:
        try:
            return self._files.read(path).text
        except GlslpackError:
            return ""

    def _by_vite(self, target: str, folder: str) -> _Places:
        if not (config := self._first(folder, _VITE_NAMES)):
            return []
        if config not in self._vite:
            text = self._text(config)
            # Reading the config takes a parser, which most builds can do without.
            if "alias" not in text or target.partition("/")[0] not in text:
                return []
            from glslpack.application.vite_config import vite_aliases

            self._vite[config] = vite_aliases(self._files, config)
        fitting = [
            (name, path)
            for name, path in self._vite[config]
            if f"{target}/".startswith(f"{name.removesuffix('/')}/")
        ]
        # Vite takes the first that fits.
        return [
            (p, target[len(name) :].lstrip("/")) for name, p in fitting if name == fitting[0][0]
        ]

    def _by_typescript(self, target: str, folder: str) -> Iterator[tuple[str, str]]:
        if folder not in self._typescript:
            config = self._first(folder, _TYPESCRIPT_NAMES)
            # Vite's templates keep their options in the files that tsconfig.json refers to.
            configs = [config, *self._references(config)] if config else []
            self._typescript[folder] = [self._paths(path, set()) for path in configs]
        for base_url, patterns, own in self._typescript[folder]:
            base = base_url and base_url.replace("${configDir}", folder)
            for path, rest in _substituted(target, patterns or {}):
                yield os.path.join(base or own, path.replace("${configDir}", folder)), rest
            if base and not target.startswith("/"):
                yield base, target

    def _json(self, path: str) -> dict[str, Any]:
        text = re.sub(_COMMENT, lambda match: match[1] or " ", self._text(path))
        return parse_manifest(re.sub(_TRAILING_COMMA, lambda match: match[1] or "", text))

    def _references(self, config: str) -> Iterator[str]:
        for reference in _listed(self._json(config).get("references")):
            name = reference.get("path") if isinstance(reference, dict) else None
            # A folder is another project, whose files find its config by themselves.
            if isinstance(name, str) and name.endswith(".json"):
                path = os.path.normpath(os.path.join(os.path.dirname(config), name))
                yield from filter(self._is_config, [path])

    def _paths(self, config: str, seen: set[str]) -> _Paths:
        seen.add(config)
        fields, folder, paths = self._json(config), os.path.dirname(config), _Paths()
        layers = []
        for name in _listed(fields.get("extends")):
            parent = isinstance(name, str) and self._extended(name, folder)
            if parent and parent not in seen:
                layers.append(self._paths(parent, seen))
        if isinstance(options := fields.get("compilerOptions"), dict):
            base, patterns = options.get("baseUrl"), options.get("paths")
            if isinstance(base, str) and not base.startswith("${configDir}"):
                base = os.path.join(folder, base)
            layers.append(_Paths(base if isinstance(base, str) else None, patterns, folder))
        for layer in layers:
            paths = paths._replace(base_url=layer.base_url or paths.base_url)
            if isinstance(layer.patterns, dict):
                paths = layer._replace(base_url=paths.base_url)
        return paths

    def _extended(self, name: str, folder: str) -> str | None:
        """The real path of the config that `extends` names: a file, or one in a package."""
        packages = (os.path.join(path, "node_modules") for path in ancestors(folder))
        starts = [folder] if name.startswith((".", "/")) else packages
        endings = ("", ".json", "/tsconfig.json")
        paths = (os.path.normpath(os.path.join(s, name + end)) for s in starts for end in endings)
        if found := next(filter(self._is_config, paths), None):
            self.configs.add(found := os.path.realpath(found))
        return found


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _substituted(target: str, patterns: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The places that TypeScript's `paths` give a target. The longest matching prefix wins."""
    fitting = [
        (len(start), pattern, target[len(start) : len(target) - len(end)])
        for pattern in patterns
        for start, star, end in [pattern.partition("*")]
        if (target.startswith(start) and target[len(start) :].endswith(end) and star)
        or pattern == target
    ]
    if fitting:
        _, pattern, middle = max(fitting, key=lambda fit: (fit[1] == target, fit[0]))
        for path in (path for path in _listed(patterns[pattern]) if isinstance(path, str)):
            start, star, end = path.partition("*")
            folder, name = os.path.split(start)
            yield (folder, (name + middle + end).lstrip("/")) if star else (path, "")
