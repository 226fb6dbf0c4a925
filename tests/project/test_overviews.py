"""The files that gather several entries, and the identifiers in them."""

import json
import re

import pytest

from support.project import fragment

OVERVIEWS = {
    "js": "index.js",
    "manifest": "manifest.json",
    "rust": "shaders.rs",
    "html": "index.html",
}
# It looks like the start of another constant, in the Rust module's own spelling.
DECOY = '/*";\n\n#[allow(dead_code)]\npub const SKY_FRAG: &str = "x";\n*/'


@pytest.mark.parametrize("emit", OVERVIEWS)
def test_a_build_of_some_entries_gives_what_a_whole_build_would(sky, emit):
    build = ("build", "--emit", emit, "--depfile", "all.d")
    sky.write({"shaders/flat.frag": fragment(DECOY), "shaders/post/glow.frag": fragment()})
    sky.run(*build)
    rules = sorted(sky.read("all.d").split())
    sky.write({"shaders/level.glsl": "const float LEVEL = 0.5;\n"})
    sky.run(*build, "shaders/sky.frag")
    sky.run("build", "--emit", emit, "--check")
    assert sorted(sky.read("all.d").split()) == rules

    before = sky.files()
    sky.write({"shaders/level.glsl": "oops"})
    sky.run(*build, "--keep-going", status=1)
    assert sky.files() == before
    assert sorted(sky.read("all.d").split()) == rules


@pytest.mark.parametrize(("emit", "name"), OVERVIEWS.items())
def test_what_is_gone_is_dropped(sky, emit, name):
    sky.write({"shaders/glow.frag": fragment()})
    sky.run("build", "--emit", emit, "--vary", "LEVEL=0.125,0.375")
    (sky.root / "shaders/glow.frag").unlink()
    sky.run("build", "--emit", emit, "shaders/sky.frag")
    assert not re.search(r"glow[._]frag|LEVEL.0.375", sky.read(f"dist/{name}"), re.IGNORECASE)
    sky.run("build", "--emit", emit, "--check")


@pytest.mark.parametrize(("emit", "name"), OVERVIEWS.items())
def test_one_entry_in_another_format_leaves_the_rest(sky, emit, name):
    sky.run("build", "--emit", emit)
    sky.run("build", "shaders/sky.frag")
    assert re.search(r"flat[._]frag", sky.read(f"dist/{name}"), re.IGNORECASE)
    sky.run("build")
    assert list(sky.files()) == ["flat.frag", "sky.frag"]


@pytest.mark.parametrize(("emit", "name"), OVERVIEWS.items())
def test_the_users_own_file_in_an_overviews_place_is_not_adopted(sky, emit, name):
    sky.run("build", "--emit", emit)
    sky.write({f"dist/{name}": "mine"})
    sky.run("build", "shaders/sky.frag")
    sky.run("build")
    assert sky.read(f"dist/{name}") == "mine"


def test_a_record_that_does_not_list_the_parts(sky):
    build = ("build", "--emit", "glsl,manifest,rust,html")
    sky.run(*build)
    record = json.loads(sky.read("dist/.glslpack-outputs.json"))
    for output in record["outputs"].values():
        output.pop("bundles", None)
    sky.write({"dist/.glslpack-outputs.json": json.dumps(record)})
    sky.run(*build, "shaders/sky.frag")
    sky.run(*build, "--check")


@pytest.mark.parametrize("emit", ["js", "c", "rust"])
@pytest.mark.parametrize("paths", [["shaders"], ["shaders/post-blur.frag"]])
def test_no_shader_takes_anothers_identifier(project, emit, paths):
    project.write({"shaders/post_blur.frag": fragment()})
    project.run("build", "--emit", emit)
    project.write({"shaders/post-blur.frag": fragment(value="0.5")})
    before = project.state()
    said = project.run("build", *paths, "--emit", emit, status=2).stderr
    assert "post-blur.frag and post_blur.frag would both be called" in said
    assert project.state() == before


@pytest.mark.parametrize("emit", ["js", "c", "rust"])
def test_nor_by_being_built_alone(project, emit):
    project.write({"shaders/blur.frag": fragment(), "shaders/post/blur.frag": fragment()})
    project.run("build", "--emit", emit)
    said = project.run("build", "shaders/post/blur.frag", "--emit", emit, status=2).stderr
    assert "is the output of shaders/blur.frag" in said


def test_a_variants_sign_is_in_its_identifier(sky):
    sky.run("build", "shaders/sky.frag", "--emit", "js,rust", "--vary", "LEVEL=-1,1")
    assert "skyLevelMinus1Frag" in sky.read("dist/index.js")
    assert re.findall(r"const (\w+):", sky.read("dist/shaders.rs")) == [
        "SKY_LEVEL_MINUS_1_FRAG",
        "SKY_LEVEL_1_FRAG",
    ]
