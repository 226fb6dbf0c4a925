"""A shader's interface: layout qualifiers, and uniforms as a host sets them."""

import pytest

from glslpack import bundle_text
from glslpack.diagnostics import GlslpackError
from glslpack.semantics.layouts import layout_entries, read_layout
from glslpack.semantics.uniforms import flat_uniforms
from support.project import fragment

BY_COLUMN, BY_ROW = (0, 4, 16, 20), (0, 16, 4, 20)


def interface_of(top):
    return bundle_text(fragment(top), validate=False).interface


def test_a_layout_is_split_at_its_own_commas():
    found = layout_entries("layout(std140,binding=max(1,2))")
    assert found == [("std140", None), ("binding", "max(1,2)")]


@pytest.mark.parametrize(
    ("stated", "location"),
    [("location=0x10", 16), ("location=1,location=2", 2), ("location=N+1", None)],
)
def test_location(stated, location):
    layout = read_layout([f"layout({stated})", "out"])
    assert (layout.names, layout.location) == ({"location"}, location)


@pytest.mark.parametrize("instance", ["", "u"])
@pytest.mark.parametrize(
    ("before", "member", "offsets"),
    [
        ("", "", BY_COLUMN),
        ("", "layout(row_major)", BY_ROW),
        ("layout(row_major)", "", BY_ROW),
        ("layout(row_major)", "layout(column_major)", BY_COLUMN),
        ("layout(row_major) uniform; layout(std140) uniform;", "", BY_ROW),
        ("layout(row_major) uniform; layout(column_major)", "", BY_COLUMN),
    ],
)
def test_the_packing_of_matrices_is_inherited(before, member, offsets, instance):
    [matrix] = flat_uniforms(interface_of(f"{before} uniform U {{ {member} mat2 m; }} {instance};"))
    assert matrix.offsets == offsets


def test_structs_are_flattened():
    interface = interface_of("struct L { vec3 tint; float gain[3]; }; uniform L lights[2];")
    found = [(each.name, each.type_text) for each in flat_uniforms(interface)]
    assert found[2:] == [("lights[1].tint", "vec3"), ("lights[1].gain", "float[3]")]


def test_a_varying_placed_by_an_expression_is_not_matched_by_name(project):
    placed = "#version 450\nlayout(location = 1 + 1)"
    vertex = f"{placed} out vec4 a;\nvoid main() {{ gl_Position = a = vec4(1); }}\n"
    reader = f"{placed} in vec4 b;\nlayout(location = 0) out vec4 c;\nvoid main() {{ c = b; }}\n"
    project.write({"s.vert": vertex, "s.frag": reader})
    assert "no problems" in project.run("check", ".").stderr


@pytest.mark.parametrize(("members", "levels"), [("a, b", 40), ("a", 2000)])
def test_an_interface_that_cannot_be_spelled_out_is_an_error(members, levels):
    structs = (f"struct S{n + 1} {{ S{n} {members}; }};" for n in range(levels))
    top = f"struct S0 {{ float a; }}; {' '.join(structs)}\nuniform S{levels} deep;"
    with pytest.raises(GlslpackError, match="'deep' is too large") as raised:
        interface_of(top)
    assert raised.value.diagnostics[0].line == 5


def test_a_layout_may_end_a_declaration():
    source = "#version 450\nin layout(local_size_x = 8);\nvoid main() {}\n"
    assert bundle_text(source, stage="comp", validate=False).interface.workgroup_size == (8, 1, 1)
