"""Conditions, jumps and `switch`."""

from glslpack.diagnostics import Code
from glslpack.semantics.checks import operators
from glslpack.semantics.checks.context import CheckContext, Faults
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.types import BOOL, INT, INTEGERS, VOID, types_match
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault


def condition(node: tree.If | tree.For | tree.While | tree.Do, context: CheckContext) -> Faults:
    test = node.condition
    if isinstance(test, tree.Expression):
        yield from operators.condition(test, context)
    elif test and (symbol := context.symbol_of(test)) and symbol.type:
        has_value = test.declarators[0].value is not None
        if symbol.type != BOOL or not has_value:
            message = "a variable that is a condition must be a bool, and have a value"
            yield Fault(test, Code.TYPE_MISMATCH, message, "declare it above the loop")


def stray_semicolon(node: tree.Evaluate, context: CheckContext) -> Faults:
    if context.parent is None:
        edit = Edit("remove the ';'", node.extent, "")
        yield Fault(
            node, Code.SYNTAX, "unexpected ';' between declarations", "remove it", edit=edit
        )


def bare_block(node: tree.Evaluate, context: CheckContext) -> Faults:
    if node.expression and (type := context.type_of(node.expression)) and type.is_block:
        message = "a block is no value, and cannot be a statement"
        yield Fault(node.expression, Code.TYPE_MISMATCH, message, "name one of its members")


def jump(node: tree.Jump, context: CheckContext) -> Faults:
    word = node.keyword
    at = node.offset, node.offset + len(word)
    if word == "return":
        yield from _return(node, context)
        return
    if node.value:
        yield Fault(node.value.extent, Code.SYNTAX, f"expected ';' after '{word}'", "add it")
    if word == "discard":
        if context.stage != "frag":
            yield Fault(at, Code.COMPILER, "only a fragment shader can discard", "remove it")
        return
    targets = (tree.For, tree.While, tree.Do, *[tree.Switch] * (word == "break"))
    if not any(isinstance(parent, targets) for parent in context.parents):
        message = f"'{word}' must be inside a loop{' or a switch' * (word == 'break')}"
        yield Fault(at, Code.COMPILER, message, "to leave a function, write 'return'")


def _return(node: tree.Jump, context: CheckContext) -> Faults:
    function = context.enclosing(tree.Function)
    if not (function and (wanted := context.type_of(function.type))):
        return
    returns = f"'{function.name}' returns {wanted}"
    if node.value is None:
        if wanted != VOID:
            yield Fault(node, Code.TYPE_MISMATCH, f"{returns}, and this gives no value", "add one")
    elif wanted == VOID:
        help = "remove the value, or give the function a type"
        yield Fault(
            node.value.extent, Code.TYPE_MISMATCH, f"{returns}, and this gives a value", help
        )
    elif types_match(wanted, given := context.type_of(node.value)) is False and given:
        yield context.mismatch(node.value, wanted, f"{returns}, and this is {given.with_article}")


def switch(node: tree.Switch, context: CheckContext) -> Faults:
    if (type := context.type_of(node.selector)) and type not in INTEGERS:
        message = f"a switch takes an int or a uint, and this is {type.with_article}"
        yield context.mismatch(node.selector, INT, message)
    statements = node.body.statements
    if statements and not isinstance(statements[0], tree.Case):
        message = "nothing may stand before a switch's first label"
        yield Fault(statements[0], Code.SWITCH, message, "move it above the switch")
    if statements and isinstance(statements[-1], tree.Case):
        message = "the last label of this switch has no statement"
        yield Fault(node, Code.SWITCH, message, "add 'break;' after it")
    seen = set()
    for label in (child for child in statements if isinstance(child, tree.Case)):
        value = constant_integer(label.value, context.analysis) if label.value else "default"
        if value is not None and value in seen:
            message = f"this switch already has the label {value}"
            yield Fault(label, Code.SWITCH, message, "remove one of the two")
        seen.add(value)


def label(node: tree.Case, context: CheckContext) -> Faults:
    if not isinstance(switch := context.grandparent, tree.Switch):
        message = "a label must stand directly inside a switch"
        yield Fault(node, Code.SWITCH, message, "move it out of the inner statement")
    elif node.value and (type := context.type_of(node.value)):
        if (wanted := context.type_of(switch.selector)) and wanted in INTEGERS and type != wanted:
            message = f"this label is {type}, but the switch is on {wanted}"
            yield Fault(node.value, Code.SWITCH, message, f"convert it with {wanted}()")
        if type not in INTEGERS:
            message = f"a label must be an int or a uint, and this is {type.with_article}"
            yield context.mismatch(node.value, INT, message)
        yield from context.not_constant(node.value, "a label must be a constant", "use 'if'")
