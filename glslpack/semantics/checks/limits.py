"""The sizes past which Chromium refuses a shader."""

import math

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.checks.context import CheckContext, Faults, UnitFaults, locator
from glslpack.semantics.constants import is_constant
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.types import Struct, Type
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import MAX_WEBGL_PARENTHESES
from glslpack.syntax.parser import MAX_WEBGL_NESTING, nesting_fault
from glslpack.syntax.phrases import PHRASES
from glslpack.syntax.tokens import parenthesis_depth

_MAX_VARIABLE_BYTES = 65535
_MAX_UNIFORM_BYTES = 2**31
_MAX_PARAMETERS = 255
_MAX_STRUCT_NESTING = 4
_LARGEST_MEMBER = 64


def large_structs(shader: ResolvedUnit) -> UnitFaults:
    """Reports variables whose struct alone is too large. No trigger can find those."""
    items = shader.unit.items_with("struct")
    text = "".join(item.declaration.text for item in items)
    is_flat = text.count("struct") < 2 and "[" not in text
    if is_flat and len(text) < _MAX_VARIABLE_BYTES // _LARGEST_MEMBER:
        return
    symbols = (s for struct in shader.parsed(items).values() for s in struct.analysis.declarations)
    if any(s.kind == "struct" and _bytes(s.type, {}) > _MAX_VARIABLE_BYTES for s in symbols):
        for item, resolved in shader.parsed(shader.items).items():
            context, locate = CheckContext(resolved, set()), locator(shader, item, resolved)
            for node in tree.find(resolved.nodes[0], tree.Declarator):
                yield from (fault.placed(locate) for fault in large_variable(node, context))


def large_variable(node: tree.Declarator, context: CheckContext) -> Faults:
    symbol = context.symbol_of(node)
    if symbol and symbol.kind != "member" and symbol.type and not symbol.type.is_basic:
        most = _MAX_UNIFORM_BYTES if "uniform" in symbol.qualifiers else _MAX_VARIABLE_BYTES
        if (size := _bytes(symbol.type, {})) > most:
            message = f"'{node.name}' takes {size:,} bytes; WebGL allows {most:,}"
            yield Fault(node, Code.WEBGL_LIMIT, message, "keep the data in a texture", node.name)


def _bytes(type: Type | None, known: dict[Struct, int]) -> int:
    if type is None:
        return 0
    if type.struct and type.struct not in known:
        known[type.struct] = sum(_bytes(member, known) for member in type.struct.types)
    one = known[type.struct] if type.struct else 4 * type.components
    return one * math.prod(size or 1 for size in type.sizes)


def struct_nesting(node: tree.TypeName, context: CheckContext) -> Faults:
    is_member = isinstance(context.grandparent, tree.TypeName | tree.InterfaceBlock)
    if is_member and _nesting(context.type_of(node)) >= _MAX_STRUCT_NESTING:
        message = f"WebGL allows structs to nest only {_MAX_STRUCT_NESTING} deep"
        help = f"move the members of '{node.name}' up a level"
        yield Fault(node, Code.STRUCT_NESTING, message, help)


def _nesting(type: Type | None, limit: int = _MAX_STRUCT_NESTING) -> int:
    if type is None or type.struct is None or limit == 0:
        return 0
    return 1 + max((_nesting(member, limit - 1) for member in {*type.struct.types}), default=0)


def many_parameters(node: tree.Function, context: CheckContext) -> Faults:
    if len(node.parameters) > _MAX_PARAMETERS:
        message = f"WebGL allows a function at most {_MAX_PARAMETERS} parameters"
        yield Fault(node, Code.WEBGL_LIMIT, message, "pass a struct or an array")


def deep_nesting(root: tree.Node, context: CheckContext) -> Faults:
    declaration, analysis = context.resolved.declaration, context.resolved.analysis
    if not PHRASES["<deep>"](declaration):
        return
    if _depth(root, analysis) > MAX_WEBGL_NESTING:
        yield nesting_fault(context.text, root.extent[0])
    elif parenthesis_depth(context.text) > MAX_WEBGL_PARENTHESES:
        message = f"WebGL allows parentheses to nest only about {MAX_WEBGL_PARENTHESES:,} deep"
        yield Fault(root, Code.WEBGL_LIMIT, message, "remove those that change nothing")


def _depth(node: tree.Node, analysis: Analysis) -> int:
    """A node's depth in Chromium, which folds constants and makes each branch or body a block."""
    below = [_depth(part, analysis) + _is_bare_branch(part, node) for part in tree.children(node)]
    is_flat = isinstance(node, tree.Expression) and max(below, default=1) == 1
    if is_flat and is_constant(node, analysis):
        return 1
    return max(below, default=0) + (not isinstance(node, tree.Evaluate))


def _is_bare_branch(child: tree.Node, parent: tree.Node) -> bool:
    if isinstance(parent, tree.If):
        return not isinstance(child, tree.Block | tree.Expression)
    body = parent.body if isinstance(parent, tree.Loop) else None
    return child is body and not isinstance(child, tree.Block)
