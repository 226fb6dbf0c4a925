"""Reads before writes."""

import pytest

from support.lints import fragment, linted, marked, wrong_cases

UNWRITTEN = """
float a; x = «a»; x += a;
float a; «a» += 1.; x = a;
int i; «i»++; x = float(i);
float a; if (u > 0.) a = 1.; x = «a»;
float a; if (u > 0.) a = 1.; if (u > 1.) x = 2.; x = «a»;
float a; if (u > 0.) a = 1.; if (uv.x > 1.) x = «a»;
float a; if (n == 0) a = 1.; else if (n == 1) a = 2.; x = «a»;
float a; if (u > 0.) { x = «a»; } else a = 1.; x = a;
float a; switch (n) { case 0: a = 1.; break; case 1: a = 2.; } x = «a»;
float a; switch (n) { case 0: break; default: a = 2.; } x = «a»;
float a; for (int i = 0; i < n; i++) a = u; x = «a»;
float a; for (int i = 0; i < 4; i++) { if (uv.x > u) { a = u; break; } } x = «a»;
float a; for (int i = 0; i < 4; i++) { x += 1.; if (x < 3.) «a» += x; }
float a; for (int i = 0; i < 4; i++) { x += 1.; if (x < 3.) a = «a» + x; }
float a; for (int i = 0; i < 4; i++) { x += «a»; a = u; }
float best; for (int i = 0; i < 4; i++) if (x < «best») best = x;
for (int i; «i» < 4; i++) x += 1.;
for (int i = 0; i < 4; i++) { float a; if (u > 0.) a = 1.; x += «a»; }
float a; x = u > 0. ? (a = 1.) : 2.; x = «a»;
vec4 c; c.rgb = vec3(u); x = length(«c»);
vec4 c; c.xy = uv; x = c.y + «c.z» + c.w;
vec4 c; c.zw.x = u; x = c.b + «c[3]»;
mat2 m; m[0] = uv; x = m[0].y + «m[1][0]»;
float w[3]; w[0] = u; w[1] = u; x = w[1] + «w[2]»;
float w[3]; x = «w[n]»;
float w[3]; int i; w[«i»] = u;
struct S { float a; vec2 b; }; @ S s; s.a = u; x = s.a + «s.b.x»;
struct S { float a; vec2 b; }; @ S s; S t = «s»; x = t.a;
void f(out float a) { «a» += 1.; } @ f(x);
void f(out vec2 a) { a.x = 1.; a.y = «a.y» + a.x; } @ vec2 v; f(v);
void f(inout float a) { a += 1.; } @ float a; f(«a»); x = a;
float f(float a) { return a; } @ float a; x = f(«a»);
float glow; void add() { «glow» += 1.; } @ add(); add(); x = glow;
float g; float get() { return «g»; } void set() { g = 1.; } @ x = get(); set();
float g; @ x = «g»;
void f(out float a) {} @ float a; f(a); x = «a»;
«color» += 1.;
switch (n) { case 0: case 1: return; case 2: case 3: return; } float a; x = «a»;
float a;¶#if 0¶a = 1.;¶#endif¶x = «a»;
"""
WRITTEN = """
float a; if (u > 0.) a = 1.; else a = 2.; x = a;
float a; if (u > 0.) a = 1.; else return; x = a;
float a; if (u > 0.) a = 1.; else discard; x = a;
float a; if (u > 0.) a = 1.; else if (u <= 0.) a = 2.; x = a;
float a; if (n < 1) a = 1.; else if (1 < n) a = 2.; else if (n == 1) a = 3.; x = a;
float a; bool b = u > 0.; if (b) a = 1.; else if (!b) a = 2.; x = a;
float a, h = fract(u); if (h < .2) a = 1.; else if (h < .4) a = 2.; else if (h < .6) a = 3.; else if (h < 1.) a = 4.; x = a;
float a; if (n == 0) a = 1.; else if (n == 1) a = 2.; else if (n == 2) a = 3.; else if (n == 3) a = 4.; x = a;
float a; if (u > 0.) a = 1.; if (u > 0.) x = a;
float a; if (u > 0.) a = 1.; if (u <= 0.) a = 2.; x = a;
float a; if (u > 0.) a = 1.; x = u > 0. ? a : 0.;
float a; if (u > 0.) a = 1.; if (u > 0. && a > 0.) x = 1.;
float a; bool hit = false; if (u > 0.) { a = 1.; hit = true; } if (!hit) return; x = a;
float a; int id = -1; for (int i = 0; i < n; i++) if (uv.x > float(i)) { a = u; id = i; } if (id >= 0) x = a;
const bool ON = true; @ float a; if (ON) a = 1.; x = a;
const bool ON = false; @ float a; if (ON && u > 0.) x = a;
float a; switch (n) { case 0: a = 1.; break; case 1: x = 2.; default: a = 2.; } x = a;
float a; switch (n) { case 0: a = 1.; break; default: return; } x = a;
float a; for (int i = 0; i < 4; i++) { a = u; if (a > 1.) break; } x = a;
float a; int i; for (i = 0; i < 4; i++) a = u; x = a;
float a; do { a = u; } while (a < 0.); x = a;
float a; while (true) { a = u; if (a > 0.) break; } x = a;
float last; for (int i = 0; i < 4; i++) { if (i > 0) x += last; last = u; }
float a; for (int i = 0; i < 4; i++) { if (i == 0) a = u; else a = min(a, x); } x = a;
float best = 8., a; for (int i = 0; i < 4; i++) if (x < best) { best = x; a = u; } x = a;
float w[3]; for (int i = 0; i < n; i++) w[i] = u; x = w[2];
float w[999]; w[5] = u; x = w[5];
vec3 v; for (int i = 0; i < 3; i++) v[i] = u; x = length(v);
float w[3]; w[0] = u; x = w[n] + float(w.length());
vec4 c; c.rgb = vec3(u); c.a = c.r; x = length(c);
struct S { float a; vec2 b; }; float f(S s) { return s.a; } @ S s; s.a = u; x = f(s);
bool f(out float a) { if (u > 0.) return false; a = 1.; return true; } @ float a; if (f(a)) x = a;
bool f(out float a) { a = 1.; return true; } @ float a; if (u > 0. && f(a)) x = a;
void f(inout float a) { a = 1.; } @ float a; f(a); x = a;
vec2 v; v.x = u; x = v.xx[n];
int a[2] = int[](0, 0); x = float(a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[a[0]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++]++);
vec4 w[65]; for (int i = 0; i < n; i++) w[i] = vec4(u); x = w[0].x;
float a; int steps = 3; for (int i = 0; i < steps; i++) a = u; x = a;
float a; if (u < 0.) a = 1.; else if (u >= 0. && u < 1.) a = 2.; else if (u >= 1.) a = 3.; x = a;
float g; subroutine void T(); subroutine uniform T set; subroutine(T) void one() { g = 1.; } @ set(); x = g;
float whole; x = modf(u, whole) + whole;
float g; void set() { g = 1.; } void init() { set(); } float get() { return g; } @ init(); x = get();
float g; void set(); float get() { return g; } void set() { g = 1.; } @ set(); x = get();
float g; float get() { return n > 0 ? g : 0.; } @ if (n > 0) g = 1.; x = get();
float g; float unused() { return g; } @
color = vec4(0); color += 1.;
float a;¶#ifdef SOFT¶a = 1.;¶#endif¶x = a;
"""  # noqa: E501


@pytest.mark.parametrize("cases", [UNWRITTEN, WRITTEN], ids=["unwritten", "written"])
def test_reads(project, cases):
    assert wrong_cases(cases, "uninitialized") == {}


def test_webgl_starts_variables_at_zero(project):
    source = fragment("float a; x = a;", "webgl2")
    assert marked(linted([("a.frag", source)])[0]) == []
    assert marked(linted([("a.frag", source)], target="gles")[0]) == [("uninitialized", "a")]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("float a; x = a;", "'a' is read before it is written"),
        ("float a; if (u > 0.) a = 1.; x = a;", "'a' may be read before it is written"),
        ("vec4 c; c.rg = uv; x = length(c);", "'c.zw' is read before it is written"),
    ],
)
def test_the_message_says_what_is_missing(project, case, message):
    assert [d.message for d in linted([("a.frag", fragment(case))])[0].diagnostics] == [message]


def test_a_native_host_starts_nothing_at_zero_whatever_the_target(project):
    source = "void main() { mediump vec4 sum; gl_FragColor = sum; }\n"
    (shader,) = linted([("a.frag", source)], host="retroarch")
    assert (shader.compiled.target, marked(shader)) == ("webgl2", [("uninitialized", "sum")])
