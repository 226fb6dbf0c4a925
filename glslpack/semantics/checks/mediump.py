"""Hashes that work on a desktop, where mediump has 32 bits, and break on a phone's 16."""

from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.checks.context import CheckContext, Faults
from glslpack.semantics.constants import constant_integer, constant_value, is_constructor
from glslpack.semantics.precision import PrecisionAnalysis
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault

_MEDIUMP_BITS = 16
_LARGE_FACTOR = 1000
_MEDIUMP = "mediump: 16 bits on many phones"
_NARROW = ("lowp", "mediump")


def _is_wide(node: tree.Node, analysis: Analysis) -> bool:
    """Whether this is a literal, a named constant or a shift of more than 16 bits."""
    match node:
        case tree.Call() if is_constructor(node, analysis):
            return any(_is_wide(argument, analysis) for argument in node.arguments)
        case tree.Unary():
            return _is_wide(node.operand, analysis)
        case tree.Literal() | tree.Name() | tree.Binary(operator="<<"):
            return (constant_integer(node, analysis) or 0).bit_length() > _MEDIUMP_BITS
    return False


def _hash_step(
    node: tree.Node, analysis: Analysis
) -> tuple[tree.Expression, tree.Expression] | None:
    """For a hash step that needs over 16 bits: the operand that is hashed, and the constant."""
    if not ((type := analysis.type_of(node)) and type.is_integral):
        return None
    match node:
        case tree.Binary(operator=symbol, left=left, right=right):
            pass
        case tree.Assign(operator=symbol, target=left, value=right):
            symbol = symbol.removesuffix("=")
        case _:
            return None
    if symbol in ("<<", ">>"):
        return (left, right) if (constant_integer(right, analysis) or 0) >= _MEDIUMP_BITS else None
    if symbol not in ("*", "^"):
        return None
    orders = (left, right), (right, left)
    return next((pair for pair in orders if _is_wide(pair[1], analysis)), None)


def _high_bit_sources(node: tree.Node | None) -> Iterator[tree.Node]:
    """An expression, and those of its operands whose high bits reach its result."""
    if node:
        yield node
    if isinstance(node, tree.Binary) and node.operator in ("*", "^", "+", "|"):
        yield from _high_bit_sources(node.left)
        yield from _high_bit_sources(node.right)


def _truncated_constants(node: tree.Node, analysis: Analysis) -> Iterator[tree.Expression]:
    """The wide constants that meet a narrow operand, or whose result is stored in a narrow one."""
    precision_of = PrecisionAnalysis(analysis).qualifier_of
    for inner in tree.walk(node):
        if (step := _hash_step(inner, analysis)) and precision_of(step[0]) in _NARROW:
            yield step[1]
        if isinstance(inner, tree.Assign):
            precision = precision_of(inner.target)
        elif isinstance(inner, tree.Declarator | tree.Jump):
            receiver = analysis.symbol_of(node if isinstance(inner, tree.Jump) else inner)
            precision = receiver.precision if receiver else None
        else:
            continue
        for part in _high_bit_sources(inner.value) if precision in _NARROW else ():
            is_right_shift = isinstance(part, tree.Binary) and part.operator == ">>"
            if not is_right_shift and (step := _hash_step(part, analysis)):
                yield step[1]


def integer_hash(root: tree.Node, context: CheckContext) -> Faults:
    if not any(type.is_integral for type in context.analysis.types()):
        return
    analysis = context.resolved.analysis
    operations = (node for node in tree.walk(root) if type(node) in (tree.Binary, tree.Assign))
    if not any(_hash_step(node, analysis) for node in operations):
        return
    if constant := next(_truncated_constants(root, analysis), None):
        message = "this needs 32-bit integers, but these are " + _MEDIUMP
        help = "add 'precision highp int;' above it, and state no lower precision in the hash"
        yield Fault(constant, Code.MEDIUMP_INT_HASH, message, help, severity="warning")


def _factors(node: tree.Node) -> list[tree.Node]:
    if isinstance(node, tree.Binary) and node.operator == "*":
        return _factors(node.left) + _factors(node.right)
    return [node]


def _is_large(node: tree.Node | None, analysis: Analysis) -> bool:
    if isinstance(node, tree.Call) and is_constructor(node, analysis):
        return any(_is_large(argument, analysis) for argument in node.arguments)
    type = node and analysis.type_of(node)
    value = constant_value(node, analysis) if type and type.is_scalar else None
    return any(isinstance(part, float) and abs(part) >= _LARGE_FACTOR for part in value or ())


def _asks_for_narrow_floats(resolved: ResolvedItem) -> bool:
    """Whether a float that the declaration has or uses is `lowp` or `mediump`."""
    symbols = (*resolved.analysis.declarations, *(s for group in resolved.visible for s in group))
    floats = (s.precision for s in symbols if s.type and s.type.scalar == "float")
    return any(precision in _NARROW for precision in (resolved.precisions.get("float"), *floats))


def sine_hash(node: tree.Node, context: CheckContext) -> Faults:
    if "fract" not in context.text or not _asks_for_narrow_floats(context.resolved):
        return
    analysis = context.resolved.analysis
    precision_of = PrecisionAnalysis(analysis).qualifier_of
    declared = tree.find(node, tree.Declarator)
    large = {analysis.symbol_of(local) for local in declared if _is_large(local.value, analysis)}

    def is_large(factor: tree.Node) -> bool:
        return _is_large(factor, analysis) or analysis.symbol_of(factor) in large

    fractions = (call for call in tree.find(node, tree.Call) if call.name == "fract")
    for call in fractions:
        for product in tree.find(call, tree.Binary):
            factors = _factors(product)
            waves = [f for f in factors if isinstance(f, tree.Call) and f.name in ("sin", "cos")]
            if waves and any(map(is_large, factors)) and precision_of(product) in _NARROW:
                message = "this hash needs 32-bit floats, but these are " + _MEDIUMP
                help = "use 'precision highp float;', or declare the hash's inputs highp"
                yield Fault(call, Code.MEDIUMP_FLOAT_HASH, message, help, severity="warning")
                return
