"""The operands that WebGL refuses for `?:` and for the comma operator."""

import re
from collections.abc import Iterator, Sequence

from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.types import VOID
from glslpack.validate.rules.local import Finding, local_rule
from glslpack.validate.targets import Profile

_STATEMENT_WORD = r"(?:return|else|do|if|for|while|switch|case)\b"
# An opening parenthesis takes with it the name that it calls, if there is one.
_MARK = re.compile(rf"(?P<call>(?:\b(?!{_STATEMENT_WORD})\w++|\])\s*+\()|[][(),;{{}}]")
_DECLARATION = re.compile(rf"\s*+(?!{_STATEMENT_WORD})\w++\s*+(?:\[[^]]*\]\s*)?[A-Za-z_]")
_AGGREGATE = re.compile(r"struct\b|gl_DepthRange|\[|\buniform\s+\w+\s*\{")


def _may_meet_aggregate_or_void(declaration: Declaration, context: Sequence[str]) -> bool:
    return _AGGREGATE.search(declaration.text) is not None or any(
        _AGGREGATE.search(text) or "void" in text.partition("(")[0] for text in context
    )


def _describe(operand: tree.Expression) -> str | None:
    if operand == tree.Name("gl_DepthRange") or (operand.type and operand.type.struct):
        return "a struct"
    return "void" if operand.type == VOID else None


@local_rule(
    lambda profile: profile.is_webgl, lambda each: "?" in each.text, _may_meet_aggregate_or_void
)
def ternary_operand(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for choice in tree.find(node, tree.Ternary):
        operand = choice.then
        kind = "an array" if operand.type and operand.type.sizes else _describe(operand)
        if kind and (kind, profile.target) != ("void", "webgl1"):
            message = f"in WebGL, the result of '?:' cannot be {kind}"
            yield Finding(operand.offset, "ternary-operand", message, "use 'if' and 'else'")


def _may_have_comma_operator(declaration: Declaration) -> bool:
    """Whether a comma separates neither arguments nor declarators."""
    text = declaration.text
    if "," not in text:
        return False
    in_call = [False]
    starts = [0]
    for mark in _MARK.finditer(text):
        if mark["call"] and mark[0][0] == "]" and len(starts) > 1:
            del in_call[-1], starts[-1]
        if mark[0] == ",":
            if not in_call[-1] and not _DECLARATION.match(text, starts[-1]):
                return True
        elif mark[0] in ";{}":
            starts[-1] = mark.end()
        elif mark[0] not in ")]":
            in_call.append(bool(mark["call"]))
            starts.append(mark.end())
        elif len(starts) > 1:
            del in_call[-1], starts[-1]
    return False


@local_rule(
    lambda profile: profile.is_webgl and profile.target == "webgl2",
    _may_have_comma_operator,
    _may_meet_aggregate_or_void,
)
def comma_operand(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for comma in tree.find(node, tree.Binary):
        for operand in (comma.left, comma.right) if comma.operator == "," else ():
            if kind := _refused_by_comma(operand):
                message = f"in WebGL 2, an operand of the comma operator cannot be {kind}"
                yield Finding(operand.offset, "comma-operand", message, "use separate statements")
                break


def _refused_by_comma(operand: tree.Expression) -> str | None:
    if operand.type and operand.type.holds_array:
        return "an array, or a struct that holds one"
    return "void" if operand.type == VOID else None
