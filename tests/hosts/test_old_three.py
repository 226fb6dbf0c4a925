"""Releases of three.js that have WebGL 1."""

import os

import pytest

from support.needs import need_package

VERTEX = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }\n"
SLOPE = "void main() { gl_FragColor = vec4(fwidth(gl_FragCoord.x)); }\n"
EXTENSION = "#extension GL_OES_standard_derivatives : enable\n" + SLOPE
NAMED_TEXTURE = """uniform sampler2D texture;
void main() { gl_FragColor = texture2D(texture, vec2(0.0)); }
"""
ES_300 = "uniform sampler2D map;\nvoid main() { gl_FragColor = texture(map, vec2(0.0)); }\n"


@pytest.mark.parametrize(
    ("package", "fragment", "flags", "codes"),
    [
        ("three-r110", NAMED_TEXTURE, [], []),
        ("three-r110", SLOPE, [], []),
        (
            "three-r110",
            "#version 300 es\nout vec4 c;\nvoid main() { c = vec4(1u); }",
            [],
            ["host-text"],
        ),
        (
            "three-r110",
            "out vec4 c;\nvoid main() { c = vec4(GAMMA_FACTOR); }",
            [],
            ["wrong-version"],
        ),
        ("three-r128", "void main() { gl_FragColor = vec4(GAMMA_FACTOR); }", [], []),
        ("three-r128", "void main() { gl_FragColor = mapTexelToLinear(vec4(1)); }", [], []),
        ("three-r128", EXTENSION, [], []),
        ("three-r128", ES_300, [], []),
        ("three-r128", NAMED_TEXTURE, [], ["hidden-builtin"]),
        ("three-r128", NAMED_TEXTURE, ["--host", "three-webgl1"], []),
        ("three", EXTENSION, [], ["late-extension"]),
    ],
)
def test_the_release_and_the_program_settle_the_webgl(project, package, fragment, flags, codes):
    os.mkdir("node_modules")
    os.symlink(need_package(package), "node_modules/three")
    project.write({"a.vert": VERTEX, "a.frag": fragment})
    found = project.diagnostics("build", ".", "--minify", *flags, status=int(bool(codes)))
    assert [each["code"] for each in found] == codes
    if "hidden-builtin" in codes:
        assert "name the host three-webgl1" in " ".join(found[0]["notes"])


@pytest.mark.parametrize("package", ["three-r110", "three-r128", "three"])
def test_the_materials_of_each_release_pass_with_their_features(project, package):
    os.mkdir("node_modules")
    os.symlink(need_package(package), "node_modules/three")
    project.write({f"a.{stage}": f"#include <meshphong_{stage}>\n" for stage in ("vert", "frag")})
    flags = [f"-DUSE_{name}" for name in ("MAP", "ENVMAP", "SHADOWMAP", "SKINNING", "FOG")]
    assert project.diagnostics("check", ".", *flags, status=0) == []


@pytest.mark.parametrize(("package", "is_kept"), [("three-r110", True), ("three-r128", False)])
def test_the_version_line_stays_for_a_release_that_reads_it(project, package, is_kept):
    os.mkdir("node_modules")
    os.symlink(need_package(package), "node_modules/three")
    project.write({"a.frag": "#version 300 es\nout vec4 c;\nvoid main() { c = vec4(1); }"})
    project.run("build", ".", "--host", "three", "--minify")
    assert project.read("dist/a.frag").startswith("#version 300 es\n") == is_kept


@pytest.mark.parametrize(("package", "lines"), [("three-r128", [6]), ("three", [5, 6])])
def test_the_older_loop_is_unrolled_by_the_releases_that_know_it(project, package, lines):
    os.mkdir("node_modules")
    os.symlink(need_package(package), "node_modules/three")
    source = """uniform sampler2D maps[2];
    void main() {
        #pragma unroll_loop
        for ( int i = 0; i < 2; i ++ ) {
            gl_FragColor += texture2D(maps[ i ], vec2(0));
        } gl_FragColor += missing;
    }"""
    project.write({"a.frag": source})
    found = project.diagnostics("check", ".", "--host", "three")
    assert [each["line"] for each in found] == lines


def test_a_chunk_has_its_former_name_while_the_release_accepts_that(project):
    source, script = need_package("three") / "src", "renderers/webgl/WebGLProgram.js"
    renamed = "\n[ 'old_fragment', 'colorspace_fragment' ], // @deprecated\n"
    project.write(
        {
            f"node_modules/three/src/{script}": (source / script).read_text("utf-8") + renamed,
            "a.frag": "void main() {\n#include <old_fragment>\n}",
        }
    )
    os.symlink(source / "renderers/shaders", "node_modules/three/src/renderers/shaders")
    assert project.diagnostics("check", ".", status=0) == []
