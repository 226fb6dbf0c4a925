"""Constant expressions: which expressions are constant, and what their values are."""

import math
import operator
from collections.abc import Callable, Mapping, Set
from typing import Any

from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.builtins import DERIVATIVES, is_pure_function, is_texture_lookup
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax import tree
from glslpack.syntax.operators import apply_to_integers, wrap_int
from glslpack.syntax.tokens import integer_value

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "==": operator.eq, "!=": operator.ne, "^^": operator.ne, "&&": min, "||": max,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
PREFIXES: dict[str, Callable[[Any], Value]] = {
    "+": operator.pos, "-": operator.neg, "!": operator.not_, "~": lambda value: ~int(value),
}  # fmt: skip


def is_constructor(call: tree.Call, analysis: Analysis) -> bool:
    if targets := analysis.targets_of(call):
        return targets[0].kind == "struct"
    return builtin_type(call.name) is not None


def is_constant_function(name: str) -> bool:
    """Whether this built-in gives a constant if its arguments are constants."""
    varies = name in DERIVATIVES or name == "textureSize" or is_texture_lookup(name)
    return is_pure_function(name) and not varies


def is_constant(node: tree.Node, analysis: Analysis, also: Set[Symbol] = frozenset()) -> bool:
    """Whether this is a constant expression, if the symbols in `also` count as constants."""
    match node:
        case tree.Name():
            if symbol := analysis.symbol_of(node):
                return symbol.is_constant or symbol in also
            return node.name.startswith("gl_Max")
        case tree.Length():
            return True
        case tree.Assign() | tree.Unary(operator="++" | "--"):
            return False
        case tree.Call() if not is_constructor(node, analysis):
            if analysis.targets_of(node) or not is_constant_function(node.name):
                return False
    return all(is_constant(child, analysis, also) for child in tree.children(node))


def constant_integer(node: tree.Node | None, analysis: Analysis) -> int | None:
    """The value of an int or uint constant expression; None if it is anything else."""
    value = constant_value(node, analysis)
    return value if type(value) is int else None


def constant_value(
    node: tree.Node | None, analysis: Analysis, known: Mapping[Symbol, Value | None] = {}
) -> Value | None:
    """The value of a scalar expression, if it can be worked out.

    `known` gives values to variables that are not constants.
    """
    type = node and analysis.type_of(node)
    if not (type and type.is_scalar):
        return None

    def value_of(child: tree.Node) -> Value | None:
        return constant_value(child, analysis, known)

    value: Value | None = None
    match node:
        case tree.Literal():
            value = _literal_value(node.text, type)
        case tree.Name() if symbol := analysis.symbol_of(node):
            value = known.get(symbol, symbol.value)
        case tree.Length() if array := analysis.type_of(node.base):
            value = array.sizes[0] if array.sizes else None
        case tree.Unary() if node.operator in PREFIXES:
            value = value_of(node.operand)
            value = None if value is None else PREFIXES[node.operator](value)
        case tree.Binary() if (left := value_of(node.left)) is not None:
            right = value_of(node.right)
            value = None if right is None else apply_operator(node.operator, left, right, type)
        case tree.Ternary() if (condition := value_of(node.condition)) is not None:
            choices = value_of(node.otherwise), value_of(node.then)
            value = None if None in choices else choices[bool(condition)]
        case tree.Call(arguments=[only]) if node.name == type.name:
            value = value_of(only)
    return convert(value, type)


def apply_operator(symbol: str, left: Any, right: Any, result: Type) -> Any:
    """A binary operator whose result has this type; None where that is undefined.

    Floats are not rounded, so fractions give an exact result.
    """
    if result.scalar in ("int", "uint"):
        are_whole = isinstance(left, int) and isinstance(right, int)
        return apply_to_integers(symbol, left, right) if are_whole else None
    if symbol not in _OPERATIONS or (symbol == "/" and not right):
        return None
    return _OPERATIONS[symbol](left, right)


def convert(value: Value | None, type: Type | None) -> Value | None:
    """The value as the constructor of a scalar type makes it."""
    if value is None or type is None or not math.isfinite(value):
        return None
    if type.scalar in ("int", "uint"):
        return wrap_int(int(value)) if type.scalar == "int" else int(value) % 2**32
    return bool(value) if type.scalar == "bool" else float(value)


def _literal_value(text: str, type: Type) -> Value | None:
    if type.scalar in ("int", "uint"):
        return integer_value(text)
    return text == "true" if type.scalar == "bool" else float(text.rstrip("fFlL"))
