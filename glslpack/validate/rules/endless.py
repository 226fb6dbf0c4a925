"""Loops that can never end, which WebGL 2 refuses."""

import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.constants import constant_value
from glslpack.semantics.resolver import analyse
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import names_in
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl_300, names_any
from glslpack.validate.rules.loops import written
from glslpack.validate.targets import Profile

# The condition starts with the variable that the step changes, so it is not constant.
_COUNTING_HEADER = re.compile(
    r"for\s*\([^;]*;\s*(\w+)\b[^;]*;\s*(?:\1\s*(?:\+\+|--|[-+*/]=)|(?:\+\+|--)\1\b)"
)


def _has_uncounted_loop(declaration: Declaration) -> bool:
    names, text = declaration.names, declaration.text
    return "while" in names or (
        "for" in names and "for" in names_in(_COUNTING_HEADER.sub("", text))
    )


@DeclarationRule(in_webgl_300, names_any("for", "while"), _has_uncounted_loop).on_tree
def endless_loop(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    return _endless_loops(node, [node], analysis)


def endless_by_global(context: RuleContext) -> Iterator[Diagnostic]:
    """A loop on a global bool. Whether anything changes that lies outside the loop's function."""
    bools = context.items_with("bool") if context.profile.is_webgl_300 else []
    variables = (each.declaration for each in bools if not each.declaration.function)
    for name in (name for each in variables if "=" in each.text for name in each.defines):
        users = context.items_with(name)
        if loops := [item for item in users if _has_uncounted_loop(item.declaration)]:
            analysis = analyse(context.unit, users)
            trees = analysis.trees
            for item in filter(trees.__contains__, loops):
                for finding in _endless_loops(trees[item], [*trees.values()], analysis):
                    yield finding.diagnostic(item, context)


def _endless_loops(
    node: tree.Node, scope: Sequence[tree.Node], analysis: Analysis
) -> Iterator[Finding]:
    """The endless loops in `node`. Variables declared in `scope` can change only there."""
    changed = {analysis.symbol_of(name) for each in scope for name in written(each, analysis)}
    initial: dict[Symbol, Value | None] = {
        symbol: constant_value(each.value, analysis)
        for part in scope
        for each in tree.find(part, tree.Declarator)
        if (symbol := analysis.symbol_of(each)) and symbol not in changed
    }
    for loop in tree.walk(node):
        if not isinstance(loop, tree.For | tree.While) or _can_leave(loop.body):
            continue
        # Chromium sees through a variable only if it is the whole condition.
        test: tree.Node | None = loop.condition
        if isinstance(test, tree.Variables) and "const" in test.qualifiers:
            test = test.declarators[0].value or test
        known = initial if isinstance(test, tree.Name) else {}
        if test is None or constant_value(test, analysis, known):
            help = "give it a condition that can fail, a 'break' or a 'return'"
            yield Finding(test or loop, Code.ENDLESS_LOOP, "this loop can never end", help)


def _can_leave(node: tree.Node, by: tuple[str, ...] = ("break", "return")) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword in by
    if isinstance(node, tree.For | tree.While | tree.Do | tree.Switch):
        by = ("return",)
    return any(_can_leave(child, by) for child in tree.children(node))
