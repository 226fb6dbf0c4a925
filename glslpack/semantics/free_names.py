"""The names that a resolved declaration uses but nothing has declared."""

from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.types import builtin_type
from glslpack.syntax import tree
from glslpack.syntax.language import Version


def free_names(root: tree.Node, version: Version, analysis: Analysis) -> set[str]:
    """The undeclared names under `root`, with each function of which no overload so far fits."""
    names = set()
    for node in tree.walk(root):
        if isinstance(node, tree.Call):
            if not analysis.targets_of(node) and not version_has_function(version, node.name):
                names.add(node.name)
        elif isinstance(node, tree.Name | tree.TypeName) and analysis.symbol_of(node) is None:
            names.add(node.name)
    return {name for name in names if not (builtin_type(name) or name.startswith("gl_"))}
