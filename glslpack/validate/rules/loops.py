"""The few forms of loop that WebGL allows in ES 1.00."""

import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import OUT_ARGUMENTS
from glslpack.semantics.constants import is_constant
from glslpack.semantics.types import FLOAT, INT
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.operators import COMPARISONS
from glslpack.syntax.tokens import names_in
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl_100, names_any
from glslpack.validate.targets import Profile

_FORM = "write it as 'for (int i = 0; i < MAX; i++)', or use '#version 300 es'"
_BREAK = "loop up to a constant, and leave early with 'break'; or use '#version 300 es'"
_NUMBER = r"[-\s]*[\d.]+\s*"
_PLAIN_HEADER = re.compile(
    rf"\bfor\s*\(\s*(?:int|float)\s+(\w+)\s*={_NUMBER};\s*\1\s*[<>]=?{_NUMBER};"
    rf"\s*(?:\1\s*\+\+|\+\+\s*\1|\1\s*[-+]={_NUMBER})\s*\)"
)
_ASSIGNED = re.compile(r"\b(\w++)[\s)]*+(?:[-+*/%]?=(?!=)|\+\+|--)|(?:\+\+|--)[\s(]*+(\w+)")


def while_loop(context: RuleContext) -> Iterator[Diagnostic]:
    for place in context.find("while") if context.profile.is_webgl_100 else ():
        message = "in WebGL, ES 1.00 has no 'while' loops"
        yield place.diagnostic(Code.LOOP_FORM, message, help=_BREAK)


def _may_be_irregular(function: Declaration, environment: Sequence[str]) -> bool:
    """Whether a header is not of the plainest form, or an index may be assigned outside it."""
    indices, rest = _PLAIN_HEADER.findall(function.text), _PLAIN_HEADER.sub("", function.text)
    assigned = {name for pair in _ASSIGNED.findall(rest) for name in pair}
    has_out_parameter = not names_in(" ".join(environment)).isdisjoint(("out", "inout"))
    return "for" in names_in(rest) or not assigned.isdisjoint(indices) or has_out_parameter


@DeclarationRule(in_webgl_100, names_any("for"), names_any("for"), _may_be_irregular).on_tree
def loop_form(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for loop in tree.find(node, tree.For):
        if fault := _header_fault(loop, analysis):
            at, must, help = fault
            yield Finding(at, Code.LOOP_FORM, f"in WebGL, an ES 1.00 loop must {must}", help)
        index = loop_index(loop)
        for name in written(loop.body, analysis):
            if index and analysis.symbol_of(name) is analysis.symbol_of(index):
                message = f"in WebGL, an ES 1.00 loop's body may not change its index '{name.name}'"
                help = "change a copy of it instead"
                yield Finding(name, Code.LOOP_FORM, message, help, symbol=name.name)


def _header_fault(loop: tree.For, analysis: Analysis) -> tuple[tree.Node, str, str] | None:
    """The node at fault, what the loop must do, and the help."""
    index = loop_index(loop)
    if index is None or index.value is None:
        return loop, "declare and initialise exactly one index", _FORM
    symbol = analysis.symbol_of(index)
    if symbol and symbol.type not in (INT, FLOAT):
        return index, "have an int or float index", _FORM
    if not is_constant(index.value, analysis):
        return index.value, "start from a constant", _BREAK

    def is_index(node: tree.Node) -> bool:
        return isinstance(node, tree.Name) and analysis.symbol_of(node) is symbol

    test, step = loop.condition, loop.step
    if not (isinstance(test, tree.Binary) and test.operator in COMPARISONS and is_index(test.left)):
        return test or loop, "test nothing but its index, which stands on the left", _FORM
    if not is_constant(test.right, analysis):
        return test.right, "compare its index with a constant", _BREAK
    match step:
        case tree.Unary(operator="++" | "--") if is_index(step.operand):
            return None
        case tree.Assign(operator="+=" | "-=") if is_index(step.target):
            is_fixed = is_constant(step.value, analysis)
            return None if is_fixed else (step.value, "step by a constant", _FORM)
    return step or loop, "step its index, and nothing else, with ++, --, += or -=", _FORM


def loop_index(loop: tree.For) -> tree.Declarator | None:
    declared = loop.start.declarators if isinstance(loop.start, tree.Variables) else []
    return declared[0] if len(declared) == 1 else None


def written(node: tree.Node, analysis: Analysis) -> Iterator[tree.Name]:
    """The variables that are assigned to as a whole, or passed to `out` parameters."""
    for each in tree.walk(node):
        targets: list[tree.Expression] = []
        match each:
            case tree.Assign():
                targets = [each.target]
            case tree.Unary(operator="++" | "--"):
                targets = [each.operand]
            case tree.Call() if len(functions := analysis.targets_of(each)) == 1:
                pairs = zip(functions[0].parameters, each.arguments, strict=False)
                targets = [
                    given for taken, given in pairs if {"out", "inout"} & {*taken.qualifiers}
                ]
            case tree.Call(name=name) if name in OUT_ARGUMENTS:
                targets = each.arguments[OUT_ARGUMENTS[name][0] :]
        yield from (target for target in targets if isinstance(target, tree.Name))
