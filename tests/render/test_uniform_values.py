"""A user's value as numbers."""

import pytest

from glslpack.link.values import BadValueError
from glslpack.render.uniform_values import parse_numbers
from glslpack.semantics.builtins import builtin_type


@pytest.mark.parametrize(
    ("type", "length", "text", "expected"),
    [
        ("float", None, "- 1.5e1f", [-15]),
        ("float", None, "010", [10]),
        ("int", None, "010", [8]),
        ("int", None, "-0x10", [-16]),
        ("bvec2", None, "true, 0", [1, 0]),
        ("vec3", None, "2", [2, 2, 2]),
        ("vec3", None, "vec3(vec2(1), .5)", [1, 1, 0.5]),
        ("vec4", None, "#ff0000", [1, 0, 0, 1]),
        ("mat2", None, "mat2(3)", [3, 0, 0, 3]),
        ("vec2", 3, "[(1, 2), (3, 4)]", [1, 2, 3, 4]),
    ],
)
def test_values_become_components(type, length, text, expected):
    assert parse_numbers(text, builtin_type(type), length) == expected


@pytest.mark.parametrize(
    ("type", "text", "reason"),
    [
        ("vec3", "1, 2", "has 2 numbers"),
        ("int", "1.5", "whole number"),
        ("uint", "-1", "whole number"),
        ("float", "1e999", "too large"),
        ("float", "sin(1)", "not a list of numbers"),
        ("float", "", "not a number"),
        ("float", "(" * 99 + "1" + ")" * 99, "not a number"),
    ],
)
def test_a_value_that_does_not_fit_says_why(type, text, reason):
    with pytest.raises(BadValueError, match=reason):
        parse_numbers(text, builtin_type(type))
