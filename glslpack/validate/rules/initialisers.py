"""What may initialise a constant or a global variable in WebGL."""

from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.builtins import DERIVATIVES, is_builtin_function
from glslpack.semantics.constants import is_constant
from glslpack.semantics.resolver import types_match
from glslpack.syntax import tree
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile


def initialiser_faults(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for each in tree.find(node, tree.Declarator):
        symbol, value = each.symbol, each.value
        if not (symbol and value and (symbol.is_constant or symbol.is_global)):
            continue
        if symbol.is_constant:
            kind, help = "constant", "drop 'const'" + ", and set it in main()" * symbol.is_global
            culprit = _culprit(value, frozenset(), refuses_comma=profile.is_webgl_300)
        else:
            kind, help = "global", f"declare '{each.name}' without a value, and set it in main()"
            culprit = _culprit(value, _tolerated(value, profile), refuses_comma=False)
        if _is_undeclared(culprit):
            continue  # glslang says so.
        if culprit:
            named = f"'{culprit.name}'" if isinstance(culprit, tree.Name | tree.Call) else "this"
            message = f"the {kind} '{each.name}' needs a constant value, and {named} is not one"
            yield Finding(culprit.offset, Code.NOT_CONSTANT, message, help)
        elif types_match(symbol.type, value.type) is False:
            # glslang compares the types only of what it takes for constant.
            message = f"cannot convert {value.type} to {symbol.type}"
            yield Finding(
                each.offset, Code.TYPE_MISMATCH, message, f"convert it with {symbol.type}()"
            )


def _is_undeclared(node: tree.Node | None) -> bool:
    if isinstance(node, tree.Call):
        return not node.targets and not is_builtin_function(node.name)
    return isinstance(node, tree.Name) and not node.symbol and not node.name.startswith("gl_")


def _tolerated(value: tree.Expression, profile: Profile) -> frozenset[tree.Symbol]:
    """For old shaders' sake, browsers let ES 1.00 globals start from uniforms and other globals."""
    symbols = (name.symbol for name in tree.find(value, tree.Name) if profile.is_webgl_100)
    return frozenset(s for s in symbols if s and not {"varying", "attribute"} & {*s.qualifiers})


def _culprit(
    node: tree.Node, tolerated: frozenset[tree.Symbol], *, refuses_comma: bool
) -> tree.Node | None:
    """The innermost part of an expression that keeps it from being constant."""
    # An array's length is constant even if the array is not.
    for child in () if isinstance(node, tree.Length) else tree.children(node):
        if found := _culprit(child, tolerated, refuses_comma=refuses_comma):
            return found
    if refuses_comma and isinstance(node, tree.Binary) and node.operator == ",":
        return node
    return None if is_constant(node, tolerated) else node


@local_rule(
    lambda profile: profile.is_webgl,
    mentions(" ".join(DERIVATIVES), r"\bconst\b[^;{]*\b(dFd[xy]|fwidth)"),
)
def constant_derivative(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    """glslang takes the derivative of a constant for a constant."""
    return initialiser_faults(node, profile)
