"""Takes a batch of jobs through the pipeline's steps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.detection import LoadedJob, link_program, settle_target
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, Severity, has_errors
from glslpack.hosts import load_host
from glslpack.hosts.neighbours import Neighbours, TrackedLookups
from glslpack.link.bundle import Bundle
from glslpack.link.linker import link
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline.explaining import explained, with_assumptions
from glslpack.pipeline.optimizing import optimize_files, optimizer_fault
from glslpack.pipeline.sections import compile_by_section
from glslpack.pipeline.shader import Shader
from glslpack.semantics.stages import stage_of_code, stage_of_pragma
from glslpack.source.file_paths import relative_path
from glslpack.source.files import Inclusion, Source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import INTERMEDIATE_STAGES, split_stage
from glslpack.syntax.parser import deep_recursion
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.validator import Verdict, validate

if TYPE_CHECKING:
    from glslpack.source.embedded import EmbeddedSource


@deep_recursion()
def compile_jobs(
    jobs: Sequence[Job],
    resolver: IncludeResolver,
    validator: str | None,
    compiler: str | None = None,
    *,
    chooser: str | None = None,
) -> list[Shader]:
    """Compile a batch. `compiler` is the path of the program that makes SPIR-V.

    Without a `validator`, the validator `chooser` only picks among the readings of strings.
    Raises GlslpackError only if the compiler or the validator does not work.
    """
    return compile_by_section(
        jobs,
        lambda job: _read(job, resolver, 0),
        lambda parts: _compile(parts, resolver, validator, compiler, chooser),
    )


def _compile(
    jobs: Sequence[Job],
    resolver: IncludeResolver,
    validator: str | None,
    compiler: str | None,
    chooser: str | None,
) -> list[Shader]:
    neighbours, judging = Neighbours(resolver), validator or chooser

    def judge(shaders: Sequence[Shader]) -> dict[Shader, Verdict]:
        asked = [shader for shader in shaders if shader.can_be_validated]
        verdicts = validate([s.compiled for s in asked], judging or BUILTIN, resolver, compiler)
        return dict(zip(asked, verdicts, strict=True))

    def judged(programs: Sequence[list[Shader]]) -> list[list[Shader]]:
        """Validates each stage, and then matches the stages of each program."""
        first = judge([shader for stages in programs for shader in stages])
        done = ([_validated(s, first.get(s), resolver) for s in stages] for stages in programs)
        linked = (_link_stages(stages, judging) if judging else stages for stages in done)
        return [_with_seam(stages, resolver) for stages in linked]

    def best(stages: list[Shader], verdict: list[Shader]) -> tuple[list[Shader], list[Shader]]:
        """A program in strings under the choices that make it soundest: linked, and judged."""
        readings = range(1, _count_readings(stages)) if any(_rank(verdict)) else ()
        jobs, has_errors_yet = [shader.job for shader in stages], _rank(verdict)[0]
        # A reading that cannot be checked is better only than one with errors.
        useful = (n for n in readings if has_errors_yet or _can_be_checked(jobs, resolver, n))
        others = [_link(jobs, resolver, neighbours, n) for n in useful]
        pairs = zip(others, judged(others), strict=True) if others else ()
        return min([(stages, verdict), *pairs], key=lambda pair: _rank(pair[1]))

    groups: dict[object, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.program, []).append(job)
    programs = [_link(group, resolver, neighbours) for group in groups.values()]
    # Compiling to SPIR-V is validating, so that cannot be left out.
    if is_validated := bool(validator or compiler):
        programs = [best(*pair)[1] for pair in zip(programs, judged(programs), strict=True)]
        programs = [_with_lints(stages, resolver) for stages in programs]
    elif chooser:
        programs = [best(p, *judged([p]))[0] if _count_readings(p) > 1 else p for p in programs]
    by_key = dict(zip(groups, map(iter, programs), strict=True))
    shaders = optimize_files([next(by_key[job.program]) for job in jobs])
    changed = [shader for shader in shaders if shader.bundle is not shader.linked]
    second = judge(changed) if is_validated else {}
    shaders = [_validated_again(s, second[s]) if s in second else s for s in shaders]
    if judging and is_validated and any(job.mangling for job in jobs):
        from glslpack.pipeline.mangling import link_faults

        faults = dict(link_faults(shaders, judging))
        return [
            s.with_diagnostics([optimizer_fault(s, faults[s])] if s in faults else [])
            for s in shaders
        ]
    return shaders


def _with_seam(program: list[Shader], resolver: IncludeResolver) -> list[Shader]:
    if not (program and program[-1].job.use):
        return program
    from glslpack.pipeline.binding_checks import with_seam_warnings

    return with_seam_warnings(program, resolver)


def _with_lints(program: list[Shader], resolver: IncludeResolver) -> list[Shader]:
    if not any(shader.job.options.lints for shader in program):
        return program
    from glslpack.pipeline.linting import with_lints

    return with_lints(program, resolver)


def _rank(program: Sequence[Shader]) -> tuple[int, int]:
    """Orders a program's readings: one that is sound, or may be, goes before those with errors."""
    errors = sum(diagnostic.is_error for shader in program for diagnostic in shader.diagnostics)
    return errors, sum(bool(shader.unchecked) for shader in program)


def _count_readings(stages: Sequence[Shader]) -> int:
    sources = (shader.linked.entry.source for shader in stages if not shader.job.is_written)
    return 1 + max((len(string.alternatives) for string in _strings(sources)), default=0)


def _can_be_checked(jobs: Sequence[Job], resolver: IncludeResolver, reading: int) -> bool:
    sources = (_read(job, resolver, reading) for job in jobs if job.is_string)
    return not any(string.doubt and string.unknown for string in _strings(sources))


def _strings(sources: Iterable[Source]) -> list["EmbeddedSource"]:
    """Those that are in strings. A sound build of files never asks, and is spared the import."""
    from glslpack.source.embedded import EmbeddedSource

    return [source for source in sources if isinstance(source, EmbeddedSource)]


def _link(
    jobs: Sequence[Job], resolver: IncludeResolver, neighbours: Neighbours, reading: int = 0
) -> list[Shader]:
    """The shaders of one program, in the order of its jobs. `reading` picks the text of strings."""
    shaders: dict[Job, Shader] = {}
    loaded_jobs = []
    for job in jobs:
        try:
            source = _read(job, resolver, reading)
        except GlslpackError as error:
            nothing = Source(job.name, job.path, "")
            empty = Bundle(Inclusion(nothing), "frag", (), sources=(nothing,))
            host = load_host(job.options.host, user_tables=job.options.hosts)
            shaders[job] = Shader(job, host, empty, empty).with_diagnostics(error.diagnostics)
            continue
        stage = job.stage or split_stage(job.name)[1]
        stage = stage or _guess_stage(source, resolver, job.options.overrides)
        loaded_jobs.append(LoadedJob(job, source, stage, resolver))
    tracked = TrackedLookups(neighbours)
    links = link_program(loaded_jobs, tracked) if loaded_jobs else []
    target, reason = settle_target(jobs, [(host, linked.bundle) for host, linked in links], tracked)
    for loaded, (host, linked) in zip(loaded_jobs, links, strict=True):
        job, (bundle, faults, settable, applied) = loaded.job, linked
        if not has_errors(faults) and (exceeded := bundle.unit.exceeded_limit):
            faults.append(bundle.diagnostic(exceeded[1], Code.LIMIT, exceeded[0]))
        own_target = target if job.options.target in (None, "vulkan") else job.options.target
        shader = Shader(
            job, host, bundle, bundle, (), settable, applied, tracked, own_target, reason
        )
        if job.is_string:
            from glslpack.pipeline.as_written import faults_as_written

            faults += faults_as_written(shader, resolver)
        shaders[job] = shader.with_diagnostics([with_assumptions(d, shader) for d in faults])
    return [shaders[job] for job in jobs]


def _read(job: Job, resolver: IncludeResolver, reading: int) -> Source:
    if isinstance(job.text, Source):
        return job.text
    if job.text is not None:
        return source_from_text(job.name, job.path, job.text)
    source = resolver.read(job.path, job.name)
    others = [o for string in _strings([source]) for o in string.alternatives] if reading else []
    return others[reading - 1] if reading <= len(others) and others else source


def _guess_stage(source: Source, resolver: IncludeResolver, overrides: Sequence[Override]) -> str:
    unit = link(source, "frag", resolver, overrides).bundle.unit
    stated = (
        stage_of_pragma(line.argument) for line, _ in unit.directives if line.name == "pragma"
    )
    return next(filter(None, stated), None) or stage_of_code(unit.names) or "frag"


def _validated(shader: Shader, verdict: Verdict | None, resolver: IncludeResolver) -> Shader:
    if verdict is None:
        shader = shader.with_diagnostics(_not_validated(shader))
    else:
        diagnostics = [explained(d, shader, resolver) for d in verdict.diagnostics]
        shader = _with_module(shader, verdict).with_diagnostics(diagnostics)
    if not (shader.job.use or shader.job.context):
        return shader
    from glslpack.pipeline.doubts import without_doubtful_errors

    return without_doubtful_errors(shader, resolver)


def _with_module(shader: Shader, verdict: Verdict) -> Shader:
    return replace(shader, spirv=verdict.spirv) if shader.job.options.spirv else shader


def _not_validated(shader: Shader) -> list[Diagnostic]:
    host = shader.host
    if not (shader.ok and host.missing_package):
        return []
    message = (
        f"the {host.product} shaders were not validated,"
        f" because the {host.missing_package} package was not found"
    )
    severity: Severity = "error" if shader.job.options.spirv else "warning"
    help = host.help.get(Code.NOT_VALIDATED)
    return [Diagnostic(severity, Code.NOT_VALIDATED, message, help=help)]


def _link_stages(program: list[Shader], validator: str) -> list[Shader]:
    # If a stage between two others is unsound, those two need not fit each other.
    sound = [s for s in program if s.can_be_validated or (s.ok and s.is_checked_in_part)]
    unsound = {shader.bundle.stage for shader in program if shader not in sound}
    if len(program) < 2 or not unsound.isdisjoint(INTERMEDIATE_STAGES):
        return program
    from glslpack.validate.pairs import as_guess, check_program

    faults: dict[Shader, list[Diagnostic]] = {}
    for index, error in check_program([shader.compiled for shader in sound], validator):
        shader = sound[index]
        guess = as_guess(error, shader.compiled, shader.job.alternatives)
        faults.setdefault(shader, []).append(guess)
    return [shader.with_diagnostics(faults.get(shader, ())) for shader in program]


def _validated_again(shader: Shader, verdict: Verdict) -> Shader:
    faults = [optimizer_fault(shader, d.message) for d in verdict.diagnostics if d.is_error]
    return _with_module(shader, verdict).with_diagnostics(faults[:1])
