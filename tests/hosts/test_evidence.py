"""Hosts and targets are recognised from evidence, for a program as a whole."""

import json
import os

import pytest

from support.needs import need_package

THREE = {"package.json": '{"dependencies": {"three": "*"}}'}
PIXI = {"package.json": '{"dependencies": {"pixi.js": "^8"}}'}
PROJECTED = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }\n"
RAW_VERTEX = "attribute vec3 position;\nvoid main() { gl_Position = vec4(position, 1.0); }\n"
NO_PRECISION = "uniform float level;\nvoid main() { gl_FragColor = vec4(level); }\n"
PLAIN = "precision highp float;\n" + NO_PRECISION
BY_RESOLUTION = "void main() { vec2 at = gl_FragCoord.xy / resolution; gl_FragColor = %s; }\n"
OWN_VERTEX = "attribute vec4 at;\nvoid main() { gl_Position = at; }\n"
BY_CAMERA = PLAIN.replace("(level)", "(cameraPosition, level)")
FINAL_COLOR = "out vec4 finalColor;\nvoid main() { finalColor = vec4(1); }\n"
IMAGE = "void mainImage(out vec4 c, in vec2 f) { c = %s; }\n"
ISF = """/*{ "INPUTS": [{"NAME": "level", "TYPE": "float"}, {"NAME": "picture", "TYPE": "image"}],
"PASSES": [{"TARGET": "last"}, {}] }*/
void main() { gl_FragColor = IMG_THIS_PIXEL(picture) * level + IMG_PIXEL(last, RENDERSIZE); }
"""
EFFECT = """uniform bool active;
float rand(vec2 at) { return at.x; }
void mainImage(const in vec4 inputColor, const in vec2 uv, out vec4 outputColor) {
    outputColor = active ? inputColor * rand(uv) : texture2D(inputBuffer, texelSize);
}
"""
DERIVATIVES = "#extension GL_OES_standard_derivatives : enable\n"
LIGHTS = "#if NUM_DIR_LIGHTS > 0\n#endif\nuniform sampler2D maps[NUM_DIR_LIGHT_SHADOWS];\n"
PORTABLE = """#ifdef PLAYER
#include <common.glsl>
#endif
void mainImage(out vec4 c, in vec2 f) { c = tint(); }
#ifdef PLAYER
void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }
#endif
"""
RETROARCH = """#version 130
#pragma parameter GAIN "Gain" 1.0 0.0 2.0 0.1
#if defined(VERTEX)
void main() { gl_Position = vec4(1); }
#elif defined(FRAGMENT)
#ifdef PARAMETER_UNIFORM
uniform float GAIN;
#else
#define GAIN 1.0
#endif
void main() { gl_FragColor = vec4(GAIN); }
#endif
"""

PROGRAMS = {
    "three: a name": ("three", {"a.vert": PROJECTED, "a.frag": NO_PRECISION}),
    "three: a chunk": ("three", {"a.frag": "#include <common>\n" + NO_PRECISION}),
    "three: the manifest": ("three", {"a.frag": NO_PRECISION, **THREE}),
    "three: two matrices": (
        "three",
        {"a.vert": OWN_VERTEX.replace("= at", "= projectionMatrix * modelViewMatrix * at")},
    ),
    "three: an import map": ("three", {"a.frag": BY_CAMERA, "index.html": '{"three": "./t.js"}'}),
    "three: GLSL3 up to r118": ("three", {"a.vert": "#version 300 es\n" + PROJECTED, **THREE}),
    "three: a sibling": ("three", {"a.frag": NO_PRECISION, "b.vert": PROJECTED}),
    "raw, though three is there": ("raw", {"a.vert": RAW_VERTEX, "a.frag": PLAIN, **THREE}),
    "raw, under a banner": ("raw", {"a.frag": f"{'/' * 80}\n" * 9 + PLAIN}),
    "three-raw": ("three-raw", {"a.vert": "#include <common>\n" + RAW_VERTEX, "a.frag": PLAIN}),
    "three-raw-glsl3": (
        "three-raw-glsl3",
        {"a.vert": RAW_VERTEX.replace("attribute", "in"), **THREE},
    ),
    "three-raw: its count of lights": (
        "three-raw",
        {"a.vert": RAW_VERTEX, "a.frag": LIGHTS + PLAIN, **THREE},
    ),
    "three-raw: an extension that is needed only with lights": (
        "three-raw",
        {
            "a.vert": RAW_VERTEX,
            "a.frag": f"{DERIVATIVES}{PLAIN}#if NUM_DIR_LIGHTS\n"
            "float slope() { return fwidth(level); }\n#endif\n",
            **THREE,
        },
    ),
    "raw, with its own count of lights": (
        "raw",
        {"a.frag": "#define NUM_DIR_LIGHTS 1\n#if NUM_DIR_LIGHTS\n#endif\n" + PLAIN, **THREE},
    ),
    "three-csm": (
        "three-csm",
        {"a.vert": "void main() { csm_Position *= PI; }", "a.frag": "void main() { vNormal; }"},
    ),
    "three-gpgpu": (
        "three-gpgpu",
        {"a.frag": "uniform sampler2D last;\n" + BY_RESOLUTION % "texture2D(last, at)", **THREE},
    ),
    "postprocessing": (
        "postprocessing",
        {"a.frag": EFFECT, "a.vert": "void mainSupport() { aspect; }"},
    ),
    "postprocessing: mainUv": ("postprocessing", {"a.frag": "void mainUv(inout vec2 uv) {}"}),
    "pixi": ("pixi", {"a.frag": "in vec2 vTextureCoord;\n" + FINAL_COLOR}),
    "pixi: one name and the manifest": ("pixi", {"a.frag": FINAL_COLOR, **PIXI}),
    "three: one name and the manifest": ("three", {"a.frag": BY_CAMERA, **THREE}),
    "three: one name and no precision": ("three", {"a.frag": BY_CAMERA.partition("\n")[2]}),
    "three: the precision of other things": (
        "three",
        {"a.frag": "precision highp int;\nuniform highp sampler2D map;\n" + NO_PRECISION, **THREE},
    ),
    "three: names in the project's chunk": (
        "three",
        {"a.vert": '#include "main.inc"\n', "main.inc": PROJECTED},
    ),
    "raw: a library knows of many hosts": (
        "raw",
        {
            "a.frag": '#include "lib.inc"\n' + PLAIN,
            "lib.inc": "#ifdef GLSLVIEWER\nvarying vec2 vTexCoord;\n#endif\n"
            "#if defined(PARAMETER_UNIFORM) && defined(NUM_DIR_LIGHTS)\n#endif\n",
            **THREE,
        },
    ),
    "raw: a switch of its own": (
        "raw",
        {"a.frag": "#define BUFFER_0\n#ifdef BUFFER_0\n#endif\n" + PLAIN},
    ),
    "raw: one file, with p5's names": (
        "raw",
        {
            "a.glsl": "varying highp vec2 vTexCoord;\n#ifdef VERTEX\n"
            f"{RAW_VERTEX.replace('position', 'aPosition')}#else\n{PLAIN}#endif\n"
        },
    ),
    "pixi: ES 3.00": (
        "pixi",
        {
            "a.vert": "in vec4 at;\nvoid main() { gl_Position = at * float(gl_VertexID); }",
            "a.frag": "#version 300 es\nout vec4 c;\nvoid main() { c = vec4(1u); }",
            **PIXI,
        },
    ),
    "p5-shader": (
        "p5-shader",
        {
            "a.vert": "varying vec2 vTexCoord;\n" + RAW_VERTEX.replace("position", "aPosition"),
            "a.frag": PLAIN + "varying vec2 vTexCoord;",
        },
    ),
    "shadertoy: a local called main": (
        "shadertoy",
        {"a.frag": "void mainImage(out vec4 c, vec2 f) { vec2 main = f; st_assert(main.x > 0.); }"},
    ),
    "shadertoy: Common": (
        "shadertoy",
        {"a.glsl": IMAGE % "tint()", "Common.glsl": "vec4 tint() { return iMouse; }"},
    ),
    "shadertoy: a main and an include for another player": (
        "shadertoy",
        {"a.glsl": PORTABLE, "common.glsl": "vec4 tint() { return iMouse; }"},
    ),
    "raw: the project switches that main on": (
        "raw",
        {
            "a.frag": "precision highp float;\n" + PORTABLE,
            "common.glsl": "vec4 tint() { return vec4(1); }",
            "glslpack.toml": '[files."a.frag"]\ndefines = { PLAYER = 1 }',
        },
    ),
    "retroarch": ("retroarch", {"a.glsl": RETROARCH}),
    "shadertoy: sound": (
        "shadertoy",
        {"a.glsl": "vec2 mainSound(int n, float t) { return vec2(t); }"},
    ),
    "ghostty": ("ghostty", {"a.glsl": IMAGE % "iCurrentCursor * 2"}),
    "ghostty: a sibling": (
        "ghostty",
        {"a.glsl": IMAGE % "iMouse * 2", "b.glsl": IMAGE % "iCurrentCursor"},
    ),
    "glslviewer": ("glslviewer", {"a.frag": "#ifdef BUFFER_0\n#endif\n" + PLAIN}),
    "isf": ("isf", {"a.fs": ISF, "a.vs": "void main() { isf_vertShaderInit(); level; }"}),
    "flutter": (
        "flutter",
        {
            "a.frag": "#include <flutter/runtime_effect.glsl>\nout vec4 c;\n"
            "void main() { c = FlutterFragCoord().xyxy; }"
        },
    ),
}


@pytest.fixture
def project(project):
    os.mkdir("node_modules")
    os.symlink(need_package("three"), "node_modules/three")
    return project


def built_hosts(project, *flags):
    assert project.diagnostics("build", ".", "--emit", "glsl,manifest", *flags, status=0) == []
    text = json.dumps(json.loads(project.read("dist/manifest.json")))
    return {each.partition('"')[0] for each in text.split('"host": "')[1:]}


@pytest.mark.parametrize(("host", "files"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_program_is_valid_in_the_host_that_it_shows(project, host, files):
    project.write(files)
    assert built_hosts(project, "--minify") == {host}


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a.frag": NO_PRECISION}, "no-precision"),
        ({"a.frag": NO_PRECISION, "a.vert": RAW_VERTEX, **THREE}, "no-precision"),
        ({"a.vert": "void main() { gl_Position = vec4(position, 1.0); }"}, "undeclared"),
        ({"a.vert": "attribute vec3 position;\n" + PROJECTED}, "undeclared"),
        ({"a.frag": BY_CAMERA}, "undeclared"),
        (
            {"a.frag": BY_CAMERA, "b.vert": OWN_VERTEX.replace("= at", "= projectionMatrix * at")},
            "undeclared",
        ),
        ({"a.frag": BY_RESOLUTION % "at.xyxy", **THREE}, "undeclared"),
        ({"a.frag": NO_PRECISION, "a.vert": OWN_VERTEX, **THREE}, "no-precision"),
        (
            {"a.frag": NO_PRECISION, "package.json": '{"scripts": {"three": "make"}}'},
            "no-precision",
        ),
        ({"a.frag": NO_PRECISION, "package.json": '{"dependencies": ["three"]}'}, "no-precision"),
        (
            {
                "a.frag": NO_PRECISION,
                "b.vert": '#include "inputs.inc"\n' + PROJECTED,
                "inputs.inc": "attribute vec3 position;\nuniform mat4 projectionMatrix;\n",
            },
            "no-precision",
        ),
        ({"a.vert": "#version 330\n" + PROJECTED, **THREE}, "undeclared"),
    ],
)
def test_a_host_is_not_chosen_because_it_would_compile(project, files, code):
    project.write(files)
    assert {each["code"] for each in project.diagnostics("check", ".")} == {code}


@pytest.mark.parametrize("witness", [THREE, {"b.vert": PROJECTED}])
def test_the_cache_depends_on_the_evidence(project, witness):
    project.write({"a.frag": NO_PRECISION, **witness})
    project.run("build", "a.frag")
    project.write(dict.fromkeys(witness, "{}"))
    assert project.diagnostics("build", "a.frag")[0]["code"] == "no-precision"


def test_the_cache_notices_a_new_neighbour(project):
    project.write({"a.glsl": "float k;\n" + IMAGE % "iMouse"})
    project.run("build", "a.glsl")
    project.write({"Common.glsl": "\nfloat j = missing;"})
    first = project.diagnostics("build", "a.glsl")[0]
    assert (first["file"], first["line"]) == ("Common.glsl", 2)


def test_what_was_assumed_is_said_with_the_config_to_add(project):
    project.write({"a.vert": PROJECTED.replace("1.0", "SCALE")})
    said = project.run("check", ".", status=1).stderr
    assert "Assumed three.js ShaderMaterial for 1 shader (a.vert uses 'projectionMatrix'" in said
    assert "note: assumed host three " in said
    lines = said.partition("glslpack.toml:\n")[2].splitlines()[:2]
    project.write({"glslpack.toml": "\n".join(lines).replace("VALUE", "1.0")})
    project.run("check", ".")


def test_without_the_package_a_shader_that_has_no_chunks_is_still_checked(project):
    os.remove("node_modules/three")
    project.write({"a.vert": PROJECTED, "a.frag": NO_PRECISION})
    assert project.diagnostics("check", ".", status=0) == []
    project.write({"a.vert": PROJECTED.replace("position", "position.xy")})
    assert project.diagnostics("check", ".")[0]["file"] == "a.vert"


def test_an_es_100_program_that_needs_an_extension_is_webgl_1(project):
    project.write({"a.frag": DERIVATIVES + PLAIN.replace("(level)", "(fwidth(level))")})
    assert "Assumed WebGL 1 for 1 shader" in project.run("check", ".").stderr
    project.run("check", ".", "--target", "webgl2", status=1)
    project.write({"a.frag": f"#ifdef GL_OES_standard_derivatives\n{DERIVATIVES}#endif\n{PLAIN}"})
    assert "Assumed" not in project.run("check", ".").stderr


@pytest.mark.parametrize(("right", "line"), [("1", 4), ("GAIN", 11)])
def test_both_stages_behind_vertex_and_fragment_are_checked(project, right, line):
    project.write({"a.glsl": RETROARCH.replace(f"vec4({right})", "oops")})
    assert [each["line"] for each in project.diagnostics("check", ".")] == [line]


def test_a_chunk_that_the_page_registers_is_found_by_an_alias(project):
    shader = "#include <common>\n#include <glow>\nvoid main() { gl_FragColor = glow(); }\n"
    project.write({"a.frag": shader, "lib/glow.glsl": "vec4 glow() { return vec4(PI); }\n"})
    assert 'put glow = "FILE" under [aliases]' in project.run("check", ".", status=1).stderr
    project.run("init")
    project.run("build")
    bundle = project.read("dist/a.frag")
    assert "#include <common>" in bundle and "vec4 glow()" in bundle and "<glow>" not in bundle


def test_a_version_that_gives_way_is_reported(project):
    project.write({"a.frag": "#version 430 core\n" + IMAGE % "iMouse"})
    [warning] = project.diagnostics("build", ".", status=0)
    assert (warning["code"], warning["line"]) == ("host-version", 1)


def test_minifying_keeps_the_comment_of_isf_and_the_passes_of_glslviewer(project):
    passes = "#ifdef BUFFER_0\nvoid main() {}\n#else\n" + PLAIN + "#endif\n"
    project.write({"a.fs": ISF, "b.frag": passes})
    project.run("build", ".", "--minify", "--freeze")
    assert project.read("dist/a.fs").startswith(ISF.partition("\nvoid")[0])
    assert "#ifdef BUFFER_0" in project.read("dist/b.frag")


@pytest.mark.parametrize(("old", "new", "line"), [('"last"}', '"last"', 2), ("float", "flot", 1)])
def test_a_fault_in_the_comment_of_isf_has_its_place(project, old, new, line):
    project.write({"a.fs": ISF.replace(old, new)})
    [error] = project.diagnostics("check", ".")
    assert (error["code"], error["line"]) == ("host-text", line)


@pytest.mark.parametrize(
    ("host", "source", "code"),
    [
        ("p5", PLAIN.replace("void main", "void\nmain"), "host-text"),
        ("p5", "void mainly() {}\n" + PLAIN, "host-text"),
        ("p5", "#version 300  es\nvoid main() {}", "host-text"),
        ("p5", PLAIN.replace("uniform", "varying"), "link"),
        ("p5", PLAIN + "varying vec3 vTexCoord;", "link"),
        ("three", "#ifndef NUM_POINT_LIGHTS\n#endif\n" + PLAIN, "host-text"),
        ("pixi", "#version 100\n" + PLAIN, "host-text"),
        ("postprocessing", "void mainUv (inout vec2 uv) {}", "host-text"),
        ("three-csm", "void f();\nvoid main() { f(); }\nvoid f() {}", "host-text"),
        ("three-csm", "void main(void) {}", "host-text"),
    ],
)
def test_what_breaks_a_host_before_it_compiles(project, host, source, code):
    project.write({"a.frag": source})
    assert [each["code"] for each in project.diagnostics("check", ".", "--host", host)] == [code]


@pytest.mark.parametrize(("source", "host"), [(BY_CAMERA, "three"), (FINAL_COLOR, "pixi")])
def test_evidence_without_support_is_offered_with_the_error(project, source, host):
    project.write({"a.frag": source})
    assert f"say so with --host {host}," in project.run("check", status=1).stderr


def test_a_missing_precision_points_to_naming_the_host(project):
    project.write({"a.frag": NO_PRECISION})
    assert "--host" in project.diagnostics("check")[0]["notes"][0]
