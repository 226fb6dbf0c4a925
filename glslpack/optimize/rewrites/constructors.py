"""Shortens vector and matrix constructors, or drops them where a scalar does as well."""

from dataclasses import replace
from typing import TypeGuard

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import size
from glslpack.optimize.rewrites.folding import literal, number
from glslpack.optimize.rewrites.swizzles import as_swizzle, swizzle
from glslpack.semantics.types import FLOAT, INT, builtin_type
from glslpack.syntax import tree

# For each built-in: the arguments that may together be scalars, and the one that gives the size.
_SCALAR_OVERLOADS = {
    "min": ((1,), 0), "max": ((1,), 0), "mod": ((1,), 0), "clamp": ((1, 2), 0),
    "mix": ((2,), 0), "step": ((0,), 1), "smoothstep": ((0, 1), 2),
}  # fmt: skip


def shorten_constructor(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    if _is_constructor(node):
        if len(node.arguments) == 1 and node.arguments[0].type == node.type:
            return node.arguments[0]
        arguments = _shorter_arguments(node, context)
        is_same = list(map(id, arguments)) == list(map(id, node.arguments))
        return None if is_same else replace(node, arguments=arguments)
    if isinstance(node, tree.Binary) and node.operator in "+-*/":
        if _is_vector(node.left) and (right := _splat(node.right)):
            return replace(node, right=right)
        if _is_vector(node.right) and (left := _splat(node.left)):
            return replace(node, left=left)
    elif isinstance(node, tree.Assign) and node.operator != "=" and _is_vector(node.target):
        return (value := _splat(node.value)) and replace(node, value=value)
    elif isinstance(node, tree.Call) and not node.targets and node.name in _SCALAR_OVERLOADS:
        return _with_scalars(node)
    return None


def _is_constructor(node: tree.Node) -> TypeGuard[tree.Call]:
    """Of a scalar, a vector or a matrix, from arguments whose types are all known."""
    if not (isinstance(node, tree.Call) and node.type and node.type.is_basic and not node.targets):
        return False
    is_named_for_type = builtin_type(node.name) is not None
    return is_named_for_type and all(each.type and each.type.is_basic for each in node.arguments)


def _is_vector(node: tree.Expression) -> bool:
    return node.type is not None and node.type.is_vector


def _components(arguments: list[tree.Expression]) -> int:
    return sum(each.type.components for each in arguments if each.type)


def _splat(node: tree.Expression) -> tree.Expression | None:
    """The `s` of `vec3(s)`."""
    if not (_is_constructor(node) and node.type and _is_vector(node) and len(node.arguments) == 1):
        return None
    argument = node.arguments[0]
    if argument.type == node.type.element():
        return argument
    value = number(argument)
    return None if value is None else literal(value, node.type.element())


def _with_scalars(call: tree.Call) -> tree.Call | None:
    positions, sizing = _SCALAR_OVERLOADS[call.name]
    scalars = {position: _splat(call.arguments[position]) for position in positions}
    if not _is_vector(call.arguments[sizing]) or not all(scalars.values()):
        return None
    if any(each and each.type and each.type.scalar == "bool" for each in scalars.values()):
        return None
    return replace(call, arguments=[scalars.get(i) or a for i, a in enumerate(call.arguments)])


def _shorter_arguments(call: tree.Call, context: PassContext) -> list[tree.Expression]:
    type = call.type
    assert type is not None
    arguments: list[tree.Expression] = []
    for argument in call.arguments:
        for each in _flattened(argument, call):
            joined = _joined(arguments[-1], each, context) if arguments else None
            arguments[len(arguments) - bool(joined) :] = [joined or _as_int(each, call)]
    first = arguments[0]
    is_uniform = len(arguments) == type.rows > 1 and all(each == first for each in arguments[1:])
    if type.is_vector and is_uniform and context.effects(first).is_pure:
        return [first]
    # What is left over of the last argument is ignored.
    last = as_swizzle(arguments[-1])
    if last and "xyzw".startswith(last.name) and type.is_vector and len(arguments) > 1:
        arguments[-1] = last.base
    return arguments


def _flattened(argument: tree.Expression, outer: tree.Call) -> list[tree.Expression]:
    if not (_is_constructor(argument) and argument.type and outer.type):
        return [argument]
    inner = argument.arguments
    if argument.type.is_matrix or any(each.type and each.type.is_matrix for each in inner):
        return [argument]
    if argument.type.scalar != outer.type.scalar or _components(outer.arguments) > max(
        outer.type.components, 1
    ):
        return [argument]
    if _components(inner) == argument.type.components:
        return inner
    is_short = len(inner) == 1 and isinstance(inner[0], tree.Literal)
    copies = argument.type.rows
    if is_short and copies * (size(inner[0]) + 1) <= size(argument) + 1:
        return [replace(inner[0]) for _ in range(copies)]
    return [argument]


def _joined(
    left: tree.Expression, right: tree.Expression, context: PassContext
) -> tree.Expression | None:
    first, second = as_swizzle(left), as_swizzle(right)
    if not (first and second and first.base == second.base and len(first.name + second.name) <= 4):
        return None
    return swizzle(first.base, first.name + second.name) if context.effects(first).is_pure else None


def _as_int(argument: tree.Expression, call: tree.Call) -> tree.Expression:
    """The constructor converts it back."""
    value = number(argument) if argument.type == FLOAT and call.name != "float" else None
    integer = None if value is None else literal(value, INT)
    return integer if integer and size(integer) < size(argument) else argument
