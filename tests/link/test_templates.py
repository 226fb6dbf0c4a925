"""A chunk without a guard is pasted again if other macros make it declare something else."""

import pytest

from support.pictures import grey
from support.project import fragment

HALVE = "T halve(T value) { return value / T(2); }\n"
# With the float overload alone, the second term is 0.35.
BOTH = "halve(0.2) + halve(7) / 10.0"


def each(*values, macro="T", chunk="a"):
    return "".join(
        f'#define {macro} {v}\n#include "{chunk}.glsl"\n#undef {macro}\n' for v in values
    )


def desktop(top, value):
    return fragment(top, value).replace("300 es", "400")


# The chunks a and b; the top of the entry; its value; and its grey without and with X defined.
CASES = {
    "an overload": ([HALVE], each("float", "int"), BOTH, (0.4, 0.4)),
    "each instance once": ([HALVE], each("float", "int", "float", "int"), BOTH, (0.4, 0.4)),
    "through another macro": (
        ["#define T U\n" + HALVE],
        each("float", "int", macro="U"),
        BOTH,
        (0.4, 0.4),
    ),
    "through another chunk": (
        [HALVE, '#include "a.glsl"\n'],
        each("float") + each("float", "int", chunk="b"),
        BOTH,
        (0.4, 0.4),
    ),
    "beside a guarded part": (
        [f"#ifndef ONE\n#define ONE\nfloat one() {{ return 1.0; }}\n#endif\n{HALVE}"],
        each("float", "int"),
        BOTH,
        (0.4, 0.4),
    ),
    "after its guard is undefined": (
        [f"#ifndef ONCE\n#define ONCE\n{HALVE}#endif\n"],
        each("float") + "#undef ONCE\n" + each("int"),
        BOTH,
        (0.4, 0.4),
    ),
    "first under an open condition": (
        [HALVE],
        f"#ifdef X\n{each('int')}#endif\n{each('float')}",
        BOTH,
        (0.45, 0.4),
    ),
    "an instance under an open condition, and then again": (
        [HALVE],
        f"{each('float')}#ifdef X\n{each('int')}#endif\n{each('float', 'int')}",
        BOTH,
        (0.4, 0.4),
    ),
    "prototypes": (
        [HALVE, "T halve(T);\n"],
        f"{each('float', 'int', chunk='b')}float f() {{ return {BOTH}; }}\n{each('float', 'int')}",
        "f()",
        (0.4, 0.4),
    ),
    "a second pass": (
        ["#ifdef T\nfloat f() { return T; }\n#endif\n"],
        f'#include "a"\n{each(0.2)}',
        "f()",
        (0.2, 0.2),
    ),
    "not if a branch has pasted the same": (
        ["float f() { return T; }\n"],
        f"#ifdef X\n{each(0.4)}#endif\n{each(0.2)}",
        "f()",
        (0.2, 0.4),
    ),
    "another name": (["const float T = 0.2;\n"], each("j", "k"), "j + k", (0.4, 0.4)),
    "macros alone": (
        [HALVE, "#undef T\n"],
        "".join(f'#define T {t}\n#include "a"\n#include "b"\n' for t in ("float", "int", "vec2")),
        BOTH,
        (0.4, 0.4),
    ),
    "not if only a body changes": (
        ["float f() { return T; }\n"],
        each(0.2, 0.4),
        "f()",
        (0.2, 0.2),
    ),
    "not if only a precision changes": (
        ["float f(T float x) { return x; }\n"],
        each("highp", "lowp"),
        "f(0.2)",
        (0.2, 0.2),
    ),
    "not if it would repeat a function to add one": (
        ["float f() { return 0.2; }\n#if T\nvoid g() {}\n#endif\n"],
        each(0, 1),
        "f()",
        (0.2, 0.2),
    ),
    "not if it would redefine a macro": (
        ["#define T 0.2\n"],
        '#include "a"\n#undef T\n#define T 0.4\n#include "a"',
        "T",
        (0.4, 0.4),
    ),
    "a body after a guarded prototype": (
        ["#ifndef H\n#define H\nfloat f();\n#endif\n#ifdef T\nfloat f() { return T; }\n#endif\n"],
        f'#include "a"\n{each(0.2)}',
        "f()",
        (0.2, 0.2),
    ),
    "a list in an initialiser": (
        ["T(j, 0.1) T(k, 0.3)\n"],
        '#define T(n, v) const float n = v;\n#include "a"\n#undef T\n#define T(n, v) + n\n'
        'const float sum = 0.0\n#include "a"\n;',
        "sum",
        (0.4, 0.4),
    ),
    "after it has set a macro for itself": (
        ["#ifdef AGAIN\nfloat f() { return 0.2; }\n#else\n#define AGAIN\n#endif\n"],
        '#undef AGAIN\n#include "a"\n#include "a"',
        "f()",
        (0.2, 0.2),
    ),
    "not with #pragma once": (["#pragma once\n" + HALVE], each("float", "int"), BOTH, (0.45, 0.45)),
}


@pytest.mark.parametrize("name", CASES)
def test_a_chunk_is_pasted_again(project, name):
    chunks, top, value, expected = CASES[name]
    files = {f"{letter}.glsl": text for letter, text in zip("ab", chunks, strict=False)}
    text = project.bundle(files | {"main.frag": desktop(top, value)})
    assert (grey(text), grey(text, X=1)) == pytest.approx(expected, abs=0.011)


def test_an_overload_that_cannot_be_pasted_again_is_an_error(project):
    chunk = "float one() { return 1.0; }\n" + HALVE
    project.write({"a.glsl": chunk, "main.frag": desktop(each("float", "int"), BOTH)})
    error, *_ = project.diagnostics("check", "main.frag")
    assert (error["file"], error["line"]) == ("a.glsl", 1)
    assert any("pasted twice" in note for note in error["notes"])
