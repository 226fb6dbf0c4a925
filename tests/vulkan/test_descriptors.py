"""Resources that share a set and a binding."""

from support.project import NO_LINTS
from support.vulkan import shader

CAMERA = "layout(set = 0, binding = 1) uniform Camera { vec4 eye; };\n"
IMAGE = "layout(binding = 1) uniform sampler2D image;\n"
READ = "textureSize(image, 0);"
# A declaration, its use, and whether it conflicts with CAMERA.
BESIDE_CAMERA = [
    (IMAGE, READ, True),
    ("const int N = 1;\n" + IMAGE.replace("= 1", "= N"), READ, True),
    ("readonly buffer layout(binding = 1) Data { vec4 all[]; } data;\n", "data.all[0];", True),
    (IMAGE.replace("(", "(set = 1, "), READ, False),
    (IMAGE + f"void neverCalled() {{ {READ} }}\n", "", False),
    ("layout(binding = 1) uniform Other { float first; };\n", "first;", False),
]


def errors(project, code):
    found = project.diagnostics("check", "--target", "vulkan", *NO_LINTS)
    assert {error["code"] for error in found} == {code}
    return {error["file"] for error in found}


def conflicting():
    return {f"{index}.frag" for index, row in enumerate(BESIDE_CAMERA) if row[2]}


def test_stages_agree_on_what_a_binding_holds(project):
    for index, (top, body, _) in enumerate(BESIDE_CAMERA):
        project.write({f"{index}.vert": shader(CAMERA, "eye;"), f"{index}.frag": shader(top, body)})
    assert errors(project, "link") == conflicting()


def test_one_stage_agrees_with_itself(project):
    for index, (top, body, _) in enumerate(BESIDE_CAMERA):
        project.write({f"{index}.frag": shader(CAMERA + top, "eye;" + body)})
    assert errors(project, "layout") == conflicting()


def test_stages_that_are_not_neighbours_agree_too(project):
    between = shader("layout(points) in;\nlayout(points, max_vertices = 1) out;\n")
    project.write(
        {"a.vert": shader(CAMERA, "eye;"), "a.geom": between, "a.frag": shader(IMAGE, READ)}
    )
    assert errors(project, "link") == {"a.frag"}


def test_a_combined_sampler_may_be_read_as_a_texture(project):
    apart = (
        "layout(binding = 1) uniform texture2D alone;\nlayout(binding = 1) uniform sampler how;\n"
    )
    fragment = shader(apart, "textureSize(sampler2D(alone, how), 0);")
    project.write({"a.vert": shader(IMAGE, READ), "a.frag": fragment})
    project.run("check")


def test_a_use_in_a_globals_initialiser_counts(project):
    vertex = shader(CAMERA + "float near = float(eye);\n", "near;")
    project.write({"a.vert": vertex, "a.frag": shader(IMAGE, READ)})
    assert errors(project, "link")
