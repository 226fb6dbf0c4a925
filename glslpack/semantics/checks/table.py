"""The tables of all checks and lints."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from glslpack.diagnostics import Code
from glslpack.semantics.checks import (
    bindings,
    call_graph,
    calls,
    declarations,
    directives,
    es100,
    expressions,
    functions,
    interface,
    limits,
    loops,
    mediump,
    names,
    operators,
    outputs,
    qualifiers,
    statements,
)
from glslpack.semantics.checks.triggers import Trigger, TriggerSet
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault

CheckFunction = Callable[..., Iterable[Fault[Any]]]


class Check(NamedTuple):
    """A function that yields the faults of one kind of node, of a whole item or of a whole unit."""

    run: CheckFunction
    triggers: Sequence[Trigger] = ()
    """What code must have for the check to find a fault that glslang misses; empty if none can."""
    where: str = "webgl"
    """The profiles that it applies to, as a condition of library.toml."""


class Lint(NamedTuple):
    """A check of valid code. It yields warnings, and runs only if its code is asked for."""

    code: Code
    run: CheckFunction
    where: str = "all"


_ODD_QUALIFIERS = [Trigger("<unusual-qualifiers>")]
_HAS_LIMIT = Trigger("", "*gl_Max*")
_HAS_SAMPLER_STRUCT = Trigger("", "struct *sampler*")
_SELF_CALL = Trigger("<self-call>")
# `<self-call>` takes these for constructors, but in the oldest versions they may be functions.
_OWN_UNSIGNED = Trigger("uint|uvec2|uvec3|uvec4")
_AGGREGATE = "[|struct|gl_DepthRange|<block>|<void-function>"
_RARE_TYPES = (
    "samplerExternalOES|sampler3D|samplerShadow|samplerCubeShadow|sampler2DRectShadow"
    "|*DShadow*|*ArrayShadow*"
)
_NARROW = "lowp|mediump"
_ON_PHONES = "es webgl|gles|vulkan"

# A node's checks run in this order, and the first that finds a fault ends them.
CHECKS: Mapping[type, Sequence[Check]] = {
    tree.Name: [
        Check(names.variable_name, [Trigger(_RARE_TYPES)], "webgl 100"),
        Check(
            names.variable_name, [Trigger(f"{_RARE_TYPES} <not-sampler-precision>")], "webgl 300"
        ),
    ],
    tree.Literal: [
        Check(expressions.number_suffix, [Trigger("<number-suffix>")]),
        Check(es100.unsigned_literal, where="webgl 100"),
        Check(expressions.integer_literal),
    ],
    tree.Unary: [
        Check(operators.stray_plus, [Trigger("+ <unary-plus>")]),
        Check(es100.integer_operator, where="webgl 100"),
        Check(operators.unary),
        Check(loops.changed_index, where="webgl 100"),
    ],
    tree.Binary: [
        Check(es100.integer_operator, where="webgl 100"),
        Check(es100.whole_array, where="webgl 100"),
        Check(operators.comma_operand, [Trigger(", <comma-operator>", _AGGREGATE)], "webgl webgl2"),
        Check(operators.binary, [Trigger(", <comma-operator>", "[|<block>")]),
    ],
    tree.Assign: [
        Check(operators.assignment_target),
        Check(es100.integer_operator, where="webgl 100"),
        Check(es100.whole_array, where="webgl 100"),
        Check(operators.assignment),
        Check(loops.changed_index, where="webgl 100"),
    ],
    tree.Ternary: [
        Check(operators.ternary_operand, [Trigger("?", _AGGREGATE)]),
        Check(operators.ternary),
    ],
    tree.Call: [
        Check(calls.call),
        Check(loops.changed_index, [Trigger("for", "out|inout")], "webgl 100"),
    ],
    tree.Index: [
        Check(loops.variable_index, [Trigger("[ <computed-index>")], "webgl 100"),
        Check(outputs.draw_buffer_index, [Trigger("gl_FragData")], "webgl 100"),
        Check(expressions.index, [_HAS_LIMIT]),
    ],
    tree.Field: [Check(expressions.member, [Trigger("length <bare-length>"), _HAS_SAMPLER_STRUCT])],
    tree.Length: [Check(es100.length_method, where="webgl 100"), Check(expressions.length_method)],
    tree.InitializerList: [Check(declarations.initializer_list)],
    tree.TypeName: [
        Check(names.type_name),
        Check(declarations.struct, [Trigger("struct (")]),
        Check(limits.struct_nesting, [Trigger("<variable> {", "struct")]),
        Check(declarations.type_sizes),
    ],
    tree.Declarator: [
        Check(limits.large_variable, [Trigger("[ <large-array>"), Trigger("[ <array>", "struct")]),
    ],
    tree.Variables: [
        Check(qualifiers.qualifiers, _ODD_QUALIFIERS),
        Check(qualifiers.written_parameter),
        Check(interface.layout),
        Check(outputs.blend_index, where="webgl 300 GL_EXT_blend_func_extended"),
        Check(interface.input_or_output, [Trigger("in|out <variable>", "struct")]),
        Check(outputs.location_range, [Trigger("in|out [ <variable>")], "webgl 300"),
        Check(names.hidden_parameter, [Trigger("<hidden-parameter>")], "webgl 100"),
        Check(declarations.variables, [Trigger("const dFdx|dFdy|fwidth")]),
    ],
    tree.Function: [
        Check(qualifiers.qualifiers),
        Check(functions.header),
        Check(functions.redefined_builtin),
        Check(functions.redeclaration),
        Check(functions.missing_return),
        Check(limits.many_parameters),
    ],
    tree.InterfaceBlock: [
        Check(es100.uniform_block, where="webgl 100"),
        Check(interface.block),
        Check(qualifiers.qualifiers),
        Check(interface.layout),
    ],
    tree.Requalify: [
        Check(interface.requalification),
        Check(qualifiers.qualifiers),
        Check(interface.layout),
    ],
    tree.DefaultPrecision: [Check(declarations.default_precision)],
    tree.Evaluate: [
        Check(statements.stray_semicolon),
        Check(statements.bare_block, [Trigger("<function> <bare-name>", "<block>")]),
    ],
    tree.Block: [],
    tree.If: [Check(statements.condition)],
    tree.For: [
        Check(loops.loop_form, [Trigger("for <irregular-loop>")], "webgl 100"),
        Check(statements.condition),
    ],
    tree.While: [
        Check(loops.while_loop, [Trigger("while")], "webgl 100"),
        Check(statements.condition),
    ],
    tree.Do: [
        Check(loops.while_loop, where="webgl 100"),
        Check(statements.condition, [Trigger("do")]),
    ],
    tree.Switch: [
        Check(es100.switch, where="webgl 100"),
        Check(statements.switch, [Trigger("switch")]),
    ],
    tree.Case: [Check(statements.label)],
    tree.Jump: [Check(statements.jump)],
    # These checks get each top-level node, and all of their faults are reported.
    ResolvedItem: [
        Check(call_graph.direct_recursion, [_SELF_CALL], "300+|130+"),
        Check(call_graph.direct_recursion, [_SELF_CALL, _OWN_UNSIGNED], "100|110|120"),
        Check(loops.endless_loop, [Trigger("for|while <uncounted-loop>")], "webgl 300"),
        Check(limits.deep_nesting, [Trigger("<deep>")]),
        Check(
            mediump.integer_hash,
            [Trigger("<<|>>", _NARROW), Trigger("*|^", _NARROW, "<<|>>|<wide-integer>")],
            f"300+ frag {_ON_PHONES}",
        ),
        Check(mediump.sine_hash, [Trigger("fract sin|cos", f"{_NARROW} float|*vec*")], _ON_PHONES),
    ],
    # These checks always run, and parse only what they need.
    ResolvedUnit: [
        Check(directives.preprocessor_faults),
        Check(directives.bad_macro_calls),
        Check(directives.each_directive),
        Check(directives.redefined_macros),
        Check(directives.late_extension, where="webgl webgl2"),
        Check(directives.invariant_fragment, where="webgl 300 frag"),
        Check(names.reserved_names),
        Check(names.long_names),
        Check(outputs.both_outputs),
        Check(outputs.missing_locations, where="webgl 300 frag"),
        Check(outputs.shared_locations, where="webgl 300"),
        Check(loops.endless_by_global, where="webgl 300"),
        Check(limits.large_structs),
        Check(bindings.shared_bindings, where="vulkan"),
        Check(call_graph.missing_body, where="all"),
        Check(call_graph.mutual_recursion, where="all"),
        Check(call_graph.deep_calls),
    ],
}


def _lints() -> Mapping[type, Sequence[Lint]]:
    """The lints, by the type of their input. They are imported late: a plain build loads none."""
    from glslpack.semantics.checks.lints import (
        control,
        device_limits,
        divergence,
        domains,
        naming,
        suspicious,
        unwritten,
    )
    from glslpack.semantics.checks.lints.context import LintedShader

    return {
        tree.Call: [
            Lint(Code.REVERSED_BOUNDS, domains.reversed_bounds),
            Lint(Code.OUT_OF_DOMAIN, domains.builtin_arguments),
            Lint(Code.NEGATIVE_BASE, domains.negative_base),
        ],
        tree.Binary: [
            Lint(Code.OUT_OF_DOMAIN, domains.right_operand),
            Lint(Code.INTEGER_DIVISION, suspicious.integer_division),
        ],
        tree.Assign: [Lint(Code.OUT_OF_DOMAIN, domains.right_operand)],
        tree.Evaluate: [Lint(Code.NO_EFFECT, suspicious.useless_statement)],
        tree.If: [Lint(Code.NO_EFFECT, suspicious.empty_branch)],
        tree.Block: [Lint(Code.UNREACHABLE, control.unreachable)],
        tree.Function: [Lint(Code.MISSING_RETURN, control.missing_return)],
        LintedShader: [
            Lint(Code.UNINITIALIZED, unwritten.uninitialized),
            Lint(Code.UNWRITTEN_OUTPUT, unwritten.results),
            Lint(Code.UNWRITTEN_OUTPUT, unwritten.position, "vert|tese|geom"),
            Lint(Code.UNWRITTEN_OUTPUT, unwritten.varyings, "vert|tesc|tese|geom|mesh"),
            Lint(Code.UNWRITTEN_OUTPUT, unwritten.colors, "frag"),
            Lint(Code.DIVERGENT_DERIVATIVE, divergence.derivatives, "frag"),
            Lint(Code.DIVERGENT_TEXTURE, divergence.lookups, "frag"),
            Lint(Code.NO_EFFECT, suspicious.dropped_results),
            Lint(Code.DEVICE_LIMIT, device_limits.exceeded),
            Lint(Code.UNUSED, naming.unused_locals),
            Lint(Code.UNUSED, naming.unused_globals),
            Lint(Code.UNUSED, naming.unused_macros),
            Lint(Code.SHADOWING, naming.shadowing),
        ],
    }


@functools.lru_cache(maxsize=64)
def lints_for(profile: Profile, codes: frozenset[str]) -> Mapping[type, Sequence[Lint]]:
    """The lints with these codes that apply to a profile."""
    return {
        kind: [lint for lint in lints if lint.code in codes and profile.meets(lint.where)]
        for kind, lints in _lints().items()
    }


@functools.lru_cache(maxsize=64)
def checks_for(profile: Profile) -> Mapping[type, Sequence[CheckFunction]]:
    """The functions of the checks that apply to a profile."""
    return {
        kind: [c.run for c in checks if profile.meets(c.where)] for kind, checks in CHECKS.items()
    }


@functools.lru_cache(maxsize=64)
def triggers_for(profile: Profile) -> TriggerSet:
    """The triggers of the checks that apply to a profile."""
    checks = (check for checks in CHECKS.values() for check in checks if profile.meets(check.where))
    return TriggerSet(trigger for check in checks for trigger in check.triggers)
