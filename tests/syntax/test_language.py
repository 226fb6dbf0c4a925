"""Macros, conditions, types and the grammar, on known cases."""

import pytest

from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolver import Resolver
from glslpack.syntax import tree
from glslpack.syntax.language import ES_300
from glslpack.syntax.outline import outline
from glslpack.syntax.parser import parse
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.printer import to_text
from glslpack.syntax.tokens import TOKEN, join_tokens
from glslpack.syntax.unit import preprocess


def compact(text):
    return join_tokens(TOKEN.findall(text))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define A A + B\n#define B A\nA;", "A+A;"),
        ("#define F(x) x * x\nF(1 + 2) F;", "1+2*1+2 F;"),
        ("#define F(a, b) b a\nF((1, 2), F(3, 4));", "4 3(1,2);"),
        ("#define F(x) G\n#define G(x) [x]\nF(1)(2);", "[2];"),
        ("#define F (x)\nF;", "(x);"),
        ("#define M -1\n-M;", "- -1;"),
        ("#define J(a, b) a##b\n#define X 1\nJ(X, Y) J(, X);", "XY 1;"),
        ("#define A 1\nA\n#undef A\nA;", "1 A;"),
        ("#define L __LINE__\n#define F(a, b) a b L\nF(__LINE__,\n__LINE__);", "3 4 4;"),
        ("#line 10\n__LINE__ __VERSION__;", "10 300;"),
        ("#if 1 + 2 * 3 == 7 && !defined A || 1 / 0\nyes;\n#else\nno;\n#endif", "yes;"),
        ("#if 0\n#if 1\nno;\n#endif\n#elif 010 == 0x8\nyes;\n#endif", "yes;"),
    ],
)
def test_preprocessing(source, expected):
    items = preprocess(outline(source + "\n"), ES_300, "frag").items
    assert compact("".join(item.declaration.text for item in items)) == expected


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("#ifdef A", None),
        ("#if defined(A) && 0", False),
        ("#if A || 1", True),
        ("#ifndef A\n#define A 1\n#endif\n#ifdef A", True),
        ("#ifndef A\n#define A 1\n#endif\n#if A == 1", None),
        ("#ifdef A\n#ifndef A", False),
        ("#undef A\n#ifdef A", False),
        ("#ifdef A\n#define B 1\n#else\n#define B 1\n#endif\n#if B", True),
    ],
)
def test_a_condition_is_true_false_or_open(source, verdict):
    preprocessor = Preprocessor(is_open=lambda name: True)
    for directive in outline(source + "\n"):
        preprocessor.feed(directive)
    assert preprocessor.conditionals[-1].verdicts == [verdict]


@pytest.mark.parametrize(
    ("expression", "type"),
    [
        ("mat2x3(1.0) * vec2(1.0)", "vec3"),
        ("vec3(1.0) * mat2x3(1.0)", "vec2"),
        ("s.list[1].xx", "ivec2"),
        ("s.list", "ivec3[4]"),
        ("f(1.0) + f(1).x", "float"),
        ("f(1)", "vec2"),
        ("lessThan(step(0.5, vec3(1.0)), vec3(1.0))", "bvec3"),
        ("texture(tex, vec2(0.0))", "uvec4"),
        ("float[](1.0, 2.0)", "float[2]"),
        ("unknown + 1.0", "None"),
    ],
)
def test_types(expression, type):
    nodes = parse(
        "const int N = 2; struct S { ivec3 list[N * 2]; } s; uniform usampler2D tex;"
        f"float f(float x); vec2 f(int x); void main() {{ {expression}; }}"
    )
    resolver = Resolver(library(Profile(ES_300, "frag")))
    for node in nodes:
        resolver.resolve(node)
    assert str(resolver.analysis.type_of(tree.find(nodes[-1], tree.Evaluate)[0].expression)) == type


@pytest.mark.parametrize(
    "source",
    [
        "layout(std430, binding = 1) restrict buffer Data { float values[]; } data[2];",
        "layout(local_size_x = 8) in; invariant gl_Position; precise out vec4 a;",
        "subroutine vec4 Shade(float x); subroutine(Shade) vec4 red(float x) { return vec4(x); }",
        "const double a[2][1] = { { 1.0lf }, { 2.0LF } }; float[2] f(float[2], in int sample);",
        "struct { int a, b[2]; } s; void f() { while (bool go = s.a < 2) do s.a++; while (true); }",
    ],
)
def test_desktop_grammar(source):
    assert to_text(*parse(source)) == compact(source)
