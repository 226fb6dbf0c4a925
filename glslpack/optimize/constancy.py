"""Where it matters whether an expression is constant."""

from glslpack.optimize.editing import Path, steps_up
from glslpack.syntax import tree
from glslpack.syntax.constants import constant_integer, is_constant, is_constructor
from glslpack.syntax.language import ES_100, Version

# A compiler and a GPU agree on these for all arguments. Others differ in their last digits, and
# a browser's compiler makes 0 of what is undefined, such as smoothstep(1., 0., .5).
_ALWAYS_AGREED = frozenset("abs sign floor ceil fract min max step mix dot radians".split())


def changes_if_folded(path: Path, value: tree.Expression | None = None) -> bool:
    """Whether the result, or its validity, depends on the path's last node being a constant."""
    symbol = path[-1].symbol if isinstance(path[-1], tree.Name) else None
    also = frozenset([symbol] if symbol else [])
    for parent, child in steps_up(path):
        if isinstance(parent, tree.Index) and child is parent.index:
            return child is not path[-1] or not _is_within(parent.base, constant_integer(value))
        if not isinstance(parent, tree.Expression) or not _is_constant_with(parent, child, also):
            return False
        if isinstance(parent, tree.Call) and not is_constructor(parent):
            if parent.name not in _ALWAYS_AGREED:
                return True
        elif isinstance(parent, tree.Binary) and parent.operator in ("%", "<<", ">>", "/"):
            is_float = parent.type and parent.type.scalar == "float"
            if not is_float:
                return True
    return False


def _is_constant_with(parent: tree.Node, child: tree.Node, also: frozenset[tree.Symbol]) -> bool:
    if isinstance(parent, tree.Call):
        if not is_constant(tree.Call(parent.name, [], targets=parent.targets)):
            return False
    elif isinstance(parent, tree.Assign):
        return False
    return all(each is child or is_constant(each, also) for each in tree.children(parent))


def _is_within(base: tree.Expression, index: int | None) -> bool:
    if base.type is None or index is None:
        return False
    type = base.type
    length = type.sizes[0] if type.sizes else type.columns if type.is_matrix else type.rows
    return 0 <= index < (length or 0)


def must_be_constant(path: Path, version: Version) -> bool:
    """For a path that starts at a top-level declaration."""
    for parent, child in steps_up(path):
        match parent:
            case tree.Case() | tree.TypeName():
                return True
            case tree.Declarator() if child is not parent.value:
                return True
            case tree.Variables() if "const" in parent.qualifiers or parent is path[0]:
                return True
            case tree.Index() if child is parent.index:
                return True
            case tree.For() if version == ES_100 and child is not parent.body:
                return True
            case tree.Call() if "Offset" in parent.name or "Gather" in parent.name:
                return True
            case tree.Call() if "Stream" in parent.name or any(child is s for s in parent.sizes):
                return True
    return False
