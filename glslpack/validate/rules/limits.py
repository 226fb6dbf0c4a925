"""The sizes past which Chromium refuses a shader."""

import functools
import math
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.constants import is_constant
from glslpack.semantics.types import Struct, Type
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.parser import NestingError, ParseError, parse
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule
from glslpack.validate.targets import Profile

_MAX_VARIABLE_BYTES = 65535
_MAX_DEPTH = 256
_MAX_PARAMETERS = 255
_MAX_CALL_DEPTH = 256

_ARRAY_DECLARATION = re.compile(r"(?:\b(?!return|else)\w++\s+|,\s*)\w++\s*\[|\]\s*[A-Za-z_]")
_LARGE_INTEGER = re.compile(r"(?<![\w.])(?:\d\d++(?![.eE])|0[xX])|<<")
_OPERATOR = re.compile(r"[-+*/%&|^<>=?!~(\[]")


def _may_be_large(declaration: Declaration, context: Sequence[str]) -> bool:
    sizes = re.findall(r"\[[^]]*\]", " ".join([declaration.text, *context]))
    constants = re.findall(r"\bconst\b[^;]*", " ".join([declaration.text, *context]))
    return any(map(_LARGE_INTEGER.search, sizes + constants))


def _bytes(type: Type | None, known: dict[Struct, int]) -> int:
    if type is None:
        return 0
    if type.struct and type.struct not in known:
        known[type.struct] = sum(_bytes(each, known) for each in type.struct.members.values())
    one = known[type.struct] if type.struct else 4 * type.components
    return one * math.prod(size or 1 for size in type.sizes)


@local_rule(
    lambda profile: profile.is_webgl,
    lambda each: "[" in each.text and _ARRAY_DECLARATION.search(each.text),
    _may_be_large,
)
def large_variable(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for each in tree.find(node, tree.Declarator):
        if not each.symbol or "uniform" in each.symbol.qualifiers:
            continue
        if (size := _bytes(each.symbol.type, {})) > _MAX_VARIABLE_BYTES:
            message = f"'{each.name}' takes {size:,} bytes; WebGL allows {_MAX_VARIABLE_BYTES:,}"
            yield Finding(each.offset, Code.WEBGL_LIMIT, message, "keep the data in a texture")


def _may_be_deep(declaration: Declaration) -> bool:
    text = declaration.text
    if len(text) < 2 * _MAX_DEPTH - 16:
        return False
    nesting = 2 * text.count("else") + 2 * text.count("{")
    long = (part for part in text.split(";") if nesting + len(part) > _MAX_DEPTH - 8)
    return any(nesting + len(_OPERATOR.findall(part)) > _MAX_DEPTH - 8 for part in long)


def _depth(node: tree.Node) -> int:
    """As Chromium counts: constants are folded, and every branch and loop body is a block."""
    below = [_depth(child) + _is_bare_branch(child, node) for child in tree.children(node)]
    if isinstance(node, tree.Expression) and max(below, default=1) == 1 and is_constant(node):
        return 1
    return max(below, default=0) + (not isinstance(node, tree.Evaluate))


def _is_bare_branch(child: tree.Node, parent: tree.Node) -> bool:
    if isinstance(parent, tree.If):
        return not isinstance(child, tree.Block | tree.Expression)
    body = parent.body if isinstance(parent, tree.For | tree.While | tree.Do) else None
    return child is body and not isinstance(child, tree.Block)


@functools.lru_cache(maxsize=2048)
def _is_too_deep(declaration: Declaration) -> bool:
    try:
        return _may_be_deep(declaration) and any(
            _depth(node) > _MAX_DEPTH for node in parse(declaration.text)
        )
    except ParseError as error:
        return isinstance(error, NestingError)


def deep_nesting(subject: RuleContext) -> Iterator[Diagnostic]:
    """Not a local rule, since the deepest code is past what the parser accepts."""
    for item in subject.unit.items:
        if _is_too_deep(item.declaration):
            yield subject.bundle.diagnostic(
                item.first_line,
                Code.WEBGL_LIMIT,
                f"WebGL allows code to nest at most {_MAX_DEPTH} deep",
                notes=("each operator in a chain adds one level, and each 'else if' two",),
                help="split long expressions with variables, and long chains with 'switch'",
            )


@local_rule(
    lambda profile: profile.is_webgl,
    lambda each: each.header.count(",") >= _MAX_PARAMETERS and each.function,
)
def many_parameters(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if isinstance(node, tree.Function) and len(node.parameters) > _MAX_PARAMETERS:
        message = f"WebGL allows a function at most {_MAX_PARAMETERS} parameters"
        yield Finding(node.offset, Code.WEBGL_LIMIT, message, "pass a struct or an array")


def deep_calls(subject: RuleContext) -> Iterator[Diagnostic]:
    if len(subject.unit.items) <= _MAX_CALL_DEPTH:
        return
    # Overloads count as one function, so that a name in their own header makes no chain.
    depths: dict[str, int] = {}
    for item in subject.unit.items:
        if name := item.declaration.function:
            called = (item.declaration.names & depths.keys()) - {name}
            depths[name] = 1 + max((depths[each] for each in called), default=0)
            if depths[name] > _MAX_CALL_DEPTH:
                message = f"WebGL allows calls to nest at most {_MAX_CALL_DEPTH} deep"
                help = "merge some of the functions"
                yield subject.bundle.diagnostic(
                    item.first_line, Code.WEBGL_LIMIT, message, help=help
                )
                return
