import json
import math

import pytest

from support.needs import REPOSITORY
from support.project import fragment

FBM = REPOSITORY / "shaders" / "fbm.glsl"
CHUNK = (
    "const float GAIN = 2.0;\n#define HALF(x) (0.5 * (x))\nfloat f(vec2 p) { return GAIN * p.x; }\n"
)
G = "uniform float k; float g(vec2 p) { return k; }"


@pytest.fixture
def probe(project):
    project.write({"f.glsl": CHUNK})

    def run(*arguments, status=0):
        flags = ["--samples=20000", "--domain=0..1", "--format=json"]
        return json.loads(project.run("probe", *flags, *arguments, status=status).stdout)

    return run


def test_the_figures_of_fbm_and_turbulence(project):
    result = project.run("probe", FBM, "vec2(fbm(p), turbulence(p))", "--format=json")
    report = json.loads(result.stdout)
    fbm, turbulence = report["components"]
    assert report["samples"] == 3_000_000
    assert (fbm["min"], fbm["max"]) == pytest.approx((-0.49, 0.49), abs=0.03)
    assert turbulence["median"] == pytest.approx(0.230, abs=0.001)
    assert "noise.glsl, which the chunks need" in result.stderr


def test_statistics_of_a_known_distribution(probe):
    x, y = probe("f.glsl", "p", "--domain=-1..3,10..11", "--samples=300001")["components"]
    expected = {"min": -1, "max": 3, "mean": 1, "median": 1, "stddev": 4 / math.sqrt(12)}
    assert {name: x[name] for name in expected} == pytest.approx(expected, abs=0.02)
    assert y["percentiles"]["25"] == pytest.approx(10.25, abs=0.01)
    assert sum(each["samples"] for each in x["histogram"]) == 300001
    assert x["max_at"][0] == x["max"]


def test_the_seed_chooses_the_points(probe):
    first, again, other = (probe("f.glsl", "f(p)", f"--seed={n}")["components"] for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "low", "high"),
    [
        (["HALF(f(p))"], 0, 1),
        (["f(p)", "GAIN=5"], 0, 5),
        (["GAIN=5", "f(p)"], 0, 5),
        (["--", "-f(p)"], -2, 0),
        (["int(p.x * 4.0) - 2"], -2, 1),
        (["ivec3(p * 3.0, 7).xz"], 0, 2),
        (["f(p)==9.0"], 0, 0),
        (["lessThan(p, vec2(0.5))"], 0, 1),
        (["4294967295u - uint(p.x * 2.0)"], 2**32 - 2, 2**32 - 1),
    ],
)
def test_expressions_of_every_type(probe, arguments, low, high):
    found = probe("f.glsl", *arguments)["components"][0]
    assert (found["min"], found["max"]) == pytest.approx((low, high), abs=0.01)


@pytest.mark.parametrize(
    "files",
    [
        {"a.frag": fragment(f"in vec3 n; {G}", "n, 1")},
        {"a.frag": fragment(G.replace("return k", "color.r = k; return color.r"))},
        {"a.frag": f"precision mediump float; {G} void main() {{}}"},
        {"a.glsl": G + "void mainImage(out vec4 c, vec2 p) {}"},
        {"a.vert": f"#version 300 es\n{G} void main() {{}}"},
        {"a.glsl": "#version 330\n" + G.replace("return k", "return k * 1")},
        {"a.glsl": "uniform sampler2D s;" + G.replace("return k", "return k * texture2D(s, p).a")},
        {"b.glsl": "float g(vec2 p) { return h(p); }", "c.glsl": G.replace(" g(", " h(")},
    ],
    ids=["mesh", "output", "es 1", "shadertoy", "vertex", "desktop", "es 1 chunk", "two chunks"],
)
def test_scopes(project, probe, files):
    project.write(files)
    assert probe(*files, "g(p)", "-uk=-300.5")["components"][0]["median"] == -300.5


def test_nan_and_inf_are_counted_apart_and_fail_an_expectation(probe):
    expression = "p.x < 0.25 ? sqrt(-1.0 - p.y) : p.x < 0.75 ? 1.0 : 1.0 / floor(p.y)"
    report = probe("f.glsl", expression, "--expect=0..", status=1)
    (found,) = report["components"]
    assert (found["nan"], found["inf"]) == pytest.approx((5000, 5000), rel=0.1)
    assert (found["min"], found["mean"], found["max"]) == (1, 1, 1)
    assert found["nan_at"][0] < 0.25 < 0.75 <= found["inf_at"][0]
    assert report["diagnostics"][0]["code"] == "out-of-range"


@pytest.mark.parametrize(
    ("expression", "span", "status"),
    [("f(p)", "0..2", 0), ("f(p)", "..1.9", 1), ("0.1", "0..0.1", 0), ("vec2(0, 3)", "-1..1", 1)],
)
def test_expect(probe, expression, span, status):
    assert (
        len(probe("f.glsl", expression, "--expect", span, status=status)["diagnostics"]) == status
    )


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("f(p)", ["median", "99.9%", "█"]),
        ("p.x < 0.5", ["true", "false"]),
        ("log(-p - 1.0)", [".y", "NaN 100"]),
    ],
)
def test_text(project, probe, expression, words):
    text = project.run("probe", "f.glsl", expression, "--samples=100", "--domain=0..1").stdout
    assert [word for word in words if word not in " ".join(text.split())] == []


@pytest.mark.parametrize("scope", ["f.glsl", "a.frag"])
@pytest.mark.parametrize(
    ("expression", "column", "message"),
    [
        ("f(p) + nope", 8, "'nope' is not declared"),
        ("f(p) +", 7, "not complete"),
        ("f(p", 4, "')' is missing"),
        ("p) + (p", 2, "closes nothing"),
        ("mat2(p, p)", None, "of type mat2"),
    ],
)
def test_an_error_in_the_expression_points_at_it(
    project, probe, scope, expression, column, message
):
    project.write({"a.frag": fragment('#include "f.glsl"')})
    found = probe(scope, expression, status=1)["diagnostics"][0]
    assert (found["file"], found["source_line"]) == ("<expression>", expression)
    assert found["column"] == column
    assert message in found["message"]


def test_an_error_in_a_chunk_points_at_the_chunk(project, probe):
    project.write({"bad.glsl": "\nfloat g() { return nope; }"})
    (found,) = probe("bad.glsl", "g()", status=1)["diagnostics"]
    assert (found["file"], found["line"]) == ("bad.glsl", 2)
    assert "<" not in str(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["f.glsl"], "and then an expression"),
        (["f.glsl", "f.glsl"], "and then an expression"),
        ([".", "p"], "is a folder"),
        (["f.glsl", "p; } void g() { p"], "is not an expression"),
        (["f.glsl", "p.x, p.y"], "vec2(p.x, p.y)"),
        (["f.glsl", "p", "--expect=1..0"], "is not a range"),
        (["f.glsl", "p", "--domain=0.."], "both ends"),
    ],
)
def test_bad_usage(project, probe, arguments, message):
    assert message in project.run("probe", *arguments, status=2).stderr


@pytest.mark.parametrize("version", ["100", "110", "120", "130", "300 es", "330"])
def test_an_entry_of_any_version_without_a_default_precision(project, probe, version):
    precision = "highp " * (version in ("100", "300 es"))
    function = f"{precision}float f({precision}vec2 p) {{ return p.x + 1.0; }}"
    project.write({"a.frag": f"#version {version}\n{function}\nvoid main() {{}} // The end"})
    assert probe("a.frag", "f(p)")["components"][0]["mean"] == pytest.approx(1.5, abs=0.01)
