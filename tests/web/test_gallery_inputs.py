"""The page's textures, buffers and colours."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from glslpack.web import media
from support.project import fragment

TEXTURED = fragment("uniform sampler2D map;", "texture(map, vec2(0.5))")


def picture(format):
    Image.new("RGB", (16, 16), (51, 102, 255)).save(encoded := io.BytesIO(), format)
    return encoded.getvalue()


def config(textures):
    lines = (f'[files."shaders/{n}"]\ntextures.map = "{path}"\n' for n, path in textures.items())
    return {"glslpack.toml": "".join(lines)}


@pytest.mark.parametrize("page", ["gallery", "serve"])
def test_every_format_that_render_reads(project, gallery, serve, visit, page):
    formats = ["tga", "tiff", "ppm", "dds", "jpeg", "png"]
    project.write({name: picture(name) for name in formats})
    project.write({f"shaders/{name}.frag": TEXTURED for name in formats})
    project.write(config({f"{name}.frag": name for name in formats}))
    tab = gallery({}) if page == "gallery" else visit(serve().url)
    for name in formats:
        tab.button(name).click()
        expect(tab.page).to_have_title(f"{name}.frag · glslpack")
        tab.expect_colour(0.2, 0.4, 1)


@pytest.mark.parametrize("texture", ["gone.png", "gone.frag", "cut.png"])
def test_a_texture_that_cannot_be_read_fails_its_entry(project, texture):
    project.write({"shaders/a.frag": TEXTURED, "shaders/b.frag": fragment()})
    project.write({"cut.png": picture("png")[:50], **config({"a.frag": texture})})
    [error] = project.diagnostics("build", "--emit", "glsl,html", status=2)
    assert (error["file"], texture in error["message"]) == ("shaders/a.frag", True)
    assert not (project.root / "dist").exists()
    project.run("build", "--emit", "glsl,html", "--keep-going", status=2)
    assert list(project.files()) == ["b.frag", "index.html"]


def test_without_pillow_only_a_browsers_formats_pass(project, monkeypatch):
    monkeypatch.setattr(media, "find_spec", lambda _: None)
    project.write({"shaders/a.frag": TEXTURED, "map": picture("png"), **config({"a.frag": "map"})})
    project.run("build", "--emit", "html", "--depfile", "all.d")
    assert "map:" in project.read("all.d")
    project.write({"map": picture("tga")})
    assert "Pillow" in project.run("build", "--emit", "html", status=3).stderr


def test_a_build_of_one_entry_keeps_the_texture_of_another(project, gallery):
    project.write({"map": picture("png"), **config({"a.frag": "map"})})
    project.write({"shaders/a.frag": TEXTURED, "shaders/b.frag": fragment()})
    project.run("build", "--emit", "html")
    gallery({}, "shaders/b.frag").expect_colour(0.2, 0.4, 1)


def imported(project, buffer, image="c = texelFetch(iChannel0, ivec2(p), 0);"):
    """Imports a shader whose Image and Buffer A both read Buffer A, into the working folder."""
    read = {"id": "4dXGR8", "type": "buffer", "channel": 0}
    passes = [
        {
            "type": type,
            "name": name,
            "code": f"void mainImage(out vec4 c, vec2 p) {{ {body} }}",
            "inputs": [read],
            "outputs": [{"id": "4dXGR8" if type == "buffer" else "4dfGRr", "channel": 0}],
        }
        for type, name, body in [("image", "Image", image), ("buffer", "Buffer A", buffer)]
    ]
    project.write({"toy.json": json.dumps({"info": {"name": "Toy"}, "renderpass": passes})})
    project.run("import", "toy.json", "-o", ".")


def test_an_imported_shader_opens_on_its_image(project, gallery):
    imported(project, "c = vec4(1, 0, 0, 1);", "c = texelFetch(iChannel0, ivec2(p), 0).grba;")
    gallery({}).expect_colour(0, 1, 0)


def test_feedback_that_seeds_itself_by_the_time_starts_again(project, gallery):
    seeded = (
        "c = vec4(iTime < 0.5 ? 1.0 : texelFetch(iChannel0, ivec2(p), 0).r, iTime > 0.5, 0, 1);"
    )
    imported(project, seeded)
    tab = gallery({})
    tab.expect_colour(1, 0, 0)
    for change in (
        lambda: tab.page.set_viewport_size({"width": 700, "height": 400}),
        lambda: tab.page.get_by_label("Canvas size").select_option("512x512"),
        tab.page.reload,
    ):
        tab.button("Play").click()
        tab.expect_colour(1, 1, 0)
        tab.button("Pause").click()
        change()
        tab.expect_colour(1, 0, 0)
    tab.page.get_by_label("Time in seconds").fill("5")
    tab.expect_colour(0, 1, 0)


def test_discarded_pixels_stay_as_in_render(project, gallery, rendered):
    stripe = "if (int(p.{}) / 64 != iFrame{}) discard;"
    buffer = stripe.format("x", " / 2") + "c = vec4(1, 0, 0, 1);"
    imported(
        project, buffer, stripe.format("y", "") + "c = 0.2 + texelFetch(iChannel0, ivec2(p), 0);"
    )
    wanted = rendered("Image.glsl", "--size=512x512", "--frame=5")
    assert len(np.unique(wanted.reshape(-1, 4), axis=0)) == 3
    tab = gallery({})
    tab.wait_for(lambda _: True)
    tab.page.get_by_label("Canvas size").select_option("512x512")
    tab.page.evaluate("document.activeElement.blur()")
    for _ in range(5):
        tab.page.keyboard.press(".")
    tab.expect_picture(wanted)


def test_a_colour_picker_under_three_js_shows_srgb(project, gallery):
    source = """uniform vec3 uColor;
    void main() { gl_FragColor = linearToOutputTexel(vec4(uColor, 1.0)); }"""
    project.write({"glslpack.toml": '[files."**"]\nuniforms.uColor = "#186691"'})
    tab = gallery({"a.frag": source})
    tab.expect_colour(24 / 255, 102 / 255, 145 / 255)
    expect(tab.input("uColor", "color")).to_have_value("#186691")
    tab.input("uColor", "color").fill("#0533cc")
    tab.expect_colour(5 / 255, 0.2, 0.8)
