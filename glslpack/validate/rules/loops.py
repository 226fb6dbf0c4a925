"""Loops: the few forms that WebGL allows in ES 1.00, and the endless ones that it refuses."""

import operator
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Diagnostic
from glslpack.syntax import tree
from glslpack.syntax.builtins import OUT_ARGUMENTS
from glslpack.syntax.constants import constant_integer, is_constant
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.types import FLOAT, INT
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.rules.subject import Subject
from glslpack.validate.targets import Profile

_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_FORM = "write it as 'for (int i = 0; i < MAX; i++)', or use '#version 300 es'"
_BREAK = "loop up to a constant, and leave early with 'break'; or use '#version 300 es'"
_NUMBER = r"[-\s]*[\d.]+\s*"
_PLAIN_HEADER = re.compile(
    rf"\bfor\s*\(\s*(?:int|float)\s+(\w+)\s*={_NUMBER};\s*\1\s*[<>]=?{_NUMBER};"
    rf"\s*(?:\1\s*\+\+|\+\+\s*\1|\1\s*[-+]={_NUMBER})\s*\)"
)


def while_loop(subject: Subject) -> Iterator[Diagnostic]:
    for item, offset in subject.find("while") if subject.profile.is_webgl_100 else ():
        message = "in WebGL, ES 1.00 has no 'while' loops"
        yield subject.bundle.diagnostic_at(item, offset, "loop-form", message, help=_BREAK)


@local_rule(
    lambda profile: profile.is_webgl_100,
    lambda each: "for" in each.names and re.search(r"\bfor\b", _PLAIN_HEADER.sub("", each.text)),
)
def loop_header(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for loop in tree.find(node, tree.For):
        if fault := _header_fault(loop):
            at, must, help = fault
            yield Finding(at.offset, "loop-form", f"in WebGL, an ES 1.00 loop must {must}", help)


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
    if not (isinstance(test, tree.Binary) and test.operator in _COMPARE and is_index(test.left)):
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
        for name in _written(loop.body):
            if index and name.symbol is index.symbol:
                message = f"in WebGL, an ES 1.00 loop's body may not change its index '{name.name}'"
                yield Finding(name.offset, "loop-form", message, "change a copy of it instead")


def _written(node: tree.Node) -> Iterator[tree.Name]:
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


@local_rule(
    lambda profile: profile.is_webgl_300,
    # A condition that is empty, one word, or made of numbers.
    mentions(
        "for while",
        r"\bwhile\s*\([\s(!]*+(?:\w++|[-\d.\s<>=!]++)\s*\)"
        r"|\bfor\s*\([^;]*+;[\s(!]*+(?:\w++|[-\d.\s<>=!]*+)[\s)]*+;",
    ),
)
def endless_loop(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    written = {name.symbol for name in _written(node)}
    settled = {
        each.symbol: each.value
        for each in tree.find(node, tree.Declarator)
        if each.symbol and each.value and each.symbol not in written
    }
    for loop in tree.walk(node):
        if not isinstance(loop, tree.For | tree.While) or _can_leave(loop.body):
            continue
        test = loop.condition
        if isinstance(test, tree.Name) and test.symbol in settled:
            test = settled[test.symbol]
        if test is None or _truth(test):
            help = "give it a condition that can fail, a 'break' or a 'return'"
            yield Finding(loop.offset, "endless-loop", "this loop can never end", help)


def _truth(node: tree.Node) -> bool | None:
    match node:
        case tree.Literal(text="true" | "false"):
            return node.text == "true"
        case tree.Unary(operator="!") if (inner := _truth(node.operand)) is not None:
            return not inner
        case tree.Binary() if node.operator in _COMPARE:
            left, right = _number(node.left), _number(node.right)
            if left is not None and right is not None:
                return bool(_COMPARE[node.operator](left, right))
    return None


def _number(node: tree.Expression) -> float | None:
    if isinstance(node, tree.Literal) and node.type == FLOAT:
        return float(node.text.rstrip("fF"))
    return constant_integer(node)


def _can_leave(node: tree.Node, by: tuple[str, ...] = ("break", "return")) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword in by
    if isinstance(node, tree.For | tree.While | tree.Do | tree.Switch):
        by = ("return",)
    return any(_can_leave(child, by) for child in tree.children(node))
