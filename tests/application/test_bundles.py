"""Code that loads a bundle says how its entry is used."""

import re

import pytest

from support.strings import VERTEX, checked

FRAGMENT = """precision highp float;
#include "half.glsl"
uniform float uLevel;
varying vec2 v;
void main() { gl_FragColor = vec4(halved(uLevel), v, 1.0); }"""
HALF = "float halved(float x) { return x / 2.0; }"
IMPORTS = "import a from './dist/a.vert?raw'; import b from './dist/b.frag?raw';"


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


@pytest.mark.parametrize(("code", "output"), [("", "build"), ("one/", "one/dist")])
def test_the_record_leads_to_the_entry_in_any_layout(project, code, output):
    bundles = output.removeprefix(code)
    files = {f"{code}s.js": sketch(f"{bundles}/a.vert", f"{bundles}/b.frag")}
    project.write(files | shaders(f"{code}glsl/"))
    project.run("build", f"{code}glsl", "-o", output)
    assert found(project) == [(f"{code}s.js", "unknown-binding")]


def test_a_linked_output_folder(project):
    project.write({"s.js": sketch("dist/a.vert", "dist/b.frag"), **shaders("shaders/")})
    (project.root / "served").mkdir()
    (project.root / "dist").symlink_to("served")
    assert found(project) == [("s.js", "unknown-binding")]


def test_a_file_of_the_users_own_in_the_output_folder_is_no_bundle(project):
    own = FRAGMENT.replace("uLevel", "uLevle")
    project.write({"s.js": sketch("public/a.vert", "public/b.frag"), **shaders("shaders/")})
    project.write(
        {**shaders("public/"), "public/b.frag": own.replace('#include "half.glsl"', HALF)}
    )
    project.write({"glslpack.toml": 'output = "public"'})
    assert found(project, "s.js") == []


@pytest.mark.parametrize("paths", [["."], ["dist/b.frag"], [".", "dist"]])
def test_the_bundle_and_its_entry_both_have_the_use(project, paths):
    code = f"{IMPORTS}twgl.createProgramInfo(gl, [a, '#define LEVEL 1.0\\n' + b]);"
    project.write({"m.js": code, **shaders("shaders/")})
    project.write({"shaders/b.frag": FRAGMENT.replace("1.0", "LEVEL")})
    project.run("build")
    assert found(project, *paths) == []
    project.write({"m.js": code.replace("LEVEL", "OTHER")})
    assert {code for _, code in found(project, *paths)} == {"undeclared"}


@pytest.mark.parametrize(("vertex", "is_kept"), [("a.vert", True), ("dist/a.vert", False)])
def test_mangling_keeps_the_varyings_of_a_stage_that_is_loaded_as_a_source(
    project, vertex, is_kept
):
    files = {name: re.sub(r"\bv\b", "vWhere", text) for name, text in shaders("").items()}
    project.write({"s.js": sketch(vertex, "dist/b.frag", "uLevel"), **files})
    project.run("build", ".", "--minify", "--mangle")
    assert ("vWhere" in project.read("dist/b.frag")) == is_kept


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
        IMPORTS,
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


def test_a_variant_is_a_bundle_of_its_entry(project):
    config = "[variants.slow]\nLEVEL = 2.0"
    project.write({"s.js": sketch("dist/a.vert", "dist/b.slow.frag"), "glslpack.toml": config})
    project.write({**shaders("shaders/"), "shaders/half.glsl": f"const float LEVEL = 1.0;\n{HALF}"})
    assert found(project) == [("s.js", "unknown-binding")]
    project.run("build")
    assert found(project) == [("s.js", "unknown-binding")]


@pytest.mark.parametrize("name", [r"dist/b\0.frag", r"dist/b\ud800.frag", f"dist/{'b' * 300}.frag"])
def test_a_path_that_no_file_can_have_names_no_bundle(project, name):
    project.write({"s.js": f"import b from './{name}';\n{sketch('dist/a.vert', name)}"})
    project.write(shaders("shaders/"))
    assert checked(project)["errors"] == []
