"""Babylon.js's shaders, against its own shader processor and Chromium."""

import json
import os
import subprocess
from pathlib import Path

from support.needs import need_package, need_program
from support.pictures import grey

VERTEX = """#include<__decl__sceneVertex>
vec3 lifted(vec3 at) { for (int n = 0; n < 2; n++) at.y += 0.1; return at; }
attribute vec3 position;
attribute vec2 uv;
#include<instancesDeclaration>
#include<bonesDeclaration>
varying vec2 vUV;
void main() {
    #include<instancesVertex>
    #include<bonesVertex>
    vUV = uv;
    gl_Position = viewProjection * finalWorld * vec4(lifted(position), 1.0);
}
"""
FRAGMENT = """#extension GL_OES_standard_derivatives : enable
#include<helperFunctions>
#include<__decl__lightFragment>[0..maxSimultaneousLights]
#include<band>(LEVEL,0.1)[0..2]
#include<band>(LEVEL,0.2)[2]
#define BANDS 3
void main() {
    float level = square(0.0) + dFdx(0.0);
    while (true) { level += band0() + band1(); if (level > 0.1) break; }
#if defined(WEBGL2) && BANDS > 2
    level += band2();
#endif
#if QUALITY > 1 || FOG
    level = 0.0;
#endif
    gl_FragColor = vec4(level);
}
"""
OWN = {"band": "float band{X}() { return LEVEL; }\n"}
CHUNKS = [
    "sceneUboDeclaration", "instancesDeclaration", "bonesDeclaration", "instancesVertex",
    "bonesVertex", "helperFunctions", "lightUboDeclaration",
]  # fmt: skip
BROKEN = [
    FRAGMENT.replace("[0..2]", "[0..1]"),
    FRAGMENT.replace("#define BANDS 3", "#define BANDS 3\nfloat square(float x) { return x; }"),
    FRAGMENT.replace("void main", "void paint() { gl_FragColor = vec4(1.0); }\nvoid main"),
    "#version 300 es\nvoid main() { gl_FragColor = vec4(1.0); }\n",
]


def processed(shaders):
    command = [need_program("node"), Path(__file__).with_name("babylon.js")]
    given = json.dumps({"chunks": CHUNKS, "own": OWN, "shaders": shaders})
    package = need_package("@babylonjs/core")
    return json.loads(subprocess.check_output([*command, package], input=given, text=True))


def test_verdicts_and_pictures_are_those_of_babylon(project, browser):
    project.write({"good/a.vertex.fx": VERTEX, "good/a.fragment.fx": FRAGMENT})
    project.write({f"bad/{n}.fragment.fx": text for n, text in enumerate(BROKEN)})
    project.write({f"{folder}/ShadersInclude/band.fx": OWN["band"] for folder in ("good", "bad")})
    os.symlink(need_package("@babylonjs/core").parents[1], "node_modules")
    assert project.diagnostics("build", "good", "--minify", status=0) == []
    assert len({fault["entry"] for fault in project.diagnostics("check", "bad")}) == len(BROKEN)

    small = [project.read(f"dist/a.{stage}.fx") for stage in ("vertex", "fragment")]
    sources = [VERTEX, FRAGMENT, *small]
    texts = processed([*zip(sources, [False, True] * 2, strict=True), *((t, True) for t in BROKEN)])
    assert browser.link_errors([texts[:2], texts[2:4]]) == [None, None]
    assert [grey(texts[1]), grey(texts[3])] == [0.4, 0.4]
    assert all(browser.compile_errors(texts[4:]))


def test_without_the_package_only_a_shader_with_chunks_goes_unchecked(project):
    plain = "varying vec2 vUV;\nvoid main() { gl_FragColor = vec4(vUV, lost, 1.0); }\n"
    project.write({"a.glsl": plain, "package.json": '{"dependencies": {"babylonjs": "*"}}'})
    project.write({"b.fragment.fx": FRAGMENT})
    codes = {fault["code"] for fault in project.diagnostics("check", ".", status=3)}
    assert codes == {"undeclared", "missing-program"}


def test_the_strings_of_a_material_are_checked_with_its_chunks(project):
    code = """import { Effect, ShaderMaterial } from "@babylonjs/core";
Effect.IncludesShadersStore["glow"] = "float glow() { return 1.0; }";
new ShaderMaterial("a", scene, {
  vertexSource: `attribute vec4 position; void main() { gl_Position = position; }`,
  fragmentSource: `#include<glow>
    void main() { gl_FragColor = vec4(glow() * float(STEPS)); %s }`,
}, { defines: ["#define STEPS 4"] });"""
    project.write({"a.js": code % ""})
    assert project.diagnostics("check", ".", status=0) == []
    project.write({"a.js": code % "vec3 lost = vec2(1.0);"})
    assert [fault["line"] for fault in project.diagnostics("check", ".")] == [6]
