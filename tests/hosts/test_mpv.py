"""mpv's user shaders: a file of several passes, with textures, buffers and parameters."""

import pytest

from support.pictures import rendered

PASSES = """// A licence
//!PARAM gain
//!TYPE float
0.5

//!PARAM mode
//!TYPE ENUM DEFINE
SOFT
HARD

//!HOOK LUMA
//!HOOK CHROMA
//!BIND HOOKED
//!BIND RAMP
//!SAVE HALF
#include "shade.inc"
#ifdef CHROMA_raw
#define CHANNELS 2.0
#else
#define CHANNELS 1.0
#endif
vec4 hook() {
    return shade(HOOKED_texOff(0)) * texture(RAMP, HOOKED_pos) * CHANNELS;
}

//!HOOK LUMA
//!BIND HALF
//!BIND TOTALS
//!COMPUTE 8 8
#include "shade.inc"
shared float row[8];
void hook() {
    row[gl_LocalInvocationID.x] = mode == HARD ? gain : float(total);
    imageStore(out_image, ivec2(gl_GlobalInvocationID), shade(HALF_tex(HALF_pos)) * row[0]);
}

//!BUFFER TOTALS
//!VAR uint total
//!STORAGE

//!TEXTURE RAMP
//!SIZE 1 1
//!FORMAT rgba8
00ff80ff
"""
SHADE = "const float LEVEL = 0.5;\nvec4 shade(vec4 color) { return LEVEL * color; }\n"


def test_each_pass_is_bundled_and_minified_alone_and_the_rest_is_kept(project):
    project.write({"a.hook": PASSES, "shade.inc": SHADE})
    project.run("build", ".", "--emit", "glsl,manifest")
    assert project.read("dist/a.hook") == PASSES.replace('#include "shade.inc"\n', SHADE)

    project.run("build", ".", "--minify", "--freeze", "-D", "LEVEL=0.25")
    small = project.read("dist/a.hook")
    marked = [[line for line in text.split("\n") if "//!" in line] for text in (small, PASSES)]
    assert marked[0] == marked[1]
    assert small.startswith(PASSES[: PASSES.index("#include")])
    assert small.endswith(PASSES[PASSES.index("//!BUFFER") :])
    assert (small.count(".25"), "shade" in small, "#ifdef CHROMA_raw" in small) == (2, False, True)
    project.run("check", "dist/a.hook")


@pytest.mark.parametrize(
    ("old", "new", "line", "code"),
    [
        ("HOOKED_texOff", "HALF_texOff", 23, "undeclared"),
        ("HALF_pos", "HOOKED_pos", 34, "undeclared"),
        ("float(total)", "gl_FragCoord.x", 33, "undeclared"),
        ("//!SAVE", "//!SAEV", 15, "host-text"),
        ("//!COMPUTE 8 8", "//!COMPUTE", 29, "host-text"),
    ],
)
def test_a_fault_has_its_line_in_the_file(project, old, new, line, code):
    project.write({"a.glsl": PASSES.replace(old, new), "shade.inc": SHADE})
    first, *_ = project.diagnostics("check", ".")
    assert (first["file"], first["line"], first["code"]) == ("a.glsl", line, code)


def test_one_pass_is_drawn_and_several_are_not(project):
    one = PASSES[: PASSES.index("//!HOOK")] + "//!HOOK MAIN\n//!BIND HOOKED\n"
    picture = rendered(project, one + "vec4 hook() { return vec4(MAIN_pos, gain, 1.0); }\n")
    assert picture[0, 7].tolist() == [239, 16, 128]
    project.write({"a.glsl": PASSES, "shade.inc": SHADE})
    assert "only those of one" in project.run("render", "a.glsl", status=1).stderr
