"""Outside WebGL, what glslang wrongly refuses passes, and errors beside it are still found."""

import pytest

from support.rule_cases import compile_texts

SUBROUTINES = """subroutine float Curve(float x); subroutine void Step();
layout(index = 1) subroutine(Curve) float gentle(float x) { return x * x; }
subroutine(Step) void rest() {}
layout(location = 0) subroutine uniform Curve curve; subroutine uniform Curve curves[2];
subroutine uniform Step next;"""
PASTING = "#define HAS(n) HAS_##n\n#define HAS_01 1\n#define V(n) v##n\n"

# A version, globals, and the body of main. «SOUND|BROKEN» marks the one difference.
CASES = [
    (330, "const mat2 M = transpose(mat2(1, 2, 3, 4)); const mat2 N = M * «2.|no»;", ""),
    (330, "const «float|vec2» H = intBitsToFloat(0x7f000000);", ""),
    (330, "const float H = sinh(«1.|u»);", ""),
    (330, "const float H = determinant(inverse(mat2(2.)«|, 1»));", ""),
    (330, "float a[«int|float»(cosh(0.))];", ""),
    (330, "const uint K = floatBitsToUint(1.);", "switch (uint(u)) { case K: o = «o|u»; }"),
    (430, "const int K = findMSB(8);", "«o.x|K» = K;"),
    ("310 es", "const float H = «uintBitsToFloat|floatBitsToUint»(1u);", ""),
    (330, "", "for (int o = 0; o < 4; o++) if (o > 1) break; o = «vec4|vec3»(1);"),
    (330, "", "for (int o = 0; o < 4; o++) for (;;) if (o > 1) { break; }\no.«x|q.y» = 1.;"),
    (330, "", "while (bool o = u > 1.) if (o) break; o = «vec4(1)|true»;"),
    (430, SUBROUTINES, "next(); o.x = curve(curves[1](«u|o»));"),
    (430, SUBROUTINES, "o.x = curves[«curves.length() - 1|2»](u);"),
    (430, SUBROUTINES + " subroutine(«Curve|Other») float f(float x) { return x; }", ""),
    (330, PASTING + "#if HAS(01)\nfloat k = «1.|no»;\n#endif", "o.x = k;"),
    (330, PASTING + "#if HAS(2)\n#elif HAS(01) «|+»\n#endif", ""),
    (330, PASTING + "float v08;", "o.x = V(«08|09»);"),
    (430, "layout(binding = «90|-1») uniform sampler2D t;", ""),
    (430, "layout(binding = 3) uniform atomic_uint «k|o»;", ""),
    (330, "uniform vec4 a[gl_MaxFragmentUniformComponents - 5000];", "o = a[«9|-1»];"),
    (330, "uniform sampler2D t;", "o = textureOffset(t, vec2(0), ivec2(«-20, 20|u, 0»));"),
]


@pytest.mark.parametrize(("version", "top", "body"), CASES)
def test_only_the_real_error_is_reported(project, version, top, body):
    head = f"#version {version}\nprecision highp float;\nuniform float u;\nout vec4 o;\n"
    before, _, rest = f"{head}{top}\nvoid main() {{ {body} }}\n".partition("«")
    choices, _, after = rest.partition("»")
    sound, broken = compile_texts(
        (f"{index}.frag", before + each + after) for index, each in enumerate(choices.split("|"))
    )
    assert sound.diagnostics == ()
    assert broken.diagnostics[0].line == before.count("\n") + 1


def test_a_stray_brace_in_a_subroutine_is_reported_on_its_line(project):
    broken = SUBROUTINES.replace("return x * x;", "x *= x; } return x;")
    (shader,) = compile_texts([("a.vert", f"#version 430\n{broken}\nvoid main() {{}}\n")])
    assert [each.line for each in shader.diagnostics] == [3]


def test_a_slip_in_a_subroutine_is_the_only_error(project):
    broken = SUBROUTINES.replace("x * x;", "x * ;")
    (shader,) = compile_texts([("a.vert", f"#version 430\n{broken}\nvoid main() {{}}\n")])
    assert [(each.code, each.line) for each in shader.diagnostics] == [("syntax", 3)]


@pytest.mark.parametrize("version", ["100", "300 es", "330"])
@pytest.mark.parametrize("end", ["const", "uniform highp", "const\n// More to come.\n"])
def test_a_shader_cannot_end_in_a_qualifier(project, version, end):
    (shader,) = compile_texts([("a.vert", f"#version {version}\nvoid main() {{}}\n{end}")])
    assert [(each.code, each.line) for each in shader.diagnostics] == [("syntax", 3)]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("void f() {\n  float a = »1.\n  a++;\n}", "expected ';' after '1.'"),
        ("void f() {\n  if (true) »{\n}", "this '{' is never closed"),
        ("layout»(location = 0 out vec4 c;", "this '(' is never closed"),
        ("void f() { »Light l; }", "'Light' is not declared"),
        ("void f(vec2 p) {}\nvoid g() { »f(1.); }", "candidate: void f(vec2 p), at a.vert:2"),
        ("float a = »smoothstp(0., 1., .5);", "did you mean 'smoothstep'?"),
        ("vec3 a = vec3(1) »* vec2(1);", "cannot combine vec3 and vec2"),
        ("#define PI 3.\nfloat »PI;", "'PI' is a macro"),
    ],
)
def test_glslangs_errors_are_placed_and_explained(project, code, words):
    text = f"#version 330\n{code}\nvoid main() {{}}\n"
    (shader,) = compile_texts([("a.vert", text.replace("»", ""))])
    found, before = shader.diagnostics[0], text[: text.index("»")].split("\n")
    assert (found.line, found.column) == (len(before), len(before[-1]) + 1)
    assert words in "\n".join([found.message, *found.remarks()])
