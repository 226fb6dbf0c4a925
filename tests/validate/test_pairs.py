import pytest


def write_pair(project, vertex, fragment, version="300 es", use="v"):
    head = f"#version {version}\nprecision highp float;\n"
    project.write(
        {
            "s/inputs.glsl": f"// Shared.\n{fragment}\n",
            "s/a.vert": f"{head}{vertex}\nvoid main() {{ gl_Position = vec4(v); }}\n",
            "s/a.frag": f'{head}#include "inputs.glsl"\nout vec4 c;\n'
            f"void main() {{ c = vec4({use}); }}\n",
        }
    )


@pytest.mark.parametrize(
    ("vertex", "fragment", "message"),
    [
        ("out vec4 v;", "in float v;", "'v' is float here, but vec4"),
        ("flat out vec4 v;", "in vec4 v;", "'v' is smooth here, but flat"),
        ("uniform vec4 v;", "uniform float v;", "'v' is float here, but vec4"),
        ("uniform int v;", "uniform int v;", "'v' is mediump here, but highp"),
    ],
)
def test_a_mismatch_shows_both_places(project, vertex, fragment, message):
    write_pair(project, vertex, fragment)
    (found,) = project.diagnostics("check", "s")
    assert (found["code"], found["file"], found["line"]) == ("link", "s/inputs.glsl", 2)
    assert message in found["message"]
    assert any("s/a.vert:3" in note for note in found["notes"])


def test_a_missing_varying_says_what_to_declare(project):
    write_pair(project, "out vec4 v;", "in vec4 w;", use="w")
    (found,) = project.diagnostics("check", "s")
    assert "s/a.vert" in found["notes"][-2]
    assert "out vec4 w;" in found["notes"][-1]


def test_a_mismatch_that_chromium_overlooks_is_a_warning(project):
    write_pair(project, "uniform int v;", "uniform int v;", use="1")
    (found,) = project.diagnostics("check", "s", status=0)
    assert found["code"] == "unused-mismatch"
    assert project.diagnostics("check", "s", "--target", "gles")[0]["code"] == "link"


def test_versions_must_agree(project):
    write_pair(project, "", "", use="1")
    project.write({"s/a.vert": "void main() { gl_Position = vec4(1); }\n"})
    assert "the version is 300 es here, but 100" in project.diagnostics("check", "s")[0]["message"]


def test_desktop_pairs(project):
    placed = "layout(location = 0) "
    write_pair(project, placed + "out vec4 v;", placed + "in vec4 w;", "450", use="w")
    project.run("check", "s")
    write_pair(project, "out B { vec4 v; };", "in B { vec4 v; };", "450")
    project.run("check", "s")
    write_pair(project, "out B { vec4 v; };", "in B { float v; };", "450")
    assert project.diagnostics("check", "s")[0]["code"] == "link"
    write_pair(project, "out vec4 v;", "in float v;", "330")
    assert project.diagnostics("check", "s")[0]["line"] == 2
