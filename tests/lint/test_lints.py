"""The lints that look at one shader, but for reads before writes."""

import re

import pytest

from glslpack.diagnostics import OPTIONAL_LINTS
from support.lints import fragment, linted, marked, wrong_cases

CASES = {
    "missing-return": """
        float «f»() { if (u > 0.) return 1.; } @ x = f();
        float «f»() { if (n == 0) return 1.; else if (n == 1) return 2.; } @
        float f() { int k = 0; if (u > 0.) k = 1; if (k == 0) return 1.; if (k == 1) return 2.; } @
        float f() { int k = 0; if (u > 0.) k = 2; switch (k) { case 0: case 2: return 2.; } } @
        float «f»() { int k = 0; if (u > 0.) k = 2; if (k < 2) return 1.; } @
        float «f»() { int k = 0; if (u > 0.) k = n; if (k == 0) return 1.; } @
        float «f»() { int k = 0; if (u > 0.) k++; if (k == 0) return 1.; } @
        float «f»() { for (int i = 0; i < n; i++) return 1.; } @
        float «f»() { for (;;) { if (u > 0.) break; return 1.; } } @
        float «f»() { switch (n) { case 0: return 1.; case 1: return 2.; } } @
        float «f»() { switch (n) { case 0: break; default: return 2.; } } @
        float «f»() { do { if (u > 0.) continue; return 1.; } while (n > 0); } @
        float f() { if (u > 0.) return 1.; else return 2.; } @
        float f() { if (u > 0.) return 1.; discard; } @
        float f() { if (u > 0.) return 1.; if (u <= 0.) return 2.; } @
        float f() { while (true) { if (u > 0.) return 1.; } } @
        float f() { do { return 1.; } while (n > 0); } @
        float f() { switch (n) { case 0: case 1: return 1.; default: return 2.; } } @
        float f() { switch (n) { case 0: case 1: return 1.; case 2: case 3: return 2.; } } @
        const int MODE = 1; float f() { switch (MODE) { case 0: return 1.; case 1: return 2.; } } @
        const int MODE = 1; float f() { if (MODE == 0) return 1.; if (MODE == 1) return 2.; } @
        float f() { if (u > 0.) return 1.;¶#ifdef REST¶return 2.;¶#endif¶} @
    """,
    "reversed-bounds": """
        x = smoothstep(«1., 0.», x) + smoothstep(«.5, .5», x) + clamp(x, «1., 0.»);
        x = smoothstep(«vec2(0, 1), vec2(1, 0)», uv).x + clamp(uv, «1., -1.»).x;
        x = float(clamp(n, «3, 2»));
        const float LOW = .9; @ const float HIGH = LOW / 2.; x = smoothstep(«LOW, HIGH», x);
        #define RAMP(t) smoothstep(1., 0., t)¶@ x = «RAMP(x)»;
        x = smoothstep(0., 1., x) + smoothstep(u, 0., x) + clamp(x, 1., 1.) + clamp(1., x, 0.);
        const float W = 0.; @ x = W > 0. ? smoothstep(0., W, x) : step(0., x);
    """,
    "out-of-domain": """
        x = pow(«-2.», x) + pow(«0., 0.») + pow(«vec2(1, -1)», uv).x;
        x = sqrt(«-1.») + log(«0.») + log2(«-1.») + inversesqrt(«0.») + asin(«1.5») + acos(«-2.»);
        x = acosh(«.5») + atanh(«1.») + atan(«0., 0.») + mod(x, «0.»);
        x = normalize(«vec3(0)»).x;
        x = x / «0.»; x /= «(1. - 1.)»; x = (uv / «vec2(1, 0)»).x; x = float(n / «0» + n % «0»);
        x = float(n << «32») + float(n >> «-1»); int i = n; i >>= «40»;
        #define COUNT 0¶@ x /= «float(COUNT)»;
        switch (n) { case 0: case 1: return; case 2: case 3: return; } x /= «0.»;
        x = pow(2., -1.) + pow(0., 2.) + pow(0., x) + sqrt(0.) + asin(1.) + atan(0.) + atan(0., x);
        x = normalize(vec2(0, 1)).x + 0. / x + float(n << 31);
        const int N = 0; @ if (N > 0) x /= float(N); x = N == 0 ? x : x / float(N);
        const int N = 0; @ for (int i = 0; i < N; i++) x += 1. / float(N);
        const float K = 0.; float f() { return u / K; } @ if (K > 0.) x = f();
        const float K = 0.; float f() { return u / «K»; } @ x = K > 0. ? f() : -f();
        const float K = 0.; float f() { if (K == 0.) return 1.; return u / K; } @
    """,
    "divergent-derivative": """
        if (uv.x > 0.) x = «fwidth»(x);
        if (gl_FragCoord.x > 0.) x = 1.; else x = «dFdx»(u);
        float d = length(uv); bool inside = d < 1.; x = inside ? «dFdy»(d) : 0.;
        if (uv.x > 0. && «fwidth»(x) > 0.) x = 1.;
        for (int i = 0; i < int(uv.x); i++) x += «fwidth»(x);
        for (int i = 0; i < 4; i++) { x += «fwidth»(x); if (uv.x > 0.) break; }
        float a = 0.; for (int i = 0; i < 4; i++) { if (a > 0.) x += «fwidth»(x); a = uv.x; }
        switch (int(uv.x)) { case 0: x = «fwidth»(x); }
        if (uv.x > 0.) return; x = «fwidth»(x);
        float a = 0.; if (uv.x > 0.) a = 1.; if (a > 0.) x = «fwidth»(x);
        float edge(float d) { return fwidth(d); } @ if (uv.x > 0.) x = «edge»(x);
        float f(float d) { if (d > 0.) return «fwidth»(d); return 0.; } @ x = f(u) + f(uv.x);
        float g = 0.; void set() { g = uv.x; } @ set(); if (g > 0.) x = «fwidth»(x);
        void get(out float a) { a = uv.x; } @ float a; get(a); if (a > 0.) x = «fwidth»(x);
        if (u > 0.) x = fwidth(x); for (int i = 0; i < n; i++) x += dFdx(x);
        float a = uv.x; if (u > 0.) a = u; if (a > 0.) x = «dFdx»(x);
        float a = uv.x; x = a; a = u; if (a > 0.) x = dFdx(x);
        flat in int id; @ if (id > 0 || gl_FrontFacing) x = fwidth(x);
        if (texture(image, vec2(0)).r > 0.) x = fwidth(x);
        float w = fwidth(x); if (uv.x > w) x = w; if (fwidth(x) > 0.) x = 1.;
        if (uv.x > 0.) { discard; return; } x = fwidth(x);
        for (int i = 0; i < 4; i++) { if (uv.x > 0.) break; } x = fwidth(x);
        for (int i = 0; i < 4; i++) { x = fwidth(x); if (uv.x > 0.) continue; x += 1.; }
        float twice(float a) { return 2. * a; } @ x = twice(uv.x); if (twice(u) > 0.) x = dFdx(x);
        float f(float d) { if (d > 0.) return 1.; return 0.; } @ x = f(uv.x); x = fwidth(x);
        const bool ON = false; @ if (ON && uv.x > 0.) x = fwidth(x);
        if (u > 0.) { if (uv.x > 0.) return; } else x = fwidth(x);
    """,
    "no-effect": """
        «x == 1.;» «x;» «-x;» «x = x;» «uv.x + 1.;» «clamp(x, 0., 1.);» «vec2(x);»
        if (x > 1.)«;» x = 1.;
        x++; x = -x; x += x; ; float whole; modf(x, whole); x > 0. && (x = 1.) > 0.;
        float f(float a) { a *= 2.; return a; } float g() { return f(u); } @ «f»(x); «g»(); f(x++);
        float g = 0.; float f() { return g++; } float h() { return f(); } void v() {} @ h(); v();
        bool f(out float a) { a = 1.; return true; } @ f(x);
        float cut() { discard; return 0.; } @ cut();
        if (u > 0.) x = x; else { x = 1.; }
        #define UNUSED(a) (a)¶#define LOG(a)¶@ UNUSED(x); LOG(x); if (x > 0.) LOG(x);
    """,
    "integer-division": """
        x = float(«1 / 2») + vec2(«16 / 9», 0).x + float(«1 / n»);
        #define N 4¶#define HALF float(1 / 2)¶@ x = float(«1 / N») + «HALF»;
        #define N 5¶const int M = 5; @ x = float(N / 2) + float(M / 2) + float(n / 2);
        x = float(4 / 2) + float(1) / 2. + float(100 / n) + float(7 / 2 * 2); int i = 7 / 2;
    """,
    "unused": """
        float «a», «b» = 1.; float «c»; c = 1.; vec2 «d» = uv; d.x += 1.;
        float f(float «a», float b) { return b; } @ x = f(x, x);
        uniform float «gain»; const float «K» = 1.; in float «fog»; float «f»() { return 1.; } @
        struct «S» { float a; };¶#define «SPEED» 1.¶@
        struct S { float a, b; }; float f(S s) { return s.a; } @ x = f(S(1., 2.));
        void f(out float a) { a = 1.; } @ f(x);
        uniform float gain; @ float a = 1.;¶#ifdef LOUD¶x = a * gain;¶#endif¶
        #define A 1.¶#define B A¶#define ON¶@ x = B;¶#ifdef ON¶#endif¶
        uniform Block { float first, second; }; @ x = second;
    """,
    "shadowing": """
        float «u» = 1.; x = u;
        { float «x» = 1.; } for (int i = 0; i < 2; i++) for (int «i» = 0; i < 2; i++) x += 1.;
        float f(vec2 «uv») { return uv.x; } @
        { float a = 1.; } { float a = 2.; } float length = 1.;
        float f() { return 1.; } struct S { float u; }; @ float f = 2.;
    """,
    "unreachable": """
        float f() { return 1.; «float a = 2.;» return a; } @
        for (int i = 0; i < 2; i++) { break; «x = 1.;» x = 2.; }
        float f() { if (u > 0.) return 1.; else discard; «float a = 2.;» return a; } @
        float f() { if (u > 0.) return 1.; else return 2.; return 0.; } @
        float f() { switch (n) { case 0: return 1.; break; default: break; } return 2.; } @
        const bool DEBUG = true; @ if (DEBUG) return; x = 1.;
    """,
    "divergent-texture": """
        if (uv.x > 0.) x = «texture»(image, uv).r;
        float get() { return texture(image, uv).r; } @ if (uv.x > 0.) x = «get»();
        if (uv.x > 0.) x = textureLod(image, uv, 0.).r + texelFetch(image, ivec2(0), 0).r;
        if (u > 0.) x = texture(image, uv).r;
    """,
    "negative-base": """
        x = pow(«uv.x», 2.) + pow(«1. - abs(u)», 2.) + pow(«sin(u)», 3.) + pow(«min(u, 1.)», 2.);
        float a = abs(u); a -= 1.; x = pow(«a», 2.);
        x = pow(abs(u), 2.) + pow(max(u, 0.), 2.) + pow(clamp(u, 0., 1.), 2.) + pow(2., u);
        float d = length(uv) + 1.; d *= 2.; x = pow(d / 3., u) + pow(u * u, u) + pow(dot(uv, uv), u);
        x = pow(1. - clamp(u, 0., 1.), 5.) + pow(1. - cos(u), 2.) + pow(«1. - min(u, 2.)», 2.);
        x = pow(texture(image, uv).rgb, vec3(2.2)).r;
    """,  # noqa: E501
}


@pytest.mark.parametrize("target", ["gl", "webgl2"])
@pytest.mark.parametrize("code", CASES)
def test_cases(project, code, target):
    validator = "builtin" if target == "webgl2" else None
    assert wrong_cases(CASES[code], code, target, validator=validator, select=(code,)) == {}


@pytest.mark.parametrize("code", OPTIONAL_LINTS)
def test_optional_lints_are_off_by_default(project, code):
    assert wrong_cases(re.sub("[«»]", "", CASES[code]), code) == {}


def test_desktop_glsl_converts_a_quotient_by_itself(project):
    cases = """
        x = «1 / 2»; x *= «1 / 3»; x = x + «3 / 2»; x = pow(abs(x), «1 / 2»); float a = «1 / 4»;
        float f(float a, int b) { return «1 / 2»; } @ x = f(«1 / 2», 1 / 2);
        x = x * 1 / 2 + ldexp(x, 7 / 2) + texelFetch(image, ivec2(0), 1 / 2).r; float w[7 / 2];
    """
    assert wrong_cases(cases, "integer-division") == {}


def test_the_macros_and_overrides_behind_a_value_are_named(project):
    top = "const float EDGE = .9;¶#define HIGH (EDGE * 1.)¶#define OTHER 1.¶"
    project.write({"a.frag": fragment(top + "@ x = smoothstep(.5, HIGH, x * OTHER);")})
    assert project.diagnostics("check", "a.frag", status=0) == []
    (warning,) = project.diagnostics("check", "a.frag", "EDGE=0.1", "OTHER=2.", status=0)
    assert warning["notes"][:-1] == [
        "note: HIGH is defined at a.frag:5",
        "note: EDGE is defined at a.frag:4",
        "note: an override sets EDGE to 0.1",
    ]


def test_what_a_host_passes_may_differ_between_pixels(project):
    source = "void mainImage(out vec4 c, vec2 p) { c = vec4(p.x > 1. ? fwidth(p.y) : 0.); }"
    assert marked(linted([("a.frag", source)])[0]) == [("divergent-derivative", "fwidth")]
