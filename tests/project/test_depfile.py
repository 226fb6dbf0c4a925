import os
import shlex
import subprocess

import pytest

from support.needs import need_program
from support.project import COMMAND, fragment

GLSLPACK = shlex.join(COMMAND)
CHUNK = "shaders/my lib/#1 $雲.glsl"
BUILD_FILES = {
    "Makefile": f"""\
all: dist/sky.frag dist/flat.frag
dist/%.frag: shaders/%.frag
\t{GLSLPACK} build $< -o dist --depfile $@.d
-include dist/*.d
""",
    "build.ninja": f"""\
rule glslpack
  command = {GLSLPACK} build $in -o dist --depfile $out.d --emit glsl,js
  depfile = $out.d
  deps = gcc
build dist/sky.frag: glslpack shaders/sky.frag
build dist/flat.frag: glslpack shaders/flat.frag
""",
}


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_real_build_tool(sky, tool):
    def rebuilt():
        done = subprocess.run([need_program(tool), "-j2"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return [name for name in ("flat", "sky") if f"build shaders/{name}" in done.stdout]

    def save(files):
        # Later than every output, however coarse the file system's clock is.
        latest = max(path.stat().st_mtime_ns for path in sky.root.glob("dist/*"))
        sky.write(files)
        for name in files:
            while os.stat(name).st_mtime_ns <= latest:
                os.utime(name)

    include = f'#include "{CHUNK.removeprefix("shaders/")}"\n'
    sky.write(BUILD_FILES | {"shaders/level.glsl": include, CHUNK: "#define LEVEL 0.25\n"})
    assert (rebuilt(), rebuilt()) == (["flat", "sky"], [])
    save({CHUNK: "#define LEVEL 0.5\n"})
    assert rebuilt() == ["sky"]
    assert "LEVEL 0.5" in sky.read("dist/sky.frag")
    save({CHUNK: "#define LEVEL 0.5\n"})
    assert (rebuilt(), rebuilt()) == (["sky"], [])
    os.remove(CHUNK)
    save({"shaders/level.glsl": "#define LEVEL 1.0\n"})
    assert rebuilt() == ["sky"]


def test_every_output_is_listed_with_the_config(sky):
    sky.write({"glslpack.toml": 'emit = ["glsl", "manifest"]'})
    sky.run("build", "--depfile", "deps/all.d")
    rules = dict(
        line.split(":") for line in sky.read("deps/all.d").replace("\\\n", "").splitlines()
    )
    assert rules["dist/flat.frag"].split() == ["shaders/flat.frag", "glslpack.toml"]
    assert len(rules["dist/manifest.json"].split()) == 4


def test_name_that_make_would_take_for_a_recipe(sky):
    sky.write({"shaders/a;echo.frag": fragment()})
    assert "cannot name" in sky.run("build", "--depfile", "all.d", status=2).stderr
    assert not (sky.root / "dist").exists()
