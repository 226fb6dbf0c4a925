"""Which control a constant gets."""

import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from glslpack.web.controls import constant_control
from glslpack.web.tunables import tunable_constants
from support.project import fragment


@pytest.fixture
def controls(project):
    def of(top):
        project.write({"a.frag": fragment(top)})
        [shader], _ = Session(Settings(validate=False)).compile()
        return {name: constant_control(each) for name, each in tunable_constants(shader).items()}

    return of


@pytest.mark.parametrize(
    ("line", "low", "high", "step"),
    [
        ("const float X = 0.5;", 0, 1, 0.01),
        ("const float X = 2.0;", 0, 5, 0.01),
        ("const float X = -0.02;", -0.05, 0.05, 0.001),
        ("const float X = 3e4;", 0, 100_000, 1000),
        ("const int X = 5;", 1, 10, 1),
        ("#define X 64", 1, 128, 1),
        ("const int X = 5; // Octaves, 1..8", 1, 8, 1),
        ("const float X = 0.5; // In [-2, 2]", -2, 2, 0.01),
        ("const float X = 9.0; // Maps 0..1 to pixels", 0, 20, 0.1),
        ("const float SEED = 0.0;", 0, 999, 1),
        ("const vec2 X = vec2(0.0);", -1, 1, 0.01),
    ],
)
def test_slider_ranges(controls, line, low, high, step):
    [control] = controls(line).values()
    assert (control["min"], control["max"], control["step"]) == (low, high, step)


@pytest.mark.parametrize(
    ("line", "widget"),
    [
        ("const vec3 SKY = vec3(0.1, 0.2, 0.9);", "color"),
        ("const vec4 tintColor = vec4(1);", "color"),
        ("const vec3 LIGHT_DIR = vec3(0.0, 1.0, 0.0);", "slider"),
        ("const vec3 SUN_COLOR = vec3(4.0, 3.0, 2.0);", "slider"),
        ("const bool X = true;", "toggle"),
        ("const float X = 1.0 / 3.0;", "expression"),
        ("const float X = 1e39;", "expression"),
        ("const uint X = 0x9e3779b9u;", "expression"),
        ("const mat2 X = mat2(1.0);", "expression"),
        ("const vec4 X = vec4(vec2(2.0), -3.0, 4.0);", "slider"),
        ("#define X smoothstep", "expression"),
    ],
)
def test_widgets(controls, line, widget):
    [control] = controls(line).values()
    assert control["widget"] == widget


def test_macros_that_are_only_tested_are_toggles(controls):
    found = controls("""
        #define FOG // Fog
        #define RAIN 1
        #define LEVEL 2
        #ifndef GUARD
        #define GUARD
        #endif
        #if defined(FOG) && defined SNOW && defined(RAIN) && defined(LEVEL) && LEVEL > 1
        #endif
        #ifdef GL_ES
        #endif
    """)
    assert {name: (each["widget"], each["value"]) for name, each in found.items()} == {
        "FOG": ("toggle", [1]),
        "RAIN": ("toggle", [1]),
        "SNOW": ("toggle", [0]),
        "LEVEL": ("slider", [2]),
    }
    assert found["FOG"]["comment"] == "Fog"


@pytest.mark.parametrize(
    ("comment", "label"), [("0..200", ""), ("([0, 2e2])", ""), ("Seed, 0..200", "Seed, 0..200")]
)
def test_a_range_alone_is_no_label(controls, comment, label):
    [control] = controls(f"const float X = 1.0; // {comment}").values()
    assert (control["comment"], control["max"]) == (label, 200)
