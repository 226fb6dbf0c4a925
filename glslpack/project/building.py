"""One run of `build` or `check`: find the entries, plan, compile through the cache, and report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.config.variants import vary_axes
from glslpack.diagnostics import Diagnostic, has_errors, merge_repeats
from glslpack.output.results import (
    BuildRequest,
    Describe,
    Report,
    Result,
    Skipped,
    Stages,
    one_per_bundle,
)
from glslpack.project.planning import Planner, ProgramVariants, name_variants
from glslpack.project.programs import Entry
from glslpack.project.tools import choose_compiler, heeding_unvalidated, name_unvalidated
from glslpack.project.unknown_names import unknown_keeps, unknown_overrides
from glslpack.syntax.tokens import names_in
from glslpack.validate.glslang import BUILTIN

if TYPE_CHECKING:
    from glslpack.project.session import Session

Progress = Callable[[int, int], None]
"""A callback that gets the number of programs done, and the total."""


class Build:
    """One call of `Session.build`, which holds the session's lock meanwhile."""

    def __init__(self, session: "Session", checking: bool, progress: Progress | None) -> None:
        self._session, self._checking, self._progress = session, checking, progress
        settings = session.settings
        self._must_validate = checking or settings.validator == BUILTIN
        if self._must_validate:
            settings = heeding_unvalidated(settings)
        if settings.options.strict:
            settings = replace(settings, options=replace(settings.options, lint=True))
        self._settings = settings

    def run(self, describe_page: Describe | None) -> Report:
        """Compiles every variant of every entry. Raises GlslpackError if that cannot begin."""
        session, settings, checking = self._session, self._settings, self._checking
        session.cache.open(on_disk=settings.cache)
        entries, strings = session.find_entries(
            settings.inputs, follow_chunks=checking, searches_code=checking
        )
        planner = Planner(settings, session.graph, writes=not checking)
        unbuilt_code = self._unbuilt_code()
        planned = planner.programs(entries, [*session.entries.excluded(), *unbuilt_code])
        request = self._request(describe_page)
        results = self._compile(planned, request)
        diagnostics = self._unknown_names(results, unbuilt_code)
        diagnostics += self._shader_diagnostics(results, request)
        diagnostics += session.heeded(strings.warnings if checking else ())
        for path in {path for result in results for path in result.host_files}:
            session.files.is_file(path)  # So that `watch` covers it.
        checks_further = bool(checking and request.validator)
        chunks, skipped = self._unread_files(results, checks_chunks=checks_further)
        report = Report(
            one_per_bundle(results),
            name_unvalidated(merge_repeats(diagnostics), required=self._must_validate),
            [*skipped, *strings.skipped],
            self._failed_entries(entries, results),
            is_by_checker=request.validator == BUILTIN
            and not all(result.is_unvalidated or result.is_compiled for result in results),
            checked_in_part=_not_fully_checked(results, in_part=True),
            not_checked=_not_fully_checked(results, in_part=False),
        )
        if not checks_further:
            return report
        from glslpack.project.checking import with_further_checks

        return with_further_checks(report, session, results, [*chunks, *strings.chunks])

    def _unbuilt_code(self) -> list[str]:
        """The code files whose strings `build` skips, though the config may refer to them."""
        settings = self._settings
        has_tables = settings.files or settings.configured_overrides
        if self._checking or not (has_tables and settings.covers_all_entries):
            return []
        return self._session.strings.code_files()

    def _request(self, describe_page: Describe | None) -> BuildRequest:
        settings = self._settings
        return BuildRequest(
            self._session.validator(),
            settings.verify,
            wants_types="js" in settings.emit,
            wants_facts="manifest" in settings.emit,
            wants_map=bool(settings.source_map),
            describe_page=describe_page,
            compiler=choose_compiler(settings),
            writes=not self._checking,
        )

    def _compile(self, planned: Sequence[ProgramVariants], request: BuildRequest) -> list[Result]:
        """A result for each stage of each variant, under that variant's file name."""
        programs = [stages for program in planned for stages in program.programs]
        if self._settings.options.mangle is None:
            built = iter(self._compile_cached(programs, request))
        else:
            built = iter(self._compile_mangled(programs, request))
        return [
            result
            for program in planned
            for result in name_variants(program, [next(built) for _ in program.programs])
        ]

    def _compile_mangled(
        self, programs: Sequence[Stages], request: BuildRequest
    ) -> list[list[Result]]:
        from glslpack.output.names import kept_names
        from glslpack.project.mangling import project_names

        jobs = [job for stages in programs for job in stages]
        names = project_names(self._session, jobs, kept_names(self._settings))
        mangled = [tuple(map(names.given_to, stages)) for stages in programs]
        built = self._compile_cached(mangled, request)
        return [
            [result._replace(mangling_inputs=names.files) for result in stages] for stages in built
        ]

    def _compile_cached(
        self, programs: Sequence[Stages], request: BuildRequest
    ) -> list[list[Result]]:
        """The results of each program. Only those that are not in the cache are compiled."""
        cache, resolver = self._session.cache, self._session.resolver
        built = cache.get(programs, request)
        if missed := [index for index, results in enumerate(built) if not results]:
            # Imported late: a build in which nothing changed takes less time than this import.
            from glslpack.project.runner import run_programs

            fresh: list[list[Result]] = []
            for batch in run_programs([programs[index] for index in missed], resolver, request):
                fresh += batch
                if self._progress:
                    self._progress(len(fresh), len(missed))
            for index, results in zip(missed, fresh, strict=True):
                built[index] = results
                cache.put(programs[index], results)
        return built

    def _unknown_names(
        self, results: Sequence[Result], unbuilt_code: Sequence[str]
    ) -> list[Diagnostic]:
        """The diagnostics for the overrides and `--keep` names that no shader has."""
        session, settings = self._session, self._settings
        varied = [axis.choices[0].overrides[0] for axis in vary_axes(settings.vary)]
        diagnostics = unknown_overrides([*settings.options.overrides, *varied], results)
        diagnostics += unknown_keeps(
            settings.options,
            lambda name: any(session.graph.mentions(result.job.path, name) for result in results),
        )
        if settings.covers_all_entries:
            # An override in the config may be meant for a string that this build skips.
            in_code = names_in(" ".join(map(session.strings.application.search.text, unbuilt_code)))
            configured = (o for o in settings.configured_overrides if o.name not in in_code)
            unknown = unknown_overrides(configured, results)
            diagnostics += [replace(diagnostic, file=settings.config) for diagnostic in unknown]
        return diagnostics

    def _shader_diagnostics(
        self, results: Sequence[Result], request: BuildRequest
    ) -> list[Diagnostic]:
        """The results' diagnostics. Errors that many shaders have for one cause become one."""
        if not any(has_errors(result.diagnostics) for result in results):
            return [diagnostic for result in results for diagnostic in result.diagnostics]
        from glslpack.project.surroundings import with_shared_causes

        return with_shared_causes(results, self._settings, self._session.graph, request)

    def _failed_entries(
        self, entries: Sequence[Entry], results: Sequence[Result]
    ) -> frozenset[str]:
        """The real paths of the entries whose program failed, in any stage or variant."""
        failed = {
            result.job.program[0]
            for result in results
            if has_errors(result.diagnostics) or (self._must_validate and result.is_unvalidated)
        }
        return frozenset(entry.path for entry in entries if entry.program in failed)

    def _unread_files(
        self, results: Sequence[Result], *, checks_chunks: bool
    ) -> tuple[list[Entry], list[Skipped]]:
        """The input files that no result has read: the chunks to check alone, and the rest."""
        finder, strings = self._session.entries, self._session.strings
        read = {
            path
            for result in results
            for path in (*result.sources, *result.host_files)
            if not (self._checking and path in result.inactive_chunks)
        }
        inputs = [path for path in self._settings.inputs if not strings.names_code(path)]
        unread = finder.unread(inputs, read)
        chunks = list(filter(finder.is_chunk, unread)) if checks_chunks else []
        return chunks, finder.skipped([file for file in unread if file not in chunks], read)


def _not_fully_checked(results: Sequence[Result], *, in_part: bool) -> list[Skipped]:
    """The shaders with unknown text that were checked only `in_part`, or else not at all."""
    found = (r for r in results if r.unchecked and r.is_checked_in_part == in_part)
    return list(dict.fromkeys(Skipped(result.job.name, result.unchecked) for result in found))
