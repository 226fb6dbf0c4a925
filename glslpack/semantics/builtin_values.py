"""Evaluates the built-in functions on constant arguments.

The results are only as exact as Python's arithmetic, so no rewrite may put them into a shader.
"""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from glslpack.semantics.analysis import Value
from glslpack.semantics.types import Type


def _clamp(x: float, low: float = 0, high: float = 1) -> float:
    return min(max(x, low), high)


def _smoothstep(low: float, high: float, x: float) -> float:
    t = _clamp((x - low) / (high - low))
    return t * t * (3 - 2 * t)


def _bits(source: str, target: str) -> Callable[[Any], Any]:
    """A function that reinterprets a number's bits, from one `struct` format as another."""
    return lambda x: struct.unpack(target, struct.pack(source, x))[0]


def dot(a: Value, b: Value) -> Any:
    return sum(map(operator.mul, a, b))


def _determinant(m: Value) -> Any:
    return sum(m[row] * _cofactor(m, 0, row) for row in range(math.isqrt(len(m)))) if m else 1


def _cofactor(m: Value, column: int, row: int) -> Any:
    size = math.isqrt(len(m))
    minor = tuple(x for i, x in enumerate(m) if i // size != column and i % size != row)
    return (-1) ** (column + row) * _determinant(minor)


def _inverse(m: Value) -> list[Any]:
    size = range(math.isqrt(len(m)))
    return [_cofactor(m, row, column) / _determinant(m) for column in size for row in size]


def _refract(incident: Value, normal: Value, ratio: Value) -> list[Any]:
    (eta,), cosine = ratio, dot(normal, incident)
    k = 1 - eta**2 * (1 - cosine**2)
    pairs = zip(incident, normal, strict=True)
    return [0 if k < 0 else eta * i - (eta * cosine + math.sqrt(k)) * n for i, n in pairs]


def _packing(name: str, code: str, low: int, scale: int) -> dict[str, Callable[..., Any]]:
    """The built-ins that pack and unpack two values from `low` to 1, in a `struct` format."""

    def pack(v: Value) -> Any:
        halves = v if code == "e" else [round(_clamp(x, low) * scale) for x in v]
        return struct.unpack("<I", struct.pack(f"<2{code}", *halves))

    def unpack(p: Value) -> Any:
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
    "dot": lambda a, b: [dot(a, b)],
    "cross": lambda a, b: [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)],
    "normalize": lambda x: [part / math.hypot(*x) for part in x],
    "reflect": lambda i, n: [a - 2 * dot(n, i) * b for a, b in zip(i, n, strict=True)],
    "faceforward": lambda n, i, reference: [a if dot(reference, i) < 0 else -a for a in n],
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
single_precision = _bits("f", "f")


def componentwise(function: Callable[..., Any], values: list[Value]) -> list[Any]:
    """Applies a function component by component. A scalar is repeated to the needed size."""
    size = max(map(len, values))
    return list(map(function, *(value * size if len(value) == 1 else value for value in values)))


def call_builtin(name: str, values: list[Value], first: Type) -> Sequence[Any]:
    """The components of a call's result. `first` is the type of its first argument."""
    if name == "transpose":
        return [cell for row in range(first.rows) for cell in values[0][row :: first.rows]]
    if name in _OF_WHOLE_VALUES:
        return _OF_WHOLE_VALUES[name](*values)
    return componentwise(_COMPONENTWISE[name], values)
