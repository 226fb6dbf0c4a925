"""inspect, render, snapshot and probe, for shaders in strings."""

import json

import pytest
from PIL import Image

from support.sketches import COLOUR, FILES, SKETCH, UNKNOWN, WITH_CHOICE, raw_page


@pytest.fixture
def sketch(project):
    project.write(FILES)
    return project


def colour(project, name):
    with Image.open(project.root / name) as picture:
        return pytest.approx([level / 255 for level in picture.getpixel((2, 2))[:3]], abs=0.01)


def inspect(project, path):
    return json.loads(project.run("inspect", path, "--format", "json").stdout)


def mean(project, *arguments):
    result = project.run("probe", *arguments, "--samples", 16, "--format", "json")
    return json.loads(result.stdout)["components"][0]["mean"]


def test_inspect_gives_places_in_the_files(sketch):
    found = inspect(sketch, "sketch.js#fragSrc")
    assert [(c["name"], c["file"], c["line"]) for c in found["constants"]] == [
        ("RED", "sketch.js", 8),
        ("COUNT", "sketch.js", 9),
        ("GREEN", "lib.js", 2),
    ]
    assert found["switches"] == [{"name": "DARK", "file": "sketch.js", "line": 12}]
    assert found["files"] == ["sketch.js", "lib.js"]
    assert "tex  sketch.js:18" in sketch.run("inspect", "sketch.js#copySrc").stdout


@pytest.mark.parametrize("command", [("inspect",), ("probe", "p.x")])
def test_several_fragment_shaders_are_listed_to_choose_from(sketch, command):
    said = sketch.run(command[0], "sketch.js", *command[1:], status=2).stderr
    assert "name one of sketch.js#fragSrc, sketch.js#copySrc, sketch.js#vertSrc" in said


def test_a_file_stands_for_its_only_fragment_shader_or_chunk(sketch):
    lines = SKETCH.split("\n")
    sketch.write({"sketch.js": "\n".join([*lines[:16], *lines[19:21], "}"])})
    assert inspect(sketch, "sketch.js")["entry"] == "sketch.js#fragSrc"
    assert mean(sketch, "sketch.js", "green()", "GREEN=0.75") == 0.75
    sketch.write({"lone.js": "export const f = /* glsl */`float f(vec2 p) { return 2.0; }`;"})
    assert mean(sketch, "lone.js", "f(p)") == 2


def test_probe_points_into_the_files(sketch):
    said = sketch.run("probe", "sketch.js#fragSrc", "green(p)", status=1).stderr
    assert "<expression>:1:1" in said and "at lib.js:3" in said


def test_pictures_are_named_after_the_file_and_the_string(sketch):
    sketch.run("render", "sketch.js#fragSrc", "--size", 8, "RED=1")
    assert (1, *COLOUR[1:]) == colour(sketch, "sketch.fragSrc.png")
    sketch.run("render", "sketch.js#vertSrc", "--size", 8)
    assert colour(sketch, "sketch.vertSrc.png") == COLOUR
    assert "Wrote sketch.png" in sketch.run("render", "sketch.js").stderr


def test_files_with_one_name_keep_their_folders(project):
    project.write({f"{folder}/{name}": text for folder in "ab" for name, text in FILES.items()})
    project.run("render", ".", "-o", "out/", "--size", 8)
    names = [f"{folder}/sketch.{name}" for folder in "ab" for name in ("copySrc", "fragSrc")]
    assert list(project.files("out")) == [f"{name}.png" for name in names]
    project.run("snapshot", "--update", "--size", 8)
    assert list(project.files("snapshots")) == [f"{name}.frag.png" for name in names]
    project.run("snapshot", "b/sketch.js#fragSrc", "--size", 8)
    project.run("snapshot", "b/sketch.js", "--size", 8, "RED=1", status=1)


def test_a_string_is_a_texture(sketch):
    sketch.run("render", "sketch.js#copySrc", "--texture", "tex=sketch.js#fragSrc", "-o", "a.png")
    assert colour(sketch, "a.png") == (0.5, 0.2, 0.25)
    sketch.write({"glslpack.toml": '[files."sketch.js#copySrc"]\ntextures = { tex = "b.js" }'})
    sketch.write({"b.js": WITH_CHOICE})
    sketch.run("render", "sketch.js#copySrc", "-o", "a.png")
    assert colour(sketch, "a.png") == (0, 0, 0.5)


def test_every_command_takes_the_choice_that_is_sound(project):
    project.write({"a.js": WITH_CHOICE})
    assert [constant["name"] for constant in inspect(project, "a.js")["constants"]] == ["A"]
    assert mean(project, "a.js", "A") == 0.5


def test_what_is_not_known_is_not_drawn(sketch):
    sketch.write({"a.js": UNKNOWN})
    assert "Skipped a.js#fs" in sketch.run("render", ".", "--size", 8).stderr
    for command in (("render", "a.js"), ("probe", "a.js", "p.x")):
        assert "'${mode}' at a.js:3" in sketch.run(*command, status=1).stderr
    assert "'${mode}' at a.js:3" in inspect(sketch, "a.js")["unknown"]


def test_an_override_is_blamed_for_an_error_in_its_declaration(project):
    shader = "`precision highp float;\nconst float A = 0.5;\nvoid main() {}`"
    project.write({"a.js": "\n" * 5 + raw_page(shader)})
    said = project.run("render", "a.js", "A=sin(1.0, 2.0)", status=2).stderr
    assert "a.js:8:" in said and "cannot set A" in said
