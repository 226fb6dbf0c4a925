"""The values of constant expressions of any type, for array sizes, case labels and indices.

Built-in functions are only as exact as Python's, so no rewrite may use these values.
"""

import itertools
import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from glslpack.semantics.analysis import Analysis, Folded
from glslpack.semantics.constants import (
    PREFIXES,
    apply_operator,
    constant_value,
    convert,
    is_constructor,
)
from glslpack.semantics.types import SWIZZLE_SETS, Type
from glslpack.syntax import tree


def _clamp(x: float, low: float = 0, high: float = 1) -> float:
    return min(max(x, low), high)


def _smoothstep(low: float, high: float, x: float) -> float:
    t = _clamp((x - low) / (high - low))
    return t * t * (3 - 2 * t)


def _bits(source: str, target: str) -> Callable[[Any], Any]:
    return lambda x: struct.unpack(target, struct.pack(source, x))[0]


def _dot(a: Folded, b: Folded) -> Any:
    return sum(map(operator.mul, a, b))


def _determinant(m: Folded) -> Any:
    return sum(m[row] * _cofactor(m, 0, row) for row in range(math.isqrt(len(m)))) if m else 1


def _cofactor(m: Folded, column: int, row: int) -> Any:
    size = math.isqrt(len(m))
    minor = tuple(x for i, x in enumerate(m) if i // size != column and i % size != row)
    return (-1) ** (column + row) * _determinant(minor)


def _inverse(m: Folded) -> list[Any]:
    size = range(math.isqrt(len(m)))
    return [_cofactor(m, row, column) / _determinant(m) for column in size for row in size]


def _refract(incident: Folded, normal: Folded, ratio: Folded) -> list[Any]:
    (eta,), cosine = ratio, _dot(normal, incident)
    k = 1 - eta**2 * (1 - cosine**2)
    pairs = zip(incident, normal, strict=True)
    return [0 if k < 0 else eta * i - (eta * cosine + math.sqrt(k)) * n for i, n in pairs]


def _packing(name: str, code: str, low: int, scale: int) -> dict[str, Callable[..., Any]]:
    """The two functions that pack and unpack values from `low` to 1, as a `struct` code."""

    def pack(v: Folded) -> Any:
        halves = v if code == "e" else [round(_clamp(x, low) * scale) for x in v]
        return struct.unpack("<I", struct.pack(f"<2{code}", *halves))

    def unpack(p: Folded) -> Any:
        return [x / scale for x in struct.unpack(f"<2{code}", struct.pack("<I", *p))]

    return {f"pack{name}2x16": pack, f"unpack{name}2x16": unpack}


_FROM_MATH = """radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh pow exp log
    exp2 log2 sqrt floor ceil trunc isnan isinf"""
_COMPONENTWISE: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    "abs": abs, "min": min, "max": max, "clamp": _clamp, "smoothstep": _smoothstep,
    "atan": lambda y, x=1: math.atan2(y, x), "inversesqrt": lambda x: 1 / math.sqrt(x),
    "sign": lambda x: (x > 0) - (x < 0), "fract": lambda x: x % 1, "mod": operator.mod,
    "round": lambda x: math.copysign(math.floor(abs(x) + 0.5), x), "roundEven": round,
    "mix": lambda x, y, a: x * (1 - a) + y * a, "step": operator.le, "not": operator.not_,
    "lessThan": operator.lt, "lessThanEqual": operator.le, "equal": operator.eq,
    "greaterThan": operator.gt, "greaterThanEqual": operator.ge, "notEqual": operator.ne,
    "floatBitsToInt": _bits("f", "i"), "floatBitsToUint": _bits("f", "I"),
    "intBitsToFloat": _bits("i", "f"), "uintBitsToFloat": _bits("I", "f"),
    "matrixCompMult": operator.mul,
}  # fmt: skip
_OF_WHOLE_VALUES: dict[str, Callable[..., Sequence[Any]]] = {
    "length": lambda x: [math.hypot(*x)],
    "distance": lambda a, b: [math.dist(a, b)],
    "dot": lambda a, b: [_dot(a, b)],
    "cross": lambda a, b: [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)],
    "normalize": lambda x: [each / math.hypot(*x) for each in x],
    "reflect": lambda i, n: [a - 2 * _dot(n, i) * b for a, b in zip(i, n, strict=True)],
    "faceforward": lambda n, i, reference: [a if _dot(reference, i) < 0 else -a for a in n],
    "outerProduct": lambda column, row: [a * b for b in row for a in column],
    "determinant": lambda m: [_determinant(m)],
    "inverse": _inverse,
    "refract": _refract,
    **_packing("Snorm", "h", -1, 32767),
    **_packing("Unorm", "H", 0, 65535),
    **_packing("Half", "e", 0, 1),
    "any": lambda x: [any(x)],
    "all": lambda x: [all(x)],
}
_single_precision = _bits("f", "f")


def fold_integer(node: tree.Node | None, analysis: Analysis) -> int | None:
    """The value of a constant int or uint; None if it is anything else, or is not known."""
    value = fold(node, analysis)
    return value[0] if value and len(value) == 1 and type(value[0]) is int else None


def fold(node: tree.Node | None, analysis: Analysis) -> Folded | None:
    """The value of a constant expression; None if it is none, is undefined or is not known."""
    try:
        return _fold(node, analysis) if node else None
    except (ArithmeticError, LookupError, TypeError, ValueError, struct.error):
        # Also what operands of the wrong types come to. The checker reports those.
        return None


def _fold(node: tree.Node, analysis: Analysis) -> Folded:
    type = _type(node, analysis)
    if isinstance(node, tree.Name | tree.Literal | tree.Length):
        symbol = analysis.symbol_of(node)
        return (symbol and symbol.folded) or _converted([constant_value(node, analysis)], type)
    operands = node.arguments if isinstance(node, tree.Call) else tree.children(node)
    values = [_fold(each, analysis) for each in operands]
    types = [_type(each, analysis) for each in operands]
    match node:
        case tree.Unary():
            return _converted([*map(PREFIXES[node.operator], values[0])], type)
        case tree.Binary():
            return _binary(node.operator, values, types, type)
        case tree.Ternary():
            return values[1 if values[0][0] else 2]
        case tree.Index():
            return _element(values[0], values[1][0], types[0], type)
        case tree.Field() if types[0].struct:
            return tuple(values[0][list(types[0].struct.members).index(node.name)])
        case tree.Field():
            return tuple(values[0]["".join(SWIZZLE_SETS).index(each) % 4] for each in node.name)
        case tree.Call() if is_constructor(node, analysis):
            return _construct(type, values, types[0]) if type.is_basic else tuple(values)
        case tree.Call() if not analysis.targets_of(node):
            return _converted(_call(node.name, values, types[0]), type)
    raise ValueError("not a constant")


def _type(node: tree.Node, analysis: Analysis) -> Type:
    if (type := analysis.type_of(node)) is None:
        raise TypeError("its type is not known")
    return type


def _converted(components: Sequence[Any], type: Type) -> Folded:
    values = tuple(convert(each, type) for each in components)
    if None in values or len(values) != type.components or not type.is_basic:
        raise ValueError("undefined")
    return tuple(map(_single_precision, values)) if type.scalar == "float" else values


def _componentwise(function: Callable[..., Any], values: list[Folded]) -> list[Any]:
    size = max(map(len, values))
    return list(map(function, *(each * size if len(each) == 1 else each for each in values)))


def _binary(symbol: str, values: list[Folded], types: list[Type], result: Type) -> Folded:
    left, right = values
    if symbol == ",":
        return right
    if symbol in ("==", "!="):
        return ((left == right) == (symbol == "=="),)
    if symbol == "*" and min(map(len, values)) > 1 and any(each.is_matrix for each in types):
        inner = types[1].rows
        height = len(left) // inner
        columns = (right[start : start + inner] for start in range(0, len(right), inner))
        products = [_dot(left[row::height], each) for each in columns for row in range(height)]
        return _converted(products, result)
    each = _componentwise(lambda a, b: apply_operator(symbol, a, b, result), values)
    return _converted(each, result)


def _element(whole: Folded, index: int, base: Type, result: Type) -> Folded:
    if base.sizes:
        return tuple(whole[index])
    return _converted(whole[index * result.rows : (index + 1) * result.rows], result)


def _construct(type: Type, values: list[Folded], first: Type) -> Folded:
    given = list(itertools.chain(*values))
    cells = list(itertools.product(range(type.columns), range(type.rows)))
    if len(given) == 1:
        given = [given[0] if c == r or not type.is_matrix else 0 for c, r in cells]
    elif type.is_matrix and first.is_matrix:
        given = [
            given[c * first.rows + r] if c < first.columns and r < first.rows else c == r
            for c, r in cells
        ]
    return _converted(given[: type.components], type)


def _call(name: str, values: list[Folded], first: Type) -> Sequence[Any]:
    if name == "transpose":
        return [each for row in range(first.rows) for each in values[0][row :: first.rows]]
    if name in _OF_WHOLE_VALUES:
        return _OF_WHOLE_VALUES[name](*values)
    return _componentwise(_COMPONENTWISE[name], values)
