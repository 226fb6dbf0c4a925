"""The bindings of a Vulkan shader's resources."""

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import UnitFaults
from glslpack.semantics.layouts import read_layout
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax.faults import Fault, Location


def shared_bindings(shader: ResolvedUnit) -> UnitFaults:
    """Reports resources of different kinds at one binding, which compilers let pass."""
    items = shader.unit.items_with("binding")
    layouts = (read_layout(item.declaration.specifiers.qualifiers) for item in items)
    stated = [layout.numbers for layout in layouts if "binding" in layout.names]
    places = {(at.get("set", 0), at["binding"]) for at in stated if "binding" in at}
    if len(places) == len(stated):
        return  # All are plain numbers and differ, so nothing needs to be parsed.
    from glslpack.semantics.descriptors import CONFLICT_HELP, descriptors_of
    from glslpack.semantics.reflection import read_interface

    descriptors = descriptors_of(shader.unit, read_interface(shader.unit))
    for index, here in enumerate(descriptors):
        if there := next(filter(here.conflicts_with, descriptors[:index]), None):
            message = f"{here.place} is {here.kind} here, but {there.kind} as '{there.name}'"
            related = ((f"'{there.name}' is declared", Location(there.variable.line)),)
            at = Location(here.variable.line)
            yield Fault(at, Code.LAYOUT, message, CONFLICT_HELP, related=related)
