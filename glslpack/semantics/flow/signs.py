"""Signs: which expressions of a function are known not to be negative."""

import math

from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import function_kind
from glslpack.semantics.constants import constant_value, is_constructor
from glslpack.semantics.effects import writes_by_variable
from glslpack.syntax import tree
from glslpack.syntax.tokens import word_set

_NEVER_NEGATIVE = word_set(
    "abs length distance exp exp2 pow sqrt inversesqrt fract step smoothstep acos fwidth"
)
_AT_MOST_ONE = ("fract", "step", "smoothstep", "sin", "cos")
# For other functions, the arguments that decide: the result is not negative if none of them is.
_DECIDING = {
    **dict.fromkeys(("floor", "ceil", "round", "trunc", "sign", "normalize"), (0,)),
    **dict.fromkeys(("min", "mix", "dot"), (0, 1)),
    **dict.fromkeys(("clamp", "mod"), (1,)),
}


class SignAnalysis:
    """The signs in one function. A local is non-negative if all values assigned to it are."""

    def __init__(self, root: tree.Node, analysis: Analysis) -> None:
        self._analysis = analysis
        writes = writes_by_variable(root, analysis)
        self._non_negative = {s for s in writes if s.kind == "variable" and not s.is_global}
        while wrong := {s for s in self._non_negative if any(map(self.may_be_negative, writes[s]))}:
            self._non_negative -= wrong

    def may_be_negative(self, node: tree.Node) -> bool:
        """False only if all of an expression's components are known to be zero or more."""
        type = self._analysis.type_of(node)
        if type and type.scalar in ("uint", "bool"):
            return False
        match node:
            case tree.Name() if self._analysis.symbol_of(node) in self._non_negative:
                return False
            case tree.Name(name="gl_FragCoord" | "gl_PointCoord"):
                return False
            case tree.Field() | tree.Index():
                return self.may_be_negative(node.base)
            case tree.Ternary():
                return self.may_be_negative(node.then) or self.may_be_negative(node.otherwise)
            case tree.Assign("=", _, given) | tree.Declarator(value=tree.Expression() as given):
                return self.may_be_negative(given)
            case tree.Binary(operator="*") if node.left == node.right:
                return False
            case tree.Binary() | tree.Assign() if node.operator[0] in "+*/":
                return any(map(self.may_be_negative, tree.children(node)))
            case tree.Binary(operator="-"):
                left = constant_value(node.left, self._analysis)
                return not left or min(left) < self._upper_bound(node.right)
            case tree.Unary(operator="++" | "+"):
                return self.may_be_negative(node.operand)
            case tree.Call() if not self._analysis.targets_of(node):
                return self._call(node)
        value = constant_value(node, self._analysis) if type and type.is_basic else None
        return not value or min(value) < 0

    def _upper_bound(self, node: tree.Node) -> float:
        """A number that an expression never exceeds, as 1 for `clamp(x, 0., 1.)`."""
        name = node.name if isinstance(node, tree.Call) else ""
        limits = (
            tree.children(node)[2 if name == "clamp" else 0 :]
            if name in ("min", "clamp")
            else [node]
        )
        values = filter(None, (constant_value(limit, self._analysis) for limit in limits))
        return min(map(max, values), default=1 if name in _AT_MOST_ONE else math.inf)

    def _call(self, node: tree.Call) -> bool:
        """Whether a call of a constructor or a built-in function may be negative."""
        name, arguments = node.name, node.arguments
        # Textures usually hold colours, which are not negative.
        if name in _NEVER_NEGATIVE or function_kind(name) == "lookup":
            return False
        if name == "dot" and arguments[0] == arguments[-1]:
            return False
        if name == "max":
            return all(map(self.may_be_negative, arguments))
        if is_constructor(node, self._analysis):
            return any(map(self.may_be_negative, arguments))
        deciding = (arguments[at] for at in _DECIDING.get(name, ()))
        return name not in _DECIDING or any(map(self.may_be_negative, deciding))
