import os

import pytest

from support.pictures import read_image
from support.project import fragment

STORED, DIFFERENCE = "snapshots/shaders/a.frag.png", "snapshots/shaders/a.frag.diff.png"
SOURCE = fragment(
    "uniform float u_time; const float RED = 100.0, SPEED = 50.0, SPOT = 0.0;",
    "vec3(RED, SPEED * u_time, all(lessThan(gl_FragCoord.xy, vec2(SPOT))) ? 255 : 0) / 255.0, 1.0",
)


@pytest.fixture(autouse=True)
def stored(project):
    project.write({"shaders/a.frag": SOURCE})
    project.run("snapshot", "--update")


def test_a_snapshot_is_a_plain_png_however_the_entry_is_named(project):
    assert read_image(STORED).shape == (192, 256, 3)
    assert read_image(STORED)[0, 0].tolist() == [100, 50, 0]
    for path in ("shaders", "shaders/a.frag", ".", project.root / "shaders/a.frag"):
        assert "1 unchanged" in project.run("snapshot", path).stderr


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["RED=102"], 0),
        (["RED=103"], 1),
        (["RED=101", "--tolerance=0"], 1),
        (["SPEED=60"], 1),
        (["SPOT=7"], 0),
        (["SPOT=8"], 1),
        (["SPOT=1", "--allow=0"], 1),
        (["--size=64x64"], 1),
    ],
)
def test_the_tolerance(project, arguments, status):
    project.run("snapshot", *arguments, status=status)
    assert os.path.exists(DIFFERENCE) == bool(status)


def test_a_change_is_shown_side_by_side_until_it_is_accepted(project):
    message = project.run("snapshot", "SPOT=20", status=1).stderr
    assert "400 of 49,152 pixels" in message
    assert DIFFERENCE in message
    row = read_image(DIFFERENCE)[8 + 190]
    assert [row[10 + 264 * panel].tolist() for panel in range(3)] == [
        [100, 50, 0],
        [100, 50, 255],
        [255, 255, 0],
    ]
    assert row[100 + 264 * 2].max() < 64
    assert read_image(STORED)[-1, 0, 2] == 0
    project.run("snapshot", "SPOT=20", "--update")
    assert not os.path.exists(DIFFERENCE)
    project.run("snapshot", "SPOT=20")


def test_update_leaves_alone_what_is_within_the_tolerance(project):
    project.run("snapshot", "RED=101", "--update")
    assert read_image(STORED)[0, 0, 0] == 100


def test_missing_and_damaged_snapshots_fail_and_can_be_stored(project):
    project.write({"shaders/b.frag": fragment(), STORED: "not a picture"})
    assert "2 snapshots: 2 missing" in project.run("snapshot", status=1).stderr
    assert not os.path.exists("snapshots/shaders/b.frag.png")
    project.run("snapshot", "--update")
    project.run("snapshot")


def test_nothing_is_stored_while_an_entry_has_errors(project):
    project.write({"shaders/b.frag": fragment("", "nope")})
    project.run("snapshot", "RED=0", "--update", status=1)
    assert read_image(STORED)[0, 0, 0] == 100
