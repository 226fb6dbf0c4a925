"""Quick tests for constructs that no single word reveals, such as the comma operator.

A check's trigger names such a *phrase* between `<` and `>`. Each test reads a declaration's text
without parsing it. It may report a construct that is not there, but never misses one.
"""

import itertools
import re
from collections.abc import Callable, Mapping

from glslpack.syntax.declarations import Declaration
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.self_calls import may_call_itself
from glslpack.syntax.tokens import KEYWORDS, TOKEN, enclosed, is_name, names_in, number_suffix

Phrase = Callable[[Declaration], object]

_DEEP = 248
"""A little under the 256 levels, and the 255 parameters, that browsers allow."""

# The patterns that few shaders need are plain strings, so that they are compiled on first use.
_NUMBER = r"[-\s]*[\d.]+\s*"
# A loop whose condition starts with the variable that its step changes, and so is not constant.
_COUNTED_LOOP = r"for\s*\([^;]*;\s*(\w+)\b[^;]*;\s*(?:\1\s*(?:\+\+|--|[-+*/]=)|(?:\+\+|--)\1\b)"
_LITERAL_LOOP = (
    rf"for\s*\(\s*(?:int|float)\s+(\w+)\s*={_NUMBER};\s*\1\s*[<>]=?{_NUMBER};"
    rf"\s*(?:\1\s*\+\+|\+\+\s*\1|\1\s*[-+]={_NUMBER})\s*\)"
)
_ASSIGNED = r"\b(\w++)[\s)]*+(?:[-+*/%]?=(?!=)|\+\+|--)|(?:\+\+|--)[\s(]*+(\w+)"
_STATEMENT_HEADER = re.compile(r"\b(?:if|for|while)\s*\(")
_OPERATOR = r"[-+*/%&|^<>=?!~(\[]"
_LONG_INTEGER = r"[0-9](?<![\w.].)(?:[xX]\w{5}|\d{4,}+(?![.eE]))"
_COMPUTED_INTEGER = re.compile(r"const\b[^;=(]*int\s[^;=(]*=(?!\s*\d{1,4};)")
_FOLDED = bytes.maketrans(b"123456789FlLhHsSX", b"000000000fffffffx")
_SUFFIX = re.compile(rb"0ff*\b")
_USUAL_GLOBAL = re.compile(
    r"\s*(?:layout\s*\(\s*(?:location\s*=\s*[0-7]|std140)\s*\)\s*)?"
    r"(?:(?:(?:flat|smooth|centroid)\s+)?(?:in|out)\s+|(?:uniform|attribute|varying|const)\s+)?"
    r"(?:\w+p\s+)?+(?!(?:in|out|flat|smooth|centroid|invariant|layout)\b)\w++(?:\s++\w|\s*+[{\[])"
)
_UNUSUAL_HEADER = r"flat\s|smooth\s|centroid\s|invariant\s|layout|(?:in|out)\s+(?:in|out|inout)\b"
_SAMPLERS_OF_300 = ("sampler3D", "sampler2DShadow", "samplerCubeShadow", "sampler2DArrayShadow")
_HEADER_WORDS = ("flat", "smooth", "centroid", "invariant", "layout", "in", "out", "inout")


def _pattern(pattern: str) -> Phrase:
    return lambda declaration: re.search(pattern, declaration.text)


def _has_uncounted_loop(declaration: Declaration) -> bool:
    """Whether there is a `while` loop, or a `for` loop that does not test what it steps."""
    names, text = declaration.names, declaration.text
    rest = names_in(re.sub(_COUNTED_LOOP, "", text)) if "for" in names else ()
    return "while" in names or "for" in rest


def _has_irregular_loop(declaration: Declaration) -> bool:
    """Whether a `for` header has more than literals, or its index is assigned outside it."""
    text = declaration.text
    indices, rest = re.findall(_LITERAL_LOOP, text), re.sub(_LITERAL_LOOP, "", text)
    assigned = {name for pair in re.findall(_ASSIGNED, rest) for name in pair}
    return "for" in names_in(rest) or not assigned.isdisjoint(indices)


def _has_reused_index(declaration: Declaration) -> bool:
    """Whether a statement starts with a name that is given a value in a loop's header."""
    text = declaration.text
    headers = (
        enclosed(text, header.end()) for header in re.finditer(r"\b(?:for|while)\s*\(", text)
    )
    names = {name for header in headers for name in re.findall(r"(\w+)\s*=(?!=)", header)}
    starts = re.findall(r"[;}]\s*(\w+)\b(?!\s*(?:[<>]|\+\+\s*\)))", text) if names else ()
    return not names.isdisjoint(starts)


def _has_hidden_parameter(function: Declaration) -> bool:
    """Whether a function's body declares the name of one of its parameters."""
    parameters = declared_names(function.header) - {function.function} if function.function else ()
    return bool(parameters and parameters & declared_names(function.text[len(function.header) :]))


def _has_comma_operator(declaration: Declaration) -> bool:
    """Whether a comma separates neither arguments nor declarators."""
    # For each open bracket or '?': whether a comma within it is a separator.
    separates = [("", True)]
    for before, token in itertools.pairwise([";", *TOKEN.findall(declaration.text)]):
        opener, is_separator = separates[-1]
        follows_name = is_name(before) and before not in KEYWORDS
        if token == "," and not is_separator:
            return True
        if token in "([{?":
            separates.append((token, token == "(" and (before == "]" or follows_name)))
        elif token in ")]}" or (token, opener) == (":", "?"):
            del separates[max(len(separates) - 1, 1) :]
        elif token == ";" or (follows_name and is_name(token)):
            separates[-1] = opener, token != ";"
    return False


def _has_unary_plus(declaration: Declaration) -> bool:
    """Whether a '+' follows no operand and precedes no number."""
    text = declaration.text.replace("++", "")
    for before, after in itertools.pairwise(text.split("+")):
        end = before.rstrip()
        follows_operand = end[-1:].isalnum() or end.endswith((")", "]", ".", "_"))
        is_prefix = not follows_operand or end.endswith(("return", "else", "do", "case"))
        if is_prefix and not after.lstrip()[:1].isdigit():
            return True
    # The ')' of a statement's header ends no operand.
    has_header = not declaration.names.isdisjoint(("if", "for", "while"))
    starts = (header.end() for header in _STATEMENT_HEADER.finditer(text)) if has_header else ()
    return any(text[at + len(enclosed(text, at)) + 1 :].lstrip().startswith("+") for at in starts)


def _fold_numbers(text: str) -> bytes:
    """The text with digits as `0`, `u` removed and other suffixes as `f`, for quick searches."""
    return text.encode("ascii", "replace").translate(_FOLDED, b"uU")


def _has_wide_integer(declaration: Declaration) -> object:
    """Whether there may be an integer of over 16 bits: a long literal, or a computed constant."""
    text = declaration.text
    folded = _fold_numbers(text)
    has_long = (b"00000" in folded or b"0x" in folded) and re.search(_LONG_INTEGER, text)
    return has_long or ("const" in declaration.names and _COMPUTED_INTEGER.search(text))


def _has_number_suffix(declaration: Declaration) -> bool:
    """Whether a number ends in letters."""
    if not _SUFFIX.search(_fold_numbers(declaration.text).replace(b".f", b"0f")):
        return False
    # The quick search also matches `0x1f` and `to2s`.
    return any(map(number_suffix, TOKEN.findall(declaration.text)))


def _is_deep(declaration: Declaration) -> bool:
    """Whether a declaration may nest too deeply. A level takes an operator, bracket or block."""
    text = declaration.text
    if len(text) < 2 * _DEEP:
        return False
    nesting = 2 * text.count("else") + 2 * text.count("{")
    long = (part for part in text.split(";") if nesting + len(part) > _DEEP)
    is_wide = declaration.function and declaration.header.count(",") > _DEEP
    return bool(is_wide) or any(nesting + len(re.findall(_OPERATOR, part)) > _DEEP for part in long)


def _has_unusual_qualifiers(declaration: Declaration) -> object:
    """Whether the qualifiers differ from the common forms, which are certainly valid."""
    if declaration.function or declaration.sets_precision:
        is_qualified = not declaration.names.isdisjoint(_HEADER_WORDS)
        return is_qualified and re.search(_UNUSUAL_HEADER, declaration.header)
    return not _USUAL_GLOBAL.match(declaration.text) or "layout" in declaration.text.lstrip()[1:]


def _is_not_sampler_precision(declaration: Declaration) -> bool:
    """False for a `precision` statement of an ES 3.00 sampler, which many hosts' prefixes have."""
    return not declaration.sets_precision or declaration.names.isdisjoint(_SAMPLERS_OF_300)


PHRASES: Mapping[str, Phrase] = {
    "<function>": lambda decl: decl.function,
    "<variable>": lambda decl: not decl.function,
    "<block>": lambda decl: decl.has_body and not (decl.function or "struct" in decl.names),
    # A void function as its callers see it, without statements.
    "<void-function>": lambda decl: "void" in decl.names and decl.text.endswith(("{}", ";")),
    "<self-call>": may_call_itself,
    "<hidden-parameter>": _has_hidden_parameter,
    "<unusual-qualifiers>": _has_unusual_qualifiers,
    "<uncounted-loop>": _has_uncounted_loop,
    "<irregular-loop>": _has_irregular_loop,
    "<reused-index>": _has_reused_index,
    "<comma-operator>": _has_comma_operator,
    "<unary-plus>": _has_unary_plus,
    "<not-sampler-precision>": _is_not_sampler_precision,
    "<deep>": _is_deep,
    "<computed-index>": _pattern(r"\[(?![\d\s]*\])"),
    # Brackets after a declared name, or before one. A large array's size has more than 3 digits.
    "<array>": _pattern(r"(?:\b(?!return\b|else\b)\w++\s++|[,}]\s*+)\w++\s*+\[|\]\s*[A-Za-z_]"),
    "<large-array>": _pattern(
        r"(?:\b(?!return\b|else\b)\w++\s++|[,}]\s*+)\w++\s*+\[(?!\s*\d{1,3}\s*\])|\]\s*[A-Za-z_]"
    ),
    "<bare-length>": _pattern(r"\.\s*length\b(?!\s*\()"),
    "<bare-name>": _pattern(
        r"(?:[;{})]|else|for)[\s(]*+(?!break|continue|return|discard)\w+[\s)]*;"
    ),
    "<number-suffix>": _has_number_suffix,
    "<wide-integer>": _has_wide_integer,
}
