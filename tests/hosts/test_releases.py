"""What hosts add, where that depends on the release, the kind of pass or the compiler."""

import json

import pytest
from PIL import Image

IMAGE = "void mainImage(out vec4 c, vec2 at) { c = vec4(%s); }\n"
SOUND = "vec2 mainSound(int sampled, float time) { return vec2(%s); }\n"
WITH_IN = "float half_of(in float x) { return x / 2.0; }\nvoid main() { gl_FragColor.r = 1.0; }\n"
VOLUME = """#version 300 es
out vec4 finalColor;
uniform sampler3D table;
void main() { finalColor = texture(table, vec3(0)); }
"""
ONE_FILE = """#pragma parameter GAIN "The gain" 0.4 0.0 1.0 0.1
#if defined(VERTEX)
attribute vec4 VertexCoord;
uniform mat4 MVPMatrix;
void main() { gl_Position = MVPMatrix * VertexCoord; }
#elif defined(FRAGMENT)
#ifdef PARAMETER_UNIFORM
uniform mediump float GAIN;
#endif
void main() { gl_FragColor = vec4(GAIN, GAIN, GAIN, 1); }
#endif
"""
FLUTTER = """#version 300 es
#include <flutter/runtime_effect.glsl>
out vec4 color;
void main() {
#ifdef GL_ES
    color = vec4(1);
#else
    color = vec4(vec3(0.2) * 2, FlutterFragCoord().x + 1);
#endif
}
"""


def drawn(project, *flags):
    project.run("render", *flags, "--size", "2x2", "-o", "drawn.png")
    return Image.open("drawn.png").getpixel((0, 0))[:3]


@pytest.mark.parametrize(
    ("wanted", "installed", "source", "is_valid"),
    [
        ("^7.4.3", None, WITH_IN, True),
        ("~5.3", None, WITH_IN, True),
        (">=7.0.0 <8", None, WITH_IN, True),
        ("^7.0.0 || ^8.0.0", None, WITH_IN, False),
        ("*", "6.5.10", WITH_IN, True),
        ("^7.4.3", None, VOLUME, False),
        ("^8.0.0", None, VOLUME, True),
        ("latest", None, VOLUME, True),
        ("8.21.0", None, VOLUME, False),
        ("^8.0.0", "8.14.3", VOLUME, False),
        ("^8.0.0", "8.22.0", VOLUME, True),
    ],
)
def test_pixi_is_taken_as_installed_or_else_as_wanted(project, wanted, installed, source, is_valid):
    manifest = json.dumps({"dependencies": {"pixi.js": wanted}})
    project.write({"a.frag": source, "package.json": manifest})
    if installed:
        project.write({"node_modules/pixi.js/package.json": json.dumps({"version": installed})})
    project.run("check", "a.frag", status=int(not is_valid))


def test_pixi_7_can_be_named(project):
    project.write({"a.frag": WITH_IN})
    project.run("check", "--host", "pixi7")


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"Image.glsl": IMAGE % "iCh1.size, iCh1.time"}, None),
        ({"Image.glsl": "#define SIZE(c) c.size\n" + IMAGE % "SIZE(iCh0), 1"}, None),
        ({"BufferA.glsl": IMAGE % "iCh0.time"}, "undeclared"),
        (
            {"Image.glsl": IMAGE % "1", "Common.glsl": "void f() { st_assert(iCh0.time > 0.); }"},
            None,
        ),
        ({"Sound.glsl": SOUND % "iTimeOffset + float(iSampleOffset) / iSampleRate"}, None),
        ({"Sound.glsl": "const float iFrame = 1.0;\n" + SOUND % "iFrame"}, None),
        ({"Sound.glsl": SOUND % "iResolution"}, "undeclared"),
        ({"a.glsl": "uniform sampler2D map;\n" + IMAGE % "iCurrentCursor"}, "qualifier"),
        ({"a.glsl": "void f(sampler2D sampler) {}\n" + IMAGE % "iCurrentCursor"}, "reserved-word"),
        ({"a.glsl": "#ifndef VULKAN\nuniform float k;\n#endif\n" + IMAGE % "iCurrentCursor"}, None),
    ],
)
def test_each_kind_of_pass_has_its_own_names(project, files, code):
    project.write(files)
    found = project.diagnostics("check", ".", status=int(bool(code)))
    assert [each["code"] for each in found] == ([code] if code else [])


def test_a_channel_is_drawn_through_its_struct(project):
    Image.new("RGB", (4, 4), (102, 0, 0)).save("red.png")
    common = "float red(vec2 at) { return texture(iCh0.sampler, at).r; }"
    value = "red(at), iCh0.size.x / 10.0, iCh0.loaded, 1"
    project.write({"Image.glsl": IMAGE % value, "Common.glsl": common})
    assert drawn(project, "Image.glsl", "--texture", "iChannel0=red.png") == (102, 102, 255)


def test_a_parameter_of_retroarch_is_a_uniform_with_a_default(project):
    project.write({"a.glsl": ONE_FILE})
    assert drawn(project, "a.glsl") == (102, 102, 102)


def test_flutter_compiles_any_version_as_its_own(project):
    project.write({"a.frag": FLUTTER})
    assert project.diagnostics("build", "a.frag", "--minify", status=0) == []
    assert project.read("dist/a.frag").startswith("#version 300 es\n")
    assert drawn(project, "dist/a.frag") == (102, 102, 102)


def test_retroarchs_feature_macros_are_defined_and_stay_open(project):
    uniform = "#ifdef _HAS_FRAMETIME_UNIFORMS\nuniform float CoreFPS;\n#endif\n"
    later = "#ifdef _HAS_SENSOR_UNIFORMS\nuniform float Tilt;\n#endif\n"
    main = "void main() { gl_FragColor = vec4(CoreFPS); }\n"
    project.write({"a.frag": f"#version 130\n{uniform}{later}{main}"})
    project.run("build", "--host", "retroarch", "--minify", "--freeze")
    assert "#ifdef _HAS_SENSOR_UNIFORMS" in project.read("dist/a.frag")


@pytest.mark.parametrize(
    ("uniform", "status"),
    [
        ("uniform float speed;", 1),
        ("layout(std140) uniform Look { float speed; };", 1),
        ("layout(std140, binding = 4) uniform Look { float speed; };", 0),
    ],
)
def test_ghostty_needs_a_binding_for_each_uniform(project, uniform, status):
    image = "void mainImage(out vec4 c, vec2 at) { c = iCurrentCursorColor * speed; }"
    project.write({"a.glsl": f"{uniform}\n{image}\n"})
    project.run("check", status=status)
