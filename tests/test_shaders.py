"""The project's own shaders, and their bundles in dist/."""

import numpy as np
import pytest

from support.needs import REPOSITORY
from support.pictures import difference, draw, read_image

DEMOS = ["clouds", "octaves", "variants", "warp"]


def test_dist_is_up_to_date(project, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    project.run("build", "shaders", "-o", "dist", "--check", "--no-cache", "--strict")


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_has_detail_and_follows_the_pointer(name):
    text = (REPOSITORY / "dist" / f"{name}.frag").read_text("utf-8")
    picture = draw(text, (64, 48))
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 300
    assert difference(picture, draw(text, (64, 48), u_mouse=(5, 40))) > 20


@pytest.mark.parametrize(
    ("name", "later"),
    [("planet", "--camera=120,0"), ("ink", "--frame=20")],
    ids=["mesh", "feedback"],
)
def test_a_demo_of_several_shaders_has_detail_and_moves(project, name, later):
    pictures = []
    for flags in ([], [later]):
        project.run("render", REPOSITORY / "dist" / f"{name}.frag", "--size=64x48", *flags)
        pictures.append(read_image(f"{name}.png"))
    assert len(np.unique(pictures[1].reshape(-1, 3), axis=0)) > 300
    assert difference(*pictures) > 20


def test_they_draw_the_same_when_minified(project):
    flags = ["--minify", "--freeze", "--verify", "--strict"]
    assert project.diagnostics("build", REPOSITORY / "shaders", *flags, status=0) == []
