"""What a shader needs of a device, against the limits and against Chromium's linker."""

import json
import random

import pytest

from support.lints import linted
from support.needs import need_package
from support.resources import HEADS, SETTINGS, link_verdicts

GL = "#version 450\n"


def counts(project, text, *flags, name="a.frag"):
    project.write({name: text})
    limits = json.loads(project.run("inspect", name, "--format", "json", *flags).stdout)["limits"]
    return {resource: (each["needed"], each["limit"]) for resource, each in limits.items()}


def using(declarations, head=HEADS[300], idle=""):
    uses = "".join(f"{each.split()[-1].partition('[')[0]};" for each in declarations.split("; "))
    uniforms = "".join(f"uniform {each}; " for each in declarations.split("; "))
    return f"{head}{idle}{uniforms}\nvoid main() {{ {uses} }}\n"


@pytest.mark.parametrize(
    ("declarations", "rows"),
    [
        ("float a; float b; float c; float d", 1),
        ("vec3 a; float b", 1),
        ("vec2 a; vec2 b; float c", 2),
        ("float a[8]", 8),
        ("float a[8]; vec3 b[8]", 8),
        ("mat2 a; vec2 b", 3),
        ("mat3 a; float b[3]", 3),
        ("mat2x4 a", 4),
        ("vec4 a; mat3 b; vec2 c[3]; vec2 d[2]; vec2 e; float f[2]; float g", 7),
        ("Light lights[5]", 5),
    ],
)
def test_uniforms_are_packed_as_gles_specifies(project, declarations, rows):
    text = using(declarations, idle="struct Light { vec3 at; float power; };\n")
    assert counts(project, text) == {"fragment_uniform_vectors": (rows, 224)}


def test_each_target_has_its_own_limits_and_way_of_counting(project):
    old, new = using("float a[20]", HEADS[100]), using("float a[20]", GL)
    assert counts(project, old, "--target", "webgl1") == {"fragment_uniform_vectors": (20, 16)}
    assert counts(project, new) == {"fragment_uniform_vectors": (5, 256)}
    placed = "layout(location = 2) in float a[3]; layout(location = 5) out float o;\n"
    vulkan = f"{GL}{placed}void main() {{ o = a[0]; }}\n"
    assert counts(project, vulkan, "--target", "vulkan") == {"varyings": (5, 16), "outputs": (6, 4)}


def test_an_extension_brings_more_outputs(project):
    head = "#extension GL_EXT_draw_buffers : require\n" + HEADS[100]
    assert counts(project, head + "void main() { gl_FragData[2] = vec4(1); }") == {
        "outputs": (3, 4)
    }


def test_only_what_main_uses_counts(project):
    idle = "uniform mat4 a[99], b[99]; uniform Block { mat4 c[99]; }; mat4 f() { return b[0]; }\n"
    assert counts(project, using("vec4 d", idle=idle)) == {"fragment_uniform_vectors": (1, 224)}


def test_what_the_host_adds_counts(project):
    (project.root / "node_modules").symlink_to(need_package("three").parent)
    main = "void main() { gl_Position = projectionMatrix * bones[0] * vec4(position, 1); }"
    (shader,) = linted([("a.vert", "uniform mat4 bones[64];\n" + main)], host="three")
    (warning,) = shader.diagnostics
    assert (
        warning.message == "the shader needs 260 uniform vectors, and WebGL 2 guarantees only 256"
    )
    assert (warning.symbol, warning.line) == ("bones", 1)
    assert warning.notes[0].endswith(": projectionMatrix")


def test_forty_varyings_are_reported_once_unless_the_config_allows_them(project):
    placing = "gl_Position = v[0] = vec4(0);"
    project.write(
        {
            "a.vert": f"{HEADS[300]}out vec4 v[40];\nvoid main() {{ {placing} }}",
            "a.frag": f"{HEADS[300]}in vec4 v[40]; out vec4 o;\nvoid main() {{ o = v[0]; }}",
        }
    )
    (warning,) = project.diagnostics("check", status=0)
    assert (warning["file"], warning["code"]) == ("a.frag", "device-limit")
    project.write({"glslpack.toml": "[limits]\nvaryings = 31\n"})
    assert "the config allows only 31" in project.diagnostics("check", status=0)[0]["message"]
    project.write({"glslpack.toml": "[limits]\nvaryings = 40\n"})
    assert project.diagnostics("check", status=0) == []


@pytest.mark.parametrize("line", ["varying = 31", "varyings = -1", 'varyings = "many"'])
def test_a_wrong_limit_is_refused_at_its_line(project, line):
    project.write({"glslpack.toml": f"[limits]\n{line}\n", "a.frag": using("float a")})
    (error,) = project.diagnostics("check", status=2)
    assert (error["code"], error["line"]) == ("bad-config", 2)


def test_nested_structs_are_counted_without_spelling_them_out(project):
    structs = "".join(f"struct S{n + 1} {{ S{n} a, b; }};\n" for n in range(40))
    text = using("S40 s", GL, idle="struct S0 { vec4 a; };\n" + structs)
    (shader,) = linted([("a.frag", text)], "builtin", ignore=("not-validated", "no-effect"))
    assert [f"needs {2**40:,} uniform" in found.message for found in shader.diagnostics] == [True]


@pytest.mark.parametrize(("resource", "version"), SETTINGS)
def test_the_lint_fires_where_chromium_does_not_link(project, browser, resource, version):
    verdicts = link_verdicts(browser, random.Random(version), resource, version, 24)
    assert [program for program, refuses, warns in verdicts if refuses != warns] == []
    assert {refuses for _, refuses, _ in verdicts} == {True, False}
