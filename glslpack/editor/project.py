"""A project in an editor: its open files, the programs that they are in, and their diagnostics."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.loading import load_settings
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors, merge_repeats
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import missing_endifs
from glslpack.editor.snippets import compile_snippet
from glslpack.editor.strings import Strings
from glslpack.hosts import Host
from glslpack.output.results import Stages
from glslpack.pipeline import Shader
from glslpack.project.proof import Trial, compile_programs
from glslpack.project.session import Session
from glslpack.project.shared_vertex import writes_inputs
from glslpack.source.code_files import is_code_file, is_string_name, split_string_name
from glslpack.source.file_paths import is_within
from glslpack.source.files import Source
from glslpack.source.folders import is_shader_name, shader_files
from glslpack.source.top_level import TopLevelName, declared_in

# How many programs are checked between two looks at the editor's messages. The first batch of a
# file is also the one that answers requests about that file.
_BATCH_SIZE = 8


class _CheckedProgram(NamedTuple):
    """The diagnostics of a program or a snippet, and the files on which they depend."""

    diagnostics: Sequence[Diagnostic]
    files: frozenset[str]
    strings: tuple[object, ...]
    """The state of its strings. Most edits to the files that hold them leave that as it is."""
    is_stale: bool = False


class Project:
    """A session, and what is known about the programs of the files that are open."""

    def __init__(
        self, base: str, validator: str | None = None, given: Settings | None = None
    ) -> None:
        """`validator` overrides the config's validator. `given` settings replace the config."""
        self._flags = {"shake": False, "minify": False, "freeze": False, "validator": validator}
        self._given = given
        self.settings = Settings(base=base, validator=validator)
        self._config_errors: Sequence[Diagnostic] = ()
        self.session = Session(self._read_settings)
        self.strings = Strings(self.session)
        self.open_files: list[str] = []
        """The open files, the most recently edited first."""
        self._verdicts: dict[Stages | str, _CheckedProgram] = {}
        self._programs: dict[str, list[Stages]] = {}
        self._served: dict[str, list[Stages]] = {}
        """The programs that each open file had when it was last checked."""
        self._code_warnings: dict[str, list[Diagnostic]] = {}
        """What is wrong in the code itself, by the open file that has led to it."""
        self._indexes: dict[Stages | str, list[ShaderIndex]] = {}
        self._indexed_strings: dict[Stages | str, tuple[object, ...]] = {}
        self._listings: dict[str, list[str]] = {}
        self._host_chunks: dict[object, dict[str, Source]] = {}
        self._folder_times: dict[str, float] = {}
        self._follow_config()

    def set_text(self, path: str, text: str | None, *, is_own: bool) -> None:
        """Sets a file's unsaved text, or None once closed. Only `is_own` files are checked."""
        files = self.session.files
        if is_code_file(path) and os.path.isfile(path):
            files.is_file(path)  # So that opening it counts as an edit, and not as a new file.
        is_edit = (text is not None or is_code_file(path)) and files.is_edit(path)
        is_edit = is_edit and (text is not None or os.path.isfile(path))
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
        for path in filter(self.strings.is_listed, changed):
            self.session.files.is_file(path)  # It is no new file, though it was never parsed.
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
        is_gone = not os.path.exists(path) and any(is_within(file, path) for file in stamps)
        return is_gone or self.strings.depends_on(path)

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
            output = self.settings.real(self.settings.output)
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
        resolver = self.session.resolver
        folders = [resolver.root, *resolver.given_dirs, *resolver.include_dirs]
        listed = (path for folder in dict.fromkeys(folders) for path in self.files_in(folder))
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
        resolver = self.session.resolver
        folders = (resolver.root, *resolver.given_dirs, *resolver.include_dirs)
        inside = (path.removeprefix(root) for root in folders if is_within(path, root))
        return any("node_modules" not in rest.split(os.sep) for rest in inside)

    def programs(self, path: str) -> list[Stages]:
        """Each variant of the programs that a file is part of; those of open entries first."""
        if _is_in_code(path):
            return self.strings.programs(path)
        if path not in self._programs:
            programs: list[Stages] = []
            with contextlib.suppress(GlslpackError):
                programs = self.session.programs_with(path)
            opened = set(self.open_files)
            programs.sort(key=lambda stages: opened.isdisjoint(job.path for job in stages))
            self._programs[path] = programs
        return self._programs[path]

    def program_with(self, path: str, diagnostic: Diagnostic) -> Stages:
        """The program of a file that has this diagnostic; empty for a snippet's."""
        checked = (stages for stages in self.programs(path) if stages in self._verdicts)
        meant = replace(diagnostic, variant=None, other_entries=())
        for stages in checked:
            if any(replace(d, variant=None) == meant for d in self._verdicts[stages].diagnostics):
                return stages
        return ()

    def indexes(self, path: str) -> Iterator[ShaderIndex]:
        """The first few shaders that compile a file or, if none does, the file as a snippet."""
        linked = (
            shader for stages in self.programs(path)[:_BATCH_SIZE] for shader in self.link(stages)
        )
        is_compiled = False
        for index in (shader for shader in linked if path in shader.inactive_lines):
            is_compiled = True
            yield index
        if not is_compiled:
            yield self._snippet(path)

    def index(self, path: str, line: int = 1) -> ShaderIndex:
        """The shader that answers for a line of a file: if possible, one that compiles it."""
        active = (e for e in self.indexes(path) if line not in e.inactive_lines.get(path, ()))
        return next(active, None) or next(self.indexes(path))

    def is_unused(self, path: str) -> bool:
        """Whether no entry compiles a file."""
        return self.index(path) in self._indexes.get(path, ())

    def every_index(self, path: str) -> Iterator[ShaderIndex]:
        """Every shader of every program, and every snippet, that a file is part of."""
        for stages in self.programs(path) + self._further_programs(path):
            yield from self._kept(stages) or self._linked(stages)
        yield from self.indexes(path)
        yield from map(self._snippet, self._snippets_with(path))

    def reached_by(self, path: str) -> list[Stages]:
        """The jobs that compile a file: those of its programs, and a job for each snippet."""
        snippets = [path] * (not self.programs(path)) + self._snippets_with(path)
        alone = [(self._snippet(file).shader.job,) for file in snippets]
        return [*self.programs(path), *self._further_programs(path), *alone]

    def link(self, stages: Stages) -> list[ShaderIndex]:
        """The shaders of a program, which are kept until one of their files changes."""
        if not self._kept(stages):
            self._indexes[stages] = self._linked(stages)
        return self._indexes[stages]

    def failing(self, path: str) -> set[Stages]:
        """The programs of an open file that have errors, after checking all that are due."""
        for part in (slice(0, _BATCH_SIZE), slice(_BATCH_SIZE, None)):
            self._check_batch(path, part)
        return {key for key in self.programs(path) if has_errors(self._verdicts[key].diagnostics)}

    def check(self) -> Iterator[str | None]:
        """Updates the diagnostics. Each short step yields the open file it has served, if any."""
        wanted: set[Stages | str] = set()
        for path in (self._served.keys() | self._code_warnings.keys()).difference(self.open_files):
            self._served.pop(path, None)
            self._code_warnings.pop(path, None)
        for path in self.open_files:
            programs = self.programs(path)
            wanted.update([*self._snippets_in(path), path, *programs])
            self._code_warnings[path] = self.strings.warnings(path, programs)
            if is_code_file(path):
                # Each string has faults of its own, so the file is served once all are checked.
                yield from (None for _ in self._check_code(path))
                wanted.update(*map(self.strings.readings, programs))
                yield path
                continue
            # One program alone comes first: it nearly always says all there is about the file.
            for ends in itertools.pairwise(
                [0, *range(1, len(programs) + _BATCH_SIZE, _BATCH_SIZE)]
            ):
                if self._check_batch(path, slice(*ends)) or not ends[0]:
                    yield path
        self._verdicts = {key: kept for key, kept in self._verdicts.items() if key in wanted}
        self._indexes = {key: kept for key, kept in self._indexes.items() if key in wanted}
        self._indexed_strings = {k: v for k, v in self._indexed_strings.items() if k in wanted}

    def diagnostics(self) -> dict[str, list[Diagnostic]]:
        """What is known to be wrong, by the real path of the file in which to show it."""
        by_path: dict[str, list[Diagnostic]] = {}
        known = (report for verdict in self._verdicts.values() for report in verdict.diagnostics)
        in_code = itertools.chain(*self._code_warnings.values())
        for diagnostic in merge_repeats([*self._config_errors, *known, *in_code]):
            by_path.setdefault(self._path_of(diagnostic), []).append(diagnostic)
        return by_path

    def fresh_diagnostics(self, path: str) -> list[Diagnostic]:
        """The diagnostics of one open file, after checking its first few programs if need be."""
        self._check_batch(path, slice(0, None if is_code_file(path) else _BATCH_SIZE))
        return self.diagnostics().get(path, [])

    def _read_settings(self) -> Settings:
        """The config or, while that is broken, the last one that was not."""
        try:
            self.settings = self._given or load_settings(
                self.settings.base, (), self._flags | {"lint": True}
            )
            self._config_errors = ()
        except GlslpackError as error:
            self._config_errors = error.diagnostics
        return self.settings

    def _follow_config(self) -> None:
        """Notes the config's state as it was read, so that the very next change is seen."""
        for name in CONFIG_NAMES:
            self.session.files.is_file(self.settings.absolute(name))

    def _path_of(self, diagnostic: Diagnostic) -> str:
        """A diagnostic's file or, for a fault in text that only the host has, its entry."""
        names = filter(None, (diagnostic.file, diagnostic.entry, self.settings.config))
        files = (split_string_name(self.settings.real(name))[0] for name in names)
        paths = filter(self.session.files.is_file, files)
        return next(paths, self.settings.real(CONFIG_NAMES[0]))

    def _forget(self, changed: set[str], *, is_edit: bool) -> None:
        """Drops what depends on these paths; unless only their text changed, that is everything."""
        is_code_edit = is_edit and all(map(is_code_file, changed))
        self._programs = {}
        self.strings.forget()
        if not is_edit:
            self._listings, self._indexes, self._host_chunks = {}, {}, {}
        for key, indexes in list(self._indexes.items()):
            if any(not changed.isdisjoint(_files_of(index.shader)) for index in indexes):
                del self._indexes[key]
        names = set(map(self.settings.display, changed))
        for warnings in self._code_warnings.values():
            warnings[:] = [warning for warning in warnings if warning.file not in names]
        for key, (diagnostics, files, strings, _) in self._verdicts.items():
            # An error's advice comes from files that the entry does not include.
            is_in_code = any(report.file in names for report in diagnostics) and is_code_edit
            may_differ = diagnostics and (strings or is_in_code or not is_code_edit)
            if may_differ or not (is_edit and changed.isdisjoint(files)):
                is_moved = bool(strings) or is_in_code or not changed.isdisjoint(files)
                kept = [report for report in diagnostics if not (is_moved and report.file in names)]
                self._verdicts[key] = _CheckedProgram(kept, files, strings, is_stale=True)

    def _is_current(self, key: Stages | str) -> bool:
        if not (verdict := self._verdicts.get(key)) or verdict.is_stale:
            return False
        return verdict.strings == self.strings.state_of(key)

    def _kept(self, key: Stages | str) -> list[ShaderIndex] | None:
        """The indexes of a program or a snippet, unless the text of its strings has changed."""
        state = self.strings.state_of(key)
        if state and self._indexed_strings.get(key) != state:
            self._indexed_strings[key] = state
            self._indexes.pop(key, None)
        return self._indexes.get(key)

    def _further_programs(self, path: str) -> list[Stages]:
        """The programs of a shader file that checking it leaves out."""
        return [] if _is_in_code(path) else [*self._pairs_with(path), *self.strings.including(path)]

    def _snippets_in(self, path: str) -> list[str]:
        """The file if no program has it or, for a code file, the strings that none has."""
        return (
            self.strings.chunks(path) if is_code_file(path) else [path] * (not self.programs(path))
        )

    def _pairs_with(self, path: str) -> list[Stages]:
        """The programs that a file's shaders make with a shared vertex shader, as `render` does."""
        jobs = {job.path: job for stages in self.programs(path) for job in stages}.values()
        shared = self.session.shared_vertices()
        pairs = dict.fromkeys(pair for job in jobs for pair in shared.pairs_with(job))
        programs = [tuple(replace(job, program_key=pair[1].path) for job in pair) for pair in pairs]
        return [p for p in programs if writes_inputs(*(index.shader for index in self.link(p)))]

    def _snippet(self, path: str) -> ShaderIndex:
        if not self._kept(path):
            self._indexes[path] = [ShaderIndex(compile_snippet(self.session, path))]
        return self._indexes[path][0]

    def _snippets_with(self, path: str) -> list[str]:
        """The project's chunks that include a file, and that no entry includes."""
        if _is_in_code(path):
            return []
        graph, entries = self.session.graph, {j.path for s in self.programs(path) for j in s}
        compiled = {path, *entries, *graph.reach(entries)}
        others = (file for file in self.own_files() if file not in compiled)
        return [file for file in others if path in graph.reach([file])]

    def _linked(self, stages: Stages) -> list[ShaderIndex]:
        return self._indexed(*compile_programs(self.session, [stages], validate=False))

    def _indexed(self, shaders: Sequence[Shader]) -> list[ShaderIndex]:
        """The shaders' indexes. An unclosed `#if` is closed first, or nothing is indexed."""
        failed = (source for shader in shaders if not shader.ok for source in shader.linked.sources)
        if texts := {e.path: e.text + missing for e in failed if (missing := missing_endifs(e))}:
            strings = {path: texts.pop(path) for path in list(texts) if is_string_name(path)}
            stages = tuple(replace(s.job, text=strings.get(s.job.path)) for s in shaders)
            closed = Trial(self.session, texts).session if texts else self.session
            (shaders,) = compile_programs(closed, [stages], validate=False)
        return list(map(ShaderIndex, shaders))

    def _check_code(self, path: str) -> Iterator[None]:
        """Checks the strings of a code file, and pauses after each batch that was due."""
        for start in range(0, len(self.programs(path)) or 1, _BATCH_SIZE):
            if self._check_batch(path, slice(start, start + _BATCH_SIZE)):
                yield None

    def _check_batch(self, path: str, part: slice) -> bool:
        """Checks a slice of a file's programs, or the file as a snippet. False if none was due."""
        if not part.start:
            self._drop_outdated(path)
        for snippet in itertools.filterfalse(self._is_current, self._snippets_in(path)):
            faults = tuple(self.session.check_snippet(snippet))
            self._record(snippet, [replace(self._snippet(snippet).shader, diagnostics=faults)])
        if not (programs := [e for e in self.programs(path)[part] if not self._is_current(e)]):
            return False
        validate = bool(self.settings.validate)
        try:
            compiled = compile_programs(self.session, programs, validate=validate)
        except GlslpackError as error:
            linked = compile_programs(self.session, programs, validate=False)
            compiled = [
                [stage.with_diagnostics(error.diagnostics) for stage in row] for row in linked
            ]
        for stages, program in zip(programs, compiled, strict=True):
            self._record(stages, program)
            # Validating may have picked another reading of a string.
            is_first_reading = len(list(self.strings.readings(stages))) == 1
            if part.start < _BATCH_SIZE and is_first_reading and not self._kept(stages):
                self._indexes[stages] = self._indexed(program)
        return True

    def _drop_outdated(self, path: str) -> None:
        """Forgets the verdicts on what a file is no longer part of, as when its use has changed."""
        programs, earlier = self.programs(path), self._served.get(path, [])
        self._served[path] = programs
        for stages in set(earlier).difference(programs) if earlier != programs else ():
            self._verdicts.pop(stages, None)
        if programs:
            self._verdicts.pop(path, None)

    def _record(self, key: Stages | str, shaders: Sequence[Shader]) -> None:
        files = frozenset(path for shader in shaders for path in _files_of(shader))
        for path in files:
            self.session.files.is_file(path)  # So that `changed_on_disk` covers the host's.
        diagnostics = [d for shader in shaders for d in shader.diagnostics]
        strings = self.strings.state_of(key)
        self._verdicts[key] = _CheckedProgram(diagnostics, files, strings)


def _is_in_code(path: str) -> bool:
    return is_code_file(path) or is_string_name(path)


def _files_of(shader: Shader) -> set[str]:
    sources = filter(None, (*shader.linked.sources, shader.host.common))
    return {*(source.path for source in sources), *shader.host_files}
