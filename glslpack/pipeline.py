"""The one pipeline behind every command: link, validate, optimise, and validate again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.hosts import Host, load_host, recognise
from glslpack.link.bundle import Bundle
from glslpack.link.constants import Constant, list_constants
from glslpack.link.hosting import (
    as_host_compiles,
    fit_to_host,
    host_files,
    host_names,
    missing_host_chunks,
    specialised,
)
from glslpack.link.linker import link
from glslpack.link.overrides import AppliedOverride, Override, blamed_on_override
from glslpack.options import Job
from glslpack.semantics.reflection import Interface, read_interface
from glslpack.source.files import Inclusion, Source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import parse_version, split_stage
from glslpack.syntax.parser import deep_recursion
from glslpack.validate.masking import driver_macros
from glslpack.validate.pairs import check_pair
from glslpack.validate.policy import apply_policy
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import default_target
from glslpack.validate.validator import validate


@dataclass(frozen=True, eq=False)
class Shader:
    """What became of one job. If it has errors, its bundle may be incomplete."""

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

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    @cached_property
    def context(self) -> RuleContext:
        """The bundle as the driver gets it from the host, and the rules that it is held to."""
        whole = as_host_compiles(self.bundle, self.host)
        target = self.job.options.target or default_target(whole.version)
        if macros := driver_macros(whole, target):
            whole = replace(whole, driver_macros=macros)
        return RuleContext(whole, target, self.host)

    @cached_property
    def interface(self) -> Interface:
        """The shader's uniforms, inputs and outputs, without those that the host declares."""
        with deep_recursion():
            version = self.context.bundle.version
            return read_interface(replace(self.linked.unit, version=version))

    @cached_property
    def whole_interface(self) -> Interface:
        """The same with those that the host declares."""
        with deep_recursion():
            return read_interface(self.context.unit)

    @cached_property
    def constants(self) -> list[Constant]:
        """The constants and macros that an override can set."""
        with deep_recursion():
            return list_constants(self.linked)

    @property
    def host_files(self) -> tuple[str, ...]:
        """The host's own files that were tried or read."""
        return host_files(self.linked, self.host)

    @property
    def can_be_validated(self) -> bool:
        return self.ok and not self.host.missing_package

    def reporting(self, diagnostics: Sequence[Diagnostic]) -> "Shader":
        """The shader with these diagnostics too, as `ignore` and `strict` leave them."""
        if not diagnostics:
            return self
        job = self.job
        kept = apply_policy(
            diagnostics, job.options.ignore, job.options.strict, self.linked.sources
        )
        own = (replace(each, entry=job.name, variant=job.variant) for each in kept)
        return replace(self, diagnostics=(*self.diagnostics, *own))


@deep_recursion()
def compile_jobs(
    jobs: Sequence[Job], resolver: IncludeResolver, validator: str | None
) -> list[Shader]:
    """Compile a batch. Raises GlslpackError only if the validator itself does not work."""
    shaders = [_link(job, resolver) for job in jobs]
    if validator:
        shaders = _validate(shaders, validator, resolver)
        shaders = _link_pairs(shaders, validator)
    shaders = [_optimize(shader) for shader in shaders]
    return _validate_optimized(shaders, validator, resolver) if validator else shaders


def _link(job: Job, resolver: IncludeResolver) -> Shader:
    options = job.options
    try:
        source = _read(job, resolver)
    except GlslpackError as error:
        nothing = Source(job.name, job.path, "")
        empty = Bundle(Inclusion(nothing), "frag", (), sources=(nothing,))
        return Shader(job, load_host(options.host), empty, empty).reporting(error.diagnostics)
    stage = (
        job.stage or split_stage(job.name)[1] or _guess_stage(source, resolver, options.overrides)
    )
    host = load_host(options.host, stage)
    host = host.adapter.locate(host, source.path, resolver)
    # An override of one of the host's own macros is assumed in validation, and not written.
    assumed = [each for each in options.overrides if each.name in host.open_macros]
    written = [each for each in options.overrides if each not in assumed]
    bundle, found, settable, applied = link(source, stage, resolver, written, host.resolves)
    if not options.host:
        host = recognise(bundle.code_names, stage)
    bundle = fit_to_host(bundle, host)
    host = specialised(host, bundle, assumed)
    found += missing_host_chunks(bundle, host)
    if options.overrides:
        settable = settable.union(host.open_macros)
    if not has_errors(found) and (exceeded := bundle.unit.exceeded_limit):
        found.append(bundle.diagnostic(exceeded[1], Code.LIMIT, exceeded[0]))
    return Shader(job, host, bundle, bundle, (), settable, applied).reporting(found)


def _read(job: Job, resolver: IncludeResolver) -> Source:
    if job.text is None:
        return resolver.read(job.path, job.name)
    return source_from_text(job.name, job.path, job.text)


def _guess_stage(source: Source, resolver: IncludeResolver, overrides: Sequence[Override]) -> str:
    names = link(source, "frag", resolver, overrides).bundle.unit.names
    if "local_size_x" in names:
        return "comp"
    if "EmitVertex" in names:
        return "geom"
    is_vertex = names & {"gl_Position", "gl_PointSize", "gl_VertexID", "gl_InstanceID", "attribute"}
    return "vert" if is_vertex else "frag"


def _validate(shaders: list[Shader], validator: str, resolver: IncludeResolver) -> list[Shader]:
    sound = [shader for shader in shaders if shader.can_be_validated]
    verdicts = validate([shader.context for shader in sound], validator, resolver)
    found = {
        shader: [blamed_on_override(each, shader.applied) for each in verdict]
        for shader, verdict in zip(sound, verdicts, strict=True)
    }
    return [shader.reporting(found.get(shader, _not_validated(shader))) for shader in shaders]


def _not_validated(shader: Shader) -> list[Diagnostic]:
    host = shader.host
    if not (shader.ok and host.missing_package):
        return []
    message = (
        f"the {host.product} shaders were not validated,"
        f" because the {host.missing_package} package was not found"
    )
    return [
        Diagnostic("warning", Code.NOT_VALIDATED, message, help=host.help.get(Code.NOT_VALIDATED))
    ]


def _link_pairs(shaders: list[Shader], validator: str) -> list[Shader]:
    vertices = {
        s.job.program: s for s in shaders if s.can_be_validated and s.bundle.stage == "vert"
    }
    # With a stage between the two, their variables need not match.
    for shader in shaders:
        if shader.bundle.stage in ("geom", "tesc", "tese"):
            vertices.pop(shader.job.program, None)
    return [
        shader.reporting(check_pair(vertex.context, shader.context, validator))
        if shader.can_be_validated
        and shader.bundle.stage == "frag"
        and (vertex := vertices.get(shader.job.program))
        else shader
        for shader in shaders
    ]


def _optimize(shader: Shader) -> Shader:
    options, linked, host = shader.job.options, shader.linked, shader.host
    if not (shader.ok and (options.shake or options.minify or options.freeze)):
        return shader
    from glslpack.optimize.assumptions import Assumptions
    from glslpack.optimize.optimizer import optimize

    assumptions = Assumptions(
        linked.stage,
        parse_version(host.version) if host.version else linked.stated_version,
        options.freeze,
        linked.closed_macros,
        frozenset((*options.keep, *host.searched_names)),
        host_names(linked, host),
        "" if host.has_chunks else host.preamble,
    )
    try:
        bundle = optimize(linked, assumptions, shakes=options.shake, minifies=options.minify)
    except Exception as error:  # Without validation, the source can be anything.
        return shader.reporting([_own_fault(shader, f"{type(error).__name__}: {error}")])
    return replace(shader, bundle=fit_to_host(bundle, host))


def _validate_optimized(
    shaders: list[Shader], validator: str, resolver: IncludeResolver
) -> list[Shader]:
    changed = [s for s in shaders if s.can_be_validated and s.bundle is not s.linked]
    verdicts = validate([shader.context for shader in changed], validator, resolver)
    faults = {
        shader: [_own_fault(shader, each.message) for each in found if each.is_error][:1]
        for shader, found in zip(changed, verdicts, strict=True)
    }
    return [shader.reporting(faults.get(shader, ())) for shader in shaders]


def _own_fault(shader: Shader, cause: str) -> Diagnostic:
    message = "optimising this shader failed; the fault is glslpack's, not the shader's"
    help = "build it without --shake, --minify and --freeze, and please report the shader"
    return Diagnostic("error", Code.OPTIMIZER, message, shader.job.name, notes=(cause,), help=help)
