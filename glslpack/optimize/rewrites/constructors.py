"""Shortens vector and matrix constructors, or drops them where a scalar does as well."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import size
from glslpack.optimize.rewrites.folding import literal, number
from glslpack.optimize.rewrites.swizzles import as_swizzle, swizzle
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import BOOL, FLOAT, INT, Type
from glslpack.syntax import tree

# For each built-in: the arguments that may together be scalars, and the one that gives the size.
_SCALAR_OVERLOADS = {
    "min": ((1,), 0), "max": ((1,), 0), "mod": ((1,), 0), "clamp": ((1, 2), 0),
    "mix": ((2,), 0), "step": ((0,), 1), "smoothstep": ((0, 1), 2),
}  # fmt: skip


def shorten_constructor(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    match node:
        case tree.Call() if type := _constructed(node, context):
            if len(node.arguments) == 1 and context.type_of(node.arguments[0]) == type:
                return node.arguments[0]
            arguments = _shorter_arguments(node, type, context)
            is_same = list(map(id, arguments)) == list(map(id, node.arguments))
            return None if is_same else context.replace(node, arguments=arguments)
        case tree.Binary(operator="+" | "-" | "*" | "/"):
            if _is_vector(node.left, context) and (right := _splat(node.right, context)):
                return context.replace(node, right=right)
            if _is_vector(node.right, context) and (left := _splat(node.left, context)):
                return context.replace(node, left=left)
        case tree.Assign() if node.operator != "=" and _is_vector(node.target, context):
            return (value := _splat(node.value, context)) and context.replace(node, value=value)
        case tree.Call() if node.name in _SCALAR_OVERLOADS and not context.targets_of(node):
            return _with_scalars(node, context)
    return None


def _constructed(node: tree.Call, context: PassContext) -> Type | None:
    """The scalar, vector or matrix type that a call constructs from arguments of such types."""
    type = context.type_of(node)
    if not (type and type.is_basic and builtin_type(node.name)) or context.targets_of(node):
        return None
    return type if all(t and t.is_basic for t in map(context.type_of, node.arguments)) else None


def _is_vector(node: tree.Expression, context: PassContext) -> bool:
    type = context.type_of(node)
    return type is not None and type.is_vector


def _components(arguments: list[tree.Expression], context: PassContext) -> int:
    return sum(type.components for type in map(context.type_of, arguments) if type)


def _splat(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    """The scalar that a constructor repeats: `s` in `vec3(s)`."""
    if not (isinstance(node, tree.Call) and len(node.arguments) == 1):
        return None
    if not ((type := _constructed(node, context)) and type.is_vector):
        return None
    argument = node.arguments[0]
    if context.type_of(argument) == type.element():
        return argument
    value = number(argument)
    return None if value is None else literal(value, type.element(), context)


def _with_scalars(call: tree.Call, context: PassContext) -> tree.Call | None:
    """Turns `min(v, vec3(s))` into `min(v, s)`."""
    positions, sizing = _SCALAR_OVERLOADS[call.name]
    scalars = {position: _splat(call.arguments[position], context) for position in positions}
    if not _is_vector(call.arguments[sizing], context) or not all(scalars.values()):
        return None
    if any(scalar and context.type_of(scalar) == BOOL for scalar in scalars.values()):
        return None
    arguments = [scalars.get(at) or argument for at, argument in enumerate(call.arguments)]
    return context.replace(call, arguments=arguments)


def _shorter_arguments(call: tree.Call, type: Type, context: PassContext) -> list[tree.Expression]:
    arguments: list[tree.Expression] = []
    for argument in call.arguments:
        for part in _flattened(argument, call, type, context):
            if arguments and (joined := _joined(arguments[-1], part, context)):
                arguments[-1] = joined
            else:
                arguments.append(_as_int(part, call, context))
    first = arguments[0]
    is_splat = len(arguments) == type.rows > 1 and all(other == first for other in arguments[1:])
    if type.is_vector and is_splat and context.effects(first).is_pure:
        return [first]
    # What is left over of the last argument is ignored.
    last = as_swizzle(arguments[-1], context)
    if last and "xyzw".startswith(last.name) and type.is_vector and len(arguments) > 1:
        arguments[-1] = last.base
    return arguments


def _flattened(
    argument: tree.Expression, outer: tree.Call, type: Type, context: PassContext
) -> list[tree.Expression]:
    """The arguments that can take the place of a constructor within `outer`, which makes `type`."""
    if not (isinstance(argument, tree.Call) and (made := _constructed(argument, context))):
        return [argument]
    inner = argument.arguments
    if made.is_matrix or any(t and t.is_matrix for t in map(context.type_of, inner)):
        return [argument]
    has_surplus = _components(outer.arguments, context) > max(type.components, 1)
    if made.scalar != type.scalar or has_surplus:
        return [argument]
    if _components(inner, context) == made.components:
        return inner
    is_short = len(inner) == 1 and isinstance(inner[0], tree.Literal)
    copies = made.rows
    if is_short and copies * (size(inner[0]) + 1) <= size(argument) + 1:
        return [context.replace(inner[0]) for _ in range(copies)]
    return [argument]


def _joined(
    left: tree.Expression, right: tree.Expression, context: PassContext
) -> tree.Expression | None:
    """Turns the arguments `v.x, v.y` into `v.xy`."""
    first, second = as_swizzle(left, context), as_swizzle(right, context)
    if not (first and second and first.base == second.base and len(first.name + second.name) <= 4):
        return None
    is_pure = context.effects(first).is_pure
    return swizzle(first.base, first.name + second.name, context) if is_pure else None


def _as_int(argument: tree.Expression, call: tree.Call, context: PassContext) -> tree.Expression:
    """Writes a whole float as an int, which the constructor converts back."""
    is_converted = context.type_of(argument) == FLOAT and call.name != "float"
    value = number(argument) if is_converted else None
    integer = None if value is None else literal(value, INT, context)
    return integer if integer and size(integer) < size(argument) else argument
