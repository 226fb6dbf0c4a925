"""What glslang does not check in a batch, and what WebGL refuses beyond it."""

from collections.abc import Iterable

from glslpack.diagnostics import Diagnostic
from glslpack.syntax.parser import deep_recursion
from glslpack.validate.rules import (
    directives,
    endless,
    functions,
    indexing,
    limits,
    loops,
    mediump,
    names,
    operators,
    qualifiers,
    structs,
    switches,
)
from glslpack.validate.rules.context import Rule, RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, check_declarations

_RULES: tuple[Rule, ...] = (
    directives.wrong_version,
    functions.missing_main,
    functions.unfinished_declaration,
    functions.missing_body,
    functions.mutual_recursion,
)
_WEBGL_RULES: tuple[Rule, ...] = (
    directives.late_extension,
    directives.pragma_value,
    directives.invariant_fragment,
    names.reserved_name,
    names.reserved_word,
    names.long_name,
    loops.while_loop,
    endless.endless_by_global,
    structs.struct_in_parameter,
    qualifiers.both_outputs,
    qualifiers.unplaced_output,
    qualifiers.layout_word,
    limits.deep_calls,
)
DECLARATION_RULES = (
    functions.direct_recursion,
    names.number_suffix,
    names.reserved_member,
    names.redeclared_parameter,
    loops.loop_form,
    endless.endless_loop,
    indexing.variable_index,
    indexing.draw_buffer_index,
    operators.ternary_operand,
    operators.comma_operand,
    operators.stray_plus,
    structs.struct_nesting,
    structs.returned_sampler,
    qualifiers.misused_qualifier,
    qualifiers.boolean_varying,
    qualifiers.location_range,
    switches.switch_labels,
    limits.large_array,
    limits.large_struct,
    limits.deep_nesting,
    limits.many_parameters,
    mediump.integer_hash,
    mediump.sine_hash,
)


@deep_recursion()
def check_rules(
    context: RuleContext, declaration_rules: Iterable[DeclarationRule] = DECLARATION_RULES
) -> list[Diagnostic]:
    """The diagnostics of every rule that applies to the shader."""
    rules = _RULES + _WEBGL_RULES if context.profile.is_webgl else _RULES
    found = [diagnostic for rule in rules for diagnostic in rule(context)]
    return list(dict.fromkeys([*found, *check_declarations(context, declaration_rules)]))
