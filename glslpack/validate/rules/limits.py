"""The sizes past which Chromium refuses a shader."""

import math
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.constants import is_constant
from glslpack.semantics.folding import fold_integer
from glslpack.semantics.resolver import analyse
from glslpack.semantics.types import Struct, Type
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.parser import NestingError, ParseError, parse
from glslpack.syntax.tokens import TOKEN, integer_value
from glslpack.validate.places import occurrences
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl
from glslpack.validate.targets import Profile

_MAX_VARIABLE_BYTES = 65535
_MAX_UNIFORM_BYTES = 2**31
_MAX_DEPTH = 256
_MAX_PARAMETERS = 255
_MAX_CALL_DEPTH = 256

# The brackets after a declared name, and those after a type.
_ARRAY_SIZE = re.compile(
    r"(?:\b(?!return\b|else\b)\w++\s++|[,}]\s*+)\w++\s*+\[(\s*\d+\s*\])?|\]\s*[A-Za-z_]"
)
# Uniforms may be so large that only a division or a long number is worth a parse.
_DOUBTFUL_SIZE = re.compile(r"\[[^]]*?(?:[/%]|\d{8})")
# Even this many mat4 fit.
_SMALL_ARRAY = _MAX_VARIABLE_BYTES // 64
_OPERATOR = re.compile(r"[-+*/%&|^<>=?!~(\[]")


def _bytes(type: Type | None, known: dict[Struct, int]) -> int:
    if type is None:
        return 0
    if type.struct and type.struct not in known:
        known[type.struct] = sum(_bytes(each, known) for each in type.struct.members.values())
    one = known[type.struct] if type.struct else 4 * type.components
    return one * math.prod(size or 1 for size in type.sizes)


def _large_variables(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for each in tree.find(node, tree.Declarator):
        symbol = analysis.symbol_of(each)
        if not symbol:
            continue
        most = _MAX_UNIFORM_BYTES if "uniform" in symbol.qualifiers else _MAX_VARIABLE_BYTES
        if (size := _bytes(symbol.type, {})) > most:
            message = f"'{each.name}' takes {size:,} bytes; WebGL allows {most:,}"
            help = "keep the data in a texture"
            yield Finding(each, Code.WEBGL_LIMIT, message, help, symbol=each.name)
        operations = (e for size in filter(None, each.sizes) for e in tree.find(size, tree.Binary))
        for operation in operations:
            if operation.operator in ("/", "%") and fold_integer(operation.right, analysis) == 0:
                message = f"the size of '{each.name}' divides by zero"
                yield Finding(operation, Code.ARRAY_TYPE, message, "change the right side")


def _may_declare_array(declaration: Declaration) -> object:
    text = declaration.text
    is_uniform = "uniform" in declaration.names and not declaration.function
    return "[" in text and (_DOUBTFUL_SIZE if is_uniform else _ARRAY_SIZE).search(text)


def _may_be_large_array(declaration: Declaration, environment: Sequence[str]) -> bool:
    """Whether its elements may be structs, or its size is anything but a small number."""
    sizes = (size.strip("] \t\n") for size in _ARRAY_SIZE.findall(declaration.text))
    is_small = all(0 < (integer_value(size) or 0) <= _SMALL_ARRAY for size in sizes)
    return not is_small or any("struct" in text for text in (declaration.text, *environment))


def _may_have_large_struct(context: RuleContext) -> bool:
    """A struct is large through an array, another struct, or a great many members."""
    items = context.items_with("struct")
    text = "".join(item.declaration.text for item in items)
    if text.count("struct") < 2 and "[" not in text and len(text) < _SMALL_ARRAY:
        return False
    analysis = analyse(context.unit, items)
    names = (name for node in analysis.trees.values() for name in tree.find(node, tree.TypeName))
    structs = filter(None, map(analysis.symbol_of, names))
    return any(_bytes(each.type, {}) > _MAX_VARIABLE_BYTES for each in structs)


large_array = DeclarationRule(
    in_webgl, None, _may_declare_array, _may_be_large_array, check_tree=_large_variables
)
large_struct = DeclarationRule(in_webgl, _may_have_large_struct, check_tree=_large_variables)


def _may_be_deep(declaration: Declaration) -> bool:
    """Each level takes an operator or a bracket in one statement, or a block around it."""
    text = declaration.text
    if len(text) < 2 * _MAX_DEPTH - 16:
        return False
    nesting = 2 * text.count("else") + 2 * text.count("{")
    long = (part for part in text.split(";") if nesting + len(part) > _MAX_DEPTH - 8)
    return any(nesting + len(_OPERATOR.findall(part)) > _MAX_DEPTH - 8 for part in long)


def _depth(node: tree.Node) -> int:
    """As Chromium counts: constants are folded, and every branch and loop body is a block."""
    below = [_depth(child) + _is_bare_branch(child, node) for child in tree.children(node)]
    is_flat = isinstance(node, tree.Expression) and max(below, default=1) == 1
    if is_flat and is_constant(node, Analysis()):
        return 1
    return max(below, default=0) + (not isinstance(node, tree.Evaluate))


def _is_bare_branch(child: tree.Node, parent: tree.Node) -> bool:
    if isinstance(parent, tree.If):
        return not isinstance(child, tree.Block | tree.Expression)
    body = parent.body if isinstance(parent, tree.For | tree.While | tree.Do) else None
    return child is body and not isinstance(child, tree.Block)


@DeclarationRule(in_webgl, if_declaration=_may_be_deep).on_tokens
def deep_nesting(declaration: Declaration, profile: Profile) -> Iterator[Finding]:
    """Parses for itself, since the deepest code is past what the parser accepts."""
    try:
        is_too_deep = any(_depth(node) > _MAX_DEPTH for node in parse(declaration.text))
    except ParseError as error:
        is_too_deep = isinstance(error, NestingError)
    if is_too_deep and (first := TOKEN.search(declaration.text)):
        yield Finding(
            first.span(),
            Code.WEBGL_LIMIT,
            f"WebGL allows code to nest at most {_MAX_DEPTH} deep",
            "split long expressions with variables, and long chains with 'switch'",
            notes=("each operator in a chain adds one level, and each 'else if' two",),
        )


@DeclarationRule(
    in_webgl, if_declaration=lambda each: each.header.count(",") >= _MAX_PARAMETERS
).on_tree
def many_parameters(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    if isinstance(node, tree.Function) and len(node.parameters) > _MAX_PARAMETERS:
        message = f"WebGL allows a function at most {_MAX_PARAMETERS} parameters"
        yield Finding(node, Code.WEBGL_LIMIT, message, "pass a struct or an array")


def deep_calls(context: RuleContext) -> Iterator[Diagnostic]:
    if len(context.unit.items) <= _MAX_CALL_DEPTH:
        return
    # Overloads count as one function, so that a name in their own header makes no chain.
    depths: dict[str, int] = {}
    for item in context.unit.items:
        if name := item.declaration.function:
            called = {each for each in item.declaration.names if each in depths} - {name}
            depths[name] = 1 + max((depths[each] for each in called), default=0)
            if depths[name] > _MAX_CALL_DEPTH:
                message = f"WebGL allows calls to nest at most {_MAX_CALL_DEPTH} deep"
                help = "merge some of the functions"
                yield occurrences(name, item, context.bundle)[0].diagnostic(
                    Code.WEBGL_LIMIT, message, help=help
                )
                return
