"""Variables, parameters and members: their types, sizes, precisions and initialisers."""

from collections.abc import Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checker.context import (
    USE_300,
    CheckContext,
    Findings,
    article,
    holds_array,
    holds_sampler,
    is_integer,
    needs_constant,
)
from glslpack.semantics.checker.faults import Finding
from glslpack.semantics.checker.names import declared_name, is_redeclarable
from glslpack.semantics.constants import is_constant
from glslpack.semantics.folding import fold_integer
from glslpack.semantics.resolver import precision_family, types_match
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax import tree
from glslpack.syntax.tokens import PRECISIONS

_SET_FROM_OUTSIDE = frozenset({"uniform", "attribute", "varying", "in", "out"})


def place_of(node: tree.Variables, context: CheckContext) -> str:
    """Whether these are "global" or "local" variables, or a "parameter", "member" or "uniform"."""
    kinds = {tree.Function: "parameter", tree.TypeName: "member", tree.InterfaceBlock: "uniform"}
    return kinds.get(type(context.parent), "local") if context.parent else "global"


def variables(node: tree.Variables, context: CheckContext) -> Findings:
    place, base = place_of(node, context), context.type_of(node.type)
    if node.type.sizes and place in ("global", "local"):
        yield from array_type(node.type, context)
    named = [each for each in node.declarators if each.name]
    for each in named:
        yield from declared_name(each, context)
        yield from array_sizes(each.sizes, context)
        if (symbol := context.symbol_of(each)) and symbol.type:
            yield from _shape(each, node, place, context)
            yield from _initialiser(each, symbol, place, context)
    if base is None:
        return
    if base.name == "void" and (named or place == "parameter"):
        yield Finding(
            node.type, Code.TYPE_MISMATCH, "only a function can be void", "give it a type"
        )
    if not named and (place in ("member", "uniform") or None in node.type.sizes):
        yield Finding(node.type, Code.SYNTAX, "this declares nothing", "add a name")
    if holds_sampler(base) and named and place != "member":
        if place == "uniform":
            message = "a uniform block cannot hold a sampler"
            yield Finding(node.type, Code.QUALIFIER, message, "make it a uniform of its own")
        if place != "parameter" and "uniform" not in node.qualifiers:
            message = f"{article(base)} must be a uniform or a parameter"
            yield Finding(
                node.type, Code.QUALIFIER, message, "declare it at the top, with 'uniform'"
            )
    symbol = context.symbol_of(node.declarators[0] if node.declarators else node)
    if symbol:
        yield from precision(node, base, symbol, context)


def precision(
    node: tree.Variables | tree.Function, type: Type, symbol: Symbol, context: CheckContext
) -> Findings:
    family = precision_family(type)
    stated = next((word for word in node.qualifiers if word in PRECISIONS), None)
    if stated and not family:
        message = f"{article(type)} has no precision"
        yield Finding(context.find(stated, node), Code.QUALIFIER, message, f"remove '{stated}'")
    if family and not symbol.precision and family != "samplerExternalOES":
        message = f"no precision is set for {family}"
        help = f"add 'precision highp {family};' at the top of the shader"
        yield Finding(node.type, Code.NO_PRECISION, message, help, family)


def default_precision(node: tree.DefaultPrecision, context: CheckContext) -> Findings:
    if node.precision not in PRECISIONS:
        message = f"expected lowp, mediump or highp, and found '{node.precision}'"
        yield Finding(context.find(node.precision, node), Code.SYNTAX, message, "write one of them")
    name = node.type_name
    if name not in context.library.types or precision_family(builtin_type(name)) != name:
        message = f"a default precision is for float, int or a sampler, and not for '{name}'"
        help = "that of float covers vectors and matrices, and that of int covers uint"
        yield Finding(context.find(name, node), Code.QUALIFIER, message, help)


def array_type(node: tree.TypeName | tree.Call, context: CheckContext) -> Findings:
    """Chromium takes `float[2] a` in ES 1.00 for a parameter or a member, and nowhere else."""
    if context.is_100:
        message = f"ES 1.00 has no array types such as '{node.name}[...]'"
        help = f"put the size after the variable's name, or {USE_300}"
        yield Finding(node, Code.ARRAY_TYPE, message, help)


def array_sizes(sizes: Sequence[tree.Expression | None], context: CheckContext) -> Findings:
    for size in filter(None, sizes):
        if not (type := context.type_of(size)):
            continue
        what, help = "an array's size must be a constant", "make it a 'const int' or a macro"
        yield from context.not_constant(size, what, help)
        if not is_integer(type):
            message = f"an array's size must be an int, and this is {article(type)}"
            yield Finding(size.extent, Code.TYPE_MISMATCH, message, "convert it with int()")
        value = fold_integer(size, context.analysis)
        if value is not None and value < 1:
            message = f"an array's size must be 1 or more, and this is {value}"
            yield Finding(size.extent, Code.ARRAY_TYPE, message, "give it an element")
    if len(sizes) > 1:
        yield _array_of_arrays(sizes[-1] or context.parents[-1])


def _array_of_arrays(node: tree.Node) -> Finding:
    help = "use one array, indexed by [row * WIDTH + column]"
    return Finding(node, Code.ARRAY_TYPE, "WebGL has no arrays of arrays", help)


def _shape(
    node: tree.Declarator, row: tree.Variables, place: str, context: CheckContext
) -> Findings:
    sizes = [*node.sizes, *row.type.sizes]
    if len(sizes) > 1:
        yield _array_of_arrays(node)
    if (builtin := context.library.variables.get(node.name)) and (own := builtin.type):
        is_same = (row.type.name, len(sizes)) == (own.name, len(own.sizes))
        if not is_same or builtin.qualifiers[0] not in row.qualifiers:
            message = f"'{node.name}' must stay '{builtin.qualifiers[0]} {own}'"
            yield Finding(node, Code.TYPE_MISMATCH, message, "declare it so", node.name)
    if None in sizes and node.value is None and not is_redeclarable(node.name, context):
        message = f"the array '{node.name}' needs a size"
        yield Finding(node, Code.ARRAY_TYPE, message, "write it between the brackets", node.name)


def _initialiser(
    node: tree.Declarator, symbol: Symbol, place: str, context: CheckContext
) -> Findings:
    name, value, type = node.name, node.value, symbol.type
    if value is None or type is None:
        if symbol.is_constant:
            message = f"the constant '{name}' needs a value"
            yield Finding(node, Code.NOT_CONSTANT, message, "give it one, or drop 'const'", name)
        return
    if place not in ("global", "local"):
        message = (
            f"a {'parameter' if place == 'parameter' else 'member'} cannot have a default value"
        )
        yield Finding(value.extent, Code.SYNTAX, message, "remove it")
    if outside := _SET_FROM_OUTSIDE.intersection(symbol.qualifiers):
        message = f"'{name}' is declared '{min(outside)}', so it cannot have a value here"
        yield Finding(node, Code.QUALIFIER, message, "remove the value, or the qualifier", name)
    if context.is_100 and holds_array(type):
        message = "ES 1.00 cannot initialise an array"
        yield Finding(node, Code.ARRAY_TYPE, message, f"assign each element, or {USE_300}", name)
    if not (given := context.type_of(value)):
        return
    if types_match(type, given) is False:
        finding = context.mismatch(value, type)
        if not (given.is_basic and type.is_basic and given.components == type.components):
            # The slip may be in the type, and then every use would be an error too.
            symbol.type = None
        yield finding
    if symbol.is_constant:
        help = "drop 'const'" + ", and set it in main()" * symbol.is_global
        yield from context.not_constant(
            value, f"the constant '{name}' needs a constant value", help
        )
    elif symbol.is_global and (part := _not_for_global(value, context)):
        help = f"declare '{name}' without a value, and set it in main()"
        yield needs_constant(part, f"the global '{name}' needs a constant value", help)


def _not_for_global(value: tree.Expression, context: CheckContext) -> tree.Node | None:
    """For old shaders' sake, browsers let ES 1.00 globals start from uniforms and other globals."""
    symbols = map(context.symbol_of, tree.find(value, tree.Name)) if context.is_100 else ()
    inputs = _SET_FROM_OUTSIDE - {"uniform"}
    tolerated = {each for each in symbols if each and inputs.isdisjoint(each.qualifiers)}
    tolerated -= set(context.library.variables.values())
    part: tree.Node = value
    if is_constant(part, context.analysis, tolerated):
        return None
    while inner := [
        c for c in tree.children(part) if not is_constant(c, context.analysis, tolerated)
    ]:
        part = inner[0]
    return part


def type_sizes(node: tree.TypeName, context: CheckContext) -> Findings:
    yield from array_sizes(node.sizes, context)


def struct(node: tree.TypeName, context: CheckContext) -> Findings:
    if node.members is None:
        return
    if not node.members:
        yield Finding(node, Code.SYNTAX, "a struct needs a member", "add one")
    if context.enclosing(tree.TypeName) or context.enclosing(tree.InterfaceBlock):
        message = "a struct cannot be defined inside a struct or a block"
        yield Finding(node, Code.STRUCT_NESTING, message, "define it above")


def initialiser_list(node: tree.InitializerList, context: CheckContext) -> Findings:
    message = "WebGL has no initialiser lists in braces"
    yield Finding(node, Code.SYNTAX, message, "call a constructor, such as float[](1.0, 2.0)")
