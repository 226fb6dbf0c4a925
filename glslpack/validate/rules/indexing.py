"""Square brackets in WebGL's ES 1.00: where they may stand, and what may stand in them."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.constants import constant_integer, is_constructor
from glslpack.syntax import tree
from glslpack.validate.rules.layout import MAX_DRAW_BUFFERS
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.rules.loops import loop_index
from glslpack.validate.targets import Profile

_NAMED_INDEX = re.compile(r"\[[^]A-Za-z_]*[A-Za-z_]|\[[^]]*\[")


@local_rule(
    lambda profile: profile.is_webgl_100,
    lambda each: (
        "[" in each.text and (each.function or "=" in each.text) and _NAMED_INDEX.search(each.text)
    ),
)
def variable_index(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    loops = map(loop_index, tree.find(node, tree.For))
    indices = {index.symbol for index in loops if index}
    for access in tree.find(node, tree.Index):
        if access.index is None or (profile.stage == "vert" and _is_uniform(access.base)):
            continue
        parts = (each for each in tree.walk(access.index) if _varies(each, indices))
        if isinstance(part := next(parts, None), tree.Name | tree.Call):
            yield Finding(
                part.offset,
                Code.VARIABLE_INDEX,
                f"in WebGL, an ES 1.00 index may use only constants and loop indices, "
                f"and '{part.name}' is neither",
                "loop over the elements and pick one with 'if', or use '#version 300 es'",
            )


def _is_uniform(node: tree.Expression) -> bool:
    symbol = node.symbol if isinstance(node, tree.Name) else None
    return symbol is not None and "uniform" in symbol.qualifiers


def _varies(node: tree.Node, indices: set[tree.Symbol | None]) -> bool:
    match node:
        case tree.Name(symbol=tree.Symbol() as symbol):
            return not symbol.is_constant and symbol not in indices
        case tree.Name():
            return node.name.startswith("gl_") and not node.name.startswith("gl_Max")
        case tree.Call():
            return bool(node.targets) and not is_constructor(node)
    return False


@local_rule(
    lambda profile: profile.is_webgl_100, mentions("gl_FragData", r"gl_FragData(?!\s*\[\s*0\s*\])")
)
def draw_buffer_index(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if "GL_EXT_draw_buffers" in profile.extensions:
        count, help = MAX_DRAW_BUFFERS, f"use at most {MAX_DRAW_BUFFERS} draw buffers"
    elif profile.target == "webgl1":
        count, help = 1, "add '#extension GL_EXT_draw_buffers : require'"
    else:
        count, help = 1, "use '#version 300 es', or --target webgl1 with GL_EXT_draw_buffers"
    for access in tree.find(node, tree.Index):
        index = constant_integer(access.index)
        if access.base == tree.Name("gl_FragData") and index is not None and index >= count:
            message = f"gl_FragData[{index}] does not exist here"
            yield Finding(access.offset, Code.FRAGMENT_OUTPUT, message, help)


def array_type_faults(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    """Chromium takes `float[2] a` for a parameter or a struct's member, and nowhere else."""
    types = tree.find(node, tree.TypeName)
    rows = [row for each in types for row in each.members or ()]
    rows += node.parameters if isinstance(node, tree.Function) else []
    tolerated = {row.type.offset for row in rows}
    for each in tree.walk(node):
        if (
            isinstance(each, tree.TypeName | tree.Call)
            and each.sizes
            and each.offset not in tolerated
        ):
            message = f"ES 1.00 has no array types such as '{each.name}[...]'"
            help = "put the size after the variable's name, or use '#version 300 es'"
            yield Finding(each.offset, Code.ARRAY_TYPE, message, help)
