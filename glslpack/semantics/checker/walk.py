"""Runs the checks over one top-level declaration."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checker import (
    calls,
    declarations,
    expressions,
    functions,
    interface,
    names,
    operators,
    qualifiers,
    statements,
)
from glslpack.semantics.checker.binder import Binder
from glslpack.semantics.checker.context import CheckContext, Findings
from glslpack.semantics.checker.faults import Edit, Finding
from glslpack.semantics.library import Library
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import NestingError
from glslpack.syntax.recovery import Slip, recover
from glslpack.syntax.tokens import TOKEN, names_in

# The checks of each kind of node. The first that finds a fault ends them.
_CHECKS: dict[type[tree.Node], Sequence[Callable[[Any, CheckContext], Findings]]] = {
    tree.Name: [names.variable_name],
    tree.Literal: [expressions.integer_literal],
    tree.Unary: [operators.unary],
    tree.Binary: [operators.binary],
    tree.Assign: [operators.assignment],
    tree.Ternary: [operators.ternary],
    tree.Call: [calls.call],
    tree.Index: [expressions.index],
    tree.Field: [expressions.member],
    tree.Length: [expressions.length_method],
    tree.InitializerList: [declarations.initialiser_list],
    tree.TypeName: [names.type_name, declarations.struct, declarations.type_sizes],
    tree.Variables: [
        qualifiers.qualifiers,
        qualifiers.written_parameter,
        interface.layout,
        interface.input_or_output,
        declarations.variables,
    ],
    tree.Function: [
        qualifiers.qualifiers,
        functions.header,
        functions.redefined_builtin,
        functions.redeclaration,
        functions.missing_return,
    ],
    tree.InterfaceBlock: [interface.block, qualifiers.qualifiers, interface.layout],
    tree.Requalify: [interface.requalification, qualifiers.qualifiers, interface.layout],
    tree.DefaultPrecision: [declarations.default_precision],
    tree.Evaluate: [statements.stray_semicolon, statements.bare_block],
    tree.If: [statements.condition],
    tree.For: [statements.condition],
    tree.While: [statements.condition],
    tree.Do: [statements.condition],
    tree.Switch: [statements.switch],
    tree.Case: [statements.label],
    tree.Jump: [statements.jump],
}

# After one of these, what a variable was meant to be is unknown, so its uses are left alone.
_SPOIL_A_VARIABLE = (Code.QUALIFIER, Code.RESERVED_NAME)

Visible = frozenset[tuple[Symbol, ...]]
"""The earlier globals that a declaration names: each a symbol, or a function's overloads."""


class Verdict(NamedTuple):
    """What is wrong with a declaration, and what it leaves for those after it."""

    findings: Sequence[Finding]
    globals: Mapping[str, list[Symbol]]
    precisions: Mapping[str, str]
    places: Mapping[Symbol, Extent]
    doubtful: frozenset[str]
    """The names in code with syntax errors, which that code may have been meant to declare."""


@memo(maxsize=8192)
def judge(
    text: str, library: Library, visible: Visible, precisions: frozenset[tuple[str, str]]
) -> Verdict:
    """Check a declaration.

    The verdict is memoised, symbols and all, so the declarations that use those are memoised too.
    """
    binder = Binder(library)
    binder.globals.update({symbols[0].name: list(symbols) for symbols in visible})
    binder.precisions.update(precisions)
    try:
        nodes, slips = recover(text, binder.types_in(text))
    except NestingError as error:
        first = next(TOKEN.finditer(text)).span()
        finding = Finding(first, Code.WEBGL_LIMIT, str(error), "split it up, with variables")
        return Verdict([finding], {}, dict(precisions), {}, names_in(text))
    context = CheckContext(text, binder)
    findings: list[Finding] = []
    for node in nodes:
        binder.resolve(node)
        _visit(node, context, findings)
    if slips:
        findings = [*map(_syntax_error, slips), *(f for f in findings if _stands(f, slips))]
    places = {symbol: tree.focus(node) for symbol, node in binder.places.items()}
    doubtful = names_in(" ".join(text[slice(*each.damaged)] for each in slips))
    return Verdict(findings, binder.globals, binder.precisions, places, doubtful)


def _visit(node: tree.Node, context: CheckContext, findings: list[Finding]) -> None:
    """Check a node after those below it. A faulty expression loses its type, and is left alone."""
    is_sound = True
    if node.CHILDREN:
        context.parents.append(node)
        for child in tree.children(node):
            _visit(child, context, findings)
            is_sound = is_sound and context.type_of(child) is not None
        context.parents.pop()
    elif isinstance(node, tree.Name) and (symbol := context.symbol_of(node)):
        is_sound = symbol.type is not None and symbol not in context.binder.clashes
    for check in _CHECKS.get(type(node), ()):
        if finding := next(check(node, context), None):
            findings.append(finding)
            is_sound = False
            if isinstance(node, tree.Variables) and finding.code in _SPOIL_A_VARIABLE:
                for symbol in filter(None, map(context.symbol_of, node.declarators)):
                    symbol.type = None
            break
    if not is_sound and isinstance(node, tree.Expression):
        context.analysis.record(node)


def _syntax_error(slip: Slip) -> Finding:
    if slip.keyword:
        return Finding(
            slip.extent, Code.RESERVED_WORD, slip.message, "choose another name", slip.keyword
        )
    if slip.missing:
        edit = Edit(f"add '{slip.missing}'", (slip.extent[1],) * 2, slip.missing)
        return Finding(slip.extent, Code.SYNTAX, slip.message, edit.title, edit=edit)
    return Finding(slip.extent, Code.SYNTAX, slip.message, slip.help)


def _stands(finding: Finding, slips: Sequence[Slip]) -> bool:
    """Whether a finding is no mere result of a syntax error."""
    # What is said of a whole function or switch may rest on any statement in it.
    at = finding.at
    start, end = at.extent if isinstance(at, tree.Function | tree.Switch) else finding.extent
    return not any(
        start < last and first <= end for first, last in (s.damaged for s in slips) if first < last
    )
