"""Calls of constructors, of the user's functions and of built-in ones."""

from collections.abc import Sequence

from glslpack.diagnostics import Code, count
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import (
    CheckContext,
    Faults,
    Place,
    first_defined,
    floats_edit,
)
from glslpack.semantics.checks.declarations import array_sizes, array_type
from glslpack.semantics.checks.expressions import assignable
from glslpack.semantics.checks.names import undeclared
from glslpack.semantics.constants import constant_integer, constant_value
from glslpack.semantics.types import FLOAT, INT, VOID, Type, types_match
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault

_MAX_FORMS = 12


def call(node: tree.Call, context: CheckContext) -> Faults:
    name, library = node.name, context.library
    meanings = context.meanings(node)
    kind = meanings[0].kind if meanings else "struct" if name in library.types else None
    if kind is None and name not in library.functions:
        yield undeclared(node, context)
    elif kind not in (None, "struct", "function"):
        if name in library.functions:
            message = f"'{name}' is a variable here, which hides the built-in function"
            help, related = "rename the variable", first_defined(meanings[0])
            yield Fault(node, Code.HIDDEN_BUILTIN, message, help, name, related=related)
        message = f"'{name}' is a {kind}, and cannot be called"
        yield Fault(node, Code.NO_OVERLOAD, message, "to multiply, write '*'", name)
    types = [type for argument in node.arguments if (type := context.type_of(argument))]
    if len(types) < len(node.arguments):
        return
    targets = context.analysis.targets_of(node)
    if kind == "struct":
        yield from _constructor(node, types, context)
    elif node.sizes:
        message = f"'{name}' is a function, and has no elements"
        yield Fault(node, Code.SYNTAX, message, "drop the [...]")
    elif callee := targets[0] if targets else library.overloads(name).get((*types,)):
        yield from _arguments(node, callee, context)
    else:
        yield _no_overload(node, types, meanings, context)


def _constructor(node: tree.Call, types: list[Type], context: CheckContext) -> Faults:
    if not (made := context.type_of(node)):
        return
    if node.sizes:
        yield from array_sizes(node.sizes, context)
        yield from array_type(node, context)
    if made.is_basic:
        yield from _components(node, made, types)
        return
    if made.name == "void" or made.holds_sampler:
        message = f"{made.with_article} cannot be made with a constructor"
        yield Fault(node, Code.TYPE_MISMATCH, message, "a sampler must come from a uniform")
    wanted = made.struct.types if made.struct else []
    size, what = len(wanted), made.name
    if made.sizes:
        size = constant_integer(node.sizes[0], context.analysis) or len(types) or 1
        wanted, what = [made.element()] * len(types), f"{made.name}[{size}]"
    if len(types) != size:
        message = f"{what}() takes {size} value{'s' * (size != 1)}, and is given {len(types)}"
        help = f"give one for each {'element' if made.sizes else 'member'}"
        yield Fault(node, Code.TYPE_MISMATCH, message, help)
    for argument, given, type in zip(node.arguments, types, wanted, strict=True):
        if type and types_match(given, type) is False:
            yield context.mismatch(argument, type)


def _components(node: tree.Call, made: Type, types: list[Type]) -> Faults:
    """Checks the arguments of a scalar, vector or matrix constructor."""
    filled, wanted, is_matrix = 0, made.components, made.is_matrix
    for argument, type in zip(node.arguments, types, strict=True):
        if not type.is_basic:
            message = f"cannot make {made.with_article} of {type.with_article}"
            yield Fault(argument.extent, Code.TYPE_MISMATCH, message, "pass numbers or bools")
        if is_matrix and type.is_matrix and len(types) > 1:
            message = "a matrix that is made from a matrix takes no other argument"
            yield Fault(argument.extent, Code.TYPE_MISMATCH, message, "pass its columns instead")
        if filled >= wanted:
            yield _wrong_count(argument.extent, made, types, "remove this argument")
        filled += type.components
    is_conversion = filled == 1 or (is_matrix and any(given.is_matrix for given in types))
    if filled < wanted and not is_conversion:
        yield _wrong_count(node, made, types, f"add {wanted - filled} more")


def _wrong_count(at: Place, made: Type, types: list[Type], help: str) -> Fault[Place]:
    takes = count(made.components, "component")
    message = f"{made}() takes {takes}, and is given {sum(part.components for part in types)}"
    return Fault(at, Code.TYPE_MISMATCH, message, help)


def _arguments(node: tree.Call, callee: Symbol, context: CheckContext) -> Faults:
    is_builtin = not context.analysis.targets_of(node)
    for argument, parameter in zip(node.arguments, callee.parameters, strict=True):
        if context.type_of(argument) == VOID:
            yield Fault(argument.extent, Code.TYPE_MISMATCH, "this gives no value", "pass a value")
        if not parameter.qualifiers:
            continue
        if parameter.is_output:
            for fault in assignable(argument, context):
                note = f"'{node.name}' writes to this argument"
                yield fault._replace(notes=(note,), help="pass a variable that may be changed")
        if is_builtin and "const" in parameter.qualifiers:
            yield from _texel_offset(argument, context)
        if is_builtin and "in" in parameter.qualifiers:
            yield from _interpolant(argument, context)


def _interpolant(node: tree.Expression, context: CheckContext) -> Faults:
    while isinstance(node, tree.Index):
        node = node.base
    symbol = context.symbol_of(node)
    if not (symbol and symbol.is_global and "in" in symbol.qualifiers):
        message = "only one of the shader's inputs can be interpolated"
        yield Fault(node.extent, Code.QUALIFIER, message, "pass the input itself")


def _texel_offset(node: tree.Expression, context: CheckContext) -> Faults:
    help = "add it to the coordinates instead"
    yield from context.not_constant(node, "a texel offset must be a constant", help)
    low, high = (context.limit(f"gl_{end}ProgramTexelOffset") for end in ("Min", "Max"))
    if not all(low <= offset <= high for offset in constant_value(node, context.analysis) or ()):
        message = f"a texel offset must be from {low} to {high}"
        yield Fault(node.extent, Code.WEBGL_LIMIT, message, help)


def _no_overload(
    node: tree.Call, types: list[Type], declared: Sequence[Symbol], context: CheckContext
) -> Fault[Place]:
    name, library = node.name, context.library
    forms = library.functions.get(name, [])[:_MAX_FORMS]
    notes = [f"built-in: {form.replace('?', ' (optional)')}" for form in forms]
    if any("genType" in form for form in forms):
        notes.append("genType is float, vec2, vec3 or vec4")
    help = "pass the types of one of its forms; a constructor such as vec3() converts"
    edit = None
    as_floats = [FLOAT if type == INT else type for type in types]
    overloads = [*declared, *library.overloads(name).values()]
    if any([*overload.signature[1:]] == as_floats for overload in overloads):
        integers = [arg for arg in node.arguments if context.type_of(arg) == INT]
        help = context.mismatch(integers[0], FLOAT).help or help
        edit = floats_edit(integers, context.text)
    message = f"no overload of '{name}' takes ({', '.join(map(str, types))})"
    candidates = tuple((f"{name}({', '.join(map(str, s.signature[1:]))})", s) for s in declared)
    return Fault(node, Code.NO_OVERLOAD, message, help, name, (*notes,), edit, (), candidates)
