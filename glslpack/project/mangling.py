"""Surveys a project for `--mangle`: its code, and all its shaders, built or not."""

import os
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from glslpack.application.mentions import mentions_in
from glslpack.application.search import CodeSearch
from glslpack.optimize.mangling import holds_map
from glslpack.optimize.name_roles import roles_in
from glslpack.options import Job, Mangling
from glslpack.pipeline import compile_jobs
from glslpack.pipeline.interface_names import StageNames, choose_mangling, program_names
from glslpack.pipeline.shader import by_program
from glslpack.project.entry_rules import EntryRules
from glslpack.project.file_uses import with_uses
from glslpack.project.listing import Listings
from glslpack.project.planning import Planner
from glslpack.project.programs import Entry, ProgramFinder
from glslpack.project.referring_files import project_around, referring_texts
from glslpack.source.code_files import split_string_name
from glslpack.source.files import Source
from glslpack.syntax.language import SHADER_SUFFIXES
from glslpack.syntax.tokens import names_in

if TYPE_CHECKING:
    from glslpack.project.session import Session


class ProjectNames(NamedTuple):
    """The mangling of a whole project."""

    mangling: Mangling = Mangling()
    words: Mapping[str, Set[str]] = {}
    """The names in each entry that is mangled, by its real path."""
    files: Sequence[str] = ()
    """The real paths of the shaders and the code on which the mangling depends."""

    def given_to(self, job: Job) -> Job:
        """The job with only the renames that concern it, so that no other makes it stale."""
        words = self.words.get(job.path, set())
        if words and job.text is not None:
            return replace(job, mangling=self.mangling)
        new_names = tuple(pair for pair in self.mangling.new_names if pair[0] in words)
        unread = tuple(name for name in self.mangling.unread if name in words)
        return replace(job, mangling=Mangling(new_names, unread))


def project_names(
    session: "Session", jobs: Sequence[Job], earlier: Mapping[str, Set[str]] = {}
) -> ProjectNames:
    """The mangling if just these jobs are built; see `Survey.names`. Raises GlslpackError."""
    if not session.settings.options.mangle:
        return ProjectNames()
    return Survey(session, jobs).names({job.path for job in jobs}, earlier)


class Survey:
    """The names in a project's shaders and code, from which a mangling is chosen."""

    def __init__(self, session: "Session", jobs: Sequence[Job] = ()) -> None:
        """Covers the session's root, and the projects of the jobs. Raises GlslpackError."""
        settings, graph = session.settings, session.graph
        settings.options.check_mangle()
        self._settings, self._graph, self._strings = settings, graph, session.strings
        root, store = settings.real_root, graph.resolver.files
        # The session's own listings lack the files that have come since it began.
        self._search = CodeSearch(store, root, settings.real_output)
        folders = {os.path.dirname(split_string_name(job.path)[0]) for job in jobs}
        self._tops = {*map(self._search.project_of, {root, *folders})} if jobs else {(root, None)}
        self._tops |= {(top, None) for top in map(project_around, folders) if top}
        self.shader_files = self._shader_files(jobs)
        """The entries and the chunks, by their real paths."""
        self._programs = self._linked_programs(jobs)
        self._stages = [stage for program in self._programs for stage in program]
        interface = set[str]().union(*(stage.interface for stage in self._stages))
        code = {
            path: text
            for path, text in referring_texts(self._tops, self._search, graph.resolver).items()
            if path not in self.shader_files and not holds_map(text, interface)
        }
        self.spelling = mentions_in(code.values())
        self.shaders = [stage.shader for stage in self._stages]
        """Every stage, linked."""
        self._entries = {shader.job.path for shader in self.shaders}
        self._snippets = {job.path for job in jobs if not job.is_string} - self._entries
        files = self._entries.union(self.shader_files)
        read = files.union(graph.reach(files), code)
        self._read = sorted({split_string_name(p)[0] for p in read if store.is_file(p)})

    def names(self, built: Set[str], earlier: Mapping[str, Set[str]] = {}) -> ProjectNames:
        """The mangling for a build of the entries at the paths `built`.

        `earlier` has the others that an earlier build mangled, each with the names that it kept.
        """
        spelling, external = self.spelling, self._pasted_names() | self._given_names()
        staying = spelling.names | external
        words: dict[str, set[str]] = {}
        for stage in self._stages:
            job = stage.shader.job
            is_raw = os.path.basename(job.path) in spelling.raw_files
            # Code that loads only some stages from the output folder takes the rest as they are.
            is_raw |= bool(job.use and job.use.built and job.path not in job.use.built)
            if job.path in built and not is_raw:
                words.setdefault(job.path, set()).update(stage.roles.words, stage.interface)
            elif job.path in earlier and not self._settings.excludes(job.name):
                staying |= earlier[job.path]
            else:
                staying |= stage.interface | stage.roles.variables
            looked_up = (stage.interface | stage.roles.parts.keys()) - stage.varyings
            staying.update(filter(spelling.may_assemble, looked_up))
        mangling = choose_mangling(self._programs, staying, external)
        return ProjectNames(mangling, words, self._read)

    def _shader_files(self, jobs: Sequence[Job]) -> dict[str, Entry]:
        settings, listings = self._settings, Listings(self._settings, self._graph)
        below = (self._search.files_in(*top, SHADER_SUFFIXES) for top in self._tops)
        listed = sorted(set[str]().union(*below))
        found = (Entry(settings.display(path), os.path.realpath(path), "") for path in listed)
        files = {file.path: file for file in found if listings.is_source(file)}
        return files | {j.path: Entry(j.name, j.path, "") for j in jobs if not j.is_string}

    def _linked_programs(self, jobs: Sequence[Job]) -> list[list[StageNames]]:
        """The programs, without the command's overrides, so that each variant gets the same."""
        settings, graph, stated = self._settings, self._graph, {j.path: j.stage for j in jobs}
        settings = replace(settings, exclude=(), options=replace(settings.options, overrides=()))
        entries = {e.path for e in EntryRules(graph).entries_among([*self.shader_files.values()])}
        entries.update(path for path in stated if graph.has_main(path))
        files = [file for path, file in sorted(self.shader_files.items()) if path in entries]
        settled = ProgramFinder(settings, graph).settle(files)
        settled = [entry._replace(stage=entry.stage or stated.get(entry.path)) for entry in settled]
        planner = Planner(settings, graph)
        used = with_uses(settled, self._strings, settings, with_partners=True)
        plain = [planner.job(entry).unoptimized for entry in used]
        programs = by_program(compile_jobs(plain, graph.resolver, None)).values()
        return [program_names(stages, self._sources) for stages in programs]

    def _sources(self, *paths: str) -> list[Source]:
        """These files and their chunks, as far as they can be read."""
        files, reached = self._graph.resolver.files, {*paths, *self._graph.reach(paths)}
        return [files.read(path) for path in sorted(reached) if files.digest(path)]

    def _pasted_names(self) -> set[str]:
        """The names in the snippets, which other code may paste into any shader."""
        included = self._graph.reach(self._entries)
        named = (path for path in included if os.path.basename(path) in self.spelling.files)
        snippets = {*named, *self._snippets, *self.shader_files.keys() - included} - self._entries
        return roles_in(self._sources(*snippets)).words

    def _given_names(self) -> set[str]:
        """The names that the config and the command put into shaders, or ask to keep."""
        settings = self._settings
        texts = (f"{override.name} {override.value}" for override in settings.all_overrides)
        return {*names_in(" ".join([*texts, *settings.vary])), *settings.options.keep}
