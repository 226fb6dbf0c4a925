"""The proof of an edit: it is applied to an overlay, compiled, and compared with what was meant."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, errors_in, failure
from glslpack.link.configurations import (
    Configuration,
    covering_open_code,
    verdicts_of,
    with_verdicts,
)
from glslpack.link.hosting import as_host_compiles
from glslpack.link.rewriting import comparison_key
from glslpack.output.results import Stages
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.session import Session
from glslpack.project.tools import choose_compiler
from glslpack.source.code_files import is_code_file
from glslpack.syntax.tokens import TOKEN
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.validator import validate

Program = Sequence[Shader]
Claim = Callable[[Program, Program], None]
"""Compares a program before and after an edit. Raises GlslpackError for an unwanted change."""

_BATCH_SIZE = 32


class Trial:
    """A project as it would be after an edit. Nothing is written."""

    def __init__(
        self, session: Session, texts: Mapping[str, str], settings: Settings | None = None
    ) -> None:
        """`texts` are the edited files, by real path, and `settings` those of an edited config."""
        self._before = session
        self._edits_code = any(map(is_code_file, texts))
        self.session = Session(settings or session.settings)
        self.session.files.copy_from(session.files, texts)

    def prove(self, programs: Iterable[Stages], *claims: Claim) -> None:
        """Compiles each program before and after the edit, and checks the claims."""
        unique = list(dict.fromkeys(programs))
        for start in range(0, len(unique), _BATCH_SIZE):
            batch = unique[start : start + _BATCH_SIZE]
            before = compile_programs(self._before, batch, validate=True)
            after = compile_programs(self.session, [*map(self._replanned, batch)], validate=True)
            for pair in zip(before, after, strict=True):
                for claim in claims:
                    claim(*pair)

    def adds_no_error_in_any_branch(self, before: Program, after: Program) -> None:
        """The claim `adds_no_error`, also for the code that a host may turn on."""
        adds_no_error(before, after)
        validator, compiler = _tools(self.session)
        for old, new in zip(before, after, strict=True):
            configurations = covering_open_code(old.linked) if new.can_be_validated else []
            units = [_configured(shader, case) for case in configurations for shader in (old, new)]
            verdicts = validate(units, validator, self.session.resolver, compiler)
            for first, second in zip(verdicts[::2], verdicts[1::2], strict=True):
                _check_errors(first.diagnostics, second.diagnostics, f"a branch of {new.job.name}")

    def _replanned(self, stages: Stages) -> Stages:
        """The same program and variant, as the edited code and the edited config have it."""
        job = stages[-1]
        is_bound = self._edits_code and job.use and job.use.bindings
        if is_bound and (entries := self.session.strings.program_of(job)):
            stages = tuple(replace(stage, use=entries[0].use) for stage in stages)
        if self.session.settings is self._before.settings:
            return stages
        planned = self.session.programs_with(stages[0].path)
        return next((jobs for jobs in planned if jobs[0].program == stages[0].program), stages)


def compile_programs(
    session: Session, programs: Sequence[Stages], *, validate: bool
) -> list[list[Shader]]:
    """The shaders of each program. Raises GlslpackError if the validator does not work."""
    jobs = [job for stages in programs for job in stages]
    tools = _tools(session) if validate else (None, None)
    shaders = iter(compile_jobs(jobs, session.resolver, *tools))
    return [[next(shaders) for _ in stages] for stages in programs]


def _tools(session: Session) -> tuple[str, str | None]:
    """The validator and the SPIR-V compiler. Nothing is written, so the latter may be missing."""
    return session.validator() or BUILTIN, choose_compiler(replace(session.settings, emit=()))


def _configured(shader: Shader, configuration: Configuration) -> CompiledUnit:
    bundle = with_verdicts(shader.linked, verdicts_of(shader.linked, configuration))
    return replace(shader, linked=bundle, bundle=bundle).compiled


def adds_no_error(before: Program, after: Program) -> None:
    """The claim that a program has no error but those that it had."""
    for old, new in zip(before, after, strict=True):
        variant = f" in variant {new.job.variant}" if new.job.variant else ""
        _check_errors(old.diagnostics, new.diagnostics, new.job.name + variant)


def _check_errors(before: Iterable[Diagnostic], after: Iterable[Diagnostic], what: str) -> None:
    known = Counter((error.code, error.file) for error in errors_in(before))
    for error in errors_in(after):
        known[error.code, error.file] -= 1
        if known[error.code, error.file] < 0:
            raise refusal(f"{what} would not compile: {error.place}: {error.message}")


def compiled_code(shader: Shader) -> list[tuple[str | float, ...]]:
    """The tokens of each declaration that the driver gets, before optimising."""
    items = as_host_compiles(shader.linked, shader.host).unit.items
    return [tuple(map(comparison_key, TOKEN.findall(item.declaration.text))) for item in items]


def refusal(reason: str, help: str | None = None) -> GlslpackError:
    """The error for an edit whose proof fails."""
    return failure(Code.USAGE, reason, help)
