"""What a compiled shader reads: its names, inputs and attributes."""

from glslpack.pipeline import Shader
from glslpack.render.meshes import Attribute
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.variables import Variable
from glslpack.syntax.parser import deep_recursion


@deep_recursion()
def used_names(shader: Shader) -> frozenset[str]:
    """The names that may be read by code reachable from `main`."""
    unit = shader.compiled.unit
    reached = (item.declaration for item in reachable_items(unit, {"main"}))
    return frozenset[str]().union(
        *(decl.names if decl.function else decl.names - {*decl.defines} for decl in reached)
    )


def read_inputs(shader: Shader) -> list[Variable]:
    """The inputs that some function mentions."""
    declarations = (item.declaration for item in shader.compiled.unit.items)
    used = frozenset[str]().union(*(decl.names for decl in declarations if decl.function))
    return [var for var in shader.whole_interface.inputs if var.name in used or not var.name]


def read_attributes(vertex: Shader) -> tuple[Attribute, ...]:
    """The inputs that a vertex shader reads, each with the part of the mesh that it gets."""
    sources = {name: source for source, names in vertex.host.attributes.items() for name in names}
    attributes = [
        Attribute(variable.name, type, sources.get(variable.name, ""))
        for variable in read_inputs(vertex)
        if (type := builtin_type(variable.type)) and type.scalar and not variable.sizes
    ]
    if all(attr.source != "position" for attr in attributes):
        # Whatever it is called, the first vector is most often the position.
        vectors = (a for a in attributes if a.type.is_vector and a.type.scalar == "float")
        first = next((a for a in vectors if not a.source), None)
        attributes = [a._replace(source="position") if a is first else a for a in attributes]
    return tuple(attributes)
