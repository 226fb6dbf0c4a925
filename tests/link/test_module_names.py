"""What a name in a glslify module means: in macros, in branches, and where a host sees it."""

import pytest

from support.pictures import draw, grey
from support.project import fragment

P = "#pragma glslify: "
A, B = f"{P}a = require(./a)\n", f"{P}b = require(./b)\n"


def module(code, name="f"):
    return f"{code}\n{P}export({name})\n"


def returning(value, above=""):
    return module(f"{above}\nfloat f() {{ return {value}; }}")


def bound(*bindings):
    return "".join(
        f"{P}{name} = require(./a, {text})\n" for name, text in zip("ab", bindings, strict=False)
    )


def write(project, modules, top, value):
    files = {f"{name}.glsl": text for name, text in zip("abc", modules, strict=False)}
    project.write(files | {"main.frag": fragment(top, value)})


K = "const float k = 0.4;\n"
MAYBE_K = "float f() {\n#ifdef X\nfloat k = 0.4;\n#endif\nreturn k; }"
TIME = "uniform float u_time;\n"

# The modules a, b and c; the top of the entry; its value; and its grey without and with X defined.
CASES = {
    "a macro that a binding selects": (
        [returning("Q", "#ifndef Q\n#if K > 1\n#define Q .1\n#else\n#define Q .5\n#endif\n#endif")],
        bound("K=1", "K=2"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a default that names a later one": (
        [returning("W", "#ifndef W\n#define W Q\n#endif\n#ifndef Q\n#define Q K\n#endif")],
        bound("K=0.1", "K=0.5"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a macro reads a parameter at one use and a global at another": (
        [
            returning(
                "g(0.2) + K", "const float k = 0.1;\n#define K k\nfloat g(float k) { return K; }"
            )
        ],
        K + A,
        "a() + k + 0.1",
        (0.8, 0.8),
    ),
    "each definition of a macro has its own meaning": (
        [
            module(
                "const float k = 0.2, j = 0.1;\n#ifdef X\n#define K k\n#else\n#define K j\n#endif\n"
                "#define L K\nfloat g(float k) { return L; }\nfloat f() { return g(0.4) + k; }"
            )
        ],
        f"const float k = 0.0, j = 0.1;\n{A}",
        "a() + j",
        (0.4, 0.7),
    ),
    "an exported macro reads the entry's parameter and its own global": (
        [module("const float k = 0.2;\n#define f() k")],
        f"{K}{A}float g(float k) {{ return a(); }}",
        "g(0.2) + a() + k",
        (0.8, 0.8),
    ),
    "a macro declares a global and a local": (
        [
            module(
                "#define SET(n, v) float n = v;\nconst SET(k, 0.2)\n"
                "float f() { float sum = k; SET(j, 0.2) return sum + j; }"
            )
        ],
        K + bound("j=0.9"),
        "a() + k",
        (0.8, 0.8),
    ),
    "a macro's argument is a member": (
        [
            returning(
                "GET(S(0.2), k) + k",
                "struct S { float k; };\nconst float k = 0.2;\n#define GET(s, m) s.m",
            )
        ],
        K + A,
        "a() + k",
        (0.8, 0.8),
    ),
    "a binding is not captured by a macro's parameter": (
        [returning("F(0.5)", "#define F(k) (k * GAIN)")],
        K + bound("GAIN=k"),
        "a()",
        (0.2, 0.2),
    ),
    "a macro wraps a built-in in two modules": (
        [returning("abs(0.1)", f"#define abs(x) abs(x * {n}.0)") + "#undef abs\n" for n in (2, 4)],
        A + B,
        "a() + b() + abs(0.2)",
        (0.8, 0.8),
    ),
    "a local is in one branch only": (
        [module("const float k = 0.2;\n" + MAYBE_K)],
        K + A,
        "a() + k",
        (0.6, 0.8),
    ),
    "a parameter is in one branch only": (
        [
            module(
                "const float k = 0.2;\n"
                "float g(float j\n#ifdef X\n, float k\n#endif\n) { return k; }\n"
                "#ifdef X\nfloat f() { return g(0., .4); }\n"
                "#else\nfloat f() { return g(0.); }\n#endif"
            )
        ],
        K + A,
        "a() + k",
        (0.6, 0.8),
    ),
    "a local under a false condition leaves a binding": (
        [module(MAYBE_K.replace("#ifdef X", "#if 0"))],
        bound("k=0.2"),
        "a()",
        (0.2, 0.2),
    ),
    "a name is a macro in one branch and a constant in the other": (
        [returning("k", "#ifdef X\n#define k 0.4\n#else\nconst float k = 0.2;\n#endif")],
        A + K,
        "a() + k",
        (0.6, 0.8),
    ),
    "an alias is the entry's alone": (
        [module("float f(float x) { return 0.2; }"), returning("abs(0.4)")],
        f"{P}abs = require(./a)\n{B}",
        "abs(0.0) + b()",
        (0.6, 0.6),
    ),
    "an alias depends on the branch, beside other aliases of its modules": (
        [returning(0.2), returning(0.4)],
        f"{A}{B}{P}c = require(./a)\n#ifdef X\n{P}c = require(./b)\n#endif",
        "c() + b() - a()",
        (0.4, 0.6),
    ),
    "a binding replaces a default": (
        [returning("float(N) / 10.0", "#ifndef N\n#define N 9\n#endif")],
        bound("N=2", "N=4"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a binding decides conditions": (
        [
            "#define N 0\n#define TWICE (2 * N)\n#if defined(N) && TWICE > 4\n"
            f"{P}f = require(./b)\n#else\n{P}f = require(./c)\n#endif\n{P}export(f)",
            returning(0.2),
            returning(0.4),
        ],
        "#define N 1\n" + bound("N=N + 2", "N=N"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a default is made of a binding": (
        [returning("GAIN", "#ifndef GAIN\n#define GAIN (2.0 * k)\n#endif")],
        bound("k=0.1", "k=0.2"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a default names what the module imports": (
        [
            returning("G", f"{P}import(./b)\n#ifndef G\n#define G g()\n#endif"),
            "float g() { return k; }",
        ],
        bound("k=0.2", "k=0.4"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "an expression that is passed on stays one operand": (
        [f"{P}f = require(./b, k=j * 0.5)\n{P}export(f)", returning("k")],
        bound("j=0.3 + 0.1"),
        "a()",
        (0.2, 0.2),
    ),
    "each copy has its own guard": (
        [f"#ifndef A_GLSL\n#define A_GLSL\n{returning('k')}#endif"],
        bound("k=0.2", "k=0.4"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a condition sees its own file's macro": (
        [
            f"#define N 1\n{B}#if N == 1\nconst float k = 0.2;\n#endif\n{returning('k + b()')}",
            returning("float(N) / 10.0", "#define N 2"),
        ],
        f"#define N 3\n{A}#if N == 3\n{K}#endif",
        "a() + k",
        (0.8, 0.8),
    ),
    "the entry's macro leaves a module's local": (
        [module("float f() { float GAIN = 0.2; return GAIN; }")],
        f"#define GAIN 0.4\n{A}",
        "a() + GAIN",
        (0.6, 0.6),
    ),
    "the entry's macro leaves a module's member": (
        [returning("S(0.2).GAIN", "struct S { float GAIN; };")],
        f"#define GAIN 0.4\n{A}",
        "a() + GAIN",
        (0.6, 0.6),
    ),
    "a variable is named like a built-in function": (
        [returning("step", "const float step = 0.2;")],
        A,
        "a() * step(0.0, 1.0)",
        (0.2, 0.2),
    ),
    "a uniform is declared before and after": (
        [
            returning("u_time * 0.2", TIME),
            returning("u_time * 0.2", "uniform highp float j, u_time;"),
        ],
        f"{A}uniform float u_unused, u_time;\n{B}",
        "a() + b() + u_time * 0.2",
        (0.6, 0.6),
    ),
    "a uniform's first declaration is in one branch only": (
        [returning("u_time * 0.4", TIME)],
        f"#ifdef X\n{TIME}#define T u_time\n#else\n#define T 0.0\n#endif\n{A}",
        "a() + T * 0.2",
        (0.4, 0.6),
    ),
    "two copies share a uniform": (
        [returning("u_time * k", TIME)],
        bound("k=0.2", "k=0.4"),
        "a() + b()",
        (0.6, 0.6),
    ),
    "a uniform is bound to the entry's": (
        [returning("t * 0.2", "uniform float t;")],
        TIME + bound("t=u_time"),
        "a()",
        (0.2, 0.2),
    ),
    "a uniform keeps its name from the entry's constant": (
        [returning("u_time * 0.2", TIME)],
        f"const float u_time = 0.4;\n{A}",
        "a() + u_time",
        (0.6, 0.6),
    ),
    "a layout's key is no name": (
        [returning("std140", "layout(std140) uniform B { float j; };\nconst float std140 = 0.2;")],
        f"const float std140 = 0.4;\n{A}",
        "a() + std140",
        (0.6, 0.6),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_name_keeps_its_meaning(project, name):
    modules, top, value, expected = CASES[name]
    write(project, modules, top, value)
    for flags in ((), ("--minify",)):
        text = project.bundle({}, *flags)
        assert (grey(text), grey(text, X=1)) == pytest.approx(expected, abs=0.011)


def test_a_name_that_macros_paste_together_keeps_its_spelling(project):
    pasting = returning("CAT(k, 2)", "const float k2 = 0.2;\n#define CAT(a, b) a##b")
    write(project, [pasting], f"const float k2 = 0.4;\n{A}", "a() + k2")
    text = project.bundle({"main.frag": project.read("main.frag").replace("300 es", "330")})
    assert grey(text) == 0.6


def test_inputs_outputs_and_blocks_are_declared_once(project):
    block = "uniform Look { float gain; } %s;\nuniform Plain { float bias; };\n"
    files = {
        "a.glsl": returning(
            "xy.x + one.gain + bias", f"in vec2 xy;\nout vec4 shade;\n{block % 'one'}"
        ),
        "main.vert": f"#version 300 es\n{A}layout(location = 3) in vec2 xy;\nout vec4 shade;\n"
        f"{block % 'look'}void main() {{ gl_Position = vec4(xy, 0, 1);\n"
        "shade = vec4(a() - xy.x + look.gain + bias + 0.4); }",
    }
    project.write(files)
    project.run("build", "main.vert")
    text = project.read("dist/main.vert")
    assert [text.count(word) for word in ("in vec2", "location = 3", "Look", "Plain")] == [1] * 4
    assert draw(text)[0, 0, 0] == 102


LIGHTS = (
    "const int N = 2;\nstruct Ray { float reach; };\nstruct Light { Ray ray; };\n"
    "uniform Light lights[N];\n"
)


def test_a_shared_uniform_shares_its_structs_and_constants(project):
    top = bound("k=0.2", "k=0.4") + LIGHTS
    write(project, [returning("lights[N - 1].ray.reach * k", LIGHTS)], top, "a() + b()")
    assert draw(project.bundle({}), **{"lights[1].ray.reach": 1.0})[0, 0, 0] == 153


def test_an_input_and_an_output_block_may_have_one_name(project):
    blocks = "in Data { float k; } a[];\nout Data { float k; } b;\n"
    shapes = "layout(points) in;\nlayout(points, max_vertices = 1) out;\n"
    main = f"{P}f = require(./a)\nvoid main() {{ b.k = f(); }}"
    files = {"a.glsl": returning("a[0].k", blocks)}
    project.write(files | {"main.geom": f"#version 330\n{shapes}{blocks}{main}"})
    project.run("check", "main.geom")


@pytest.mark.parametrize(
    ("modules", "top", "place", "words"),
    [
        ([returning("u_time.x", "uniform vec2 u_time;")], TIME + A, ("a.glsl", 1), "uniform float"),
        ([returning("u_time", "in float u_time;")], A + TIME, ("a.glsl", 1), "differently"),
        ([returning(1.0, LIGHTS)], LIGHTS.replace("float", "int") + A, ("a.glsl", 2), "one 'Ray'"),
        ([module(MAYBE_K)], bound("k=0.2"), ("a.glsl", 5), "a local in one branch"),
        ([returning("k", K)], bound("k=0.2"), ("a.glsl", 1), "cannot be bound to 0.2"),
        (
            [returning("J", '#define k 0.2\n#include "b"'), "#ifdef k\n#define J k\n#endif"],
            bound("k=0.4"),
            ("a.glsl", 1),
            "cannot reach b.glsl",
        ),
        ([f"{P}export(k)"], bound("k=a + a"), ("main.frag", 5), "stands for itself"),
    ],
)
def test_what_no_spelling_suits_is_an_error(project, modules, top, place, words):
    write(project, modules, top, "a()")
    (error,) = project.diagnostics("check", "main.frag")
    assert (error["file"], error["line"]) == place
    assert words in " ".join([error["message"], *error["notes"]])


def test_a_binding_that_the_module_lacks_is_named(project):
    write(
        project,
        [returning("GAIN", "#ifndef GAIN\n#define GAIN 0.2\n#endif")],
        bound("GIAN=1."),
        "a()",
    )
    (warning,) = project.diagnostics("check", "main.frag", status=0)
    assert "did you mean GAIN?" in warning["notes"][-1]


def test_a_binding_that_doubles_ends_at_a_limit(project):
    passing = "%sf = require(./%d, k=k+k)\n%sexport(f)"
    project.write({f"{number}.glsl": passing % (P, number + 1, P) for number in range(40)})
    write(project, [passing % (P, 0, P)], bound("k=1.0"), "a()")
    (error,) = project.diagnostics("check", "main.frag")
    assert error["code"] == "limit"


def test_an_error_below_a_shared_uniform_has_its_own_line(project):
    write(project, [returning("nobody", TIME)], f"#ifdef X\n{TIME}#endif\n{A}", "a()")
    (error,) = project.diagnostics("check", "main.frag")
    assert (error["file"], error["line"], error["column"]) == ("a.glsl", 3, 20)
