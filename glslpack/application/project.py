"""`Application`: finds the shaders in one project's code, and caches what it finds."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.application.search import MAX_CODE_BYTES, CodeSearch
from glslpack.application.use import Use
from glslpack.hosts.tables import UserHosts, all_uses
from glslpack.source.code_files import split_reading, split_string_name
from glslpack.source.files import Source
from glslpack.source.folders import is_shader_name
from glslpack.source.graph import IncludeGraph, defines_entry_point
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.cached import cached_property

if TYPE_CHECKING:
    from glslpack.application.findings import Findings
    from glslpack.application.importers import ImporterFinder
    from glslpack.application.loading import EntryOf
    from glslpack.application.modules import ModuleLoader
    from glslpack.application.trace import Trace
    from glslpack.source.embedded import EmbeddedSource

_INLINE_OPTION = re.compile(r"\binline\s*:\s*true\b")


class Application:
    """Finds the shaders in a project's code. It caches, so tell it what changes with `forget`."""

    def __init__(
        self,
        resolver: IncludeResolver,
        output: str,
        hosts: UserHosts,
        entry_points: frozenset[str],
        entry_of: "EntryOf",
    ) -> None:
        """`output` is the real path of the output folder."""
        self._resolver, self._hosts, self._entry_points = resolver, hosts, entry_points
        self._arguments = resolver, output, hosts, entry_points, entry_of
        self._entry_of = entry_of
        self.search = CodeSearch(resolver.files, resolver.root, output)
        self._findings: dict[tuple[frozenset[str], bool], Findings] = {}
        self._fingerprints: dict[str, object] = {}
        """The `_fingerprint` of each shader file that the code loads."""
        self._spliced: set[str] = set()
        self._edited: set[str] = set()
        """The shader files that have changed since the last `read`."""
        self._loaders: dict[str, list[str]] = {}
        """For each project's folder, the code files in it that name a shader file."""
        self._sources: dict[str, EmbeddedSource] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles it without the caches, which hold parsers' trees."""
        return Application, self._arguments

    @cached_property
    def _loader(self) -> "ModuleLoader":
        from glslpack.application.modules import ModuleLoader

        return ModuleLoader(self._resolver, self.search, self._entry_points, self._entry_of)

    @cached_property
    def _importers(self) -> "ImporterFinder":
        from glslpack.application.importers import ImporterFinder

        return ImporterFinder(self.search, self._loader)

    def forget(self, paths: Iterable[str]) -> list[str]:
        """Forgets these files' texts and every string. Returns the forgotten strings' paths."""
        for path in paths:
            if is_shader_name(os.path.basename(path)):
                # Most edits to a shader file change nothing about its use.
                self._edited.add(path)
                continue
            self.search.forget(path)
            self._findings.clear()
            self._loaders.clear()
            if "_importers" in vars(self):
                self._loader.forget(path)
                self._importers.forget(path)
        forgotten, self._sources = list(self._sources), {}
        return forgotten

    def loaders_of(self, shaders: Iterable[str]) -> list[str]:
        """The user's own code files that may load the shader files at these real paths."""
        search, found = self.search, list[str]()
        for folder in dict.fromkeys(map(os.path.dirname, shaders)):
            if (top := search.project_of(folder))[0] not in self._loaders:
                self._loaders[top[0]] = search.naming_shaders(*top)
            found += self._loaders[top[0]]
        return list(dict.fromkeys(found))

    def sought_in(self, shaders: Iterable[str]) -> Mapping[str, Collection[str]]:
        """Returns the texts that the code searches for, by file, for at least these shaders."""
        loaders = self.loaders_of(shaders)
        return self.read(loaders).sought if loaders else {}

    def source(self, path: str) -> "EmbeddedSource | None":
        """Returns the string at a path such as `/a/b.js#fragSrc`, or at a `reading_path`."""
        string, reading = split_reading(path)
        if reading:
            others = first.other_readings if (first := self.source(string)) else ()
            if reading <= len(others):
                self._sources[path] = replace(others[reading - 1], path=path)
            return self._sources.get(path)
        if path not in self._sources and self._resolver.files.is_file(
            file := split_string_name(path)[0]
        ):
            self.read([file])
        return self._sources.get(path)

    def read(self, paths: Sequence[str], *, for_bundles: bool = False) -> "Findings":
        """Returns the shaders and uses in these code files and in the files that import them.

        A bundle that the code loads stands for its entry, unless it is read `for_bundles`.
        """
        edited = self._edited.intersection(self._fingerprints)
        if any(self._fingerprints[path] != self._fingerprint(path) for path in edited):
            self._findings.clear()
            self._fingerprints.clear()
        self._edited.clear()
        if (key := (frozenset(paths), for_bundles)) not in self._findings:
            self._findings[key] = self._read(*key)
        self._sources |= self._findings[key].sources
        return self._findings[key]

    def _read(self, paths: frozenset[str], for_bundles: bool) -> "Findings":
        from glslpack.application.findings import findings
        from glslpack.application.loading import TextLoader, no_entry
        from glslpack.application.trace import Trace
        from glslpack.application.tracer import trace_files

        trace = Trace.for_hosts(self._hosts)
        for path in filter(self.search.is_too_large, paths):
            trace.unfinished[path] = f"it is larger than the limit of {MAX_CODE_BYTES // 2**10} KiB"
        roots = self._importers.with_users(paths.difference(trace.unfinished), trace.table_names)
        entry_of = no_entry if for_bundles else self._entry_of
        texts = TextLoader(self._resolver, self._hosts, self._entry_points, entry_of)
        trace_files(roots, self._loader, texts, all_uses(self._hosts), trace)
        found = findings(trace, self._hosts, texts, self._entry_points)
        self._sources |= found.sources
        self._spliced |= found.spliced_files
        self._fingerprints |= {path: self._fingerprint(path) for path in found.loaded}
        return found._replace(uses=self._with_unset(found, roots, trace))

    def _with_unset(self, found: "Findings", roots: set[str], trace: "Trace") -> list[Use]:
        """Returns the uses with `unbound` and `unset`, judged by all the code of their projects."""
        from glslpack.application.unset import with_unset

        resolver, search = self._resolver, self.search
        graph = IncludeGraph(resolver, self._entry_points)

        def sources_of(path: str) -> list[Source]:
            if path in found.sources:
                return [found.sources[path]]
            files = [path, *graph.reach([path])]
            self._fingerprints |= {file: self._fingerprint(file) for file in files}
            return [resolver.read(file) for file in files if resolver.files.digest(file)]

        tops = {search.project_of(folder) for folder in {*map(os.path.dirname, roots)}}
        code = {path for top in tops for path in search.files_in(*top)}.union(trace.modules)
        return with_unset(found.uses, sources_of, ((p, search.text(p)) for p in code), trace)

    def _fingerprint(self, path: str) -> object:
        """Returns what the findings depend on in a shader file. Other edits leave them valid.

        That is its entry point, inputs and directives, or all its text if a string contains it.
        """
        from glslpack.application.unset import input_names

        files = self._resolver.files
        if path in self._spliced or not files.digest(path):
            return files.digest(path)
        source = files.read(path)
        has_main = defines_entry_point(source.text, self._entry_points)
        return (
            has_main,
            [*input_names(source)],
            [line.argument for line in source.directives if line.name != "define"],
        )

    @cached_property
    def is_inlined(self) -> bool:
        """Whether a bundler's config in the project gives glslpack's plugin the option `inline`."""
        root = self._resolver.root
        configs = (p for p in self.search.files_in(root) if ".config." in os.path.basename(p))
        texts = map(self.search.text, configs)
        return any("glslpack" in text and _INLINE_OPTION.search(text) for text in texts)
