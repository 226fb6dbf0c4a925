"""Each rule names its fault, points at it, and says what to do."""

import pytest

from support.project import fragment
from support.rule_cases import compile_texts, shader

NESTED = "struct A { float a; }; struct B { A a; }; struct C { B a; }; struct D { C a; };"

# (code, version, case); » marks where the diagnostic points.
FAULTS = [
    ("reserved-name", 300, "float »webgl_a;"),
    ("reserved-name", 300, "float »a__b;"),
    ("reserved-name", 100, "struct S { float »gl_a; }; @"),
    ("reserved-word", 300, "float »image2DShadow;"),
    ("hidden-builtin", 300, "uniform float step; @ x = »step(step, x);"),
    ("redefined", 100, "void f(float a) { float »a; } @"),
    ("number-suffix", 100, "¶#if 1¶x = »1.0f;¶#endif"),
    ("loop-form", 100, "»while (x < 1.) x++;"),
    ("loop-form", 100, "for (int i = 0; i < »n; i++) x++;"),
    ("loop-form", 100, "for (int i = 0; i < 4; i++) { x++; »i += 2; }"),
    ("endless-loop", 300, "while (»true) x++;"),
    ("endless-loop", 300, "const bool GO = true; @ while (»GO) x++;"),
    ("endless-loop", 300, "const int N = 1; @ for (; »N > 0; ) x++;"),
    ("undeclared", 300, "const float A = »nope; @"),
    ("undeclared", 300, "#define F(a) a 1.¶ @ x = F();¶x = »nope;"),
    ("variable-index", 100, "float a[4]; x = a[1 + »n];"),
    ("array-type", 100, "»float[2] a;"),
    ("ternary-operand", 300, "struct S { float a; }; @ S s; s = n > 0 ? »s : s;"),
    ("comma-operand", 300, "void f() {} @ x = 1., »f();"),
    ("stray-plus", 300, "»+ x = 1.;"),
    ("struct-nesting", 300, NESTED + " struct E { »D a; }; @"),
    ("function-header", 300, "void f(»struct S { float a; } s) {} @"),
    ("qualifier", 300, "void f(in »out float a) {} @"),
    ("layout", 300, "layout(»shared) uniform U { float a; }; @"),
    ("layout", 300, "layout(location = 8) out vec4 »a; @"),
    ("fragment-output", 300, "layout(location = 0) out vec4 a; out vec4 »b; @"),
    ("fragment-output", 100, "gl_FragColor = vec4(1); »gl_FragData[0] = vec4(1);"),
    ("switch", 300, "switch (n) { case »1u: break; }"),
    ("not-constant", 300, "float g = 2. * »u; @"),
    ("not-constant", 100, "varying float v; float g = u * »v; @"),
    ("undeclared", 300, "const float A = 2. * »nothing; @"),
    ("undeclared", 100, "float g = »nothing(u); @"),
    ("late-extension", 300, "¶»#extension all : disable¶"),
    ("pragma", 300, "#pragma »optimize(maybe)¶ @"),
    ("webgl-limit", 300, "vec4 »a[5000];"),
    ("missing-body", 300, "void f(); @ »f();"),
    ("recursion", 300, "void f() { »f(); } @"),
    ("recursion", 300, "void f(); void g() { »f(); } void f() { g(); } @"),
]


@pytest.mark.parametrize("is_one_line", [False, True], ids=["lines", "one-line"])
def test_code_place_and_help(project, is_one_line):
    faults = [each for each in FAULTS if not (is_one_line and "#" in each[2])]
    marked = [shader(case, version) for _, version, case in faults]
    if is_one_line:
        marked = [text.replace("\n", " ").replace(" es ", " es\n") for text in marked]
    shaders = compile_texts((f"{i}.frag", text.replace("»", "")) for i, text in enumerate(marked))
    for (code, _, case), text, compiled in zip(faults, marked, shaders, strict=True):
        before = text[: text.index("»")].split("\n")
        found = [(each.code, each.line, each.column) for each in compiled.diagnostics]
        assert found == [(code, len(before), len(before[-1]) + 1)], case
        assert compiled.diagnostics[0].help, case


def test_a_shared_chunk_is_judged_in_each_entrys_own_context(project):
    loop = "void spin() { for (int i = 0; i < COUNT; i++) {} }\n"
    entry = 'precision highp float;\n{}\n#include "loop.glsl"\n'
    entry += "void main() {{ spin(); gl_FragColor = vec4(0); }}\n"
    project.write(
        {
            "loop.glsl": loop,
            "a.frag": entry.format("const int COUNT = 4;"),
            "b.frag": entry.format("uniform int COUNT;"),
            "c.frag": entry.format("#define COUNT 4"),
        }
    )
    (found,) = project.diagnostics("check", ".")
    assert (found["entry"], found["file"], found["other_entries"]) == ("b.frag", "loop.glsl", [])


def test_an_override_decides_which_branch_is_judged(project):
    project.write({"a.frag": fragment("#ifdef BAD\nfloat webgl_a;\n#endif")})
    project.run("check", "a.frag")
    assert project.diagnostics("check", "a.frag", "-DBAD")[0]["code"] == "reserved-name"


def test_a_missing_main_is_an_error(project):
    project.write({"a.frag": "#version 300 es\nvoid helper() {}\n"})
    assert [each["code"] for each in project.diagnostics("check", "a.frag")] == ["missing-main"]


LOOP_100 = shader("for (int i = 0; i < n; i++) x++;", 100)
DERIVATIVE = shader("#extension GL_OES_standard_derivatives : enable¶ @ @ x = dFdx(x);", 100)
DESKTOP = "#version 330 core\nout vec4 c;\nvoid main() { c = vec4(1) * 2; }\n"
UNVERSIONED_DESKTOP = "void main() { float a = 1.; gl_FragColor = gl_Color * a; }\n"
COMPUTE = "#version 310 es\nlayout(local_size_x = 1) in;\nvoid main() {}\n"


@pytest.mark.parametrize(
    ("name", "source", "accepted_by"),
    [
        ("a.frag", fragment(), {None, "webgl2", "gles", "gl"}),
        ("a.frag", fragment("float webgl_a;"), {"gles", "gl"}),
        ("a.frag", LOOP_100, {"gles"}),
        ("a.frag", DERIVATIVE, {None, "webgl1", "gles"}),
        ("a.frag", DESKTOP, {None, "gl"}),
        ("a.frag", UNVERSIONED_DESKTOP, {"gl"}),
        ("a.comp", COMPUTE, {None, "gles", "gl"}),
    ],
    ids=["es300", "reserved", "loop", "derivative", "desktop", "unversioned", "compute"],
)
def test_targets(project, name, source, accepted_by):
    targets = (None, "webgl2", "webgl1", "gles", "gl")
    assert {t for t in targets if compile_texts([(name, source)], t)[0].ok} == accepted_by


def test_a_version_that_the_target_lacks_names_the_target_that_has_it(project):
    project.write({"a.frag": DESKTOP})
    (found,) = project.diagnostics("check", "a.frag", "--target", "webgl2")
    assert (found["code"], found["line"]) == ("wrong-version", 1)
    assert "--target gl" in found["notes"][-1]


PORTING = [
    (300, "frag", "gl_FragColor = vec4(1);", "out vec4 fragColor;"),
    (300, "frag", "uniform sampler2D t; @ texture2D(t, vec2(0));", "calls it 'texture'"),
    (300, "frag", "uniform sampler2D t; @ texture2DLodEXT(t, vec2(0), 0.);", "'textureLod'"),
    (300, "frag", "varying vec2 v; @", "'in' for 'varying'"),
    (300, "vert", "varying vec2 v; @", "'out' for 'varying'"),
    (300, "vert", "attribute vec2 v; @", "'in' for 'attribute'"),
    (300, "frag", "x = 3;", "3.0 for 3"),
    (300, "frag", "vec3 v = vec3(1) * 2;", "2.0 for 2"),
    (300, "frag", "x = pow(x, 4);", "4.0 for 4"),
    (300, "frag", "x = x % 2.;", "mod(a, b)"),
    (300, "frag", "uniform sampler3D t; @", "precision highp sampler3D;"),
    (300, "frag", "#if QUALITY > 1¶#endif¶ @", "-D QUALITY=0"),
    (100, "frag", "in vec2 v; @", "#version 300 es"),
    (100, "frag", "x = round(x);", "#version 300 es"),
    (100, "frag", "x = float(n % 2);", "#version 300 es"),
    (100, "frag", "uniform sampler2D t; @ texture(t, vec2(0));", "texture2D"),
    (100, "frag", "x = fwidth(x);", "--target webgl1"),
]


def test_porting_help(project):
    shaders = compile_texts(
        (f"{index}.{stage}", shader(case, version, stage))
        for index, (version, stage, case, _) in enumerate(PORTING)
    )
    for (*_, case, help), compiled in zip(PORTING, shaders, strict=True):
        assert help in (compiled.diagnostics[0].help or ""), case


def test_no_default_precision_is_reported_once_with_the_line_to_add(project):
    project.write({"a.frag": fragment("float a;\nvec2 b;").replace("precision highp float;", "")})
    (found,) = project.diagnostics("check", "a.frag")
    assert (found["code"], found["line"], found["column"]) == ("no-precision", 3, 5)
    assert "precision highp float;" in found["notes"][-1]
