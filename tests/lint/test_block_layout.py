"""The offsets and sizes of blocks, in `inspect` and the manifest."""

import json
import random

import pytest

from support.resources import layout_pairs

MEMBERS = "{ float a; vec3 b; float c; vec2 d[2]; mat3 e; }"
STD140 = ([0, 16, 28, 32, 64], [4, 12, 4, 32, 48], 112)
STD430 = ([0, 16, 28, 32, 48], [4, 12, 4, 16, 48], 96)


def block_of(project, head, declaration, *flags):
    project.write({"a.frag": f"{head}\n{declaration};\nvoid main() {{}}\n"})
    project.run("build", "a.frag", "--emit", "manifest", *flags)
    interface = json.loads(project.read("dist/manifest.json"))["bundles"]["a.frag"]["interface"]
    return (interface["blocks"] or interface["push_constants"])[0]


def places(block):
    offsets, sizes = (
        [member.get(key) for member in block["members"]] for key in ("offset", "size")
    )
    return offsets, sizes, block.get("size")


@pytest.mark.parametrize(
    ("head", "qualifiers", "target", "layout"),
    [
        ("#version 300 es\nprecision highp float;", "uniform", "webgl2", STD140),
        ("#version 430", "layout(std140) uniform", "gl", STD140),
        ("#version 430\nlayout(std430) buffer;", "buffer", "gl", STD430),
        ("#version 430\nlayout(std430) buffer;", "uniform", "gl", ([None] * 5, [None] * 5, None)),
        ("#version 450", "layout(binding = 0) uniform", "vulkan", STD140),
        (
            "#version 450\nlayout(std140) uniform;",
            "layout(push_constant) uniform",
            "vulkan",
            STD430,
        ),
    ],
)
def test_the_packing_is_the_stated_one_or_the_targets(project, head, qualifiers, target, layout):
    block = block_of(project, head, f"{qualifiers} Block {MEMBERS}", "--target", target)
    assert places(block) == layout


def test_stated_offsets_references_small_types_and_open_arrays(project):
    names = ("buffer_reference", "shader_explicit_arithmetic_types")
    head = "#version 450\n" + "".join(f"#extension GL_EXT_{name} : require\n" for name in names)
    head += "layout(buffer_reference) buffer Node { float value; };"
    members = "layout(offset = 4) float a; Node b; f16vec3 c; uint8_t d; vec3 rest[];"
    block = block_of(project, head, f"layout(binding = 0) buffer Block {{ {members} }}")
    assert places(block) == ([4, 8, 16, 22, 32], [4, 8, 6, 1, 0], 32)
    assert block["members"][-1]["array_stride"] == 16


def test_inspect_shows_them(project):
    project.write(
        {"a.frag": f"#version 330\nlayout(std140) uniform B {MEMBERS};\nvoid main() {{}}"}
    )
    lines = [
        " ".join(line.split()) for line in project.run("inspect", "a.frag").stdout.splitlines()
    ]
    assert "B a.frag:2 size 112, std140" in lines
    assert "vec2[2] d offset 32, size 32, array stride 16" in lines


def test_generated_blocks_agree_with_spirv_cross(project):
    for text, theirs, ours in layout_pairs(random.Random(1), 24, project.root):
        assert ours == theirs, text
