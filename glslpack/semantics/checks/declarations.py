"""Variables, parameters and members: their types, sizes, precisions and initialisers."""

from collections.abc import Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults, Place, needs_constant
from glslpack.semantics.checks.names import declared_name, is_redeclarable, reserved_word
from glslpack.semantics.constants import constant_integer, non_constant_part
from glslpack.semantics.resolver import precision_family
from glslpack.semantics.types import INTEGERS, Type, types_match
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import ES_100
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, PRECISIONS

_SITES = {tree.Function: "parameter", tree.TypeName: "member", tree.InterfaceBlock: "uniform"}


def site_of(node: tree.Variables, context: CheckContext) -> str:
    """Where variables are declared: "global", "local", "parameter", "member" or "uniform".

    The last is a member of a uniform block.
    """
    return _SITES.get(type(context.parents[-1]), "local") if context.parents else "global"


def variables(node: tree.Variables, context: CheckContext) -> Faults:
    site, base = site_of(node, context), context.type_of(node.type)
    if node.type.sizes and site in ("global", "local"):
        yield from array_type(node.type, context)
    named = [var for var in node.declarators if var.name]
    for declarator in named:
        yield from declared_name(declarator, context)
        if declarator.sizes:
            yield from array_sizes(declarator.sizes, context)
        if (symbol := context.symbol_of(declarator)) and symbol.type:
            yield from _declarator_type(declarator, node, site, context)
            yield from _initializer(declarator, symbol, site, context)
    if base is None:
        return
    if base.name == "void" and (named or site == "parameter"):
        yield Fault(node.type, Code.TYPE_MISMATCH, "only a function can be void", "give it a type")
    if not named and (site in ("member", "uniform") or None in node.type.sizes):
        yield Fault(node.type, Code.SYNTAX, "this declares nothing", "add a name")
    if base.holds_sampler and named and site != "member":
        if site == "uniform":
            message = "a uniform block cannot hold a sampler"
            yield Fault(node.type, Code.QUALIFIER, message, "make it a uniform of its own")
        if site != "parameter" and "uniform" not in node.qualifiers:
            message = f"{base.with_article} must be a uniform or a parameter"
            yield Fault(node.type, Code.QUALIFIER, message, "declare it at the top, with 'uniform'")
    symbol = context.symbol_of(node.declarators[0] if node.declarators else node)
    if symbol:
        yield from precision(node, base, symbol, context)


def precision(
    node: tree.Variables | tree.Function, type: Type, symbol: Symbol, context: CheckContext
) -> Faults:
    """Reports a precision on a type that has none, and a type that needs one and lacks it."""
    family = precision_family(type)
    if not family and (stated := next(filter(PRECISIONS.__contains__, node.qualifiers), None)):
        at, message = context.find(stated, node.extent), f"{type.with_article} has no precision"
        yield Fault(at, Code.QUALIFIER, message, f"remove '{stated}'")
    if family and not symbol.precision and family != "samplerExternalOES":
        message = f"no precision is set for {family}"
        help = f"add 'precision highp {family};' at the top of the shader"
        yield Fault(node.type, Code.NO_PRECISION, message, help, family)


def default_precision(node: tree.DefaultPrecision, context: CheckContext) -> Faults:
    if node.precision not in PRECISIONS:
        message = f"expected lowp, mediump or highp, and found '{node.precision}'"
        at = context.find(node.precision, node.extent)
        yield Fault(at, Code.SYNTAX, message, "write one of them")
    name = node.type_name
    if name in context.library.keywords - context.library.types:
        yield reserved_word(context.find(name, node.extent), name, context)
    if name not in context.library.types or precision_family(builtin_type(name)) != name:
        message = f"a default precision is for float, int or a sampler, and not for '{name}'"
        help = "that of float covers vectors and matrices, and that of int covers uint"
        yield Fault(context.find(name, node.extent), Code.QUALIFIER, message, help)


def array_type(node: tree.TypeName | tree.Call, context: CheckContext) -> Faults:
    """Reports `float[2] a` in ES 1.00. Chromium accepts it only for a parameter or a member."""
    if context.version == ES_100:
        message = f"ES 1.00 has no array types such as '{node.name}[...]'"
        help = f"put the size after the variable's name, or {USE_300}"
        yield Fault(node, Code.ARRAY_TYPE, message, help)


def array_sizes(sizes: Sequence[tree.Expression | None], context: CheckContext) -> Faults:
    for size in filter(None, sizes):
        if not (type := context.type_of(size)):
            continue
        what, help = "an array's size must be a constant", "make it a 'const int' or a macro"
        yield from context.not_constant(size, what, help)
        if type not in INTEGERS:
            message = f"an array's size must be an int, and this is {type.with_article}"
            yield Fault(size.extent, Code.TYPE_MISMATCH, message, "convert it with int()")
        for operation in tree.find(size, tree.Binary):
            is_division = operation.operator in "/%"
            if is_division and constant_integer(operation.right, context.analysis) == 0:
                message = "an array's size divides by zero"
                yield Fault(operation, Code.ARRAY_TYPE, message, "change the right side")
        value = constant_integer(size, context.analysis)
        if value is not None and value < 1:
            message = f"an array's size must be 1 or more, and this is {value}"
            yield Fault(size.extent, Code.ARRAY_TYPE, message, "give it an element")
    if len(sizes) > 1:
        yield _array_of_arrays(sizes[-1] or context.parents[-1])


def _array_of_arrays(node: tree.Node) -> Fault[Place]:
    help = "use one array, indexed by [row * WIDTH + column]"
    return Fault(node, Code.ARRAY_TYPE, "WebGL has no arrays of arrays", help)


def _declarator_type(
    node: tree.Declarator, row: tree.Variables, site: str, context: CheckContext
) -> Faults:
    sizes = [*node.sizes, *row.type.sizes]
    if len(sizes) > 1:
        yield _array_of_arrays(node)
    if (builtin := context.library.variables.get(node.name)) and (required := builtin.type):
        is_same = (row.type.name, len(sizes)) == (required.name, len(required.sizes))
        if not is_same or builtin.qualifiers[0] not in row.qualifiers:
            message = f"'{node.name}' must stay '{builtin.qualifiers[0]} {required}'"
            yield Fault(node, Code.TYPE_MISMATCH, message, "declare it so", node.name)
    if None in sizes and node.value is None and not is_redeclarable(node.name, context):
        message = f"the array '{node.name}' needs a size"
        yield Fault(node, Code.ARRAY_TYPE, message, "write it between the brackets", node.name)


def _initializer(node: tree.Declarator, symbol: Symbol, site: str, context: CheckContext) -> Faults:
    name, value, type = node.name, node.value, symbol.type
    if value is None or type is None:
        if symbol.is_constant:
            message = f"the constant '{name}' needs a value"
            yield Fault(node, Code.NOT_CONSTANT, message, "give it one, or drop 'const'", name)
        return
    if site not in ("global", "local"):
        kind = "parameter" if site == "parameter" else "member"
        yield Fault(value.extent, Code.SYNTAX, f"a {kind} cannot have a default value", "remove it")
    if outside := INTERFACE_STORAGE.intersection(symbol.qualifiers):
        message = f"'{name}' is declared '{min(outside)}', so it cannot have a value here"
        yield Fault(node, Code.QUALIFIER, message, "remove the value, or the qualifier", name)
    if context.version == ES_100 and type.holds_array:
        message = "ES 1.00 cannot initialise an array"
        yield Fault(node, Code.ARRAY_TYPE, message, f"assign each element, or {USE_300}", name)
    if not (given := context.type_of(value)):
        return
    if types_match(type, given) is False:
        fault = context.mismatch(value, type)
        if not (given.is_basic and type.is_basic and given.components == type.components):
            # The mistake may be in the type, and then every use would be an error too.
            context.poisoned.add(symbol)
        yield fault
    if symbol.is_constant:
        help = "drop 'const'" + ", and set it in main()" * symbol.is_global
        what = f"the constant '{name}' needs a constant value"
        yield from context.not_constant(value, what, help)
    elif symbol.is_global and (part := _not_for_global(value, context)):
        help = f"declare '{name}' without a value, and set it in main()"
        yield needs_constant(part, f"the global '{name}' needs a constant value", help)


def _not_for_global(value: tree.Expression, context: CheckContext) -> tree.Node | None:
    """The part of a global's initialiser that is not allowed there, if any.

    It must be constant, except that in ES 1.00 browsers also allow uniforms and other globals.
    """
    names = tree.find(value, tree.Name) if context.version == ES_100 else ()
    symbols = map(context.symbol_of, names)
    inputs = INTERFACE_STORAGE - {"uniform"}
    tolerated = {symbol for symbol in symbols if symbol and inputs.isdisjoint(symbol.qualifiers)}
    tolerated -= set(context.library.variables.values())
    return non_constant_part(value, context.analysis, {*tolerated, ","})


def type_sizes(node: tree.TypeName, context: CheckContext) -> Faults:
    return array_sizes(node.sizes, context)


def struct(node: tree.TypeName, context: CheckContext) -> Faults:
    if node.members is None:
        return
    if not node.members:
        yield Fault(node, Code.SYNTAX, "a struct needs a member", "add one")
    if context.enclosing(tree.TypeName) or context.enclosing(tree.InterfaceBlock):
        message = "a struct cannot be defined inside a struct or a block"
        yield Fault(node, Code.STRUCT_NESTING, message, "define it above")
    if isinstance(context.grandparent, tree.Function):
        message = "a struct cannot be defined in a parameter list"
        at = context.find("struct", node.extent)
        yield Fault(at, Code.FUNCTION_HEADER, message, "define it above the function")


def initializer_list(node: tree.InitializerList, context: CheckContext) -> Faults:
    message = "WebGL has no initialiser lists in braces"
    yield Fault(node, Code.SYNTAX, message, "call a constructor, such as float[](1.0, 2.0)")
