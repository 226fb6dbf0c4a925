"""Which programs are taken for Vulkan, and what they are told."""

import subprocess

import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.project import fragment
from support.vulkan import COLOR, EVERY_STAGE, PUSH, RAY_TRACING, shader

NEUTRAL = shader(COLOR + "layout(binding = 0) uniform sampler2D sampler0;\n", "color = vec4(1);")
VULKAN = shader(PUSH)
OPENGL = shader("uniform float time;\n")


def targets(project, files, **settings):
    project.write(files)
    shaders, _ = Session(Settings(paths=(".",), **settings)).compile(validate=False)
    return {each.job.name: each.compiled.target for each in shaders}


@pytest.mark.parametrize(
    ("top", "body", "target"),
    [
        ("layout(set=1, binding=0) uniform U { float a; };\n", "", "vulkan1.0"),
        (PUSH, "", "vulkan1.0"),
        ("layout(constant_id = 0) const int N = 1;\n", "", "vulkan1.0"),
        ("", "int i = gl_InstanceIndex;", "vulkan1.0"),
        ("layout(binding = 0) uniform texture2D image;\n", "", "vulkan1.0"),
        ("layout(binding = 0) uniform highp sampler nearest;\n", "", "vulkan1.0"),
        ("uniform layout(binding = 0) texture2D image;\n", "", "vulkan1.0"),
        ("uniform layout(binding = max(0, 1), set = 1) U { float a; };\n", "", "vulkan1.0"),
        ("#extension GL_EXT_scalar_block_layout : enable\n", "", "vulkan1.0"),
        ("#extension GL_KHR_shader_subgroup_vote : enable\n" + PUSH, "", "vulkan1.1"),
        ("#extension GL_EXT_ray_query : enable\n", "", "vulkan1.2"),
        ("#extension GL_KHR_shader_subgroup_vote : enable\n", "", "gl"),
        ("uniform sampler2D sampler;\n", "int set = 0; // push_constant\n", "gl"),
        ("layout(binding = 0) uniform U { layout(offset = 16) float a; };\n", "", "gl"),
        (f"#ifdef VULKAN\n{PUSH}#else\nuniform float time;\n#endif\n", "", "gl"),
        ("#define gl_VertexIndex gl_VertexID\n", "int i = gl_VertexIndex;", "gl"),
    ],
)
def test_evidence_in_the_code(project, top, body, target):
    assert targets(project, {"a.vert": shader(top, body)}) == {"a.vert": target}


@pytest.mark.parametrize(
    ("top", "target"),
    [
        ("in layout(location = 0) vec2 uv;\n", "vulkan1.0"),
        ("uniform highp layout(binding = 0) sampler2D picture;\n", "vulkan1.0"),
        ("layout(binding = 0) uniform Look { uniform vec4 tint; };\n", "vulkan1.0"),
        ("out float gl_ClipDistance[1];\n", "vulkan1.0"),
        ("uniform layout(location = 0) vec4 tint;\n", "gl"),
        ("centroid out vec2 uv;\n", "gl"),
    ],
)
def test_qualifiers_count_in_any_order(project, top, target):
    assert targets(project, {"a.vert": shader(top), "b.frag": VULKAN})["a.vert"] == target


def test_a_target_that_the_compiler_lacks_asks_for_a_newer_one(project):
    project.write({"a.frag": VULKAN})
    asked = subprocess.run(["glslc", "--target-env=vulkan1.4", "a.frag"], capture_output=True)
    said = project.run("check", "--target", "vulkan1.4", status=3 if asked.returncode else 0).stderr
    assert ("vulkan1.4 needs a newer compiler" in said) == bool(asked.returncode)


def test_one_stage_settles_its_program(project):
    files = {"a.vert": OPENGL, "a.frag": shader("#extension GL_EXT_ray_query : enable\n")}
    assert targets(project, files) == {"a.vert": "vulkan1.2", "a.frag": "vulkan1.2"}


def test_neighbours_decide_only_for_a_shader_that_fits_both(project):
    files = {
        "vk/a.frag": VULKAN,
        "vk/b.frag": VULKAN,
        "vk/c.frag": VULKAN,
        "vk/neutral.frag": NEUTRAL,
        "vk/gl.frag": OPENGL,
        "vk/web.frag": fragment(),
        "gl/a.frag": OPENGL,
        "gl/neutral.frag": NEUTRAL,
        "samples/one/a.frag": VULKAN,
        "samples/two/neutral.frag": NEUTRAL,
    }
    found = targets(project, files)
    assert found["vk/neutral.frag"] == found["samples/two/neutral.frag"] == "vulkan1.0"
    assert found["vk/gl.frag"] == found["gl/neutral.frag"] == "gl"
    assert found["vk/web.frag"] == "webgl2"


def test_asking_for_spirv_is_evidence_unless_the_neighbours_are_opengls(project):
    files = {"a/x/a.frag": NEUTRAL, "b/x/a.frag": NEUTRAL, "b/x/b.frag": OPENGL}
    found = targets(project, files, emit=("spv",))
    assert found == {"a/x/a.frag": "vulkan1.0", "b/x/a.frag": "gl", "b/x/b.frag": "gl"}


def test_a_flutter_shader_is_not_for_vulkan(project):
    top = "#include <flutter/runtime_effect.glsl>\nlayout(set = 0) uniform sampler2D image;\n"
    assert targets(project, {"a.frag": shader(top), "b.frag": VULKAN})["a.frag"] == "gl"


def test_the_configs_macros_and_declarations_do_not_hide_the_evidence(project):
    config = '[files."**/a.frag"]\ndefines = { FOG = 1 }\ndeclare = "const int N = 2;"\n'
    project.write({"glslpack.toml": config, "shaders/a.frag": VULKAN})
    assert "Assumed Vulkan 1.0" in project.run("check").stderr


def test_a_new_neighbour_is_noticed_through_the_cache(project):
    project.write({"shaders/a.frag": NEUTRAL})
    assert "Vulkan" not in project.run("build").stderr
    project.write({"shaders/b.frag": VULKAN})
    assert "Assumed Vulkan 1.0 for 2 shaders" in project.run("build").stderr


def test_every_stage_is_found_and_checked(project):
    project.write(EVERY_STAGE | {"model.mesh": b"\0\x10[MeshSerializer]\xff"})
    assert "Checked 10 shaders: no problems" in project.run("check").stderr
    project.write(
        {n: text.replace("main() {", "main() { a = 1;") for n, text in EVERY_STAGE.items()}
    )
    found = [(each["file"], each["code"]) for each in project.diagnostics("check")]
    assert sorted(found) == [(name, "undeclared") for name in sorted(EVERY_STAGE)]


def test_the_stage_of_a_glsl_file(project):
    project.write({"a.glsl": shader("#pragma shader_stage(compute)\n" + PUSH)})
    project.write({"b.glsl": EVERY_STAGE["c.rmiss"]})
    shaders, diagnostics = Session(Settings(paths=(".",))).compile()
    assert ([each.bundle.stage for each in shaders], diagnostics) == (["comp", "rmiss"], [])


@pytest.mark.parametrize("compiler", ["glslc", "glslangValidator"])
def test_errors_are_at_the_chunk(project, only, compiler):
    only(compiler)
    project.write(
        {
            "chunk.glsl": "#line 70 3\nfloat f() { return missing; }\n",
            "a.frag": shader(PUSH + '#include "chunk.glsl"\n'),
            "b.vert": shader(PUSH + "uniform float loose;\n", "int i = gl_VertexID;"),
            "c.frag": shader("#extension GL_EXT_of_tomorrow : require\n" + PUSH, "tomorrow();"),
            "d.frag": shader("#extension GL_KHR_vulkan_glsl : enable\n"),
        }
    )
    chunk, loose, renamed, newer = project.diagnostics("check")
    assert (chunk["file"], chunk["line"], chunk["column"]) == ("chunk.glsl", 2, 20)
    assert (loose["line"], loose["message"]) == (3, "Vulkan has no uniforms outside a block")
    assert "note: assumed target vulkan1.0, because b.vert has 'push_constant'" in loose["notes"]
    assert "gl_VertexIndex" in renamed["notes"][-1]
    assert newer["line"] == 2
    assert "needs a newer compiler" in newer["message"]


def test_each_fault_is_reported_once_at_its_place(project):
    project.write(
        {
            "a.vert": shader(PUSH + "void f();\n", "f();"),
            "b.rmiss": shader(RAY_TRACING + "rayPayloadInEXT Missing hit;\n"),
        }
    )
    found = [(each["code"], each["symbol"]) for each in project.diagnostics("check")]
    assert found == [("missing-body", "f"), ("undeclared", "Missing")]


def test_a_syntax_error_is_not_blamed_on_an_extension(project):
    top = "#extension GL_EXT_control_flow_attributes : require\n" + PUSH
    body = "\n[[unroll]] for (int i = 0; i < 2; i++) {}\nint a = 1;\nint b = 2\nint c = 3;\n"
    project.write({"a.vert": shader(top, body)})
    (error,) = project.diagnostics("check")
    assert (error["code"], error["line"]) == ("syntax", 7)


def test_a_stated_version_is_kept(project):
    project.write({"a.rgen": shader(RAY_TRACING)})
    project.run("check", "--target", "vulkan")
    (error,) = project.diagnostics("check", "--target", "vulkan1.1")
    assert error["message"] == "'GL_EXT_ray_tracing' needs a later Vulkan than the target"


def test_without_a_compiler_nothing_passes_in_silence(project, only):
    only()
    project.write({"a.frag": VULKAN})
    assert "not validated: a.frag" in project.run("check", status=3).stderr
    assert "needs glslc or glslangValidator" in project.run("build", "--emit=spv", status=3).stderr


def test_glslc_alone_is_enough(project, only):
    only("glslc")
    project.write({"a.frag": VULKAN})
    assert "built-in" not in project.run("check").stderr


def test_doctor_names_the_compiler(project):
    assert "ok       SPIR-V     glslc" in project.run("doctor").stdout


def test_vulkan_shaders_are_not_drawn(project):
    project.write({"a.frag": EVERY_STAGE["a.frag"]})
    refusal = "does not draw Vulkan shaders"
    assert refusal in project.run("render", "a.frag", "-o", "a.png", status=1).stderr
    project.run("build", "--emit", "html")
    assert refusal in project.read("dist/index.html")
    assert refusal in project.run("build", "--minify", "--verify").stderr


def test_a_folder_of_vulkan_shaders_is_refused_once(project):
    project.write({f"shaders/{name}.frag": EVERY_STAGE["a.frag"] for name in "abc"})
    said = project.run("render", "shaders", "-o", "all.png", status=1).stderr
    assert said.count("does not draw Vulkan shaders") == 1
    assert all(f"shaders/{name}.frag" in said for name in "abc")


def test_a_loose_uniform_in_an_inactive_branch_does_not_mean_opengl(project):
    top = "#version 450\n#ifdef DEBUG\nuniform vec4 old;\n#endif\n"
    project.write({"a.frag": top + "layout(location = 0) out vec4 c; void main() { c = c; }\n"})
    assert "Assumed Vulkan" in project.run("build", "--emit", "spv").stderr
