"""The `Application`: the code of one project, and what is known about its strings."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from glslpack.application.recognition import may_hold_glsl, registers_chunks
from glslpack.application.search import MAX_CODE_BYTES, CodeSearch
from glslpack.hosts.tables import UserHosts, all_uses
from glslpack.source.code_files import is_string_name, split_string_name
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.resolver import IncludeResolver, is_within

if TYPE_CHECKING:
    from glslpack.application.findings import Findings
    from glslpack.application.modules import ModuleLoader

# Quicker than parsing, which only the files that are found in this way need.
_IMPORTED = [
    re.compile(word + r"""\s*[(=]?\s*["']([^"'\n]+)["']""")
    for word in ("from", "import", "require", "src")
]
_IMPORTED_IN_PYTHON = re.compile(
    r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w., \t]+)"
)
_PASSES_ON = re.compile(r"\bexport\s*(?:\*|\{|default\s*\{)|\bmodule\.exports\b")
_INLINE_OPTION = re.compile(r"\binline\s*:\s*true\b")


class Application:
    """Finds the shaders in a project's code. It caches, so tell it what changes with `forget`."""

    def __init__(
        self, resolver: IncludeResolver, output: str, hosts: UserHosts, entry_points: frozenset[str]
    ) -> None:
        """`output` is the real path of the output folder."""
        self._resolver, self._hosts, self._entry_points = resolver, hosts, entry_points
        self._arguments = resolver, output, hosts, entry_points
        self.search = CodeSearch(resolver.files, resolver.root, output)
        self._findings: dict[frozenset[str], Findings] = {}
        self._sources: dict[str, EmbeddedSource] = {}
        self._imports: dict[str, list[str]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Another process starts without the caches, which hold parsers' trees."""
        return Application, self._arguments

    @cached_property
    def _loader(self) -> "ModuleLoader":
        from glslpack.application.modules import ModuleLoader

        return ModuleLoader(self._resolver, self.search, self._entry_points)

    def forget(self, paths: Iterable[str]) -> list[str]:
        """Forgets the texts of these files, and all strings. Returns the paths of those strings."""
        for path in paths:
            self.search.forget(path)
            self._imports.pop(path, None)
            if "_loader" in vars(self):
                self._loader.forget(path)
        forgotten, self._sources = list(self._sources), {}
        self._findings.clear()
        return forgotten

    def files_with_glsl(self, folder: str) -> list[str]:
        """The user's own code files at or below a real path that may hold GLSL."""
        search = self.search
        found = (path for path in search.files_in(folder) if may_hold_glsl(search.text(path)))
        return [path for path in found if search.is_own(path, folder)]

    def source(self, path: str) -> EmbeddedSource | None:
        """The string at a path such as `/app/sketch.js#fragSrc`, or at a `reading_path`."""
        string, _, reading = path.rpartition("~")
        if reading.isdecimal() and is_string_name(string):
            others = first.alternatives if (first := self.source(string)) else ()
            if 0 < int(reading) <= len(others):
                self._sources[path] = replace(others[int(reading) - 1], path=path)
            return self._sources.get(path)
        if path not in self._sources and self._resolver.files.is_file(
            file := split_string_name(path)[0]
        ):
            self.read([file])
        return self._sources.get(path)

    def read(self, paths: Sequence[str]) -> "Findings":
        """What these code files hold or use. The files that import them are read too."""
        from glslpack.application.findings import Findings, findings
        from glslpack.application.trace import Trace
        from glslpack.application.tracing import trace_files

        if (key := frozenset(paths)) in self._findings:
            return self._findings[key]
        rules = all_uses(self._hosts)
        calls = {name for _, rule in rules for name in rule.calls}
        trace = Trace(calls, {rule.chunks for _, rule in rules if rule.chunks})
        for path in filter(self.search.is_too_large, paths):
            trace.unfinished[path] = f"it is larger than the limit of {MAX_CODE_BYTES // 2**10} KiB"
        roots = self._with_users(key.difference(trace.unfinished), trace.table_names)
        trace_files(roots, self._loader, trace)
        found: Findings = findings(trace, rules, self._entry_points)
        self._findings[key] = found
        self._sources |= found.sources
        return found

    @cached_property
    def is_inlined(self) -> bool:
        """Whether a bundler's config in the root gives glslpack's plugin the option `inline`."""
        root = self._resolver.root
        configs = (p for p in self.search.files_in(root) if ".config." in os.path.basename(p))
        texts = map(self.search.text, configs)
        return any("glslpack" in text and _INLINE_OPTION.search(text) for text in texts)

    def _with_users(self, paths: frozenset[str], tables: Iterable[str]) -> set[str]:
        """The files, with those that may use their strings or register chunks for them."""
        search, root = self.search, self._resolver.root
        folders = {root if is_within(path, root) else os.path.dirname(path) for path in paths}
        others = {path: folder for folder in folders for path in search.files_in(folder)}
        found, new = set(paths), set(paths)
        while new:
            candidates = {path: self._imported(path) for path in others if path not in found}
            users = self._loader.importers(candidates, new)
            found |= (users := {path for path in users if self._is_readable(path, others[path])})
            new = {path for path in users if self._may_pass_on(path)}
        has_includes = any("#include" in search.text(path) for path in found)
        registering = (
            p for p in others if has_includes and registers_chunks(search.text(p), tables)
        )
        return found | {path for path in registering if self._is_readable(path, others[path])}

    def _is_readable(self, path: str, folder: str) -> bool:
        return self.search.is_own(path, folder) and not self.search.is_too_large(path)

    def _may_pass_on(self, path: str) -> bool:
        """Whether a file's importers may get strings from it that it imports itself."""
        text = self.search.text(path)
        return path.endswith("__init__.py") or bool(_PASSES_ON.search(text)) or may_hold_glsl(text)

    def _imported(self, path: str) -> list[str]:
        """The names of the modules that a file seems to import."""
        if path not in self._imports:
            text = self.search.text(path)
            if path.endswith(".py"):
                self._imports[path] = [
                    name
                    for module, names in _IMPORTED_IN_PYTHON.findall(text)
                    for own in re.findall(r"[\w.]+", names)
                    for name in (
                        (module, f"{module.removesuffix('.')}.{own}") if module else (own,)
                    )
                ]
            else:
                self._imports[path] = [name for found in _IMPORTED for name in found.findall(text)]
        return self._imports[path]
