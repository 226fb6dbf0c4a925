"""Which files are chunks, and what `check` says of those that no entry includes."""

import json

import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.project import HEAD, fragment

DESKTOP = "#version 330\nout vec4 color;\nvoid main() { color = vec4(1); }\n"


def faults(project, *arguments, status=1):
    found = project.diagnostics("check", *arguments, status=status)
    return [(each["code"], each["file"], each["line"]) for each in found]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("float f(float x) { return noise(x) * ; }", "syntax"),
        ("float f(float x) { return x * SCALE }", "syntax"),
        ("float f(float x) { if (x > 0.0) { return x; }", "syntax"),
        ("unifrom float time;", "syntax"),
        ("uniform float time; uniform float gain", "syntax"),
        ("color.rgb *= gain +; color.a = 1.0;", "syntax"),
        ("struct Ray { vec3 from vec3 to; };", "syntax"),
        ("float f() { return 1.0; } /* open", "syntax"),
        ("vec3 f(vec2 p) { float n = noise(p); return p; }", "type-mismatch"),
        ("vec3 tint = vec2(1); color.rgb *= tint;", "type-mismatch"),
        ("float f(vec2 p) { return p.z; }", "type-mismatch"),
        ("float f() { return 1.0; } float f() { return 2.0; }", "redefined"),
        ("float f(float x) { return f(x); }", "recursion"),
        ('#include "gone.glsl"', "missing-chunk"),
        ("#ifdef FOG", "preprocessor"),
    ],
)
def test_what_is_wrong_anywhere_is_an_error(project, text, code):
    project.write({"lib/c.glsl": f"#if LEVEL > 1\n#endif\n{text}\n"})
    assert faults(project, "lib/c.glsl") == faults(project, "lib") == [(code, "lib/c.glsl", 3)]
    project.write({"a.frag": fragment()})
    assert faults(project, ".", "--validator", "builtin") == [(code, "lib/c.glsl", 3)]
    project.run("build")


SUPPLIED = [
    "float f(Ray ray) { return noise(ray.from * SCALE) * u_time; }",
    "float weights[COUNT]; float f() { return weights[COUNT - 1]; }",
    "varying LOWP vec4 tint; uniform high_or_low vec3 light;",
    "INLINE float f(IN(vec2) p) { UNROLL for (int i = 0; i < 2; i++) p *= p; return p.x; }",
    "DECLARE_LIGHT(sun)\nfloat f() { BEGIN_PROFILE return 1.0; }",
    "float f(vec4 texel) { return texel.CHANNEL OPERATOR 2.0; }",
    "#if !defined(TAPS) || TAPS < 2\n#error TAPS\n#endif\nint f() { return TAPS; }",
    "float f() {\n#ifdef A\nreturn 1.0;\n#endif\n}",
    "void f() {\n#if A\nfor (;;) {\n#elif B\nwhile (true) {\n#endif\nbreak; } }",
    "#include <common>\nfloat f() { return PI; }",
    '#include "/lib/of_a_pack.glsl"',
    "varying vec2 uv; void f() { uv = vec2(0.0); }",
    "float round(float x) { return floor(x + 0.5); }",
    "uint f(uint n) { return n >> 1u; }",
    "vec3 n = normalize(vNormal);\nif (n.z < 0.0) discard;\nreturn n;",
    "if (depth > far) break; else continue;",
    "case 1: level = 0.5; break;",
    "else { color = fog; }",
    "for (int i = 0; i < 4; i++) { float t = float(i);",
    "sum += t; }",
    "a = 1.0; } else { a = 2.0;",
    "fade = 1.0 / distance;",
    "vec3 position;\nfloat radius;",
    "* (1.0 - fog)",
    "vec2(0.0, 1.0), vec2(1.0, 0.0),",
    "vec2 p, float time",
    "const int COUNT = ${count};",
    "// Nothing yet.",
    "",
]


@pytest.mark.parametrize("beside", [{}, {"a.frag": fragment()}, {"a.frag": DESKTOP}])
def test_what_the_surroundings_may_supply_is_no_fault(project, beside):
    project.write(beside | {f"c{index}.glsl": text for index, text in enumerate(SUPPLIED)})
    assert faults(project, status=0) == []


def test_a_chunk_is_held_to_webgl_only_if_its_project_is(project):
    desktop = "subroutine float Shade();\nfloat g(float x) { float a[] = {1, 2}; return x.xx.y; };"
    project.write({"c.glsl": "float f(int n) { return n > 0 ? 1 : 0.5 * n; }", "d.glsl": desktop})
    assert faults(project, status=0) == []
    assert faults(project, "c.glsl", "--target", "webgl2")
    project.write({"a.frag": fragment()})
    assert faults(project, "c.glsl")[0] == ("type-mismatch", "c.glsl", 1)
    project.write({"b.frag": DESKTOP})
    assert faults(project, status=0) == []


def test_the_unused_chunks_of_a_library_are_checked_only_on_request(project):
    project.write({"a.frag": fragment(), "vendor/LICENSE": "", "vendor/sdf/c.glsl": "float f( {"})
    assert "Skipped vendor/sdf/c.glsl: it is an unused part of" in project.run("check").stderr
    assert faults(project, "vendor")


LOST = {
    "a.glsl": HEAD + "void mian() { color = vec4(1.0); }",
    "b.glsl": "void Main(void) { gl_FragColor = vec4(1.0); }",
    "c.glsl": "int main() { return 0; }",
    "d.glsl": "void mainImgae(out vec4 color, vec2 at) { color = vec4(1.0); }",
    "e.glsl": HEAD + "void paint() { color = vec4(1.0); }",
    "f.glsl": HEAD + "// void main() { color = vec4(1.0); }",
    "g.frag": HEAD,
    "h.glsl": HEAD + '#include "b.inc"',
    "i.glsl": "precision highp float; void paint() { gl_FragColor = vec4(1.0); }",
    "sky_fs.glsl": "uniform int n;",
}
SNIPPETS = {
    "header.glsl": HEAD + "float twice(float x) { return 2.0 * x; }",
    "rain.glsl": "float wet; void rain() { wet = 1.0; }",
    "write.glsl": "void writeColor() { gl_FragColor = tint; }",
    "noise.frag": "#include <common>\nfloat noise() { return gl_FragCoord.x; }",
    "output.frag": "gl_FragColor = vec4(outgoingLight, 1.0);",
}


def test_a_file_that_is_meant_as_a_shader_needs_a_main(project):
    project.write(LOST | SNIPPETS | {"sky_vs.glsl": "void main() { gl_Position = vec4(0.0); }"})
    project.write({"b.inc": "void mian() {}"})
    for arguments in (["check"], ["build"], ["check", *LOST, *SNIPPETS]):
        found = project.diagnostics(*arguments)
        assert {each["entry"] for each in found} == LOST.keys()
    session = Session(Settings())
    assert set(filter(session.is_snippet, LOST | SNIPPETS)) == SNIPPETS.keys()


@pytest.mark.parametrize(
    ("above", "chunk"),
    [
        (HEAD + "vec4 shade() { return vec4(1.0); }", "void main() { color = shade(); }"),
        ("#version 330", "out vec4 color; void main() { color = vec4(1); }"),
        ("#define GAIN 0.5", fragment(value="GAIN")),
        ("#define TAPS 4", fragment("#if TAPS > 2\n#endif")),
        (
            "#define WITH_MAIN",
            f"{HEAD}#ifdef WITH_MAIN\nvoid main() {{ color = vec4(1); }}\n#endif",
        ),
    ],
)
def test_an_included_main_that_needs_its_includer_is_a_chunk(project, above, chunk):
    project.write({"red.frag": f'{above}\n#include "lib/finish.frag"\n', "lib/finish.frag": chunk})
    for path in (".", "lib/finish.frag"):
        assert project.run("check", path).stderr == "Checked 1 shader: no problems\n"
    project.run("build")
    assert list(project.files()) == ["red.frag"]


def test_a_whole_shader_stays_an_entry_though_another_includes_it(project):
    blur = fragment("#ifndef RADIUS\n#define RADIUS 1.0\n#endif", "RADIUS")
    project.write({"blur.frag": blur, "wide.frag": '#define RADIUS 9.0\n#include "blur.frag"\n'})
    project.run("build")
    assert list(project.files()) == ["blur.frag", "wide.frag"]


def test_the_summary_names_what_was_not_fully_checked(project):
    lone = fragment("in vec2 uv;", "uv.x")
    project.write({f"c{n}.glsl": "float x;" for n in range(5)} | {"a.frag": lone})
    assert project.run("check").stderr.splitlines() == [
        "Checked only part of c0.glsl, c1.glsl, c2.glsl and 2 more (each: no entry includes it)",
        "Did not link a.frag: it has varyings, but no other stage was found for it",
        "--list-skipped names them all",
        "For more, run: glslpack explain checked-in-part not-linked",
        "Checked 1 shader and 5 chunks: no problems",
    ]
    assert "c4.glsl" in project.run("check", "--list-skipped").stderr
    report = json.loads(project.run("check", "--format", "json").stdout)
    assert (len(report["checked_in_part"]), report["not_linked"]) == (5, ["a.frag"])


def test_a_search_that_checks_nothing_fails(project):
    project.write({"a.glsl": "const int COUNT = ${count};"})
    assert "Skipped a.glsl" in project.run("check", status=2).stderr


def test_a_file_in_another_language_is_no_chunk(project):
    project.write({"glow.ts": "export const glow = { size: 1 };"})
    assert "Skipped glow.ts" in project.run("check", "glow.ts").stderr


@pytest.mark.parametrize(
    "code",
    [
        "float mean() { return 1.0; }",
        "float anim() { return 1.0; }",
        "void mainVR(out vec4 c, vec2 p) { c = p.xyxy; }",
        "void mainImage0(out vec4 c, vec2 p) { c = p.xyxy; }",
        "precision highp float;\nvoid clip() { if (gl_FragCoord.x < 1.0) discard; }",
    ],
)
def test_a_helper_is_no_misspelt_main(project, code):
    project.write({"a.frag": fragment(), "helper.glsl": code})
    project.run("build")


def test_a_misspelt_main_is_pointed_at(project):
    project.write({"a.frag": fragment().replace("main", "mian")})
    [error] = project.diagnostics("check")
    assert (error["symbol"], error["notes"]) == ("mian", ["help: did you mean 'main'?"])


def test_a_format_string_makes_no_template(project):
    code = 'void log() { debugPrintfEXT("x %f", 1.0); }\nvec3 tint(vec2 p) { return p; }\n'
    project.write({"a.glsl": code})
    assert [error["code"] for error in project.diagnostics("check")] == ["type-mismatch"]


@pytest.mark.parametrize("slip", ["main_()", "mainn()", "main", "/* void main()"])
def test_a_slip_in_an_entry_fails_the_build_and_keeps_its_output(project, slip):
    text = "precision highp float;\nvoid main() { gl_FragColor = vec4(1); }\n"
    project.write({"a.frag": fragment(), "b.glsl": text})
    project.run("build")
    project.write({"b.glsl": text.replace("void main()", slip if "/" in slip else f"void {slip}")})
    project.run("build", status=1)
    assert project.read("dist/b.glsl") == text


def test_a_chunk_that_only_an_inactive_branch_includes_is_checked(project):
    top = '#ifdef FANCY\n#include "bad.glsl"\n#endif'
    project.write({"a.frag": fragment(top), "bad.glsl": "float f(float x) { return x * ; }\n"})
    assert [error["file"] for error in project.diagnostics("check")] == ["bad.glsl"]


def test_a_macro_may_stand_for_a_header(project):
    project.write({"a.glsl": "Main { color = vec4(0.4); }\n"})
    project.run("check")


def test_a_chunks_conditional_include_is_no_evidence(project):
    chunk = "#ifdef FLUTTER\n#include <flutter/runtime_effect.glsl>\n#endif\n"
    project.write({"a.frag": fragment('#include "lib.glsl"'), "lib.glsl": chunk})
    assert "Assumed Flutter" not in project.run("check", status=1).stderr


def test_an_included_main_may_take_its_extension_from_the_includer(project):
    main = "precision highp float;\nvoid main() { gl_FragColor = vec4(fwidth(gl_FragCoord.x)); }\n"
    request = '#extension GL_OES_standard_derivatives : enable\n#include "end.frag"\n'
    project.write({"a.frag": request, "end.frag": main})
    assert "Checked 1 shader: no problems" in project.run("check").stderr
