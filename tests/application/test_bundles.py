"""Code that loads a bundle says how its entry is used."""

import pytest

from support.strings import VERTEX, checked

FRAGMENT = """precision highp float;
#include "half.glsl"
uniform float uLevel;
varying vec2 v;
void main() { gl_FragColor = vec4(halved(uLevel), v, 1.0); }"""
HALF = "float halved(float x) { return x / 2.0; }"


def shaders(folder):
    return {f"{folder}a.vert": VERTEX, f"{folder}b.frag": FRAGMENT, f"{folder}half.glsl": HALF}


def sketch(vertex, fragment, uniform="uLevle"):
    loading = f"let s; function preload() {{ s = loadShader('{vertex}', '{fragment}'); }}"
    return f"{loading}\nfunction draw() {{ s.setUniform('{uniform}', 0.5); }}"


def found(project, *paths):
    return [(each["file"], each["code"]) for each in checked(project, *paths)["diagnostics"]]


@pytest.mark.parametrize(
    ("sources", "bundles", "build", "config"),
    [
        ("", "dist/", ["."], ""),
        ("shaders/", "dist/", [], ""),
        ("shaders/sky/", "./dist/sky/", [], ""),
        ("shaders/", "/dist/shaders/", ["."], ""),
        ("src/glsl/", "/built/", [], 'entries = ["src/glsl"]\noutput = "public/built"'),
    ],
)
def test_the_verdict_is_the_same_before_and_after_a_build(project, sources, bundles, build, config):
    code = sketch(f"{bundles}a.vert", f"{bundles}b.frag")
    project.write({"s.js": code, "glslpack.toml": config, **shaders(sources)})
    assert found(project) == [("s.js", "unknown-binding")]
    project.run("build", *build)
    assert found(project) == [("s.js", "unknown-binding")]
    project.run("build", *build, "--check")


def test_a_named_bundle_has_the_use_itself(project):
    project.write({"s.js": sketch("dist/a.vert", "dist/b.frag"), **shaders("shaders/")})
    project.run("build")
    (project.root / "shaders/b.frag").write_text(FRAGMENT.replace("uLevel", "uLevle"))
    assert found(project) == []
    assert found(project, "dist/b.frag") == [("s.js", "unknown-binding")]


@pytest.mark.parametrize(
    ("vertex", "fragment", "expected"),
    [("a.vert", "dist/b.frag", []), ("dist/a.vert", "b.frag", [("b.frag", "needs-bundling")])],
)
def test_only_a_source_that_is_fetched_needs_bundling(project, vertex, fragment, expected):
    project.write({"s.js": sketch(vertex, fragment, "uLevel"), **shaders("")})
    assert found(project) == expected


@pytest.mark.parametrize(
    "loading",
    [
        "import a from './dist/a.vert?raw'; import b from './dist/b.frag?raw';",
        "const get = async (url) => (await fetch(url)).text();"
        "const a = await get('dist/a.vert'), b = await get('dist/b.frag');",
    ],
)
def test_a_frozen_bundle_keeps_the_macros_that_its_uses_differ_in(project, loading):
    branches = "#ifdef FANCY\n#define LEVEL 0.25\n#else\n#define LEVEL 0.75\n#endif\n"
    calls = "".join(
        f"twgl.createProgramInfo(gl, [a, {top}b]);" for top in ("", r"'#define FANCY\n' + ")
    )
    project.write({"m.js": loading + calls, **shaders("shaders/")})
    project.write({"shaders/b.frag": branches + FRAGMENT.replace("1.0", "LEVEL")})
    project.run("build", "--minify", "--freeze")
    assert all(text in project.read("dist/b.frag") for text in ("FANCY", ".25", ".75"))


def test_an_edit_of_a_bundle_is_not_blamed_for_its_entrys_include(project):
    loading = "const b = await (await fetch('dist/b.frag')).text();"
    call = "gl.shaderSource(gl.createShader(gl.FRAGMENT_SHADER), b.replace('1.0', '0.5'));"
    project.write({"m.js": loading + call, **shaders("shaders/")})
    assert found(project) == []
