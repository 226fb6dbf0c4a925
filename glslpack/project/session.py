"""The `Session`: one project, kept in memory between builds."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.config.variants import Choice, vary_axes
from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors, merge_repeats
from glslpack.options import Job
from glslpack.output.results import (
    BuildRequest,
    Describe,
    Report,
    Result,
    Stages,
    doubtful,
    one_per_bundle,
    unknown_keeps,
    unknown_overrides,
)
from glslpack.project.cache import Cache
from glslpack.project.entries import EntryFinder, NoShadersError
from glslpack.project.file_uses import with_uses
from glslpack.project.listing import input_files
from glslpack.project.planning import Planner, name_variants
from glslpack.project.programs import Entry
from glslpack.project.shared_vertex import SharedVertices
from glslpack.project.strings import FoundStrings, StringFinder, no_strings, only_in_strings
from glslpack.project.tools import (
    choose_compiler,
    choose_validator,
    heeding_unvalidated,
    name_unvalidated,
)
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.source.file_paths import ancestors
from glslpack.source.graph import IncludeGraph
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import FileStore
from glslpack.syntax.tokens import names_in
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.policy import apply_policy

if TYPE_CHECKING:
    from glslpack.output.folder import Changes
    from glslpack.output.overviews import Gallery
    from glslpack.pipeline import Shader

Progress = Callable[[int, int], None]
"""A callback that gets the number of programs done, and the total."""


class Session:
    """Owns a project's settings, files, unsaved overlays, include graph and build cache.

    A file is read once, and again only after `invalidate` or `watch` says that it has changed.
    Paths are relative to `settings.base`, whatever the working folder. Sessions are thread-safe.
    """

    def __init__(self, settings: Settings | Callable[[], Settings]) -> None:
        """Takes settings, or a function to call on each config change. Raises GlslpackError."""
        self._read_settings = settings if callable(settings) else lambda: settings
        self.settings = self._read_settings()
        """The latest settings that could be read."""
        self.config_faults: Sequence[Diagnostic] = ()
        """Why the config cannot be read at present."""
        self._lock = threading.RLock()
        self.files = FileStore(self.settings.base)
        self.graph = IncludeGraph(
            self.settings.new_resolver(self.files), self.settings.entry_points
        )
        self._entries = EntryFinder(self.settings, self.graph)
        self.strings = StringFinder(self.settings, self.resolver)
        self._cache = Cache(self.graph)

    @property
    def resolver(self) -> IncludeResolver:
        return self.graph.resolver

    def invalidate(self, paths: Iterable[str]) -> None:
        """Tells the session that these files or folders were changed, made or removed."""
        with self._lock:
            names = (self.settings.absolute, self.settings.real)
            changed = {name(path) for path in paths for name in names}
            is_config = self.config_faults or changed & self._config_files()
            strings = self.strings.application.forget(changed)
            if not is_config and all(map(self.files.is_edit, changed)):
                self.files.invalidate([*changed, *strings])
                self.graph.invalidate([*changed, *strings], self.resolver)
                return
            # A folder or a link stands for other files too, and includes may now lead elsewhere.
            changed |= {*self.files.changed(), *strings}
            self.files.invalidate(changed)
            try:
                self.settings, self.config_faults = self._read_settings(), ()
            except GlslpackError as error:
                self.config_faults = error.diagnostics
            self.graph.invalidate(changed, self.settings.new_resolver(self.files))
            self.graph.set_entry_points(self.settings.entry_points)
            self._entries = EntryFinder(self.settings, self.graph)
            self.strings = StringFinder(self.settings, self.resolver)

    def set_overlay(self, path: str, text: str) -> None:
        """Reads `text` in place of the file, which need not exist."""
        with self._lock:
            self.files.overlays[self.settings.real(path)] = text
            self.invalidate([path])

    def drop_overlay(self, path: str) -> None:
        """Reads the file from the disk again."""
        with self._lock:
            self.files.overlays.pop(self.settings.real(path), None)
            self.invalidate([path])

    def jobs(
        self,
        paths: Sequence[str] | None = None,
        *,
        follow_chunks: bool = False,
        every_stage: bool = False,
    ) -> list[Job]:
        """One job, without variants, for each entry among `paths` or else the settings' inputs.

        A file that holds several stages gives its last, and a string in several programs gives
        that of the first; `every_stage` gives a job for each. The strings in a folder count only
        if it has no other shader. Raises GlslpackError if there is no entry, or while the config
        is broken.
        """
        with self._lock:
            inputs = paths or self.settings.inputs
            entries, _ = self._find(inputs, follow_chunks=follow_chunks, falls_back=True)
            if not every_stage:
                by_path: dict[str, Entry] = {}
                for entry in entries:
                    by_path[entry.path] = by_path.get(entry.path, entry) if entry.use else entry
                entries = list(by_path.values())
            return list(map(Planner(self.settings, self.graph).job, entries))

    def program_of(self, job: Job, variant: Sequence[Choice] = ()) -> list[Job]:
        """The job and the jobs linked with it, named by the user or not, in one variant."""
        with self._lock:
            entries = self.strings.program_of(job) if job.use else []
            if not entries and job.is_string:
                entries = [Entry.of(job)]
            elif not entries:
                named = self._entries.program_of(Entry(job.name, job.path, job.output))
                entries = with_uses(named, self.strings, self.settings, with_partners=True)
                own = next((entry.program for entry in entries if entry.path == job.path), None)
                entries = [entry for entry in entries if entry.program == own] or named
            planner = Planner(self.settings, self.graph, writes=job.is_written)
            return [planner.job(entry, variant) for entry in entries]

    def programs_with(self, path: str) -> list[Stages]:
        """Each variant of the programs that `check PATH` checks. Raises GlslpackError."""
        with self._lock:
            entries, _ = self._find([path], follow_chunks=True)
            planned = Planner(self.settings, self.graph).some_programs(entries)
            return [stages for program in planned for stages in program.programs]

    def shared_vertices(self) -> SharedVertices:
        """Pairs lone fragment shaders with vertex shaders, as the files are at present."""
        return SharedVertices(self._entries, Planner(self.settings, self.graph))

    def is_snippet(self, path: str) -> bool:
        """Whether a file has no entry point, and is meant to be pasted by other code."""
        with self._lock:
            return self._entries.is_snippet(path)

    def check_snippet(self, path: str) -> list[Diagnostic]:
        """What is wrong with a file wherever it is pasted."""
        from glslpack.project.snippets import check_snippet

        with self._lock:
            entry = Entry(self.settings.display(path), self.settings.real(path), "")
            job = Planner(self.settings, self.graph).job(entry)
            return check_snippet(job, self.resolver, functools.partial(self.entries_near, path))

    def entries_near(self, path: str, count: int) -> list["Shader"]:
        """A number of the entries that are nearest to a file, linked. They show its language."""
        folders = {*ancestors(self.settings.real(path))}
        with contextlib.suppress(GlslpackError):
            jobs = self.jobs(self.settings.default_inputs)
            jobs.sort(key=lambda job: len(folders.intersection(ancestors(job.path))), reverse=True)
            return self.compile([job.unoptimized for job in jobs[:count]], validate=False)[0]
        return []

    def validator(self) -> str | None:
        """glslang's path, or "builtin"; None if nothing is validated. Raises GlslpackError."""
        return choose_validator(self.settings)

    def compile(
        self, jobs: Sequence[Job] | None = None, *, validate: bool = True
    ) -> tuple[list["Shader"], list[Diagnostic]]:
        """Compiles `jobs`, or else every entry, in this process and without the build cache.

        Raises GlslpackError if the work cannot begin.
        """
        from glslpack.pipeline import compile_jobs

        with self._lock:
            settings = self.settings
            jobs = self.jobs() if jobs is None else jobs
            tools = (self.validator(), choose_compiler(settings)) if validate else (None, None)
            chooser = None if validate or not any(j.is_string for j in jobs) else self.validator()
            shaders = compile_jobs(jobs, self.resolver, *tools, chooser=chooser)
        # The config's overrides may be meant for entries that are not among these.
        configured = {override.name for override in settings.configured_overrides}
        asked = [o for job in jobs for o in job.options.overrides if o.name not in configured]
        diagnostics = unknown_overrides([*settings.options.overrides, *asked], shaders)
        diagnostics += [diagnostic for shader in shaders for diagnostic in shader.diagnostics]
        required = settings.validator == BUILTIN
        return shaders, name_unvalidated(merge_repeats(diagnostics), required=required)

    def build(
        self,
        *,
        checking: bool = False,
        progress: Progress | None = None,
        describe_page: Describe | None = None,
    ) -> Report:
        """Compiles every variant of every entry, through the cache, and writes nothing.

        With `checking`, a chunk stands for the entries that include it, and a shader that cannot
        be validated is an error. `describe_page` gives each result's `page`.
        """
        with self._lock:
            try:
                return self._build(checking, progress, describe_page)
            except GlslpackError as error:
                return Report([], error.diagnostics)

    def write(
        self, report: Report, depfile: str | None = None, gallery: "Gallery | None" = None
    ) -> "Changes":
        """Writes the programs that passed, and then the cache. Raises GlslpackError."""
        from glslpack.output.folder import write_outputs

        with self._lock:
            changes = write_outputs(self.settings, report.passed, depfile, gallery, report.failed)
            self._cache.save()
        return changes

    def watch(
        self, extra_files: Callable[[], Iterable[str]] = tuple, stop: threading.Event | None = None
    ) -> Iterator[set[str]]:
        """Yields the paths that have changed, after invalidating them, until `stop` is set.

        The first set is empty, and says that watching has begun. `extra_files` gives other files
        to watch, such as textures. Raises GlslpackError if files cannot be watched.
        """
        from glslpack.project.watch import FolderWatcher

        with self._lock:
            listed, folders = self._track(extra_files())
        with contextlib.closing(FolderWatcher(stop)) as watcher:
            yield set()
            tracked = len(self.files.stamps)
            while not (stop and stop.is_set()):
                # Events only say when to look, so it does not matter how an editor saves.
                must_look = watcher.wait(folders)
                with self._lock:
                    if not must_look and len(self.files.stamps) == tracked:
                        continue
                    changed = self.files.changed() | (listed ^ input_files(self.settings)[0])
                    self.invalidate(changed)
                    listed, folders = self._track(extra_files())
                    tracked = len(self.files.stamps)
                if changed:
                    yield changed

    def _find(
        self,
        inputs: Sequence[str],
        *,
        follow_chunks: bool = False,
        falls_back: bool = False,
        searches_code: bool = False,
    ) -> tuple[list[Entry], FoundStrings]:
        """The entries among the inputs, those in strings included. Raises GlslpackError.

        Folders are searched for strings with `searches_code`, or as a last resort if `falls_back`.
        """
        if self.config_faults:
            raise GlslpackError(*self.config_faults)
        code = list(filter(self.strings.names_code, inputs))
        others = [path for path in inputs if path not in code]
        folders = [
            path for path in others if self.settings.is_folder(self.settings.split_glob(path)[0])
        ]
        found = self.strings.find(code + folders * searches_code, with_partners=follow_chunks)
        try:
            entries = self._entries.find(others, follow_chunks=follow_chunks) if others else []
        except NoShadersError:
            entries = []
            if not any(found):
                found = self.strings.find(folders, with_partners=follow_chunks)
                if not found.entries:
                    raise
                if not falls_back:
                    raise only_in_strings(found, inputs) from None
        if not (others or found.entries or follow_chunks):
            raise no_strings(found, inputs)
        entries = with_uses(entries, self.strings, self.settings, with_partners=follow_chunks)
        known = {(entry.path, entry.program) for entry in entries}
        return [*entries, *(e for e in found.entries if (e.path, e.program) not in known)], found

    def heeded(self, warnings: Sequence[Diagnostic]) -> list[Diagnostic]:
        """The warnings about the application's code, as `ignore` and `strict` leave them."""
        options = self.settings.options
        files = [self.files.read(self.settings.real(w.file)) for w in warnings if w.file]
        return apply_policy(warnings, options.ignore, options.strict, files)

    def _config_files(self) -> set[str]:
        settings = self.settings
        default = os.path.join(settings.root, CONFIG_NAMES[0])
        tools = self.resolver.tool_aliases
        own = {settings.real(path) for path in (default, settings.config) if path}
        return own | tools.configs if tools else own

    def _track(self, extra_files: Iterable[str]) -> tuple[set[str], set[str]]:
        """Stamps every file that matters. Returns the inputs, and the folders to watch."""
        settings = self.settings
        listed, folders = input_files(settings)
        sources = {os.path.realpath(path) if os.path.islink(path) else path for path in listed}
        extra = [name(p) for p in extra_files for name in (settings.absolute, settings.real)]
        named = (split_string_name(settings.absolute(path))[0] for path in settings.inputs)
        for path in (*listed, *sources, *named, *self._config_files(), *extra):
            self.files.is_file(path)
        self.graph.reach(p for p in sources if self.files.is_file(p) and not is_code_file(p))
        return listed, folders | set(map(os.path.dirname, self.files.stamps))

    def _build(self, checking: bool, progress: Progress | None, page: Describe | None) -> Report:
        required = checking or self.settings.validator == BUILTIN
        settings = heeding_unvalidated(self.settings) if required else self.settings
        if settings.options.strict:
            settings = replace(settings, options=replace(settings.options, lint=True))
        self._cache.open(on_disk=settings.cache)
        entries, strings = self._find(
            settings.inputs, follow_chunks=checking, searches_code=checking
        )
        planner = Planner(settings, self.graph, writes=not checking)
        # The config also serves the strings that only other commands take.
        is_configured = settings.is_whole and (settings.files or settings.configured_overrides)
        code = self.strings.code_files() if is_configured and not checking else []
        planned = planner.programs(entries, [*self._entries.excluded(), *code])
        validator = self.validator()
        request = BuildRequest(
            validator,
            settings.verify,
            wants_types="js" in settings.emit,
            wants_facts="manifest" in settings.emit,
            wants_map=bool(settings.source_map),
            describe_page=page,
            compiler=choose_compiler(settings),
            writes=not checking,
        )
        programs = [stages for program in planned for stages in program.programs]
        if settings.options.mangle is None:
            built = iter(self._build_programs(programs, request, progress))
        else:
            built = iter(self._build_mangled(programs, request, progress))
        results = [
            result
            for program in planned
            for result in name_variants(program, [next(built) for _ in program.programs])
        ]
        diagnostics = self._unknown_names(settings, results, code)
        if any(has_errors(result.diagnostics) for result in results):
            from glslpack.project.surroundings import with_shared_causes

            diagnostics += with_shared_causes(results, settings, self.graph, request)
        else:
            diagnostics += [diagnostic for result in results for diagnostic in result.diagnostics]
        diagnostics += self.heeded(strings.warnings if checking else ())
        for path in {path for result in results for path in result.host_files}:
            self.files.is_file(path)  # So that `watch` covers it.
        failed = {
            r.job.program[0]
            for r in results
            if has_errors(r.diagnostics) or (required and r.is_unvalidated)
        }
        read = {
            path
            for result in results
            for path in (*result.sources, *result.host_files)
            if not (checking and path in result.inactive_chunks)
        }
        files = [path for path in settings.inputs if not self.strings.names_code(path)]
        unread = self._entries.unread(files, read)
        chunks = [
            file for file in unread if checking and validator and self._entries.is_chunk(file)
        ]
        report = Report(
            one_per_bundle(results),
            name_unvalidated(merge_repeats(diagnostics), required=required),
            [
                *self._entries.skipped([f for f in unread if f not in chunks], read),
                *strings.skipped,
            ],
            frozenset(entry.path for entry in entries if entry.program in failed),
            is_by_checker=validator == BUILTIN
            and not all(r.is_unvalidated or r.is_compiled for r in results),
            checked_in_part=doubtful(results, in_part=True),
            not_checked=doubtful(results, in_part=False),
        )
        if not (checking and validator):
            return report
        from glslpack.project.checking import with_further_checks

        return with_further_checks(report, self, results, [*chunks, *strings.chunks])

    def _unknown_names(
        self, settings: Settings, results: Sequence[Result], code: Sequence[str]
    ) -> list[Diagnostic]:
        """What is said of the overrides and the names to keep that no shader has.

        `code` has the files whose strings were not built, and may have the config's overrides.
        """
        varied = [axis.choices[0].overrides[0] for axis in vary_axes(settings.vary)]
        diagnostics = unknown_overrides([*settings.options.overrides, *varied], results)
        diagnostics += unknown_keeps(
            settings.options,
            lambda name: any(self.graph.mentions(r.job.path, name) for r in results),
        )
        if settings.is_whole:
            in_code = names_in(" ".join(map(self.strings.application.search.text, code)))
            configured = (o for o in settings.configured_overrides if o.name not in in_code)
            unknown = unknown_overrides(configured, results)
            diagnostics += [replace(diagnostic, file=settings.config) for diagnostic in unknown]
        return diagnostics

    def _build_mangled(
        self, programs: Sequence[Stages], request: BuildRequest, progress: Progress | None
    ) -> list[list[Result]]:
        from glslpack.output.names import kept_names
        from glslpack.project.mangling import project_names

        jobs = [job for stages in programs for job in stages]
        names = project_names(self, jobs, kept_names(self.settings))
        mangled = [tuple(map(names.given_to, stages)) for stages in programs]
        built = self._build_programs(mangled, request, progress)
        return [[result._replace(surveyed=names.files) for result in stages] for stages in built]

    def _build_programs(
        self, programs: Sequence[Stages], request: BuildRequest, progress: Progress | None
    ) -> list[list[Result]]:
        built = self._cache.get(programs, request)
        if missed := [index for index, results in enumerate(built) if not results]:
            # Imported late: a build in which nothing changed takes less time than this import.
            from glslpack.project.runner import run_programs

            fresh: list[list[Result]] = []
            for batch in run_programs([programs[i] for i in missed], self.resolver, request):
                fresh += batch
                if progress:
                    progress(len(fresh), len(missed))
            for index, results in zip(missed, fresh, strict=True):
                built[index] = results
                self._cache.put(programs[index], results)
        return built
