"""The `Session`: one project, kept in memory between builds."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.config.variants import Choice
from glslpack.diagnostics import Diagnostic, GlslpackError, merge_repeats
from glslpack.options import Job
from glslpack.output.results import Describe, Report, Stages
from glslpack.project.building import Build, Progress
from glslpack.project.cache import Cache
from glslpack.project.entries import EntryFinder, NoShadersError
from glslpack.project.file_uses import with_uses
from glslpack.project.planning import Planner
from glslpack.project.programs import Entry
from glslpack.project.shared_vertex import SharedVertices
from glslpack.project.strings import FoundStrings, StringFinder, no_strings, only_in_strings
from glslpack.project.tools import choose_compiler, choose_validator, name_unvalidated
from glslpack.project.unknown_names import unknown_overrides
from glslpack.source.file_paths import ancestors
from glslpack.source.graph import IncludeGraph
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import FileStore
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.policy import apply_policy

if TYPE_CHECKING:
    from glslpack.output.folder import Changes
    from glslpack.output.overviews import GalleryMaker
    from glslpack.pipeline import Shader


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
        self.config_errors: Sequence[Diagnostic] = ()
        """Why the config cannot be read at present."""
        self.lock = threading.RLock()
        self.files = FileStore(self.settings.base)
        self.graph = IncludeGraph(
            self.settings.new_resolver(self.files), self.settings.entry_points
        )
        self.entries = EntryFinder(self.settings, self.graph)
        self.strings = StringFinder(self.settings, self.resolver)
        self.cache = Cache(self.graph)

    @property
    def resolver(self) -> IncludeResolver:
        return self.graph.resolver

    def invalidate(self, paths: Iterable[str]) -> None:
        """Tells the session that these files or folders were changed, made or removed."""
        with self.lock:
            names = (self.settings.absolute, self.settings.real)
            changed = {name(path) for path in paths for name in names}
            is_config = self.config_errors or changed & self.config_files()
            strings = self.strings.application.forget(changed)
            if not is_config and all(map(self.files.is_edit, changed)):
                self.files.invalidate([*changed, *strings])
                self.graph.invalidate([*changed, *strings], self.resolver)
                return
            # A folder or a link stands for other files too, and includes may now lead elsewhere.
            changed |= {*self.files.changed(), *strings}
            self.files.invalidate(changed)
            try:
                self.settings, self.config_errors = self._read_settings(), ()
            except GlslpackError as error:
                self.config_errors = error.diagnostics
            self.graph.invalidate(changed, self.settings.new_resolver(self.files))
            self.graph.set_entry_points(self.settings.entry_points)
            self.entries = EntryFinder(self.settings, self.graph)
            self.strings = StringFinder(self.settings, self.resolver)

    def set_overlay(self, path: str, text: str) -> None:
        """Reads `text` in place of the file, which need not exist."""
        with self.lock:
            self.files.overlays[self.settings.real(path)] = text
            self.invalidate([path])

    def drop_overlay(self, path: str) -> None:
        """Reads the file from the disk again."""
        with self.lock:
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
        with self.lock:
            inputs = paths or self.settings.inputs
            entries, _ = self.find_entries(inputs, follow_chunks=follow_chunks, falls_back=True)
            if not every_stage:
                by_path: dict[str, Entry] = {}
                for entry in entries:
                    by_path[entry.path] = by_path.get(entry.path, entry) if entry.use else entry
                entries = list(by_path.values())
            return list(map(Planner(self.settings, self.graph).job, entries))

    def program_of(self, job: Job, variant: Sequence[Choice] = ()) -> list[Job]:
        """The job and the jobs linked with it, named by the user or not, in one variant."""
        with self.lock:
            entries = self.strings.program_of(job) if job.use else []
            if not entries and job.is_string:
                entries = [Entry.of(job)]
            elif not entries:
                named = self.entries.program_of(Entry(job.name, job.path, job.output))
                entries = with_uses(named, self.strings, self.settings, with_partners=True)
                own = next((entry.program for entry in entries if entry.path == job.path), None)
                entries = [entry for entry in entries if entry.program == own] or named
            planner = Planner(self.settings, self.graph, writes=job.is_written)
            return [planner.job(entry, variant) for entry in entries]

    def programs_with(self, path: str) -> list[Stages]:
        """Each variant of the programs that `check PATH` checks. Raises GlslpackError."""
        with self.lock:
            entries, _ = self.find_entries([path], follow_chunks=True)
            planned = Planner(self.settings, self.graph).some_programs(entries)
            return [stages for program in planned for stages in program.programs]

    def shared_vertices(self) -> SharedVertices:
        """Pairs lone fragment shaders with vertex shaders, as the files are at present."""
        return SharedVertices(self.entries, Planner(self.settings, self.graph))

    def is_snippet(self, path: str) -> bool:
        """Whether a file has no entry point, and is meant to be pasted by other code."""
        with self.lock:
            return self.entries.is_snippet(path)

    def check_snippet(self, path: str) -> list[Diagnostic]:
        """The diagnostics that a file would have wherever it is pasted."""
        from glslpack.project.snippets import check_snippet

        with self.lock:
            entry = Entry(self.settings.display(path), self.settings.real(path), "")
            job = Planner(self.settings, self.graph).job(entry)
            return check_snippet(job, self.resolver, functools.partial(self.entries_near, path))

    def entries_near(self, path: str, count: int) -> list["Shader"]:
        """The `count` entries nearest to a file, linked. They show which GLSL it is written in."""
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

        with self.lock:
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
        with self.lock:
            try:
                return Build(self, checking, progress).run(describe_page)
            except GlslpackError as error:
                return Report([], error.diagnostics)

    def write(
        self, report: Report, depfile: str | None = None, gallery: "GalleryMaker | None" = None
    ) -> "Changes":
        """Writes the programs that passed, and then the cache. Raises GlslpackError."""
        from glslpack.output.folder import write_outputs

        with self.lock:
            changes = write_outputs(self.settings, report.passed, depfile, gallery, report.failed)
            self.cache.save()
        return changes

    def watch(
        self, extra_files: Callable[[], Iterable[str]] = tuple, stop: threading.Event | None = None
    ) -> Iterator[set[str]]:
        """Yields the paths that have changed, after invalidating them, until `stop` is set.

        The first set is empty, and says that watching has begun. `extra_files` gives other files
        to watch, such as textures. Raises GlslpackError if files cannot be watched.
        """
        from glslpack.project.watch import watch_session

        return watch_session(self, extra_files, stop)

    def find_entries(
        self,
        inputs: Sequence[str],
        *,
        follow_chunks: bool = False,
        falls_back: bool = False,
        searches_code: bool = False,
    ) -> tuple[list[Entry], FoundStrings]:
        """The entries among the inputs, those in strings included. Raises GlslpackError.

        With `searches_code`, folders are searched for strings too. With `falls_back`, the strings
        are taken only if there is no shader file.
        """
        if self.config_errors:
            raise GlslpackError(*self.config_errors)
        code = list(filter(self.strings.names_code, inputs))
        others = [path for path in inputs if path not in code]
        folders = list(filter(self.settings.is_searched, others))
        found = self.strings.find(code + folders * searches_code, with_partners=follow_chunks)
        try:
            entries = self.entries.find(others, follow_chunks=follow_chunks) if others else []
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

    def config_files(self) -> set[str]:
        """The real paths of the config, and of the other tools' configs that give aliases."""
        settings = self.settings
        default = os.path.join(settings.root, CONFIG_NAMES[0])
        own = {settings.real(path) for path in (default, settings.config) if path}
        aliases = self.resolver.tool_aliases
        return own | aliases.configs if aliases else own
