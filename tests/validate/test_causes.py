"""An error is placed at its cause, and says what to do."""

import pytest

from support.project import fragment
from support.rule_cases import compile_texts, shader

NEXT = "float m() { return 1.0; }\n"


def place_of_mark(text):
    before = text[: text.index("»")].split("\n")
    return len(before), len(before[-1]) + 1


def only_errors(cases, stage="frag"):
    """The one diagnostic of each case, which must point at the case's » if it has one."""
    texts = [shader(case, 300, stage) for case in cases]
    shaders = compile_texts((f"{i}.{stage}", text.replace("»", "")) for i, text in enumerate(texts))
    for text, compiled in zip(texts, shaders, strict=True):
        assert len(compiled.diagnostics) == 1, (text, compiled.diagnostics)
        (found,) = compiled.diagnostics
        assert "»" not in text or (found.line, found.column) == place_of_mark(text), text
        yield found


def assert_said(table, stage="frag"):
    for (case, words), found in zip(table.items(), only_errors(table, stage), strict=True):
        assert found.help, case
        assert words in "\n".join([found.message, *found.remarks()]), case


@pytest.mark.parametrize(
    ("chunk", "following", "missing"),
    [
        ("float n() »{ return 1.0;", NEXT, "'{'"),
        ("float n() »{ return 1.0;", "uniform float k;\n", "'{'"),
        ("float n() »{\n  if (true) {\n  return 1.0;\n}\n// End.\n", "", "'{'"),
        ("struct S »{ float a;", NEXT, "'{'"),
        ("const float k = sin»(1.0", NEXT, "'('"),
        ("const float k = »1.0", NEXT, "';'"),
        ("uniform float »k // Last.\n\n", "\n// First.\n" + NEXT, "';'"),
        ("struct S { float a; »}", NEXT, "';'"),
        ("precision highp »int", "", "';'"),
    ],
)
def test_what_a_chunk_leaves_open_is_its_own_fault(project, chunk, following, missing):
    entry = fragment('#include "n.glsl"\n#include "m.glsl"')
    project.write({"a.frag": entry, "n.glsl": chunk.replace("»", ""), "m.glsl": following})
    (found,) = project.diagnostics("check", "a.frag")
    assert (found["file"], found["line"], found["column"]) == ("n.glsl", *place_of_mark(chunk))
    assert missing in found["message"]


@pytest.mark.parametrize(
    ("entry", "chunk"),
    [
        (fragment() + '#include "n.glsl"\n\n\n', "float k = 1.0"),
        (fragment('void f() {\n#include "n.glsl"\nfloat b;\n}'), "float a = 1.0"),
        (fragment('void f() {\n#include "n.glsl"\n}'), "if (true) {"),
    ],
)
def test_so_is_it_in_a_function_and_at_the_end(project, entry, chunk):
    project.write({"a.frag": entry, "n.glsl": chunk})
    assert [each["file"] for each in project.diagnostics("check", "a.frag")] == ["n.glsl"]


def test_a_brace_that_another_chunk_closes_is_not_blamed(project):
    entry = fragment('#include "open.glsl"\nfloat a = ;\n#include "close.glsl"')
    project.write({"a.frag": entry, "open.glsl": "void f() {", "close.glsl": "}"})
    (found,) = project.diagnostics("check", "a.frag")
    assert (found["file"], found["line"]) == ("a.frag", 5)


def test_a_macro_that_clashes_with_a_chunk_is_named_with_its_place(project):
    entry = fragment('#define PI 3.14\n#include "m.glsl"')
    project.write({"a.frag": entry, "m.glsl": "const float PI = 3.0;"})
    (found,) = project.diagnostics("check", "a.frag")
    assert (found["file"], found["column"]) == ("m.glsl", 13)
    assert "note: 'PI' is defined at a.frag:4: #define PI 3.14" in found["notes"]


def test_macros_at_fault(project):
    assert_said(
        {
            "#define PI 3.14¶ @ const float A = 1., »PI = 3.; @": "'PI' is a macro",
            "#define r 1.¶ @ @ x = vec2(1).»r;": "'r' is a macro",
            "#define sat(x) min(x, 1.)¶ @ float »sat(float a) { return a; } @": "'sat' is a macro",
            "#define time u¶ @ uniform float »time; @": "'time' is a macro",
            "#define PI 3.14;¶ @ @ x = sin(»PI);": "remove the ';'",
            "#define PI = 3.14¶ @ @ x = »PI;": "remove the '='",
            "#define NAME f¶ @ float NAME() { return 1. } @": "expected ';' after",
            "#define PI 3.14¶#undef PI¶ @ float PI = 1. float b; @": "expected ';' before",
        }
    )


def test_characters_that_are_not_glsl(project):
    assert_said(
        {
            "/* é */ x = 1.»\u00a0;": "U+00A0 NO-BREAK SPACE",
            "»\u3000x = 1.;": "an ordinary space",
            "x»\u200b = 1.;": "U+200B",
            "x = 1. »\u2212 x;": "write '-'",
            "x = 1.»\uff1b": "write ';'",
            "#define A 1.»\u00a0+ 2.¶ @ @ x = A;": "U+00A0",
            "#if 1»\u00a0¶#endif¶ @ @": "U+00A0",
        }
    )


def test_common_errors_are_explained(project):
    assert_said(
        {
            "uniform sampler2D s[3]; @ texture(s[n], vec2(0));": "must be a constant",
            "in int »k; @": "declare it 'flat'",
            "layout(»location = 0) in vec2 k; @": "matched by name",
            "layout(»location = 0) uniform float k; @": "getUniformLocation",
            "layout(»binding = 0) uniform sampler2D k; @": "uniform1i",
            "uniform float »k = 1.; @": "remove the value",
            "float »round(float x) { return x; } @": "rename yours",
            "float f() { return 1.; }»; @": "';' between declarations",
            "float f() {} @": "has no 'return'",
            "float a[2][2];": "use one array",
            "float a[] = »{1., 2.};": "call a constructor",
            "#define C(a, b) a##b¶ @ float C(x, y);": "no '##'",
            "»u = 1.;": "'u', which is a uniform",
            "x = vec2(1).»z;": "a vec2 has no component 'z'",
            "x = x.x;": "a float has no component",
            "vec3 v = vec3(1., 2.);": "takes 3 components, and is given 2",
            "vec2 v = vec2(1., 2., 3.);": "takes 2 components, and is given 3",
            "if (x) x = 1.;": "must be a bool",
            "float a[n];": "'const int'",
            "float a[2]; x = a[x];": "int()",
            "»uniform float k;": "to the top level",
            "float f = 1.; x = f(x);": "is a variable",
        }
    )
    twice = "layout(location = 0) in vec4 a;¶layout(location = 0) in vec4 »b; @"
    assert_said({twice: "'b' has the same location as 'a'"}, "vert")


def test_no_overload_gives_the_arguments_and_the_candidates(project):
    overloads = "float f(float a) { return a; }¶float f(vec3 a, int b) { return 1.; } @"
    (found,) = only_errors([overloads + "x = f(1.) + »f(vec2(1));"])
    assert found.message == "no overload of 'f' takes (vec2)"
    assert found.notes == (
        "candidate: f(float), at 0.frag:3",
        "candidate: f(vec3, int), at 0.frag:4",
    )
    assert_said(
        {
            "x = pow(x, 2.) + »pow(vec3(x), 2.).x;": "'pow' takes (vec3, float)",
            "x = »mix(¶x,¶vec2(1),¶x¶);": "mix(genType x, genType y, float a)",
            "void f(int a) {}¶void g() { »f(1.); }¶void f(float a) {} @": "later, at 2.frag:5",
        }
    )


def test_a_close_match_is_of_the_right_kind(project):
    cases = ["const int K = 1; @ x = COUNT;", "mat2 m; x = mat;", "x = floor(x) + flor(x);"]
    helps = [found.help for found in only_errors(cases)]
    assert ["did you mean" in help for help in helps] == [False, False, True]


def test_a_word_of_another_stage_says_how_to_name_the_file(project):
    assert_said(
        {
            "»gl_Position = vec4(1);": "0.frag was taken for a fragment shader",
            "x = float(»gl_VertexID);": "name it 1.vert or 1.vert.glsl",
        }
    )
    assert_said({"x = »gl_FragCoord.x;": "name it 0.frag", "»discard;": "a vertex shader"}, "vert")


def test_habits_from_other_languages():
    assert_said(
        {
            "x = »lerp(0., 1., x);": "'mix'",
            "»float3 v;": "'vec3'",
            "x = x ^ 2.;": "pow(a, b)",
            "x = x ** 2.;": "pow(x, y)",
            "if (x === 1.) discard;": "'=='",
            "if (x > 0. and x < 1.) discard;": "'&&'",
            "if (0. < x < 1.) discard;": "do not chain",
            "x = Math.sin(x);": "no 'Math.'",
            "x = »Math.PI;": "no 'Math.'",
            "vec2 v = [1., 2.];": "constructor",
            "»let y = 1.;": "with its type",
        }
    )
