"""Loops: the few forms that WebGL allows in ES 1.00, and the endless ones that WebGL 2 refuses."""

from collections.abc import Iterable, Iterator, Mapping

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults, UnitFaults, locator
from glslpack.semantics.constants import constant_value, is_constant, prevents_constancy
from glslpack.semantics.effects import never_changed, written_operands
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.types import FLOAT, INT
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.operators import COMPARISONS
from glslpack.syntax.phrases import PHRASES

_HeadedLoop = tree.For | tree.While
_FORM = f"write it as 'for (int i = 0; i < MAX; i++)', or {USE_300}"
_BREAK = f"loop up to a constant, and leave early with 'break'; or {USE_300}"


def while_loop(node: tree.While | tree.Do, context: CheckContext) -> Faults:
    start = node.body.extent[1] if isinstance(node, tree.Do) else node.offset
    at = context.find("while", (start, node.extent[1]))
    yield Fault(at, Code.LOOP_FORM, "in WebGL, ES 1.00 has no 'while' loops", _BREAK)


def loop_form(loop: tree.For, context: CheckContext) -> Faults:
    if broken := _broken_rule(loop, context):
        at, must, help = broken
        yield Fault(at, Code.LOOP_FORM, f"in WebGL, an ES 1.00 loop must {must}", help)


def _broken_rule(loop: tree.For, context: CheckContext) -> tuple[tree.Node, str, str] | None:
    """For a header that ES 1.00 forbids: the faulty node, the rule that it breaks, and the help."""
    index, test, step = _index_of(loop), loop.condition, loop.step
    if index is None or index.value is None:
        return loop, "declare and initialise exactly one index", _FORM
    symbol = context.symbol_of(index)
    if symbol and symbol.type and symbol.type not in (INT, FLOAT):
        return index, "have an int or float index", _FORM
    parts = [index.value, *(part for part in (test, step) if isinstance(part, tree.Expression))]
    if not all(map(context.type_of, parts)):
        return None  # That part has an error of its own.
    if not is_constant(index.value, context.analysis):
        return index.value, "start from a constant", _BREAK

    def is_index(node: tree.Node) -> bool:
        return isinstance(node, tree.Name) and context.symbol_of(node) is symbol

    if not (isinstance(test, tree.Binary) and test.operator in COMPARISONS and is_index(test.left)):
        return test or loop, "test nothing but its index, which stands on the left", _FORM
    if not is_constant(test.right, context.analysis):
        return test.right, "compare its index with a constant", _BREAK
    match step:
        case tree.Unary(operator="++" | "--") if is_index(step.operand):
            return None
        case tree.Assign(operator="+=" | "-=") if is_index(step.target):
            is_fixed = is_constant(step.value, context.analysis)
            return None if is_fixed else (step.value, "step by a constant", _FORM)
    return step or loop, "step its index, and nothing else, with ++, --, += or -=", _FORM


def _index_of(loop: tree.For) -> tree.Declarator | None:
    declared = loop.start.declarators if isinstance(loop.start, tree.Variables) else []
    return declared[0] if len(declared) == 1 else None


def _indices(loops: Iterable[tree.Node], context: CheckContext) -> set[Symbol]:
    """The index variables of the `for` loops among the nodes."""
    declarators = filter(None, (_index_of(loop) for loop in loops if isinstance(loop, tree.For)))
    return set(filter(None, map(context.symbol_of, declarators)))


def changed_index(node: tree.Expression, context: CheckContext) -> Faults:
    if "for" not in context.resolved.declaration.names:
        return
    loops = (loop for loop in context.parents if isinstance(loop, tree.For))
    around = _indices((loop for loop in loops if node.offset >= loop.body.extent[0]), context)
    for name in written_operands(node, context.analysis) if around else ():
        if isinstance(name, tree.Name) and context.symbol_of(name) in around:
            message = f"in WebGL, an ES 1.00 loop's body may not change its index '{name.name}'"
            yield Fault(name, Code.LOOP_FORM, message, "change a copy of it instead", name.name)


def variable_index(node: tree.Index, context: CheckContext) -> Faults:
    base = context.symbol_of(node.base)
    is_free = context.stage == "vert" and base is not None and "uniform" in base.qualifiers
    has_types = context.type_of(node.base) and node.index and context.type_of(node.index)
    if is_free or node.index is None or not has_types:
        return
    indices = _indices(context.parents, context)
    for part in tree.walk(node.index):
        if isinstance(part, tree.Name | tree.Call) and prevents_constancy(
            part, context.analysis, indices
        ):
            message = "in WebGL, an ES 1.00 index may use only constants and loop indices"
            help = f"loop over the elements and pick one with 'if', or {USE_300}"
            message += f", and '{part.name}' is neither"
            yield Fault(part, Code.VARIABLE_INDEX, message, help, part.name)


def endless_loop(root: tree.Node, context: CheckContext) -> Faults:
    if {"for", "while"} & context.resolved.declaration.names and any(_loops_without_exit(root)):
        analysis = context.resolved.analysis
        yield from _endless_loops(root, analysis, never_changed([(root, analysis)]))


def endless_by_global(shader: ResolvedUnit) -> UnitFaults:
    """Reports loops whose condition is a global bool that no function changes."""
    unit = shader.unit
    bools = (item.declaration for item in unit.items_with("bool") if not item.declaration.function)
    for name in (name for decl in bools if "=" in decl.text for name in decl.defines):
        users = unit.items_with(name)
        if any(PHRASES["<uncounted-loop>"](user.declaration) for user in users):
            parsed = shader.parsed(users)
            initial = never_changed([(r.nodes[0], r.analysis) for r in parsed.values()])
            for item, resolved in parsed.items():
                for fault in _endless_loops(resolved.nodes[0], resolved.analysis, initial):
                    yield fault.placed(locator(shader, item, resolved))


def _endless_loops(
    root: tree.Node, analysis: Analysis, initial: Mapping[Symbol, Value | None]
) -> Faults:
    for loop in _loops_without_exit(root):
        test: tree.Node | None = loop.condition
        if isinstance(test, tree.Variables) and "const" in test.qualifiers:
            test = test.declarators[0].value or test
        # Chromium sees through a variable only if it is the whole condition.
        value = constant_value(test, analysis, initial if isinstance(test, tree.Name) else {})
        if test is None or (value and value[0] is True):
            help = "give it a condition that can fail, a 'break' or a 'return'"
            yield Fault(test or loop, Code.ENDLESS_LOOP, "this loop can never end", help)


def _loops_without_exit(root: tree.Node) -> Iterator[_HeadedLoop]:
    loops = (node for node in tree.walk_statements(root) if isinstance(node, _HeadedLoop))
    return (loop for loop in loops if not _can_leave(loop.body))


def _can_leave(node: tree.Node, by: tuple[str, ...] = ("break", "return")) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword in by
    if isinstance(node, tree.Loop | tree.Switch):
        by = ("return",)
    parts = () if isinstance(node, tree.Expression) else tree.children(node)
    return any(_can_leave(part, by) for part in parts)
