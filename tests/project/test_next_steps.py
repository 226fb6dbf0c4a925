"""The messages of a first run lead to a step that works."""

import shlex

import pytest

from support.needs import need_program
from support.project import fragment

DESKTOP = "#version 330\nout vec4 color;\n"


def config_in(error):
    """The lines of config that an error's help ends with."""
    start = next(i for i, line in enumerate(error["notes"]) if line.strip().startswith("[files"))
    return "\n".join(error["notes"][start:])


def test_the_summary_names_a_command_that_explains_all_of_it(project):
    lone = fragment("in vec2 uv;", "uv, uv")
    project.write({"a.frag": fragment("", "nope"), "b.frag": lone, "c.glsl": "float f();\n"})
    *_, pointer, verdict = project.run("check", ".", status=1).stderr.splitlines()
    assert verdict.startswith("Checked 2 shaders")
    assert pointer == "For more, run: glslpack explain undeclared checked-in-part not-linked"
    explained = project.run(*shlex.split(pointer.partition(": ")[2])[1:]).stdout
    assert [line for line in explained.splitlines() if line in pointer.split()] == [
        "undeclared",
        "checked-in-part",
        "not-linked",
    ]
    assert "glslpack explain undeclared" in project.run("build", ".", status=1).stderr


def test_a_clean_check_has_nothing_to_explain(project):
    project.write({"a.frag": fragment()})
    assert "explain" not in project.run("check", ".").stderr


@pytest.mark.parametrize("head", [DESKTOP, fragment().partition("void")[0]])
@pytest.mark.parametrize(
    "code",
    [
        "#ifndef PASSES\n#error Define PASSES, at $0 a pass\n#endif",
        "#ifdef PASSES\n#else\n#error No passes\n#endif",
        "const int count = PASSES;",
    ],
)
def test_a_macro_that_the_loader_defines(project, head, code):
    need_program("glslangValidator")
    project.write({"a.frag": f"{head}{code}\nvoid main() {{ color = vec4(1.0); }}\n"})
    error = project.diagnostics("check", "a.frag")[0]
    assert error["symbol"] == "PASSES"
    project.write({"glslpack.toml": config_in(error).replace("VALUE", "3")})
    project.run("check", "a.frag")


def test_a_constant_is_not_suggested_for_its_own_value(project):
    project.write({"a.frag": fragment("const int passes = PASSES;")})
    (error,) = project.diagnostics("check", "a.frag")
    assert error["fix"] is None


@pytest.mark.parametrize(
    ("statement", "placeholder", "filled"),
    [
        ("color = vec4(injected);", "TYPE", "float"),
        ("injected = 1.0; color = vec4(1.0);", "TYPE", "float"),
        ("color = vec4(injected(1.0));", "THE FILE THAT DEFINES injected", "head.txt"),
    ],
)
def test_the_config_for_an_injected_name_suits_its_use(project, statement, placeholder, filled):
    toy = f"void mainImage(out vec4 color, vec2 p) {{ {statement} }}\n"
    project.write({"a.glsl": toy, "head.txt": "float injected(float x) { return x; }\n"})
    (error,) = project.diagnostics("check", "a.glsl")
    project.write({"glslpack.toml": config_in(error).replace(placeholder, filled)})
    project.run("check", "a.glsl")


@pytest.mark.parametrize("placeholder", ["${STEP}", "$step"])
def test_templates_are_not_taken_for_shaders_that_lack_a_version(project, placeholder):
    text = f"in vec2 vTextureCoord;\nout vec4 finalColor;\nconst float A = {placeholder};\n"
    project.write(
        {f"{name}.frag": text + "void main() { finalColor = vec4(A); }" for name in "abc"}
    )
    errors = project.diagnostics("check", ".")
    assert [error["code"] for error in errors] == ["syntax"] * 3
    assert errors[0]["message"].startswith(f"'{placeholder}' is a placeholder")


def test_a_submodule_that_is_not_checked_out(project):
    project.write({"shaders/a.frag": fragment('#include "../deps/lib/draw/stroke.glsl"')})
    (project.root / "deps/lib").mkdir(parents=True)
    (error,) = project.diagnostics("check")
    assert "deps/lib/ is empty; if it is a submodule, run git submodule" in error["notes"][-1]


def test_glslang_is_not_to_be_installed_twice(project):
    need_program("glslangValidator")
    project.write({"a.frag": DESKTOP + "void main() { color = vec4(1.0); }\n"})
    (error,) = project.diagnostics("check", ".", "--validator", "builtin", status=3)
    assert error["notes"][-1] == "help: do not set the validator to 'builtin'"


@pytest.mark.parametrize("config", ["", 'output = "shaders"'])
def test_sources_beside_their_spirv_are_still_checked(project, config):
    need_program("glslangValidator")
    text = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }\n"
    project.write({"shaders/a.frag": text, "b.frag": text, "glslpack.toml": config})
    project.run("build", "shaders", "-o", "shaders", "--emit", "spv")
    project.write({"shaders/a.frag": text + "oops"})
    assert [error["file"] for error in project.diagnostics("check", ".")] == ["shaders/a.frag"]


def test_a_mesh_shader_without_a_partner_is_named(project):
    need_program("glslangValidator")
    head = "#version 450\n#extension GL_EXT_mesh_shader : require\n"
    layout = "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
    body = "layout(location = 0) out vec2 uv[];\nvoid main() { uv[0] = vec2(0); }\n"
    project.write({"a.mesh": head + layout + body})
    assert "Did not link a.mesh" in project.run("check", ".").stderr
