"""`--emit spv`, judged by spirv-val and spirv-cross, and the manual's CMake rule and build.rs."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from support import spirv
from support.needs import REPOSITORY, need_program
from support.pictures import draw
from support.project import fragment
from support.vulkan import COLOR, EVERY_STAGE, PUSH, shader

SHARED_HEADER = """\
#pragma once
#ifdef __cplusplus
#include <cstdint>
#include "absent.hpp"
#define BINDINGS(name) enum name : uint32_t { // It's C++.
#define END };
#else
#define BINDINGS(name) const uint
#define END ;
#endif
BINDINGS(Bindings) INPUT = 0, OUTPUT = 5 END
"""
TRAPS = shader(
    """\
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#include "shared.h"
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const int COUNT = 4;
layout(constant_id = 1) const float UNUSED = 1.5;
layout(buffer_reference) buffer Pointer { float x; };
struct Holder { Pointer r; };
layout(push_constant) uniform Push { Holder holder; };
layout(set = 1, binding = OUTPUT) buffer Sums { float sums[]; };
layout(set = 2, binding = 0) uniform sampler2D images[];
layout(set = 2, binding = 1) uniform sampler unread;
shared float tile[COUNT];
float unused() { return 1.0; }
void store() { Holder copy = holder; copy.r.x = 123.0; }
void show(float total) { debugPrintfEXT("total  =  %f; 0.50", total); }
float look(int i) { nonuniformEXT int n = i; return textureLod(images[n], vec2(0.5), 0.0).x; }
float sum() { float s = 0.0; [[unroll]] for (int i = 0; i < COUNT; i++) s += tile[i]; return s; }
""",
    "store(); show(1.0); sums[0] = look(1) + sum();\n#ifdef VULKAN\nsums[1] = 456.0;\n#endif\n",
)
ONE_FILE = f"""\
#version 450
{PUSH}#if defined VERTEX
layout(location = 0) out float shade;
void main() {{ shade = time; gl_Position = vec4(gl_VertexIndex); }}
#elif defined FRAGMENT
layout(location = 0) in float shade;
{COLOR}void main() {{ color = vec4(shade); }}
#endif
"""
SPECIALISED = shader(
    COLOR
    + """\
layout(constant_id = 0) const int STEPS = 2;
layout(constant_id = 1) const bool IS_RED = false;
layout(constant_id = 2) const float GAIN = 1.0;
const int TWICE = STEPS * 2;
float weights[STEPS];
float shade() { float s = 0.0; for (int i = 0; i < TWICE; i++) s += 0.125 * GAIN; return s; }
""",
    "color = vec4(0, shade(), 0.125 * weights.length(), 1); if (IS_RED) color.r = 1.0;",
)


def test_every_stage_has_glslcs_interface_plain_and_minified(project):
    project.write(EVERY_STAGE)
    project.run("build", "--emit", "spv", "-o", "dist/plain", *EVERY_STAGE)
    project.run("build", "--emit", "spv", "-o", "dist/small", "--minify", *EVERY_STAGE)
    files = {name.removesuffix(".glsl"): name for name in EVERY_STAGE}
    project.write(
        {f"glslc/{name.replace('.', '')}{name[1:]}": EVERY_STAGE[files[name]] for name in files}
    )
    command = ["glslc", "-c", "--target-env=vulkan1.2", *os.listdir("glslc")]
    subprocess.run(command, cwd="glslc", check=True)
    for short, name in files.items():
        (theirs,) = project.root.glob(f"glslc/{short.replace('.', '')}*.spv")
        for ours in (f"dist/plain/{name}.spv", f"dist/small/{name}.spv"):
            spirv.validate(ours, "vulkan1.0" if name.startswith("a.") else "vulkan1.2")
            assert spirv.interface(ours) == spirv.interface(theirs), ours


@pytest.mark.parametrize("flags", [["--shake"], ["--minify", "--freeze"]])
def test_optimising_leaves_alone_what_it_does_not_understand(project, flags):
    project.write({"shaders/a.comp": TRAPS, "shaders/shared.h": SHARED_HEADER})
    project.run("build", "--emit", "spv", "-o", "out")
    project.run("build", "--emit", "glsl,spv", *flags)
    assert "unused()" not in project.read("dist/a.comp")
    assert spirv.interface("dist/a.comp.spv") == spirv.interface("out/a.comp.spv")
    code = spirv.disassemble("dist/a.comp.spv")
    for kept in ('"total  =  %f; 0.50"', "%float_123", "%float_456", "NonUniform", "Unroll"):
        assert kept in code
    assert "Binding 5" in code


def test_a_string_that_looks_like_a_comment_survives(project):
    top = "#extension GL_EXT_debug_printf : require\nfloat one() { return 1.0; }\n"
    project.write({"a.comp": shader(top, '\ndebugPrintfEXT("a // {%f", one());\n')})
    project.run("build", "--emit", "spv", "--minify")
    assert '"a // {%f"' in spirv.disassemble("dist/a.comp.spv")


def test_a_full_precision_copy_is_not_inlined(project):
    top = f"{COLOR}{PUSH}layout(location = 0) in mediump vec4 narrow;\n"
    project.write({"a.frag": shader(top, "vec4 wide = narrow; color = wide * wide;")})
    project.run("build", "--emit", "spv", "--minify")
    code = spirv.disassemble("dist/a.frag.spv")
    (product,) = re.findall(r"(%\w+) = OpFMul", code)
    assert f"OpDecorate {product} RelaxedPrecision" not in code


def test_specialisation_constants_can_be_set_after_overrides_and_minifying(project):
    project.write({"a.frag": SPECIALISED})
    project.run("build", "--emit", "spv", "--minify", "STEPS=3")
    for defaults, pixel in (("9:0", [0, 191, 96]), ("0:4 1:true 2:0.25", [255, 64, 128])):
        picture = draw(spirv.as_glsl("dist/a.frag.spv", defaults), (2, 2))
        assert picture[0, 0, :3].tolist() == pixel


@pytest.mark.parametrize("compiler", ["glslc", "glslangValidator"])
def test_equal_inputs_give_equal_bytes_and_are_cached(project, only, compiler):
    for folder in ("here", "far/away"):
        project.write({f"{folder}/a.frag": EVERY_STAGE["a.frag"]})
    real, tools = need_program(compiler), only()
    wrapper = tools / compiler
    wrapper.write_text(f'#!/bin/sh\necho "$@" >> {tools}/log\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    project.run("build", "here", "--emit", "spv", "-o", "out")
    for _ in range(2):
        project.run("build", "far/away", "--emit", "spv", "--no-validate")
    assert project.files("dist") == project.files("out")
    assert project.files()["a.frag.spv"].startswith(b"\x03\x02\x23\x07")
    assert (tools / "log").read_text().count("--target-env") == 2


def test_spirv_for_opengl(project):
    top = f"{COLOR}layout(location = 0) uniform float time;\n"
    project.write({"a.frag": shader(top, "color = vec4(time);")})
    project.run("build", "--emit", "spv")
    spirv.validate("dist/a.frag.spv", "opengl4.5")
    assert "OriginLowerLeft" in spirv.disassemble("dist/a.frag.spv")
    project.write({"a.frag": SPECIALISED})
    project.run("check", "--target", "gl")


@pytest.mark.parametrize("flags", [[], ["--minify"]])
def test_a_one_file_program_gets_a_module_for_each_stage(project, flags):
    project.write({"shaders/a.glsl": ONE_FILE, "shaders/b.vert": EVERY_STAGE["a.vert"]})
    emit = ["--emit", "spv,c,rust,manifest", *flags]
    summary = project.run("build", *emit).stderr
    project.run("build", "--check", *emit)
    project.run("build", "shaders/b.vert", *emit)
    assert "a.glsl.spv" not in project.files()
    for stage, model in (("vert", "Vertex"), ("frag", "Fragment")):
        module = f"dist/a.glsl.{stage}.spv"
        assert module in summary
        spirv.validate(module, "vulkan1.0")
        assert f"OpEntryPoint {model}" in spirv.disassemble(module)
        assert f"uint32_t a_glsl_{stage}_spv[]" in project.read("dist/a.glsl.h")
        assert f"const A_GLSL_{stage.upper()}_SPV:" in project.read("dist/shaders.rs")


def test_the_manifest_keeps_a_one_file_program_that_is_not_rebuilt(project):
    project.write({"shaders/a.glsl": ONE_FILE, "shaders/b.vert": EVERY_STAGE["a.vert"]})
    for arguments in ([], ["shaders/b.vert"], ["--check"]):
        project.run("build", "--emit", "spv,manifest", *arguments)


def test_webgl_has_no_spirv(project):
    project.write({"a.frag": fragment()})
    (error,) = project.diagnostics("build", "--emit", "spv")
    assert error["message"].startswith("there is no SPIR-V for '#version 300 es'")


def example(language):
    manual = (REPOSITORY / "docs" / "vulkan.md").read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1]


@pytest.fixture
def application(project, tmp_path, monkeypatch):
    """A project of two entries and a chunk, with this glslpack first on the PATH."""
    (command := tmp_path / "glslpack").write_text(
        f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m glslpack "$@"\n'
    )
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    top = f'{COLOR}#include "level.h"\n'
    project.write(
        {
            "shaders/level.h": "const float LEVEL = 3.0;\n",
            "shaders/post/sky.frag": shader(top.replace("level", "../level"), "color.r = LEVEL;"),
            "shaders/a.vert": EVERY_STAGE["a.vert"],
        }
    )
    return project


def output_of(program, *arguments):
    done = subprocess.run([need_program(program), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_the_cmake_rule(application, generator):
    head = "cmake_minimum_required(VERSION 3.20)\nproject(app NONE)\nadd_custom_target(app)\n"
    application.write({"CMakeLists.txt": head + example("cmake")})
    output_of("cmake", "-B", "build", "-G", generator)
    build, module = ("cmake", "--build", "build", "-t", "app"), "build/spv/post/sky.frag.spv"
    assert "Built 2 bundles" in output_of(*build)
    assert "%float_3" in spirv.disassemble(module)
    assert "bundles" not in output_of(*build)
    application.write({"shaders/level.h": "const float LEVEL = 7.0;\n"})
    output_of(*build)
    assert "%float_7" in spirv.disassemble(module)


def test_the_build_script(application):
    manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    main = 'include!(concat!(env!("OUT_DIR"), "/shaders.rs"));\n'
    main += 'fn main() { print!("{:x}", POST_SKY_FRAG_SPV[0]); }\n'
    application.write({"Cargo.toml": manifest, "build.rs": example("rust"), "src/main.rs": main})
    assert output_of("cargo", "run", "--quiet", "--offline") == "7230203"
