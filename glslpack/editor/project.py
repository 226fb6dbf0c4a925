"""A project in an editor: its open files, the programs that they are in, and their diagnostics."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.config.loading import load_settings
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Diagnostic, GlslpackError, merge_repeats
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import missing_endifs
from glslpack.editor.snippets import compile_snippet
from glslpack.hosts import Host
from glslpack.options import Job
from glslpack.output.results import Stages
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.session import Session
from glslpack.source.files import Source
from glslpack.source.resolver import is_within
from glslpack.source.store import FileStore, is_shader_name, shader_files
from glslpack.source.top_level import TopLevelName, declared_in

# How many programs are checked between two looks at the editor's messages. The first batch of a
# file is also what questions about that file are answered from.
_BATCH_SIZE = 8


class _CheckedProgram(NamedTuple):
    """The diagnostics of a program or a snippet, and the files on which they depend."""

    diagnostics: Sequence[Diagnostic]
    files: frozenset[str]
    is_stale: bool = False


class Project:
    """A session, and what is known about the programs of the files that are open."""

    def __init__(self, base: str, validator: str | None = None) -> None:
        """`validator` wins over the config's."""
        self._flags = {"shake": False, "minify": False, "freeze": False, "validator": validator}
        self.settings = Settings(base=base, validator=validator)
        self._config_faults: Sequence[Diagnostic] = ()
        self.session = Session(self._read_settings)
        self.open_files: list[str] = []
        """The one that was edited last comes first."""
        self._verdicts: dict[Stages | str, _CheckedProgram] = {}
        self._programs: dict[str, list[Stages]] = {}
        self._indexes: dict[Stages | str, list[ShaderIndex]] = {}
        self._listings: dict[str, list[str]] = {}
        self._host_chunks: dict[object, dict[str, Source]] = {}
        self._folder_times: dict[str, float] = {}
        self._follow_config()

    def set_text(self, path: str, text: str | None, *, is_own: bool) -> None:
        """Takes the unsaved text of a file, or None if it is closed. It checks only its own."""
        is_edit = text is not None and self.session.files.is_edit(path)
        others = [each for each in self.open_files if each != path]
        self.open_files = [path, *others] if is_own else others
        if text is None:
            self.session.drop_overlay(path)
        else:
            self.session.set_overlay(path, text)
        self._forget({path}, is_edit=is_edit)

    def invalidate(self, paths: Iterable[str]) -> None:
        """Tells it that these files or folders were changed, made or removed on disk."""
        changed = set(paths)
        is_edit = all(map(self.session.files.is_edit, changed))
        before = self.settings
        self.session.invalidate(changed)
        self._forget(changed, is_edit=is_edit and self.settings is before)
        self._follow_config()

    def depends_on(self, path: str) -> bool:
        """Whether a change to a file or folder could matter."""
        name, stamps = os.path.basename(path), self.session.files.stamps
        if path in stamps or is_shader_name(name) or name in CONFIG_NAMES or os.path.isdir(path):
            return True
        return not os.path.exists(path) and any(is_within(each, path) for each in stamps)

    def changed_on_disk(self) -> set[str]:
        """The files and folders that are not as they were, for an editor that does not tell."""
        files, times = self.session.files, self._folder_times
        folders = {*times, *map(os.path.dirname, files.stamps)}
        self._folder_times = {}
        for folder in folders:
            with contextlib.suppress(OSError, ValueError):
                self._folder_times[folder] = os.path.getmtime(folder)
        touched = {each for each in times if times[each] != self._folder_times.get(each)}
        return files.changed() | touched

    def source(self, path: str) -> Source | None:
        return self.session.files.read(path) if self.session.files.digest(path) else None

    def files_in(self, folder: str) -> list[str]:
        """The shader files at or below a real path."""
        if folder not in self._listings:
            output = self.settings.real(self.settings.output)
            self._listings[folder] = list(shader_files(folder, output))
        return self._listings[folder]

    def chunks_of(self, host: Host) -> Mapping[str, Source]:
        """What a host puts for each `#include <name>`."""
        # A project may have two installed copies of one host.
        key = host.name, host.adapter.chunk_file(host, ""), *host.includes.items()
        if key not in self._host_chunks:
            names = sorted(host.adapter.chunk_names(host))
            read = ((name, host.adapter.read_chunk(host, name)) for name in names)
            self._host_chunks[key] = {name: chunk for name, chunk in read if chunk}
        return self._host_chunks[key]

    def own_files(self) -> list[str]:
        """The shader files of the project and of its include folders."""
        resolver = self.session.resolver
        folders = [resolver.root, *resolver.given_dirs, *resolver.include_dirs]
        listed = (path for folder in dict.fromkeys(folders) for path in self.files_in(folder))
        return list(dict.fromkeys([*self.open_files, *listed]))

    def search(self, query: str) -> Iterator[TopLevelName]:
        """The top-level names in `own_files` that have the query's letters, in its order."""
        for source in filter(None, map(self.source, self.own_files())):
            for each in declared_in(source):
                letters = iter(each.name.lower())
                if all(letter in letters for letter in query.lower()):
                    yield each

    def owns(self, path: str) -> bool:
        """Whether a file is the user's, and neither a package's nor a host's."""
        resolver = self.session.resolver
        folders = (resolver.root, *resolver.given_dirs, *resolver.include_dirs)
        inside = (path.removeprefix(each) for each in folders if is_within(path, each))
        return any("node_modules" not in each.split(os.sep) for each in inside)

    def programs(self, path: str) -> list[Stages]:
        """Each variant of the programs that a file is part of; those of open entries first."""
        if path not in self._programs:
            found: list[Stages] = []
            with contextlib.suppress(GlslpackError):
                found = self.session.programs_with(path)
            opened = set(self.open_files)
            found.sort(key=lambda stages: opened.isdisjoint(job.path for job in stages))
            self._programs[path] = found
        return self._programs[path]

    def indexes(self, path: str) -> Iterator[ShaderIndex]:
        """The first few shaders that compile a file or, if none does, the file as a snippet."""
        linked = (
            each for stages in self.programs(path)[:_BATCH_SIZE] for each in self.link(stages)
        )
        is_compiled = False
        for index in (each for each in linked if path in each.inactive_lines):
            is_compiled = True
            yield index
        if not is_compiled:
            if path not in self._indexes:
                self._indexes[path] = [
                    ShaderIndex(compile_snippet(self.session, path, validate=False))
                ]
            yield from self._indexes[path]

    def index(self, path: str, line: int = 1) -> ShaderIndex:
        """The shader that answers for a line of a file: if possible, one that compiles it."""
        active = (e for e in self.indexes(path) if line not in e.inactive_lines.get(path, ()))
        return next(active, None) or next(self.indexes(path))

    def is_snippet(self, path: str) -> bool:
        """Whether no entry compiles a file."""
        return self.index(path) in self._indexes.get(path, ())

    def every_index(self, path: str) -> Iterator[ShaderIndex]:
        """Every shader of every program that a file is part of."""
        for stages in self.programs(path):
            yield from self._indexes.get(stages) or self._indexed(self._compile([stages], None))
        yield from self.indexes(path)

    def link(self, stages: Stages) -> list[ShaderIndex]:
        """The shaders of a program, which are kept until one of their files changes."""
        if stages not in self._indexes:
            self._indexes[stages] = self._indexed(self._compile([stages], None))
        return self._indexes[stages]

    def trial(
        self, jobs: Sequence[Job], texts: Mapping[str, str], validator: str | None
    ) -> list[Shader]:
        """What a program would be if some files had other texts."""
        files = FileStore(self.settings.base)
        files.overlays = {**self.session.files.overlays, **texts}
        return compile_jobs(jobs, self.settings.new_resolver(files), validator)

    def check(self) -> Iterator[str]:
        """Brings the diagnostics up to date, and yields the open file served by each short step."""
        wanted: set[Stages | str] = set()
        for path in self.open_files:
            programs = self.programs(path)
            wanted.update([path, *programs])
            # One program alone comes first: it nearly always says all there is about the file.
            for ends in itertools.pairwise(
                [0, *range(1, len(programs) + _BATCH_SIZE, _BATCH_SIZE)]
            ):
                if self._check_batch(path, slice(*ends)) or not ends[0]:
                    yield path
        self._verdicts = {key: each for key, each in self._verdicts.items() if key in wanted}
        self._indexes = {key: each for key, each in self._indexes.items() if key in wanted}

    def diagnostics(self) -> dict[str, list[Diagnostic]]:
        """What is known to be wrong, by the real path of the file in which to show it."""
        found: dict[str, list[Diagnostic]] = {}
        known = (each for verdict in self._verdicts.values() for each in verdict.diagnostics)
        for each in merge_repeats([*self._config_faults, *known]):
            found.setdefault(self._path_of(each), []).append(each)
        return found

    def fresh_diagnostics(self, path: str) -> list[Diagnostic]:
        """Those in one open file, with its first few programs checked now if need be."""
        self._check_batch(path, slice(0, _BATCH_SIZE))
        return self.diagnostics().get(path, [])

    def _read_settings(self) -> Settings:
        """The config or, while that is broken, the last one that was not."""
        try:
            self.settings = load_settings(self.settings.base, (), self._flags)
            self._config_faults = ()
        except GlslpackError as error:
            self._config_faults = error.diagnostics
        return self.settings

    def _follow_config(self) -> None:
        """Notes the config's state as it was read, so that the very next change is seen."""
        for name in CONFIG_NAMES:
            self.session.files.is_file(self.settings.absolute(name))

    def _path_of(self, diagnostic: Diagnostic) -> str:
        """Its file or, for a fault in text that only the host has, its entry."""
        names = filter(None, (diagnostic.file, diagnostic.entry, self.settings.config))
        paths = filter(self.session.files.is_file, map(self.settings.real, names))
        return next(paths, self.settings.real(CONFIG_NAMES[0]))

    def _forget(self, changed: set[str], *, is_edit: bool) -> None:
        """Drops what depends on these paths; unless only their text changed, that is everything."""
        self._programs = {}
        if not is_edit:
            self._listings, self._indexes, self._host_chunks = {}, {}, {}
        for key, indexes in list(self._indexes.items()):
            if any(not changed.isdisjoint(_files_of(each.shader)) for each in indexes):
                del self._indexes[key]
        names = set(map(self.settings.display, changed))
        for key, (diagnostics, files, _) in self._verdicts.items():
            # An error's advice comes from files that the entry does not include.
            if diagnostics or not (is_edit and changed.isdisjoint(files)):
                is_moved = not changed.isdisjoint(files)
                kept = [each for each in diagnostics if not (is_moved and each.file in names)]
                self._verdicts[key] = _CheckedProgram(kept, files, is_stale=True)

    def _is_current(self, key: Stages | str) -> bool:
        return key in self._verdicts and not self._verdicts[key].is_stale

    def _compile(self, programs: Sequence[Stages], validator: str | None) -> list[Shader]:
        jobs = [job for stages in programs for job in stages]
        return compile_jobs(jobs, self.session.resolver, validator)

    def _indexed(self, shaders: Sequence[Shader]) -> list[ShaderIndex]:
        """Their indexes. An `#if` that is not closed yet would leave nothing to index."""
        failed = (source for each in shaders if not each.ok for source in each.linked.sources)
        if texts := {e.path: e.text + missing for e in failed if (missing := missing_endifs(e))}:
            shaders = self.trial([each.job for each in shaders], texts, None)
        return list(map(ShaderIndex, shaders))

    def _check_batch(self, path: str, part: slice) -> bool:
        """Checks some of a file's programs, or it as a snippet. False if no program needed it."""
        if self.programs(path):
            self._verdicts.pop(path, None)
        elif not self._is_current(path):
            self._record(path, [compile_snippet(self.session, path, validate=True)])
        if not (programs := [e for e in self.programs(path)[part] if not self._is_current(e)]):
            return False
        try:
            shaders = self._compile(programs, self.session.validator())
        except GlslpackError as error:
            shaders = [each.reporting(error.diagnostics) for each in self._compile(programs, None)]
        remaining = iter(shaders)
        for stages in programs:
            self._record(stages, own := [next(remaining) for _ in stages])
            if part.start < _BATCH_SIZE and stages not in self._indexes:
                self._indexes[stages] = self._indexed(own)
        return True

    def _record(self, key: Stages | str, shaders: Sequence[Shader]) -> None:
        files = frozenset(path for shader in shaders for path in _files_of(shader))
        for path in files:
            self.session.files.is_file(path)  # So that `changed_on_disk` covers the host's.
        self._verdicts[key] = _CheckedProgram(
            [d for each in shaders for d in each.diagnostics], files
        )


def _files_of(shader: Shader) -> set[str]:
    sources = filter(None, (*shader.linked.sources, shader.host.common))
    return {*(source.path for source in sources), *shader.host_files}
