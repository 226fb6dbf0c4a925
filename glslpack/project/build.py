"""Builds a project: from settings to results, and from results to files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, failure, has_errors, merge_repeats
from glslpack.options import Job
from glslpack.project.cache import Cache, Memory
from glslpack.project.entries import find_entries
from glslpack.project.planning import Planner, ProgramVariants, Stages, name_variants
from glslpack.project.results import Result, Work, unknown_overrides
from glslpack.project.settings import Settings
from glslpack.project.variants import vary_axes
from glslpack.source.graph import IncludeGraph
from glslpack.source.resolver import IncludeResolver
from glslpack.validate.glslang import find_validator, install_command
from glslpack.validate.policy import apply_policy

if TYPE_CHECKING:
    from glslpack.pipeline import Shader

Progress = Callable[[int, int], None]
"""Told how many programs are done, and of how many."""


class Report(NamedTuple):
    results: Sequence[Result]
    diagnostics: Sequence[Diagnostic]
    cache: Cache | None = None
    """To be saved if the results are written."""

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)


def plan_jobs(
    settings: Settings, resolver: IncludeResolver, *, follow_chunks: bool = False
) -> list[Job]:
    """One job an entry, without variants."""
    graph = IncludeGraph(resolver)
    planner = Planner(settings, graph)
    return list(map(planner.job, find_entries(settings, graph, follow_chunks=follow_chunks)))


def choose_validator(
    settings: Settings, *, required: bool = False
) -> tuple[str | None, list[Diagnostic]]:
    """The validator to run, and a warning if there is none. Raises if one is `required`."""
    if not settings.validate:
        return None, []
    if validator := find_validator(settings.validator):
        return validator, []
    help = f"install it: {install_command()}"
    if required or settings.validator:
        message = f"{settings.validator or 'glslangValidator'} was not found"
        raise failure(Code.MISSING_PROGRAM, message, help)
    message = "the shaders were not validated, because glslangValidator was not found"
    warning = Diagnostic("warning", Code.NOT_VALIDATED, message, help=help)
    return None, apply_policy([warning], settings.options.ignore, settings.options.strict)


def build(
    settings: Settings,
    *,
    checking: bool = False,
    progress: Progress | None = None,
    memory: Memory | None = None,
) -> Report:
    """Compile every entry, and write nothing. Raises GlslpackError if that cannot begin."""
    resolver = settings.new_resolver()
    families = _plan_families(settings, resolver, follow_chunks=checking)
    validator, diagnostics = choose_validator(settings, required=checking)
    wants_facts = not {"js", "manifest"}.isdisjoint(settings.emit)
    work = Work(validator, settings.verify, wants_facts, "html" in settings.emit)
    cache = Cache(resolver, work, on_disk=settings.cache, memory=memory)
    programs = [stages for family in families for stages in family.programs]
    built = iter(_build_programs(programs, resolver, work, cache, progress))
    results = [
        result
        for family in families
        for result in name_variants(family, [next(built) for _ in family.programs])
    ]
    varied = [axis.choices[0].overrides[0] for axis in vary_axes(settings.vary)]
    diagnostics += unknown_overrides([*settings.options.overrides, *varied], results)
    if settings.is_whole:
        unknown = unknown_overrides(settings.configured_overrides, results)
        diagnostics += [replace(each, file=settings.config) for each in unknown]
    diagnostics += [each for result in results for each in result.diagnostics]
    return Report(results, merge_repeats(diagnostics), cache)


def _plan_families(
    settings: Settings, resolver: IncludeResolver, *, follow_chunks: bool
) -> list[ProgramVariants]:
    graph = IncludeGraph(resolver)
    entries = find_entries(settings, graph, follow_chunks=follow_chunks)
    return Planner(settings, graph).families(entries)


def _build_programs(
    programs: Sequence[Stages],
    resolver: IncludeResolver,
    work: Work,
    cache: Cache,
    progress: Progress | None,
) -> list[list[Result]]:
    built = [cache.get(stages) or [] for stages in programs]
    if missed := [index for index, results in enumerate(built) if not results]:
        # Imported late: a build in which nothing changed takes less time than this import.
        from glslpack.project.runner import run_programs

        fresh: list[list[Result]] = []
        for batch in run_programs([programs[index] for index in missed], resolver, work):
            fresh += batch
            if progress:
                progress(len(fresh), len(missed))
        for index, results in zip(missed, fresh, strict=True):
            built[index] = results
            cache.put(programs[index], results)
    return built


def load_shaders(
    settings: Settings, jobs: Sequence[Job] | None = None
) -> tuple[list["Shader"], list[Diagnostic]]:
    """Compile in this process, for the commands that draw or describe shaders.

    Files are read afresh on each call. Raises GlslpackError if the work cannot begin.
    """
    from glslpack.pipeline import compile_jobs

    resolver = settings.new_resolver()
    jobs = plan_jobs(settings, resolver) if jobs is None else jobs
    validator, diagnostics = choose_validator(settings)
    shaders = compile_jobs(jobs, resolver, validator)
    # The config's overrides may be meant for entries that are not among these.
    configured = {each.name for each in settings.configured_overrides}
    asked = [each for job in jobs for each in job.options.overrides if each.name not in configured]
    diagnostics += unknown_overrides([*settings.options.overrides, *asked], shaders)
    diagnostics += [each for shader in shaders for each in shader.diagnostics]
    return shaders, merge_repeats(diagnostics)
