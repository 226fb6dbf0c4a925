"""Fragment outputs, and the locations that they and vertex inputs take."""

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults, UnitFaults
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.layouts import read_layout
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location


def draw_buffer_index(node: tree.Index, context: CheckContext) -> Faults:
    if node.base != tree.Name("gl_FragData") or not context.type_of(node.base):
        return
    profile = context.library.profile
    if "GL_EXT_draw_buffers" in profile.extensions:
        count = context.limit("gl_MaxDrawBuffers")
        help = f"use at most {count} draw buffers"
    elif profile.target == "webgl1":
        count, help = 1, "add '#extension GL_EXT_draw_buffers : require'"
    else:
        count, help = 1, f"{USE_300}, or --target webgl1 with GL_EXT_draw_buffers"
    if (index := constant_integer(node.index, context.analysis) or 0) >= count:
        yield Fault(node, Code.FRAGMENT_OUTPUT, f"gl_FragData[{index}] does not exist here", help)


def both_outputs(shader: ResolvedUnit) -> UnitFaults:
    def first_use(*names: str) -> tuple[str, Location] | None:
        # An `invariant` statement, outside any function, does not count.
        items = ((name, item) for name in names for item in shader.unit.items_with(name))
        uses = ((n, at) for n, item in items if item.declaration.function for at in item.find(n))
        return next(uses, None)

    array = first_use("gl_FragData", "gl_SecondaryFragDataEXT")
    if array and (single := first_use("gl_FragColor", "gl_SecondaryFragColorEXT")):
        (data, at), (color, other) = array, single
        message = f"a shader cannot use both {data} and {color}"
        help = f"write {color.replace('Color', 'Data')}[0] for {color}"
        yield Fault(at, Code.FRAGMENT_OUTPUT, message, help, related=((f"{color} is used", other),))


def blend_index(node: tree.Variables, context: CheckContext) -> Faults:
    """Checks `layout(index = N)`, which makes an output the first or second source of blending."""
    layout = read_layout(node.qualifiers)
    if (index := layout.numbers.get("index")) is None:
        return
    at = context.find("index", node.extent)
    if index > 1:
        yield Fault(at, Code.LAYOUT, "'index' must be 0 or 1", "write 1 for the second source")
    if layout.location is None:
        yield Fault(at, Code.LAYOUT, "'index' needs a location beside it", "add 'location = 0'")


def location_range(node: tree.Variables, context: CheckContext) -> Faults:
    if context.parent or _direction(context.stage) not in node.qualifiers:
        return
    limit = context.limit("gl_MaxDrawBuffers" if context.stage == "frag" else "gl_MaxVertexAttribs")
    for declarator in node.declarators:
        symbol, name = context.symbol_of(declarator), declarator.name
        if symbol and (read_layout(node.qualifiers).location or 0) + _length(symbol) > limit:
            message = f"'{name}' goes past location {limit - 1}, the last that browsers have"
            yield Fault(declarator, Code.LAYOUT, message, "use lower locations", name)


def missing_locations(shader: ResolvedUnit) -> UnitFaults:
    outputs = [symbol for symbol in _located_variables(shader) if symbol.name != "gl_FragDepth"]
    for symbol in outputs if len(outputs) > 1 else ():
        if "location" not in read_layout(symbol.qualifiers).names:
            name, at = symbol.name, shader.location(symbol)
            message = f"'{name}' needs a location, because the shader has several outputs"
            help = "declare each as 'layout(location = N) out ...', with its own N"
            others = (other for other in outputs if other is not symbol)
            related = tuple((f"'{s.name}' is declared", shader.location(s)) for s in others)
            yield Fault(at, Code.FRAGMENT_OUTPUT, message, help, name, related=related)


def shared_locations(shader: ResolvedUnit) -> UnitFaults:
    """Reports fragment outputs, or vertex inputs, whose locations overlap."""
    by_index: dict[int, list[tuple[range, Symbol]]] = {}
    for symbol in _located_variables(shader) if "location" in shader.unit.names else ():
        layout = read_layout(symbol.qualifiers)
        if not symbol.type or (start := layout.location) is None:
            continue
        taken = by_index.setdefault(layout.numbers.get("index", 0), [])
        span = range(start, start + _length(symbol) * symbol.type.locations)
        if other := next((s for r, s in taken if span.start in r or r.start in span), None):
            message = f"'{symbol.name}' has the same location as '{other.name}'"
            help = "give each its own; a matrix takes one for each column"
            at, related = shader.location(symbol), (("first defined", shader.location(other)),)
            yield Fault(at, Code.LAYOUT, message, help, symbol.name, related=related)
        taken.append((span, symbol))


def _direction(stage: str) -> str:
    """The qualifier of the variables that have locations."""
    return "in" if stage == "vert" else "out"


def _length(symbol: Symbol) -> int:
    return (symbol.type and symbol.type.sizes and symbol.type.sizes[0]) or 1


def _located_variables(shader: ResolvedUnit) -> list[Symbol]:
    """The fragment outputs or the vertex inputs, if there are several."""
    word = _direction(shader.unit.stage)
    items = [item for item in shader.unit.items_with(word) if not item.declaration.function]
    if sum(len(item.declaration.defines) for item in items) < 2:
        return []
    parsed = shader.parsed(items).values()
    declared = {name: symbols[0] for item in parsed for name, symbols in item.declared.items()}
    return [symbol for symbol in declared.values() if word in symbol.qualifiers]
