"""Beyond WebGL: desktop GLSL's conversions and built-ins, and Vulkan's types."""

import gc
import weakref

import pytest

from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.language import parse_version
from glslpack.syntax.memos import forget_code
from glslpack.syntax.outline import outline
from glslpack.syntax.unit import preprocess
from support.compiling import compile_all, optimized


def resolve(top, expression, version="460", stage="frag", target=""):
    """The last statement's expression, and its analysis."""
    unit = preprocess(
        outline(f"{top} void main() {{ {expression}; }}"), parse_version(version), stage
    )
    main = ResolvedUnit(unit, target).whole(unit.items[-1])
    return tree.find(main.nodes[0], tree.Evaluate)[-1].expression, main.analysis


@pytest.mark.parametrize(
    ("version", "parameters", "arguments", "chosen"),
    [
        ("460", ["float a", "double a"], "1", ["float"]),
        ("460", ["double a", "vec2 a"], "1.", ["double"]),
        ("460", ["float a, int b", "float a, float b"], "1, 2", ["float, int"]),
        ("460", ["float a, int b", "int a, float b"], "1, 2", ["float, int", "int, float"]),
        ("460", ["out int a", "out double a"], "x", ["int"]),
        ("460", ["int a", "bool a"], "1.", []),
        ("120", ["vec2 a", "vec3 a"], "ivec3(1)", ["vec3"]),
        ("300 es", ["float a"], "1", []),
    ],
)
def test_the_overloads_that_a_call_reaches(version, parameters, arguments, chosen):
    top = "float x;" + "".join(f"void f({listed}) {{}}" for listed in parameters)
    call, analysis = resolve(top, f"f({arguments})", version)
    assert [", ".join(map(str, f.signature[1:])) for f in analysis.targets_of(call)] == chosen


@pytest.mark.parametrize(
    ("version", "stage", "expression", "type"),
    [
        ("460", "frag", "pow(2, 3)", "float"),
        ("460", "frag", "max(1u, 2)", "uint"),
        ("460", "frag", "mix(dvec2(1), vec2(1), 1)", "dvec2"),
        ("330", "geom", "gl_in[0].gl_Position", "vec4"),
        ("120", "vert", "gl_LightSource[0].diffuse", "vec4"),
        ("320 es", "comp", "bitCount(gl_GlobalInvocationID)", "ivec3"),
        # With an extension, the result would be an int, and a uint.
        ("120", "frag", "abs(1)", "None"),
        ("330", "frag", "max(1u, 2)", "None"),
    ],
)
def test_the_types_of_built_ins(version, stage, expression, type):
    node, analysis = resolve("", expression, version, stage)
    assert str(analysis.type_of(node)) == type


def test_a_buffer_reference_is_a_type_that_may_hold_itself():
    top = """layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; vec3 value; };
        layout(push_constant) uniform Push { Node first; };"""
    node, analysis = resolve(top, "first.next.next.value", target="vulkan1.2")
    assert str(analysis.type_of(node)) == "vec3"


def test_a_buffer_reference_has_its_members_where_it_was_declared_ahead():
    top = """layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer List { Node head; };
        layout(buffer_reference) buffer Node { List owner; vec3 value; };
        uniform layout(push_constant) Push { List list; };"""
    node, analysis = resolve(top, "list.head.owner.head.value", target="vulkan1.2")
    assert str(analysis.type_of(node)) == "vec3"


def test_sampler_is_a_type_only_in_vulkan():
    top = "uniform texture2D image; uniform sampler how;"
    node, analysis = resolve(top, "texture(sampler2D(image, how), vec2(0))", target="vulkan1.0")
    assert str(analysis.type_of(node)) == "vec4"
    node, analysis = resolve("uniform sampler2D sampler;", "texture2D(sampler, vec2(0))", "100")
    assert str(analysis.type_of(node)) == "vec4"


def test_minifying_keeps_the_members_of_a_built_in_struct():
    top = "#version 120\nstruct Own { vec4 diffuse; float far; }; uniform float u;"
    body = "Own a = Own(gl_LightSource[0].diffuse, gl_DepthRange.far);"
    body += "gl_FragColor = a.diffuse * a.far;"
    text = optimized(f"{top} void main() {{ {body} }}", minify=True)
    assert "gl_LightSource[0].diffuse" in text and "gl_DepthRange.far" in text


def test_forgetting_code_leaves_none_of_it():
    source = "#define K 2.\nprecision highp float;\nvoid main() { gl_FragColor = vec4(K) * nope; }"
    (shader,) = compile_all([source])
    assert shader.diagnostics
    kept = [weakref.ref(part.piece) for part in shader.linked.parts]
    del shader
    forget_code()
    gc.collect()
    assert [piece() for piece in kept] == [None] * len(kept)
