"""The constructs of later versions that GLSL ES 1.00 lacks."""

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults, Place
from glslpack.semantics.types import UINT
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.operators import FOR_FLOATS, INTEGER_OPERATORS


def needs_300(at: Place, what: str, help: str) -> Fault[Place]:
    """The error for something that ES 1.00 lacks."""
    help = f"{help}, or {USE_300}" if help else USE_300
    return Fault(at, Code.WRONG_VERSION, f"ES 1.00 has no {what}", help)


def unsigned_literal(node: tree.Literal, context: CheckContext) -> Faults:
    if context.type_of(node) == UINT:
        yield needs_300(node, "unsigned integers", "drop the 'u'")


def integer_operator(node: tree.Unary | tree.Binary | tree.Assign, context: CheckContext) -> Faults:
    symbol = node.operator[:-1] if isinstance(node, tree.Assign) else node.operator
    if symbol in INTEGER_OPERATORS:
        help = f"call {FOR_FLOATS[symbol]}() on floats" if symbol in FOR_FLOATS else ""
        yield needs_300(context.sign_of(node), f"'{symbol}' operator", help)


def whole_array(node: tree.Binary | tree.Assign, context: CheckContext) -> Faults:
    if node.operator in ("=", "==", "!="):
        left, right = map(context.type_of, tree.children(node))
        if left and right and left.holds_array:
            if node.operator == "=":
                yield needs_300(node, "assignment of whole arrays", "assign each element")
            yield needs_300(
                context.sign_of(node), "comparison of whole arrays", "compare each element"
            )


def length_method(node: tree.Length, context: CheckContext) -> Faults:
    yield needs_300(node, "length() method", "keep the size in a constant")


def uniform_block(node: tree.InterfaceBlock, context: CheckContext) -> Faults:
    yield needs_300(node, "uniform blocks", "declare each member as a uniform")


def switch(node: tree.Switch, context: CheckContext) -> Faults:
    yield needs_300(node, "'switch'", "write it with 'if' and 'else'")
