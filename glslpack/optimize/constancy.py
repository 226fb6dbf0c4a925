"""Where it matters whether an expression is constant."""

from glslpack.optimize.editing import is_float
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.constants import constant_integer, is_constructor, prevents_constancy
from glslpack.semantics.precision import is_long_array
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.paths import Path, steps_up

# A compiler and a GPU agree on these functions for all arguments. Others differ in the last digits,
# and a browser's compiler folds an undefined result, such as smoothstep(1., 0., .5), to 0.
_ALWAYS_AGREED = frozenset("abs sign floor ceil fract min max step mix dot radians".split())


def may_fold(
    node: tree.Node, analysis: Analysis, assumed: tuple[tree.Node | Symbol, ...] = ()
) -> bool:
    """Whether a compiler may fold a node to a constant, if it can fold all that is `assumed`."""
    symbol = analysis.symbol_of(node) if type(node) is tree.Name else None
    if assumed and any(given is node or given is symbol for given in assumed):
        return True
    match node:
        case tree.Call() if is_long_array(node):
            return True
        case tree.Ternary():
            branches = (may_fold(arm, analysis, assumed) for arm in (node.then, node.otherwise))
            return may_fold(node.condition, analysis, assumed) and any(branches)
        case tree.Binary(operator="&&" | "||"):
            return may_fold(node.left, analysis, assumed)
        case tree.Binary(operator=","):
            return may_fold(node.right, analysis, assumed)
        case tree.Length() | tree.Opaque():
            return True
    operands = tree.children(node)
    return not prevents_constancy(node, analysis) and all(
        may_fold(operand, analysis, assumed) for operand in operands
    )


def changes_if_folded(path: Path, analysis: Analysis, value: tree.Expression | None = None) -> bool:
    """Whether the result, or its validity, depends on the path's last node being a constant."""
    last = path[-1]
    symbol = analysis.symbol_of(last) if isinstance(last, tree.Name) else None
    variable = (symbol,) if symbol else ()
    for parent, child in steps_up(path):
        if isinstance(parent, tree.Index) and child is parent.index:
            index = constant_integer(value, analysis) if value and child is last else None
            if not _is_within(analysis.type_of(parent.base), index):
                return True
        assumed = (child, *variable)
        if not (isinstance(parent, tree.Expression) and may_fold(parent, analysis, assumed)):
            return False
        if _may_fold_differently(parent, analysis):
            return True
    return False


def _may_fold_differently(node: tree.Node, analysis: Analysis) -> bool:
    """Whether a compiler may reject an operation on constants, or disagree with the GPU on it."""
    if isinstance(node, tree.Call):
        return not (node.name in _ALWAYS_AGREED or is_constructor(node, analysis))
    may_be_undefined = isinstance(node, tree.Binary) and node.operator in ("%", "<<", ">>", "/")
    return may_be_undefined and not is_float(analysis.type_of(node))


def _is_within(type: Type | None, index: int | None) -> bool:
    return type is not None and index is not None and 0 <= index < (type.length or 0)


def must_be_constant(path: Path, may_be_es_100: bool) -> bool:
    """Whether GLSL may require a constant at the end of a path from a top-level declaration."""
    for parent, child in steps_up(path):
        match parent:
            case tree.Case() | tree.TypeName() | tree.Opaque():
                return True
            case tree.Declarator() if child is not parent.value:
                return True
            case tree.Variables() if "const" in parent.qualifiers or parent is path[0]:
                return True
            case tree.Index() if child is parent.index:
                return True
            case tree.For() if may_be_es_100 and child is not parent.body:
                return True
            case tree.Call() if "Offset" in parent.name or "Gather" in parent.name:
                return True
            case tree.Call() if "Stream" in parent.name or any(child is s for s in parent.sizes):
                return True
    return False
