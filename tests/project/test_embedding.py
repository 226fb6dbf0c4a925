"""The C headers and the Rust module, through real compilers."""

import struct
import subprocess

import pytest

from glslpack.emit import c, rust
from glslpack.project import runner
from support.needs import need_program
from support.project import fragment

AWKWARD = '// ??/ ??= ???) "q" \'c\' \\n */ %s é1 水 😀 \u202e \x7f7\t{x} r#"\n'
IDENTIFIERS = {
    "2d.frag": "shader_2d_frag",
    "a-b.frag": "a_b_frag",
    "a/c.frag": "a_c_frag",
    '__X "*.frag': "x_frag",
    "line\nbreak.frag": "line_break_frag",
    "long.frag": "long_frag",
    "水.frag": "u6c34_frag",
}
SPIRV = struct.pack("<11I", 0x07230203, 0xFFFFFFFF, 0x0A0D, *range(8))
COMPILERS = [("gcc", "-xc", "-std=c99"), ("g++", "-xc++", "-std=c++11"), ("g++", "-xc++")]


def run_c(project, compiler, headers, expressions):
    """The bytes of each array, as a program that includes every header twice prints them."""
    includes = "".join(f'#include "{each}"\n' for each in headers * 2)
    body = "".join(f"fwrite({each}, 1, sizeof {each}, stdout);\n" for each in expressions)
    project.write({"main.c": f"#include <stdio.h>\n{includes}int main(void) {{\n{body}}}\n"})
    strict = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([need_program(compiler[0]), *compiler[1:], *strict, "main.c"], check=True)
    return subprocess.check_output(["./a.out"])


def run_rust(project, prelude, expressions):
    body = "".join(f"std::io::stdout().write_all({each}).unwrap();\n" for each in expressions)
    project.write({"main.rs": f"use std::io::Write;\n{prelude}\nfn main() {{\n{body}}}\n"})
    subprocess.run([need_program("rustc"), "-Dwarnings", "main.rs"], check=True)
    return subprocess.check_output(["./main"])


@pytest.fixture
def bundles(project):
    for index, name in enumerate(IDENTIFIERS):
        top = AWKWARD * (2000 if name == "long.frag" else 1)
        project.write({f"shaders/{name}": fragment(top, f"{index}.0")})
    project.run("build", "--emit", "glsl,c,rust")
    return [project.files()[name] for name in IDENTIFIERS]


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_headers_hold_exactly_the_bundles(project, bundles, compiler):
    # An #include cannot spell every file name.
    copies = {f"{each}.h": project.files()[f"{name}.h"] for name, each in IDENTIFIERS.items()}
    project.write(copies)
    printed = run_c(project, compiler, list(copies), IDENTIFIERS.values())
    assert printed == b"".join(each + b"\0" for each in bundles)
    assert all(each.isascii() for each in copies.values())


@pytest.mark.parametrize("compiler", COMPILERS[:2], ids=" ".join)
def test_every_byte_on_both_sides_of_the_longest_literal(project, compiler):
    data = {f"n_{size}": (bytes(range(256)) * 17)[:size] for size in (0, 88, 89, 4095, 4096)}
    project.write({f"{name}.h": c.header(name, name, each) for name, each in data.items()})
    printed = run_c(project, compiler, [f"{name}.h" for name in data], data)
    assert printed == b"".join(each + b"\0" for each in data.values())


def test_rust_module_holds_exactly_the_bundles(project, bundles):
    constants = [f"shaders::{each.upper()}.as_bytes()" for each in IDENTIFIERS.values()]
    prelude = '#[path = "dist/shaders.rs"] mod shaders;'
    assert run_rust(project, prelude, constants) == b"".join(bundles)


def test_building_one_entry_keeps_every_name_and_constant(project, bundles):
    project.write({"shaders/a-b.frag": fragment()})
    project.run("build", "shaders/a-b.frag", "--emit", "glsl,c,rust")
    project.run("build", "--check", "--emit", "glsl,c,rust")


def test_spirv_is_cached_and_embedded_as_words(sky, monkeypatch):
    run_batch = runner.run_batch
    monkeypatch.setattr(
        runner, "run_batch", lambda *given: [r._replace(spirv=SPIRV) for r in run_batch(*given)]
    )
    sky.run("build", "--emit", "c,rust")
    monkeypatch.setattr(runner, "run_batch", None)
    sky.run("build", "--emit", "c,rust", "--check")
    for compiler in COMPILERS[:2]:
        assert run_c(sky, compiler, ["dist/sky.frag.h"], ["sky_frag_spv"]) == SPIRV
    words = "&SKY_FRAG_SPV.iter().flat_map(|w| w.to_le_bytes()).collect::<Vec<u8>>()"
    assert run_rust(sky, 'include!("dist/shaders.rs");', [words]) == SPIRV


def test_rust_literal_keeps_a_carriage_return(project):
    project.write({"m.rs": rust.module([rust.items("a_frag", b"a\r\n\\\n  b\0", b"")])})
    assert run_rust(project, "mod m;", ["m::A_FRAG.as_bytes()"]) == b"a\r\n\\\n  b\0"
