"""Checks that a vertex and a fragment shader link as one program."""

from glslpack.diagnostics import Diagnostic
from glslpack.validate import glslang
from glslpack.validate.dialect import target_accepts, text_to_validate
from glslpack.validate.rules.subject import Subject


def check_pair(vertex: Subject, fragment: Subject, validator: str) -> list[Diagnostic]:
    """For two shaders that are each valid. The diagnostics belong to the fragment shader."""
    inputs = [
        glslang.Input(text_to_validate(each.bundle, each.target), each.bundle.stage)
        for each in (vertex, fragment)
    ]
    other = vertex.bundle.entry.source.name
    return [
        fragment.bundle.entry.diagnostic(1, "link", f"does not link with {other}: {message.text}")
        for message in glslang.run(validator, inputs, link=True)[0]
        if message.is_error and not target_accepts(message, fragment.bundle, fragment.target)
    ]
