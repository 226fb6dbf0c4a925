"""Code that compiles, but is unlikely to be what its author meant."""

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.checks.context import Faults, UnitFaults, floats_edit
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.constants import constant_integer, is_constructor
from glslpack.semantics.effects import EffectAnalysis
from glslpack.semantics.functions import Functions
from glslpack.semantics.overloads import builtin_targets
from glslpack.semantics.resolved import ResolvedItem
from glslpack.semantics.types import VOID
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault
from glslpack.syntax.memos import memo
from glslpack.syntax.paths import find_paths


def useless_statement(node: tree.Evaluate, resolved: ResolvedItem) -> Faults:
    expression, analysis = node.expression, resolved.analysis
    # A word without a type, such as `demote`, is a statement that some extension adds.
    if not (expression and analysis.type_of(expression)):
        return
    if not EffectAnalysis(analysis, {}).does_nothing(expression):
        return
    if isinstance(expression, tree.Assign) and id(node) in _whole_branches(resolved):
        return  # `if (c) a = a; else ...` says that there is nothing to do.
    help = {
        "=": "it assigns a variable to itself; was another meant?",
        "==": "'==' compares; to assign, write '='",
    }.get(getattr(expression, "operator", ""), "its value is thrown away; assign it, or remove it")
    message = "this statement has no effect"
    yield Fault(node, Code.NO_EFFECT, message, help, unless_macro=expression.extent)


@memo(maxsize=8)
def _whole_branches(resolved: ResolvedItem) -> set[int]:
    """The `id` of each statement that is the only one in a branch of an `if`."""
    choices = (
        node for node in tree.walk_statements(resolved.nodes[0]) if isinstance(node, tree.If)
    )
    branches = (branch for node in choices for branch in (node.then, node.otherwise))
    bodies = (b.statements if isinstance(b, tree.Block) else [b] for b in branches)
    return {id(body[0]) for body in bodies if len(body) == 1}


def dropped_results(linted: LintedShader) -> UnitFaults:
    functions = Functions(linted.shader)
    for function in linted.own_functions:
        for call in _calls_as_statements(linted.own[function.item]):
            if functions.is_pure_call(call, function.analysis):
                message = f"'{call.name}' only returns a value, and this statement throws it away"
                at, help = function.location(call), "assign the result, or remove the statement"
                yield Fault(at, Code.NO_EFFECT, message, help, call.name)


@memo(maxsize=8192)
def _calls_as_statements(resolved: ResolvedItem) -> list[tree.Call]:
    """The calls of the user's functions whose results are not used."""
    statements = tree.walk_statements(resolved.nodes[0])
    calls = (node.expression for node in statements if isinstance(node, tree.Evaluate))
    return [
        call
        for call in calls
        if isinstance(call, tree.Call) and resolved.analysis.type_of(call) not in (VOID, None)
        if any(target.kind == "function" for target in resolved.analysis.targets_of(call))
    ]


def empty_branch(node: tree.If, resolved: ResolvedItem) -> Faults:
    if node.then == tree.Evaluate(None) and not node.otherwise:
        end = node.then.extent[1]
        message, help = "this ';' ends the 'if', so the code after it always runs", "remove it"
        # A macro that stands for nothing leaves a gap.
        if resolved.declaration.text[: end - 1].endswith(")"):
            yield Fault((end - 1, end), Code.NO_EFFECT, message, help)


def integer_division(node: tree.Binary, resolved: ResolvedItem) -> Faults:
    analysis = resolved.analysis
    if node.operator != "/" or not ((type := analysis.type_of(node)) and type.is_integral):
        return
    # To halve a named count and drop the remainder is common, and meant.
    numerator = constant_integer(node.left, analysis)
    if not numerator or any(tree.find(node.left, tree.Name)):
        return
    divisor = constant_integer(node.right, analysis)
    if not (numerator % divisor if divisor else numerator == 1 and divisor is None):
        return
    if id(node) not in _made_floats(resolved):
        return
    result = f"is {int(numerator / divisor)}" if divisor else "is 0 for any divisor above 1"
    message = f"this divides integers, so it {result} before it becomes a float"
    help, edit = "make the operands floats, as in 1.0 / 2.0", _with_floats(node, resolved)
    yield Fault(
        node.extent, Code.INTEGER_DIVISION, message, help, edit=edit, unless_macro=node.left.extent
    )


@memo(maxsize=8)
def _made_floats(resolved: ResolvedItem) -> set[int]:
    """The `id` of each division whose result is directly converted to a float."""
    paths = find_paths(resolved.nodes[0], lambda node: getattr(node, "operator", "") == "/")
    analysis, function = resolved.analysis, resolved.nodes[0]
    return {id(path[-1]) for path in paths if _wants_float(path[-2], path[-1], function, analysis)}


def _wants_float(parent: tree.Node, node: tree.Node, root: tree.Node, analysis: Analysis) -> bool:
    match parent:
        case tree.Call() if not is_constructor(parent, analysis):
            at = [argument is node for argument in parent.arguments].index(True)
            given = [*map(analysis.type_of, parent.arguments)]
            found = analysis.targets_of(parent) or builtin_targets(
                parent.name, given, analysis.library
            )
            wanted = found[0].parameters[at].type if found and found[0].parameters else None
        case tree.Call() | tree.Binary() | tree.Assign():
            wanted = analysis.type_of(parent)
        case tree.Declarator() | tree.Jump() if parent.value is node:
            receiver = analysis.symbol_of(root if isinstance(parent, tree.Jump) else parent)
            wanted = receiver.type if receiver else None
        case _:
            return False
    return bool(wanted and wanted.scalar in ("float", "double"))


def _with_floats(node: tree.Binary, resolved: ResolvedItem) -> Edit | None:
    """The edit from `1 / 2` to `1.0 / 2.0`."""
    edit = floats_edit([node.left, node.right], resolved.declaration.text)
    return edit._replace(title=f"write {edit.text}") if edit else None
