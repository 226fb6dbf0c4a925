"""Buffers, feedback and frames."""

import pytest

from support.pictures import read_image, rendered
from support.project import fragment


def toy(value):
    top = "#define at(n) texelFetch(n, ivec2(p), 0)"
    return f"{top}\nvoid mainImage(out vec4 c, vec2 p) {{ c = {value}; }}"


def reading(value):
    top = "uniform sampler2D t; uniform int u_frame;\n#define T texture(t, vec2(0.5))"
    return fragment(top, value)


COUNTER = toy("at(iChannel0) + 1.0")
SHOW = toy("at(iChannel0) / 255.0")


@pytest.mark.parametrize(("flags", "count"), [([], 1), (["--frame=0"], 1), (["--frame=9"], 10)])
def test_a_buffer_holds_floats_starts_at_zero_and_keeps_its_last_frame(project, flags, count):
    files = {"main.frag": toy("at(iChannel0).aaaa / 255.0"), "a.glsl": COUNTER}
    picture = rendered(project, files, "--texture=iChannel0=a.glsl", *flags, mode="RGBA")
    assert picture[0, 0].tolist() == [count, count, count, 255]


def test_an_entry_reads_its_own_last_frame(project):
    source = reading("T.r + 0.04, float(u_frame) / 255.0, 0, 1")
    picture = rendered(project, source, "--texture=t=main.frag", "--frame=4", "--time=50")
    assert picture[0, 0].tolist() == [51, 4, 0]
    assert "add --frame N" in project.run("render", "main.frag", "--texture=t=main.frag").stderr


def test_frames_come_at_sixty_a_second_unless_told(project):
    source = fragment(
        "uniform float u_time, u_delta; uniform int u_frame;", "u_time, u_delta, u_frame == 12, 1"
    )
    assert rendered(project, source, "--frame=12")[0, 0].tolist() == [51, 4, 255]
    assert rendered(project, source, "--frame=12", "--fps=15")[0, 0].tolist() == [204, 17, 255]


def test_a_chain_is_drawn_within_one_frame_whatever_its_names(project):
    config = """
        [files."main.frag"]
        textures = { t = "in/a.frag" }
        [files."in/a.frag"]
        textures = { t = "in/z.frag" }
        [files."in/*"]
        uniforms = { k = [300, -100] }
    """
    files = {
        "glslpack.toml": config,
        "main.frag": reading("T.rg / 255.0, 0, 1"),
        "in/a.frag": reading("T.r + T.g, N, 0, 0")
        .replace("N,", "float(N),")
        .replace("uniform int", "const int N = 1; uniform int"),
        "in/z.frag": fragment("uniform vec2 k;", "k, 0, 0"),
    }
    assert rendered(project, files)[0, 0].tolist() == [200, 1, 0]
    assert rendered(project, files, "-uk=3,4", "N=9")[0, 0].tolist() == [7, 9, 0]


def test_shadertoys_buffers_run_from_a_to_d(project):
    config = """
        [files."main.frag"]
        textures = { iChannel0 = "Buffer A.glsl" }
        [files."Buffer*"]
        textures = { iChannel0 = "Buffer B.glsl" }
    """
    files = {"main.frag": SHOW, "Buffer A.glsl": toy("at(iChannel0)"), "Buffer B.glsl": COUNTER}
    # A runs before B, and so is one frame behind.
    assert rendered(project, files | {"glslpack.toml": config}, "--frame=5")[0, 0, 0] == 5


def test_branches_are_passes_without_a_config(project):
    source = """precision highp float;
        uniform sampler2D u_buffer0, u_doubleBuffer0; uniform vec2 u_resolution;
        void main() {
            vec2 at = gl_FragCoord.xy / u_resolution;
        #if defined(BUFFER_0)
            gl_FragColor = vec4(floor(gl_FragCoord.y));
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, at) + texture2D(u_buffer0, at);
        #else
            gl_FragColor = texture2D(u_doubleBuffer0, at) / 255.0;
        #endif
        }"""
    assert rendered(project, source, "--frame=2")[:, 0, 0].tolist() == list(range(21, -1, -3))
    assert "test card" not in project.run("render", "main.frag").stderr


def test_a_buffer_is_upright_where_textures_start_at_the_top(project):
    files = {
        "main.frag": fragment("in vec2 vTexCoord; uniform sampler2D t;", "texture(t, vTexCoord)"),
        "a.frag": fragment("", "gl_FragCoord.y > 4.0"),
    }
    assert rendered(project, files, "--texture=t=a.frag")[[0, -1], 0, 0].tolist() == [255, 0]


def test_an_animation_steps_through_every_frame_and_each_cell_has_its_own_past(project):
    project.write({"a.frag": reading("T.r + k / 255.0, 0, 0, 1").replace("int u_frame", "float k")})
    flags = ["--texture=t=a.frag", "--size=2", "--duration=0.1", "--frame=2", "--vary=k=1,10"]
    project.run("render", "a.frag", *flags, "-o", "f/")
    reds = [read_image(f"f/{name}")[0, 0, 0] for name in project.files("f")]
    assert reds == [3, 4, 5, 30, 40, 50]


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        ({}, 2, "cannot read a.frag"),
        ({"a.frag": fragment("", "nope")}, 1, "a.frag:5"),
        ({"a.frag": fragment(), "glslpack.toml": '[files."*"]\ntextures = { t = 1 }'}, 2, "a path"),
        ({"a.frag": fragment(), "glslpack.toml": '[files."*"]\ngeometry = "spere"'}, 2, "sphere?"),
    ],
)
def test_bad_buffers(project, files, status, message):
    project.write({"main.frag": reading("T"), **files})
    assert message in project.run("render", "main.frag", "--texture=t=a.frag", status=status).stderr


def test_a_snapshot_covers_feedback_and_each_variant_that_matters(project):
    source = reading("T.r + STEP / 255.0, 0, 0, 1").replace(
        "uniform int", "const float STEP = 1.0; uniform int"
    )
    config = '[files."a.frag"]\ntextures = { t = "a.frag" }\n[variants.fast]\nSTEP = 2.0\n'
    project.write({"a.frag": source, "b.frag": fragment(), "glslpack.toml": config})
    project.run("snapshot", "--update", "--size=2")
    stored = {name: read_image(f"snapshots/{name}")[0, 0, 0] for name in project.files("snapshots")}
    assert stored == {"a.frag.png": 11, "a.fast.frag.png": 22, "b.frag.png": 255}
    project.write({"glslpack.toml": config.replace("2.0", "3.0")})
    (line,) = (
        e
        for e in project.run("snapshot", "--size=2", status=1).stderr.split("\n")
        if "diff.png" in e
    )
    assert "a.fast.frag.diff.png" in line


@pytest.mark.parametrize("file", ["a.frag", "a.png"])
@pytest.mark.parametrize(
    ("keys", "read", "red"),
    [
        ("", "texture(t, vec2(1.25, 0.5))", 200),
        (', wrap = "repeat"', "texture(t, vec2(1.25, 0.5))", 0),
        ("", "texture(t, vec2(0.515625))", 150),
        (', filter = "nearest"', "texture(t, vec2(0.515625))", 200),
        (', filter = "mipmap"', "textureLod(t, vec2(0.1), 9.0)", 100),
    ],
)
def test_a_texture_has_its_own_filter_and_wrap(project, file, keys, read, red):
    project.write(
        {
            "glslpack.toml": f'[files."main.frag".textures]\nt = {{ file = "{file}"{keys} }}',
            "main.frag": fragment("uniform highp sampler2D t;", read),
            "a.frag": fragment("", "step(8.0, gl_FragCoord.x) * 200.0 / 255.0, 0, 0, 1"),
        }
    )
    project.run("render", "a.frag", "--size=16")
    project.run("render", "main.frag", "--size=16")
    assert read_image("main.png")[0, 0, 0] == pytest.approx(red, abs=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('file = "a.png", filter = "neerest"', "did you mean nearest?"),
        ('path = "a.png"', "did you mean file?"),
        ('wrap = "repeat"', "a table with a file"),
    ],
)
def test_a_mistake_in_a_textures_table(project, keys, message):
    config = f'[files."*".textures]\nt = {{ {keys} }}'
    project.write({"glslpack.toml": config, "main.frag": fragment()})
    assert message in project.run("render", "main.frag", status=2).stderr


@pytest.mark.parametrize("name", ["Buffer A.glsl", "buffer-a.glsl", "sea_bufA.frag"])
def test_a_buffer_that_nothing_reads_is_an_error_whose_lines_mend_it(project, name):
    project.write({"toy/sea.glsl": SHOW, f"toy/{name}": COUNTER})
    command = ["render", "toy/sea.glsl", "--size=2", "--frame=4"]
    before = project.state()
    for writing in (["snapshot", "--update"], ["build", "--emit=html"], command):
        said = project.run(*writing, status=1).stderr
        assert "[unwired-buffer]" in said
    assert project.state() == before
    assert "unwired" not in project.run(*command, "--ignore=unwired-buffer").stderr
    lines = said.partition("guesses:")[2].partition("\n\n")[0]
    project.write({"glslpack.toml": lines})
    project.run(*command, "--strict")
    assert read_image("sea.png")[0, 0, 0] == 5


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"a.glsl": SHOW, "sky_bufA.glsl": COUNTER}, []),
        ({"a.glsl": toy("vec4(1)"), "BufferA.glsl": COUNTER}, []),
        (
            {"a.glsl": SHOW, "BufferA.glsl": toy("at(iChannel1)")},
            ["--texture=iChannel0=BufferA.glsl"],
        ),
    ],
)
def test_no_warning_of_a_buffer_that_is_anothers_or_unneeded_or_read(project, files, flags):
    project.write(files)
    project.run("render", "a.glsl", "--size=2", "--strict", *flags)


SEEDED = (
    "void mainImage(out vec4 c, vec2 p) {{ if (iFrame > {}) discard; c = vec4(.2, .4, 1, 1); }}"
)


@pytest.mark.parametrize(("last", "frame", "red"), [(1, 6, 51), (1, 7, 51), (0, 6, 51), (0, 7, 0)])
def test_shadertoy_never_clears_either_texture_of_a_buffer(project, last, frame, red):
    files = {"main.frag": toy("at(iChannel0)"), "a.glsl": SEEDED.format(last)}
    picture = rendered(project, files, "--texture=iChannel0=a.glsl", f"--frame={frame}")
    assert picture[0, 0, 0] == red


def test_nor_its_canvas(project):
    assert rendered(project, SEEDED.format(0), "--frame=3")[0, 0].tolist() == [51, 102, 255]


def test_glslviewer_clears_a_buffer_on_every_frame(project):
    source = """precision highp float;
    uniform sampler2D u_doubleBuffer0; uniform int u_frame;
    void main() {
        gl_FragColor = texture2D(u_doubleBuffer0, vec2(0.5));
    #ifdef DOUBLE_BUFFER_0
        if (u_frame > 3) discard;
        gl_FragColor += 1.0;
    #endif
    }"""
    assert [rendered(project, source, f"--frame={n}")[0, 0, 0] for n in (3, 4)] == [255, 0]
