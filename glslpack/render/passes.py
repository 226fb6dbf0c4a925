"""Turns compiled shaders into a `Pass`, choosing its geometry and what feeds its inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code
from glslpack.hosts import DEFAULT_HOST, load_host
from glslpack.pipeline import Shader
from glslpack.render.drawable import Output, Pass, PassShader, cannot_draw
from glslpack.render.feeds import Feeds, fed_uniforms
from glslpack.render.fixed_function import with_fixed_function
from glslpack.render.meshes import GEOMETRIES, UNIT_QUAD, Attribute, identity
from glslpack.render.vertex import (
    CANVAS_ATTRIBUTES,
    MESH_ATTRIBUTES,
    TRANSFORM,
    supplied_inputs,
    vertex_shader,
)
from glslpack.render.zeroing import zeroed_text
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resources import frag_data_count
from glslpack.semantics.types import Type
from glslpack.semantics.uniforms import Uniform, flat_uniforms
from glslpack.semantics.variables import Variable
from glslpack.syntax.language import ES_100, STAGE_NAMES
from glslpack.syntax.parser import deep_recursion

_PROJECTIONS = ("projection", "view_projection", "model_view_projection")
_WRITES = ("out", "gl_FragColor", "gl_FragData")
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
    whole = compiled.bundle
    return PassShader(zeroed_text(compiled.unit) if is_zeroed else whole.text, whole.version, whole)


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
    fragment_shader, outputs = (
        make_pass_shader(fragment, for_browser=for_browser),
        _outputs(fragment),
    )
    if not vertex:
        return lone_pass(fragment, fragment_shader, outputs, _read_inputs(fragment), geometry)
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
        (sampler, Uniform("glslpack_size", CANVAS_ATTRIBUTES[0].type)),
        {0: Output(components=4 if target else like.outputs[0].components)},
        {"glslpack_size": ["size"]},
        CANVAS_ATTRIBUTES,
        buffers={sampler.name: source},
        target=target,
    )


def on_canvas(last: Pass) -> Pass:
    """A pass that `check_colour` accepts, set to draw on the canvas."""
    output = last.outputs[0]
    if last.host.ignores_alpha:
        output = output._replace(components=min(output.components, 3))
    return replace(last, outputs={**last.outputs, 0: output}, target="")


def in_buffer(drawn: Pass) -> Pass:
    """A pass with the code that its host adds for a buffer, in place of that for the canvas."""
    text = drawn.fragment.text
    for old, new in drawn.host.buffer_replacements.items():
        text = text.replace(old, new)
    return replace(drawn, fragment=drawn.fragment._replace(text=text))


def check_colour(drawn: Pass) -> None:
    """Raises GlslpackError unless the pass writes floats to location 0."""
    bundle = drawn.fragment.bundle
    # Such a shader is for a depth buffer, and desktop GLSL leaves its colour undefined.
    is_depth_only = bundle and not bundle.version.es and bundle.unit.names.isdisjoint(_WRITES)
    if is_depth_only or drawn.outputs.get(0, Output(scalar="")).scalar != "float":
        raise cannot_draw(drawn.name, "this shader writes no colour to location 0")


def check_inputs_are_supplied(fragment: Shader) -> None:
    """Raises GlslpackError if a lone fragment shader reads an input whose meaning is not known."""
    host, inputs = fragment.host, _read_inputs(fragment)
    if foreign := [v for v in inputs if v.name not in supplied_inputs(host) or v.members]:
        names = ", ".join(var.name or var.type for var in foreign)
        reason = f"this shader is for a mesh: it reads {names} from a vertex shader"
        help = "put its vertex shader beside it, or make up those values with --geometry sphere"
        if all(var.name in load_host().coordinates and not var.members for var in inputs):
            reason = f"a {host.title} has no input {names}"
            help = f"if the shader is for another host, pass --host {DEFAULT_HOST}"
        raise cannot_draw(fragment.job.name, reason, help)


def read_attributes(vertex: Shader) -> tuple[Attribute, ...]:
    """The inputs that a vertex shader reads, each with the part of the mesh that it gets."""
    sources = {name: source for source, names in vertex.host.attributes.items() for name in names}
    attributes = [
        Attribute(variable.name, type, sources.get(variable.name, ""))
        for variable in _read_inputs(vertex)
        if (type := builtin_type(variable.type)) and type.scalar and not variable.sizes
    ]
    if all(attr.source != "position" for attr in attributes):
        # Whatever it is called, the first vector is most often the position.
        unknown = (
            a for a in attributes if not a.source and a.type.is_vector and a.type.scalar == "float"
        )
        first = next(unknown, None)
        attributes = [a._replace(source="position") if a is first else a for a in attributes]
    return tuple(attributes)


@deep_recursion()
def used_names(shader: Shader) -> frozenset[str]:
    """The names that may be read by code reachable from `main`."""
    unit = shader.compiled.unit
    reached = (item.declaration for item in reachable_items(unit, {"main"}))
    return frozenset[str]().union(
        *(decl.names if decl.function else decl.names - {*decl.defines} for decl in reached)
    )


def _default_geometry(fragment: Shader, vertex: Shader | None) -> str:
    """The code's geometry, unless the shaders fill the canvas or draw points on any."""
    suited, use = _suited_geometry(fragment, vertex), fragment.job.use
    is_free = suited not in ("quad", "points")
    return use.geometry if is_free and use and use.geometry in GEOMETRIES else suited


def _suited_geometry(fragment: Shader, vertex: Shader | None) -> str:
    host, read = fragment.host, used_names(fragment)
    if "gl_PointCoord" in read:
        return "points"
    if not vertex:
        inputs = {variable.name for variable in _read_inputs(fragment)}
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


def _read_inputs(shader: Shader) -> list[Variable]:
    """The inputs that some function mentions."""
    declarations = (item.declaration for item in shader.compiled.unit.items)
    used = frozenset[str]().union(*(decl.names for decl in declarations if decl.function))
    return [var for var in shader.whole_interface.inputs if var.name in used or not var.name]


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
