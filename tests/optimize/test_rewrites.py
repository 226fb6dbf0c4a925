"""What minifying makes of small pieces of code, and what it must leave alone."""

import re
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glslpack.optimize.rewrites.literals import shortest
from glslpack.semantics.builtins import is_reserved
from glslpack.syntax.tokens import NAME
from support.compiling import optimized
from support.needs import REPOSITORY

HEAD = (
    "#version 300 es\nprecision highp float;"
    "uniform float a,b;uniform vec2 v,w;uniform bool c;uniform sampler2D tex;out vec4 o;"
)
DOCUMENTED = re.findall(
    r"^\| `(\w+)` \| `(.*)` \| `(.*)` \|$",
    (REPOSITORY / "docs" / "optimizing.md").read_text("utf-8"),
    re.MULTILINE,
)


def whole(code):
    return HEAD + (code if "main" in code else "void main(){" + code + "}")


def canonical(text):
    """With the names that minifying chooses numbered in order of appearance."""
    numbers = {}

    def number(match):
        name = match[0]
        is_fixed = name in NAME.findall(HEAD) or is_reserved(name) or name == "main"
        is_member = text[match.start() - 1] == "."
        return name if is_fixed or is_member else f"n{numbers.setdefault(name, len(numbers))}"

    return NAME.sub(number, text).removeprefix(HEAD)


def minified(code):
    return canonical(optimized(whole(code), minify=True))


@pytest.mark.parametrize(("module", "before", "after"), DOCUMENTED)
def test_the_documented_example(module, before, after):
    assert minified(before) == canonical(whole(after))


def test_every_rewrite_is_documented():
    modules = {path.stem for path in (REPOSITORY / "glslpack/optimize/rewrites").glob("[a-z]*.py")}
    assert {module for module, _, _ in DOCUMENTED} == modules


@pytest.mark.parametrize(
    "code",
    [
        "o.x=a+(b+v.x);",
        "o.x=a*(b*v.x)/3.;",
        "o.x=a*.1*3.;",
        "o.x=.1+.2;",
        # The variable's precision is lower than the value's, or higher than the next operation's.
        "mediump float x=a*b;o.x=x*a;",
        "vec4 x=texture(tex,v);o=x*x.x;",
        "vec4 x=texture(tex,v);o=x*3.;",
        "float x=.3;o=texture(tex,v)*x;",
        "float x=dFdx(a);if(c)o.x=x;",
        "vec4 x=texture(tex,v);if(c)discard;o=x;",
        "float x=sin(a);for(int i=0;i<4;i++)o.x+=x;",
        # A browser would fold this to zero.
        "float x=.5;o.x=smoothstep(1.,0.,x);",
    ],
)
def test_code_that_must_stay(code):
    assert minified(code) == canonical(whole(code))


def test_a_look_up_is_not_shared_out_of_its_branches():
    sample = "textureSize(tex,0).x>2?sin(v.x*b+w.y*a):"
    assert minified(f"float x=cos(a);o.x=x*x;o.y={sample}x;o.z={sample}b;").count("sin(") == 2


def test_statements_beside_an_open_macro_are_rewritten():
    code = """float part = 0.5 * a; float wave = sin(part);
        #ifdef K
        float scaled = (K) * b;
        if (c) { o.xy = vec2(scaled, 0.0); }
        #endif
        o.z = wave * wave;"""
    short = "float s=sin(.5*a),t;\n#ifdef K\nt=(K)*b;if(c)o.xy=vec2(t,0);\n#endif\no.z=s*s;"
    assert minified(code) == canonical(whole(short))


def test_a_shared_chunk_is_spelt_alike_in_each_bundle():
    chunk = "float wave(float x, float y) { x = sin(x) * cos(y); return x * x + y; }"
    mains = ["o.x = wave(a, b) + wave(b, a);", "o.x = fract(wave(b, tan(a))) * wave(atan(a), a);"]
    texts = [optimized(whole(f"{chunk} void main() {{ {main} }}"), minify=True) for main in mains]
    first, second = (text.partition("void main")[0] for text in texts)
    assert "return" in first
    assert first == second


def test_a_constant_keeps_an_operation_at_high_precision():
    source = """#version 300 es
        precision mediump float;
        uniform float seed;
        out vec4 color;
        const highp float BIG = 43758.5;
        void main() { color = vec4(fract(seed * BIG)); }"""
    assert re.search(r"highp float \w=43758\.5;", optimized(source, minify=True))


def test_a_function_does_not_move_past_a_change_of_precision():
    code = """float precise_(float x) { float y = sin(x); return y * y; }
        precision mediump float;
        void main() { o.x = precise_(a); }"""
    assert "return" in minified(code)


def test_variables_that_webgl_sets_to_zero_are_not_shared():
    code = "float x=sin(a);o.x=x*x;for(int i=0;i<2;i++){float y;y+=b;o.y+=y;}"
    assert re.search(r"\{float \w+;", minified(code))


def test_a_long_macro_is_kept_and_a_short_one_expanded():
    body = "(sin(x * 12.9898) * cos(x * 78.233) + tan(x * 37.719) / exp(x * 4.1414))"
    uses = " + ".join(f"LONG(a + {number}.0)" for number in range(8))
    text = optimized(
        whole(f"\n#define LONG(x) {body}\n#define SHORT 2.0\nvoid main() {{ o.x = {uses}; }}"),
        minify=True,
        freeze=True,
    )
    assert (text.count("#define"), text.count("12.9898")) == (1, 1)
    assert minified("\n#define SHORT 2.0\nvoid main() { o.x = a * SHORT; }").endswith("o.x=a*2.;}")


def test_a_long_number_that_occurs_often_gets_a_macro():
    uses = " + ".join(f"sin(a * 3.14159265 + {number}.0)" for number in range(6))
    assert optimized(whole(f"o.x = {uses};"), minify=True).count("3.1415927") == 1


def test_long_chains_stay_within_what_a_browser_accepts(browser):
    steps = "".join(f"float x{i + 1} = sin(x{i}) + b;" for i in range(400))
    calls = "".join(f"float f{i + 1}(float x) {{ return cos(f{i}(x)); }}" for i in range(200))
    main = f"void main() {{ float x0 = f200(a); {steps} o.x = x400; }}"
    code = f"float f0(float x) {{ return x; }} {calls} {main}"
    assert browser.compile_errors([optimized(whole(code), minify=True)]) == [None]


@given(st.floats(min_value=2.0**-120, max_value=2.0**120))
def test_a_shortened_number_has_the_same_32_bits(value):
    text = shortest(f"{value:.17e}")
    assert struct.pack("f", float(text)) == struct.pack("f", value)
    assert len(text) <= len("123456789e-45")
    assert not text.isdigit()


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("3.402823466e+38f", "3402823466e29"),
        ("3.40282346638528e38", "3402823466e29"),
        ("3.40282347e+38", "3.40282347e+38"),
        ("1.175494351e-38", "11754944e-45"),
    ],
)
def test_the_limits_of_float_stay_in_range(text, short):
    assert shortest(text) == short
