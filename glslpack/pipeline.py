"""The one pipeline behind every command: link, validate, optimise, and validate again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from glslpack.detection import LoadedJob, link_program, settle_target
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, Severity, has_errors
from glslpack.hosts import Host, load_host
from glslpack.hosts.evidence import TrackedLookups
from glslpack.hosts.neighbours import Neighbours
from glslpack.link.bundle import Bundle
from glslpack.link.constants import Constant, list_constants
from glslpack.link.host_faults import with_config_help
from glslpack.link.hosting import (
    as_host_compiles,
    fit_to_host,
    host_files,
    host_names,
    searched_names,
    with_common,
)
from glslpack.link.linker import link
from glslpack.link.overrides import AppliedOverride, Override, blamed_on_override
from glslpack.options import Job
from glslpack.semantics.stages import stage_of_code, stage_of_pragma
from glslpack.source.files import Inclusion, Source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import relative_path
from glslpack.syntax.language import BETWEEN_STAGES, parse_version, split_stage
from glslpack.syntax.parser import deep_recursion
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.masking import as_target_compiles
from glslpack.validate.policy import apply_policy
from glslpack.validate.targets import default_target, is_vulkan
from glslpack.validate.validator import Verdict, validate

if TYPE_CHECKING:
    from glslpack.semantics.reflection import Interface

# The errors that another host, or another target, might not have.
_OF_TARGET = frozenset(
    {Code.UNDECLARED, Code.NO_OVERLOAD, Code.RESERVED_WORD, Code.WRONG_VERSION, Code.WEBGL_LIMIT}
)
_OF_SURROUNDINGS = _OF_TARGET.union(
    {Code.REDEFINED, Code.NO_PRECISION, Code.MISSING_MAIN, Code.MISSING_CHUNK, Code.PREPROCESSOR},
    {Code.LATE_EXTENSION, Code.FRAGMENT_OUTPUT, Code.QUALIFIER, Code.SYNTAX, Code.COMPILER},
    {Code.HIDDEN_BUILTIN},
)


@dataclass(frozen=True, eq=False)
class Shader:
    """The result of one job. If it has errors, its bundle may be incomplete."""

    job: Job
    host: Host
    linked: Bundle
    """The bundle before optimisation."""
    bundle: Bundle
    """The bundle to write."""
    diagnostics: tuple[Diagnostic, ...] = ()
    settable: frozenset[str] = frozenset()
    """The names that an override can set; only filled in if the job has overrides."""
    applied: tuple[AppliedOverride, ...] = ()
    tracked: TrackedLookups | None = None
    """The lookups that were made in the program's surroundings."""
    target: str | None = None
    """The program's target, unless each stage's version settles it."""
    target_reason: str = ""
    """Why that target was assumed; empty if the user named it."""
    spirv: bytes = b""
    """The bundle as a SPIR-V module, if the job asks for one."""

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    @cached_property
    def compiled(self) -> CompiledUnit:
        """The bundle as the driver gets it from the host, and the rules that it is held to."""
        whole = as_host_compiles(self.bundle, self.host)
        target = self.target or default_target(whole.version)
        spirv = self.job.options.spirv
        return CompiledUnit(as_target_compiles(whole, target, spirv), target, self.host, spirv)

    @cached_property
    def interface(self) -> "Interface":
        """The shader's uniforms, inputs and outputs, without those that the host declares."""
        compiled, bundle = self.compiled, self.linked
        if compiled.is_spirv:
            bundle = as_target_compiles(bundle, compiled.target, wants_spirv=True)
        return self._interface_of(bundle)

    @cached_property
    def whole_interface(self) -> "Interface":
        """The shader's uniforms, inputs and outputs, including those that the host declares."""
        return self._interface_of(self.compiled.bundle)

    @deep_recursion()
    def _interface_of(self, bundle: Bundle) -> "Interface":
        """Raises GlslpackError if the interface is too large to describe."""
        from glslpack.semantics.reflection import read_interface

        unit = replace(bundle.unit, version=self.compiled.bundle.version)
        interface = read_interface(unit, has_sets=self.compiled.is_vulkan)
        if exceeded := interface.exceeded_limit:
            help = "keep the data in an array, a buffer or a texture"
            raise GlslpackError(bundle.diagnostic(exceeded[1], Code.LIMIT, exceeded[0], help=help))
        return interface

    @cached_property
    def with_common(self) -> Bundle:
        """All of the user's code: `linked`, below the common file that the host puts above it."""
        return with_common(self.linked, self.host)

    @cached_property
    def constants(self) -> list[Constant]:
        """The constants and macros that an override can set."""
        with deep_recursion():
            return list_constants(self.with_common)

    @property
    def open_macros(self) -> frozenset[str]:
        """The macros that the host, or the application, may define for this shader."""
        options = self.job.options
        tested = frozenset() if options.freeze else self.linked.tested_names
        return tested.union(self.host.open_macros, options.keep)

    @property
    def host_files(self) -> tuple[str, ...]:
        """The files beyond the sources that were tried or read: the host's, and manifests."""
        evidence = self.tracked.files if self.tracked else ()
        return (*evidence, *host_files(self.linked, self.host), *self.linked.manifests)

    @property
    def assumptions(self) -> dict[str, str]:
        """The host and target that were assumed, not stated, each with the reason."""
        target = (self.target or "").replace("webgl", "WebGL ").replace("vulkan", "Vulkan ")
        assumed = {self.host.title: self.host.reason, target: self.target_reason}
        return {what: why for what, why in assumed.items() if why}

    @property
    def cannot_draw(self) -> str:
        """Why glslpack does not draw shaders of its kind; empty if it does."""
        is_refused = is_vulkan(self.target)
        return "glslpack does not draw Vulkan shaders" if is_refused else self.host.cannot_draw

    @property
    def can_be_validated(self) -> bool:
        return self.ok and not self.host.missing_package

    def reporting(self, diagnostics: Sequence[Diagnostic]) -> "Shader":
        """The shader with these diagnostics too, as `ignore` and `strict` leave them."""
        if not diagnostics:
            return self
        job = self.job
        kept = apply_policy(
            diagnostics, job.options.ignore, job.options.strict, self.with_common.sources
        )
        labelled = (replace(d, entry=job.name, variant=job.variant) for d in kept)
        return replace(self, diagnostics=(*self.diagnostics, *labelled))


@deep_recursion()
def compile_jobs(
    jobs: Sequence[Job],
    resolver: IncludeResolver,
    validator: str | None,
    compiler: str | None = None,
) -> list[Shader]:
    """Compile a batch. `compiler` is the path of the program that makes SPIR-V.

    Raises GlslpackError only if the compiler or the validator does not work.
    """

    def judge(shaders: Sequence[Shader]) -> dict[Shader, Verdict]:
        asked = [shader for shader in shaders if shader.can_be_validated]
        verdicts = validate([s.compiled for s in asked], validator or BUILTIN, resolver, compiler)
        return dict(zip(asked, verdicts, strict=True))

    programs: dict[object, list[Job]] = {}
    for job in jobs:
        programs.setdefault(job.program, []).append(job)
    neighbours = Neighbours(resolver)
    linked = {key: iter(_link(group, resolver, neighbours)) for key, group in programs.items()}
    shaders = [next(linked[job.program]) for job in jobs]
    # Compiling to SPIR-V is validating, so that cannot be left out.
    if not (validator or compiler):
        return _optimize_files(shaders)
    first = judge(shaders)
    shaders = [_validated(shader, first.get(shader), resolver) for shader in shaders]
    shaders = _optimize_files(_link_stages(shaders, validator) if validator else shaders)
    second = judge([shader for shader in shaders if shader.bundle is not shader.linked])
    return [_validated_again(s, second[s]) if s in second else s for s in shaders]


def _link(jobs: Sequence[Job], resolver: IncludeResolver, neighbours: Neighbours) -> list[Shader]:
    """The shaders of one program, in the order of its jobs."""
    shaders: dict[Job, Shader] = {}
    loaded_jobs = []
    for job in jobs:
        try:
            source = _read(job, resolver)
        except GlslpackError as error:
            nothing = Source(job.name, job.path, "")
            empty = Bundle(Inclusion(nothing), "frag", (), sources=(nothing,))
            host = load_host(job.options.host, user_tables=job.options.hosts)
            shaders[job] = Shader(job, host, empty, empty).reporting(error.diagnostics)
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
        shaders[job] = shader.reporting([_with_assumptions(d, shader) for d in faults])
    return [shaders[job] for job in jobs]


def _with_assumptions(diagnostic: Diagnostic, shader: Shader) -> Diagnostic:
    """Adds a note for each assumption on which the diagnostic may depend."""
    host, notes = shader.host, []
    is_about_host = diagnostic.code in (Code.HOST_TEXT, Code.HOST_VERSION)
    if host.reason and (is_about_host or (host.adds_code and diagnostic.code in _OF_SURROUNDINGS)):
        notes.append(f"assumed host {host.name} ({host.title}), because {host.reason}")
    is_vulkans_rule = is_vulkan(shader.target) and diagnostic.code == Code.COMPILER
    if shader.target_reason and (is_vulkans_rule or diagnostic.code in _OF_TARGET):
        notes.append(f"assumed target {shader.target}, because {shader.target_reason}")
    return replace(diagnostic, notes=(*diagnostic.notes, *notes)) if notes else diagnostic


def _read(job: Job, resolver: IncludeResolver) -> Source:
    if job.text is None:
        return resolver.read(job.path, job.name)
    return source_from_text(job.name, job.path, job.text)


def _guess_stage(source: Source, resolver: IncludeResolver, overrides: Sequence[Override]) -> str:
    unit = link(source, "frag", resolver, overrides).bundle.unit
    stated = (
        stage_of_pragma(line.argument) for line, _ in unit.directives if line.name == "pragma"
    )
    return next(filter(None, stated), None) or stage_of_code(unit.names) or "frag"


def _validated(shader: Shader, verdict: Verdict | None, resolver: IncludeResolver) -> Shader:
    if verdict is None:
        return shader.reporting(_not_validated(shader))
    diagnostics = [_explained(d, shader, resolver) for d in verdict.diagnostics]
    return _with_module(shader, verdict).reporting(diagnostics)


def _with_module(shader: Shader, verdict: Verdict) -> Shader:
    return replace(shader, spirv=verdict.spirv) if shader.job.options.spirv else shader


def _explained(diagnostic: Diagnostic, shader: Shader, resolver: IncludeResolver) -> Diagnostic:
    path = relative_path(shader.job.path, resolver.root)
    diagnostic = with_config_help(diagnostic, shader.host, path)
    return _with_assumptions(blamed_on_override(diagnostic, shader.applied), shader)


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


def _by_program(shaders: Sequence[Shader]) -> dict[object, list[Shader]]:
    programs: dict[object, list[Shader]] = {}
    for shader in shaders:
        programs.setdefault(shader.job.program, []).append(shader)
    return programs


def _link_stages(shaders: list[Shader], validator: str) -> list[Shader]:
    faults: dict[Shader, list[Diagnostic]] = {}
    for members in _by_program(shaders).values():
        # If a stage between two others is unsound, those two need not fit each other.
        unsound = {member.bundle.stage for member in members if not member.can_be_validated}
        if len(members) < 2 or not unsound.isdisjoint(BETWEEN_STAGES):
            continue
        from glslpack.validate.pairs import as_guess, check_program

        sound = [member for member in members if member.can_be_validated]
        for index, error in check_program([member.compiled for member in sound], validator):
            shader = sound[index]
            faults.setdefault(shader, []).append(
                as_guess(error, shader.compiled, shader.job.alternatives)
            )
    return [shader.reporting(faults.get(shader, ())) for shader in shaders]


def _optimize_files(shaders: list[Shader]) -> list[Shader]:
    """The stages of a one-file program share one text, which is optimised as the last of them."""
    files = [(s.job.program, s.job.name, s.job.options.overrides) for s in shaders]
    last = dict(zip(files, shaders, strict=True))
    programs = _by_program(shaders)
    optimized = {file: _optimize(s, programs[s.job.program]) for file, s in last.items()}

    def shared(shader: Shader, done: Shader) -> Shader:
        if shader.linked.stage == done.linked.stage:
            is_same = shader.linked is done.linked
            return done if is_same else _optimize(shader, programs[shader.job.program])
        if done.bundle is done.linked:
            return shader
        return replace(shader, bundle=replace(done.bundle, stage=shader.linked.stage))

    return [shared(shader, optimized[file]) for file, shader in zip(files, shaders, strict=True)]


def _optimize(shader: Shader, program: Sequence[Shader]) -> Shader:
    options, linked, host = shader.job.options, shader.linked, shader.host
    if not (shader.ok and (options.shake or options.minify or options.freeze)):
        return shader
    from glslpack.optimize.assumptions import Assumptions
    from glslpack.optimize.optimizer import optimize

    assumptions = Assumptions(
        linked.stage,
        host,
        parse_version(host.version) or linked.stated_version or parse_version(host.default_version),
        options.freeze,
        linked.closed_macros,
        searched_names(linked, host).union(options.keep),
        host_names(linked, host),
        frozenset().union(*(stage.open_macros for stage in program)),
        is_spirv=options.spirv or is_vulkan(shader.target),
        is_vulkan=is_vulkan(shader.target),
    )
    try:
        bundle = optimize(linked, assumptions, shakes=options.shake, minifies=options.minify)
    except Exception as error:  # Without validation, the source can be anything.
        return shader.reporting([_own_fault(shader, f"{type(error).__name__}: {error}")])
    return replace(shader, bundle=fit_to_host(bundle, host))


def _validated_again(shader: Shader, verdict: Verdict) -> Shader:
    faults = [_own_fault(shader, d.message) for d in verdict.diagnostics if d.is_error]
    return _with_module(shader, verdict).reporting(faults[:1])


def _own_fault(shader: Shader, cause: str) -> Diagnostic:
    message = "optimising this shader failed; the fault is glslpack's, not the shader's"
    help = "build it without --shake, --minify and --freeze, and please report the shader"
    return Diagnostic("error", Code.OPTIMIZER, message, shader.job.name, notes=(cause,), help=help)
