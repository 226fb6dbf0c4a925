"""Checks that a vertex and a fragment shader link as one program."""

from glslpack.diagnostics import Code, Diagnostic
from glslpack.validate import glslang
from glslpack.validate.masking import text_to_validate, with_default_version
from glslpack.validate.mismatches import Mismatch, find_mismatches
from glslpack.validate.rules.context import RuleContext


def check_pair(vertex: RuleContext, fragment: RuleContext, validator: str) -> list[Diagnostic]:
    """For two shaders that are each valid. The diagnostics belong to the fragment shader."""
    pair = vertex, fragment = with_default_version(vertex), with_default_version(fragment)
    found = [_report(each, vertex, fragment) for each in find_mismatches(vertex, fragment)]
    # glslang's linker is stricter than a browser's, and names no lines.
    if found or fragment.profile.is_webgl:
        return found
    inputs = [glslang.Input(text_to_validate(s.bundle, s.target), s.bundle.stage) for s in pair]
    other = vertex.bundle.entry.source.name
    return [
        fragment.bundle.entry.diagnostic(
            1, Code.LINK, f"does not link with {other}: {message.text}"
        )
        for message in glslang.run(validator, inputs, link=True)[0]
        if message.is_error
    ]


def _report(mismatch: Mismatch, vertex: RuleContext, fragment: RuleContext) -> Diagnostic:
    if mismatch.vertex_line:
        notes = [f"the vertex shader's is at {vertex.bundle.place(mismatch.vertex_line)}"]
    else:
        notes = [f"the vertex shader is {vertex.bundle.entry.source.name}:1"]
    is_tolerated = mismatch.is_idle and fragment.profile.is_webgl
    if is_tolerated:
        notes.append("GLSL forbids this; Chromium links it only while one side does not use it")
    return fragment.bundle.diagnostic(
        mismatch.fragment_line,
        Code.UNUSED_MISMATCH if is_tolerated else Code.LINK,
        mismatch.message,
        token=mismatch.name,
        severity="warning" if is_tolerated else "error",
        notes=tuple(notes),
        help=mismatch.help,
    )
