import pytest

from support.project import fragment
from support.rule_cases import compile_texts, shader

INTEGER_HASH = "uint hash(uint h) { return h * 747796405u; }"
SINE_HASH = "float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5); }"
MEDIUMP = "precision mediump float; "

RISKY = {
    "mediump-int-hash": [
        INTEGER_HASH + " @ hash(1u);",
        "uint h = uint(n); h ^= h >> 16;",
        "int h = n; h *= 1103515245;",
        "uvec2 h = uvec2(n) * uvec2(1597334673u, 3812015801u);",
        "uint h = uint(u) * 0x9E3779B9u + 1u;",
        "const uint K = 1597334673u; @ uint h = uint(n); h = h * K;",
        "#define K 1597334673u¶ @ uint h = uint(n); h = h * K;",
        "precision highp int; @ mediump uint h = 1u; h *= 747796405u;",
        INTEGER_HASH + " precision highp int; @ hash(1u);",
    ],
    "mediump-float-hash": [
        MEDIUMP + SINE_HASH + " @ hash(vec2(x));",
        MEDIUMP + "@ x = fract(1e4 * sin(x));",
        MEDIUMP + "@ x = fract(cos(vec2(x)) * vec2(43758.5, 22578.1)).x;",
        MEDIUMP + "@ float K = 43758.5453; x = fract(sin(x) * K);",
        "mediump float y = x; x = fract(sin(y) * 43758.5);",
    ],
}
SAFE = [
    "precision highp int; " + INTEGER_HASH + " @ hash(1u);",
    "highp uint hash(highp uint h) { return h * 747796405u; } @ hash(1u);",
    "highp uint h = 1u; h = h * 1664525u + uint(n); int cell = int(h >> 28);",
    "x = float((floatBitsToUint(x) * 747796405u) >> 24);",
    "int a = n * 255 + (n >> 4); x = x * 100000.;",
    INTEGER_HASH + " @ x = 1.;",
    "#if 0¶" + INTEGER_HASH + "¶#endif¶ @ x = 1.;",
    SINE_HASH + " @ hash(vec2(x));",
    MEDIUMP + "float hash(highp float p) { return fract(sin(p) * 43758.5); } @ hash(x);",
    MEDIUMP + "@ x = fract(sin(x) * 4.) * 5000.;",
    MEDIUMP + "@ x = fract(sin(x * 2000.));",
    MEDIUMP + "@ x = fract(sin(x) / 4000.);",
]


def codes(cases, stage="frag", target=None):
    named = ((f"{i}.{stage}", shader(case, 300, stage)) for i, case in enumerate(cases))
    found = ([d.code for d in each.diagnostics] for each in compile_texts(named, target))
    return dict(zip(cases, found, strict=True))


@pytest.mark.parametrize("code", RISKY)
def test_hashes_that_break_on_a_phone(project, code):
    assert codes(RISKY[code]) == {case: [code] for case in RISKY[code]}
    assert codes(RISKY[code], target="gl") == {case: [] for case in RISKY[code]}


def test_safe_code_gets_no_warning(project):
    assert codes(SAFE) == {case: [] for case in SAFE}


def test_vertex_shaders_have_highp_integers(project):
    assert list(codes([INTEGER_HASH + " @ hash(1u);"], "vert").values()) == [[]]


def write_risky(project, chunk=INTEGER_HASH):
    project.write({"hash.glsl": chunk, "a.frag": fragment('#include "hash.glsl"', "hash(1u)")})


def test_a_warning_passes_unless_strict(project):
    write_risky(project)
    (warning,) = project.diagnostics("check", "a.frag", status=0)
    (error,) = project.diagnostics("check", "a.frag", "--strict")
    assert (warning["severity"], warning["file"]) == ("warning", "hash.glsl")
    assert error == warning | {"severity": "error"}


def test_silencing_by_option(project):
    write_risky(project)
    project.run("check", "a.frag", "--strict", "--ignore", "mediump-int-hash")
    project.run("check", "a.frag", "--strict", "--ignore", "mediump-float-hash", status=1)
    project.run("check", "a.frag", "--ignore", "undeclared", status=2)


@pytest.mark.parametrize(
    ("chunk", "is_silenced"),
    [
        ("HASH // glslpack-ignore mediump-int-hash", True),
        ("// glslpack-ignore mediump-float-hash, mediump-int-hash: desktop only\nHASH", True),
        ("/* glslpack-ignore */ HASH", True),
        ("// glslpack-ignore-file mediump-int-hash\n\n\nHASH", True),
        ("// glslpack-ignore mediump-int-hash\n\nHASH", False),
        ("int other; // glslpack-ignore mediump-int-hash\nHASH", False),
        ("HASH // glslpack-ignore mediump-float-hash", False),
    ],
)
def test_silencing_by_comment(project, chunk, is_silenced):
    write_risky(project, chunk.replace("HASH", INTEGER_HASH))
    project.run("check", "a.frag", "--strict", status=0 if is_silenced else 1)


def test_a_comment_cannot_silence_an_error(project):
    project.write({"a.frag": fragment("float webgl_a; // glslpack-ignore reserved-name")})
    project.run("check", "a.frag", status=1)
