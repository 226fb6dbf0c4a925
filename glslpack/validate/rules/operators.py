"""The operands that WebGL refuses for `?:`, the comma operator and unary `+`."""

import itertools
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.types import VOID, Type
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import TOKEN, is_name
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl
from glslpack.validate.targets import Profile

_STATEMENT_WORDS = ("return", "else", "do", "case", "if", "for", "while", "switch")
_PARENTHESIS = re.compile(r"[()]")
_STATEMENT_HEADER = re.compile(r"\b(?:if|for|while)\s*\(")
_DEPTH_RANGE = tree.Name("gl_DepthRange")


def enclosed(text: str, start: int) -> str:
    """The text from `start` up to the ')' that closes the parenthesis which is open there."""
    depth = 1
    for mark in _PARENTHESIS.finditer(text, start):
        depth += 1 if mark[0] == "(" else -1
        if not depth:
            return text[start : mark.start()]
    return text[start:]


def _unit_has_aggregate_or_void(context: RuleContext) -> bool:
    """Whether there may be an array, a struct, a block, or a void function other than `main`."""
    unit, code = context.unit, context.code
    return (
        "[" in code
        or not unit.names.isdisjoint(("struct", "gl_DepthRange"))
        or code.count("void") > ("main" in unit.definers)
        or any("{" in item.declaration.text for item in context.items_with("uniform"))
    )


def _meets_aggregate_or_void(declaration: Declaration, environment: Sequence[str]) -> bool:
    """The same for a declaration and what it refers to. A block's brace is not a function's."""
    around = " ".join(environment).replace("{}", "")
    is_own = any(each in declaration.text for each in ("[", "struct", "gl_DepthRange"))
    return is_own or any(each in around for each in ("[", "{", "void"))


def _ternary_result(operand: tree.Expression, type: Type | None) -> str | None:
    if type and type.sizes:
        return "an array"
    if operand == _DEPTH_RANGE or (type and type.struct):
        return "a struct"
    return "void" if type == VOID else None


@DeclarationRule(
    in_webgl, _unit_has_aggregate_or_void, lambda each: "?" in each.text, _meets_aggregate_or_void
).on_tree
def ternary_operand(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for choice in tree.find(node, tree.Ternary):
        kind = _ternary_result(choice.then, analysis.type_of(choice.then))
        if kind and (kind, profile.target) != ("void", "webgl1"):
            message = f"in WebGL, the result of '?:' cannot be {kind}"
            yield Finding(choice.then, Code.TERNARY_OPERAND, message, "use 'if' and 'else'")


def _may_have_comma_operator(declaration: Declaration) -> bool:
    """Whether a comma separates neither arguments nor declarators."""
    # For each open bracket or '?': whether a comma within it is a separator.
    separates = [("", True)]
    tokens = TOKEN.findall(declaration.text) if "," in declaration.text else []
    for before, token in itertools.pairwise([";", *tokens]):
        opener, is_separator = separates[-1]
        if token == ",":
            if not is_separator:
                return True
        elif token in "([{?":
            is_call = token == "(" and (before == "]" or _is_word(before))
            separates.append((token, is_call))
        elif token in ")]}" or (token, opener) == (":", "?"):
            del separates[max(len(separates) - 1, 1) :]
        elif token == ";":
            separates[-1] = opener, False
        elif not is_separator and is_name(token) and _is_word(before):
            separates[-1] = opener, True
    return False


def _is_word(token: str) -> bool:
    return is_name(token) and token not in _STATEMENT_WORDS


@DeclarationRule(
    lambda context: context.profile.is_webgl and context.target == "webgl2",
    _unit_has_aggregate_or_void,
    _may_have_comma_operator,
    _meets_aggregate_or_void,
).on_tree
def comma_operand(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for comma in tree.find(node, tree.Binary):
        for operand in (comma.left, comma.right) if comma.operator == "," else ():
            if kind := _refused_by_comma(analysis.type_of(operand)):
                message = f"in WebGL 2, an operand of the comma operator cannot be {kind}"
                yield Finding(operand, Code.COMMA_OPERAND, message, "use separate statements")
                break


def _refused_by_comma(type: Type | None) -> str | None:
    if type and any(each.sizes for each in type.within()):
        return "an array, or a struct that holds one"
    return "void" if type == VOID else None


def _may_have_unary_plus(declaration: Declaration) -> bool:
    """Whether a '+' follows no operand and precedes no number."""
    if "+" not in declaration.text:
        return False
    text = declaration.text.replace("++", "")
    for before, after in itertools.pairwise(text.split("+")):
        end = before.rstrip()
        follows_operand = end[-1:].isalnum() or end.endswith((")", "]", ".", "_"))
        follows_keyword = end.endswith(_STATEMENT_WORDS) and not _is_word(TOKEN.findall(end)[-1])
        if (follows_keyword or not follows_operand) and not after.lstrip()[:1].isdigit():
            return True
    # The ')' of a statement's header ends no operand.
    has_header = not declaration.names.isdisjoint(("if", "for", "while"))
    starts = (each.end() for each in _STATEMENT_HEADER.finditer(text)) if has_header else ()
    return any(text[s + len(enclosed(text, s)) + 1 :].lstrip().startswith("+") for s in starts)


@DeclarationRule(in_webgl, if_declaration=_may_have_unary_plus).on_tree
def stray_plus(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    """A unary plus before what is assigned to, or is no number. glslang reads past any."""
    assigned = {each.target.extent for each in tree.find(node, tree.Assign)}
    for plus in (each for each in tree.find(node, tree.Unary) if each.operator == "+"):
        type = analysis.type_of(plus)
        is_numeric = not type or (type.is_basic and type.scalar != "bool")
        if plus.extent in assigned or not is_numeric:
            sign = plus.offset, plus.offset + 1
            yield Finding(sign, Code.STRAY_PLUS, "'+' cannot stand here", "remove it")
