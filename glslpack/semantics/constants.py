"""Constant expressions: which expressions are constant, and what their values are."""

import itertools
import math
import operator
import struct
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, TypeVar

from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.builtin_values import call_builtin, componentwise, dot, single_precision
from glslpack.semantics.builtins import is_constant_function
from glslpack.semantics.overloads import converts
from glslpack.semantics.types import Type, swizzle_indices, types_match
from glslpack.syntax import tree
from glslpack.syntax.language import ES_100
from glslpack.syntax.operators import PREFIXES, apply_to_integers, wrap_int
from glslpack.syntax.tokens import integer_value

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "==": operator.eq, "!=": operator.ne, "^^": operator.ne, "&&": min, "||": max,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip

_SCALARS: dict[str, Callable[[Any], Any]] = {
    "bool": bool, "int": lambda x: wrap_int(int(x)), "uint": lambda x: int(x) % 2**32,
    "float": single_precision, "double": float,
}  # fmt: skip

_Tolerated = Container[Symbol | str]
"""Variables to treat as constants, and "," if the comma operator is to be allowed."""
_Required = TypeVar("_Required")
Known = Mapping[Symbol, Value | None]
"""Values to assume for some variables that are not constants."""
NONE_KNOWN: Known = {}


def is_constructor(call: tree.Call, analysis: Analysis) -> bool:
    """Whether a call constructs a struct or a built-in type."""
    if targets := analysis.targets_of(call):
        return targets[0].kind == "struct"
    return analysis.library.type(call.name) is not None


def prevents_constancy(node: tree.Node, analysis: Analysis, also: _Tolerated = ()) -> bool:
    """Whether a node is non-constant even if its operands are constant."""
    match node:
        case tree.Name():
            symbol = analysis.variable_of(node)
            return not (symbol and (symbol.is_constant or symbol in also))
        case tree.Call() if not is_constructor(node, analysis):
            return bool(analysis.targets_of(node)) or not is_constant_function(node.name)
        case tree.Binary(operator=","):
            return analysis.library.profile.version != ES_100 and "," not in also
        case tree.Assign() | tree.Unary(operator="++" | "--") | tree.Opaque():
            return True
    return False


def non_constant_part(
    node: tree.Node, analysis: Analysis, also: _Tolerated = ()
) -> tree.Node | None:
    """The innermost part of an expression that keeps it from being constant."""
    # An array's length is constant even if the array is not.
    for child in () if isinstance(node, tree.Length) else tree.children(node):
        if part := non_constant_part(child, analysis, also):
            return part
    return node if prevents_constancy(node, analysis, also) else None


def is_constant(node: tree.Node, analysis: Analysis, also: _Tolerated = ()) -> bool:
    return non_constant_part(node, analysis, also) is None


def constant_value(
    node: tree.Node | None, analysis: Analysis, known: Known = NONE_KNOWN
) -> Value | None:
    """The value of an expression; None if it is no constant, is undefined or is not known.

    `known` gives values to variables that are not constants.
    """
    try:
        return _evaluate(node, analysis, known) if node else None
    except (ArithmeticError, LookupError, TypeError, ValueError, struct.error):
        # Operands of the wrong types end up here too. A check reports those.
        return None


def constant_integer(node: tree.Node | None, analysis: Analysis) -> int | None:
    """The value of a constant int or uint; None if it is anything else, or is not known."""
    value = constant_value(node, analysis)
    return value[0] if value and len(value) == 1 and type(value[0]) is int else None


def initial_value(node: tree.Node | None, type: Type | None, analysis: Analysis) -> Value | None:
    """The value that an initialiser gives to a variable of this type."""
    value, given = constant_value(node, analysis), node and analysis.type_of(node)
    if not (value and given and type):
        return None
    if converts(analysis.library.profile.version, given, type):
        return _converted(value, type)
    return value if types_match(given, type) else None


def apply_operator(symbol: str, left: Any, right: Any, result: Type) -> Any:
    """Applies a binary operator to two components; None where the result is undefined.

    Floats are not rounded, so `Fraction`s give an exact result.
    """
    if result.is_integral:
        are_whole = isinstance(left, int) and isinstance(right, int)
        return apply_to_integers(symbol, left, right) if are_whole else None
    if symbol not in _OPERATIONS or (symbol == "/" and not right):
        return None
    return _OPERATIONS[symbol](left, right)


def _evaluate(node: tree.Node, analysis: Analysis, known: Known) -> Value:
    type = _required(analysis.type_of(node))
    match node:
        case tree.Literal():
            return _converted([_literal_value(node.text, type)], type)
        case tree.Name():
            symbol = _required(analysis.variable_of(node))
            return _required(known.get(symbol, symbol.value))
        case tree.Length():
            return (_required(_required(analysis.type_of(node.base)).sizes[0]),)
    operands = node.arguments if isinstance(node, tree.Call) else tree.children(node)
    values = [_evaluate(operand, analysis, known) for operand in operands]
    types = [_required(analysis.type_of(operand)) for operand in operands]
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
            return tuple(values[0][index] for index in swizzle_indices(node.name))
        case tree.Call() if is_constructor(node, analysis):
            return _construct(type, values, types[0]) if type.is_basic else tuple(values)
        case tree.Call() if not analysis.targets_of(node):
            return _converted(call_builtin(node.name, values, types[0]), type)
    raise ValueError("not a constant")


def _required(value: _Required | None) -> _Required:
    """The value itself. Raises ValueError if it is None, which ends the evaluation."""
    if value is None:
        raise ValueError("not known")
    return value


def _literal_value(text: str, type: Type) -> bool | int | float | None:
    if type.is_integral:
        return integer_value(text)
    return text == "true" if type.scalar == "bool" else float(text.rstrip("fFlL"))


def _converted(components: Sequence[Any], type: Type) -> Value:
    """The components as the constructor of a scalar, vector or matrix type makes them."""
    is_defined = all(map(math.isfinite, components)) and len(components) == type.components
    if not (is_defined and type.is_basic):
        raise ValueError("undefined")
    return tuple(map(_SCALARS[str(type.scalar)], components))


def _binary(symbol: str, values: list[Value], types: list[Type], result: Type) -> Value:
    left, right = values
    if symbol == ",":
        return right
    if symbol in ("==", "!="):
        return ((left == right) == (symbol == "=="),)
    if symbol == "*" and min(map(len, values)) > 1 and any(type.is_matrix for type in types):
        inner = types[1].rows
        height = len(left) // inner
        columns = (right[start : start + inner] for start in range(0, len(right), inner))
        products = [dot(left[row::height], column) for column in columns for row in range(height)]
        return _converted(products, result)
    return _converted(
        componentwise(lambda a, b: apply_operator(symbol, a, b, result), values), result
    )


def _element(whole: Value, index: int, base: Type, result: Type) -> Value:
    if base.sizes:
        return tuple(whole[index])
    return _converted(whole[index * result.rows : (index + 1) * result.rows], result)


def _construct(type: Type, values: list[Value], first: Type) -> Value:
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
