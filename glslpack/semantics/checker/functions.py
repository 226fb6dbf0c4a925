"""Functions' headers, and their agreement with earlier declarations."""

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checker.context import (
    CheckContext,
    Findings,
    holds_array,
    holds_sampler,
)
from glslpack.semantics.checker.declarations import precision
from glslpack.semantics.checker.faults import Finding
from glslpack.semantics.checker.names import declared_name, needs_300
from glslpack.semantics.resolver import types_match
from glslpack.semantics.types import VOID
from glslpack.syntax import tree


def header(node: tree.Function, context: CheckContext) -> Findings:
    if context.parent:
        message = "a function cannot be declared inside another"
        yield Finding(node, Code.FUNCTION_HEADER, message, "move it to the top level")
    yield from declared_name(node, context)
    symbol, result = context.symbol_of(node), context.type_of(node.type)
    if not (symbol and result):
        return
    if node.name == "main" and (node.parameters or result != VOID):
        message = "'main' must take nothing and return nothing"
        yield Finding(node, Code.FUNCTION_HEADER, message, "write 'void main()'", "main")
    if context.is_100 and holds_array(result):
        yield needs_300(node.type, "functions that return arrays", "use an 'out' parameter")
    if None in node.type.sizes or (result.name == "void" and result.sizes):
        message = "an array that is returned needs a type and a size"
        yield Finding(node.type, Code.ARRAY_TYPE, message, "write it as in float[2]")
    if holds_sampler(result):
        message = "no function can return a sampler"
        yield Finding(node.type, Code.FUNCTION_HEADER, message, "pass it as a parameter")
    yield from precision(node, result, symbol, context)


def redefined_builtin(node: tree.Function, context: CheckContext) -> Findings:
    """ES 1.00 lets a shader add overloads to a built-in function, and ES 3.00 mostly does not."""
    name, library, symbol = node.name, context.library, context.symbol_of(node)
    types = [each.type for each in symbol.parameters] if symbol else []
    if library.overload(name, types) if context.is_100 else name in library.closed_functions:
        message = f"'{name}' is a built-in function, and cannot be defined again"
        yield Finding(node, Code.REDEFINED, message, "rename yours, or remove it", name)


def redeclaration(node: tree.Function, context: CheckContext) -> Findings:
    name, symbol = node.name, context.symbol_of(node)
    if not (symbol and (earlier := context.binder.clashes.get(symbol))):
        return
    problem, help = "", "make the two agree"
    if node.body and earlier.definition:
        problem, help = "is already defined", "rename or remove one of the two"
    elif types_match(symbol.type, earlier.type) is False:
        problem = f"was declared to return {earlier.type}, and here returns {symbol.type}"
    elif _directions(symbol) != _directions(earlier):
        problem = "was declared with other qualifiers on its parameters"
    elif context.is_100 and not node.body and earlier.is_prototyped:
        problem, help = "already has a prototype, and ES 1.00 allows one", "remove this one"
    if problem:
        yield Finding(node, Code.REDEFINED, f"'{name}' {problem}", help, name, earlier=earlier)


def _directions(function: Symbol) -> list[set[str]]:
    return [{"const", "out", "inout"}.intersection(each.qualifiers) for each in function.parameters]


def missing_return(node: tree.Function, context: CheckContext) -> Findings:
    result = context.type_of(node.type)
    jumps = (each.keyword for each in tree.walk(node) if isinstance(each, tree.Jump))
    if node.body and result and result != VOID and "return" not in jumps:
        message = f"'{node.name}' must return {result}, and has no 'return'"
        yield Finding(node, Code.TYPE_MISMATCH, message, "add one, or make it void", node.name)
