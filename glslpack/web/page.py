"""Describes a shader as the plain data from which the web page draws it."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import GlslpackError
from glslpack.pipeline import Shader
from glslpack.render.drawable import Drawable, as_picture, cannot_draw
from glslpack.render.uniforms import Values
from glslpack.render.vertex import CORNER
from glslpack.syntax.language import ES_100, ES_300
from glslpack.web.controls import Control, trailing_comment, uniform_control


def describe(shader: Shader, given: Values | None = None) -> dict[str, object]:
    """JSON data. A shader that the page cannot draw has a `problem` in place of its text.

    Uniforms start at their `given` values, or else at zero.
    """
    host = shader.host
    description: dict[str, object] = {"name": shader.job.output, "host": host.title}
    try:
        drawable = _drawable(shader)
    except GlslpackError as error:
        reason = error.diagnostics[0]
        return description | {"problem": {"message": reason.message, "help": reason.help}}
    return description | {
        # WebGL 2 lacks the extensions of WebGL 1, such as derivatives in ES 1.00.
        "api": "webgl" if shader.subject.target == "webgl1" else "webgl2",
        "vertex": drawable.vertex,
        "corner": CORNER,
        "fragment": drawable.fragment,
        "components": drawable.outputs[0].components,
        "feeds": drawable.feeds,
        "topLeftOrigin": host.top_left_origin,
        "repeatsTextures": host.repeats_textures,
        "premultiplies": host.premultiplies,
        "samplers": [
            {"name": slot.name, "type": slot.type.name, "length": slot.length or 1}
            for slot in drawable.uniforms
            if slot.is_sampler
        ],
        "blockMembers": [
            {"name": s.name, "block": s.block, "scalar": s.type.scalar, "offsets": list(s.offsets)}
            for s in drawable.uniforms
            if s.block
        ],
        "uniforms": list(_uniform_controls(shader, drawable, given or {})),
    }


def _drawable(shader: Shader) -> Drawable:
    name = shader.job.name
    if not shader.ok:
        raise cannot_draw(name, "this shader has errors")
    drawable = as_picture(shader, for_browser=True)
    if drawable.version not in (ES_100, ES_300):
        reason = f"WebGL runs GLSL ES 1.00 and 3.00, and this is #version {drawable.version}"
        raise cannot_draw(name, reason, "glslpack preview draws it in a window")
    return drawable


def _uniform_controls(shader: Shader, drawable: Drawable, given: Values) -> Iterator[Control]:
    slots = drawable.uniforms
    fed = {*drawable.feeds, *(f"{slot.name}Resolution" for slot in slots if slot.is_sampler)}
    comments = _comments(shader)
    for slot in slots:
        if slot.type.scalar and (slot.name in given or slot.name not in fed):
            type = slot.type._replace(sizes=(slot.length,) if slot.length else ())
            values = [*given.get(slot.name, ()), *[0.0] * slot.numbers][: slot.numbers]
            comment = comments.get(re.split(r"[.[]", slot.name)[0], "")
            yield uniform_control(slot.name, type, values, comment)


def _comments(shader: Shader) -> dict[str, str]:
    """The comment that ends the line of each uniform."""
    interface = shader.interface
    members = [each for block in interface.blocks if not block.name for each in block.members]
    comments = {}
    for uniform in (*interface.uniforms, *members):
        inclusion, line = shader.linked.origin(uniform.line)
        comments[uniform.name] = trailing_comment(inclusion.source.lines[line - 1])
    return comments
