"""Adjacent includes are put in dependency order, and only where theirs is wrong."""

import itertools

import pytest

from support.pictures import grey
from support.project import fragment

CHUNKS = {
    "size.glsl": "#define HALF 0.5\nconst int SIZE = 2;\n",
    "shape.glsl": "struct Shape { float sides[SIZE]; };\n",
    "noise.glsl": "float noise(Shape shape) { return shape.sides[0] * HALF; }\n",
    "fbm.glsl": "float fbm() { return noise(Shape(float[](0.8, 0.0))); }\n",
}


def includes(*names):
    return "\n".join(f'#include "{name}"' for name in names)


def test_every_order_builds(project):
    orders = list(itertools.permutations(CHUNKS))
    project.write(CHUNKS)
    project.write(
        {f"{i}.frag": fragment(includes(*each), "fbm()") for i, each in enumerate(orders)}
    )
    project.run("build", ".", "-o", "out")
    assert {project.read(f"out/{i}.frag") for i in range(len(orders))} == {
        fragment("".join(CHUNKS.values()), "fbm()")
    }


def test_an_overload_that_comes_later_is_moved_ahead(project):
    files = {
        "one.glsl": "float f(float x) { return x; }\n",
        "user.glsl": "float g() { return f(vec2(0.2, 0.4)); }\n",
        "two.glsl": "float f(vec2 x) { return x.y; }\n",
        "main.frag": fragment(includes("one.glsl", "user.glsl", "two.glsl"), "g()"),
    }
    assert grey(project.bundle(files)) == 0.4


@pytest.mark.parametrize(
    "first",
    [
        "float a() { float later = 0.5; return later; }\n",
        "struct S { float later; };\nfloat a() { return S(0.5).later; }\n",
        "float later();\nfloat a() { return later() * 2.0; }\n",
        "#ifdef LATER\nfloat a() { return 0.0; }\n#else\nfloat a() { return 0.5; }\n#endif\n",
    ],
)
def test_a_shader_that_is_valid_as_written_is_not_reordered(project, first):
    second = "#define LATER\nfloat later() { return 0.25; }\n"
    files = {"a.glsl": first, "b.glsl": second}
    text = project.bundle(files | {"main.frag": fragment(includes(*files), "a()")})
    assert text == fragment(first + second, "a()")


@pytest.mark.parametrize("between", ["uniform float u;", "#define X"])
def test_nothing_moves_across_code_or_a_directive(project, between):
    top = f"{includes('shape.glsl')}\n{between}\n{includes('size.glsl')}"
    project.write(CHUNKS | {"main.frag": fragment(top)})
    error = project.diagnostics("check", "main.frag")[0]
    assert (error["code"], error["file"]) == ("undeclared", "shape.glsl")
    assert "size.glsl" in error["notes"][-1]


def test_the_error_names_the_chunk_that_was_not_included(project):
    top = includes("size.glsl", "shape.glsl", "fbm.glsl")
    project.write(CHUNKS | {"main.frag": fragment(top, "fbm()")})
    error = project.diagnostics("check", "main.frag")[0]
    assert (error["file"], error["line"], error["column"]) == ("fbm.glsl", 1, 22)
    assert 'add #include "noise.glsl"' in error["notes"][-1]


def test_a_name_defined_twice_shows_both_places(project):
    files = {"a.glsl": "float f() { return 1.0; }\n", "b.glsl": "\nfloat f() { return 0.5; }\n"}
    project.write(files | {"main.frag": fragment(includes(*files), "f()")})
    (error,) = project.diagnostics("check", "main.frag")
    assert (error["file"], error["line"]) == ("b.glsl", 2)
    assert any("a.glsl:1" in note for note in error["notes"])


def test_chunks_that_need_each_other_get_an_error(project):
    files = {"a.glsl": "float a() { return b(); }\n", "b.glsl": "float b() { return a(); }\n"}
    project.write(files | {"main.frag": fragment(includes(*files), "a()")})
    assert "undeclared" in [each["code"] for each in project.diagnostics("check", "main.frag")]


@pytest.mark.parametrize(
    ("user", "top"),
    [
        ("float f() { return n(); }", "#ifdef FOG\n{}\n#endif"),
        ("float f() { return n(); }", "#if MODE == 2 && defined(FOG)\n{}\n#endif"),
        ("#ifdef FOG\nfloat f() { return n(); }\n#endif", "{}"),
    ],
)
def test_a_need_under_an_open_condition_is_met(project, user, top):
    default = "#ifndef MODE\n#define MODE 1\n#endif\n"
    last = "\n#ifndef FOG\nfloat f() { return 0.2; }\n#endif"
    source = fragment(default + top.format(includes("f.glsl", "n.glsl")) + last, "f()")
    files = {"f.glsl": user, "n.glsl": "float n() { return 0.4; }", "main.frag": source}
    text = project.bundle(files)
    assert (grey(text), grey(text, FOG="", MODE="2")) == (0.2, 0.4)


@pytest.mark.parametrize(
    "second",
    ["#define ON\nfloat b() { return 0.4; }\n", "float b() { return a(); }\n"],
    ids=["it would decide the condition", "it would break the default"],
)
def test_a_need_under_an_open_condition_is_left_if_meeting_it_does_harm(project, second):
    first = "float a() {\n#ifdef ON\nreturn b();\n#endif\nreturn 0.2; }\n"
    files = {"a.glsl": first, "b.glsl": second}
    text = project.bundle(files | {"main.frag": fragment(includes(*files), "a()")})
    assert text == fragment(first + second, "a()")


def test_the_default_precision_moves_ahead_of_what_needs_it(project):
    files = {"n.glsl": "float n() { return 0.4; }\n", "p.glsl": "precision highp float;\n"}
    source = includes(*files) + "\nvoid main() { gl_FragColor = vec4(n()); }"
    assert project.bundle(files | {"main.frag": source}).startswith("precision")


def test_entries_with_the_same_chunks_are_each_ordered_for_their_own_code(project):
    """They share one order check only if what comes before the chunks is the same too."""
    project.write({"user.glsl": "float g() { return f(); }\n"})
    project.write({"definer.glsl": "float f() { return 0.4; }\n"})
    tops = ["// One", "// Another", "float f();", "// A third"]
    chunks = includes("user.glsl", "definer.glsl")
    project.write({f"{i}.frag": fragment(f"{top}\n{chunks}", "g()") for i, top in enumerate(tops)})
    project.run("build", ".", "-o", "out")
    texts = [project.read(f"out/{i}.frag") for i in range(len(tops))]
    is_moved = [text.index("return 0.4") < text.index("float g") for text in texts]
    assert is_moved == [True, True, False, True]


@pytest.mark.parametrize(
    ("version", "later"),
    [
        ("300 es", "precision mediump float;"),
        ("300 es", "precision lowp int;"),
        ("300 es", "#ifdef FAST\nprecision mediump float;\n#endif"),
        ("330", "float pick(int x) { return 0.8; }"),
        ("330", "float abs(int x) { return 0.8; }"),
    ],
)
def test_a_valid_shader_keeps_its_precisions_and_overloads(project, version, later):
    top = "float pick(float x) { return 0.2; }\n" + includes("user.glsl", "noise.glsl")
    files = {
        "user.glsl": "float f() {\n#ifdef NOISY\nnoisy();\n#endif\nreturn pick(1) * abs(1); }\n",
        "noise.glsl": f"{later}\nvoid noisy() {{}}\n",
        "main.frag": fragment(top, "f()").replace("300 es", version),
    }
    text = project.bundle(files, "--no-validate")
    assert text.index("float f()") < text.index("void noisy()")


@pytest.mark.parametrize("flags", [(), ("--host", "shadertoy"), ("--host", "three")])
@pytest.mark.parametrize("body", ["", "#ifdef NOISY\nnoisy();\n#endif"])
def test_a_hosts_precision_is_not_lowered_by_a_move(project, flags, body):
    entry_point = (
        "mainImage(out vec4 c, vec2 p) { c" if "three" not in flags else "main() { gl_FragColor"
    )
    files = {
        "user.glsl": f"float f() {{\n{body}\nreturn 0.5; }}\n",
        "noise.glsl": "precision mediump float;\nvoid noisy() {}\n",
        "main.frag": f"{includes('user.glsl', 'noise.glsl')}\nvoid {entry_point} = vec4(f()); }}\n",
    }
    text = project.bundle(files, "--no-validate", *flags)
    assert text.index("float f()") < text.index("precision")
