"""Turns a `Shader` into a `Drawable`: the plain data that `Renderer` and the web page draw."""

from dataclasses import dataclass

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.hosts import DEFAULT_HOST, Feed, Host, load_host
from glslpack.link.bundle import Bundle
from glslpack.pipeline import Shader
from glslpack.render.feeds import fed_uniforms
from glslpack.render.vertex import vertex_shader
from glslpack.render.zeroing import frag_data_count, zeroed_text
from glslpack.semantics.reflection import Interface, Uniform, Variable, flat_uniforms
from glslpack.semantics.types import builtin_type
from glslpack.syntax.language import Version
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.unit import TranslationUnit

_STAGE_NAMES = {
    "vert": "vertex", "comp": "compute", "geom": "geometry",
    "tesc": "tessellation control", "tese": "tessellation evaluation",
}  # fmt: skip


@dataclass(frozen=True)
class Output:
    """What a fragment shader writes to one location."""

    name: str = ""
    """The variable to bind there; empty if the shader itself decides the location."""
    scalar: str = "float"
    components: int = 4


@dataclass(frozen=True, eq=False)
class Drawable:
    """One pass over the whole canvas: its two shaders, its uniforms and its outputs."""

    name: str
    host: Host
    version: Version
    vertex: str
    fragment: str
    uniforms: tuple[Uniform, ...]
    outputs: dict[int, Output]
    """By location."""
    feeds: dict[str, Feed]
    bundle: Bundle | None = None
    """For tracing the driver's complaints to the source."""


def cannot_draw(name: str, reason: str, help: str | None = None) -> GlslpackError:
    """The error for an entry that has no picture, ready to raise."""
    return GlslpackError(Diagnostic("error", Code.CANNOT_DRAW, reason, name, help=help))


@deep_recursion()
def text_to_draw(shader: Shader) -> str:
    """The fragment shader for OpenGL. One for WebGL sees WebGL's macros, and is zeroed."""
    context = shader.context
    is_webgl = context.target.startswith("webgl")
    return zeroed_text(context.unit) if is_webgl else context.bundle.text


@deep_recursion()
def make_drawable(shader: Shader, *, for_browser: bool = False) -> Drawable:
    """The drawable of any fragment shader. Inputs that its host lacks get generated values."""
    name, host, whole = shader.job.name, shader.host, shader.context.bundle
    if host.cannot_draw:
        raise cannot_draw(name, host.cannot_draw, host.help.get(Code.CANNOT_DRAW))
    if whole.stage != "frag":
        reason = f"a {_STAGE_NAMES[whole.stage]} shader has no picture of its own"
        raise cannot_draw(name, reason, "glslpack draws fragment shaders that fill the canvas")
    text = whole.text if for_browser else text_to_draw(shader)
    vertex = vertex_shader(whole.version, _read_inputs(shader), host, whole.unit.names)
    return assemble(shader, vertex, text, _outputs(shader.whole_interface, whole.unit), whole)


def assemble(
    shader: Shader, vertex: str, fragment: str, outputs: dict[int, Output], bundle: Bundle | None
) -> Drawable:
    """A drawable of these two texts, with the version, uniforms and feeds of `shader`."""
    name, host, interface = shader.job.name, shader.host, shader.whole_interface
    uniforms, feeds = tuple(flat_uniforms(interface)), fed_uniforms(host, interface.uniforms)
    version = shader.context.bundle.version
    return Drawable(name, host, version, vertex, fragment, uniforms, outputs, feeds, bundle)


def as_picture(shader: Shader, *, for_browser: bool = False) -> Drawable:
    """The drawable of a shader that needs no generated inputs. Raises GlslpackError otherwise."""
    drawable = make_drawable(shader, for_browser=for_browser)
    coordinates = shader.host.coordinates
    inputs = _read_inputs(shader)
    if foreign := [each for each in inputs if each.name not in coordinates or each.members]:
        names = ", ".join(each.name or each.type for each in foreign)
        reason = f"this shader is for a mesh: it reads {names} from a vertex shader"
        help = f"glslpack draws on a flat canvas, and supplies only vec2 {coordinates[0]}"
        if all(each.name in load_host().coordinates and not each.members for each in inputs):
            reason = f"a {shader.host.title} has no input {names}"
            help = f"if the shader is for another host, pass --host {DEFAULT_HOST}"
        raise cannot_draw(drawable.name, reason, help)
    if drawable.outputs.get(0, Output(scalar="")).scalar != "float":
        raise cannot_draw(drawable.name, "this shader writes no colour to location 0")
    return drawable


def _read_inputs(shader: Shader) -> list[Variable]:
    """The inputs that some function mentions."""
    declarations = (item.declaration for item in shader.context.unit.items)
    used = frozenset[str]().union(*(each.names for each in declarations if each.function))
    return [each for each in shader.whole_interface.inputs if each.name in used or not each.name]


def _outputs(interface: Interface, unit: TranslationUnit) -> dict[int, Output]:
    if not interface.outputs:
        return dict.fromkeys(range(frag_data_count(unit)), Output())
    outputs: dict[int, Output] = {}
    for variable in interface.outputs:
        stated = variable.layout.location
        first = max(outputs, default=-1) + 1 if stated is None else stated
        if (type := builtin_type(variable.type)) and type.scalar:
            for index in range(variable.sizes[0] or 1 if variable.sizes else 1):
                name = variable.name if index == 0 and stated is None else ""
                outputs[first + index] = Output(name, type.scalar, type.rows)
    return outputs
