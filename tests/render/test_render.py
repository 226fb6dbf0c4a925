import subprocess
import sys

import pytest

from glslpack.render import desktop, driver
from support.needs import REPOSITORY
from support.pictures import difference, draw, read_image, rendered
from support.project import HEAD, fragment

DIALECTS = {
    "no version": "precision mediump float;\nvoid main() { gl_FragColor = VALUE; }",
    "100": "#version 100\nprecision highp float;\nvoid main() { gl_FragData[0] = VALUE; }",
    "300 es": HEAD + "void main() { color = VALUE; }",
    "310 es": HEAD.replace("300", "310") + "void main() { color = VALUE; }",
    "120": "#version 120\nvoid main() { gl_FragColor = VALUE; }",
    "150": "#version 150\nout vec4 color;\nvoid main() { color = VALUE; }",
    "450": "#version 450 core\nlayout(location = 0) out vec4 c;\nvoid main() { c = VALUE; }",
}


@pytest.fixture(params=["as written", "as desktop"])
def any_driver(request, monkeypatch):
    """The second stands for a driver without ES, such as that of macOS."""
    if request.param == "as desktop":
        monkeypatch.setattr(driver, "as_written", lambda text, version: "#version 330\nrefused")


@pytest.mark.usefixtures("any_driver")
@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_is_drawn_with_y_up(project, name):
    source = DIALECTS[name].replace("VALUE", "vec4(gl_FragCoord.xy / 8.0, 0.2, 1.0)")
    picture = rendered(project, source)
    assert picture[-1, 0].tolist() == [16, 16, 51]
    assert picture[0, -1].tolist() == [239, 239, 51]


def test_a_source_draws_as_its_bundle_does_without_glslpack(project):
    source = REPOSITORY / "shaders" / "warp.frag"
    project.run("build", source, "-o", "out", "FBM_OCTAVES=2")
    project.run("render", source, "FBM_OCTAVES=2", "--size", "48x32", "--time", "1")
    expected = draw(project.read("out/warp.frag"), (48, 32))[::-1]
    assert difference(read_image("warp.png", "RGBA"), expected) == 0


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], [0, 128, 128]), (["--time", "0.2", "--mouse", "2,8"], [51, 64, 255])],
)
def test_time_and_pointer(project, flags, expected):
    top = "uniform float u_time; uniform vec2 u_mouse, u_resolution;"
    picture = rendered(project, fragment(top, "u_time, u_mouse / u_resolution, 1.0"), *flags)
    assert difference(picture[0, 0], expected) <= 1


@pytest.mark.parametrize(("name", "top_row"), [("vTexCoord", 16), ("v_texcoord", 239)])
def test_only_p5_has_its_origin_at_the_top(project, name, top_row):
    picture = rendered(project, fragment(f"in vec2 {name};", f"{name}, 0.0, 1.0"))
    assert picture[0, 0].tolist() == [16, top_row, 0]


def test_p5_uniforms(project):
    source = fragment("uniform vec2 canvasSize, texelSize;", "canvasSize / 40.0, texelSize.y, 1.0")
    assert rendered(project, source, "--size", "8x5")[0, 0].tolist() == [51, 32, 51]


@pytest.mark.parametrize(
    "source",
    [
        "precision highp float; varying vec2 vUv; uniform sampler2D tex0; uniform vec2 texelSize;"
        "void main() { gl_FragColor = vec4(vUv.y, texelSize.x, 0, 1); }",
        fragment("in vec2 uv; uniform vec2 texelSize;", "uv.y, texelSize.x, 0, 1"),
    ],
)
def test_texel_size_beside_another_input_is_not_p5(project, source):
    assert rendered(project, source)[0, 0].tolist() == [239, 32, 0]


def test_the_wrong_host_is_not_called_a_mesh(project):
    project.write({"a.frag": fragment("in vec2 uv; uniform vec2 canvasSize;", "uv, canvasSize")})
    assert "--host raw" in project.run("render", "a.frag", status=1).stderr


@pytest.mark.parametrize(
    ("top", "value", "expected"),
    [
        ("uniform vec3 iResolution; uniform float iTime;", "iResolution.x / 40., iTime", [51, 102]),
        ("uniform vec2 resolution; uniform float time;", "resolution.x / 40., time", [51, 102]),
        ("uniform float resolution; uniform vec2 time;", "resolution, time.x", [0, 0]),
        ("uniform vec2 mouse;", "mouse", [0, 0]),
    ],
)
def test_well_known_uniforms_are_fed_unless_in_doubt(project, top, value, expected):
    picture = rendered(project, fragment(top, f"{value}, 0, 1"), "--time", "0.4")
    assert picture[0, 0, :2].tolist() == expected


@pytest.mark.parametrize("value", ["gl_TexCoord[0]", "gl_Color * gl_TexCoord[1]"])
def test_the_inputs_of_old_desktop_glsl(project, value):
    picture = rendered(project, f"#version 120\nvoid main() {{ gl_FragColor = {value}; }}")
    assert picture[0, 0].tolist() == [16, 239, 0]


def test_a_p5_picture_without_alpha_is_shown_over_black(project):
    source = fragment("in vec2 vTexCoord;", "0.2, 0, 0, 0.2")
    assert rendered(project, source, mode="RGBA")[0, 0].tolist() == [255, 0, 0, 51]
    project.run("render", "main.frag", "-o", "a.gif")
    assert read_image("a.gif")[0, 0].tolist() == [51, 0, 0]


@pytest.mark.parametrize(
    ("command", "verb"),
    [("render -o out/", "written"), ("snapshot --update", "stored"), ("snapshot", "compared")],
)
def test_a_broken_entry_stops_a_folder_and_says_so(project, command, verb):
    project.write({"shaders/a.frag": fragment(), "shaders/b.frag": fragment("", "nope")})
    said = project.run(*command.split(), status=1).stderr
    assert "'nope'" in said
    assert said.endswith(f"nothing was {verb}\n")
    assert list(project.files(".")) == ["shaders/a.frag", "shaders/b.frag"]


def test_a_shadertoy_file_builds_and_draws_as_it_is(project):
    source = (
        "void mainImage(out vec4 c, in vec2 at) {\n"
        "    c = vec4(at.y / iResolution.y, iTime, float(iFrame) / 255.0 * sign(iMouse.z), 0.0);\n"
        "}\n"
    )
    assert project.bundle({"main.frag": source}) == source
    picture = rendered(project, source, "--time", "0.2", "--mouse", "1,1", mode="RGBA")
    assert picture[-1, 0].tolist() == [16, 51, 12, 255]


@pytest.mark.parametrize(
    "source",
    [
        fragment('// #include "gone.glsl"\n/* #include "gone.glsl" */', "0.2"),
        fragment("#define A 0.1 /* two\nlines */ + 0.1", "A"),
        fragment("mediump float f() { mediump float big = 4096.2; return big - 4096.0; }", "f()"),
        fragment("#ifdef GL_EXT_gpu_shader5\n#define V 1.0\n#else\n#define V 0.2\n#endif", "V"),
        fragment("in vec3 normal;", "0.2"),
        "precision highp float; uniform vec2 u_resolution; float v = 1.6 / u_resolution.x;\n"
        "void main() { float texture = v; gl_FragColor = vec4(texture); }",
    ],
    ids=["include in comment", "comment in macro", "mediump", "extension", "unused", "global"],
)
def test_draws_what_a_desktop_browser_does(project, source):
    assert rendered(project, source)[0, 0, 0] == 51


def test_the_drawn_copy_keeps_its_line_numbers():
    text = "#version 300 es /* a\nb */\n#define A /*\n*/ 1\nlast\n"
    assert desktop.as_written(text, desktop.Version(300, True)).endswith(
        "#line 2\n\n#define A   1\n\nlast\n"
    )


def test_alpha_is_kept_and_an_invisible_picture_is_pointed_out(project):
    assert rendered(project, fragment("", "1, 0, 0, 0.2"), mode="RGBA")[0, 0, 3] == 51
    project.write({"main.frag": fragment("", "1, 0, 0, 0")})
    assert "sets alpha to 0" in project.run("render", "main.frag").stderr


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("a.vert", "#version 300 es\nvoid main() { gl_Position = vec4(0); }", "a vertex shader"),
        ("a.glsl", "float f() { return g(); }", "this is a chunk"),
        ("a.comp", "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}", "a compute"),
        ("a.frag", fragment("in vec3 normal;", "normal, 1.0"), "for a mesh: it reads normal"),
        ("a.frag", fragment("uniform float a[1000000];", "a[7]"), "more than 65,536 elements"),
        ("a.frag", "#version 300 es\nout ivec4 c;\nvoid main() { c = ivec4(1); }", "no colour"),
        ("a.frag", "#version 330\nvoid main() { gl_FragDepth = 0.5; }", "no colour"),
    ],
)
def test_what_cannot_be_drawn_gets_a_plain_message(project, name, source, reason):
    project.write({name: source})
    assert reason in project.run("render", name, status=1).stderr
    assert not (project.root / "a.png").exists()


def test_an_error_points_at_the_chunk_and_keeps_the_old_picture(project):
    chunk = "\nfloat f() { return nope; }\n"
    project.write({"a.frag": fragment('#include "f.glsl"', "f()"), "f.glsl": chunk, "a.png": "old"})
    assert "f.glsl:2" in project.run("render", "a.frag", status=1).stderr
    from_driver = project.run("render", "a.frag", "--no-validate", status=1).stderr
    assert "f.glsl:2: error: the OpenGL driver refuses" in from_driver
    assert project.read("a.png") == "old"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size", "0x10"], "from 1 to"),
        (["--size", "big"], "800x600"),
        (["--time", "nan"], "not a number"),
        (["--mouse", "3"], "400,300"),
        (["-o", "main.frag"], "cannot write .frag files"),
        (["-o", "main.frag/a.png"], "main.frag/a.png: main.frag is not a folder"),
        (["-o", "main.frag/b/a.png"], ": main.frag is not a folder"),
        (["--fps", "10"], "add --duration"),
        (["--duration", "1", "--fps", "60"], "0.01 to 50 frames"),
        (["--duration", "1e6"], "the limit is"),
    ],
)
def test_bad_options(project, flags, message):
    project.write({"main.frag": fragment()})
    assert message in project.run("render", "main.frag", *flags, status=2).stderr
    assert [path.name for path in project.root.iterdir()] == ["main.frag"]


def test_without_the_extra_help_works_and_drawing_says_what_to_install(project):
    project.write({"main.frag": fragment()})
    script = (
        "import sys; sys.modules.update(moderngl=None, numpy=None, PIL=None, glfw=None)\n"
        "from glslpack.cli import main; main()"
    )

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    assert "snapshot" in run("--help").stdout
    assert run("inspect", "main.frag").returncode == 0
    refused = run("render", "main.frag")
    assert refused.returncode == 3
    assert "[preview]" in refused.stderr


@pytest.mark.usefixtures("any_driver")
@pytest.mark.parametrize("target", ["webgl2", "gles"])
def test_own_functions_may_have_the_names_of_desktop_built_ins(project, target):
    top = "float noise2(vec2 p) { return 0.2; } float fma(float a, float b, float c) { return b; }"
    source = fragment(top, "noise2(vec2(0)), fma(1., .4, 1.), 0, 1")
    assert rendered(project, source, "--target", target)[0, 0].tolist() == [51, 102, 0]


@pytest.mark.usefixtures("any_driver")
def test_an_overload_leaves_the_built_in_within_reach(project):
    source = (
        "precision highp float; int max(int a, int b); int abs(int a) { return max(a, -a); }\n"
        "int max(int a, int b) { return a > b ? a : b; }\n"
        "void main() { gl_FragColor = vec4(float(abs(-2)) * 0.2, max(0.1, abs(-0.6)), 0, 1); }"
    )
    assert rendered(project, source)[0, 0].tolist() == [102, 153, 0]


@pytest.mark.usefixtures("any_driver")
@pytest.mark.parametrize("name", ["no version", "300 es", "120"])
def test_the_drivers_log_is_about_the_shader_and_not_its_version(project, name):
    project.write({"a.frag": DIALECTS[name].replace("VALUE", "nope")})
    assert (
        "nope" in project.run("render", "a.frag", "--no-validate", status=1).stderr.split("\n")[0]
    )


def test_the_pointer_of_shadertoy_is_zero_before_a_click(project):
    source = "void mainImage(out vec4 c, vec2 at) { c = vec4(iMouse == vec4(0)); }"
    assert rendered(project, source)[0, 0, 0] == 255


@pytest.mark.parametrize("command", ["render", "snapshot --update"])
def test_nan_pixels_and_samplers_without_a_picture_are_named(project, command):
    value = "sqrt(gl_FragCoord.x - 2.0) + texture(a, vec2(0)) + texture(b, vec2(0))"
    project.write(
        {"a.frag": fragment("uniform sampler2D a, b, idle;", value), "b.frag": fragment()}
    )
    said = project.run(*command.split(), "a.frag", "--size=4", "--texture=a=b.frag").stderr
    assert "8 NaN pixels" in said
    assert ": b. Give a sampler" in said
