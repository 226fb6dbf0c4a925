"""Hashes that work on a desktop, where mediump has 32 bits, and break on a phone's 16."""

import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code
from glslpack.semantics.builtins import PRECISIONS
from glslpack.semantics.constants import constant_integer, is_constructor
from glslpack.semantics.types import FLOAT
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile

_MEDIUMP_BITS = 16
_LARGE_FACTOR = 1000
_NARROW = ("lowp", "mediump")
_WIDE_INTEGER = re.compile(
    r"(?<![\w.])(?:0[xX][0-9a-fA-F]{5}|\d{5,}+(?![.eE]))|(?:<<|>>)=?[\s(]*(?:1[6-9]|[23]\d)"
)
_SINE_AND_LARGE_NUMBER = mentions("sin cos", r"(?<![\w.])\d{4}|[\d.][eE]\+?\d")
_ALWAYS_HIGHP = ("floatBitsToUint", "floatBitsToInt", "gl_VertexID", "gl_InstanceID")


def _runs_on_phones(profile: Profile) -> bool:
    return profile.version.es and profile.target != "gl"


def _precision(node: tree.Node, profile: Profile) -> str | None:
    """That of the most precise operand; None if no operand has one, as with literals."""
    match node:
        case tree.Name(symbol=tree.Symbol(precision=str() as precision)):
            return precision
        case tree.Name(name="gl_FragCoord"):
            return "highp" if profile.version.number > 100 else "mediump"
        case tree.Name() | tree.Call() if node.name in _ALWAYS_HIGHP:
            return "highp"
        case tree.Call(targets=(function,)) if function.kind == "function":
            return function.precision
        case tree.Field(base=base) if base.type and base.type.struct:
            return base.type.struct.precisions.get(node.name)
        case tree.Index(base=first) | tree.Binary(operator="<<" | ">>", left=first):
            return _precision(first, profile)
        case tree.Assign():
            return _precision(node.target, profile)
    found = (_precision(child, profile) for child in tree.children(node))
    return max(filter(None, found), key=PRECISIONS.index, default=None)


def _may_hash_narrow_integers(function: Declaration, context: Sequence[str]) -> bool:
    text = " ".join([*context, function.text])
    is_highp = re.search(r"\bprecision\s+highp\s+int\b", text)
    if is_highp and not re.search(r"(?:medium|low)p\s+(?:u?int|[iu]vec)", text):
        return False
    return _WIDE_INTEGER.search(text) is not None


def _may_have_narrow_floats(function: Declaration, context: Sequence[str]) -> bool:
    text = " ".join([*context, function.text])
    return re.search(r"(?:medium|low)p\s+(?:float|vec)", text) is not None


def _is_wide(node: tree.Node) -> bool:
    if isinstance(node, tree.Call) and is_constructor(node):
        return any(map(_is_wide, node.arguments))
    return (constant_integer(node) or 0).bit_length() > _MEDIUMP_BITS


def _mixing(node: tree.Node) -> tuple[tree.Expression, tree.Expression] | None:
    """If this step needs more than 16 bits: the operand that is mixed, and the constant."""
    match node:
        case tree.Binary(operator=symbol, left=left, right=right):
            pass
        case tree.Assign(operator=symbol, target=left, value=right):
            symbol = symbol.removesuffix("=")
        case _:
            return None
    if not (node.type and node.type.scalar in ("int", "uint")):
        return None
    if symbol in ("<<", ">>"):
        return (left, right) if (constant_integer(right) or 0) >= _MEDIUMP_BITS else None
    if symbol not in ("*", "^"):
        return None
    return (left, right) if _is_wide(right) else (right, left) if _is_wide(left) else None


def _kept_whole(node: tree.Node | None) -> Iterator[tree.Node]:
    """An expression, and those of its operands whose high bits reach its result."""
    if node:
        yield node
    if isinstance(node, tree.Binary) and node.operator in ("*", "^", "+", "|"):
        yield from _kept_whole(node.left)
        yield from _kept_whole(node.right)


def _truncated_constants(node: tree.Node, profile: Profile) -> Iterator[tree.Expression]:
    for each in tree.walk(node):
        if (step := _mixing(each)) and _precision(step[0], profile) in _NARROW:
            yield step[1]
        value, precision = None, None
        if isinstance(each, tree.Declarator) and each.symbol:
            value, precision = each.value, each.symbol.precision
        elif isinstance(each, tree.Assign):
            value, precision = each.value, _precision(each.target, profile)
        elif isinstance(each, tree.Jump) and isinstance(node, tree.Function) and node.symbol:
            value, precision = each.value, node.symbol.precision
        for part in _kept_whole(value) if precision in _NARROW else ():
            is_right_shift = isinstance(part, tree.Binary) and part.operator == ">>"
            if not is_right_shift and (step := _mixing(part)):
                yield step[1]


@local_rule(
    lambda profile: (
        _runs_on_phones(profile) and profile.stage == "frag" and profile.version.number > 100
    ),
    mentions("int ivec2 ivec3 ivec4 uint uvec2 uvec3 uvec4 floatBitsToUint", r"[*^]|<<|>>"),
    _may_hash_narrow_integers,
)
def integer_hash(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if constant := next(_truncated_constants(node, profile), None):
        yield Finding(
            constant.offset,
            Code.MEDIUMP_INT_HASH,
            "this needs 32-bit integers, but these are mediump: 16 bits on many phones",
            "add 'precision highp int;' above it, and state no lower precision in the hash",
            "warning",
        )


def _factors(node: tree.Node) -> list[tree.Node]:
    if isinstance(node, tree.Binary) and node.operator == "*":
        return _factors(node.left) + _factors(node.right)
    return [node]


def _is_large(node: tree.Node) -> bool:
    if isinstance(node, tree.Call) and is_constructor(node):
        return any(map(_is_large, node.arguments))
    if isinstance(node, tree.Literal) and node.type == FLOAT:
        return float(node.text.rstrip("fF")) >= _LARGE_FACTOR
    return False


@local_rule(
    _runs_on_phones,
    lambda each: "fract" in each.names and _SINE_AND_LARGE_NUMBER(each),
    _may_have_narrow_floats,
)
def sine_hash(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    declared = tree.find(node, tree.Declarator)
    large = {each.symbol for each in declared if each.value and _is_large(each.value)}

    def is_large(factor: tree.Node) -> bool:
        return factor.symbol in large if isinstance(factor, tree.Name) else _is_large(factor)

    fractions = (call for call in tree.find(node, tree.Call) if call.name == "fract")
    for call in fractions:
        for product in tree.find(call, tree.Binary):
            factors = _factors(product)
            waves = [f for f in factors if isinstance(f, tree.Call) and f.name in ("sin", "cos")]
            if waves and any(map(is_large, factors)) and _precision(product, profile) in _NARROW:
                yield Finding(
                    call.offset,
                    Code.MEDIUMP_FLOAT_HASH,
                    "this hash needs 32-bit floats, but these are mediump: 16 bits on many phones",
                    "use 'precision highp float;', or declare the hash's inputs highp",
                    "warning",
                )
                return
