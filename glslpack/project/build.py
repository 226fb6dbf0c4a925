"""Builds a project: from settings to results, and from results to files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from glslpack.diagnostics import Diagnostic, failure, has_errors, merge_repeats
from glslpack.link.finder import Finder
from glslpack.options import Job
from glslpack.project.entries import find_entries
from glslpack.project.output import Changes, OutputFile, plan_changes
from glslpack.project.results import Result, unknown_overrides
from glslpack.project.settings import Settings
from glslpack.validate.glslang import find_validator, install_command

if TYPE_CHECKING:
    from glslpack.pipeline import Shader

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    diagnostics: Sequence[Diagnostic]

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)


def plan_jobs(settings: Settings, finder: Finder, *, follow_chunks: bool = False) -> list[Job]:
    entries = find_entries(settings, finder, follow_chunks=follow_chunks)
    return [Job(entry.name, entry.path, entry.output, settings.options) for entry in entries]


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
        raise failure("missing-program", message, help)
    message = "the shaders were not validated, because glslangValidator was not found"
    return None, [Diagnostic("warning", "not-validated", message, help=help)]


def build(
    settings: Settings, *, checking: bool = False, progress: Progress | None = None
) -> Report:
    """Compile every entry, and write nothing. Raises GlslpackError if that cannot begin."""
    from glslpack.project.runner import run_jobs

    finder = settings.new_finder()
    jobs = plan_jobs(settings, finder, follow_chunks=checking)
    validator, diagnostics = choose_validator(settings, required=checking)
    results: list[Result] = []
    for batch in run_jobs(jobs, finder, validator):
        results += batch
        if progress:
            progress(len(results), len(jobs))
    diagnostics += unknown_overrides(results)
    diagnostics += [each for result in results for each in result.diagnostics]
    return Report(results, merge_repeats(diagnostics))


def plan_output(settings: Settings, report: Report) -> Changes:
    files = [OutputFile(each.job.output, each.text, each.job.path) for each in report.results]
    sources = {path for result in report.results for path in result.sources}
    return plan_changes(settings.output, files, sources)


def load_shaders(
    settings: Settings, jobs: Sequence[Job] | None = None
) -> tuple[list["Shader"], list[Diagnostic]]:
    """Compile in this process, for the commands that draw or describe shaders.

    Files are read afresh on each call. Raises GlslpackError if the work cannot begin.
    """
    from glslpack.pipeline import compile_jobs

    finder = settings.new_finder()
    jobs = plan_jobs(settings, finder) if jobs is None else jobs
    validator, diagnostics = choose_validator(settings)
    shaders = compile_jobs(jobs, finder, validator)
    diagnostics += unknown_overrides(shaders)
    diagnostics += [each for shader in shaders for each in shader.diagnostics]
    return shaders, merge_repeats(diagnostics)
