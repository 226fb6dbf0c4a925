"""`check` compiles each stage of a one-file program, and links a shared vertex shader."""

import moderngl
import pytest

from support.pictures import grey
from support.project import fragment

VERTEX = "out vec2 uv;\nvoid main() { uv = vec2(0.25); gl_Position = vec4(0.0); }"
FRAGMENT = "in vec2 uv; out vec4 color;\nvoid main() { color = vec4(uv.x); }"


def places(project, *arguments, status=1):
    found = project.diagnostics("check", *arguments, status=status)
    return [(each["code"], each["file"], each["line"]) for each in found]


def one_file(first, second):
    return f"#version 330\n{first}\n{VERTEX}\n{second}\n{FRAGMENT}\n#endif\n"


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.frag", "#ifdef VERTEX_SHADER", "#elif defined FRAGMENT_SHADER"),
        ("a.vert", "#ifdef VERTEX", "#else"),
        ("a.glsl", "#ifdef VERTEX", "#endif\n#ifdef PIXEL"),
        ("a.glsl", "#ifdef COMPILING_VS", "#else"),
        ("a.fs", "#if !defined(SECOND)", "#else"),
        ("a.glsl", "#if STAGE == 1", "#elif STAGE == 2"),
        ("a.glsl", "#if STAGE == FIRST", "#elif STAGE == SECOND"),
        ("a.glsl", "#define V 3\n#define F 4\n#if STAGE == V", "#elif STAGE == F"),
        ("a.glsl", "#ifdef _VS_\n#define IS_FIRST\n#endif\n#ifdef IS_FIRST", "#else"),
    ],
)
def test_each_stage_is_compiled_and_linked(project, name, first, second):
    text = one_file(first, second)
    project.write({name: text})
    assert project.run("check").stderr.endswith("Checked 1 shader: no problems\n")
    for old, new, code in [
        ("0.25", "oops", "undeclared"),
        ("uv.x", "oops", "undeclared"),
        ("in vec2", "in vec3", "link"),
    ]:
        project.write({name: text.replace(old, new)})
        assert places(project) == [(code, name, text[: text.index(old)].count("\n") + 1)]


def test_the_stages_may_be_in_chunks(project):
    entry = '#version 330\n#ifdef VS\n#include "v.glsl"\n#else\n#include "f.glsl"\n#endif\n'
    project.write({"a.glsl": entry, "v.glsl": VERTEX.replace("0.25", "oops"), "f.glsl": FRAGMENT})
    assert places(project) == [("undeclared", "v.glsl", 2)]


def test_the_projects_own_macro_stays_open_unless_it_is_set(project):
    project.write({"a.frag": one_file("#ifdef VS", "#else")})
    project.run("build", "--minify", "--freeze")
    version, code = project.read("dist/a.frag").split("\n", 1)
    with moderngl.create_standalone_context(backend="egl") as gl:
        gl.program(f"{version}\n#define VS\n{code}", f"{version}\n{code}")
    project.write({"b.glsl": one_file("#ifdef VS", "#else")})
    project.run("build", "b.glsl", "-D", "VS", "--minify")
    assert "color" not in project.read("dist/b.glsl")


def test_two_mains_of_one_stage_are_no_program(project):
    text = f"#version 330\n#ifdef FAST\n{FRAGMENT}\n#else\n{FRAGMENT}\n#endif\n"
    project.write({"a.frag": text, "a.vert": "#version 330\n" + VERTEX.replace("vec2", "vec3")})
    assert places(project) == [("link", "a.frag", 6)]
    project.write({"a.vert": "#version 330\n" + VERTEX})
    assert "Checked only part of a.frag: another main" in project.run("check").stderr


def test_a_macros_name_shows_a_stage_whose_code_does_not(project):
    project.write({"a.glsl": one_file("#ifdef COMPILING_VS", "#else").replace("Position", "Pos")})
    assert places(project) == [("undeclared", "a.glsl", 4)]


@pytest.mark.parametrize("others", [[], ["wave.frag", "other.vert"]])
def test_a_shared_vertex_shader_is_linked(project, others):
    stages = {"vert": VERTEX, "frag": FRAGMENT}
    files = {name: stages[name[-4:]] for name in ["wave.vert", "wave_a.frag", *others]}
    files["wave_b.frag"] = FRAGMENT.replace("vec2", "vec3")
    files["wave_c.frag"] = FRAGMENT.replace("uv", "at")
    project.write({name: f"#version 330\n{text}\n" for name, text in files.items()})
    for path in (".", "wave_b.frag", "wave.vert"):
        assert places(project, path, status=0) == [("guessed-link", "wave_b.frag", 2)]
    assert places(project, "--strict") == [("guessed-link", "wave_b.frag", 2)]
    said = project.run("check").stderr.splitlines()[-3]
    assert "Did not link" in said and "wave_c.frag" in said and "wave_a" not in said


def test_a_shared_vertex_shader_is_linked_in_each_variant(project):
    shade = "#version 330\n#define T vec2\n" + FRAGMENT.replace("vec2", "T")
    project.write({"base.vert": f"#version 330\n{VERTEX}", "a.frag": shade})
    (warning,) = project.diagnostics("check", "--vary", "T=vec2,vec3", status=0)
    assert "vec3" in warning["variant"]


def test_each_buffer_pass_of_a_file_is_checked(project):
    text = "precision highp float;\n#ifdef BUFFER_0\n%s\n#else\n%s\n#endif\n"
    main = "void main() { gl_FragColor = vec4(%s); }"
    project.write({"a.frag": text % (main % "oops", main % "1")})
    [error] = project.diagnostics("check")
    assert (error["line"], error["symbol"], error["variant"]) == (3, "oops", "BUFFER_0")
    project.write({"a.frag": text % (main % "0", main % "1")})
    assert "only part" not in project.run("check").stderr


def test_a_buffer_pass_in_a_chunk_is_checked_and_kept(project):
    chunk = "float f() {\n#ifdef BUFFER_0\nreturn %s;\n#else\nreturn 0.5;\n#endif\n}\n"
    top = 'uniform sampler2D u_buffer0;\n#include "f.glsl"'
    project.write({"a.frag": fragment(top, "f()"), "f.glsl": chunk % "oops"})
    assert [error["variant"] for error in project.diagnostics("check")] == ["BUFFER_0"]
    project.write({"f.glsl": chunk % "1.0"})
    project.run("build", "--minify", "--freeze")
    assert grey(project.read("dist/a.frag"), BUFFER_0=1) == 1


@pytest.mark.parametrize("macro", ["VERTEX", "COMPILING_VS"])
def test_two_stages_in_one_main(project, macro):
    branches = f"#ifdef {macro}\ngl_Position = oops;\n#else\ncolor = vec4(1);\n#endif"
    output = f"#ifndef {macro}\nout vec4 color;\n#endif"
    project.write({"a.glsl": f"#version 330\n{output}\nvoid main() {{\n{branches}\n}}\n"})
    assert [error["symbol"] for error in project.diagnostics("check")] == ["oops"]


def test_a_main_that_no_stage_compiles_is_named(project):
    branches = "#ifdef VS\n%s\n#elif defined SKIN_VS\n%s\n#elif defined FS\n%s\n#endif\n"
    vertex, pixel = "void main() { gl_Position = vec4(1); }", "void main() { gl_FragDepth = 1.; }"
    project.write({"a.glsl": "#version 330\n" + branches % (vertex, vertex, pixel)})
    assert "Checked only part of a.glsl: another main" in project.run("check").stderr
