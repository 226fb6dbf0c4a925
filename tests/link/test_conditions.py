"""Conditions that glslpack must leave to the driver, and those that it must not."""

import pytest

from support.pictures import grey
from support.project import fragment


def choosing(condition):
    top = f"#define BIG 0x7FFFFFFF\n#if {condition}\n#define L .2\n#else\n#define L .8\n#endif"
    return fragment(top, "L").replace("300 es", "330")


@pytest.mark.parametrize("flags", [("--shake",), ("--minify", "--freeze")])
@pytest.mark.parametrize(
    "condition",
    [
        "0xFFFFFFFF > 0",
        "BIG + 1 > 0",
        "1 << 31 > 0",
        "65536 * 65536",
        "(-1 >> 1) < 0",
        "~0 == 0xFFFFFFFF",
        "-BIG - 2 < 0",
    ],
)
def test_arithmetic_on_which_drivers_differ_is_left_to_them(project, condition, flags):
    source = choosing(condition)
    text = project.bundle({"main.frag": source}, *flags)
    assert "#if" in text
    assert grey(text) == grey(source)


@pytest.mark.parametrize("condition", ["BIG - 1 > 0", "-7 / 2 == -3", "0 && BIG + 1", "~0 < 0"])
def test_other_arithmetic_is_decided(project, condition):
    source = choosing(condition)
    text = project.bundle({"main.frag": source}, "--shake")
    assert "#if" not in text
    assert grey(text) == grey(source)


@pytest.mark.parametrize("flags", [(), ("--minify",), ("-U", "__cplusplus")])
def test_a_header_can_be_shared_with_other_languages(project, flags):
    header = """
        #pragma once
        #if defined(__cplusplus) || defined(__STDC__)
        #include <cstdint>
        #include "host/math.h"
        namespace shared { using uint = std::uint32_t; static_assert(1'000, "it's // fine");
        #endif
        const float L = 0.4;
        #ifdef __cplusplus
        }
        #endif
    """
    files = {"shared.h": header, "main.frag": fragment('#include "shared.h"', "L")}
    assert grey(project.bundle(files, "L=0.6", *flags)) == 0.6
