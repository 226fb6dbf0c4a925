"""The operands that WebGL refuses for `?:`, the comma operator and unary `+`."""

import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.types import VOID
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.local import Finding, local_rule
from glslpack.validate.rules.structs import types_within
from glslpack.validate.targets import Profile

_STATEMENT_WORD = r"(?:return|else|do|if|for|while|switch|case)\b"
_STATEMENT_PARENTHESIS = re.compile(
    r"\((?:(?<=\b(?:if|do)\()|(?<=\bfor\()|(?<=\b(?:else|case)\()|(?<=\bwhile\()"
    r"|(?<=\b(?:return|switch)\())"
)
_ARGUMENTS_OR_PLAIN_GROUP = re.compile(r"\((?:(?<=[\w\]]\()[^()]*+|[^(),]*+)\)")
_USUAL_NESTING = 16
_PLUS_BEFORE_NAME = re.compile(r"[;{}=(,?:]\s*\+[\s(]*[A-Za-z_]")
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
            yield Finding(operand.offset, Code.TERNARY_OPERAND, message, "use 'if' and 'else'")


def _may_have_comma_operator(declaration: Declaration) -> bool:
    """Whether a comma separates neither arguments nor declarators."""
    text = _STATEMENT_PARENTHESIS.sub(" (", declaration.text)
    for _ in range(_USUAL_NESTING):
        if "," not in text:
            return False
        text, removed = _ARGUMENTS_OR_PLAIN_GROUP.subn("", text)
        if not removed:
            break
    parts = re.split(r"[;{}(]|\[(?=[^],]*,)", text)
    return any("," in part and not _DECLARATION.match(part) for part in parts)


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
                yield Finding(
                    operand.offset, Code.COMMA_OPERAND, message, "use separate statements"
                )
                break


def _refused_by_comma(operand: tree.Expression) -> str | None:
    if any(each.sizes for each in types_within(operand.type)):
        return "an array, or a struct that holds one"
    return "void" if operand.type == VOID else None


@local_rule(lambda profile: profile.is_webgl, lambda each: _PLUS_BEFORE_NAME.search(each.text))
def stray_plus(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    """glslang reads past a unary plus, whatever follows it."""
    assigned = {each.target.offset for each in tree.find(node, tree.Assign)}
    for plus in (each for each in tree.find(node, tree.Unary) if each.operator == "+"):
        is_number = not plus.type or (plus.type.is_basic and plus.type.scalar != "bool")
        if plus.offset in assigned or not is_number:
            yield Finding(plus.offset, Code.STRAY_PLUS, "'+' cannot stand here", "remove it")
