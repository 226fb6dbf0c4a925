"""Literals, indices, members, swizzles and `length()`; and what may be assigned to."""

from typing import TypeGuard

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults
from glslpack.semantics.constants import constant_integer, is_constant
from glslpack.semantics.types import INT, INTEGERS, SWIZZLE_SETS, Type, is_swizzle, swizzle_indices
from glslpack.syntax import tokens, tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import ES_100

_READ_ONLY = {
    "const": ("a constant", "drop 'const' from its declaration"),
    "uniform": ("a uniform", "change a copy of it instead"),
    "attribute": ("an input", "change a copy of it instead"),
}


def number_suffix(node: tree.Literal, context: CheckContext) -> Faults:
    """Reports a suffix that the version lacks. glslang checks none inside an `#if` or a guard."""
    if not (suffix := node.text[-1] > "9" and tokens.number_suffix(node.text).lower()):
        return
    digits = node.text[: -len(suffix)]
    if suffix == "f" and digits.isdigit():
        yield Fault(node, Code.NUMBER_SUFFIX, f"'{node.text}' is not a number", f"write {digits}.0")
    if suffix != "f" or context.version == ES_100:
        message = f"this GLSL version has no suffix '{suffix}' for numbers"
        help = f"write {digits}" + f", or {USE_300}" * (suffix == "f")
        yield Fault(node, Code.NUMBER_SUFFIX, message, help)


def integer_literal(node: tree.Literal, context: CheckContext) -> Faults:
    type, text = context.type_of(node), node.text
    if type and type in INTEGERS:
        value = tokens.integer_value(text)
        if value is None and (len(text) < 32 or not text.rstrip("uU").isalnum()):
            help = "a whole number that starts with 0 is octal, and only a whole one can end in 'u'"
            yield Fault(node, Code.SYNTAX, f"'{text}' is not a number", help)
        if (value is None or value >= 2**32) and context.version != ES_100:
            help = f"for a float, write {text}.0"
            yield Fault(node, Code.COMPILER, f"{text} does not fit in 32 bits", help)


def index(node: tree.Index, context: CheckContext) -> Faults:
    if node.index is None:
        yield Fault(node, Code.SYNTAX, "expected an index between '[' and ']'", "add one")
        return
    base, given = context.type_of(node.base), context.type_of(node.index)
    if not (base and given):
        return
    if base.element() is None:
        help = "only arrays, vectors and matrices have elements"
        yield Fault(node, Code.TYPE_MISMATCH, f"cannot index {base.with_article}", help)
    if given not in INTEGERS:
        message = f"an index must be an int, and this is {given.with_article}"
        yield context.mismatch(node.index, INT, message)
    if kind := _needs_constant_index(node, base, context):
        what = f"an index into {kind} must be a constant"
        yield from context.not_constant(node.index, what, "pick the element with 'if' or 'switch'")
    size, is_fixed = base.length, is_constant(node.index, context.analysis)
    value = constant_integer(node.index, context.analysis) if is_fixed else None
    if value is not None and (value < 0 or (size and value >= size)):
        help = f"use an index from 0 to {size - 1}" if size else "indices start at 0"
        message = f"the index {value} is out of range for {base.with_article}"
        yield Fault(node.index.extent, Code.COMPILER, message, help)


def _needs_constant_index(node: tree.Index, base: Type, context: CheckContext) -> str | None:
    """Describes the indexed value, if its index must be constant. loops.py has ES 1.00's rule."""
    symbol = context.symbol_of(node.base)
    if symbol and symbol is context.library.variables.get(symbol.name):
        is_free = (symbol.name, context.library.profile.target) == ("gl_FragData", "webgl1")
        return symbol.name if base.sizes and not is_free and "Sample" not in symbol.name else None
    if context.version == ES_100:
        return None
    if base.is_sampler or base.is_block:
        return f"an array of {'blocks' if base.struct else 'samplers'}"
    is_output = symbol and symbol.is_global and "out" in symbol.qualifiers
    return "a fragment output" if is_output and context.stage == "frag" else None


def member(node: tree.Field, context: CheckContext) -> Faults:
    if not (base := context.type_of(node.base)):
        return
    if _is_sequence(node.base) and base.holds_sampler:
        message = "a struct that holds a sampler cannot pass through the comma operator"
        yield Fault(node.base, Code.COMMA_OPERAND, message, "use separate statements")
    name, help = node.name, ""
    if base.sizes:
        help = "call it, as length()" if name == "length" else "pick an element first, with [...]"
    elif base.struct:
        help = "" if name in base.struct.members else f"it has {', '.join(base.struct.members)}"
    elif base.is_matrix:
        help = "index a matrix with [...]"
    elif not base.is_vector:
        help = "only vectors and structs have any"
    elif not is_swizzle(name) or max(swizzle_indices(name)) >= base.rows:
        sets = " or ".join(letters[: base.rows] for letters in SWIZZLE_SETS)
        help = f"a swizzle is up to four letters, all from {sets}"
    if help:
        message = (
            f"{base.with_article} has no {'component' if base.is_basic else 'member'} '{name}'"
        )
        yield Fault(node, Code.TYPE_MISMATCH, message, help, name)


def length_method(node: tree.Length, context: CheckContext) -> Faults:
    if (base := context.type_of(node.base)) and not base.sizes:
        message = f"only an array has a length() method, and this is {base.with_article}"
        yield Fault(node, Code.TYPE_MISMATCH, message, "for a vector's length, write length(v)")


def assignable(node: tree.Expression, context: CheckContext) -> Faults:
    """Yields an error unless the expression is an l-value."""
    whole, outer = node, None
    # Chromium lets `(a, b)` stand for `b`, and `v.xx[0]` for `v.x`.
    while isinstance(node, tree.Index | tree.Field) or _is_sequence(node):
        base = context.type_of(node.base) if isinstance(node, tree.Field) else None
        swizzle = node.name if isinstance(node, tree.Field) and base and base.is_vector else ""
        if len(set(swizzle)) < len(swizzle) and not isinstance(outer, tree.Index):
            message = f"cannot assign to '.{swizzle}', which names a component twice"
            yield Fault(node, Code.COMPILER, message, "name each component once")
        outer, node = node, node.right if isinstance(node, tree.Binary) else node.base
    if (type := context.type_of(node)) and type.holds_sampler:
        message = "cannot assign to a sampler, or to any part of a struct that holds one"
        yield Fault(whole.extent, Code.COMPILER, message, "pass samplers to functions instead")
    if not isinstance(node, tree.Name):
        message = "cannot assign to this, which is not a variable"
        yield Fault(node.extent, Code.COMPILER, message, "to compare two values, write '=='")
    elif (symbol := context.symbol_of(node)) and (reason := _read_only(symbol, context.stage)):
        message = f"cannot assign to '{node.name}', which is {reason[0]}"
        yield Fault(node, Code.COMPILER, message, reason[1], node.name)


def _read_only(symbol: Symbol, stage: str) -> tuple[str, str] | None:
    """For a read-only variable, the words for its kind and the help; else None."""
    words = set(symbol.qualifiers)
    if (symbol.is_global and "in" in words) or (stage == "frag" and "varying" in words):
        words.add("attribute")
    return next((reason for word, reason in _READ_ONLY.items() if word in words), None)


def _is_sequence(node: tree.Node) -> TypeGuard[tree.Binary]:
    return isinstance(node, tree.Binary) and node.operator == ","
