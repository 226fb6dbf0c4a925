"""Minecraft's shader packs, as Iris and OptiFine read them."""

import re

import pytest

from support.pictures import grey

SETTINGS = """#define STEPS 2 // [1 2 4]
#define GLOW // Adds light
//#define GRAIN
const int shadowMapResolution = 1024; // [512 1024]
/*
const int colortex0Format = RGBA16F;
*/
#define UNIT 0.05
#define UNIT 0.1
float unused() { return rainStrength; }
"""
PROGRAM = """#include "/lib/settings.glsl"
#ifdef FSH
uniform sampler2D texture;
#ifndef GLOW
#include "/lib/dim.glsl"
#endif
/* RENDERTARGETS: 0 */
void main() {
    vec4 sample = texture(texture, vec2(MC_RENDER_STAGE_SKY));
    float level = UNIT * STEPS;
#ifndef GLOW
    level = dimmed(level);
#endif
    /* DRAWBUFFERS:0 */
    gl_FragData[0] = vec4(level) + 0.0 * sample;
}
#else
void main() { gl_Position = ftransform(); }
#endif
"""
PACK = {
    "shaders/shaders.properties": "program.world0/final.enabled = BLUR\n",
    "shaders/lib/settings.glsl": SETTINGS,
    "shaders/lib/dim.glsl": "float dimmed(float level) { return 0.5 * level; }\n",
    "shaders/program/sky.glsl": PROGRAM,
    "shaders/world0/composite.fsh": '#version 120\n#define FSH\n#include "/program/sky.glsl"\n',
    "shaders/world0/composite.vsh": '#version 120\n#define VSH\n#include "/program/sky.glsl"\n',
    "shaders/world0/final.fsh": "#version 120\n#ifndef BLUR\n#error off\n#endif\nvoid main() {}\n",
}


@pytest.mark.parametrize("flag", ["--shake", "--minify"])
def test_a_bundle_keeps_what_iris_reads_and_obeys_its_options(project, flag):
    project.write(PACK)
    assert project.diagnostics("build", ".", flag, status=0) == []
    text = project.read("dist/shaders/world0/composite.fsh")
    kept = [*SETTINGS.split("\n")[:7], "/* RENDERTARGETS: 0 */", "/* DRAWBUFFERS:0 */"]
    assert {*kept} <= {*map(str.strip, text.split("\n"))}
    assert text.startswith("#version 120\n")

    def level(old, new):
        mended = text.replace(old, new).replace("texture(texture", "texture2D(texture")
        return grey(
            re.sub(r"(?m)^#define (\w+)", r"#undef \1\n\g<0>", mended), MC_RENDER_STAGE_SKY=1
        )

    edits = [("", ""), ("STEPS 2", "STEPS 4"), ("#define GLOW", "//#define GLOW")]
    assert [level(*edit) for edit in edits] == [0.2, 0.4, 0.1]


def test_a_fault_is_placed_in_its_chunk(project):
    project.write({**PACK, "shaders/program/sky.glsl": PROGRAM.replace("* STEPS", "* STEP")})
    [fault] = project.diagnostics("check", ".")
    assert (fault["file"], fault["line"]) == ("shaders/program/sky.glsl", 10)


def test_a_main_that_the_other_stage_compiles_is_checked(project):
    both = "#ifdef VSH\nvoid main() { gl_Position = ftransform(); }\n#else\nvoid main() {}\n#endif"
    for suffix in ("vsh", "fsh"):
        text = f'#version 120\n#define {suffix.upper()}\n#include "/both.glsl"'
        project.write({f"shaders/gbuffers_basic.{suffix}": text, "shaders/both.glsl": both})
    assert "only part" not in project.run("check", ".").stderr
