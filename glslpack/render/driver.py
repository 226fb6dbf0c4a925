"""Compiles a program with the OpenGL driver, and turns the driver's log into an error."""

import re
from collections.abc import Callable
from typing import Any

import moderngl

from glslpack.diagnostics import Code, GlslpackError
from glslpack.render.desktop import RENAMED_PREFIX, as_desktop, as_written
from glslpack.render.drawable import Pass, PassShader, cannot_draw

# Mesa writes "0:12(3): error: x", NVIDIA "0(12) : error C1: x", and others "ERROR: 0:12: x".
_LOG_LINE = re.compile(r"^(?:ERROR: \d+:(\d+):|\d+[:(](\d+)[()\d ]*: \w* ?error[ \w]*:) (.*)", re.M)
_EMPTY = "void main() { gl_Position = vec4(0.0); }\n"


def link_program(gl: moderngl.Context, drawn: Pass, **options: Any) -> moderngl.Program:
    """The pass's program: as written or, failing that, as desktop GLSL. Raises GlslpackError."""
    outputs = {output.name: location for location, output in drawn.outputs.items() if output.name}

    def attempt(adapt: Callable[[PassShader, str], str]) -> moderngl.Program:
        texts = adapt(drawn.vertex, "vert"), adapt(drawn.fragment, "frag")
        return gl.program(*texts, fragment_outputs=outputs, **options)

    try:
        return attempt(lambda shader, _: as_written(shader.text, shader.version))
    except moderngl.Error as first:
        try:
            colours = len(drawn.outputs)
            return attempt(lambda s, stage: as_desktop(s.text, s.version, stage, colours))
        except moderngl.Error as second:
            # Prefer the second error where the first may be only about the GLSL version.
            is_relabelled = drawn.fragment.version.es or not _reads_version(gl, drawn.fragment)
            raise _explain(str(second if is_relabelled else first), drawn) from None


def _reads_version(gl: moderngl.Context, shader: PassShader) -> bool:
    try:
        gl.program(as_written(_EMPTY, shader.version)).release()
    except moderngl.Error:
        return False
    return True


def _explain(log: str, drawn: Pass) -> GlslpackError:
    shaders = {"vertex_shader": drawn.vertex, "fragment_shader": drawn.fragment}
    shader = next((s for heading, s in shaders.items() if f"\n{heading}\n" in log), None)
    match = _LOG_LINE.search(log) if shader else None
    # moderngl puts a heading, underlined, above the driver's own words.
    words = match[3] if match else " ".join(log.rpartition("===\n")[2].split())
    message = f"the OpenGL driver refuses this shader: {words.replace(RENAMED_PREFIX, '')}"
    if match and shader and shader.bundle:
        line = int(match[1] or match[2])
        return GlslpackError(shader.bundle.diagnostic(line, Code.DRIVER, message))
    return cannot_draw(drawn.name, message)
