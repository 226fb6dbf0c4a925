"""Calls of constructors, of the user's functions and of built-in ones."""

from collections.abc import Iterable, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checker.context import (
    CheckContext,
    Findings,
    article,
    holds_sampler,
    literal_edit,
)
from glslpack.semantics.checker.declarations import array_sizes, array_type
from glslpack.semantics.checker.expressions import assignable
from glslpack.semantics.checker.faults import Edit, Finding
from glslpack.semantics.checker.names import undeclared
from glslpack.semantics.folding import fold, fold_integer
from glslpack.semantics.resolver import types_match
from glslpack.semantics.types import FLOAT, INT, VOID, Type
from glslpack.syntax import tree

_MAX_FORMS = 12


def call(node: tree.Call, context: CheckContext) -> Findings:
    name, library = node.name, context.library
    found = context.binder.meanings(node)
    kind = found[0].kind if found else "struct" if name in library.types else None
    if kind is None and name not in library.functions:
        yield undeclared(node, context)
    elif kind not in (None, "struct", "function"):
        if name in library.functions:
            message = f"'{name}' is a variable here, which hides the built-in function"
            yield Finding(
                node, Code.HIDDEN_BUILTIN, message, "rename the variable", name, earlier=found[0]
            )
        message = f"'{name}' is a {kind}, and cannot be called"
        yield Finding(node, Code.NO_OVERLOAD, message, "to multiply, write '*'", name)
    types = [type for each in node.arguments if (type := context.type_of(each))]
    if len(types) < len(node.arguments):
        return
    if kind == "struct":
        yield from _constructor(node, types, context)
    elif node.sizes:
        yield Finding(
            node, Code.SYNTAX, f"'{name}' is a function, and has no elements", "drop the [...]"
        )
    elif callee := next(iter(context.analysis.targets_of(node)), library.overload(name, types)):
        yield from _arguments(node, callee, context)
    else:
        yield _no_overload(node, types, found, context)


def _constructor(node: tree.Call, types: list[Type], context: CheckContext) -> Findings:
    if not (made := context.type_of(node)):
        return
    yield from array_sizes(node.sizes, context)
    if node.sizes:
        yield from array_type(node, context)
    if made.name == "void" or holds_sampler(made):
        message = f"{article(made)} cannot be made with a constructor"
        yield Finding(node, Code.TYPE_MISMATCH, message, "a sampler must come from a uniform")
    if made.is_basic:
        yield from _components(node, made, types)
        return
    wanted = list(made.struct.members.values()) if made.struct else []
    count, what = len(wanted), made.name
    if made.sizes:
        count = fold_integer(node.sizes[0], context.analysis) or len(types) or 1
        wanted, what = [made.element()] * len(types), f"{made.name}[{count}]"
    if len(types) != count:
        message = f"{what}() takes {count} value{'s' * (count != 1)}, and is given {len(types)}"
        help = f"give one for each {'element' if made.sizes else 'member'}"
        yield Finding(node, Code.TYPE_MISMATCH, message, help)
    for argument, given, type in zip(node.arguments, types, wanted, strict=True):
        if type and types_match(given, type) is False:
            yield context.mismatch(argument, type)


def _components(node: tree.Call, made: Type, types: list[Type]) -> Findings:
    """The arguments that make a scalar, a vector or a matrix."""
    total = sum(each.components for each in types)
    takes = f"{made.components} component{'s' * (not made.is_scalar)}"
    counts = f"{made}() takes {takes}, and is given {total}"
    filled = 0
    for argument, type in zip(node.arguments, types, strict=True):
        if not type.is_basic:
            message, help = (
                f"cannot make {article(made)} of {article(type)}",
                "pass numbers or bools",
            )
            yield Finding(argument.extent, Code.TYPE_MISMATCH, message, help)
        if made.is_matrix and type.is_matrix and len(types) > 1:
            message = "a matrix that is made from a matrix takes no other argument"
            yield Finding(argument.extent, Code.TYPE_MISMATCH, message, "pass its columns instead")
        if filled >= made.components:
            yield Finding(argument.extent, Code.TYPE_MISMATCH, counts, "remove this argument")
        filled += type.components
    is_conversion = total == 1 or (made.is_matrix and any(each.is_matrix for each in types))
    if total < made.components and not is_conversion:
        yield Finding(node, Code.TYPE_MISMATCH, counts, f"add {made.components - total} more")


def _arguments(node: tree.Call, callee: Symbol, context: CheckContext) -> Findings:
    is_builtin = not context.analysis.targets_of(node)
    for argument, parameter in zip(node.arguments, callee.parameters, strict=True):
        if context.type_of(argument) == VOID:
            yield Finding(
                argument.extent, Code.TYPE_MISMATCH, "this gives no value", "pass a value"
            )
        if not {"out", "inout"}.isdisjoint(parameter.qualifiers):
            for finding in assignable(argument, context):
                note = f"'{node.name}' writes to this argument"
                yield finding._replace(notes=(note,), help="pass a variable that may be changed")
        if is_builtin and "const" in parameter.qualifiers:
            yield from _texel_offset(argument, context)
        if is_builtin and "in" in parameter.qualifiers:
            yield from _interpolant(argument, context)


def _interpolant(node: tree.Expression, context: CheckContext) -> Findings:
    while isinstance(node, tree.Index):
        node = node.base
    symbol = context.symbol_of(node)
    if not (symbol and symbol.is_global and "in" in symbol.qualifiers):
        message = "only one of the shader's inputs can be interpolated"
        yield Finding(node.extent, Code.QUALIFIER, message, "pass the input itself")


def _texel_offset(node: tree.Expression, context: CheckContext) -> Findings:
    help = "add it to the coordinates instead"
    yield from context.not_constant(node, "a texel offset must be a constant", help)
    limits = (context.library.variables[f"gl_{end}ProgramTexelOffset"] for end in ("Min", "Max"))
    low, high = (each.value or 0 for each in limits)
    if not all(low <= each <= high for each in fold(node, context.analysis) or ()):
        message = f"a texel offset must be from {low} to {high}"
        yield Finding(node.extent, Code.WEBGL_LIMIT, message, help)


def _no_overload(
    node: tree.Call, types: list[Type], own: Sequence[Symbol], context: CheckContext
) -> Finding:
    name, library = node.name, context.library
    forms = library.functions.get(name, [])[:_MAX_FORMS]
    notes = [f"built-in: {form.replace('?', ' (optional)')}" for form in forms]
    if any("genType" in form for form in forms):
        notes.append("genType is float, vec2, vec3 or vec4")
    help = "pass the types of one of its forms; a constructor such as vec3() converts"
    edit = None
    as_floats = [FLOAT if each == INT else each for each in types]
    overloads = [*own, *library.overloads(name).values()]
    if any(_types(each.parameters) == as_floats for each in overloads):
        integers = [each for each in node.arguments if context.type_of(each) == INT]
        help = context.mismatch(integers[0], FLOAT).help or help
        edit = _joined([literal_edit(each, FLOAT) for each in integers], context.text)
    message = f"no overload of '{name}' takes ({', '.join(map(str, types))})"
    return Finding(node, Code.NO_OVERLOAD, message, help, name, (*notes,), edit, None, (*own,))


def _types(parameters: Iterable[Symbol]) -> list[Type | None]:
    return [each.type for each in parameters]


def _joined(edits: list[Edit | None], text: str) -> Edit | None:
    """One edit that makes all of these, if they all exist."""
    if not edits or None in edits:
        return None
    first, *others = filter(None, edits)
    for each in others:
        between = text[first.extent[1] : each.extent[0]]
        extent = first.extent[0], each.extent[1]
        first = Edit("write the ints as floats", extent, first.text + between + each.text)
    return first
