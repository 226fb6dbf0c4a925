"""`-` for stdin and stdout."""

import pytest
from click.testing import CliRunner

from glslpack.cli import main
from support.project import fragment


def piped(text, *arguments):
    return CliRunner().invoke(main, arguments, input=text, catch_exceptions=False)


@pytest.mark.parametrize(("emit", "suffix"), [("glsl", ""), ("js", ".js"), ("c", ".h")])
def test_stdout_gets_what_the_file_would(sky, emit, suffix):
    before = sky.state()
    printed = sky.run("build", "shaders/sky.frag", "-o", "-", "--emit", emit, "--minify")
    assert sky.state() == before
    sky.run("build", "--emit", emit, "--minify")
    assert printed.stdout_bytes == sky.files()[f"sky.frag{suffix}"]


def test_stdin_includes_from_the_working_folder(sky):
    sky.write({"glslpack.toml": 'emit = ["js", "manifest"]\nsource_map = true'})
    before = sky.state()
    result = piped(fragment('#include "shaders/level.glsl"', "LEVEL"), "build", "-", "LEVEL=0.5")
    assert result.stdout == fragment("const float LEVEL = 0.5;", "LEVEL")
    assert sky.state() == before


@pytest.mark.parametrize(
    ("text", "message"), [(fragment(value="oops"), "<stdin>:5:"), (b"\xff\xfea\0", "not UTF-8")]
)
def test_errors_print_no_bundle(project, text, message):
    result = piped(text, "build", "-")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "build -o -",
        "build shaders/sky.frag -o - --vary LEVEL=0,1",
        "build shaders/sky.frag -o - --emit glsl,c",
        "build shaders/sky.frag -o - --watch",
        "build - -o dist",
        "build --depfile -",
        "snapshot --update --dir -",
    ],
)
def test_what_a_stream_cannot_hold(sky, arguments):
    before = sky.state()
    assert sky.run(*arguments.split(), status=2).stdout == ""
    assert sky.state() == before


@pytest.mark.parametrize(("flags", "start"), [([], b"\x89PNG"), (["--duration=0.1"], b"GIF")])
def test_a_picture(project, flags, start):
    assert piped(fragment(), "render", "-", "--size=4", *flags).stdout_bytes.startswith(start)
    assert project.state() == {}
