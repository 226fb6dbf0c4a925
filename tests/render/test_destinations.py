"""Which files a picture may replace."""

import io

import pytest
from PIL import Image

from support.project import fragment


def photo():
    Image.new("RGB", (2, 2), (9, 9, 9)).save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


@pytest.fixture
def workshop(project):
    wood = fragment("uniform sampler2D map;", "texture(map, vec2(0.5))")
    project.write({"noise.frag": fragment("const float N = 1.0;", "N"), "wood.frag": wood})
    return project


def refused(project, command):
    before = project.state()
    said = project.run(*command.split(), "--size=2", status=2).stderr
    assert project.state() == before
    return said


@pytest.mark.parametrize(
    ("texture", "command"),
    [
        ("noise.png", "render noise.frag"),
        ("noise.png", "render noise.frag --vary N=0,1"),
        ("noise.gif", "render noise.frag --duration 0.1"),
        ("sheet.png", "render noise.frag wood.frag"),
        ("maps/noise.png", "render noise.frag -o maps/"),
        ("maps/n-0001.png", "render noise.frag -o maps/n.png --duration 0.1"),
        ("snapshots/noise.frag.png", "snapshot noise.frag --update"),
        ("snapshots/noise.frag.diff.png", "snapshot noise.frag"),
    ],
)
def test_no_name_that_glslpack_chose_replaces_a_texture(workshop, texture, command):
    config = f'[files."wood.frag"]\ntextures = {{ map = "{texture}" }}'
    workshop.write({"glslpack.toml": config})
    workshop.run("render", "noise.frag", "--size=2", "-o", texture)
    assert f"{texture} is a texture" in refused(workshop, command)
    workshop.run("render", "noise.frag", "--size=2", "-o", texture)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("noise.png", "render noise.frag"),
        ("noise.gif", "render noise.frag --duration 0.1"),
        ("maps/noise.png", "render noise.frag -o maps/"),
        ("n-0001.jpg", "render noise.frag -o n.jpg --duration 0.1"),
    ],
)
def test_nor_any_other_picture_but_its_own(workshop, name, command):
    for _ in range(2):
        workshop.run(*command.split(), "--size=2")
    workshop.write({name: photo()})
    assert f"{name} is not marked" in refused(workshop, command)
    workshop.run("render", "noise.frag", "--size=2", "-o", name)
