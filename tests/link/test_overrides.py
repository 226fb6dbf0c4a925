"""NAME=VALUE, -D and -U."""

import pytest

from support.pictures import grey
from support.project import fragment


@pytest.mark.parametrize(
    ("declaration", "override", "expected"),
    [
        ("const int N = 5;", "N=7", "const int N = 7;"),
        ("const float N = 1.0; // Why", "N=3", "const float N = 3.0; // Why"),
        ("const float N = 1.0;", "N=1/3", "const float N = 1.0/3.0;"),
        ("const float P = 3.0, N = 1.0;", "N=2*P/sqrt(4)", "N = 2.0*P/sqrt(4.0);"),
        ("const int I = 3; const float N = 1.0;", "N=float(I/2)", "N = float(I/2);"),
        ("#define N (2.0 * OTHER)", "N=6", "#define N 6.0"),
        ("const float N = 1.0;", "N=-2", "const float N = -2.0;"),
        ("const highp uint N = 1u;", "N=3", "const highp uint N = 3u;"),
        ("const bool N = true;", "N=0", "const bool N = false;"),
        ("const vec3 N = vec3(0);", "N=1,0.5,0", "const vec3 N = vec3(1.0, 0.5, 0.0);"),
        ("const vec2 N = vec2(0);", "N=2", "const vec2 N = vec2(2.0);"),
        ("const mat2 N = mat2(1);", "N=0,1,1,0", "const mat2 N = mat2(0.0, 1.0, 1.0, 0.0);"),
        ("const int N[2] = int[](1, 2);", "N=3,4", "const int N[2] = int[2](3, 4);"),
        (
            "const float M = max(1., 2.), N = 2., O = 3.;",
            "N=M*2.",
            "max(1., 2.), N = M*2., O = 3.;",
        ),
        ("const float NN = 1.0, N = 2.0, N2 = 3.0;", "N=4", "NN = 1.0, N = 4.0, N2 = 3.0;"),
        ("#define N 1.0 // Why", "N=2", "#define N 2.0 // Why"),
        ("#define N 1", "N=1+2", "#define N (1+2)"),
        ("#define N vec2(1.0)", "N=1,2", "#define N vec2(1.0, 2.0)"),
        ("#define N(x) (x)", "N=x*x", "#define N(x) (x*x)"),
        ("#ifndef N\n#define N 1\n#endif", "N=4", "#define N 4"),
    ],
)
def test_values_are_typed_and_rewritten_in_place(project, declaration, override, expected):
    files = {"chunk.glsl": declaration, "main.frag": fragment('#include "chunk.glsl"')}
    assert expected in project.bundle(files, override)
    assert expected in project.bundle(files, "-D", override)


def test_locals_and_comments_stay(project):
    top = """
    // const float N = 0.1;
    const float N = 0.2;
    float f(const float N) { return N; }
    float g() { const float N = 0.25; return N; }
    """
    source = fragment(top, "N + g()")
    text = project.bundle({"main.frag": source}, "N=0.5")
    assert text == source.replace("N = 0.2;", "N = 0.5;")


@pytest.mark.parametrize(
    ("top", "value", "override", "expected"),
    [
        ("#ifdef ON\n#define L 0.4\n#else\n#define L 0.2\n#endif", "L", "-DON", 0.4),
        ("#if MODE == 2\n#define L 0.4\n#else\n#define L 0.2\n#endif", "L", "MODE=2", 0.4),
        ("", "GAIN * 2.0", "GAIN=0.1+0.1", 0.4),
        ("#define ON\n#ifdef ON\n#define L 0.4\n#else\n#define L 0.2\n#endif", "L", "-UON", 0.2),
    ],
)
def test_macros_are_injected_and_removed(project, top, value, override, expected):
    assert grey(project.bundle({"main.frag": fragment(top, value)}, override)) == expected


def test_an_override_decides_which_includes_are_read(project):
    top = '#ifdef FAST\n#include "fast.glsl"\n#else\n#include "absent.glsl"\n#endif'
    files = {"fast.glsl": "const float L = 0.2;", "main.frag": fragment(top, "L")}
    assert grey(project.bundle(files, "-D", "FAST", "L=0.6")) == 0.6


@pytest.mark.parametrize(
    ("declaration", "override"),
    [
        ("const int N = 5;", "N=2.5"),
        ("const uint N = 5u;", "N=-1"),
        ("const vec3 N = vec3(0);", "N=1,2"),
        ("const vec3 N = vec3(0);", "N=vec2(1)"),
        ("const bool N = true;", "N=0.5"),
        ("const int N = 5;", "N=99999999999"),
        ("const int N = 5;", "N=3000000000"),
        ("const float N = 1.0;", "N=nobody"),
        ("const bool N = true;", "N=True"),
        ("const int N = 5;", "N=08"),
        ("#define N 5", "N=2.5"),
    ],
)
def test_a_value_of_the_wrong_type_shows_the_declaration(project, declaration, override):
    project.write({"main.frag": fragment(declaration)})
    (error,) = project.diagnostics("build", "main.frag", override, status=2)
    assert (error["code"], error["line"], error["source_line"]) == ("bad-override", 4, declaration)


@pytest.mark.parametrize(
    "value",
    ["1; float x = 2.0", "1\n#define X", "1 // rest", "1 /*", "1) + (2", "1 \\", "{1}", "1 2"],
)
def test_a_value_is_one_expression(project, value):
    project.write({"main.frag": fragment("const int N = 5;")})
    (error,) = project.diagnostics("build", "main.frag", f"N={value}", status=2)
    assert error["code"] == "bad-override"


def test_an_unknown_name_gets_its_close_match(project):
    project.write({"a.frag": fragment("const int FBM_OCTAVES = 5;"), "b.frag": fragment()})
    (error,) = project.diagnostics("build", ".", "FBM_OCTAVE=3", status=2)
    assert error["notes"] == ["help: did you mean FBM_OCTAVES?"]
    project.run("build", ".", "FBM_OCTAVES=3")
    assert project.read("dist/b.frag") == fragment()


@pytest.mark.parametrize("name", ["color", "local", "main", "sin"])
def test_other_kinds_of_name_are_not_turned_into_macros(project, name):
    project.write({"main.frag": fragment("float f() { float local = sin(1.0); return local; }")})
    (error,) = project.diagnostics("build", "main.frag", f"{name}=1", status=2)
    assert error["code"] == "unknown-override"


def test_a_macro_that_nothing_tests_can_be_removed(project):
    assert project.bundle({"main.frag": fragment("#define N 1")}, "-UN").count("#define") == 0


@pytest.mark.parametrize(
    "top",
    [
        "#define TIMES * 2.0\nconst float N = 0.1 TIMES;",
        "#define DECLARE(x) float x;\nDECLARE(a)\nconst float N = 0.2;",
        "float f(\n#if 1\nconst float N\n#endif\n) { return N; }\nconst float N = 0.2;",
        "float f()\n#if 1\n{ const float N = 0.1; return N; } const float N = 0.2;\n#endif",
        "const highp \\\n  float N = 0.2;",
    ],
)
def test_a_constant_is_found_among_macros_and_directives(project, top):
    assert grey(project.bundle({"main.frag": fragment(top, "N")}, "N=0.6")) == 0.6


def test_a_constant_is_set_in_a_branch_that_the_host_may_choose(project):
    top = "#ifdef ON\nconst float N = 0.1;\n#else\nconst float N = 0.2;\n#endif"
    assert project.bundle({"main.frag": fragment(top, "N")}, "N=0.6").count("N = 0.6;") == 2


@pytest.mark.parametrize(
    ("top", "override"),
    [
        ("uniform float u; const float M = 1.0, N = 2.0;", "N=u"),
        ("#define N 1.0\nfloat f() { return N; }", "N=nobody"),
        ("float f() { return N; }", "N=nobody"),
    ],
)
def test_an_error_that_a_value_causes_is_the_overrides(project, top, override):
    project.write({"main.frag": fragment(top)})
    error, *_ = project.diagnostics("build", "main.frag", override, status=2)
    assert (error["code"], error["symbol"]) == ("bad-override", "N")


def test_an_error_beside_an_override_is_the_shaders_and_keeps_its_column(project):
    top = "const float N = 1.0, M = nobody;"
    project.write({"main.frag": fragment(top)})
    error, *_ = project.diagnostics("build", "main.frag", "N=123.456789", status=1)
    assert (error["code"], error["column"]) == ("undeclared", top.index("nobody") + 1)


@pytest.mark.parametrize(
    "top",
    [
        "#define PI 3.14\n#define N PI",
        "#define N PI\n#ifndef PI\n#define PI 3.14\n#endif",
        "const float PI = 3.14;\n#define N (PI * PI)",
        "uniform vec2 u;\n#define N u.x",
        "#define SQUARE(x) ((x) * (x))\n#define N SQUARE(.5)",
        "float f(int x) { return 1.; }\n#define N f(1)",
        "#define real float\nconst real N = 1.;",
        "#define HP highp\nconst HP float N = 1.;",
        "const float N = 1.,\n#ifdef A\nM = 1.;\n#else\nM = 2.;\n#endif",
        "#define TWO 2\n#define N TWO * 1.",
    ],
)
def test_a_value_gets_its_type_through_macros_and_globals(project, top):
    assert grey(project.bundle({"main.frag": fragment(top, "N")}, "N=3/5")) == 0.6


def test_a_value_may_name_a_macro_of_another_type(project):
    top = "#define K 3\nconst float M = 1.;\n#define N 1."
    files = {"main.frag": fragment(top, "M * N / 15.")}
    assert grey(project.bundle(files, "N=K", "M=K")) == 0.6


@pytest.mark.parametrize(
    ("top", "override"),
    [
        ("const float N =\n#ifdef HQ\n.8;\n#else\n.4;\n#endif", "N=.2"),
        ("const float N = .4\n#ifdef HQ\n* 2.\n#endif\n;", "N=.2"),
        (
            "#ifdef HQ\nconst float N =\n#if 1\n.8;\n#endif\n#else\nconst float N=.4;\n#endif",
            "N=.2",
        ),
        ("#define DECLARE(x) const float x = .4;\nDECLARE(N)", "N=.2"),
        ("const float N = .4;", "-UN"),
        ("const float N = .4;", "N(x)=x"),
        ("const float N = .4;", "N=1e39"),
        pytest.param("const float N = .4;", "N=" + "9" * 5000, id="long"),
    ],
)
def test_an_override_that_cannot_take_effect_is_an_error(project, top, override):
    project.write({"main.frag": fragment(top, "N"), "b.frag": fragment("#define N 1.")})
    errors = project.diagnostics("build", ".", override, status=2)
    assert {each["code"] for each in errors} == {"bad-override"}


@pytest.mark.parametrize(
    "top",
    [
        "const float N = 5.\nconst float B = 2.;",
        "const float N = 5.\nuniform float B;",
        "const float N = max(1., 2.)\nfloat f() { return 1.; }",
        "#define PI 3.\nconst float N = PI\nstruct S { float x; };",
        "const float N = 5.\n#define B 2.\nfloat b;",
        "const float N = 5. B = 2.;",
        "const float B = 5.\nconst float N = 2.;",
        "const float N = 5.;\nfloat f() { return N }",
        "#define N 5.\nfloat f() { return N }",
        "float N;\nconst float N = 5.;",
    ],
)
def test_an_override_leaves_the_shaders_own_error_as_it_is(project, top):
    def first_error(*overrides):
        error, *_ = project.diagnostics("check", "main.frag", *overrides)
        return error["code"], error["line"]

    project.write({"main.frag": fragment(top)})
    assert first_error("N=max(3, 1)") == first_error()


@pytest.mark.parametrize(
    ("top", "override"),
    [
        ("#ifndef N\nuniform float N;\n#endif", "N=0.6"),
        ("#ifdef __GLSL__\n#define N 0.6\n#endif", "-D__GLSL__"),
    ],
)
def test_any_name_that_is_tested_can_be_defined(project, top, override):
    assert grey(project.bundle({"main.frag": fragment(top, "N")}, override)) == 0.6
