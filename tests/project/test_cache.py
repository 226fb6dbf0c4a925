import os
import shlex
import shutil

import pytest

from glslpack.project import cache
from support.needs import need_program
from support.pictures import grey
from support.project import fragment

BOTH = ["shaders/flat.frag", "shaders/sky.frag"]


@pytest.fixture
def built(sky, compiled):
    sky.run("build")
    assert compiled() == BOTH
    return sky


def level(project, *flags):
    project.run("build", *flags)
    return grey(project.read("dist/sky.frag"))


def test_cached_build_gives_the_same_files_and_warnings(sky, compiled):
    sky.write({"shaders/old.frag": fragment("// Größe").encode("latin-1")})
    command = ("build", "--emit", "glsl,js,html,manifest", "--vary", "LEVEL=0,1")
    first = sky.diagnostics(*command, status=0), sky.files()
    assert first[0]
    assert compiled()
    shutil.rmtree(sky.root / "dist")
    assert (sky.diagnostics(*command, status=0), sky.files()) == first
    assert compiled() == []


def test_contents_count_and_dates_do_not(built, compiled):
    chunk = built.root / "shaders/level.glsl"
    os.utime(chunk, (1, 1))
    assert (level(built), compiled()) == (0.25, [])
    chunk.write_text("const float LEVEL = 0.75;\n")
    os.utime(chunk, (1, 1))
    assert (level(built), compiled()) == (0.75, ["shaders/sky.frag"])


def test_include_that_now_leads_to_another_file(built):
    (built.root / "shaders/level.glsl").rename(built.root / "level.glsl")
    built.write({f"{name}/level.glsl": f"const float LEVEL = 0.{name};\n" for name in "246"})
    assert level(built) == 0.25
    assert level(built, "-I", "2", "-I", "4") == 0.2
    assert level(built, "-I", "4", "-I", "2") == 0.4
    link = built.root / "shaders/level.glsl"
    for name in "62":
        link.unlink(missing_ok=True)
        link.symlink_to(f"../{name}/level.glsl")
        assert level(built, "-I", "4") == int(name) / 10


def test_chunk_that_is_gone_or_no_longer_allowed(sky):
    sky.write({"../lib/level.glsl": "const float LEVEL = 1.0;\n"})
    sky.write({"shaders/sky.frag": fragment('#include "../../lib/level.glsl"', "LEVEL")})
    sky.run("build", "-I", "../lib")
    assert sky.diagnostics("build")[0]["code"] == "outside-project"
    (sky.root / "../lib/level.glsl").unlink()
    assert sky.diagnostics("build", "-I", "../lib")[0]["code"] == "missing-chunk"


@pytest.mark.parametrize(
    "flag", ["LEVEL=1", "--minify", "--target=gles", "--host=raw", "--strict", "--no-validate"]
)
def test_options_count(built, compiled, flag):
    built.run("build", flag)
    assert compiled() == BOTH


def test_unvalidated_result_is_not_taken_for_a_valid_one(project):
    project.write({"a.frag": fragment(value="nothing")})
    project.run("build", "--no-validate")
    project.run("build", status=1)


def test_new_or_changed_stage_is_linked_again(project):
    project.write({"a.frag": fragment("in vec2 at;", "at.x")})
    project.run("build")
    project.write({"a.vert": "#version 300 es\nout vec3 at;\nvoid main() { at = vec3(0); }\n"})
    project.run("build", status=1)


def test_versions_count(sky, compiled, monkeypatch):
    real = shlex.quote(need_program("glslangValidator"))
    sky.write({"shim": f'#!/bin/sh\n[ "$1" = --version ] && exec echo $SAYS\nexec {real} "$@"\n'})
    (sky.root / "shim").chmod(0o755)

    def rebuilt(says):
        sky.run("build", "--validator", "./shim", env={"SAYS": says})
        return compiled()

    assert [rebuilt("12"), rebuilt("12"), rebuilt("16")] == [BOTH, [], BOTH]
    monkeypatch.setattr(cache, "VERSION", "99.0")
    assert rebuilt("16") == BOTH


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, other: b"",
        lambda data, other: data[: len(data) // 2],
        lambda data, other: data.replace(b"vec4(", b"vec3("),
        lambda data, other: b"\x80\xff" * 99,
        lambda data, other: other,
    ],
)
def test_damaged_records_are_rebuilt(built, compiled, damage):
    expected = built.files()
    records = built.files(".glslpack-cache")
    for name, other in zip(records, reversed(records.values()), strict=True):
        built.write({f".glslpack-cache/{name}": damage(records[name], other)})
    for rebuilt in (BOTH, []):
        built.run("build")
        assert (built.files(), compiled()) == (expected, rebuilt)


def test_cache_that_cannot_be_written(sky):
    sky.write({".glslpack-cache": "a file"})
    assert level(sky) == 0.25


def test_no_cache_neither_reads_nor_writes(built, compiled):
    before = built.files(".glslpack-cache")
    built.run("build", "--no-cache")
    assert compiled() == BOTH
    built.run("build", "--no-cache", "LEVEL=1")
    assert built.files(".glslpack-cache") == before


def test_check_reads_and_never_writes(built, compiled):
    built.run("build", "--strict")  # Only such a build has run the lints.
    compiled()
    built.write({"shaders/flat.frag": fragment(value="0.0")})
    before = built.state()
    built.run("check", "--strict")
    assert (compiled(), built.state()) == (["shaders/flat.frag"], before)


def test_old_records_are_removed(built):
    old = built.files(".glslpack-cache")
    for path in (built.root / ".glslpack-cache").iterdir():
        os.utime(path, (1, 1))
    built.run("build", "LEVEL=1")
    assert old.keys().isdisjoint(built.files(".glslpack-cache"))
    assert built.read(".glslpack-cache/.gitignore") == "*\n"


def test_a_file_that_takes_the_place_of_a_hosts_chunk(project):
    shader = "#include <common>\nvoid main() { gl_FragColor = vec4(PI); }\n"
    host = '[hosts.mine]\nprefix = "precision highp float;"\nincludes.common = "#define PI 3.0"\n'
    config = host + '[[hosts.mine.evidence]]\nincludes = ["common"]\n'
    project.write({"a.frag": shader, "glslpack.toml": config})
    project.run("build")
    project.write({"common.glsl": "const int N = 1;\n"})
    assert project.diagnostics("check") == project.diagnostics("check", "--no-cache")


def test_an_include_of_the_common_file_that_leads_elsewhere(project):
    image = "void mainImage(out vec4 c, vec2 at) { c = vec4(LEVEL); }\n"
    project.write({"toy/Image.glsl": image, "toy/Common.glsl": '#include "level.glsl"\n'})
    project.write({"level.glsl": "const float LEVEL = 0.5;\n"})
    project.run("build")
    project.write({"toy/level.glsl": ""})
    assert project.diagnostics("check") == project.diagnostics("check", "--no-cache")


def test_a_new_repository_hides_the_manifest_above_it(project, monkeypatch):
    project.write({"package.json": '{"dependencies": {"three": "*"}}'})
    project.write({"app/a.frag": "void main() { float x = 1.0; gl_FragColor = vec4(x); }"})
    monkeypatch.chdir(project.root / "app")
    project.run("build")
    (project.root / "app/.git").mkdir()
    assert project.diagnostics("check") == project.diagnostics("check", "--no-cache")
