"""Matching by location, and what `inspect` and the manifest say."""

import json

import pytest

from support.project import NO_LINTS
from support.vulkan import COLOR, MESH, PUSH, shader

BLOCK = "Data { vec2 uv; mat3 turn; float last; }"
# What the vertex shader writes, what the fragment shader reads as `v`, and the error.
PAIRS = [
    ("(location = 1) out vec3 other", "(location = 1) in vec3 v", None),
    ("(location = 1) out vec4 other", "(location = 1) in vec2 v", None),
    ("(location = 1) out vec2 other[2]", "(location = BASE + 1) in vec2 v", None),
    (f"(location = 0) out {BLOCK} data", "(location = 4) in float v", None),
    ("(location = 0) out vec4 both", "(location = 0, component = 2) in vec2 v", None),
    ("(location = 0) out vec3 v", "(location = 1) in vec3 v", "'v' is read from location 1, where"),
    ("(location = 0) out vec2 a", "(location = 0) in vec3 v", "is vec3 here, but vec2 ('a')"),
    ("(location = 0) out int a", "(location = 0) in float v", "is float here, but int ('a')"),
    ("(location = 0) out vec2 a", f"(location = 0) in {BLOCK} v", "'turn' is read from location 1"),
]


def test_stages_are_matched_by_location(project):
    for index, (output, input, _) in enumerate(PAIRS):
        unread = "const int BASE = 1;\nlayout(location = 9) in vec2 unread;\n"
        project.write(
            {
                f"{index}.vert": shader(f"{PUSH}layout{output};\n"),
                f"{index}.frag": shader(f"{unread}layout{input};\n", "v;"),
            }
        )
    found = {each["file"]: each["message"] for each in project.diagnostics("check", *NO_LINTS)}
    expected = {f"{index}.frag": error for index, (_, _, error) in enumerate(PAIRS) if error}
    assert found.keys() == expected.keys()
    assert [found[name] for name, error in expected.items() if error not in found[name]] == []


def test_blocks_of_one_name_may_differ(project):
    project.write(
        {
            "a.vert": shader("layout(set = 0, binding = 0) uniform U { mat4 view; } u;\n"),
            "a.frag": shader("layout(set = 0, binding = 1) uniform U { float time; } u;\n"),
        }
    )
    assert project.diagnostics("check", *NO_LINTS, status=0) == []


@pytest.mark.parametrize(("type", "status"), [("vec3", 0), ("vec2", 1)])
def test_a_mesh_shader_feeds_the_fragment_shader(project, type, status):
    output = f"layout(location = 0) perprimitiveEXT out {type} tints[];\n"
    input = "layout(location = 0) perprimitiveEXT in vec3 tint;\n"
    sizes = "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
    project.write(
        {
            "a.mesh": shader(MESH + sizes + output),
            "a.frag": shader(MESH + input + COLOR, "color.rgb = tint;"),
        }
    )
    assert [each["code"] for each in project.diagnostics("check", *NO_LINTS, status=status)] == [
        "link"
    ] * status


def test_a_stage_of_another_name_may_stand_between(project):
    input = "layout(location = 2) in vec3 light;\n"
    geometry = "layout(points) in;\nlayout(points, max_vertices = 1) out;\n"
    project.write(
        {
            "a.vert": shader(PUSH),
            "a.frag": shader(input + COLOR, "color.rgb = light;"),
            "lit.geom": shader(geometry + "layout(location = 2) out vec3 outLight;\n"),
        }
    )
    assert [each["code"] for each in project.diagnostics("check", *NO_LINTS, status=0)] == [
        "guessed-link"
    ]


COMPUTE = """\
#extension GL_EXT_buffer_reference : require
const uint OUTPUT = 3;
layout(local_size_x_id = 7, local_size_y = 2 * 4) in;
layout(constant_id = 2) const int COUNT = 4;
layout(buffer_reference) buffer Pointer { float value; };
layout(binding = 1) uniform texture2D images[2];
layout(set = 2, binding = OUTPUT + 1) buffer Sums { float sums[COUNT]; };
#if VULKAN >= 100
layout(push_constant) uniform Push { layout(offset = 8) Pointer first; } push;
#endif
"""


def test_reflection(project):
    project.write({"a.comp": shader(COMPUTE)})
    project.run("build", "--emit", "manifest", "COUNT=9")
    record = json.loads(project.read("dist/manifest.json"))["bundles"]["a.comp"]
    sums = {"name": "sums", "type": "float", "sizes": [None]}
    sums |= {"offset": 0, "size": 0, "array_stride": 4}
    first = {"name": "first", "type": "Pointer", "offset": 8, "size": 8}
    empty, full = ({"size": size, "packing": "std430"} for size in (0, 16))
    assert record["target"] == "vulkan1.0"
    assert record["interface"] == {
        "uniforms": [{"name": "images", "type": "texture2D", "sizes": [2], "set": 0, "binding": 1}],
        "blocks": [
            {"name": "", "type": "Sums", "members": [sums], "set": 2, "binding": 4, **empty}
        ],
        "inputs": [],
        "outputs": [],
        "push_constants": [{"name": "push", "type": "Push", "members": [first], **full}],
        "specialization_constants": [
            {"id": 2, "name": "COUNT", "type": "int", "default": "9"},
            {"id": 7, "name": "gl_WorkGroupSize.x", "type": "uint", "default": "1"},
        ],
        "workgroup_size": [1, 8, 1],
    }
    inspected = json.loads(project.run("inspect", "a.comp", "COUNT=9", "--format=json").stdout)
    assert inspected.items() >= record["interface"].items()
    text = project.run("inspect", "a.comp").stdout
    for part in ("Workgroup size: 1 x 8 x 1", "set 2, binding 4", "Push constants", "id 2"):
        assert part in text
