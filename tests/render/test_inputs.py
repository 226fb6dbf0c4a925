"""`-u` and `--texture`."""

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from support.pictures import difference, read_image, rendered
from support.project import fragment

LIGHTS = "struct Light { float power; vec3 tint; }; uniform Light lights[2];"
BLOCK = "layout(std140) uniform Look { float a; vec3 b; float c[2]; mat2 m; bool on; }"


@pytest.mark.parametrize(
    ("declaration", "settings", "test"),
    [
        ("uniform float x;", ["x=-1.5e2"], "x == -150.0"),
        ("uniform int x;", ["x=-7"], "x == -7"),
        ("uniform highp uint x;", ["x=0xffffffff"], "x == 4294967295u"),
        ("uniform bool x;", ["x=true"], "x"),
        ("uniform bvec2 x;", ["x=0,true"], "x == bvec2(false, true)"),
        ("uniform ivec3 x;", ["x=2"], "x == ivec3(2)"),
        ("uniform vec3 x;", ["x=vec3(1, vec2(.5))"], "x == vec3(1, .5, .5)"),
        ("uniform vec4 x;", ["x=#ff0000"], "x == vec4(1, 0, 0, 1)"),
        ("uniform mat2 x;", ["x=1,2,3,4"], "x == mat2(1, 2, 3, 4)"),
        ("uniform mat3 x;", ["x=2"], "x == mat3(2)"),
        ("uniform mat2x3 x;", ["x=1,2,3,4,5,6"], "x == mat2x3(1, 2, 3, 4, 5, 6)"),
        ("uniform float x[3];", ["x=[1,2]"], "x == float[](1., 2., 0.)"),
        ("uniform float x[9];", ["x=1,2,3,4,5,6,7,8,9"], "x[1] == 2.0"),
        ("uniform vec2 x[2];", ["x=1,2,3,4", "x[0]=9"], "x == vec2[](vec2(9), vec2(3, 4))"),
        (LIGHTS, ["lights[1].tint=1,2,3"], "lights[1].tint.y == 2.0 && lights[0].tint.y == 0.0"),
        (
            BLOCK + ";",
            ["b=1,2,3", "c=4,5", "m=1,2,3,4", "on=1"],
            "b.z + c[1] + m[1].x == 11. && on",
        ),
        (BLOCK + " look;", ["look.c[1]=5"], "look.c[1] == 5.0"),
        ("layout(row_major) uniform B { mat2x3 m; };", ["m=1,2,3,4,5,6"], "m[1].x == 4.0"),
        ("uniform float u_time;", ["u_time=3"], "u_time == 3.0"),
        ("uniform float average;", ["average=3"], "average == 3.0"),
        ("uniform float distance;", ["distance=3"], "distance == 3.0"),
        ("uniform float unused;", ["unused=3"], "true"),
    ],
)
def test_uniforms_of_every_type(project, declaration, settings, test):
    flags = [f"-u{each}" for each in settings]
    assert rendered(project, fragment(declaration, test), *flags)[0, 0, 0] == 255


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("-used=1", "did you mean seed?"),
        ("-useed", "is not NAME=VALUE"),
        ("-useed=many", "is not a number"),
        ("-useed=1e999", "too large"),
        ("-useed=" + "(" * 2000 + "1" + ")" * 2000, "is not a number"),
        ("-ucount=2.5", "not a whole number"),
        ("-ulights[0].tint=1,2", "has 2 numbers, where 3 would fit"),
        ("-ulights=1", "as in lights[0].power=VALUE"),
        ("-uweights[2]=1", "weights is of type float[2]"),
        ("-uimage=1", "use --texture image=FILE"),
        ("-uSTEPS=1", "write -D STEPS=VALUE"),
        ("seed=1", "write -u seed=VALUE"),
        ("--texture=seed=a.png", "use -u seed=VALUE"),
        ("--texture=tex0=a.png", "choose from image"),
        ("--texture=image=gone.png", "cannot read gone.png"),
        ("--texture=image=notes.png", "not a picture"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_inputs(project, argument, message):
    top = "uniform float seed, weights[2]; uniform int count; uniform sampler2D image;"
    project.write({"main.frag": fragment(f"{LIGHTS} {top} const int STEPS = 3;"), "notes.png": "x"})
    assert message in project.run("render", "main.frag", argument, status=2).stderr


def test_a_uniform_left_at_zero_is_mentioned(project):
    project.write({"a.frag": fragment("uniform float a, b, idle, u_time;", "a + b + u_time")})
    assert "Left at 0: b." in project.run("render", "a.frag", "-ua=0").stderr


@pytest.mark.parametrize("command", ["render -o all.png", "render -o out/", "snapshot --update"])
def test_in_a_folder_the_entry_is_named_too(project, command):
    many = fragment(f"uniform float {', '.join('abcdefghij')};", "+".join("abcdefghij"))
    project.write({"shaders/a.frag": fragment(), "shaders/b.frag": many})
    said = project.run(*command.split()).stderr
    assert "Left at 0 in shaders/b.frag: a, b, c, d, e, f, g, h and 2 more. Set" in said
    assert said.count("Left at 0") == 1


@pytest.mark.parametrize(
    ("top", "value", "spec"),
    [
        ("uniform vec4 tint;", "tint", "tint=#ff0000,#00ff00"),
        ("uniform float w[2];", "w[0], w[1], 0, 1", "w=[1,0],[0,1]"),
        ("struct S { float k; }; uniform S s[2];", "1. - s[1].k, s[1].k, 0, 1", "s[1].k=0..1"),
        ("uniform Look { vec3 tint; } look;", "look.tint, 1", "look.tint=#ff0000, vec3(0,1,0)"),
    ],
)
def test_vary_takes_what_u_does(project, top, value, spec):
    project.write({"a.frag": fragment(top, value)})
    project.run("render", "a.frag", "--size=2", "--vary", spec, "-o", "out/")
    colours = [read_image(f"out/{name}")[0, 0].tolist() for name in project.files("out")]
    assert sorted(colours) == [[0, 255, 0], [255, 0, 0]]


@pytest.fixture
def photo(project):
    pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    Image.fromarray(pixels).save("photo.png")
    return pixels.astype(int)


@pytest.mark.parametrize(
    ("sampler", "source"),
    [
        (
            "tex0",
            fragment("in vec2 vTexCoord; uniform sampler2D tex0;", "texture(tex0, vTexCoord)"),
        ),
        (
            "u_tex0",
            "precision mediump float; uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;\n"
            "void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / u_tex0Resolution); }",
        ),
        (
            "iChannel1",
            "void mainImage(out vec4 c, vec2 at) {\n"
            "    c = texture(iChannel1, at / iChannelResolution[1].xy + 1.0);\n}",
        ),
        ("s[1]", fragment("uniform sampler2D s[2];", "texture(s[1], gl_FragCoord.xy / 8.0)")),
    ],
    ids=["p5", "raw", "shadertoy", "array"],
)
def test_a_texture_is_upright_under_every_host(project, photo, sampler, source):
    assert difference(rendered(project, source, f"--texture={sampler}=photo.png"), photo) <= 1


@pytest.mark.parametrize(
    ("type", "at"),
    [
        ("sampler2D", "p"),
        ("usampler2D", "p"),
        ("samplerCube", "vec3(p - 0.5, 0.5)"),
        ("sampler3D", "vec3(p, 0.5)"),
        ("sampler2DArray", "vec3(p, 1.0)"),
        ("sampler2DShadow", "vec3(p, 0.4)"),
    ],
)
def test_every_sampler_has_a_default_picture(project, type, at):
    top = f"uniform highp {type} s;\n#define p (gl_FragCoord.xy / 8.0)"
    picture = rendered(project, fragment(top, f"fract(vec4(texture(s, {at})) * 0.99)"))
    assert picture.std(axis=(0, 1)).min() > 10


@pytest.mark.usefixtures("photo")
def test_a_texture_is_never_overwritten(project):
    project.write({"photo.frag": fragment("uniform sampler2D s;")})
    result = project.run("render", "photo.frag", "--texture=s=photo.png", status=2)
    assert "would be overwritten" in result.stderr


def test_a_pictures_gamma_and_profile_are_applied_and_a_broken_profile_is_not(project):
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", (100_000).to_bytes(4))
    # sRGB with its red and blue swapped.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    source = fragment("uniform sampler2D s;", "texture(s, vec2(0))")
    for options, expected in [
        ({"pnginfo": linear}, [188, 0, 0, 51]),
        ({"icc_profile": swapped}, [0, 0, 128, 51]),
        ({"icc_profile": b"broken"}, [128, 0, 0, 51]),
    ]:
        Image.new("RGBA", (2, 2), (128, 0, 0, 51)).save("a.png", **options)
        picture = rendered(project, source, "--texture=s=a.png", mode="RGBA")
        assert difference(picture[0, 0], expected) <= 1


def test_a_buffer_sampler_does_not_spoil_the_picture(project, monkeypatch):
    source = """#version 330
    uniform sampler2D a; uniform samplerBuffer b; out vec4 color;
    void main() { color = vec4(1, texture(a, vec2(0)).g, texelFetch(b, 0).b, 1); }"""
    assert rendered(project, source)[0, 0, 0] == 255
    monkeypatch.setattr("glslpack.render.program._FIRST_UNIT", 0)
    assert "refuses to draw" in project.run("render", "main.frag", status=1).stderr


def test_version_460_is_drawn_by_a_driver_that_stops_at_450(project):
    source = "#version 460\nout vec4 color;\nvoid main() { color = vec4(1); }"
    assert rendered(project, source)[0, 0, 0] == 255


def test_a_picture_of_floats_runs_from_zero_to_one(project):
    Image.new("F", (2, 2), 0.4).save("grey.tif")
    source = fragment("uniform sampler2D map;", "texture(map, vec2(0.5))")
    assert rendered(project, source, "--texture", "map=grey.tif")[0, 0, 0] == 102


def test_a_colour_written_as_a_number(project):
    config = '[files."main.frag"]\nuniforms = { tint = 0x186691, count = 0x000033 }'
    source = fragment("uniform vec3 tint; uniform int count;", "tint.rg, float(count) / 255., 1")
    pixels = rendered(project, {"main.frag": source, "glslpack.toml": config})
    assert pixels[0, 0].tolist() == [0x18, 0x66, 0x33]
