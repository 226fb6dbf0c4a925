"""Square brackets in WebGL's ES 1.00: where they may stand, and what may stand in them."""

import re
from collections.abc import Iterator, Set

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.constants import constant_integer, is_constant, is_constructor
from glslpack.syntax import tree
from glslpack.validate.rules.declarations import (
    DeclarationRule,
    Finding,
    in_webgl_100,
    names_any,
)
from glslpack.validate.rules.loops import loop_index
from glslpack.validate.rules.qualifiers import MAX_DRAW_BUFFERS
from glslpack.validate.targets import Profile

_COMPUTED_INDEX = re.compile(r"\[(?![\d\s]*\])")


@DeclarationRule(
    in_webgl_100, if_declaration=lambda each: _COMPUTED_INDEX.search(each.text)
).on_tree
def variable_index(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    loops = map(loop_index, tree.find(node, tree.For))
    indices = {analysis.symbol_of(index) for index in loops if index}
    for access in tree.find(node, tree.Index):
        base = analysis.symbol_of(access.base)
        is_uniform = base is not None and "uniform" in base.qualifiers
        if access.index is None or (profile.stage == "vert" and is_uniform):
            continue
        parts = (each for each in tree.walk(access.index) if _varies(each, indices, analysis))
        if isinstance(part := next(parts, None), tree.Name | tree.Call):
            yield Finding(
                part,
                Code.VARIABLE_INDEX,
                f"in WebGL, an ES 1.00 index may use only constants and loop indices, "
                f"and '{part.name}' is neither",
                "loop over the elements and pick one with 'if', or use '#version 300 es'",
                symbol=part.name,
            )


def _varies(node: tree.Node, indices: Set[Symbol | None], analysis: Analysis) -> bool:
    match node:
        case tree.Name() if symbol := analysis.symbol_of(node):
            return not symbol.is_constant and symbol not in indices
        case tree.Name():
            return node.name.startswith("gl_") and not is_constant(node, analysis)
        case tree.Call():
            return bool(analysis.targets_of(node)) and not is_constructor(node, analysis)
    return False


@DeclarationRule(in_webgl_100, names_any("gl_FragData"), names_any("gl_FragData")).on_tree
def draw_buffer_index(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    if "GL_EXT_draw_buffers" in profile.extensions:
        count, help = MAX_DRAW_BUFFERS, f"use at most {MAX_DRAW_BUFFERS} draw buffers"
    elif profile.target == "webgl1":
        count, help = 1, "add '#extension GL_EXT_draw_buffers : require'"
    else:
        count, help = 1, "use '#version 300 es', or --target webgl1 with GL_EXT_draw_buffers"
    for access in tree.find(node, tree.Index):
        index = constant_integer(access.index, analysis)
        if access.base == tree.Name("gl_FragData") and index is not None and index >= count:
            message = f"gl_FragData[{index}] does not exist here"
            yield Finding(access, Code.FRAGMENT_OUTPUT, message, help)
