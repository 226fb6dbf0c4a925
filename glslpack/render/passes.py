"""Turns compiled shaders into a `Pass`, choosing its geometry and what feeds its inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code
from glslpack.pipeline import Shader
from glslpack.render.drawable import Output, Pass, PassShader, cannot_draw
from glslpack.render.feeds import Feeds, fed_uniforms
from glslpack.render.fixed_function import with_fixed_function
from glslpack.render.meshes import GEOMETRIES, UNIT_QUAD, identity
from glslpack.render.reads import read_attributes, read_inputs, used_names
from glslpack.render.vertex import (
    CANVAS_ATTRIBUTES,
    MESH_ATTRIBUTES,
    TRANSFORM,
    vertex_shader,
)
from glslpack.render.zeroing import zeroed_text
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.resources import frag_data_count
from glslpack.semantics.types import Type, vector
from glslpack.semantics.uniforms import Uniform, flat_uniforms
from glslpack.semantics.variables import Variable
from glslpack.syntax.language import ES_100, STAGE_NAMES
from glslpack.syntax.parser import deep_recursion

_PROJECTIONS = ("projection", "view_projection", "model_view_projection")
_UNCHECKED_HELP = (
    "set a macro with -D NAME=VALUE, state the shader's surroundings in the config,"
    " or make its text a constant"
)
_COPY = """precision highp float;
uniform highp sampler2D glslpack_source;
uniform vec2 glslpack_size;
void main() {{
    vec2 at = gl_FragCoord.xy / glslpack_size;
    gl_FragColor = texture2D(glslpack_source, vec2(at.x, {}));
}}
"""


def check_is_known(shader: Shader) -> None:
    """Raises GlslpackError for a shader in a string of which too little is known to run it."""
    if shader.unchecked:
        raise cannot_draw(shader.job.name, shader.cannot_draw, _UNCHECKED_HELP)


@deep_recursion()
def make_pass_shader(shader: Shader, *, for_browser: bool = False) -> PassShader:
    """A shader as it is drawn. For OpenGL, a WebGL shader is preprocessed as WebGL and zeroed."""
    compiled = shader.compiled
    is_zeroed = compiled.target.startswith("webgl") and not for_browser
    text = zeroed_text(compiled.unit) if is_zeroed else compiled.bundle.text
    return PassShader(text, compiled.bundle.version, compiled.bundle)


@deep_recursion()
def make_pass(
    fragment: Shader,
    vertex: Shader | None = None,
    geometry: str | None = None,
    *,
    for_browser: bool = False,
) -> Pass:
    """The pass of a program. A lone fragment shader gets a vertex shader that feeds any input.

    Without a `geometry`, the shaders and the code decide. Raises GlslpackError.
    """
    name, host, bundle = fragment.job.name, fragment.host, fragment.compiled.bundle
    for shader in filter(None, (fragment, vertex)):
        check_is_known(shader)
    if reason := fragment.cannot_draw:
        why = fragment.target_reason if fragment.compiled.is_vulkan else ""
        help = why and f"{why}; if this shader is for OpenGL, pass --target gl"
        raise cannot_draw(name, reason, help or host.help.get(Code.CANNOT_DRAW))
    if bundle.stage != "frag":
        reason = f"a {STAGE_NAMES[bundle.stage]} shader has no picture of its own"
        partner = "in the code that compiles it" if fragment.job.use else "of the same name"
        raise cannot_draw(name, reason, f"give it a fragment shader {partner}")
    geometry = geometry or _default_geometry(fragment, vertex)
    fragment_shader = make_pass_shader(fragment, for_browser=for_browser)
    outputs = _outputs(fragment)
    if not vertex:
        return lone_pass(fragment, fragment_shader, outputs, read_inputs(fragment), geometry)
    interfaces = fragment.whole_interface, vertex.whole_interface
    feeds = {
        **fed_uniforms(vertex.host, vertex.whole_interface.uniforms),
        **fed_uniforms(host, fragment.whole_interface.uniforms),
    }
    drawn = Pass(
        name,
        host,
        make_pass_shader(vertex, for_browser=for_browser),
        fragment_shader,
        tuple({u.name: u for face in interfaces for u in flat_uniforms(face)}.values()),
        outputs,
        feeds,
        read_attributes(vertex),
        UNIT_QUAD if geometry == "quad" and host.unit_quad else geometry,
        values={**dict(_identities(vertex, feeds)), **vertex.host.defaults, **host.defaults},
    )
    return with_fixed_function(drawn, used_names(vertex))


def _identities(vertex: Shader, feeds: Feeds) -> Iterator[tuple[str, list[float]]]:
    """The identity for each matrix that has no other value: zeros would collapse the mesh."""
    definers = vertex.compiled.unit.definers
    for uniform in flat_uniforms(vertex.whole_interface):
        has_initialiser = any(
            "=" in item.declaration.text.partition(uniform.name)[2]
            for item in definers.get(uniform.name, ())
        )
        if uniform.type.is_matrix and not (uniform.name in feeds or has_initialiser):
            yield uniform.name, identity(uniform.type) * (uniform.length or 1)


def lone_pass(
    shader: Shader,
    fragment: PassShader,
    outputs: Mapping[int, Output],
    inputs: Sequence[Variable] = (),
    geometry: str = "quad",
) -> Pass:
    """A pass with the uniforms of `shader`, and a generated vertex shader that writes `inputs`."""
    host, interface, is_flat = shader.host, shader.whole_interface, geometry == "quad"
    text = vertex_shader(fragment.version, inputs, host, shader.compiled.unit.names, is_flat)
    flat = Pass(
        shader.job.name,
        host,
        PassShader(text, fragment.version),
        fragment,
        tuple(flat_uniforms(interface)),
        outputs,
        fed_uniforms(host, interface.uniforms),
        CANVAS_ATTRIBUTES,
        values=host.defaults,
    )
    if is_flat:
        return flat
    return replace(
        flat,
        uniforms=(*flat.uniforms, TRANSFORM),
        feeds={**flat.feeds, TRANSFORM.name: ["model_view_projection"]},
        attributes=MESH_ATTRIBUTES,
        geometry=geometry,
    )


def copy_pass(like: Pass, source: str, target: str = "", *, flips: bool = False) -> Pass:
    """A pass that copies a buffer to another, or to the canvas with the components of `like`."""
    sampler = Uniform("glslpack_source", Type("sampler2D"))
    return Pass(
        like.name,
        like.host,
        PassShader(vertex_shader(ES_100, (), like.host), ES_100),
        PassShader(_COPY.format("1.0 - at.y" if flips else "at.y"), ES_100),
        (sampler, Uniform("glslpack_size", vector("float", 2))),
        {0: Output(components=4 if target else like.outputs[0].components)},
        {"glslpack_size": ["size"]},
        CANVAS_ATTRIBUTES,
        buffers={sampler.name: source},
        target=target,
    )


def _default_geometry(fragment: Shader, vertex: Shader | None) -> str:
    """The geometry that the application uses, unless the shaders fill the canvas or draw points."""
    suited, use = _suited_geometry(fragment, vertex), fragment.job.use
    is_free = suited not in ("quad", "points")
    return use.geometry if is_free and use and use.geometry in GEOMETRIES else suited


def _suited_geometry(fragment: Shader, vertex: Shader | None) -> str:
    """The geometry that suits what the shaders read."""
    host, read = fragment.host, used_names(fragment)
    if "gl_PointCoord" in read:
        return "points"
    if not vertex:
        inputs = {variable.name for variable in read_inputs(fragment)}
        return "sphere" if inputs.intersection(host.varyings.get("normal", ())) else "quad"
    used = used_names(vertex)
    if "gl_PointSize" in used:
        return "points"
    if "gl_Normal" in used:
        return "sphere"
    feeds = fed_uniforms(vertex.host, vertex.whole_interface.uniforms)
    if not any(name in used and parts[0] in _PROJECTIONS for name, parts in feeds.items()):
        return "quad"
    if any(attr.source == "normal" and attr.name in used for attr in read_attributes(vertex)):
        return "sphere"
    if any(uniform.type == "samplerCube" for uniform in fragment.interface.uniforms):
        return "box"  # A sky box, which is drawn around the camera.
    return "quad" if host.unit_quad else "plane"


def _outputs(shader: Shader) -> dict[int, Output]:
    if not shader.whole_interface.outputs:
        return dict.fromkeys(range(frag_data_count(shader.compiled.unit)), Output())
    outputs: dict[int, Output] = {}
    for variable in shader.whole_interface.outputs:
        stated = variable.layout.location
        first = max(outputs, default=-1) + 1 if stated is None else stated
        if (type := builtin_type(variable.type)) and type.scalar:
            for index in range(variable.sizes[0] or 1 if variable.sizes else 1):
                name = variable.name if index == 0 and stated is None else ""
                outputs[first + index] = Output(name, type.scalar, type.rows)
    return outputs
