"""Which stage a file is, and which files are linked."""

import json

import moderngl
import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.project import NO_LINTS

V = "#version 330\n"


def vertex(outputs="out vec2 uv;"):
    return f"{V}{outputs}\nvoid main() {{ gl_Position = vec4(0.0); }}\n"


def fragment(inputs="in vec2 uv;", read="uv.x"):
    return f"{V}{inputs}\nout vec4 color;\nvoid main() {{ color = vec4({read}); }}\n"


def geometry(inputs="in vec2 uv[];", outputs="out vec2 at;", body="at = uv[0].xy;"):
    layout = "layout(points) in; layout(points, max_vertices = 1) out;"
    return f"{V}{layout}\n{inputs}\n{outputs}\nvoid main() {{ {body} EmitVertex(); }}\n"


def places(found):
    return [(each["severity"], each["code"], each["file"], each["line"]) for each in found]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("blob/vertex.glsl", "blob/fragment.glsl"),
        ("sky_vs.glsl", "sky_fs.glsl"),
        ("sky.vertex.glsl", "sky.fragment.glsl"),
        ("skyVertex.glsl", "skyFragment.glsl"),
        ("vertex_shader.glsl", "fragment_shader.glsl"),
        ("vs-sky.glsl", "fs-sky.glsl"),
        ("SkyVS.glsl", "SkyPS.glsl"),
        ("vertex_color_vs.glsl", "vertex_color_fs.glsl"),
        ("vertexShader.vert", "fragmentShader.frag"),
        ("sky.vertexshader", "sky.fragmentshader"),
    ],
)
def test_names_that_differ_in_their_stage_are_linked(project, first, second):
    project.write({first: vertex("out vec3 uv;"), second: fragment()})
    for path in (".", first, second):
        assert places(project.diagnostics("check", path)) == [("error", "link", second, 2)]
    project.write({first: vertex()})
    project.run("build")
    assert project.files().keys() == {first, second}


def test_a_word_gives_the_stage_only_if_the_code_agrees(project):
    project.write(
        {
            "geometry.glsl": fragment(),
            "vertex_color.glsl": fragment(),
            "compute_light.glsl": fragment(),
            "fragment.glsl": vertex(),
            "feedback_vs.glsl": f"{V}in float a; out float b;\nvoid main() {{ b = a; }}\n",
        }
    )
    shaders, diagnostics = Session(Settings(base=str(project.root))).compile()
    assert not diagnostics
    stages = {each.job.name for each in shaders if each.bundle.stage == "vert"}
    assert stages == {"fragment.glsl", "feedback_vs.glsl"}


@pytest.mark.parametrize("names", ["a.vs a.gs a.fs", "a_vs.glsl a_geo.glsl a_fs.glsl"])
def test_linked_through_a_geometry_shader(project, names):
    first, between, last = names.split()
    project.write({first: vertex(), between: geometry(), last: fragment("in vec2 at;", "at.x")})
    assert project.diagnostics("check", *NO_LINTS, status=0) == []
    found = project.diagnostics("build", first, last, status=0)
    assert places(found) == [("warning", "guessed-link", last, 2)]
    project.write({first: vertex("out vec3 uv;"), last: fragment()})
    assert {each["file"]: each["message"] for each in project.diagnostics("check")} == {
        between: "'uv' is vec2 here, but vec3 in the vertex shader",
        last: "'uv' is read here, but the geometry shader does not declare it",
    }


def test_blocks_and_patches_through_tessellation(project):
    head = "#version 410\n"
    control = """layout(vertices = 3) out;
        in Corner { vec2 uv; } corners[];
        out vec2 at[]; patch out float weights[2];
        void main() { at[gl_InvocationID] = corners[0].uv; weights[0] = 1.0; }"""
    evaluation = """layout(triangles) in;
        in vec2 at[]; patch in float weights[2]; out vec2 uv;
        void main() { uv = at[0] * weights[0]; }"""
    files = {"a.vs": vertex("out Corner { vec2 uv; } corner;"), "a.fs": fragment()}
    project.write(files | {"a.tcs": head + control, "a.tes": head + evaluation})
    assert project.diagnostics("check", *NO_LINTS, status=0) == []
    project.write({"a.vs": vertex("out Other { vec2 uv; } corner;")})
    assert places(project.diagnostics("check")) == [("error", "link", "a.tcs", 3)]


def test_a_guess_fails_nothing_until_the_config_settles_it(project):
    files = {"sprite_vs.glsl": vertex(), "sprite_fs.glsl": fragment("in vec2 at;", "at.x")}
    project.write(files | {"cull_gs.glsl": geometry()})
    (warning,) = project.diagnostics("check", *NO_LINTS, status=0)
    assert warning["code"] == "guessed-link"
    assert "cull_gs.glsl may be the partner" in " ".join(warning["notes"])
    project.write({"glslpack.toml": '[files."*.glsl"]\nprogram = "sprite"\n'})
    assert project.diagnostics("check", *NO_LINTS, status=0) == []


def test_a_shader_that_lacks_the_inputs_is_no_rival(project):
    files = {"sky_vs.glsl": vertex("out vec3 uv;"), "sky_fs.glsl": fragment()}
    project.write(files | {"quad_vs.glsl": vertex("out vec2 corner;")})
    assert places(project.diagnostics("check")) == [("error", "link", "sky_fs.glsl", 2)]


def test_one_vertex_shader_for_many_fragment_shaders(project):
    project.write(
        {
            "glslpack.toml": '[files."**"]\nprogram = "post"\n',
            "lib/quad.vert": vertex(),
            "post/blur.frag": fragment(),
            "post/glow.frag": fragment("in vec3 uv;"),
        }
    )
    for path in (".", "post/glow.frag", "lib/quad.vert"):
        found = project.diagnostics("check", path)
        assert places(found) == [("error", "link", "post/glow.frag", 2)]


ONE_FILE = """#version 330
uniform float gain;
float boost(float x) { return x * gain; }
#if defined VERTEX_SHADER
out vec2 uv;
void main() { uv = vec2(boost(1.0)); gl_Position = vec4(0.0); }
#elif defined FRAGMENT_SHADER
in vec2 uv;
out vec4 color;
void main() { color = vec4(boost(uv.x)); }
#endif
"""


@pytest.mark.parametrize(
    "text", [ONE_FILE, ONE_FILE.replace("elif defined FRAGMENT_SHADER", "else")]
)
def test_each_stage_of_one_file_is_checked_and_linked(project, text):
    project.write({"a.glsl": text})
    assert "Built 1 bundle" in project.run("build").stderr
    assert project.read("dist/a.glsl") == text
    for old, new, code, line in [
        ("boost(1.0)", "oops", "undeclared", 6),
        ("boost(uv.x)", "oops", "undeclared", 10),
        ("in vec2", "in vec3", "link", 8),
    ]:
        project.write({"a.glsl": text.replace(old, new)})
        assert places(project.diagnostics("check")) == [("error", code, "a.glsl", line)]


@pytest.mark.parametrize("flags", [["--minify"], ["--minify", "--freeze"]])
def test_a_minified_file_still_holds_every_stage(project, flags):
    project.write({"a.glsl": ONE_FILE})
    project.run("build", *flags)
    version, code = project.read("dist/a.glsl").split("\n", 1)
    stages = [f"{version}\n#define {name}_SHADER 1\n{code}" for name in ("VERTEX", "FRAGMENT")]
    assert len(code) < len(ONE_FILE)
    with moderngl.create_standalone_context(backend="egl") as gl:
        assert "gain" in gl.program(*stages)


def test_other_languages_are_not_shaders(project):
    embedded = 'class Game {\n  string code = @"\n#version 330\nvoid main() {}\n";\n}\n'
    compute = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n"
    project.write({"Game.cs": embedded, "Code.gs": "function f() {}", "sum.cs": compute})
    assert project.run("check").stderr == "Checked 1 shader: no problems\n"


def test_files_that_are_passed_over_are_counted_and_listed(project):
    project.write(
        {
            "a.frag": fragment('#include "used.glsl"\n#if 0\n#include "off.glsl"\n#endif', "1"),
            **dict.fromkeys(["used.glsl", "off.glsl", "unused.glsl"], "const int N = 1;\n"),
            "sky.shader": fragment(),
            "notes.txt": "Nothing to see.",
        }
    )
    for command in ("check", "build"):
        assert "Skipped sky.shader: its suffix" in project.run(command).stderr
    for command, names in [("build", ["sky.shader", "unused.glsl"]), ("check", ["sky.shader"])]:
        skipped = json.loads(project.run(command, "--format", "json").stdout)["skipped"]
        assert [each["file"] for each in skipped] == names
    config = 'exclude = ["un*", "off*"]\n[files."*.shader"]\nstage = "frag"\n'
    project.write({"glslpack.toml": config, "sky.shader": fragment("", "1")})
    assert project.run("check").stderr == "Checked 2 shaders: no problems\n"


def test_the_common_file_stands_for_its_passes(project):
    image = "void mainImage(out vec4 c, vec2 at) { c = vec4(level()); }\n"
    project.write({"toy/Common.glsl": "float level() { return 0.5; }\n", "toy/Image.glsl": image})
    assert "Skipped" not in project.run("check").stderr
    project.write({"toy/Common.glsl": "\nfloat level() { return oops; }\n"})
    found = project.diagnostics("check", "toy/Common.glsl")
    assert places(found) == [("error", "undeclared", "toy/Common.glsl", 2)]


def test_desktop_drivers_take_continued_lines_in_any_version(project):
    project.write({"a.frag": fragment("#define HALF \\\n    0.5", "HALF + oops")})
    assert places(project.diagnostics("check")) == [("error", "undeclared", "a.frag", 5)]


def test_helpers_that_the_project_pastes_are_no_shader_without_a_main(project):
    helper = "float noise(float x) { return x; }\n"
    project.write({"a.vert": vertex(), "perlin.frag": helper})
    assert "Skipped perlin.frag" in project.run("build").stderr
    project.write({"a.frag": helper, "b.frag": "void mian() { gl_FragColor = vec4(0.0); }\n"})
    found = project.diagnostics("check")
    assert {e["file"] for e in found if e["code"] == "missing-main"} == {"a.frag", "b.frag"}


@pytest.mark.parametrize(
    "source",
    [
        "precision mediump float;\n",
        "out vec4 color; void start() { color = vec4(1.0); }\n",
        "void mainimage(out vec4 color, vec2 at) { color = vec4(1.0); }\n",
        "uniform float time; /* unclosed\nvoid main() {}\n",
        "uniform float time;\n// void main() {}\n",
    ],
)
def test_a_shader_that_has_lost_its_main_is_not_taken_for_helpers(project, source):
    helper = "// The main helper.\nvoid turn(inout vec2 p) { p = p.yx; }\n"
    project.write({"a.vert": vertex(), "turn.frag": helper, "lost.frag": source})
    assert {each["file"] for each in project.diagnostics("check", status=1)} == {"lost.frag"}
