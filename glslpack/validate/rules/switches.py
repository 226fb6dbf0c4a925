"""`switch` statements."""

from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.syntax import tree
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile


@local_rule(lambda profile: profile.is_webgl_300, mentions("switch"))
def case_type(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for switch in tree.find(node, tree.Switch):
        wanted = switch.selector.type
        for label in switch.body.statements:
            value = label.value if isinstance(label, tree.Case) else None
            if value and value.type and wanted and value.type != wanted:
                message = f"this label is {value.type}, but the switch is on {wanted}"
                yield Finding(value.offset, Code.SWITCH, message, f"convert it with {wanted}()")


@local_rule(lambda profile: profile.is_webgl_300, mentions("switch"))
def before_first_case(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for switch in tree.find(node, tree.Switch):
        for first in switch.body.statements[:1]:
            if not isinstance(first, tree.Case):
                message = "nothing may stand before a switch's first label"
                offset = first.offset or switch.offset
                yield Finding(offset, Code.SWITCH, message, "move it above the switch")


def empty_last_case(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for switch in tree.find(node, tree.Switch):
        if switch.body.statements and isinstance(switch.body.statements[-1], tree.Case):
            message = "the last label of this switch has no statement"
            yield Finding(switch.offset, Code.SWITCH, message, "add 'break;' after it")
