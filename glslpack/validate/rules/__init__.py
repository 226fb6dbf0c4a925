"""What glslang does not check in a batch. Each rule is a function from a subject to diagnostics.

A rule looks at a declaration's names and text first, and parses only those that could break it.
"""

from glslpack.diagnostics import Diagnostic
from glslpack.validate.rules import functions
from glslpack.validate.rules.subject import Rule, Subject

_RULES: tuple[Rule, ...] = (
    functions.missing_main,
    functions.missing_body,
    functions.recursion,
)


def check_rules(subject: Subject) -> list[Diagnostic]:
    return [diagnostic for rule in _RULES for diagnostic in rule(subject)]
