"""Functions' headers, and their agreement with earlier declarations."""

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import CheckContext, Faults, first_defined
from glslpack.semantics.checks.declarations import precision
from glslpack.semantics.checks.es100 import needs_300
from glslpack.semantics.checks.names import declared_name
from glslpack.semantics.types import VOID, types_match
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import ES_100


def header(node: tree.Function, context: CheckContext) -> Faults:
    if context.parent:
        message = "a function cannot be declared inside another"
        yield Fault(node, Code.FUNCTION_HEADER, message, "move it to the top level")
    yield from declared_name(node, context)
    symbol, result = context.symbol_of(node), context.type_of(node.type)
    if not (symbol and result):
        return
    if node.name == "main" and (node.parameters or result != VOID):
        message = "'main' must take nothing and return nothing"
        yield Fault(node, Code.FUNCTION_HEADER, message, "write 'void main()'", "main")
    if context.version == ES_100 and result.holds_array:
        yield needs_300(node.type, "functions that return arrays", "use an 'out' parameter")
    if None in node.type.sizes or (result.name == "void" and result.sizes):
        message = "an array that is returned needs a type and a size"
        yield Fault(node.type, Code.ARRAY_TYPE, message, "write it as in float[2]")
    if result.holds_sampler:
        message = "no function can return a sampler"
        if result.struct:
            message = f"'{result.name}' holds a sampler, so no function can return it"
        yield Fault(node.type, Code.FUNCTION_HEADER, message, "pass it as a parameter")
    yield from precision(node, result, symbol, context)


def redefined_builtin(node: tree.Function, context: CheckContext) -> Faults:
    """Reports a redefined built-in. ES 1.00 allows new overloads, and ES 3.00 mostly does not."""
    name, library, symbol = node.name, context.library, context.symbol_of(node)
    if context.version == ES_100:
        is_taken = symbol is not None and symbol.signature[1:] in library.overloads(name)
    else:
        is_taken = name in library.functions and name not in library.redefinable
    if is_taken:
        message = f"'{name}' is a built-in function, and cannot be defined again"
        yield Fault(node, Code.REDEFINED, message, "rename yours, or remove it", name)


def redeclaration(node: tree.Function, context: CheckContext) -> Faults:
    name, symbol = node.name, context.symbol_of(node)
    if not (symbol and (earlier := context.analysis.clashes.get(symbol))):
        return
    problem, help = "", "make the two agree"
    if node.body and earlier.is_defined:
        problem, help = "is already defined", "rename or remove one of the two"
    elif types_match(symbol.type, earlier.type) is False:
        problem = f"was declared to return {earlier.type}, and here returns {symbol.type}"
    elif _directions(symbol) != _directions(earlier):
        problem = "was declared with other qualifiers on its parameters"
    elif context.version == ES_100 and not node.body and earlier.is_prototyped:
        problem, help = "already has a prototype, and ES 1.00 allows one", "remove this one"
    if problem:
        message, related = f"'{name}' {problem}", first_defined(earlier)
        yield Fault(node, Code.REDEFINED, message, help, name, related=related)


def _directions(function: Symbol) -> list[set[str]]:
    return [{"const", "out", "inout"}.intersection(p.qualifiers) for p in function.parameters]


def missing_return(node: tree.Function, context: CheckContext) -> Faults:
    result = context.type_of(node.type)
    has_return = "return" in context.resolved.declaration.names
    if node.body and result and result != VOID and not has_return:
        message = f"'{node.name}' must return {result}, and has no 'return'"
        yield Fault(node, Code.TYPE_MISMATCH, message, "add one, or make it void", node.name)
