"""Describes shaders and diagnostics as the JSON data that the web page reads."""

from collections.abc import Iterable, Iterator

from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.link.bundle import Bundle
from glslpack.pipeline import Shader
from glslpack.render.drawable import Pass, Values, cannot_draw
from glslpack.render.passes import check_inputs_are_supplied, make_pass, on_canvas
from glslpack.render.vertex import CORNER
from glslpack.source.files import Source
from glslpack.syntax.language import ES_100, ES_300
from glslpack.web.controls import Control, trailing_comment, uniform_control

_CONTEXT_LINES = 2


def describe(shader: Shader, given: Values | None = None) -> dict[str, object]:
    """What the page needs to draw a shader or, if it cannot, the `problem`.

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
        "api": "webgl" if shader.context.target == "webgl1" else "webgl2",
        "vertex": drawable.vertex.text,
        "corner": CORNER,
        "fragment": drawable.fragment.text,
        "components": drawable.outputs[0].components,
        "feeds": drawable.feeds,
        "channels": list(host.channels),
        "topLeftOrigin": host.top_left_origin,
        "repeatsTextures": host.repeats_textures,
        "premultiplies": host.premultiplies,
        "samplers": [
            {"name": each.name, "type": each.type.name, "length": each.length or 1}
            for each in drawable.uniforms
            if each.is_sampler
        ],
        "blockMembers": [
            {"name": s.name, "block": s.block, "scalar": s.type.scalar, "offsets": list(s.offsets)}
            for s in drawable.uniforms
            if s.block
        ],
        "uniforms": list(_uniform_controls(shader, drawable, given or {})),
    }


def _drawable(shader: Shader) -> Pass:
    name = shader.job.name
    if not shader.ok:
        raise cannot_draw(name, "this shader has errors")
    drawable = on_canvas(make_pass(shader, geometry="quad", for_browser=True))
    check_inputs_are_supplied(shader)
    if (version := drawable.fragment.version) not in (ES_100, ES_300):
        reason = f"WebGL runs GLSL ES 1.00 and 3.00, and this is #version {version}"
        raise cannot_draw(name, reason, "glslpack preview draws it in a window")
    return drawable


def _uniform_controls(shader: Shader, drawable: Pass, given: Values) -> Iterator[Control]:
    uniforms = drawable.uniforms
    fed = {*drawable.feeds, *(f"{each.name}Resolution" for each in uniforms if each.is_sampler)}
    comments = _comments(shader)
    for each in uniforms:
        if each.type.scalar and (each.name in given or each.name not in fed):
            type = each.type._replace(sizes=(each.length,) if each.length else ())
            values = [*given.get(each.name, ()), *[0.0] * each.numbers][: each.numbers]
            comment = comments.get(each.name.partition(".")[0].partition("[")[0], "")
            yield uniform_control(each.name, type, values, comment)


def _comments(shader: Shader) -> dict[str, str]:
    """The comment that ends the line of each uniform."""
    interface = shader.interface
    members = [each for block in interface.blocks if not block.name for each in block.members]
    comments = {}
    for uniform in (*interface.uniforms, *members):
        inclusion, line = shader.linked.origin(uniform.line)
        comments[uniform.name] = trailing_comment(inclusion.source.lines[line - 1])
    return comments


def describe_diagnostic(
    diagnostic: Diagnostic, sources: Iterable[Source] = ()
) -> dict[str, object]:
    """A diagnostic as `--format json` has it, with the numbered lines around the fault."""
    line, excerpt = diagnostic.line, []
    if line and (source := next((s for s in sources if s.name == diagnostic.file), None)):
        first = max(line - _CONTEXT_LINES, 1)
        excerpt = list(enumerate(source.lines[first - 1 : line + _CONTEXT_LINES], first))
    elif line and diagnostic.source_line:
        excerpt = [(line, diagnostic.source_line)]
    return diagnostic.as_json() | {"length": diagnostic.length, "excerpt": excerpt}


def line_origins(bundle: Bundle) -> list[tuple[str, int]]:
    """The file and line of each line, for tracing what the browser refuses."""
    origins = map(bundle.origin, range(1, bundle.text.count("\n") + 1))
    return [(inclusion.source.name, line) for inclusion, line in origins]
