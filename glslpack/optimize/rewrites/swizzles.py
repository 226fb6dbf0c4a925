"""Writes swizzles with one alphabet, joins them, and drops those that select everything."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.rewrites.folding import number
from glslpack.semantics.types import SWIZZLE_SETS, Type, vector
from glslpack.syntax import tree

_AXES = SWIZZLE_SETS[0]
_TO_AXES = str.maketrans("".join(SWIZZLE_SETS), _AXES * len(SWIZZLE_SETS))


def as_swizzle(node: tree.Node, context: PassContext) -> tree.Field | None:
    """The node, if it selects components of a vector."""
    return node if isinstance(node, tree.Field) and _vector_size(node.base, context) else None


def _vector_size(node: tree.Expression, context: PassContext) -> int:
    """The size of a vector whose swizzles may be rewritten; otherwise 0."""
    type = context.type_of(node)
    return type.rows if type and type.is_vector and context.may_spell_swizzles else 0


def swizzle(base: tree.Expression, axes: str, context: PassContext) -> tree.Expression:
    """The expression `base.axes`, or just `base` if that selects all of it."""
    type = context.type_of(base)
    assert type and type.scalar
    if axes == _AXES[: type.rows]:
        return base
    return context.typed(tree.Field(base, axes), vector(type.scalar, len(axes)))


def shorten_swizzle(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    if isinstance(node, tree.Index) and node.index and (size := _vector_size(node.base, context)):
        index = number(node.index)
        is_valid = index is not None and 0 <= index < size
        return swizzle(node.base, _AXES[int(index or 0)], context) if is_valid else None
    if not (field := as_swizzle(node, context)):
        return None
    axes = field.name.translate(_TO_AXES)
    if inner := as_swizzle(field.base, context):
        return swizzle(inner.base, "".join(inner.name[_AXES.index(axis)] for axis in axes), context)
    if picked := _picked(field.base, axes, context.type_of(node), context):
        return picked
    result = swizzle(field.base, axes, context)
    return result if result is field.base or axes != field.name else None


def _picked(
    base: tree.Expression, axes: str, type: Type | None, context: PassContext
) -> tree.Expression | None:
    """Turns `vec3(1, 2, 3).zx` into `vec2(3, 1)`."""
    whole = context.type_of(base)
    if not (isinstance(base, tree.Call) and whole and type and base.name == whole.name):
        return None
    if type.name in context.macro_names:
        return None
    given = base.arguments * whole.rows if len(base.arguments) == 1 else base.arguments
    if any(number(argument) is None for argument in given) or len(set(axes)) < len(axes):
        return None
    arguments = [context.clone(given[_AXES.index(axis)]) for axis in axes]
    return context.typed(tree.Call(type.name, arguments), type)
