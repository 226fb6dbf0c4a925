"""`glslpack import`."""

import json

import pytest
from PIL import Image


def tab(type, name, value=None, inputs=(), id=None, code=None):
    code = code or f"void mainImage(out vec4 c, vec2 p) {{ c = {value}; }}"
    return {"type": type, "name": name, "code": code, "inputs": inputs, "outputs": [{"id": id}]}


def shader(*tabs, name="Trails"):
    return {"ver": "0.1", "info": {"name": name, "username": "someone"}, "renderpass": tabs}


def reading(id, key="type", **more):
    return [{"channel": 1, key: "buffer", "id": id, **more}]


PLAIN = tab("image", "Image", "vec4(1)")
READ = "texelFetch(iChannel1, ivec2(p), 0)"


@pytest.mark.parametrize(
    ("wrap", "key", "ids"),
    [
        (lambda it: it, "type", ("4dXGR8", "4sXGR8")),
        (lambda it: [it], "type", ("a", "b")),
        (lambda it: {"shaders": [it]}, "type", ("4dXGR8", "4sXGR8")),
        (lambda it: {"Shader": it}, "ctype", (257, 259)),
    ],
)
def test_an_export_draws_with_its_buffers(project, monkeypatch, wrap, key, ids):
    first, third = ids
    export = shader(
        tab("image", "Image", f"{READ} / 40.0", reading(third, key)),
        tab("buffer", "Buf C", f"2.0 * {READ}", reading(first, key), third),
        tab("buffer", "Buffer A", f"{READ} + STEP", reading(first, key), first),
        tab("common", "Common", code="const float STEP = 2.0;\r\n"),
    )
    project.write({"toy.json": "\ufeff" + json.dumps(wrap(export))})
    assert "cd toy && glslpack serve Image.glsl" in project.run("import", "toy.json").stderr
    names = ["BufferA.glsl", "BufferC.glsl", "Common.glsl", "Image.glsl", "glslpack.toml"]
    assert list(project.files("toy")) == names
    monkeypatch.chdir("toy")
    project.run("check")
    project.run("render", "Image.glsl", "--frame", 1, "--size", 2, "-o", "a.png")
    with Image.open("a.png") as picture:
        assert picture.getpixel((0, 0))[0] == 51


def test_what_is_not_in_the_export_is_named(project):
    inputs = [{"channel": 0, "type": "texture", "filepath": "/media/a/wood.jpg\nverify = true"}]
    inputs += reading("a", sampler={"filter": "nearest", "wrap": "clamp"})
    export = shader(tab("image", "", "vec4(1)", inputs), tab("buffer", "", "vec4(1)", id="a"))
    project.write({"toy.json": json.dumps(export)})
    said = project.run("import", "toy.json", "-o", ".").stderr
    assert "iChannel0 of Image.glsl is not in the export: texture /media/a/wood.jpg" in said
    assert 'iChannel1 = { file = "BufferA.glsl", filter = "nearest" }' in project.read(
        "glslpack.toml"
    )
    assert "\nverify" not in project.read("glslpack.toml")
    project.run("check")


def test_a_channel_keeps_its_filter_and_wrap_and_the_keyboard_is_at_rest(project, monkeypatch):
    inputs = reading("a", sampler={"filter": "nearest", "wrap": "repeat"})
    inputs += [{"channel": 0, "type": "keyboard"}]
    value = "texture(iChannel1, vec2(1.4, 0.5)) + texelFetch(iChannel0, ivec2(37, 0), 0)"
    ramp = tab("buffer", "Buffer A", "vec4(p.x / 2.5, 0, 0, 0)", id="a")
    project.write({"toy.json": json.dumps(shader(tab("image", "", value, inputs), ramp))})
    assert "test card" not in project.run("import", "toy.json").stderr
    monkeypatch.chdir("toy")
    project.run("render", "Image.glsl", "--size", 2, "-o", "a.png")
    with Image.open("a.png") as picture:
        assert picture.getpixel((0, 0))[:3] == (51, 0, 0)


def test_names_in_the_export_lead_nowhere(project):
    odd = tab("buffer", "../../up", "vec4(1)")
    project.write({"all.json": json.dumps([shader(PLAIN, odd, name="../Up\n"), shader(PLAIN)])})
    project.run("import", "all.json")
    assert {name.rpartition("/")[0] for name in project.files(".")} == {
        "",
        "all/1-up",
        "all/2-trails",
    }
    assert "1-up/BufferA.glsl" in project.files("all")


@pytest.mark.parametrize("link", [None, "all/2-trails", "all/2-trails/Image.glsl"])
def test_nothing_is_replaced_or_written_through_a_link(project, link):
    project.write({"all.json": json.dumps([shader(PLAIN)] * 2), "elsewhere/mine": ""})
    if link:
        (project.root / link).parent.mkdir(parents=True)
        (project.root / link).symlink_to(project.root / "elsewhere" / ("new" * ("." in link)))
    else:
        project.write({"all/2-trails/glslpack.toml": "# Mine\n"})
    before = project.state()
    assert "import replaces nothing" in project.run("import", "all.json", status=2).stderr
    assert project.state() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "it is not JSON"),
        ("[]", "it holds no shader"),
        ('{"Error": "Shader not found"}', "not a Shadertoy export"),
        ('{"renderpass": [1]}', 'a pass has no "code"'),
        (json.dumps(shader(PLAIN, PLAIN)), "two passes for Image"),
        (json.dumps(shader(tab("sound", "", "1"))), "no image pass"),
        (json.dumps(shader(tab("image", "", "1", [{"channel": "0"}]))), "has no channel"),
    ],
)
def test_a_file_that_is_no_export(project, text, message):
    project.write({"toy.json": text})
    assert message in project.run("import", "toy.json", status=2).stderr
    assert not (project.root / "toy").exists()
