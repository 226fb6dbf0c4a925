"""What is left uninitialised is zero, as in WebGL."""

import json

import pytest

from support.pictures import rendered
from support.project import HEAD

ES_100 = "precision highp float; uniform float u_time;\n"
ES_300 = HEAD + "uniform float u_time;\n#define THRICE for (int n; n < int(3.0 * u_time); n++)\n"
# Each paints a grey of 0.2 at time 1.
SHADERS = {
    "golfed": "void mainImage(out vec4 O, vec2 U) { for (float i; i++ < 8.;) O += .025; }",
    "global": ES_300 + "float a, b = .1, c; void main() { c += b; color += a + b + c; }",
    "in_loop": ES_300 + "void main() { THRICE { mediump float s; s += .2; color = vec4(s); } }",
    "out": ES_300
    + """void add(out float x, float, out vec2[2] v);
    void add(out float x, float k, out vec2[2] v) {x += k + v[1].y; v[1]++; }
    void main() { float y = .5; vec2 v[2]; THRICE add(y, .2, v); color = vec4(y); }""",
    "struct": ES_300
    + """const int N = 2; struct S { bool on; mat2 m[N]; uint u; };
    void main() { S s[max(1, N)], t; color = vec4(s[1].m[1][0].x + float(t.u) + .2); }""",
    "unknown_size": ES_300
    + """#define N int(length(vec2(3, 4)))
    float g[N]; float fill(inout float a[N]) { a[0] += .05; return a[1]; }
    void main() { THRICE { float a[N], x = fill(a), b[N]; b[2] += .05;
        for (float c[N], d[N]; c[1] < 1.; c[1]++) color = vec4(a[0] + x + b[2] + g[3] + d[0] + .1);
        a[1] = 1.; } }""",
    "unnamed_type": ES_300
    + "void main() { THRICE { struct { float t; } s; s.t += .2; color = vec4(s.t); } }",
    "named_as_type": ES_300
    + """struct ray { float t; }; void aim(out ray ray) { ray.t = .2; }
    void main() { ray ray; aim(ray); color = vec4(ray.t); }""",
    "es_100": ES_100 + "void main() { float s; s += .1; gl_FragColor += s + .1; }",
    "es_100_array": ES_100 + "void main() { float a[2]; a[1] += .2; gl_FragData[0] += a[1]; }",
}


@pytest.mark.parametrize("name", SHADERS)
def test_render(project, name):
    assert (rendered(project, SHADERS[name], "--time=1") == 51).all()


def test_verify(project):
    project.write({f"shaders/{name}.frag": text for name, text in SHADERS.items()})
    assert project.diagnostics("build", "--minify", "--verify", status=0) == []


def test_probe(project):
    project.write({"f.glsl": "float f() { float s; for (int i; i < 4; i++) s += .25; return s; }"})
    report = project.run("probe", "f.glsl", "f()", "--samples=9", "--format=json").stdout
    assert json.loads(report)["components"][0]["mean"] == 1
