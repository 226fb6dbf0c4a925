"""Where it matters whether an expression is constant."""

from glslpack.semantics.constants import constant_integer, is_constant, is_constructor
from glslpack.syntax import tree
from glslpack.syntax.language import ES_100, Version
from glslpack.syntax.paths import Path, steps_up

# A compiler and a GPU agree on these for all arguments. Others differ in their last digits, and
# a browser's compiler makes 0 of what is undefined, such as smoothstep(1., 0., .5).
_ALWAYS_AGREED = frozenset("abs sign floor ceil fract min max step mix dot radians".split())


def may_fold(node: tree.Node, assumed: tuple[tree.Node | tree.Symbol, ...] = ()) -> bool:
    """Whether a compiler may work this out, if it can the `assumed` nodes and variables."""
    symbol = node.symbol if isinstance(node, tree.Name) else None
    if any(each is node or each is symbol for each in assumed):
        return True
    match node:
        case tree.Ternary():
            branches = (node.then, node.otherwise)
            return may_fold(node.condition, assumed) and any(may_fold(b, assumed) for b in branches)
        case tree.Binary(operator="&&" | "||"):
            return may_fold(node.left, assumed)
        case tree.Binary(operator=","):
            return may_fold(node.right, assumed)
        case tree.Call() if not is_constant(tree.Call(node.name, [], targets=node.targets)):
            return False
        case tree.Name() | tree.Length() | tree.Assign() | tree.Unary(operator="++" | "--"):
            return is_constant(node)
    return all(may_fold(child, assumed) for child in tree.children(node))


def changes_if_folded(path: Path, value: tree.Expression | None = None) -> bool:
    """Whether the result, or its validity, depends on the path's last node being a constant."""
    last = path[-1]
    variable = (last.symbol,) if isinstance(last, tree.Name) and last.symbol else ()
    for parent, child in steps_up(path):
        is_index = isinstance(parent, tree.Index) and child is parent.index
        if is_index and not (child is last and _is_within(parent, constant_integer(value))):
            return True
        if not (isinstance(parent, tree.Expression) and may_fold(parent, (child, *variable))):
            return False
        if isinstance(parent, tree.Call) and not is_constructor(parent):
            if parent.name not in _ALWAYS_AGREED:
                return True
        elif isinstance(parent, tree.Binary) and parent.operator in ("%", "<<", ">>", "/"):
            is_float = parent.type and parent.type.scalar == "float"
            if not is_float:
                return True
    return False


def _is_within(indexing: tree.Node, index: int | None) -> bool:
    type = indexing.base.type if isinstance(indexing, tree.Index) else None
    if type is None or index is None:
        return False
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
