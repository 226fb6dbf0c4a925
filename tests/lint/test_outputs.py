"""Outputs that are never written."""

import re

import pytest

from support.lints import linted, marked
from support.needs import need_package

ES, GL = "#version 300 es\nprecision highp float;\n", "#version 450\n"
OLD = "precision highp float;\n"
PLACE = "gl_Position = vec4(0);"
READER = "in vec2 uv; out vec4 o; void main() { o = uv.xyxy; }"
PLAIN = "out vec4 o; void main() { o = vec4(1); }"
POINTS = "layout(points) in; layout(points, max_vertices = 1) out;"
# The head of each stage, and the stages of one program.
PROGRAMS = [
    (ES, {"vert": "void «main»() {}"}),
    (OLD, {"vert": "attribute vec4 p; void «main»() { gl_PointSize = p.x; }"}),
    (ES, {"vert": "out vec2 uv; void «main»() { uv = vec2(0); }", "frag": READER}),
    (ES, {"vert": f"void place() {{ {PLACE} }} void «main»() {{}}", "frag": PLAIN}),
    (ES, {"vert": f"void place() {{ {PLACE} }} void main() {{ place(); }}", "frag": PLAIN}),
    (ES, {"vert": "void set(out vec4 p) { p = vec4(0); } void main() { set(gl_Position); }"}),
    # Transform feedback.
    (ES, {"vert": "out vec2 next; void main() { next = vec2(0); }", "frag": PLAIN}),
    (GL, {"vert": "out vec2 next; void main() { next = vec2(0); }"}),
    (ES, {"vert": f"out vec2 «uv», idle; void main() {{ {PLACE} }}", "frag": READER}),
    (ES, {"vert": f"out vec2 uv; void main() {{ {PLACE} }}", "frag": "in vec2 uv; " + PLAIN}),
    (ES, {"vert": f"out vec2 uv; void main() {{ {PLACE} uv.x = 0.; }}", "frag": READER}),
    (GL, {
        "vert": f"layout(location = 1) out vec2 «at»; void main() {{ {PLACE} }}",
        "frag": "layout(location = 1) " + READER,
    }),
    (GL, {
        "vert": "layout(location = 0) out vec2 at; layout(location = 0, component = 2) out float b;"
        f"void main() {{ {PLACE} at = vec2(0); }}",
        "frag": "layout(location = 0) " + READER,
    }),
    (GL, {
        "vert": f"out Data {{ vec2 uv; }} «data»; void main() {{ {PLACE} }}",
        "frag": READER.replace("in vec2 uv;", "in Data { vec2 uv; };"),
    }),
    (GL, {
        "vert": "void main() {}",
        "geom": f"{POINTS} out vec2 «uv»; void main() {{ {PLACE} EmitVertex(); }}",
        "frag": READER,
    }),
    (GL, {
        "vert": "void «main»() {}",
        "geom": f"{POINTS} void main() {{ gl_Position = gl_in[0].gl_Position; EmitVertex(); }}",
    }),
    (ES, {"frag": "out vec4 «o»; void main() {}"}),
    (GL, {"frag": "out vec4 o; out vec4 «normal»; void main() { o = vec4(1); }"}),
    (OLD, {"frag": "void «main»() { vec4 color = vec4(1); }"}),
    (OLD, {"frag": "void main() { gl_FragData[0] = vec4(1); }"}),
    (GL, {"frag": "out vec4 o; subroutine void T(); subroutine uniform T paint;"
          "subroutine(T) void red() { o = vec4(1); } void main() { paint(); }"}),
    # For depth alone.
    (OLD, {"frag": "void main() {}"}),
    (OLD, {"frag": "varying float a; void main() { if (a < .5) discard; }"}),
    (GL, {"frag": "void main() { gl_FragDepth = .5; }"}),
]  # fmt: skip


def test_programs(project):
    files = [
        (f"{index}.{stage}", head + text)
        for index, (head, stages) in enumerate(PROGRAMS)
        for stage, text in stages.items()
    ]
    wanted = {
        name: [("unwritten-output", mark) for mark in re.findall("«(.*?)»", text)]
        for name, text in files
    }
    assert {shader.job.name: marked(shader) for shader in linted(files)} == wanted


@pytest.mark.parametrize(
    ("host", "name", "body", "marks"),
    [
        ("three", "a.frag", "void main() { vec4 color = vec4(1); }", ["main"]),
        ("three", "a.frag", "void main() { gl_FragColor = vec4(1); }", []),
        ("three-csm", "a.vert", "void main() { csm_Position = position; }", []),
        ("three-csm", "a.frag", "void main() { csm_Roughness = 1.; }", []),
        ("shadertoy", "a.frag", "void mainImage(out vec4 c, vec2 p) { p *= 2.; }", ["c"]),
        ("shadertoy", "a.frag", "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }", []),
    ],
)
def test_a_host_may_write_the_outputs(project, host, name, body, marks):
    (project.root / "node_modules").symlink_to(need_package("three").parent)
    (shader,) = linted([(name, body)], host=host)
    assert marked(shader) == [("unwritten-output", mark) for mark in marks]
