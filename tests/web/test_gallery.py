"""The file of `build --emit html`, opened from disk. Its canvas is that of the live page too."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from support.project import fragment

PLAYER = fragment(
    "uniform float u_time;\nuniform vec2 u_mouse, u_resolution;",
    "u_mouse / u_resolution, min(u_time / 10.0, 1.0), 1.0",
)


@pytest.fixture
def gallery(project, visit):
    def build(files, *flags):
        project.write({f"shaders/{name}": text for name, text in files.items()})
        project.run("build", "--emit", "html", *flags)
        return visit((project.root / "dist/index.html").as_uri())

    return build


def test_it_switches_and_has_controls_for_uniforms_only(gallery, project):
    tab = gallery(
        {
            "a.frag": fragment("const float RED = 1.0;", "RED, 0.0, 0.0, 1.0"),
            "b.frag": fragment("uniform float green; // </script><!-- $data", "green"),
        }
    )
    tab.expect_colour(1, 0, 0)
    expect(tab.page.locator("#panel")).to_be_hidden()
    tab.button("b").click()
    expect(tab.page.locator(".control label")).to_have_text("</script><!-- $data")
    tab.input("green", "range").fill("1")
    tab.expect_colour(1, 1, 1)
    assert str(project.root) not in project.read("dist/index.html")


def test_pointer_time_and_saving(gallery):
    tab = gallery({"a.frag": PLAYER})
    page = tab.page
    tab.expect_colour(0.5, 0.5, 0)
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 0.1 * box["height"])
    tab.expect_colour(0.25, 0.9, 0)

    page.keyboard.press("Space")
    tab.wait_for(lambda pixels: pixels[0, 0, 2] > 0)
    tab.button("Pause").click()
    page.keyboard.press("r")
    tab.expect_colour(0.25, 0.9, 0)

    page.get_by_label("Time in seconds").fill("5")
    page.get_by_label("Canvas size").select_option("512x512")
    with page.expect_download() as saving:
        tab.button("Save PNG").click()
    assert saving.value.suggested_filename == "a.png"
    with Image.open(saving.value.path()) as saved:
        assert saved.size == (512, 512)
        assert saved.getpixel((0, 0))[2] in (127, 128)


def test_shadertoys_pointer_moves_only_while_a_button_is_down(gallery):
    colour = "vec4(iMouse.xy / iResolution.xy, step(0.0, iMouse.z), 0.0)"
    tab = gallery({"a.frag": f"void mainImage(out vec4 c, vec2 p) {{ c = {colour}; }}\n"})
    tab.expect_colour(0.5, 0.5, 0, 1)
    mouse, box = tab.page.mouse, tab.page.locator("canvas").bounding_box()
    mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 0.25 * box["height"])
    mouse.down()
    tab.expect_colour(0.25, 0.75, 1)
    mouse.up()
    mouse.move(box["x"] + 1, box["y"] + 1)
    tab.expect_colour(0.25, 0.75, 0)


def test_what_cannot_be_drawn_says_why(gallery):
    tab = gallery(
        {
            "a_mesh.frag": fragment("in vec3 normal;", "normal, 1.0"),
            "desktop.frag": "#version 330 core\nout vec4 c;\nvoid main() { c = vec4(1.0); }\n",
            "plain.frag": fragment(),
        }
    )
    tab.expect_colour(1, 1, 1)
    for name, reason in [("a_mesh", "is for a mesh"), ("desktop", "#version 330")]:
        tab.button(name).click()
        expect(tab.overlay).to_contain_text(reason)
        assert tab.pixels() is None


def test_webgl_1_shaders_get_their_extensions(gallery):
    source = (
        "#extension GL_OES_standard_derivatives : enable\nprecision highp float;\n"
        "void main() { gl_FragColor = vec4(0.5 * dFdx(gl_FragCoord.x), 0.0, 0.0, 1.0); }\n"
    )
    gallery({"a.frag": source}, "--target", "webgl1").expect_colour(0.5, 0, 0)


def test_the_picture_returns_after_the_browser_resets_webgl(gallery):
    tab = gallery({"a.frag": fragment()})
    tab.expect_colour(1, 1, 1)
    context = "document.querySelector('canvas').getContext('webgl2')"
    tab.page.evaluate(
        f"(window.loser = {context}.getExtension('WEBGL_lose_context')).loseContext()"
    )
    expect(tab.overlay).to_contain_text("has reset WebGL")
    tab.page.evaluate("loser.restoreContext()")
    tab.expect_colour(1, 1, 1)
    expect(tab.overlay).to_be_hidden()


def test_a_long_list_in_a_narrow_window_works_by_keyboard(gallery):
    tab = gallery({f"grey{n:02}.frag": fragment(value=f"vec3({n / 20}), 1.0") for n in range(20)})
    page = tab.page
    page.set_viewport_size({"width": 340, "height": 600})
    page.keyboard.press("Tab")
    page.keyboard.type("grey1")
    for key in ("Tab", "Enter", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    tab.expect_colour(0.6, 0.6, 0.6)
    page.keyboard.press("Tab")
    expect(tab.button("Play")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(tab.button("Save PNG")).to_be_in_viewport(ratio=1)


def test_the_current_entry_stays_in_view_when_the_window_narrows(gallery):
    tab = gallery({f"entry_number_{n}.frag": fragment() for n in range(8)})
    tab.page.set_viewport_size({"width": 1280, "height": 600})
    tab.button("entry_number_7").click()
    tab.page.set_viewport_size({"width": 360, "height": 600})
    expect(tab.button("entry_number_7")).to_be_in_viewport(ratio=0.9)


def test_the_summary_names_the_page_and_no_unwritten_bundle(project):
    project.write({"shaders/a.frag": fragment()})
    said = project.run("build", "--emit", "html").stderr
    assert "a.frag" not in said
    assert said.endswith("See it: open dist/index.html in a browser\n")


def test_the_policy_lets_no_other_script_run(gallery, project, visit):
    gallery({"a.frag": fragment()})
    added = '<script>ran = 1</script><script src="data:text/javascript,ran=1"></script></body>'
    project.write({"dist/added.html": project.read("dist/index.html").replace("</body>", added)})
    tab = visit((project.root / "dist/added.html").as_uri())
    tab.expect_colour(1, 1, 1)
    assert tab.page.evaluate("typeof ran") == "undefined"
