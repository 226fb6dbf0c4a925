"""Looks outside a program: at the shaders beside it, and at its project's manifests."""

import fnmatch
import itertools
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from glslpack.source.file_paths import ancestors, is_within
from glslpack.source.folders import listing, walk
from glslpack.source.glslify import is_glslify
from glslpack.source.include_syntax import is_include
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.cached import cached_property
from glslpack.syntax.language import split_stage
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import blank_comments, names_in

if TYPE_CHECKING:
    from glslpack.hosts.platforms import Platforms

_DEPENDENCY_KINDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_MAX_SAMPLED = 24
_FIXED_FUNCTION = (
    *("gl_Vertex", "gl_Normal", "gl_Color", "gl_FrontColor", "gl_TexCoord", "gl_MultiTexCoord0"),
    *("gl_ModelViewMatrix", "gl_ModelViewProjectionMatrix", "ftransform"),
)
_SHOWS_ES = (
    r"#\s*version\s+(?:100|\d+\s+es)\b|\b(?:low|medium|high)p\b"
    r"|\bGL_(?:ES|OES_\w+|FRAGMENT_PRECISION_HIGH)\b"
)


def shows_es(text: str) -> bool:
    """Whether a shader states an ES version or, if it states none, has words such as `highp`."""
    if not re.search(_SHOWS_ES, text):
        return False
    code = blank_comments(text)
    stated = re.search(r"#\s*version.*", code)
    return bool(re.search(_SHOWS_ES, stated[0] if stated else code))


class Neighbours:
    """Answers questions about a project's other files. It caches, so make a new one per build."""

    def __init__(self, resolver: IncludeResolver) -> None:
        self._resolver = resolver
        self._listings: dict[str, list[str]] = {}
        self._names: dict[str, list[str]] = {}
        self._users: dict[tuple[str, ...], str | None] = {}
        self._apis: dict[tuple[str, bool], dict[str, list[str]]] = {}
        self._desktops: dict[str, str | None] = {}
        self._steps: dict[tuple[str, ...], list[tuple[list[str], list[str]]]] = {}

    @cached_property
    def _platforms(self) -> "Platforms":
        from glslpack.hosts.platforms import Platforms

        return Platforms(self._resolver)

    def shaders(self, folder: str) -> list[str]:
        """The paths of the shader files in a folder."""
        if folder not in self._listings:
            paths = (path for _, found in walk(folder, max_depth=0) for path in found)
            self._listings[folder] = list(filter(os.path.isfile, paths))
        return self._listings[folder]

    def named(self, folder: str, stem: str) -> str | None:
        """The shader file in a folder that has this name before its suffixes, in any case."""
        start = os.path.join(folder, stem + ".").casefold()
        return next((p for p in self.shaders(folder) if p.casefold().startswith(start)), None)

    def nearby(self, folder: str, *globs: str) -> str | None:
        """The first file that matches a glob, in a folder or in the two above it."""
        for ancestor in itertools.islice(ancestors(folder), 3):
            if ancestor not in self._names:
                self._names[ancestor] = listing(ancestor)
            if found := [n for glob in globs for n in fnmatch.filter(self._names[ancestor], glob)]:
                return os.path.join(ancestor, min(found))
            # The folders above the root belong to another project.
            if ancestor == self._resolver.root != folder:
                break
        return None

    def shader_using(self, folder: str, *names: str) -> str | None:
        """The first shader file in a folder that uses a name without declaring it.

        A name such as "a b" stands for two that must both be used.
        """
        if (key := (folder, *names)) not in self._users:
            users = (path for path in self.shaders(folder) if self._uses(path, names))
            self._users[key] = next(users, None)
        return self._users[key]

    def written_for(self, folder: str, api: str) -> str | None:
        """A shader for `api` ("vulkan" or "opengl"), if most shaders with a known API are for it.

        The folder's own shaders decide, or else those in its parent and in the folders beside it.
        """
        by_api, parent = self._by_api(folder, False), os.path.dirname(folder)
        roots = (self._resolver.root, *self._resolver.given_dirs)
        if not by_api and any(is_within(parent, root) for root in roots):
            by_api = self._by_api(parent, True)
        most = max(sorted(by_api, reverse=True), key=lambda key: len(by_api[key]), default=None)
        return by_api[api][0] if most == api else None

    def for_desktop(self, folder: str) -> str | None:
        """The file that shows a native project; None if the folder's shaders are for the web or ES.

        In a project for both, a folder is for the desktop if it uses the fixed-function built-ins.
        """
        if folder not in self._desktops:
            desktop, es = self._platforms.around(folder)
            is_desktop = desktop and (
                self.shader_using(folder, *_FIXED_FUNCTION)
                if es
                else not self._is_mostly_es(folder)
            )
            self._desktops[folder] = desktop if is_desktop else None
        return self._desktops[folder]

    def answer(self, question: Sequence[str]) -> str | None:
        """Answers a recorded question: the name of one of the methods above, then its arguments."""
        path: str | None = getattr(self, question[0])(*question[1:])
        return path

    def dependencies(self, folder: str, tried: list[str]) -> dict[str, str]:
        """The version range of each npm package that the project depends on. Adds to `tried`."""
        found: dict[str, str] = {}
        for path in self._manifests(folder, ["package.json"], tried):
            for table in map(self._resolver.manifest(path).get, _DEPENDENCY_KINDS):
                if isinstance(table, dict):
                    found = {name: str(range) for name, range in table.items()} | found
        return found

    def manifest(self, folder: str, patterns: Mapping[str, str], tried: list[str]) -> str | None:
        """The nearest manifest whose text matches the pattern for its name. Adds to `tried`."""
        for path in self._manifests(folder, patterns, tried):
            for name, pattern in patterns.items():
                if path.endswith(name) and re.search(pattern, self._resolver.text(path)):
                    return path
        return None

    def _manifests(self, folder: str, names: Collection[str], tried: list[str]) -> Iterator[str]:
        """The files with these names in `folder` and above it, nearest first. Adds to `tried`.

        Past the project's root, the search ends at the first such file or at the repository's top.
        """
        if (key := (folder, *names)) not in self._steps:
            self._steps[key] = list(self._upwards(folder, names)) if names else []
        for paths, found in self._steps[key]:
            tried += paths
            yield from found

    def _upwards(
        self, folder: str, names: Collection[str]
    ) -> Iterator[tuple[list[str], list[str]]]:
        """For each folder that `_manifests` searches, the paths tried and those that exist."""
        for ancestor in ancestors(folder):
            paths = [os.path.join(ancestor, name) for name in names]
            yield paths, (found := list(filter(os.path.isfile, paths)))
            is_last = found or os.path.exists(os.path.join(ancestor, ".git"))
            if is_last and not is_within(os.path.dirname(ancestor), self._resolver.root):
                return

    def _is_mostly_es(self, folder: str) -> bool:
        # A vertex shader needs no precision, and so seldom shows what it is for.
        paths = [path for path in self.shaders(folder) if split_stage(path)[1] != "vert"]
        sample = paths[:_MAX_SAMPLED]
        return 2 * sum(shows_es(self._resolver.text(path)) for path in sample) > len(sample)

    def _by_api(self, folder: str, with_subfolders: bool) -> dict[str, list[str]]:
        from glslpack.semantics.vulkan import api_of_file

        if (folder, with_subfolders) not in self._apis:
            by_api = self._apis[folder, with_subfolders] = {}
            for _, paths in walk(folder, max_depth=int(with_subfolders)):
                for path in paths:
                    if api := api_of_file(self._resolver.text(path)):
                        by_api.setdefault(api, []).append(path)
        return self._apis[folder, with_subfolders]

    def _uses(self, path: str, phrases: Sequence[str]) -> bool:
        text = self._resolver.text(path)
        groups = [{*words} for words in map(str.split, phrases) if all(w in text for w in words)]
        if not groups:
            return False
        # One of the file's own chunks may declare the names.
        lines = self._resolver.read(path).directives
        if any(
            is_glslify(line) or (is_include(line) and line.argument[:1] != "<") for line in lines
        ):
            return False
        code = blank_comments(text)
        return any(map((names_in(code) - declared_names(code)).issuperset, groups))


@dataclass(eq=False, repr=False)
class TrackedLookups:
    """Asks `Neighbours` about one program, and records what the build cache must check again."""

    neighbours: Neighbours
    files: list[str] = field(default_factory=list)
    """The files that were tried or read."""
    answers: dict[tuple[str, ...], str | None] = field(default_factory=dict)
    """Each question put to `Neighbours.answer`, with its answer."""

    def ask(self, *question: str) -> str | None:
        answer = self.answers[question] = self.neighbours.answer(question)
        self.files += [answer] if answer else []
        return answer
