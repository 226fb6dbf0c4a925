"""Hashes that work on a desktop, where mediump has 32 bits, and break on a phone's 16."""

import itertools
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.constants import constant_integer, constant_value, is_constructor
from glslpack.semantics.precision import PrecisionAnalysis
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, names_any
from glslpack.validate.targets import Profile

_MEDIUMP_BITS = 16
_LARGE_FACTOR = 1000
_NARROW = ("lowp", "mediump")
_LONG_INTEGER = re.compile(r"[0-9](?<![\w.].)(?:[xX]\w{5}|\d{4,}+(?![.eE]))")
_COMPUTED_INTEGER = re.compile(r"const\b[^;=(]*int\s[^;=(]*=(?!\s*\d{1,4};)")
_INTEGER_OPERATOR = re.compile(r"\^|<<|>>|\*(?!\s*\d*\.)")
_NARROW_FLOAT = re.compile(r"(?:medium|low)p\s+(?:float|vec)")


def _runs_on_phones(profile: Profile) -> bool:
    return profile.version.es and profile.target != "gl"


def _defaults_to_narrow_integers(context: RuleContext) -> bool:
    profile = context.profile
    return _runs_on_phones(profile) and profile.stage == "frag" and profile.version.number > 100


def _asks_for_narrow_floats(context: RuleContext) -> bool:
    items = (item for word in _NARROW for item in context.items_with(word))
    return _runs_on_phones(context.profile) and any(
        _NARROW_FLOAT.search(item.declaration.text) for item in items
    )


def _may_have_narrow_integers(context: RuleContext) -> bool:
    """Unless `precision highp int` comes before all code, and nothing is declared narrow."""
    unit = context.unit
    opening = itertools.takewhile(unit.precisions.__contains__, unit.items)
    is_highp = any("int" in item.declaration.names for item in opening)
    return not (is_highp and unit.names.isdisjoint(_NARROW))


def _may_mix_integers(declaration: Declaration) -> bool:
    """A product with a float literal does not, nor does a float's value without brackets."""
    text = declaration.text
    is_all_float = "float" in declaration.names and not any(each in text for each in "([?")
    return not is_all_float and _INTEGER_OPERATOR.search(text) is not None


def _may_have_wide_constant(declaration: Declaration, environment: Sequence[str]) -> bool:
    text = " ".join([declaration.text, *environment])
    has_shift = "<<" in text or ">>" in text
    return bool(has_shift or _LONG_INTEGER.search(text) or _COMPUTED_INTEGER.search(text))


def _is_wide(node: tree.Node, analysis: Analysis) -> bool:
    """Whether this is a literal, a named constant or a shift of more than 16 bits."""
    match node:
        case tree.Call() if is_constructor(node, analysis):
            return any(_is_wide(each, analysis) for each in node.arguments)
        case tree.Unary():
            return _is_wide(node.operand, analysis)
        case tree.Literal() | tree.Name() | tree.Binary(operator="<<"):
            return (constant_integer(node, analysis) or 0).bit_length() > _MEDIUMP_BITS
    return False


def _mixing(node: tree.Node, analysis: Analysis) -> tuple[tree.Expression, tree.Expression] | None:
    """If this step needs more than 16 bits: the operand that is mixed, and the constant."""
    match node:
        case tree.Binary(operator=symbol, left=left, right=right):
            pass
        case tree.Assign(operator=symbol, target=left, value=right):
            symbol = symbol.removesuffix("=")
        case _:
            return None
    if not ((type := analysis.type_of(node)) and type.scalar in ("int", "uint")):
        return None
    if symbol in ("<<", ">>"):
        return (left, right) if (constant_integer(right, analysis) or 0) >= _MEDIUMP_BITS else None
    if symbol not in ("*", "^"):
        return None
    orders = (left, right), (right, left)
    return next((each for each in orders if _is_wide(each[1], analysis)), None)


def _kept_whole(node: tree.Node | None) -> Iterator[tree.Node]:
    """An expression, and those of its operands whose high bits reach its result."""
    if node:
        yield node
    if isinstance(node, tree.Binary) and node.operator in ("*", "^", "+", "|"):
        yield from _kept_whole(node.left)
        yield from _kept_whole(node.right)


def _truncated_constants(
    node: tree.Node, analysis: Analysis, profile: Profile
) -> Iterator[tree.Expression]:
    """The wide constants that meet a narrow operand, or whose result is stored in a narrow one."""
    precision_of = PrecisionAnalysis(profile.version, analysis).qualifier_of
    for each in tree.walk(node):
        if (step := _mixing(each, analysis)) and precision_of(step[0]) in _NARROW:
            yield step[1]
        if isinstance(each, tree.Assign):
            precision = precision_of(each.target)
        elif isinstance(each, tree.Declarator | tree.Jump):
            receiver = analysis.symbol_of(node if isinstance(each, tree.Jump) else each)
            precision = receiver.precision if receiver else None
        else:
            continue
        for part in _kept_whole(each.value) if precision in _NARROW else ():
            is_right_shift = isinstance(part, tree.Binary) and part.operator == ">>"
            if not is_right_shift and (step := _mixing(part, analysis)):
                yield step[1]


@DeclarationRule(
    _defaults_to_narrow_integers,
    _may_have_narrow_integers,
    _may_mix_integers,
    _may_have_wide_constant,
).on_tree
def integer_hash(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    if constant := next(_truncated_constants(node, analysis, profile), None):
        yield Finding(
            constant,
            Code.MEDIUMP_INT_HASH,
            "this needs 32-bit integers, but these are mediump: 16 bits on many phones",
            "add 'precision highp int;' above it, and state no lower precision in the hash",
            "warning",
        )


def _factors(node: tree.Node) -> list[tree.Node]:
    if isinstance(node, tree.Binary) and node.operator == "*":
        return _factors(node.left) + _factors(node.right)
    return [node]


def _is_large(node: tree.Node | None, analysis: Analysis) -> bool:
    if isinstance(node, tree.Call) and is_constructor(node, analysis):
        return any(_is_large(each, analysis) for each in node.arguments)
    value = constant_value(node, analysis)
    return isinstance(value, float) and abs(value) >= _LARGE_FACTOR


@DeclarationRule(_asks_for_narrow_floats, if_declaration=names_any("fract")).on_tree
def sine_hash(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    precision_of = PrecisionAnalysis(profile.version, analysis).qualifier_of
    declared = tree.find(node, tree.Declarator)
    large = {analysis.symbol_of(each) for each in declared if _is_large(each.value, analysis)}

    def is_large(factor: tree.Node) -> bool:
        return _is_large(factor, analysis) or analysis.symbol_of(factor) in large

    fractions = (call for call in tree.find(node, tree.Call) if call.name == "fract")
    for call in fractions:
        for product in tree.find(call, tree.Binary):
            factors = _factors(product)
            waves = [f for f in factors if isinstance(f, tree.Call) and f.name in ("sin", "cos")]
            if waves and any(map(is_large, factors)) and precision_of(product) in _NARROW:
                yield Finding(
                    call,
                    Code.MEDIUMP_FLOAT_HASH,
                    "this hash needs 32-bit floats, but these are mediump: 16 bits on many phones",
                    "use 'precision highp float;', or declare the hash's inputs highp",
                    "warning",
                )
                return
