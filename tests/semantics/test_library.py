"""The table of built-ins agrees with glslang. Chromium has its say on WebGL's in tests/validate."""

import re
import subprocess

import pytest

from glslpack.semantics.builtins import builtin_type, builtins, table
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.types import VOID, numeric_type
from glslpack.syntax.language import parse_version
from support.needs import need_program

SUBGROUPS = " ".join(
    f"GL_KHR_shader_subgroup_{name}"
    for name in "basic vote ballot shuffle shuffle_relative arithmetic clustered quad".split()
)
VULKAN = f"{SUBGROUPS} GL_EXT_device_group GL_KHR_memory_scope_semantics"
# Left out, since glslang departs from the specifications there: it wants an extension for the
# ...Lod lookups of a vertex shader before 1.30, and has no gl_FrontColor and the like in a geometry
# shader before 4.00.
CASES = [
    ("gles", "100", "vert", "GL_OES_texture_3D GL_EXT_shadow_samplers"),
    ("gles", "310 es", "frag comp", ""),
    ("gles", "320 es", "tesc geom frag", ""),
    ("gl", "110", "frag", ""),
    ("gl", "120", "vert", "GL_ARB_shader_texture_lod GL_ARB_texture_rectangle"),
    ("gl", "330 compatibility", "frag", ""),
    ("gl", "460 compatibility", "vert tesc tese geom frag comp", ""),
    ("vulkan", "460", "vert frag", "GL_EXT_multiview"),
    ("vulkan", "460", "comp", VULKAN),
]
NOT_IN_GLSLANG = {"gl_MaxInputAttachments"}
LAYOUTS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 1) out;",
    "comp": "layout(local_size_x = 1) in;",
}


def members_of(type, profile):
    """The members of a struct that a profile has. The table has one gl_PerVertex for them all."""
    if type.name != "gl_PerVertex":
        return type.struct.members.values()
    outputs = library(profile._replace(stage="tese")).variables
    return [member for name, member in type.struct.members.items() if name in outputs]


def parts_of(text, type, profile):
    """An expression, with its type, for each scalar, vector or matrix within a value."""
    if type.sizes:
        yield from parts_of(f"{text}[{(type.sizes[0] or 1) - 1}]", type.element(), profile)
    elif type.struct:
        for member in members_of(type, profile):
            yield from parts_of(f"{text}.{member.name}", member.type, profile)
    else:
        yield text, type


def global_of(name, index, profile):
    """The declaration of a variable of this type."""
    if numeric_type(name):
        return f"{name} a_{name};"
    layout = [f"binding = {index}"] * (profile.target == "vulkan")
    if name == "atomic_uint":
        layout = ["binding = 0"]
    elif "image" in name:
        layout.append("r32f" if name.startswith("image") else {"i": "r32i", "u": "r32ui"}[name[0]])
    elif "subpass" in name:
        layout.append(f"input_attachment_index = {index}")
    head = f"layout({', '.join(layout)}) " * bool(layout)
    return f"{head}uniform {'highp ' * profile.version.es}{name} a_{name};"


def argument_for(parameter):
    """Only a `const` parameter gets a constant, so glslang objects if the word is missing."""
    type = parameter.type
    if "const" in parameter.qualifiers:
        value = f"{type.name}({int(parameter.name not in ('storage', 'semantics'))})"
        return f"{type}({', '.join([value] * type.sizes[0])})" if type.sizes else value
    prefix = {("in",): "input", ("inout",): "memory"}.get(parameter.qualifiers, "a")
    return f"{prefix}_{type.name}"


def expect(text, type):
    """A statement that compiles only if the expression has this very type.

    `tag` has an overload for every numeric type, so no conversion takes place. Each returns a
    struct of its own, and structs never convert.
    """
    if type != VOID:
        return f"tag_{type.name} = tag({text});"
    # barrier() may not stand in a branch.
    return f"{text};" if text == "barrier()" else f"a_bool ? {text} : nothing();"


def declarations(profile):
    own = library(profile)
    yield LAYOUTS.get(profile.stage, "")
    yield "precision highp float;" * profile.version.es
    yield "void nothing() {}"
    for index, name in enumerate(sorted(own.types - {"void"})):
        if profile.stage == "frag" or "subpass" not in name:
            yield global_of(name, index, profile)
        if numeric_type(name) and numeric_type(name).name == name:
            yield f"struct Is_{name} {{ int i; }} tag_{name};"
            yield f"Is_{name} tag({name} x) {{ return tag_{name}; }}"
    if "interpolateAtSample" in own.functions:
        for index, name in enumerate(["float", "vec2", "vec3", "vec4"]):
            yield f"layout(location = {index}) in {name} input_{name};"
    if "atomicAdd" in own.functions:
        yield "layout(binding = 0) buffer Memory { int memory_int; uint memory_uint; };"


def statements(profile):
    own = library(profile)
    for name in own.functions:
        assert own.overloads(name), name
        for overload in own.overloads(name).values():
            arguments = ", ".join(map(argument_for, overload.parameters))
            yield expect(f"{name}({arguments})", overload.type)
    for name, variable in own.variables.items():
        if name in NOT_IN_GLSLANG:
            continue
        for text, type in parts_of(name, variable.type, profile):
            yield expect(text, type)
            if variable.is_constant:
                yield f"{{ const {type} constant = {text}; }}"
            elif "out" in variable.qualifiers:
                yield f"{text.replace('gl_out[0]', 'gl_out[gl_InvocationID]')} = a_{type};"


def shader_for(version, profile):
    extensions = (f"#extension {name} : require" for name in sorted(profile.extensions))
    head = [f"#version {version}", *extensions, *declarations(profile)]
    return [*head, "void main() {", *statements(profile), "}"]


def complaints(lines, profile, folder):
    """What glslang says against a shader, with the lines that it means; empty if it accepts it."""
    command = [need_program("glslangValidator"), "-C", "--stdin", "-S", profile.stage]
    command += ["--target-env", "vulkan1.1"] * (profile.target == "vulkan")
    done = subprocess.run(
        command, input="\n".join(lines), cwd=folder, capture_output=True, text=True, timeout=60
    )
    if done.returncode == 0:
        return []
    said = done.stdout + done.stderr
    meant = [lines[int(number) - 1] for number in re.findall(r"ERROR: \w+:(\d+):", said)]
    return [*said.splitlines(), *meant, f"exit status {done.returncode}"]


@pytest.mark.parametrize(
    ("target", "version", "stage", "extensions"),
    [
        pytest.param(target, version, stage, extensions, id=f"{target} {version} {stage}")
        for target, version, stages, extensions in CASES
        for stage in stages.split()
    ],
)
def test_glslang_has_every_overload_and_variable(target, version, stage, extensions, tmp_path):
    profile = Profile(parse_version(version), stage, target, frozenset(extensions.split()))
    said = complaints(shader_for(version, profile), profile, tmp_path)
    assert not said, "\n".join(said)


@pytest.mark.parametrize("name", ["float", "void"])
def test_no_conversion_hides_a_wrong_result_type(name, tmp_path):
    profile = Profile(parse_version("460"), "vert", "gl")
    wrong = expect("abs(a_int)", builtin_type(name))
    lines = ["#version 460", *declarations(profile), "void main() {", wrong, "}"]
    assert wrong in complaints(lines, profile, tmp_path)


def test_every_name_has_a_description():
    assert [name for name, builtin in builtins().items() if not builtin.description] == []


def test_a_function_is_in_one_section():
    for kind, section in table()["functions"].items():
        for line in "".join(section.values()).splitlines():
            assert builtins()[line.partition("(")[0].split()[-1]].kind == kind, line


def test_only_webgl_knows_the_value_of_a_limit():
    rows = (row for builtin in builtins().values() for row in builtin.rows)
    assert [line for key, line in rows if " = " in line and "webgl" not in key] == []


def test_vulkans_types_are_ordinary_names_elsewhere():
    version = parse_version("460")
    in_vulkan, in_gl = (library(Profile(version, "frag", each)) for each in ("vulkan", "gl"))
    own = in_vulkan.types - in_gl.types
    assert {"sampler", "texture2D", "subpassInput"} <= own
    assert [name for name in own if builtin_type(name)] == []
