"""`switch` statements."""

from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.syntax import tree
from glslpack.validate.rules.declarations import (
    DeclarationRule,
    Finding,
    in_webgl_300,
    names_any,
)
from glslpack.validate.targets import Profile


@DeclarationRule(in_webgl_300, if_declaration=names_any("switch")).on_tree
def switch_labels(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    """A label of another type than the selector, or code before the first label."""
    for switch in tree.find(node, tree.Switch):
        wanted = analysis.type_of(switch.selector)
        for index, each in enumerate(switch.body.statements):
            if not isinstance(each, tree.Case):
                if index == 0:
                    message = "nothing may stand before a switch's first label"
                    yield Finding(each, Code.SWITCH, message, "move it above the switch")
            elif (
                each.value
                and wanted
                and (given := analysis.type_of(each.value)) not in (None, wanted)
            ):
                message = f"this label is {given}, but the switch is on {wanted}"
                yield Finding(each.value, Code.SWITCH, message, f"convert it with {wanted}()")
