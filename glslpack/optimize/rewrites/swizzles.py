"""Writes swizzles with one alphabet, joins them, and drops those that select everything."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import clone
from glslpack.optimize.rewrites.folding import number
from glslpack.semantics.types import SWIZZLE_SETS, Type, vector
from glslpack.syntax import tree

_AXES = SWIZZLE_SETS[0]
_TO_AXES = str.maketrans("".join(SWIZZLE_SETS), _AXES * len(SWIZZLE_SETS))


def as_swizzle(node: tree.Node) -> tree.Field | None:
    if isinstance(node, tree.Field) and node.base.type and node.base.type.is_vector:
        return node
    return None


def swizzle(base: tree.Expression, axes: str) -> tree.Expression:
    assert base.type and base.type.scalar
    if axes == _AXES[: base.type.rows]:
        return base
    return tree.Field(base, axes, type=vector(base.type.scalar, len(axes)))


def shorten_swizzle(node: tree.Expression, context: PassContext) -> tree.Expression | None:
    if isinstance(node, tree.Index) and node.index and node.base.type and node.base.type.is_vector:
        index = number(node.index)
        is_valid = index is not None and 0 <= index < node.base.type.rows
        return swizzle(node.base, _AXES[int(index or 0)]) if is_valid else None
    if not (field := as_swizzle(node)):
        return None
    axes = field.name.translate(_TO_AXES)
    if inner := as_swizzle(field.base):
        return swizzle(inner.base, "".join(inner.name[_AXES.index(axis)] for axis in axes))
    if picked := _picked(field.base, axes, node.type):
        return picked
    result = swizzle(field.base, axes)
    return result if result is field.base or axes != field.name else None


def _picked(base: tree.Expression, axes: str, type: Type | None) -> tree.Expression | None:
    """Make `vec3(1, 2, 3).zx` into `vec2(3, 1)`."""
    if not (isinstance(base, tree.Call) and base.type and type and base.name == base.type.name):
        return None
    given = base.arguments * base.type.rows if len(base.arguments) == 1 else base.arguments
    if any(number(each) is None for each in given) or len(set(axes)) < len(axes):
        return None
    return tree.Call(type.name, [clone(given[_AXES.index(axis)]) for axis in axes], type=type)
