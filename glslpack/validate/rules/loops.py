"""The few forms of loop that WebGL allows in ES 1.00."""

import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.builtins import OUT_ARGUMENTS
from glslpack.semantics.constants import is_constant
from glslpack.semantics.types import FLOAT, INT
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.operators import COMPARISONS
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile

_FORM = "write it as 'for (int i = 0; i < MAX; i++)', or use '#version 300 es'"
_BREAK = "loop up to a constant, and leave early with 'break'; or use '#version 300 es'"
_NUMBER = r"[-\s]*[\d.]+\s*"
_PLAIN_HEADER = re.compile(
    rf"\bfor\s*\(\s*(?:int|float)\s+(\w+)\s*={_NUMBER};\s*\1\s*[<>]=?{_NUMBER};"
    rf"\s*(?:\1\s*\+\+|\+\+\s*\1|\1\s*[-+]={_NUMBER})\s*\)"
)


def while_loop(subject: RuleContext) -> Iterator[Diagnostic]:
    for item, offset in subject.find("while") if subject.profile.is_webgl_100 else ():
        message = "in WebGL, ES 1.00 has no 'while' loops"
        yield subject.bundle.diagnostic_at(item, offset, Code.LOOP_FORM, message, help=_BREAK)


@local_rule(
    lambda profile: profile.is_webgl_100,
    lambda each: "for" in each.names and re.search(r"\bfor\b", _PLAIN_HEADER.sub("", each.text)),
)
def loop_header(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for loop in tree.find(node, tree.For):
        if fault := _header_fault(loop):
            at, must, help = fault
            yield Finding(at.offset, Code.LOOP_FORM, f"in WebGL, an ES 1.00 loop must {must}", help)


def _header_fault(loop: tree.For) -> tuple[tree.Node, str, str] | None:
    index = loop_index(loop)
    if index is None or index.value is None:
        return loop, "declare and initialise exactly one index", _FORM
    if index.symbol and index.symbol.type not in (INT, FLOAT):
        return index, "have an int or float index", _FORM
    if not is_constant(index.value):
        return index.value, "start from a constant", _BREAK

    def is_index(node: tree.Node) -> bool:
        return isinstance(node, tree.Name) and node.symbol is index.symbol

    test, step = loop.condition, loop.step
    if not (isinstance(test, tree.Binary) and test.operator in COMPARISONS and is_index(test.left)):
        return test or loop, "test nothing but its index, which stands on the left", _FORM
    if not is_constant(test.right):
        return test.right, "compare its index with a constant", _BREAK
    match step:
        case tree.Unary(operator="++" | "--") if is_index(step.operand):
            return None
        case tree.Assign(operator="+=" | "-=") if is_index(step.target):
            return None if is_constant(step.value) else (step.value, "step by a constant", _FORM)
    return step or loop, "step its index, and nothing else, with ++, --, += or -=", _FORM


def loop_index(loop: tree.For) -> tree.Declarator | None:
    declared = loop.start.declarators if isinstance(loop.start, tree.Variables) else []
    return declared[0] if len(declared) == 1 else None


def _may_write_index(function: Declaration, context: Sequence[str]) -> bool:
    if re.search(r"\b(in)?out\b", " ".join(context)):
        return True
    body = re.sub(r"\bfor\s*\([^;]*;[^;]*;[^;(){}]*\)", "", function.text)
    indices = re.findall(r"\bfor\s*\([\w\s]*\s(\w+)\s*=", function.text)
    write = r"\bINDEX[\s)]*(?:[-+*/]?=(?!=)|\+\+|--)|(?:\+\+|--)[\s(]*INDEX\b"
    return any(re.search(write.replace("INDEX", index), body) for index in indices)


@local_rule(lambda profile: profile.is_webgl_100, mentions("for"), _may_write_index)
def loop_index_written(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for loop in tree.find(node, tree.For):
        index = loop_index(loop)
        for name in written(loop.body):
            if index and name.symbol is index.symbol:
                message = f"in WebGL, an ES 1.00 loop's body may not change its index '{name.name}'"
                yield Finding(name.offset, Code.LOOP_FORM, message, "change a copy of it instead")


def written(node: tree.Node) -> Iterator[tree.Name]:
    """The variables that are assigned to as a whole, or passed to `out` parameters."""
    for each in tree.walk(node):
        targets: list[tree.Expression] = []
        match each:
            case tree.Assign():
                targets = [each.target]
            case tree.Unary(operator="++" | "--"):
                targets = [each.operand]
            case tree.Call(targets=(function,)):
                pairs = zip(function.parameters, each.arguments, strict=False)
                targets = [
                    given for taken, given in pairs if {"out", "inout"} & {*taken.qualifiers}
                ]
            case tree.Call(name=name) if name in OUT_ARGUMENTS:
                targets = each.arguments[OUT_ARGUMENTS[name][0] :]
        yield from (target for target in targets if isinstance(target, tree.Name))
