"""What a compiled shader reads: its names, inputs and attributes."""

import re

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


_ATTRIBUTE_PREFIX = re.compile(r"^(?:(?:a|v|in)(?=[A-Z_]))?(?:_?[vV]ertex(?=[A-Z_]))?")


def read_inputs(shader: Shader) -> list[Variable]:
    """The inputs that some function mentions."""
    declarations = (item.declaration for item in shader.compiled.unit.items)
    used = frozenset[str]().union(*(decl.names for decl in declarations if decl.function))
    return [var for var in shader.whole_interface.inputs if var.name in used or not var.name]


def _stem(name: str) -> str:
    """An attribute's name without what differs between styles: `aTexCoord0` gives `texcoord`."""
    return _ATTRIBUTE_PREFIX.sub("", name).replace("_", "").lower().removesuffix("0")


def read_attributes(vertex: Shader) -> tuple[Attribute, ...]:
    """The inputs that a vertex shader reads, each with the part of the mesh that it gets."""
    sources = {name: source for source, names in vertex.host.attributes.items() for name in names}
    by_stem = {_stem(name): source for name, source in sources.items()}
    attributes = [
        Attribute(var.name, type, sources.get(var.name) or by_stem.get(_stem(var.name), ""))
        for var in read_inputs(vertex)
        if (type := builtin_type(var.type)) and type.scalar and not var.sizes
    ]
    if all(attr.source != "position" for attr in attributes):
        # Whatever it is called, the first vector is most often the position.
        vectors = (a for a in attributes if a.type.is_vector and a.type.scalar == "float")
        first = next((a for a in vectors if not a.source), None)
        attributes = [a._replace(source="position") if a is first else a for a in attributes]
    return tuple(attributes)
