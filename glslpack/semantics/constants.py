"""Constant expressions in a resolved tree."""

from glslpack.semantics.builtins import DERIVATIVES, is_pure_function, is_texture_lookup
from glslpack.semantics.types import INT, UINT, builtin_type
from glslpack.syntax import tree
from glslpack.syntax.operators import apply_to_integers, wrap_int
from glslpack.syntax.tokens import integer_value


def is_constructor(call: tree.Call) -> bool:
    if call.targets:
        return call.targets[0].kind == "struct"
    return builtin_type(call.name) is not None


def is_constant(node: tree.Node, also: frozenset[tree.Symbol] = frozenset()) -> bool:
    """Whether this is a constant expression, if the symbols in `also` count as constants."""
    match node:
        case tree.Name(symbol=None):
            return node.name.startswith("gl_Max")
        case tree.Name(symbol=tree.Symbol() as symbol):
            return symbol.is_constant or symbol in also
        case tree.Length():
            return True
        case tree.Assign() | tree.Unary(operator="++" | "--"):
            return False
        case tree.Call() if not is_constructor(node):
            name = node.name
            varies = name in DERIVATIVES or name == "textureSize" or is_texture_lookup(name)
            if node.targets or varies or not is_pure_function(name):
                return False
    return all(is_constant(child, also) for child in tree.children(node))


def constant_integer(node: tree.Node | None) -> int | None:
    """The value of an integer constant expression, as far as array sizes need it."""
    match node:
        case tree.Literal():
            value = integer_value(node.text)
            return wrap_int(value) if value is not None and node.type == INT else value
        case tree.Name(symbol=tree.Symbol() as symbol):
            return symbol.value
        case tree.Length(base=base) if base.type and base.type.sizes:
            return base.type.sizes[0]
        case tree.Unary(operator="-" | "+") if node.type == INT:
            value = constant_integer(node.operand)
            return value and (wrap_int(-value) if node.operator == "-" else value)
        case tree.Binary() if node.type in (INT, UINT):
            left, right = constant_integer(node.left), constant_integer(node.right)
            if left is None or right is None:
                return None
            value = apply_to_integers(node.operator, left, right)
            return value % 2**32 if value and node.type == UINT else value
    return None
