"""Writes the vertex shader for a lone fragment shader: it places a mesh, and feeds every input."""

import itertools
import random
from collections.abc import Iterator, Sequence, Set

from glslpack.hosts import Host
from glslpack.render.meshes import Attribute
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import matrix, vector
from glslpack.semantics.uniforms import Uniform
from glslpack.semantics.variables import Variable
from glslpack.syntax.language import ES_300, Version
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, PRECISIONS

CORNER = "glslpack_corner"
CANVAS_ATTRIBUTES = (Attribute(CORNER, vector("float", 2), "position"),)
MESH_ATTRIBUTES = tuple(
    Attribute(f"glslpack_mesh_{source}", vector("float", 3), source)
    for source in ("position", "normal", "uv", "color")
)
TRANSFORM = Uniform("glslpack_transform", matrix("float", 4, 4))

_ON_CANVAS = f"""
gl_Position = vec4({CORNER}, 0.0, 1.0);
vec2 glslpack_uv = 0.5 * {CORNER} + 0.5;
vec3 glslpack_mesh_position = vec3({CORNER}, 0.0);
vec3 glslpack_mesh_normal = vec3(0.0, 0.0, 1.0), glslpack_mesh_color = vec3(1.0);"""
_ON_MESH = f"""
gl_Position = {TRANSFORM.name} * vec4(glslpack_mesh_position, 1.0);
gl_PointSize = 8.0;
vec2 glslpack_uv = glslpack_mesh_uv.xy;"""
_SKIPPED_QUALIFIERS = INTERFACE_STORAGE.union(PRECISIONS)
# The built-in inputs of old desktop GLSL, and what a textured white quad would give them.
_FIXED_FUNCTION = {
    "gl_TexCoord": " ".join(f"gl_TexCoord[{n}] = vec4(glslpack_uv, 0.0, 1.0);" for n in range(4)),
    "gl_Color": "gl_FrontColor = vec4(1.0);",
}


def supplied_inputs(host: Host) -> dict[str, list[str]]:
    """The inputs whose meaning the host knows, each with the GLSL of its four components."""
    supplied = {
        name: [*(f"glslpack_mesh_{source}.{axis}" for axis in "xyz"), "1.0"]
        for source, names in host.varyings.items()
        for name in names
    }
    uv = ["glslpack_uv.x", "glslpack_uv.y", "0.0", "1.0"]
    return supplied | dict.fromkeys(host.coordinates, uv)


def vertex_shader(
    version: Version,
    inputs: Sequence[Variable],
    host: Host,
    names: Set[str] = frozenset(),
    is_flat: bool = True,
) -> str:
    """The source of a vertex shader that writes `inputs`. The fragment shader uses `names`.

    The shader reads `CANVAS_ATTRIBUTES` if `is_flat`, or else `MESH_ATTRIBUTES` and `TRANSFORM`.
    """
    is_legacy = version.number < 130
    structs: dict[str, str] = {}
    declarations = [
        _declaration(var, "varying" if is_legacy else "out", structs, version) for var in inputs
    ]
    flip = "glslpack_uv.y = 1.0 - glslpack_uv.y;" if host.top_left_origin else ""
    return "\n".join(
        [
            f"#version {version}",
            *(
                f"{'attribute' if is_legacy else 'in'} {attribute.type} {attribute.name};"
                for attribute in (CANVAS_ATTRIBUTES if is_flat else MESH_ATTRIBUTES)
            ),
            "" if is_flat else f"uniform mat4 {TRANSFORM.name};",
            *structs.values(),
            *declarations,
            "void main() {",
            _ON_CANVAS if is_flat else _ON_MESH,
            flip,
            *(line for var in inputs for line in _assignments(var, "", host)),
            *(line for name, line in _FIXED_FUNCTION.items() if name in names and not version.es),
            "}\n",
        ]
    )


def _declaration(
    variable: Variable, storage: str, structs: dict[str, str], version: Version
) -> str:
    qualifiers = [word for word in variable.qualifiers if word not in _SKIPPED_QUALIFIERS]
    # ES 3.00 has struct inputs but no blocks; elsewhere an input with members is mostly a block.
    if variable.members and version != ES_300:
        members = " ".join(_member(member, structs, in_block=True) for member in variable.members)
        instance = variable.name + _sizes(variable)
        return " ".join([*qualifiers, storage, variable.type, f"{{ {members} }} {instance};"])
    return " ".join([*qualifiers, storage, _member(variable, structs)])


def _member(variable: Variable, structs: dict[str, str], in_block: bool = False) -> str:
    if variable.members:
        members = " ".join(_member(member, structs) for member in variable.members)
        structs[variable.type] = f"struct {variable.type} {{ {members} }};"
    type = builtin_type(variable.type)
    flat = "flat " if in_block and type and type.scalar != "float" else ""
    return f"{flat}{variable.type} {variable.name}{_sizes(variable)};"


def _sizes(variable: Variable) -> str:
    return variable.type_text.removeprefix(variable.type)


def _assignments(variable: Variable, prefix: str, host: Host) -> Iterator[str]:
    for indices in itertools.product(*(range(size or 1) for size in variable.sizes)):
        name = prefix + variable.name + "".join(f"[{index}]" for index in indices)
        for member in variable.members:
            yield from _assignments(member, f"{name}." if name else "", host)
        if (type := builtin_type(variable.type)) and type.scalar:
            parts = supplied_inputs(host).get(name, [])[: type.components]
            if len(parts) < type.components:
                parts = _generated(name, type.scalar, type.components)
            yield f"{name} = {variable.type}({', '.join(parts)});"


def _generated(name: str, scalar: str, count: int) -> list[str]:
    """Gradients across the canvas, different for each name and the same on every run."""
    generator = random.Random(name)
    if scalar != "float":
        return [str(generator.randrange(4)) for _ in range(count)]
    slopes = ((generator.uniform(-0.3, 1), generator.uniform(-0.3, 1)) for _ in range(count))
    return [f"dot(glslpack_uv, vec2({x:.3f}, {y:.3f}))" for x, y in slopes]
