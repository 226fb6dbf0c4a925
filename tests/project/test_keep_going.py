"""With `--keep-going`, a program that fails holds back only itself."""

from support.project import fragment

VERTEX = "#version 300 es\nvoid main() { gl_Position = vec4(0.0); }\n"
BROKEN = fragment(value="oops")


def test_a_failed_program_keeps_all_of_its_old_outputs(sky):
    sky.write({"shaders/sky.vert": VERTEX})
    sky.run("build", "--emit", "glsl,js")
    before = sky.files()
    changed = {
        "sky.frag": BROKEN,
        "sky.vert": VERTEX + "// new\n",
        "flat.frag": fragment("", "0.5"),
    }
    sky.write({f"shaders/{name}": text for name, text in changed.items()})
    sky.run("build", "--emit", "glsl,js", status=1)
    assert sky.files() == before
    said = sky.run("build", "--emit", "glsl,js", "--keep-going", status=1).stderr
    assert said.endswith("Build failed with 1 error; 2 entries were not written\n")
    after = sky.files()
    assert after.keys() == before.keys()
    assert {name for name in after if after[name] != before[name]} == {"flat.frag", "flat.frag.js"}


def test_a_misspelt_override_writes_nothing(sky):
    sky.run("build", "--keep-going", "LEVL=1", status=2)
    assert not sky.files()


def test_render_and_snapshot_draw_what_passes(sky):
    sky.write({"shaders/sky.frag": BROKEN})
    sky.run("render", "-o", "pictures/", status=1)
    assert not sky.files("pictures")
    sky.run("render", "-o", "pictures/", "--keep-going", status=1)
    assert list(sky.files("pictures")) == ["flat.png"]
    sky.run("snapshot", "--update", "--keep-going", status=1)
    assert list(sky.files("snapshots")) == ["shaders/flat.frag.png"]
    assert "1 unchanged" in sky.run("snapshot", "--keep-going", status=1).stderr
