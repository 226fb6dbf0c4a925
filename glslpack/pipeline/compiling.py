"""Takes a batch of jobs through the pipeline's steps."""

from collections.abc import Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, Severity
from glslpack.hosts.neighbours import Neighbours
from glslpack.options import Job
from glslpack.pipeline.explaining import explained
from glslpack.pipeline.linking import as_embedded, link_program, read_job
from glslpack.pipeline.optimizing import optimize_files, optimizer_fault
from glslpack.pipeline.sections import compile_by_section
from glslpack.pipeline.shader import Shader
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import INTERMEDIATE_STAGES
from glslpack.syntax.parser import deep_recursion
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.validator import Verdict, validate

_Program = list[Shader]


@deep_recursion()
def compile_jobs(
    jobs: Sequence[Job],
    resolver: IncludeResolver,
    validator: str | None,
    compiler: str | None = None,
    *,
    chooser: str | None = None,
) -> list[Shader]:
    """Compiles a batch. `compiler` is the path of the program that makes SPIR-V.

    `chooser` is a validator for when `validator` is None. It only picks among the readings
    of strings. Raises GlslpackError only if the compiler or the validator does not work.
    """
    # Compiling to SPIR-V is validating, so that cannot be left out.
    pipeline = _Pipeline(resolver, validator or chooser, compiler, bool(validator or compiler))
    return compile_by_section(jobs, resolver, pipeline.run)


class _Pipeline:
    """The steps, with the tools that they share. A step that few builds need is imported late."""

    def __init__(
        self, resolver: IncludeResolver, validator: str | None, compiler: str | None, reports: bool
    ) -> None:
        self._resolver, self._validator, self._compiler = resolver, validator, compiler
        self._reports = reports
        """Whether what validation finds is reported. If not, it only chooses texts of strings."""
        self._neighbours = Neighbours(resolver)

    def run(self, jobs: Sequence[Job]) -> list[Shader]:
        """The shader of each job."""
        groups: dict[object, list[Job]] = {}
        for job in jobs:
            groups.setdefault(job.program, []).append(job)
        programs = [link_program(g, self._resolver, self._neighbours) for g in groups.values()]
        if self._reports:
            pairs = zip(programs, self._validate(programs), strict=True)
            programs = [self._best_reading(*pair)[1] for pair in pairs]
            programs = [self._lint(program) for program in programs]
        elif self._validator:
            programs = [
                self._best_reading(p, *self._validate([p]))[0] if _count_other_readings(p) else p
                for p in programs
            ]
        by_key = dict(zip(groups, map(iter, programs), strict=True))
        shaders = optimize_files([next(by_key[job.program]) for job in jobs])
        return self._validate_again(shaders) if self._reports else shaders

    def _verdicts(self, shaders: Sequence[Shader]) -> dict[Shader, Verdict]:
        """The verdict on each of the shaders that can be validated."""
        asked = [shader for shader in shaders if shader.can_be_validated]
        units = [shader.compiled for shader in asked]
        verdicts = validate(units, self._validator or BUILTIN, self._resolver, self._compiler)
        return dict(zip(asked, verdicts, strict=True))

    def _validate(self, programs: Sequence[_Program]) -> list[_Program]:
        """Validates each stage, and then matches the stages with each other and with their use."""
        verdicts = self._verdicts([shader for program in programs for shader in program])
        validated = []
        for program in programs:
            program = [self._with_verdict(shader, verdicts.get(shader)) for shader in program]
            if self._validator:
                program = _with_link_errors(program, self._validator)
            if program[-1].job.use:
                from glslpack.pipeline.binding_checks import with_binding_warnings

                program = with_binding_warnings(program, self._resolver)
            validated.append(program)
        return validated

    def _with_verdict(self, shader: Shader, verdict: Verdict | None) -> Shader:
        if verdict is None:
            shader = shader.with_diagnostics(_not_validated(shader))
        else:
            diagnostics = [explained(d, shader, self._resolver) for d in verdict.diagnostics]
            shader = _with_spirv(shader, verdict).with_diagnostics(diagnostics)
        if not (shader.job.use or shader.job.context):
            return shader
        from glslpack.pipeline.uncertain_errors import without_uncertain_errors

        return without_uncertain_errors(shader, self._resolver)

    def _best_reading(self, linked: _Program, validated: _Program) -> tuple[_Program, _Program]:
        """The program with those texts of its strings that rank best: linked, and validated."""
        errors, unchecked = _rank(validated)
        if not (errors or unchecked):
            return linked, validated
        jobs = [shader.job for shader in linked]
        others = [
            link_program(jobs, self._resolver, self._neighbours, reading)
            for reading in range(1, _count_other_readings(linked) + 1)
            # A text that cannot be checked is better only than one with errors.
            if errors or self._can_be_checked(jobs, reading)
        ]
        pairs = zip(others, self._validate(others), strict=True) if others else ()
        return min([(linked, validated), *pairs], key=lambda pair: _rank(pair[1]))

    def _can_be_checked(self, jobs: Sequence[Job], reading: int) -> bool:
        sources = (read_job(job, self._resolver, reading) for job in jobs if job.is_string)
        return not any(s and s.doubt and s.unknown for s in map(as_embedded, sources))

    def _lint(self, program: _Program) -> _Program:
        if not any(shader.job.options.lints for shader in program):
            return program
        from glslpack.pipeline.linting import lint_shader

        return [
            s.with_diagnostics(lint_shader(s, s.job.options.lints, self._resolver, program))
            for s in program
        ]

    def _validate_again(self, shaders: list[Shader]) -> list[Shader]:
        """Validates the optimised bundles. Any error in them is the optimiser's fault."""
        verdicts = self._verdicts([s for s in shaders if s.bundle is not s.linked])
        shaders = [_with_second_verdict(s, verdicts[s]) if s in verdicts else s for s in shaders]
        if not (self._validator and any(shader.job.mangling for shader in shaders)):
            return shaders
        from glslpack.pipeline.mangling import link_faults

        faults = {s: [optimizer_fault(s, why)] for s, why in link_faults(shaders, self._validator)}
        return [shader.with_diagnostics(faults.get(shader, ())) for shader in shaders]


def _rank(program: _Program) -> tuple[int, int]:
    """The numbers of errors and of unchecked stages. Lower is better."""
    errors = sum(diagnostic.is_error for shader in program for diagnostic in shader.diagnostics)
    return errors, sum(bool(shader.unchecked) for shader in program)


def _count_other_readings(program: _Program) -> int:
    """The most readings beyond the first that any of a program's strings has."""
    sources = (shader.linked.entry.source for shader in program if not shader.job.is_written)
    return max((len(s.other_readings) for s in map(as_embedded, sources) if s), default=0)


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


def _with_link_errors(program: _Program, validator: str) -> _Program:
    valid = [s for s in program if s.can_be_validated or (s.ok and s.is_checked_in_part)]
    invalid_stages = {shader.bundle.stage for shader in program if shader not in valid}
    # If a stage between two others is left out, those two need not fit each other.
    if len(program) < 2 or not invalid_stages.isdisjoint(INTERMEDIATE_STAGES):
        return program
    from glslpack.validate.pairs import check_program, warning_if_mispaired

    faults: dict[Shader, list[Diagnostic]] = {}
    for index, error in check_program([shader.compiled for shader in valid], validator):
        shader = valid[index]
        fault = warning_if_mispaired(error, shader.compiled, shader.job.alternatives)
        faults.setdefault(shader, []).append(fault)
    return [shader.with_diagnostics(faults.get(shader, ())) for shader in program]


def _with_spirv(shader: Shader, verdict: Verdict) -> Shader:
    return replace(shader, spirv=verdict.spirv) if shader.job.options.spirv else shader


def _with_second_verdict(shader: Shader, verdict: Verdict) -> Shader:
    faults = [optimizer_fault(shader, d.message) for d in verdict.diagnostics if d.is_error]
    return _with_spirv(shader, verdict).with_diagnostics(faults[:1])
