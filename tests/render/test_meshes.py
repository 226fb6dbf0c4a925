"""Programs with their own vertex shaders, on meshes and under the camera."""

import numpy as np
import pytest

from glslpack.render.meshes import GEOMETRIES, make_mesh
from support.pictures import read_image, rendered
from support.project import fragment

SHOW = fragment("in vec3 shown;", "shown, 1")


def program(top, position, shown="vec3(1)", more=""):
    body = f"gl_Position = {position}; shown = {shown}; {more}"
    vertex = f"#version 300 es\n{top}\nout vec3 shown;\nvoid main() {{ {body} }}\n"
    return {"main.vert": vertex, "main.frag": SHOW}


MESH = "in vec3 position, normal; in vec2 uv; uniform mat4 mvp;", "mvp * vec4(position, 1)"


def covered(picture):
    return picture.any(axis=2).mean()


@pytest.mark.parametrize(
    ("position", "uv"),
    [
        ("aPosition", "aTexCoord"),
        ("a_position", "a_texcoord"),
        ("vertexPosition", "vertexTexCoord"),
    ],
)
def test_without_a_projection_a_quad_fills_the_canvas(project, position, uv):
    files = program(f"in vec4 {position}; in vec2 {uv};", position, f"vec3({uv}.yx, 0)")
    assert rendered(project, files)[0, 0].tolist() == [239, 16, 0]


def test_an_unknown_first_vector_is_the_position_and_an_unknown_matrix_the_identity(project):
    files = program("in float k; in vec2 xy; uniform mat4 turn;", "turn * vec4(xy, 0, 1)", "xy.xyy")
    assert rendered(project, files)[0, -1].tolist() == [223, 223, 223]


def test_the_built_in_inputs_of_an_old_vertex_shader(project):
    vertex = "#version 120\nvoid main() { gl_Position = ftransform(); gl_TexCoord[0] = VALUE; }"
    files = {
        "main.vert": vertex.replace("VALUE", "gl_MultiTexCoord0"),
        "main.frag": "#version 120\nvoid main() { gl_FragColor = gl_TexCoord[0]; }",
    }
    assert rendered(project, files)[0, 0].tolist() == [16, 239, 0]
    files["main.vert"] = vertex.replace("VALUE", "vec4(gl_NormalMatrix * gl_Normal, 1)")
    assert np.abs(rendered(project, files, "--size=33")[16, 16] - (0, 0, 255)).max() <= 2


def test_a_sky_box_surrounds_the_camera(project):
    top = "in vec3 position; uniform mat4 view, projection;"
    files = program(top, "projection * mat4(mat3(view)) * vec4(position, 1)", "position")
    files["main.frag"] = fragment("in vec3 shown; uniform samplerCube s;", "texture(s, shown)")
    assert covered(rendered(project, files)) == 1


def test_a_triangle_from_vertex_ids(project):
    corner = "vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1)"
    assert covered(rendered(project, program("", corner))) == 1


@pytest.mark.parametrize(
    ("shown", "more", "geometry"),
    [
        ("vec3(uv, 1)", "", "plane"),
        ("abs(normal)", "", "sphere"),
        ("vec3(1)", "gl_PointSize = 1.0;", "points"),
    ],
)
def test_the_geometry_follows_from_the_shader(project, shown, more, geometry):
    files = program(*MESH, shown, more)
    default = rendered(project, files, "--size=64")
    pictures = {
        name: rendered(project, files, "--size=64", "--geometry", name) for name in GEOMETRIES
    }
    assert [name for name, each in pictures.items() if (each == default).all()] == [geometry]
    assert all(covered(each) > 0.15 for each in pictures.values())


@pytest.mark.parametrize(("camera", "facing"), [("0,0", 2), ("90,0", 0), ("0,90,5", 1)])
def test_the_camera_sees_the_near_side(project, camera, facing):
    picture = rendered(project, program(*MESH, "normal"), "--size=33", "--camera", camera)
    assert np.abs(picture[16, 16] - 255 * np.eye(3)[facing]).max() <= 2


def test_the_matrices_agree_with_each_other(project):
    top = "in vec3 position, normal; uniform mat4 model, view, projection, mvp;"
    top += "uniform mat3 normalMatrix; uniform vec3 viewPos;"
    errors = (
        "length(mvp * vec4(position, 1) - gl_Position), length((view * vec4(viewPos, 1)).xyz),"
        "length(normalMatrix * normal - (view * vec4(normal, 0)).xyz)"
    )
    files = program(
        top, "projection * view * model * vec4(position, 1)", f"0.2 + 99.0 * vec3({errors})"
    )
    assert rendered(project, files)[4, 4].tolist() == [51, 51, 51]


@pytest.mark.parametrize("name", ["plane", "sphere", "box", "torus"])
def test_triangles_face_the_way_of_their_normals(name):
    mesh = make_mesh(name)
    corners = np.array(mesh.indices).reshape(-1, 3).T
    a, b, c = np.array([each.position for each in mesh.vertices])[corners]
    normals = np.array([each.normal for each in mesh.vertices])
    assert np.allclose(np.linalg.norm(normals, axis=1), 1)
    assert (np.cross(b - a, c - a) * normals[corners[0]]).sum(axis=1).min() > -1e-12


def test_other_attributes_are_seeded_and_named(project):
    files = program(f"{MESH[0]} in vec3 aRandom; in int aKind;", MESH[1], "aRandom * float(aKind)")
    first = rendered(project, files, "--size=32")
    assert first[12:20, 12:20].std() > 10
    assert (first == rendered(project, files, "--size=32")).all()
    assert "random values: aRandom, aKind" in project.run("render", "main.frag").stderr


@pytest.mark.parametrize(
    "name", ["a_texture", "aTexCoord0", "in_texcoord_0", "aVertexTextureCoord", "vTexCoords", "UV"]
)
def test_an_attribute_is_known_in_any_style(project, name):
    def picture(name):
        files = program(MESH[0].replace("uv", name), MESH[1], f"vec3({name}, 0.0)")
        return rendered(project, files, "--size=32")

    assert (picture(name) == picture("uv")).all()
    assert (picture(name) != picture("aRandom")).any()


def test_either_stage_names_the_program_and_a_folder_draws_it_once(project):
    project.write({f"s/{name}": text for name, text in program(*MESH).items()})
    for path in ("s/main.vert", "s/main.frag", "s"):
        said = project.run("render", path, "-o", "out/", "--size=8").stderr
        assert said == "Wrote out/main.png (8x8)\n"


def test_a_folders_only_loose_vertex_shader_serves_those_that_it_fits(project):
    vertex = program(*MESH, "vec3(0.2)")["main.vert"]
    project.write({"s/base.vert": vertex, "s/a.frag": SHOW, "s/b.frag": fragment()})
    said = project.run("render", "s", "-o", "out/", "--size=16").stderr
    assert said.startswith("Drawing s/a.frag with s/base.vert, which writes its inputs\nWrote")
    assert read_image("out/a.png")[[0, 8], 8, 0].tolist() == [0, 51]
    assert covered(read_image("out/b.png")) == 1
    project.write({"s/other.vert": vertex})
    assert "is for a mesh" in project.run("render", "s/a.frag", status=1).stderr


def test_overrides_and_uniforms_reach_the_vertex_shader(project):
    top = f"{MESH[0]} const int N = 1; uniform float k;"
    project.write(program(top, MESH[1], "vec3(float(N) / 255.0, k, 0)"))
    project.run("render", "main.frag", "--vary=N=0,7", "-uk=0.2", "--size=8", "-o", "out/")
    found = [read_image(f"out/{name}")[4, 4].tolist() for name in project.files("out")]
    assert found == [[0, 51, 0], [7, 51, 0]]


def test_the_config_chooses_a_geometry_and_the_flag_wins(project):
    files = program(*MESH) | {"glslpack.toml": '[files."main.*"]\ngeometry = "torus"'}
    assert rendered(project, files, "--size=32")[16, 16, 0] == 0
    assert rendered(project, files, "--size=32", "--geometry=box")[16, 16, 0] == 255


def test_a_lone_fragment_shader_that_reads_normals_gets_a_sphere(project):
    picture = rendered(
        project, fragment("in vec3 vNormal;", "vNormal, 1"), "--size=33", "--camera=0,0"
    )
    assert picture[16, 16, 2] == 255
    assert not picture[0, 0].any()


def test_a_fault_of_the_vertex_shader_points_at_it(project):
    project.write(program("", "nope"))
    for flags in ([], ["--no-validate"]):
        assert "main.vert:4" in project.run("render", "main.frag", *flags, status=1).stderr


def test_isf_starts_at_its_defaults(project):
    source = """/*{"INPUTS": [
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.2, 0.4, 0, 1]},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": true}
    ]}*/
    void main() { gl_FragColor = tint + vec4(0, 0, on ? isf_FragNormCoord.y : 0.0, 0); }"""
    assert rendered(project, source)[0, 0].tolist() == [51, 102, 239]
    assert rendered(project, source, "-uon=false")[0, 0].tolist() == [51, 102, 0]
    own = {"main.vert": "void main() { isf_vertShaderInit(); }"}
    assert rendered(project, own)[0, 0].tolist() == [51, 102, 239]


def test_a_desktop_uniform_starts_at_its_initialiser(project):
    source = "#version 330\nuniform vec2 k = vec2(.2, .4); out vec4 c; void main() { c = k.xyxy; }"
    assert rendered(project, source)[0, 0].tolist() == [51, 102, 51]
    assert rendered(project, source, "-uk=0,1")[0, 0].tolist() == [0, 255, 0]


@pytest.mark.parametrize(("name", "top"), [("wave2", 255), ("wave_soft", 255), ("waves", 0)])
def test_a_fragment_shader_takes_the_vertex_shader_that_it_is_named_after(project, name, top):
    vertex = """attribute vec3 aPosition; attribute vec2 aTexCoord; varying vec2 vTexCoord;
        void main() { vTexCoord = aTexCoord; gl_Position = vec4(2.0 * aPosition.xy - 1., 0, 1); }"""
    shade = """precision highp float; varying vec2 vTexCoord;
        void main() { gl_FragColor = vec4(step(0.5, vTexCoord.y), 0, 0, 1); }"""
    project.write({"wave.vert": vertex, "wave.frag": shade, f"{name}.frag": shade})
    project.run("render", f"{name}.frag", "--size=4", "-o", "a.png")
    assert read_image("a.png")[0, 0, 0] == top
