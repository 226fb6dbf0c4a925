"""The pipeline's step that optimises each shader, as its host and its program allow."""

from collections.abc import Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.hosting import fit_to_host, host_names, searched_names
from glslpack.options import Mangling
from glslpack.pipeline.shader import Shader, by_program
from glslpack.syntax.language import parse_version
from glslpack.validate.targets import is_vulkan


def optimize_files(shaders: list[Shader]) -> list[Shader]:
    """Optimises each shader. A file with several stages is optimised once, as its last stage."""
    files = [(s.job.program, s.job.name, s.job.options.overrides) for s in shaders]
    last = dict(zip(files, shaders, strict=True))
    programs = by_program(shaders)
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
    mangling = shader.job.mangling or Mangling()
    if shader.ok and any(mangling):
        from glslpack.pipeline.mangling import with_new_names

        shader = with_new_names(shader)
    # Unknown code is added to an unchecked shader, and may need any part of it.
    is_known = shader.is_checked_in_part or not shader.unchecked
    if not (shader.ok and is_known and (options.shake or options.minify or options.freeze)):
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
        unread_varyings=frozenset(dict(mangling.new_names).get(n, n) for n in mangling.unread),
    )
    try:
        bundle = optimize(shader.bundle, assumptions, shakes=options.shake, minifies=options.minify)
    except Exception as error:  # Without validation, the source can be anything.
        return shader.with_diagnostics(
            [optimizer_fault(shader, f"{type(error).__name__}: {error}")]
        )
    return replace(shader, bundle=fit_to_host(bundle, host))


def optimizer_fault(shader: Shader, cause: str) -> Diagnostic:
    """The error for a shader that the optimiser failed on, or broke."""
    message = "optimising this shader failed; the fault is glslpack's, not the shader's"
    help = "build it without --shake, --minify, --freeze and --mangle, and please report the shader"
    return Diagnostic("error", Code.OPTIMIZER, message, shader.job.name, notes=(cause,), help=help)
