"""`--verify`: draws a shader before and after optimisation, and compares the results."""

import os
from collections.abc import Container
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.pipeline import Shader
from glslpack.pipeline.mangling import dropped_outputs, with_old_names
from glslpack.render.context import require_extra
from glslpack.render.drawable import Output, Pass, PassShader, cannot_draw
from glslpack.render.passes import lone_pass, make_pass, make_pass_shader
from glslpack.render.reads import read_attributes
from glslpack.render.worker import worker_of
from glslpack.render.zeroing import zeroed_text
from glslpack.semantics.reflection import Interface
from glslpack.semantics.uniforms import Uniform, flat_uniforms
from glslpack.semantics.variables import Variable
from glslpack.syntax.parser import deep_recursion


def verify(shader: Shader) -> list[Diagnostic]:
    """Compares a valid shader's bundle with what it was before optimisation.

    Raises GlslpackError only if there is no OpenGL.
    """
    require_extra()
    name = shader.job.name
    try:
        if shader.compiled.is_vulkan:
            raise cannot_draw(name, shader.cannot_draw)
        source, dropped = replace(shader, bundle=shader.linked), dropped_outputs(shader)
        shader = with_old_names(shader)
        # Both versions get the same inputs under the same names, as they would from the host.
        if shader.linked.stage == "vert":
            before, captured = _vertex_pass(source), _vertex_outputs(source, dropped)
            after = replace(before, vertex=_zeroed(shader))
        else:
            before, captured = make_pass(source), []
            before = replace(before, fragment=before.fragment._replace(bundle=None))
            after = replace(before, fragment=make_pass_shader(shader)._replace(bundle=None))
        difference = worker_of(os.getpid()).compare(before, after, captured)
    except GlslpackError as error:
        cause = error.diagnostics[0]
        if cause.code == Code.MISSING_PROGRAM:
            raise
        return [Diagnostic("warning", Code.NOT_VERIFIED, f"not verified: {cause.message}", name)]
    if difference is None:
        return []
    message = "the optimised shader does not draw what the source does; the fault is glslpack's"
    help = "build without --shake and --minify, and please report this shader"
    return [Diagnostic("error", Code.VERIFY_FAILED, message, name, notes=(difference,), help=help)]


def _vertex_pass(shader: Shader) -> Pass:
    """A vertex shader on points all over a sphere, with a fragment shader that does nothing."""
    vertex = _zeroed(shader)
    nothing = PassShader(f"#version {vertex.version}\nvoid main() {{}}\n", vertex.version)
    drawn, attributes = lone_pass(shader, nothing, {0: Output()}), read_attributes(shader)
    return replace(drawn, vertex=vertex, attributes=attributes, geometry="points", values={})


@deep_recursion()
def _zeroed(shader: Shader) -> PassShader:
    """The shader, zeroed whatever its target: an unwritten output would differ at random."""
    return PassShader(zeroed_text(shader.compiled.unit), shader.compiled.bundle.version)


def _vertex_outputs(shader: Shader, dropped: Container[str]) -> list[Uniform]:
    """Each output that stays, under the name by which transform feedback captures it."""
    outputs = [Variable("gl_Position", "vec4")]
    if "gl_PointSize" in shader.compiled.unit.names:
        outputs.append(Variable("gl_PointSize", "float"))
    for var in shader.whole_interface.outputs:
        if not (var.name or var.type).startswith("gl_") and var.name not in dropped:
            is_block = var.members and var.type not in shader.compiled.unit.definers
            captured = replace(var, name=var.type) if is_block else var
            outputs += [captured] if var.name else var.members
    return flat_uniforms(Interface(tuple(outputs)))
