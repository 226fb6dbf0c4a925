"""What may initialise a constant or a global variable in WebGL."""

from collections.abc import Iterator, Set

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import DERIVATIVES, is_builtin_function
from glslpack.semantics.constants import is_constant
from glslpack.semantics.resolver import types_match
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl, names_any
from glslpack.validate.targets import Profile


def initialiser_faults(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for each in tree.find(node, tree.Declarator):
        symbol, value = analysis.symbol_of(each), each.value
        if not (symbol and value and (symbol.is_constant or symbol.is_global)):
            continue
        if symbol.is_constant:
            kind, help = "constant", "drop 'const'" + ", and set it in main()" * symbol.is_global
            culprit = _culprit(value, analysis, set(), refuses_comma=profile.is_webgl_300)
        else:
            kind, help = "global", f"declare '{each.name}' without a value, and set it in main()"
            tolerated = _tolerated(value, analysis) if profile.is_webgl_100 else set()
            culprit = _culprit(value, analysis, tolerated, refuses_comma=False)
        if culprit and _is_undeclared(culprit, analysis):
            continue  # glslang says so.
        if culprit:
            name = culprit.name if isinstance(culprit, tree.Name | tree.Call) else None
            named = f"'{name}'" if name else "this"
            message = f"the {kind} '{each.name}' needs a constant value, and {named} is not one"
            yield Finding(culprit, Code.NOT_CONSTANT, message, help, symbol=name)
        elif types_match(symbol.type, given := analysis.type_of(value)) is False:
            # glslang compares the types only of what it takes for constant.
            message = f"cannot convert {given} to {symbol.type}"
            yield Finding(each, Code.TYPE_MISMATCH, message, f"convert it with {symbol.type}()")


def _is_undeclared(node: tree.Node, analysis: Analysis) -> bool:
    if isinstance(node, tree.Call):
        return not analysis.targets_of(node) and not is_builtin_function(node.name)
    is_users = isinstance(node, tree.Name) and not node.name.startswith("gl_")
    return is_users and not analysis.symbol_of(node)


def _tolerated(value: tree.Expression, analysis: Analysis) -> set[Symbol]:
    """For old shaders' sake, browsers let ES 1.00 globals start from uniforms and other globals."""
    symbols = map(analysis.symbol_of, tree.find(value, tree.Name))
    return {each for each in symbols if each and not {"varying", "attribute"} & {*each.qualifiers}}


def _culprit(
    node: tree.Node, analysis: Analysis, tolerated: Set[Symbol], *, refuses_comma: bool
) -> tree.Node | None:
    """The innermost part of an expression that keeps it from being constant."""
    # An array's length is constant even if the array is not.
    for child in () if isinstance(node, tree.Length) else tree.children(node):
        if found := _culprit(child, analysis, tolerated, refuses_comma=refuses_comma):
            return found
    if refuses_comma and isinstance(node, tree.Binary) and node.operator == ",":
        return node
    return None if is_constant(node, analysis, tolerated) else node


def _has_constant_and_derivative(declaration: Declaration) -> bool:
    return "const" in declaration.names and not declaration.names.isdisjoint(DERIVATIVES)


@DeclarationRule(in_webgl, names_any(*DERIVATIVES), _has_constant_and_derivative).on_tree
def constant_derivative(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    """A constant made with a derivative, which glslang takes for constant."""
    for row in tree.find(node, tree.Variables):
        calls = tree.find(row, tree.Call) if "const" in row.qualifiers else ()
        if any(call.name in DERIVATIVES for call in calls):
            yield from initialiser_faults(row, analysis, profile)
