import gzip
import io
import itertools
import re
import shlex
import sys
import time

import pytest
from click.shell_completion import ShellComplete

from glslpack.cli import main
from glslpack.cli.report import progress_line
from glslpack.diagnostics import Diagnostic
from glslpack.render import verify
from support.project import fragment

VERTEX = "#version 300 es\nvoid main() { gl_Position = vec4(0.0); }\n"


def preview_line(result):
    return shlex.split(result.stderr.splitlines()[-1].removeprefix("See it: "))


def test_summary_ends_with_a_preview_line_that_a_shell_can_run(project):
    project.write({"shaders/a.vert": VERTEX, "shaders/it's $HOME; 雲.frag": fragment()})
    result = project.run("build", "-o-out", "--host", "raw")
    assert result.stdout == ""
    assert "Built 2 bundles" in result.stderr
    path = "./-out/it's $HOME; 雲.frag"
    assert preview_line(result) == ["glslpack", "preview", path, "--host", "raw"]


def test_preview_line_without_a_bundle_file(sky):
    (sky.root / "shaders/flat.frag").unlink()
    words = preview_line(sky.run("build", "--emit", "js", "LEVEL=1.0 / 2.0"))
    assert words[2:] == ["shaders/sky.frag", "-D", "LEVEL=1.0 / 2.0"]


def test_summary_shows_bytes_before_after_and_gzipped(sky):
    sky.run("build")
    before = sky.files()["sky.frag"]
    said = sky.run("build", "--minify").stderr
    after = sky.files()["sky.frag"]
    sizes = re.search(r"dist/sky.frag +(\d+) -> +(\d+) bytes, +(\d+) gzipped", said).groups()
    assert list(map(int, sizes)) == [len(before), len(after), len(gzip.compress(after))]


def test_verify_says_which_entries_it_could_not_draw(sky):
    compute = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n"
    sky.write({"shaders/mesh.vert": VERTEX, "shaders/sum.comp": compute})
    found = sky.diagnostics("build", "--minify", "--verify", status=0)
    assert [(d["code"], d["entry"]) for d in found] == [("not-verified", "shaders/sum.comp")]


def test_verify_fails_the_build_even_if_an_unverified_one_is_cached(sky, monkeypatch):
    sky.run("build", "--minify", "-o", "unverified")
    difference = Diagnostic("error", "verify-failed", "the pictures differ")
    monkeypatch.setattr(verify, "verify", lambda shader: [difference])
    assert sky.diagnostics("build", "--minify", "--verify")[0]["code"] == "verify-failed"
    assert not (sky.root / "dist").exists()


def test_misspelt_command(project):
    assert "Did you mean build?" in project.run("biuld", status=2).stderr


def test_a_desktop_shader_without_a_validator(sky):
    sky.write({"shaders/flat.frag": fragment().replace("300 es", "330")})
    nothing = {"PATH": str(sky.root)}
    assert "not validated" in sky.run("build", env=nothing).stderr
    assert list(sky.files()) == ["flat.frag", "sky.frag"]
    assert "install it" in sky.run("check", env=nothing, status=3).stderr
    assert "not validated" not in sky.run("build", "--no-validate", env=nothing).stderr
    sky.run("build", "--strict", env=nothing, status=3)


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ([], "bu", ["build"]),
        (["build"], "--wa", ["--watch"]),
        (
            ["build", "--emit"],
            "glsl,",
            ["glsl,js", "glsl,html", "glsl,manifest", "glsl,c", "glsl,rust", "glsl,spv"],
        ),
        (["check", "--target"], "web", ["webgl1", "webgl2"]),
    ],
)
def test_completion(words, typed, offered):
    found = ShellComplete(main, {}, "glslpack", "_GLSLPACK_COMPLETE").get_completions(words, typed)
    assert sorted(each.value for each in found) == sorted(offered)


@pytest.mark.parametrize(
    ("is_terminal", "seconds", "expected"),
    [
        (True, 0, ""),
        (True, 1, "\r\x1b[KCompiling: 1 of 2 (50%)\r\x1b[K"),
        (False, 1, ""),
        (False, 9, "Compiling: 1 of 2 (50%)\n"),
    ],
)
def test_progress_appears_only_in_long_builds(monkeypatch, is_terminal, seconds, expected):
    stream, clock = io.StringIO(), itertools.count(step=seconds)
    stream.isatty = lambda: is_terminal
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        patch.setattr(time, "monotonic", lambda: next(clock))
        with progress_line() as progress:
            progress(1, 2)
            progress(2, 2)
    assert stream.getvalue() == expected
