"""A project in an editor: its open files, the programs that they are in, and their diagnostics."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.config.loading import load_settings
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.editor.application import ApplicationCode
from glslpack.editor.checker import BATCH_SIZE, Checker
from glslpack.editor.cursor import Cursor
from glslpack.editor.index import ShaderIndex
from glslpack.editor.index_cache import IndexCache
from glslpack.hosts import Host
from glslpack.output.results import Stages
from glslpack.project.session import Session
from glslpack.project.shared_vertex import writes_inputs
from glslpack.source.code_files import is_code_file, is_string_name
from glslpack.source.file_paths import is_within
from glslpack.source.files import Source
from glslpack.source.folders import is_shader_name, shader_files
from glslpack.source.top_level import TopLevelName, declared_in

_FLAGS = {"shake": False, "minify": False, "freeze": False, "lint": True}


class Project:
    """A session, and what is known about the programs of the files that are open."""

    def __init__(
        self, base: str, validator: str | None = None, given: Settings | None = None
    ) -> None:
        """`validator` overrides the config's validator. `given` settings replace the config."""
        self._flags = {**_FLAGS, "validator": validator}
        self._given = given
        self.settings = Settings(base=base, validator=validator)
        self.config_errors: Sequence[Diagnostic] = ()
        self.session = Session(self._read_settings)
        self.code = ApplicationCode(self.session)
        self.index_cache = IndexCache(self.session, self.code)
        self.checker = Checker(self)
        self.open_files: list[str] = []
        """The open files, the most recently edited first."""
        self._programs: dict[str, list[Stages]] = {}
        self._listings: dict[str, list[str]] = {}
        self._host_chunks: dict[object, dict[str, Source]] = {}
        self._folder_times: dict[str, float] = {}
        self._stamp_config()

    def set_text(self, path: str, text: str | None, *, is_own: bool) -> None:
        """Sets a file's unsaved text, or None once closed. Only `is_own` files are checked."""
        files = self.session.files
        if is_code_on_disk := is_code_file(path) and os.path.isfile(path):
            files.is_file(path)  # So that opening it counts as an edit, and not as a new file.
        is_edit = (text is not None or is_code_on_disk) and files.is_edit(path)
        others = [file for file in self.open_files if file != path]
        self.open_files = [path, *others] if is_own else others
        before = self.settings
        if text is None:
            self.session.drop_overlay(path)
        else:
            self.session.set_overlay(path, text)
        self._forget({path}, is_edit=is_edit and self.settings is before)

    def invalidate(self, paths: Iterable[str]) -> None:
        """Records that these files or folders were changed, made or removed on disk."""
        changed = set(paths)
        for path in filter(self.code.is_listed, changed):
            self.session.files.is_file(path)  # It is no new file, though it was never parsed.
        is_edit = all(map(self.session.files.is_edit, changed))
        before = self.settings
        self.session.invalidate(changed)
        self._forget(changed, is_edit=is_edit and self.settings is before)
        self._stamp_config()

    def depends_on(self, path: str) -> bool:
        """Whether a change to a file or folder could matter."""
        name, stamps = os.path.basename(path), self.session.files.stamps
        if path in stamps or is_shader_name(name) or name in CONFIG_NAMES or os.path.isdir(path):
            return True
        is_gone = not os.path.exists(path) and any(is_within(file, path) for file in stamps)
        return is_gone or self.code.depends_on(path)

    def changed_on_disk(self) -> set[str]:
        """The files and folders that changed on disk, for an editor that does not report it."""
        files, times = self.session.files, self._folder_times
        folders = {*times, *map(os.path.dirname, files.stamps)}
        self._folder_times = {}
        for folder in folders:
            with contextlib.suppress(OSError, ValueError):
                self._folder_times[folder] = os.path.getmtime(folder)
        touched = {path for path in times if times[path] != self._folder_times.get(path)}
        return files.changed() | touched

    def source(self, path: str) -> Source | None:
        return self.session.files.read(path) if self.session.files.digest(path) else None

    def files_in(self, folder: str) -> list[str]:
        """The shader files at or below a real path."""
        if folder not in self._listings:
            output = self.settings.real_output
            self._listings[folder] = list(shader_files(folder, output))
        return self._listings[folder]

    def chunks_of(self, host: Host) -> Mapping[str, Source]:
        """The chunk that a host supplies for each `#include <name>`."""
        # A project may have two installed copies of one host.
        key = host.name, host.adapter.chunk_file(host, ""), *host.includes.items()
        if key not in self._host_chunks:
            names = sorted(host.adapter.chunk_names(host))
            read = ((name, host.adapter.read_chunk(host, name)) for name in names)
            self._host_chunks[key] = {name: chunk for name, chunk in read if chunk}
        return self._host_chunks[key]

    def own_files(self) -> list[str]:
        """The shader files of the project and of its include folders."""
        listed = (path for folder in self._own_folders() for path in self.files_in(folder))
        opened = itertools.filterfalse(is_code_file, self.open_files)
        return list(dict.fromkeys([*opened, *listed]))

    def search(self, query: str) -> Iterator[TopLevelName]:
        """The top-level names in `own_files` that have the query's letters, in its order."""
        for source in filter(None, map(self.source, self.own_files())):
            for top in declared_in(source):
                letters = iter(top.name.lower())
                if all(letter in letters for letter in query.lower()):
                    yield top

    def owns(self, path: str) -> bool:
        """Whether a file is the user's, and neither a package's nor a host's."""
        inside = (path.removeprefix(root) for root in self._own_folders() if is_within(path, root))
        return any("node_modules" not in rest.split(os.sep) for rest in inside)

    def programs(self, path: str) -> list[Stages]:
        """Each variant of the programs that a file is part of; those of open entries first."""
        if _is_in_code(path):
            return self.code.programs(path)
        if path not in self._programs:
            programs: list[Stages] = []
            with contextlib.suppress(GlslpackError):
                programs = self.session.programs_with(path)
            opened = set(self.open_files)
            programs.sort(key=lambda stages: opened.isdisjoint(job.path for job in stages))
            self._programs[path] = programs
        return self._programs[path]

    def indexes(self, path: str) -> Iterator[ShaderIndex]:
        """The first few shaders that compile a file or, if none does, the file as a snippet."""
        is_compiled = False
        for stages in self.programs(path)[:BATCH_SIZE]:
            for index in self.index_cache.program(stages):
                if index.compiles(path):
                    is_compiled = True
                    yield index
        if not is_compiled:
            yield self.index_cache.snippet(path)

    def index(self, path: str, line: int = 1) -> ShaderIndex:
        """The index to use for a line of a file: if possible, one that compiles the line."""
        active = (i for i in self.indexes(path) if line not in i.inactive_lines.get(path, ()))
        return next(active, None) or next(self.indexes(path))

    def index_at(self, cursor: Cursor) -> ShaderIndex:
        return self.index(cursor.path, cursor.at[0])

    def is_unused(self, path: str) -> bool:
        """Whether no entry compiles a file."""
        return self.index_cache.is_snippet(path, self.index(path))

    def every_index(self, path: str) -> Iterator[ShaderIndex]:
        """Every shader of every program, and every snippet, that a file is part of."""
        for stages in self.programs(path) + self._further_programs(path):
            yield from self.index_cache.program(stages, keep=False)
        yield from self.indexes(path)
        yield from map(self.index_cache.snippet, self._snippets_with(path))

    def affected_by(self, path: str) -> list[Stages]:
        """The jobs that compile a file: those of its programs, and a job for each snippet."""
        snippets = [path] * (not self.programs(path)) + self._snippets_with(path)
        alone = [(self.index_cache.snippet(file).shader.job,) for file in snippets]
        return [*self.programs(path), *self._further_programs(path), *alone]

    def _own_folders(self) -> list[str]:
        resolver = self.session.resolver
        return list(dict.fromkeys([resolver.root, *resolver.given_dirs, *resolver.include_dirs]))

    def _read_settings(self) -> Settings:
        """The config's settings or, while the config is broken, the last ones that were valid."""
        try:
            self.settings = self._given or load_settings(self.settings.base, (), self._flags)
            self.config_errors = ()
        except GlslpackError as error:
            self.config_errors = error.diagnostics
        return self.settings

    def _stamp_config(self) -> None:
        """Stamps the config files, so that the next change to one is seen."""
        for name in CONFIG_NAMES:
            self.session.files.is_file(self.settings.absolute(name))

    def _forget(self, changed: set[str], *, is_edit: bool) -> None:
        """Drops what depends on these paths: everything, unless only their text was edited."""
        self._programs = {}
        self.code.forget()
        if is_edit:
            self.index_cache.forget(changed)
        else:
            self._listings, self._host_chunks = {}, {}
            self.index_cache.keep_only(set())
        self.checker.forget(changed, is_edit=is_edit)

    def _further_programs(self, path: str) -> list[Stages]:
        """The programs of a shader file that `programs` leaves out: shared vertices and strings."""
        return [] if _is_in_code(path) else [*self._pairs_with(path), *self.code.including(path)]

    def _pairs_with(self, path: str) -> list[Stages]:
        """The programs that a file's shaders make with a shared vertex shader, as `render` does."""
        jobs = {job.path: job for stages in self.programs(path) for job in stages}.values()
        shared = self.session.shared_vertices()
        pairs = dict.fromkeys(pair for job in jobs for pair in shared.pairs_with(job))
        programs = [tuple(replace(job, program_key=pair[1].path) for job in pair) for pair in pairs]
        return [
            stages
            for stages in programs
            if writes_inputs(*(index.shader for index in self.index_cache.program(stages)))
        ]

    def _snippets_with(self, path: str) -> list[str]:
        """The project's chunks that include a file, and that no entry includes."""
        if _is_in_code(path):
            return []
        graph, entries = self.session.graph, {j.path for s in self.programs(path) for j in s}
        compiled = {path, *entries, *graph.reach(entries)}
        others = (file for file in self.own_files() if file not in compiled)
        return [file for file in others if path in graph.reach([file])]


def _is_in_code(path: str) -> bool:
    return is_code_file(path) or is_string_name(path)
