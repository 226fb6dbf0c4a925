import json
import os

import pytest

from support.project import fragment


def refused(project, *arguments):
    before = project.state()
    message = project.run("build", *arguments, status=2).stderr
    assert project.state() == before
    return message


def test_failed_build_changes_nothing_and_reports_every_entry(sky):
    sky.run("build", "--emit", "glsl,js")
    (sky.root / "shaders/flat.frag").unlink()
    sky.write({f"shaders/{name}.frag": fragment(value=name) for name in ("one", "two")})
    sky.write({"shaders/level.glsl": "const float LEVEL = 0.5;\n"})
    before = sky.state()
    found = sky.diagnostics("build", "--depfile", "all.d")
    assert [each["entry"] for each in found] == ["shaders/one.frag", "shaders/two.frag"]
    assert sky.state() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["shaders", "-o", "shaders"],
        ["shaders/flat.frag", "-o", "shaders"],
        ["shaders/sky.frag", "-o", "shaders", "--vary", "LEVEL=0,1", "shaders/"],
        ["shaders", "-o", "alias"],
        ["--depfile", "shaders/level.glsl"],
        ["--depfile", "dist/sky.frag.js", "--emit", "js"],
    ],
)
def test_sources_are_never_overwritten(sky, arguments):
    (sky.root / "alias").symlink_to("shaders")
    assert "source" in refused(sky, *arguments)


@pytest.mark.parametrize(
    "arguments", ["other/flat.frag -o shaders", "other/level.glsl -o shaders", "shaders -o other"]
)
def test_nor_are_sources_that_the_build_does_not_read(sky, arguments):
    sky.write({"other/flat.frag": fragment(value="0.5"), "other/level.glsl": fragment()})
    assert "would be overwritten" in refused(sky, *arguments.split())


@pytest.mark.parametrize(
    ("emit", "name"), [("js", "index.js"), ("html", "index.html"), ("manifest", "manifest.json")]
)
def test_users_own_web_files_are_never_overwritten(sky, emit, name):
    sky.write({f"dist/{name}": "mine"})
    assert f"dist/{name} is not in glslpack's record" in refused(sky, "--emit", emit)


def test_modules_may_go_beside_their_sources(sky):
    for _ in range(2):
        sky.run("build", "--emit", "js", "-o", "shaders")
    assert "LEVEL = 0.25" in sky.read("shaders/sky.frag.js")
    assert "#include" in sky.read("shaders/sky.frag")


@pytest.mark.parametrize("emit", ["glsl", "html", "manifest", "rust"])
def test_two_entries_with_one_output_name(project, emit):
    project.write({"a/x.frag": fragment(), "b/x.frag": fragment()})
    assert "a/x.frag and b/x.frag" in refused(project, "a", "b", "--emit", emit)


@pytest.mark.parametrize("obstacle", ["dist", "dist/post", "dist/sky.frag/file"])
def test_nothing_is_written_unless_everything_can_be(sky, obstacle):
    sky.write({"shaders/a/a.frag": fragment(), "shaders/post/z.frag": fragment(), obstacle: ""})
    assert "cannot write dist" in refused(sky)


def test_name_too_long_for_the_file_system(sky):
    sky.write({f"shaders/{'z' * 248}.frag": fragment()})
    assert "cannot write" in refused(sky, "--emit", "glsl,js")


def test_only_stale_and_untouched_outputs_are_removed(sky):
    sky.write({"shaders/deep/gone.frag": fragment(), "shaders/edited.frag": fragment()})
    sky.run("build", "--emit", "glsl,js")
    sky.write({"dist/edited.frag": "my changes", "dist/notes.txt": "mine"})
    for name in ("deep/gone.frag", "edited.frag"):
        (sky.root / "shaders" / name).unlink()
    sky.run("build")
    assert list(sky.files()) == ["edited.frag", "flat.frag", "notes.txt", "sky.frag"]
    assert not (sky.root / "dist/deep").exists()


def test_building_one_entry_keeps_the_others_outputs_and_lists_them(sky):
    sky.write({"glslpack.toml": 'emit = ["js", "manifest"]', "shaders/post/a.frag": fragment()})
    sky.run("build")
    sky.write({"shaders/level.glsl": "const float LEVEL = 0.5;\n"})
    sky.run("build", "shaders/sky.frag")
    sky.run("build", "--check")
    sky.run("build", "shaders/post/a.frag")
    assert {"a.frag.js", "post/a.frag.js"} < sky.files().keys()
    sky.run("build")
    assert '"a.frag"' not in sky.read("dist/index.js") + sky.read("dist/manifest.json")
    assert "a.frag.js" not in sky.files()


def test_outputs_of_what_is_no_longer_an_entry_are_removed(sky):
    sky.write({"shaders/body.glsl": fragment(), "extra/x.frag": fragment()})
    sky.run("build", "shaders", "extra")
    sky.write({"shaders/flat.frag": '#include "body.glsl"\n'})
    sky.run("build")
    assert list(sky.files()) == ["flat.frag", "sky.frag", "x.frag"]
    sky.write({"glslpack.toml": 'entries = ["shaders/sky.frag"]'})
    sky.run("build")
    assert list(sky.files()) == ["sky.frag"]


def test_gallery_alone_leaves_the_bundles(sky):
    sky.run("build")
    sky.run("build", "--emit", "html")
    assert list(sky.files()) == ["flat.frag", "index.html", "sky.frag"]


def test_record_cannot_have_files_outside_the_folder_removed(sky):
    sky.run("build")
    record = json.loads(sky.read("dist/.glslpack-outputs.json"))
    sky.write({"precious.frag": sky.read("dist/flat.frag")})
    record["outputs"]["../precious.frag"] = {**record["outputs"]["flat.frag"], "entry": None}
    sky.write({"dist/.glslpack-outputs.json": json.dumps(record)})
    sky.run("build")
    assert (sky.root / "precious.frag").exists()


def test_unchanged_outputs_are_not_rewritten(sky):
    sky.run("build", "--emit", "glsl,js")
    for name in sky.files():
        os.utime(sky.root / "dist" / name, (1, 1))
    sky.run("build", "--emit", "glsl,js", "LEVEL=1")
    written = [name for name in sky.files() if (sky.root / "dist" / name).stat().st_mtime != 1]
    assert written == ["sky.frag", "sky.frag.js"]


def test_check_names_each_stale_file_and_writes_nothing(sky):
    sky.run("build", "--check", status=1)
    assert not (sky.root / "dist").exists()
    sky.run("build")
    assert "up to date" in sky.run("build", "--check").stderr
    (sky.root / "shaders/flat.frag").rename(sky.root / "shaders/new.frag")
    before = sky.state()
    found = sky.diagnostics("build", "--check", "LEVEL=1")
    assert {each["file"]: each["message"] for each in found} == {
        "dist/flat.frag": "the file is no longer built",
        "dist/new.frag": "the file is missing",
        "dist/sky.frag": "the file is out of date",
    }
    assert sky.state() == before


def test_building_some_entries_leaves_the_outputs_of_the_configured_ones(project):
    files = {"blur.frag": "0.2", "post/blur.frag": "0.4", "more/glow.frag": "0.6"}
    project.write({f"shaders/{name}": fragment("", value) for name, value in files.items()})
    project.write({"glslpack.toml": 'entries = ["shaders"]'})
    project.run("build")
    refusal = project.run("build", "shaders/post/blur.frag", status=2).stderr
    assert "dist/blur.frag is the output of shaders/blur.frag" in refusal
    project.run("build", "shaders/more")
    assert all(value in project.read(f"dist/{name}") for name, value in files.items())


@pytest.mark.parametrize("text", ["all:\n\tglslpack build\n", "jobs:\n  name: mine\n"])
def test_a_depfile_replaces_only_a_depfile(project, text):
    project.write({"a #$: b.frag": fragment(), "mine": text})
    assert "is not a depfile" in refused(project, "--depfile", "mine")
    for _ in range(2):
        project.run("build", "--depfile", "deps")


def test_a_first_build_does_not_replace_the_users_own_shader(project):
    project.write({"old/a.frag": fragment("", "0.2"), "src/a.frag": fragment("", "0.4")})
    assert "--force" in project.run("build", "old", "-o", "src", status=2).stderr
    assert "0.4" in project.read("src/a.frag")
