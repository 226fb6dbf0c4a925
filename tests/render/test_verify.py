import multiprocessing
import subprocess
import sys
from dataclasses import replace

import pytest

from glslpack.options import Job
from glslpack.pipeline import compile_jobs
from glslpack.render import verify as verifying
from glslpack.render import worker
from glslpack.source.resolver import IncludeResolver
from support.project import HEAD, fragment


def compiled(text, name="a.frag"):
    return compile_jobs([Job(name, f"/{name}", name, text=text)], IncludeResolver(), None)[0]


def verify(before, after, name="a.frag"):
    """As if the optimiser had made `after` of `before`."""
    return verifying.verify(replace(compiled(before, name), bundle=compiled(after, name).bundle))


@pytest.mark.parametrize(
    ("top", "right", "wrong"),
    [
        ("", "0.2", "0.2 + 2.0 / 255.0"),
        ("", "vec3(0), 1.0", "vec3(0), 0.5"),
        ("uniform float u_time;", "fract(u_time)", "fract(2.0 * u_time)"),
        ("uniform vec2 u_mouse, u_resolution;", "u_mouse.x / u_resolution.x", "0.5"),
        ("uniform float k;", "abs(k) / 9.0 + 0.5", "k / 9.0 + 0.5"),
        ("uniform bool on;", "on ? 0.2 : 0.4", "on ? 0.2 : 0.6"),
        ("uniform int mode;", "mode == 2", "false"),
        ("uniform mat2 m;", "m * vec2(0.5), 0, 1", "vec2(0.5) * m, 0, 1"),
        ("uniform B { float a, b; };", "a", "b"),
        ("struct S { float a, b; }; uniform S s[2];", "s[1].a", "s[0].a"),
        ("uniform sampler2D s; in vec2 uv;", "texture(s, uv)", "texture(s, uv.yx)"),
        ("uniform sampler2D s, t; in vec2 uv;", "texture(s, uv)", "texture(t, uv)"),
        ("in vec3 normal; flat in int id;", "normal, id", "normal.yxz, id"),
    ],
)
def test_a_changed_picture_is_an_error(top, right, wrong):
    assert verify(fragment(top, right), fragment(f"{top} // the same", right)) == []
    (found,) = verify(fragment(top, right), fragment(top, wrong))
    assert (found.severity, found.code, found.file) == ("error", "verify-failed", "a.frag")
    assert "pixels differ" in found.notes[0]


def test_one_level_is_tolerated():
    assert verify(fragment("", "0.2"), fragment("", "0.2 + 1.0 / 255.0")) == []


def test_a_renamed_uniform_is_a_change():
    assert verify(fragment("uniform float k;", "k"), fragment("uniform float a;", "a"))


def test_every_output_is_compared():
    head = HEAD.replace("out", "layout(location = 1) out ivec2 id; layout(location = 0) out")
    source = head + "void main() { color = vec4(1); id = ivec2(N); }"
    (found,) = verify(source.replace("N", "5"), source.replace("N", "6"))
    assert "in output 1" in found.notes[0]


def test_a_result_that_the_driver_refuses_is_an_error():
    (found,) = verify(fragment(), fragment("", "nope"))
    assert found.code == "verify-failed"


VERTEX = """#version 300 es
in vec3 position, normal; in float weight; in mat4 instance; uniform mat4 mvp; uniform float k;
out vec3 v[2]; flat out int id; out float unwritten; struct S { vec2 a; }; out S s;
void main() {
    v[0] = normal; v[1] = weight * normal; id = gl_VertexID; s.a = position.xy * k;
    gl_PointSize = 2.0; gl_Position = mvp * instance * vec4(position, 1);
}"""


@pytest.mark.parametrize(
    ("right", "wrong", "output"),
    [
        ("mvp * instance * vec4(position, 1)", "vec4(position, 1) * mvp", "gl_Position"),
        ("2.0", "2.1", "gl_PointSize"),
        ("weight * normal", "weight * normal.yxz", "v"),
        ("gl_VertexID", "gl_VertexID + 1", "id"),
        ("* k", "* abs(k)", "s.a"),
    ],
)
def test_every_output_of_a_vertex_shader_is_compared(right, wrong, output):
    assert verify(VERTEX, VERTEX + " // the same", "a.vert") == []
    (found,) = verify(VERTEX, VERTEX.replace(right, wrong), "a.vert")
    assert found.code == "verify-failed"
    assert f", {output} differs at" in found.notes[0]


@pytest.mark.parametrize(
    "source",
    [
        "attribute vec2 p; varying float v; void main() { v = 0.5; gl_Position = p.xyxy; }",
        "#version 330\nout Block { float v; } b; void main() { b.v = 0.5; gl_Position = vec4(1); }",
    ],
)
def test_vertex_shaders_of_other_versions(source):
    assert verify(source, source, "a.vert") == []
    assert verify(source, source.replace("0.5", "0.6"), "a.vert")[0].code == "verify-failed"


def test_it_says_why_an_entry_cannot_be_drawn():
    compute = "#version 430\nlayout(local_size_x = 1) in; void main() {}"
    (found,) = verify(compute, compute, "a.comp")
    assert (found.severity, found.code) == ("warning", "not-verified")
    assert "a compute shader" in found.message


def test_a_driver_that_dies_costs_only_that_entry():
    assert verify(fragment(), fragment()) == []
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    (found,) = verify(fragment(), fragment())
    assert "the driver crashed" in found.message
    assert verify(fragment(), fragment()) == []


def test_a_driver_that_takes_too_long_costs_only_that_entry(monkeypatch):
    slow = "float slow(float s) { for (int i; i < 60000; i++) s += sin(s); return s; }"
    with monkeypatch.context() as patch:
        patch.setattr(worker, "TIME_LIMIT", 0)
        (found,) = verify(
            fragment(slow, "slow(gl_FragCoord.x)"), fragment(slow, "slow(gl_FragCoord.x)")
        )
    assert found.code == "not-verified"
    assert multiprocessing.active_children() == []
    assert verify(fragment(), fragment()) == []


def test_the_drawing_process_imports_nothing_from_the_project(project):
    project.write({"shaders/a.frag": fragment()})
    script = [sys.executable, "-P", "-m", "glslpack", "build", "--minify", "--verify"]
    project.write({"pickle.py": "raise SystemExit('imported')"})
    done = subprocess.run(script, cwd=project.root, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0
    assert "imported" not in done.stderr
    assert "not verified" not in done.stderr


def test_verifying_leaves_the_callers_environment_alone(project, monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    project.write({"shaders/a.frag": fragment()})
    script = """import atexit, os
from glslpack.cli import main
atexit.register(lambda: print(os.environ.get("PYTHONSAFEPATH")))
main(["build", "--minify", "--verify"])"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "None\n"
    )
