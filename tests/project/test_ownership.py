"""Which files a build may replace, with and without the record."""

import json
import os
import shutil

import pytest

from support.project import Project, fragment

EVERYTHING = ("--emit", "glsl,js,html,manifest,c,rust", "--source-map")
RECORD = "dist/.glslpack-outputs.json"


def needs_force(project, name, *arguments):
    before = project.state()
    said = project.run("build", *arguments, status=2).stderr
    assert name in said
    assert "--force" in said
    assert project.state() == before
    project.run("build", *arguments, "--force")
    assert project.read(name) != "// mine"


@pytest.mark.parametrize("folder", ["lib", "dist", "out", "build-web", "src/gen", "dist/lib"])
def test_the_name_of_the_folder_shows_nothing(sky, folder):
    sky.write({f"{folder}/sky.frag": "// mine"})
    needs_force(sky, f"{folder}/sky.frag", "shaders", "-o", folder)


@pytest.mark.parametrize("name", ["sky.frag", "sky.frag.js", "shaders.rs"])
def test_an_output_that_was_edited(sky, name):
    sky.run("build", *EVERYTHING)
    sky.write({f"dist/{name}": sky.read(f"dist/{name}") + "// a fix by hand\n"})
    assert "was changed after" in sky.run("build", *EVERYTHING, status=2).stderr
    needs_force(sky, f"dist/{name}", *EVERYTHING)


@pytest.mark.parametrize("damage", [None, "", "[]", '{"outputs": {"a": 1}}', "<<<<< HEAD", b"\xff"])
def test_without_a_record_only_equal_files_are_taken_over(sky, damage):
    sky.run("build", *EVERYTHING)
    (sky.root / RECORD).unlink() if damage is None else sky.write({RECORD: damage})
    assert "would also replace" in sky.run("build", *EVERYTHING, "LEVEL=1", status=2).stderr
    sky.run("build", *EVERYTHING)
    sky.run("build", *EVERYTHING, "LEVEL=1")
    assert "LEVEL = 1.0" in sky.read("dist/sky.frag")


def test_a_fresh_clone_with_its_outputs_and_record(sky, tmp_path, monkeypatch):
    sky.run("build", *EVERYTHING)
    clone = Project(shutil.copytree(sky.root, tmp_path / "clone"))
    monkeypatch.chdir(clone.root)
    clone.run("build", *EVERYTHING, "--check")
    clone.write({"shaders/level.glsl": "const float LEVEL = 0.5;\n"})
    clone.run("build", *EVERYTHING)
    assert "LEVEL = 0.5" in clone.read("dist/sky.frag")


@pytest.mark.parametrize("name", ["sky.frag", "sky.frag.h", "sky.frag.map", "shaders.rs"])
def test_a_file_that_the_record_does_not_list(sky, name):
    sky.run("build", "shaders/flat.frag")
    sky.write({f"dist/{name}": "// mine"})
    sky.run("build", *EVERYTHING, "--check", status=1)
    needs_force(sky, f"dist/{name}", *EVERYTHING)


@pytest.mark.parametrize(("link", "target"), [("dist", "lib"), ("dist/post", "../lib/post")])
def test_a_link_that_leads_out(sky, link, target):
    sky.write({"shaders/post/a.frag": fragment(), "lib/post/a.frag": "// mine"})
    (sky.root / link).parent.mkdir(exist_ok=True)
    (sky.root / link).symlink_to(target)
    needs_force(sky, "dist/post/a.frag" if "/" in link else "lib/post/a.frag")


def test_force_never_replaces_what_is_read(sky):
    before = sky.state()
    sky.run("build", "shaders/sky.frag", "-o", "shaders", "--force", status=2)
    assert sky.state() == before


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("done", range(7))
def test_a_killed_build_does_not_block_the_next(sky, monkeypatch, is_first, done):
    build = ("build", "-o", "lib", "--emit", "glsl,c", "--source-map")
    if not is_first:
        sky.run(*build)
    (sky.root / "shaders/flat.frag").rename(sky.root / "shaders/new.frag")
    steps = iter([os.replace] * done)

    def kill(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *paths: next(steps, kill)(*paths))
        sky.run(*build, "LEVEL=0.5", status=1)
    sky.write({"shaders/new.frag": fragment(value="0.125")})
    sky.run(*build)
    sky.run(*build, "--check")
    assert {name.split(".")[0] for name in sky.files("lib")} == {"new", "sky"}


def test_a_checkout_with_crlf(sky):
    sky.run("build", *EVERYTHING, "--depfile", "dist/all.d")
    for path in [*sky.root.glob("dist/*"), *sky.root.glob("shaders/*")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    sky.run("build", *EVERYTHING, "--check", "--no-cache")
    (sky.root / "shaders/flat.frag").unlink()
    sky.run("build", *EVERYTHING, "--depfile", "dist/all.d")
    assert not any("flat" in name or b"\r" in data for name, data in sky.files().items())


@pytest.mark.parametrize("odd", ["y\ud800", "y\udc80", "a\0", "", "/", "../x", "z" * 5000])
@pytest.mark.parametrize("field", ["name", "entry", "sha256"])
def test_odd_text_in_the_record(sky, field, odd):
    sky.run("build", "--emit", "js")
    record = json.loads(sky.read(RECORD))
    if field == "name":
        record["outputs"][odd] = record["outputs"]["flat.frag.js"]
    else:
        record["outputs"]["flat.frag.js"][field] = odd
    sky.write({RECORD: json.dumps(record), "glslpack.toml": 'entries = ["shaders"]'})
    sky.run("build", "--emit", "js", "shaders/sky.frag")
    sky.run("build", "--emit", "js")
    sky.run("build", "--emit", "js", "--check")
