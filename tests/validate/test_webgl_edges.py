"""Dual-source blending, which SwiftShader lacks, and the depth of parentheses."""

import pytest

from support.rule_cases import VALIDATORS, compile_texts, shader

BLENDING = "#extension GL_EXT_blend_func_extended : require¶ @ "
FIRST = "layout(location = 0) out vec4 first; "


@pytest.mark.parametrize("validator", VALIDATORS)
@pytest.mark.parametrize(
    ("version", "case", "code"),
    [
        (300, BLENDING + FIRST + "layout(location = 0, index = 1) out vec4 second; @", None),
        (300, BLENDING + "@ float most[gl_MaxDualSourceDrawBuffersEXT];", None),
        (300, BLENDING + FIRST + "layout(location = 0, index = 0) out vec4 second; @", "layout"),
        (300, BLENDING + "layout(location = 0, index = 2) out vec4 second; @", "layout"),
        (300, BLENDING + "layout(index = 1) out vec4 second; @", "layout"),
        (300, "layout(location = 0, index = 1) out vec4 second; @", "layout"),
        (100, BLENDING + "@ gl_FragColor = gl_SecondaryFragColorEXT = vec4(x);", None),
        (100, BLENDING + "@ gl_FragData[0] = gl_SecondaryFragDataEXT[0] = vec4(x);", None),
        (100, BLENDING + "@ gl_FragColor = gl_SecondaryFragDataEXT[0];", "fragment-output"),
        (100, "gl_SecondaryFragColorEXT = vec4(x);", "undeclared"),
    ],
)
def test_dual_source_blending(version, case, code, validator):
    (built,) = compile_texts([("a.frag", shader(case, version))], validator=validator)
    assert [error.code for error in built.diagnostics] == [code] * bool(code)


@pytest.mark.parametrize("place", ["x = {};", "float cells[{}];", "¶#if {}¶#endif¶"])
def test_parentheses_nest_as_deep_as_in_chromium(place, browser):
    value = "x" if place.startswith("x") else "1"
    sources = [shader(place.format("(" * n + value + ")" * n)) for n in (9900, 10100)]
    built = compile_texts(zip(("a.frag", "b.frag"), sources, strict=True), validator="builtin")
    assert [each.ok for each in built] == [True, False]
    assert [error is None for error in browser.compile_errors(sources)] == [True, False]
