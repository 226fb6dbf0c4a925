"""Variables that are read before they are written, and outputs that are never written."""

import itertools
from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import function_kind
from glslpack.semantics.checks.context import UnitFaults
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.effects import written_variables
from glslpack.semantics.flow.initialization import Initialization, UnwrittenRead
from glslpack.semantics.library import library
from glslpack.semantics.reachability import items_reached_by_main
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.resources import interface_variables
from glslpack.semantics.types import SWIZZLE_SETS
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault, Location
from glslpack.syntax.language import STAGE_NAMES
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import word_set

_ZEROS = {"float": "0.0", "int": "0", "uint": "0u"}
_BUILTIN_COLORS = ("gl_FragColor", "gl_FragData")
# A fragment shader with one of these has a purpose without a colour.
_OTHER_WORK = word_set(
    "discard gl_FragDepth gl_FragDepthEXT gl_FragStencilRefARB gl_SampleMask buffer"
)


def uninitialized(linted: LintedShader) -> UnitFaults:
    if linted.starts_at_zero:
        return
    analysis = Initialization(linted.shader, _unset_globals(linted))
    for function in [*linted.own_functions, *analysis.functions.named("main")]:
        analysis.summary(function)
    for read in analysis.reads:
        yield _unwritten_read(read, linted.shader)


def _unset_globals(linted: LintedShader) -> Iterator[Symbol]:
    """The user's globals and outputs that have no value when `main` starts."""
    shader, stage = linted.shader, linted.shader.unit.stage
    for resolved in linted.own.values():
        for symbol, node in resolved.analysis.declarations.items():
            is_bare = isinstance(node, tree.Declarator) and not node.value
            if is_bare and symbol.is_global and symbol.is_private:
                yield symbol
    # The outputs of other stages are shared with other invocations.
    if stage in ("vert", "frag"):
        yield from (found.symbol for found in interface_variables(shader, "outputs"))
        named = shader.unit.names.intersection(("gl_Position", *_BUILTIN_COLORS))
        yield from filter(None, map(library(shader.profiles.first).variable, sorted(named)))


def _unwritten_read(read: UnwrittenRead, shader: ResolvedUnit) -> Fault[Location]:
    variable, subject = read.access.variable, "".join(read.at.text.strip("() ").split())
    type, name = variable.type, variable.name
    if subject == name and type and type.is_vector and not all(read.missing):
        subject += "." + "".join(itertools.compress(SWIZZLE_SETS[0], read.missing))
    verb = "is read" if read.is_certain else "may be read"
    message = f"'{subject}' {verb} before it is written"
    help = "give it a value first; only WebGL starts variables at zero"
    if variable.kind == "parameter":
        help = "write it first; or declare it 'inout', to get the caller's value"
    assert read.at.item
    resolved = shader.whole(read.at.item)
    node = resolved.analysis.declarations.get(variable)
    related = (("it is declared", read.at.item.location(tree.focus(node))),) if node else ()
    is_local = node and variable.kind == "variable" and read.is_certain and all(read.missing)
    edit = (
        _zeroing(node, variable)
        if node and is_local and read.at.extent in _running_totals(resolved)
        else None
    )
    return Fault(read.at, Code.UNINITIALIZED, message, help, name, edit=edit, related=related)


@memo(maxsize=8)
def _running_totals(resolved: ResolvedItem) -> set[Extent]:
    """The reads of running totals, such as `sum` in `sum += x`. The fix starts those at zero."""
    totals = set()
    for node in resolved.walk():
        match node:
            case tree.Assign(operator="+=" | "-=", target=total) | tree.Unary("++" | "--", total):
                pass
            case tree.Assign("=", target, tree.Binary("+" | "-", total)) if total == target:
                pass
            case tree.For(start=tree.Variables(), condition=tree.Binary(left=total)):
                pass
            case _:
                continue
        totals.add(total.extent)
    return totals


def _zeroing(declarator: tree.Node, variable: Symbol) -> Edit | None:
    if not ((type := variable.type) and type.is_basic):
        return None
    zero, end = _ZEROS.get(type.scalar or "", "0.0"), declarator.extent[1]
    zero = zero if type.is_scalar else f"{type}({zero})"
    return Edit(f"start {variable.name} at zero", (end, end), f" = {zero}")


@memo(maxsize=8192)
def _written_names(resolved: ResolvedItem) -> frozenset[str]:
    written = written_variables(resolved.nodes[0], resolved.analysis)
    return frozenset(variable.name for variable in written if variable.is_global)


def _is_never_written(name: str, linted: LintedShader) -> bool:
    """Whether neither the host's code nor a function that `main` reaches writes a global."""
    shader, unit = linted.shader, linted.shader.unit
    users = (item for item in reversed(unit.items_with(name)) if item.declaration.function)
    for item in users:
        if shader.whole(item).faults or name in _written_names(shader.whole(item)):
            is_main = item.declaration.function == "main"
            if is_main or item not in linted.own or item in items_reached_by_main(unit):
                return False
    return True


def _entry_point(linted: LintedShader) -> list[Location]:
    """The name of the user's `main`, if there is one."""
    mains = (item for item in linted.own if item.declaration.function == "main")
    return [item.find("main")[0] for item in mains if item.declaration.has_body][:1]


def position(linted: LintedShader) -> UnitFaults:
    shader, following = linted.shader, linted.next_stage
    if not _is_never_written("gl_Position", linted) or "gl_PerVertex" in shader.unit.names:
        return
    if following and following.stage != "frag":
        is_needed = "gl_in" in following.names and "gl_Position" in following.names
    else:
        # Outputs that no stage reads are for transform feedback, which draws nothing.
        outputs = interface_variables(shader, "outputs")
        can_feed_back = shader.unit.version.number > 120 or shader.profiles.first.target == "webgl2"
        is_read = following and following.reads()
        is_needed = bool(is_read or not (outputs and can_feed_back))
    for at in _entry_point(linted) if is_needed else ():
        message = "gl_Position is never written, so where the vertex goes is undefined"
        yield Fault(at, Code.UNWRITTEN_OUTPUT, message, "assign it in main", "gl_Position")


def varyings(linted: LintedShader) -> UnitFaults:
    if not (following := linted.next_stage):
        return
    for at, name in _unwritten_outputs(linted):
        if name in following.reads():
            reader = f"the {STAGE_NAMES[following.stage]} shader"
            message = f"'{name}' is never written, and {reader} reads it"
            yield Fault(at, Code.UNWRITTEN_OUTPUT, message, "assign it in main", name)


def colors(linted: LintedShader) -> UnitFaults:
    shader, outputs = linted.shader, interface_variables(linted.shader, "outputs")
    for at, name in _unwritten_outputs(linted):
        message = f"the output '{name}' is never written, so its colour is undefined"
        yield Fault(at, Code.UNWRITTEN_OUTPUT, message, "assign it in main, or remove it", name)
    if any(output.item in linted.own for output in outputs):
        return
    supplied = [output.symbol.name for output in outputs]
    supplied += _BUILTIN_COLORS if shader.profiles.first.meets("100|110|120") else ()
    if supplied and all(_is_never_written(name, linted) for name in supplied):
        for at in () if _works_without_color(linted) else _entry_point(linted):
            message = "gl_FragColor is never written, so the colour is undefined"
            yield Fault(at, Code.UNWRITTEN_OUTPUT, message, "assign it in main", "gl_FragColor")


def results(linted: LintedShader) -> UnitFaults:
    """Reports unwritten `out` parameters of a function that the host calls, such as `mainImage`."""
    for function in linted.own_functions:
        outputs = [p for p in function.symbol.parameters if "out" in p.qualifiers]
        if outputs and function.symbol.name in linted.outside_names():
            written = written_variables(function.body, function.analysis)
            for output in (parameter for parameter in outputs if parameter not in written):
                at, name = function.location(function.analysis.declarations[output]), output.name
                message = f"the output '{name}' is never written, so the host gets no value"
                yield Fault(at, Code.UNWRITTEN_OUTPUT, message, "assign it", name)


def _works_without_color(linted: LintedShader) -> bool:
    """Whether a fragment shader may be meant for depth alone, or to write to memory."""
    names = linted.shader.unit.names
    is_empty = any(f.symbol.name == "main" and not f.body.statements for f in linted.own_functions)
    acts = any(function_kind(name) == "effect" for name in names)
    return is_empty or acts or not names.isdisjoint(_OTHER_WORK)


def _unwritten_outputs(linted: LintedShader) -> Iterator[tuple[Location, str]]:
    for output in interface_variables(linted.shader, "outputs"):
        name = output.symbol.name
        if (
            output.item in linted.own
            and not name.startswith("gl_")
            and _is_never_written(name, linted)
        ):
            yield linted.shader.location(output.symbol), name
