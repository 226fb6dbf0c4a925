"""What glslang does not check in a batch, and what WebGL refuses beyond it.

A rule looks at names and text first, and parses only the declarations that could break it.
"""

from glslpack.diagnostics import Diagnostic
from glslpack.validate.rules import (
    directives,
    endless,
    functions,
    indexing,
    initialisers,
    layout,
    limits,
    literals,
    loops,
    mediump,
    names,
    operators,
    qualifiers,
    structs,
    switches,
)
from glslpack.validate.rules.context import Rule, RuleContext
from glslpack.validate.rules.local import check_declarations

_RULES: tuple[Rule, ...] = (
    directives.wrong_version,
    functions.missing_main,
    functions.missing_body,
    functions.mutual_recursion,
)
_WEBGL_RULES: tuple[Rule, ...] = (
    directives.late_extension,
    directives.pragma_value,
    directives.invariant_fragment,
    names.reserved_prefix,
    names.double_underscore,
    names.reserved_word,
    names.long_name,
    names.hidden_builtin,
    literals.number_suffix,
    loops.while_loop,
    endless.endless_by_global,
    structs.struct_in_parameter,
    layout.both_outputs,
    layout.unplaced_output,
    layout.layout_word,
    qualifiers.misused_qualifier,
    limits.deep_nesting,
    limits.deep_calls,
)
# Each of these says for itself where it applies.
_LOCAL_RULES = (
    functions.direct_recursion,
    names.reserved_member,
    names.redeclared_parameter,
    loops.loop_header,
    loops.loop_index_written,
    endless.endless_loop,
    indexing.variable_index,
    indexing.draw_buffer_index,
    operators.ternary_operand,
    operators.comma_operand,
    operators.stray_plus,
    structs.struct_nesting,
    structs.returned_sampler,
    qualifiers.boolean_varying,
    switches.case_type,
    switches.before_first_case,
    initialisers.constant_derivative,
    layout.location_range,
    limits.large_variable,
    limits.many_parameters,
    mediump.integer_hash,
    mediump.sine_hash,
)


def check_rules(subject: RuleContext) -> list[Diagnostic]:
    rules = _RULES + _WEBGL_RULES if subject.profile.is_webgl else _RULES
    found = [diagnostic for rule in rules for diagnostic in rule(subject)]
    return [*found, *check_declarations(subject, _LOCAL_RULES)]
