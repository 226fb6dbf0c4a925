"""Checks a snippet for the faults that it would have wherever it is pasted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle, generated
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.checks.shader import check
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.snippets import errors_in_any_context, is_top_level, is_whole_statements
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.conditions import DEFINED
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.outline import Directive
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.tokens import NAME
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.hints import with_hints
from glslpack.validate.lints import lint_warnings

# The function around a snippet of statements. Its result's type is undeclared, so that any
# `return` fits, and the loop allows `break`.
_BODY = "GLSLPACK_RESULT GLSLPACK_BODY() { for (int GLSLPACK_I = 0; GLSLPACK_I < 1; ) {\n", "}}\n"
_PRECISION = "precision highp float;\n"
_NEED_WHOLE_SHADER = {Code.UNINITIALIZED, Code.UNWRITTEN_OUTPUT, Code.DEVICE_LIMIT}
_NEED_WHOLE_FUNCTION = _NEED_WHOLE_SHADER | {Code.MISSING_RETURN, Code.UNUSED, Code.SHADOWING}
_OPERAND = re.compile(rf"{DEFINED.pattern}|(?P<name>{NAME.pattern})")


@deep_recursion()
def snippet_errors(
    bundle: Bundle, resolver: IncludeResolver, is_for_webgl: Callable[[], bool]
) -> list[Diagnostic]:
    """The errors in a snippet's own file. `is_for_webgl` is called only if they depend on it."""
    stated = bundle.stated_version
    tried: list[tuple[Bundle, list[Fault[Location]]]] = []
    for shader in _as_shaders(bundle):
        tried.append((shader, check(ResolvedUnit(shader.unit, "webgl2"))))
        if len(tried) == 1 and not _own_errors(*tried[0], is_webgl=True):
            return []
    if not tried:
        return []
    shader, faults = min(tried, key=lambda pair: len(pair[1]))
    errors = _own_errors(shader, faults, is_webgl=False)
    in_webgl = _own_errors(shader, faults, is_webgl=True)
    if errors != in_webgl and (stated in (ES_100, ES_300) if stated else is_for_webgl()):
        errors = in_webgl
    return list(with_hints(errors, CompiledUnit(shader, "webgl2"), resolver))


@deep_recursion()
def snippet_warnings(bundle: Bundle, codes: frozenset[str]) -> list[Diagnostic]:
    """The lints' warnings that hold wherever a snippet is pasted, for its own file."""
    if not (shader := next(_as_shaders(bundle), None)):
        return []
    items = shader.items_where(
        lambda part: part.inclusion is bundle.entry and not part.is_generated
    )
    linted = LintedShader(ResolvedUnit(shader.unit, "webgl2"), items)
    # The function that the statements are pasted into may go on after them.
    unsure = _NEED_WHOLE_SHADER if is_top_level(bundle.unit) else _NEED_WHOLE_FUNCTION
    warnings = lint_warnings(linted, codes - unsure, shader)
    return [warning for warning in warnings if not warning.is_error]


def _own_errors(
    shader: Bundle, faults: list[Fault[Location]], *, is_webgl: bool
) -> list[Fault[Location]]:
    own = [fault for fault in faults if shader.origin(fault.at.line)[0] is shader.entry]
    return errors_in_any_context(own, shader.unit, is_webgl=is_webgl)


def _as_shaders(bundle: Bundle) -> Iterator[Bundle]:
    """The snippet wrapped as a shader of each WebGL version and stage; none if it is incomplete."""
    stated = bundle.stated_version
    parts = _with_zeros(bundle).parts[bool(stated) :]
    versions = [stated] if stated in (ES_100, ES_300) else [ES_300, ES_100]
    heads = [generated(f"#version {version}\n", bundle.entry) for version in versions]
    unit, (before, after) = bundle.with_parts([*heads[0], *parts]).unit, ("", "")
    if not is_top_level(unit):
        if not is_whole_statements(unit):
            return
        before, after = _BODY
    opening, closing = (generated(text, bundle.entry) for text in (_PRECISION + before, after))
    for head in heads:
        yield (shader := bundle.with_parts([*head, *opening, *parts, *closing]))
        yield replace(shader, stage="vert")


def _with_zeros(bundle: Bundle) -> Bundle:
    """The bundle with 0 for each unknown macro in an `#if`, as desktop GLSL reads it."""
    known = bundle.defined_macros | {"GL_ES", "__VERSION__"}
    edits = {
        index: zeros
        for index, part in enumerate(bundle.parts)
        if isinstance(test := part.piece, Directive) and test.name in ("if", "elif")
        if (
            zeros := [
                (*operand.span(), "0")
                for operand in _OPERAND.finditer(test.masked, test.extent[1])
                if operand["name"] and operand["name"] not in known
            ]
        )
    }
    return bundle.edited(edits)
