"""Has the OpenGL driver compile a program, and explains a refusal."""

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
    outputs = {each.name: location for location, each in drawn.outputs.items() if each.name}

    def attempt(adapt: Callable[[PassShader, str], str]) -> moderngl.Program:
        texts = adapt(drawn.vertex, "vert"), adapt(drawn.fragment, "frag")
        return gl.program(*texts, fragment_outputs=outputs, **options)

    try:
        return attempt(lambda stage, _: as_written(stage.text, stage.version))
    except moderngl.Error as first:
        try:
            colours = len(drawn.outputs)
            return attempt(lambda stage, kind: as_desktop(stage.text, stage.version, kind, colours))
        except moderngl.Error as second:
            # The first attempt may have failed only over what the second puts right.
            is_relabelled = drawn.fragment.version.es or not _reads_version(gl, drawn.fragment)
            raise _explain(str(second if is_relabelled else first), drawn) from None


def _reads_version(gl: moderngl.Context, stage: PassShader) -> bool:
    try:
        gl.program(as_written(_EMPTY, stage.version)).release()
    except moderngl.Error:
        return False
    return True


def _explain(log: str, drawn: Pass) -> GlslpackError:
    stages = {"vertex_shader": drawn.vertex, "fragment_shader": drawn.fragment}
    stage = next((each for heading, each in stages.items() if f"\n{heading}\n" in log), None)
    found = _LOG_LINE.search(log) if stage else None
    # moderngl puts a heading, underlined, above the driver's own words.
    words = found[3] if found else " ".join(log.rpartition("===\n")[2].split())
    message = f"the OpenGL driver refuses this shader: {words.replace(RENAMED_PREFIX, '')}"
    if found and stage and stage.bundle:
        line = int(found[1] or found[2])
        return GlslpackError(stage.bundle.diagnostic(line, Code.DRIVER, message))
    return cannot_draw(drawn.name, message)
