"""Gives one error for many shaders that fail for want of what their loader adds."""

import os
from collections.abc import Sequence
from dataclasses import replace

from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Code, Diagnostic, Related, count, errors_in, has_errors, listed
from glslpack.options import Job
from glslpack.output.results import BuildRequest, Result
from glslpack.project.trials import ConfigTrial, Verdicts
from glslpack.source.graph import IncludeGraph

# Fewer files than this may well have made the same mistake.
_MANY = 3
_MAX_NAMED = 4


def with_shared_causes(
    results: Sequence[Result], settings: Settings, graph: IncludeGraph, request: BuildRequest
) -> list[Diagnostic]:
    """The results' diagnostics, with one error in place of all that some lines of config mend."""
    ordinary = [diagnostic for result in results for diagnostic in result.diagnostics]
    # What the application adds to a string is read from its code.
    files = [result for result in results if not result.job.is_string]
    failing = {result.job.path for result in files if has_errors(result.diagnostics)}
    if len(failing) < _MANY or not request.validator:
        return ordinary
    from glslpack.project.remedies import Remedies

    before = {result.job: result.diagnostics for result in files}
    plain = BuildRequest(request.validator, compiler=request.compiler)
    remedies = Remedies(graph, _MANY)
    trial = remedies.guessed(remedies.certain(ConfigTrial(settings, graph.resolver, plain, before)))
    if not trial.wants:
        return ordinary
    changed = [*trial.with_partners(job for jobs in trial.wants.values() for job in jobs)]
    left = {job: _left(before[job], trial.verdicts[job]) for job in changed}
    others = (d for result in results for d in left.get(result.job, result.diagnostics))
    return [_one_error(trial, before), *others]


def _left(before: Sequence[Diagnostic], after: Sequence[Diagnostic]) -> list[Diagnostic]:
    """A shader's diagnostics in its surroundings. Those that they brought to light say so."""
    known = {(d.file, d.line, d.message) for d in before}
    note = f"this appears once the config has the lines that [{Code.SURROUNDINGS}] suggests"
    return [
        d if (d.file, d.line, d.message) in known else replace(d, notes=(*d.notes, note))
        for d in after
    ]


def _one_error(trial: ConfigTrial, before: Verdicts) -> Diagnostic:
    wanting = {job for jobs in trial.wants.values() for job in jobs}
    # Each file's first error that the lines mend.
    firsts: dict[str, Diagnostic] = {}
    for job in filter(wanting.__contains__, before):
        if errors := _mended(job, before, trial):
            firsts.setdefault(job.name, errors[0])
    (name, first), *rest = firsts.items()
    notes = [
        f"the shaders are {listed(firsts, _MAX_NAMED)}",
        f"as it stands, this line gives: {first.message}",
    ]
    if unsound := len({job.name for job in wanting if trial.errors(job)}):
        notes.append(
            f"with the config below, {unsound} of them still have errors, which are shown apart"
        )
    else:
        notes.append("with the config below, they all compile")
    if trial.is_guess or any("loader_version" in table for table in trial.tables.values()):
        notes.append("its values are guesses, so compare them with your code")
    config = os.path.basename(trial.settings.config or CONFIG_NAMES[0])
    prefix = "tool.glslpack." * (config == "pyproject.toml")
    lines = "".join(f"\n  {line}" for line in trial.lines(prefix))
    return Diagnostic(
        "error",
        Code.SURROUNDINGS,
        f"{count(len(firsts), 'shader')} lack {listed(trial.wants, _MAX_NAMED)},"
        " which the code that loads them probably supplies",
        first.file,
        first.line,
        first.column,
        first.length,
        first.source_line,
        notes=tuple(notes),
        help=f"if your code does supply that, add to {config}:{lines}",
        entry=name,
        other_entries=tuple(other for other, _ in rest),
        related=tuple(Related(error.message, error.span) for _, error in rest if error.span),
    )


def _mended(job: Job, before: Verdicts, trial: ConfigTrial) -> list[Diagnostic]:
    """The job's errors, those first that are gone in the trial."""
    left = {(error.file, error.line) for error in trial.errors(job)}
    return sorted(errors_in(before[job]), key=lambda error: (error.file, error.line) in left)
