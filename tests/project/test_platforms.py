"""A shader without a #version is desktop GLSL in a native project, and only there."""

import pytest

# Only desktop GLSL takes it.
BLUR = """uniform int taps;
void main() {
    float sum = 0.0;
    for (int i = 0; i < taps; i++) sum += 0.25;
    gl_FragColor = vec4(sum);
}
"""
CMAKE = {"CMakeLists.txt": "project(viewer C)\n"}


@pytest.mark.parametrize(
    "files",
    [
        CMAKE,
        {"Makefile": "LIBS = -lGL -lglfw\n"},
        {"Cargo.toml": "[workspace]\n", "engine/Cargo.toml": 'glium = "0.36"\n'},
        {"App.xcodeproj/project.pbxproj": "SDKROOT = macosx;"},
        {"Game.sln": "", "Game/Game.csproj": '<PackageReference Include="OpenTK" />'},
        {"addons.make": ""},
        {"pom.xml": "<groupId>org.lwjgl</groupId>"},
        {"go.mod": "require github.com/go-gl/gl v0.0.0\n"},
        {"src/main.cpp": "#include <SFML/Graphics.hpp>\n"},
        {"app.py": "from OpenGL.GL import *\n"},
    ],
)
def test_a_native_project_means_desktop(project, files):
    project.write(files | {"data/blur.frag": BLUR})
    assert "Assumed desktop GLSL 1.10" in project.run("check", "data").stderr


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"Makefile": "site:\n\tcp -r data out\n"},
        {"pyproject.toml": '[project]\ndependencies = ["flask"]\n'},
        {"CMakeLists.txt": "if(EMSCRIPTEN)\nendif()\n"},
        CMAKE | {"index.html": ""},
        CMAKE | {"main.c": "#include <GLES2/gl2.h>\n"},
        CMAKE | {"android/build.gradle": ""},
        CMAKE | dict.fromkeys(("data/a.fs", "data/b.fs"), "#version 100\n"),
        {"App.xcodeproj/project.pbxproj": "SDKROOT = iphoneos;"},
        {"build.gradle": "api 'com.badlogicgames.gdx:gdx-backend-lwjgl3'"},
        {"Cargo.toml": 'glutin = "1"\nwasm-bindgen = "1"\n'},
    ],
)
def test_other_projects_keep_webgl(project, files):
    project.write(files | {"data/blur.frag": BLUR})
    assert "loop-form" in project.run("check", "data/blur.frag", status=1).stderr


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("glsl100/a.frag", ""),
        ("a.frag", "precision highp float;\n"),
        ("a.frag", "#ifdef GL_ES\n#endif\n"),
    ],
)
def test_a_shader_that_shows_es_stays_es(project, name, top):
    project.write(CMAKE | {name: top + BLUR})
    assert "loop-form" in project.run("check", ".", status=1).stderr


def test_fixed_function_names_settle_a_project_for_both(project):
    vertex = "void main() { gl_Position = ftransform(); }"
    project.write({"CMakeLists.txt": "if(ANDROID)\nendif()", "a.vert": vertex, "b.frag": BLUR})
    project.run("check", ".")


def test_a_partner_may_state_a_desktop_version(project):
    vertex = "#version 120\nvoid main() { gl_Position = vec4(0); }"
    project.write(CMAKE | {"a.vert": vertex, "a.frag": BLUR})
    project.run("check", ".")


def test_a_web_librarys_names_mean_nothing_in_a_native_project(project):
    project.write(CMAKE | {"a.frag": "varying vec2 vTexCoord;\n" + BLUR})
    assert "p5" not in project.run("check", ".").stderr


def test_an_error_says_what_was_assumed(project):
    project.write(CMAKE | {"a.frag": "out vec4 color;\nvoid main() { color = vec4(1.0); }\n"})
    said = project.run("check", ".", status=1).stderr
    assert "note: assumed desktop GLSL 1.10, because a.frag has no #version" in said
    assert "loader_version" in said


def test_it_is_drawn_as_desktop_glsl(project):
    project.write(CMAKE | {"blur.frag": BLUR})
    project.run("render", "blur.frag", "-o", "a.png", "--size", "4x4")


def test_the_cache_follows_the_evidence(project):
    project.write(CMAKE | {"blur.frag": BLUR})
    project.run("build", ".")
    project.write({"package.json": "{}"})
    project.run("build", ".", status=1)
