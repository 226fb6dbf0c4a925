"""Shadertoy's Common file takes overrides like the pass below it."""

import pytest
from PIL import Image

IMAGE = "void mainImage(out vec4 c, vec2 at) { c = vec4(vec3(%s), 1); }\n"
BY_QUALITY = "#ifdef HQ\n#define LEVEL 0.4\n#else\n#define LEVEL 0.9\n#endif\n"
SWITCHED = {
    "a macro": ("#define LEVEL 0.9", IMAGE % "LEVEL", "LEVEL=0.4"),
    "a constant that only Common reads": (
        "const float K = 0.9;\nfloat level() { return K; }",
        IMAGE % "level()",
        "K=2/5",
    ),
    "a macro that the pass tests": ("#define HQ", BY_QUALITY + IMAGE % "1.3 - LEVEL", "-UHQ"),
    "a macro that both test": (BY_QUALITY, "#ifdef HQ\n#endif\n" + IMAGE % "LEVEL", "-DHQ"),
    "a default in the pass": (
        "#define LEVEL 0.9",
        "#ifndef LEVEL\n#define LEVEL 0.1\n#endif\n" + IMAGE % "LEVEL",
        "LEVEL=0.4",
    ),
    "the pass's own constant": (
        "#define LEVEL (K * 2.0)",
        "const float K = 0.1;\n" + IMAGE % "LEVEL",
        "K=0.2",
    ),
}


@pytest.mark.parametrize(("common", "image", "flag"), SWITCHED.values(), ids=SWITCHED)
def test_an_override_is_drawn(project, common, image, flag):
    project.write({"Common.glsl": common, "Image.glsl": image})
    project.run("render", "Image.glsl", flag, "--size", "2x2", "-o", "a.png")
    assert Image.open("a.png").getpixel((0, 0))[:3] == (102, 102, 102)


def test_a_bad_value_is_shown_at_its_declaration(project):
    project.write({"Common.glsl": "\nconst int N = 1;", "Image.glsl": IMAGE % "N"})
    [error] = project.diagnostics("check", ".", "N=0.5", status=2)
    assert (error["code"], error["file"], error["line"]) == ("bad-override", "Common.glsl", 2)


def test_a_build_refuses_an_override_that_no_bundle_can_hold(project):
    project.write({"Common.glsl": "#define LEVEL 0.9", "Image.glsl": IMAGE % "LEVEL"})
    project.run("check", ".", "LEVEL=0.4")
    assert '#include "Common.glsl"' in project.run("build", ".", "LEVEL=0.4", status=2).stderr
    project.write({"Image.glsl": '#include "Common.glsl"\n' + IMAGE % "LEVEL"})
    project.run("build", ".", "LEVEL=0.4")
    assert "#define LEVEL 0.4" in project.read("dist/Image.glsl")
