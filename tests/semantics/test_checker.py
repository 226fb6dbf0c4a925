# ruff: noqa: E501
"""What the checker says, where it says it, and how it recovers.

Its verdicts are compared with Chromium's in tests/validate.
"""

import random

import pytest

from glslpack.semantics.checks import walk
from glslpack.semantics.checks.shader import check
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.outline import outline
from glslpack.syntax.tokens import TOKEN
from glslpack.syntax.unit import preprocess

HEAD = "precision highp float; uniform float u; uniform int n;\n"


def faults(source, version=ES_300, stage="frag", target="webgl2"):
    return check(
        ResolvedUnit(preprocess(outline(source.replace("¶", "\n")), version, stage), target)
    )


def shader(case):
    """The shader of `[GLOBALS @] BODY OF MAIN`."""
    top, body = ["", *case.split("@")][-2:]
    return f"{HEAD}{top.strip()}\nvoid main() {{\n  {body.strip().replace('¶', '¶  ')}\n}}\n"


def table(text):
    return [tuple(map(str.strip, row.split(" | "))) for row in text.strip().splitlines()]


ERRORS = table("""
vec3 v = vec3(1) * vec2(1); | * | type-mismatch | cannot multiply vec3 by vec2
vec2 v = mat3(1) * vec2(1); | * | type-mismatch | cannot multiply mat3 by vec2
float x = 1.; x *= vec2(1); | x *= vec2(1) | type-mismatch | '*=' gives vec2, and cannot store it in float
vec3 v = vec4(1); | vec4(1) | type-mismatch | cannot convert vec4 to vec3
vec2 v; float x = v.z; | z | type-mismatch | a vec2 has no component 'z'
vec4 v = vec4(1., 2.); | vec4 | type-mismatch | vec4() takes 4 components, and is given 2
vec2 v = vec2(1., 2., 3.); | 3. | type-mismatch | vec2() takes 2 components, and is given 3
if (n) discard; | n | type-mismatch | a condition must be a bool, and this is an int
float f() { return true; } @ | true | type-mismatch | 'f' returns float, and this is a bool
float x = sin(1., 2.); | sin | no-overload | no overload of 'sin' takes (float, float)
float x = nothing * 2. + nothing; | nothing | undeclared | 'nothing' is not declared
gl_Position = vec4(1); | gl_Position | undeclared | 'gl_Position' exists only in vertex shaders
u = 1.; | u | compiler | cannot assign to 'u', which is a uniform
const float c = 2. * u; | u | not-constant | the constant 'c' needs a constant value, and 'u' is not one
float a[int(length(vec2(3, 4)))]; a[5] = 1.; | 5 | compiler | the index 5 is out of range for a float[5]
const ivec2 k[] = ivec2[](ivec2(1, 2)); switch (n) { case 2: case k[0].y: break; } | case k[0].y: | switch | this switch already has the label 2
uniform sampler3D t, s; uniform sampler3D r; @ | sampler3D | no-precision | no precision is set for sampler3D
highp uniform float k; @ | uniform | qualifier | 'uniform' must come before 'highp'
in ivec2 k; @ | k | qualifier | 'k' holds integers, which cannot be interpolated
layout(binding = 0) uniform sampler2D t; @ | binding | layout | this declaration cannot have the layout 'binding'
float sample = 1.; sample += 2.; | sample | reserved-word | 'sample' is a reserved word, and cannot be a name
float out = 1.; out += 2.; float x = out; | out | reserved-word | 'out' is a keyword, and cannot be a name
float x = vec3(1); x.xy = x.yz; | vec3(1) | type-mismatch | cannot convert vec3 to float
out in vec4 c; @ c = vec4(1); | in | qualifier | a declaration cannot be both 'out' and 'in'
flot x = 1.; x = 2.; | flot | undeclared | 'flot' is not declared
float x = ;¶x = 2.; | ; | syntax | expected an expression before ';'
float x = (1. + 2.;¶x = 2.; | ; | syntax | expected ')' before ';'
float x = 1. + 2.);¶x = 2.; | ) | syntax | unexpected ')'
float float x = 1.;¶x = 2.; | float | syntax | 'float' stands twice
float x = (float) n;¶x = 2.; | (float) | syntax | GLSL has no casts
float x = (float)(n); | (float) | syntax | GLSL has no casts
float x = 2u3;¶x = 2.; | 2u3 | syntax | '2u3' is not a number
float x = 1. −2.;¶x = 2.; | − | syntax | the character '−' cannot stand in GLSL code
vec3 v;¶v.¶int k; k++; | . | syntax | expected a name after '.'
for (int i = 0 i < 3 i++) { if (i > 1) break; } | i | syntax | unexpected 'i'
if true { } else { } | true | syntax | unexpected 'true'
float f(float a float b) { return a + b; } @ f(1., 2.); | float | syntax | expected ',' before 'float'
f(float a) { return a; } @ f(1.); | ( | syntax | expected a name before '('
#define F(a, b) a¶float x = F(1.); @ x = F(1., 2.); | F | preprocessor | macro 'F' takes 2 arguments, not 1
""")


@pytest.mark.parametrize(("case", "text", "code", "message"), ERRORS)
def test_one_slip_gives_one_error_and_hides_no_other(case, text, code, message):
    found = faults(shader(f"{case}¶int last = true;") + "bool later = 2.;")
    assert [(each.at.text, each.code, each.message) for each in found] == [
        (text, code, message),
        ("true", "type-mismatch", "cannot convert bool to int"),
        ("2.", "type-mismatch", "cannot convert float to bool"),
    ]


@pytest.mark.parametrize(
    ("body", "line", "message"),
    table("""
        float f(float a)¶  float b = a;¶  if (a > b) {¶    b = a;¶  }¶  return b;¶} @ f(u); | 8 | this '}' has no '{' to close
        if (u > 0.) {¶  discard;¶float x; | 4 | this '{' is never closed
        if (u > 0.) {¶  if (u > 1.) {¶    discard;¶} | 5 | this '{' is never closed
        if (u > 0.)¶  discard;¶} else {¶  discard;¶}¶float x = u; | 6 | this '}' has no '{' to close
    """),
)
def test_indentation_tells_which_brace_is_alone(body, line, message):
    first, second = faults(shader(body) + "void later() {\n  bool b = 2.;\n}\n")
    assert (first.at.line, first.message) == (int(line), message)
    assert second.at.text == "2."


@pytest.mark.parametrize(
    ("broken", "mended"),
    table("""
        float x = -1; | float x = -1.0;
        float x = 2 * u; | float x = 2.0 * u;
        float x = clamp(u, 0, 1); | float x = clamp(u, 0.0, 1.0);
        uint k = 3; | uint k = 3u;
        float x = u > 0. ? 1 : u; | float x = u > 0. ? 1.0 : u;
        float x = u¶x = 2.; | float x = u;¶x = 2.;
        int k; k++¶k = 2; | int k; k++;¶k = 2;
        struct S { float a; }¶S s; @ | struct S { float a; };¶S s; @
        varying vec2 v; @ | in vec2 v; @
        void f() {}; @ | void f() {} @
    """),
)
def test_a_fix_mends_the_shader(broken, mended):
    source = shader(broken).replace("¶", "\n")
    (fault,) = faults(source)
    text, (start, end) = fault.at.item.declaration.text, fault.edit.extent
    line, column = fault.at.item.position(start)
    offset = sum(map(len, source.splitlines(keepends=True)[: line - 1])) + column - 1
    assert source[offset : offset + end - start] == text[start:end]
    result = source[:offset] + fault.edit.text + source[offset + end - start :]
    assert (result, faults(result)) == (shader(mended).replace("¶", "\n"), [])


@pytest.mark.parametrize("case", ["float x = 010;", "float x = n;", "int k = 1.;"])
def test_no_fix_where_the_meaning_is_in_doubt(case):
    assert [each.edit for each in faults(shader(case))] == [None]


@pytest.mark.parametrize(
    ("lines", "line", "text", "message"),
    table("""
        #if FAST && 1¶float a;¶#else¶float a;¶#endif | 1 | FAST | 'FAST' is not a defined macro
        #if 1 / 0¶#endif | 1 | / | '1 / 0' divides by zero
        #ifdef A¶#if 1¶#endif | 1 | #ifdef | this #if is never closed
        #if 1¶#else¶#else¶#endif | 3 | #else | #else cannot follow #else
        #define A 1¶#define A 2 | 2 | A | the macro 'A' is already defined, with another value
        #define J(a) a##b¶int J(x); | 1 | J | WebGL's preprocessor has no '##'
        #error too old | 1 | #error | #error too old
        #import x | 1 | #import | '#import' is not a directive
        /* open | 1 | /* | this comment is never closed
    """),
)
def test_preprocessor_errors(lines, line, text, message):
    (fault,) = faults(lines.replace("float", "int"))
    written = lines.split("¶")[fault.at.line - 1][slice(*fault.at.extent)]
    assert (fault.at.line, written, fault.message) == (int(line), text, message)


def test_a_clash_names_the_earlier_declaration_and_a_call_its_candidates():
    clash, call = faults(shader("float f(vec2 a);¶float f(int a);¶vec2 u; @ f(true);"))
    ((label, earlier),) = clash.related
    assert (clash.at.line, label, earlier.line, earlier.text) == (4, "first defined", 1, "u")
    assert [(text, at.line) for text, at in call.candidates] == [("f(vec2)", 2), ("f(int)", 3)]


def test_an_extension_counts_from_its_line_on():
    name = "GL_OES_standard_derivatives"
    use = HEAD + "void main() { fwidth(u); }"
    assert faults(f"#extension {name} : enable¶{use}", ES_100, target="webgl1") == []
    (fault,) = faults(f"{use}¶#extension {name} : enable", ES_100, target="webgl1")
    assert fault.message == f"'fwidth' needs the extension {name}"


def test_a_shared_chunk_is_judged_once():
    chunk = "struct R { float t; }; const int N = 3; float f(R r); float g(R r) { return f(r); }"
    faults(f"{HEAD}{chunk} float f(R r) {{ return 1.; }} void main() {{ g(R(1.)); }}")
    before = walk.check_item.cache_info().misses
    other = f"{HEAD}int other;\n{chunk} float f(R r) {{ return 2.; }} void main() {{ g(R(2.)); }}"
    assert faults(other) == []
    # The two new lines' declarations, and the first of the chunk, which now starts a line.
    assert walk.check_item.cache_info().misses - before <= 3


def test_a_shared_declaration_is_judged_by_what_it_refers_to():
    user = " float f() { return k; }"
    assert faults(f"{HEAD}float k;{user}") == []
    assert [each.code for each in faults(f"{HEAD}int k;{user}")] == ["type-mismatch"]


def test_code_that_nests_too_deep_is_one_error():
    found = faults(shader(f"float f() {{ return {'-(' * 5000}u{')' * 5000}; }} @ f(); 1 + 1.;"))
    assert [each.code for each in found] == ["webgl-limit", "type-mismatch"]
    assert found[0].message == "WebGL allows code to nest at most 256 deep"


def test_scrambled_code_never_breaks_the_checker():
    rng = random.Random(13)
    sound = [TOKEN.findall(shader(case).replace("¶", " ")) for case, *_ in ERRORS]
    words = [word for tokens in sound for word in tokens if word != "#"]
    for _ in range(500):
        tokens = list(rng.choice(sound[:-1]))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        for fault in faults(" ".join(tokens), rng.choice([ES_100, ES_300])):
            assert fault.at.text.strip(), fault
