import os
import re
import weakref

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from glslpack.commands import render
from glslpack.render import encoding
from support.pictures import read_image
from support.project import fragment

TUNABLE = fragment("const int N = 1; uniform float g;", "float(N) / 255.0, g / 255.0, 1.0, 1.0")
CLOCK = fragment("uniform float u_time;", "u_time, 0.0, 0.0, 1.0")


def cells(path):
    """The red and green of each picture whose blue is full, row by row."""
    pixels = read_image(path)
    inside = np.pad(pixels[..., 2] == 255, ((1, 0), (1, 0)))
    corners = inside[1:, 1:] & ~inside[:-1, 1:] & ~inside[1:, :-1]
    rows = [pixels[y][corners[y], :2] for y in np.flatnonzero(corners.any(axis=1))]
    return [[tuple(cell) for cell in row.tolist()] for row in rows]


@pytest.fixture
def labels(monkeypatch):
    seen, original = [], render.contact_sheet

    def recording(pictures, given, *rest):
        seen.extend(given)
        return original(pictures, given, *rest)

    monkeypatch.setattr(render, "contact_sheet", recording)
    return seen


def test_the_last_name_runs_along_the_rows(project, labels):
    project.write({"a.frag": TUNABLE})
    project.run("render", "a.frag", "--vary", "g=10,20", "--vary", "N=1..3", "--size", "40x30")
    assert cells("a.png") == [[(n, g) for n in (1, 2, 3)] for g in (10, 20)]
    assert labels == [[f"g={g}", f"N={n}"] for g in (10, 20) for n in (1, 2, 3)]
    # Under the first picture there is light text.
    assert read_image("a.png")[40:70, 8:48].max() > 150


def test_a_shader_that_is_valid_only_with_the_varied_name(project):
    project.write({"a.frag": fragment("", "float(N) / 255.0, 0.0, 1.0, 1.0")})
    project.run("render", "a.frag", "--vary", "N=4,5", "--size", "8x8")
    assert cells("a.png") == [[(4, 0), (5, 0)]]


def test_a_folder_becomes_one_sheet_or_one_file_each(project, labels):
    vertex = "#version 300 es\nvoid main() { gl_Position = vec4(0); }"
    project.write({"s/a.frag": TUNABLE, "s/c.vert": vertex, "s/in/b.frag": fragment("", "0,0,1,1")})
    result = project.run("render", "s", "--size", "8x8", "--vary", "N=7,8")
    assert "Skipped s/c.vert: a vertex shader" in result.stderr
    assert cells("s.png") == [[(7, 0), (8, 0)], [(0, 0)]]
    assert labels == [["a.frag", "N=7"], ["a.frag", "N=8"], ["in/b.frag"]]
    project.run("render", "s", "-o", "out", "--size", "8x8", "--vary", "N=7,8")
    assert cells("out/a.N-8.png") == [[(8, 0)]]
    assert read_image("out/in/b.png").shape == (8, 8, 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--vary", "NN=1,2"], "no shader has"),
        (["--vary", "N=1,2.5"], "cannot set N"),
        (["--vary", "g=1,red"], "cannot set the float g"),
        (["--vary", "N=1..9", "--size", "9000x9000"], "the sheet would be"),
    ],
)
def test_bad_sweeps(project, flags, message):
    project.write({"a.frag": TUNABLE})
    assert message in project.run("render", "a.frag", *flags, status=2).stderr
    assert not os.path.exists("a.png")


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_an_animation_has_its_frames_and_its_length(project, name):
    project.write({"a.frag": CLOCK})
    project.run("render", "a.frag", "-o", name, "--size=16x16", "--time=0.2", "--duration=0.5")
    with Image.open(name) as image:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]
    assert [frame.getpixel((8, 8))[0] for frame in frames] == pytest.approx(
        [255 * (0.2 + number / 30) for number in range(15)], abs=4
    )
    assert sum(frame.info["duration"] for frame in frames) == 500
    assert frames[0].info["loop"] == 0


@pytest.mark.parametrize(
    ("output", "pattern"),
    [("f/a.png", "f/a-{:04}.png"), ("f/%02d.png", "f/{:02}.png"), ("f/", "f/a-{:04}.png")],
)
def test_numbered_frames(project, output, pattern):
    project.write({"a.frag": CLOCK})
    project.run("render", "a.frag", "-o", output, "--size=4x4", "--duration=0.6", "--fps=5")
    assert [read_image(pattern.format(n))[0, 0, 0] for n in range(3)] == [0, 51, 102]
    assert len(os.listdir("f")) == 3


@pytest.mark.parametrize("encode", [encoding.encode_gif, encoding.encode_webp])
def test_encoders_do_not_hoard_frames(tmp_path, encode):
    made, alive = [], []

    def frame(number):
        alive.append(sum(each() is not None for each in made))
        picture = Image.new("RGBA", (8, 8), (10 * number, 0, 0, 255))
        made.append(weakref.ref(picture))
        return picture

    with open(tmp_path / "a", "wb") as file:
        encode(map(frame, range(20)), 20, 10, file)
    assert len(made) == 20
    assert max(alive) <= 1


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_video_has_its_frames_its_rate_and_its_colours(project, name):
    project.write({"a.frag": fragment("uniform float u_time;", "u_time, 0.8, 0.2, 1.0")})
    project.run("render", "a.frag", "-o", name, "--size=33x32", "--duration=0.5", "--fps=20")
    with av.open(name) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([n / 20 for n in range(10)])
    colours = np.array([frame.to_ndarray(format="rgb24")[8, 8] for frame in frames])
    assert np.abs(colours - [(255 * n / 20, 204, 51) for n in range(10)]).max() <= 5


def test_timing_names_each_variant(project):
    project.write({"a.frag": TUNABLE})
    said = project.run("render", "a.frag", "--vary=N=1,2", "--size=8", "--timing").stderr
    assert re.findall(r"\d\.\d\d ms a frame: (.*)", said) == ["a.frag N=1", "a.frag N=2"]


def test_numbered_frames_replace_no_picture_of_the_users(project):
    project.write({"a.frag": CLOCK})
    Image.new("RGB", (2, 2)).save("a-0000.png")
    before = project.state()
    project.run("render", "a.frag", "-o", "a.png", "--size=4x4", "--duration=0.1", status=2)
    assert project.state() == before
