"""The file of `build --emit html`, opened from disk. Its canvas is that of the live page too."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from support.project import fragment

PLAYER = fragment(
    "uniform float u_time;\nuniform vec2 u_mouse, u_resolution;",
    "u_mouse / u_resolution, min(u_time / 10.0, 1.0), 1.0",
)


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
    tab.point_at(0.25, 0.1)
    tab.expect_colour(0.25, 0.9, 0)

    page.keyboard.press("Space")
    tab.wait_for(lambda pixels: pixels[0, 0, 2] > 0)
    tab.button("Pause").click()
    page.keyboard.press("r")
    tab.expect_colour(0.5, 0.5, 0)

    page.get_by_label("Time in seconds").fill("5")
    page.get_by_label("Canvas size").select_option("512x512")
    with page.expect_download() as saving:
        tab.button("Save PNG").click()
    assert saving.value.suggested_filename == "a.png"
    with Image.open(saving.value.path()) as saved:
        assert saved.size == (512, 512)
        assert saved.getpixel((0, 0))[2] in (127, 128)


def test_the_pointer_rests_at_the_centre_or_the_last_click(gallery):
    tab = gallery({"a.frag": PLAYER})
    tab.expect_colour(0.5, 0.5, 0)
    tab.point_at(0.99, 0.5)
    tab.expect_colour(0.99, 0.5, 0)
    tab.button("Restart").hover()
    tab.expect_colour(0.5, 0.5, 0)
    tab.point_at(0.25, 0.25)
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.point_at(0.99, 0.5)
    tab.button("Restart").hover()
    tab.expect_colour(0.25, 0.75, 0)
    tab.button("Restart").click()
    tab.expect_colour(0.5, 0.5, 0)


RECORD_UNIFORMS = """
    window.sent = {uniform4fv: [], uniform1iv: []};
    for (const [name, values] of Object.entries(sent)) {
        const original = WebGL2RenderingContext.prototype[name];
        WebGL2RenderingContext.prototype[name] = function (location, numbers) {
            values.push([...numbers]);
            original.call(this, location, numbers);
        };
    }
    window.matchMedia = () => ({matches: false});
"""


def test_shadertoys_pointer_and_frame(gallery):
    source = "void mainImage(out vec4 c, vec2 p) { c = iMouse + iMouse.w + float(iFrame); }\n"
    tab = gallery({"a.frag": source}, script=RECORD_UNIFORMS)
    page = tab.page
    page.wait_for_function("() => sent.uniform1iv.length > 2")
    assert page.evaluate("sent.uniform1iv[0]") == [0]
    tab.point_at(0.25, 0.25)
    assert page.evaluate("sent.uniform4fv.flat().every((each) => each === 0)")
    page.mouse.down()
    page.wait_for_function("() => sent.uniform4fv.at(-1)[3] < 0")
    tab.point_at(1.02, 1.1)
    page.mouse.up()
    page.wait_for_function("() => sent.uniform4fv.at(-1)[2] < 0")
    tab.point_at(0.5, 0.5)

    seen, (height, width, _) = page.evaluate("sent.uniform4fv"), tab.pixels().shape
    assert all(each == int(each) for values in seen for each in values)
    [[x, y, z, w]] = {tuple(each) for each in seen if each[3] > 0}
    assert (z, w) == (x, y) == pytest.approx((0.25 * width, 0.75 * height), abs=1.5)
    assert [x, y, x, -y] in seen
    assert seen[-1] == [width - 1, 0, -x, -y]


def test_a_pixels_floats_the_marks_and_the_frame_time(gallery):
    top = """
        uniform vec2 u_resolution;
        uniform float zero;
        float red() {
            float x = gl_FragCoord.x / u_resolution.x;
            return x < 0.25 ? zero / zero : x < 0.75 ? -2.5 : 1.0 / zero;
        }
    """
    tab = gallery({"a.frag": fragment(top, "red(), 1000.5, 0.00001, 1.0")})
    page = tab.page
    page.get_by_label("Canvas size").select_option("512x512")
    for share, red in [(0.1, "NaN"), (0.9, "Infinity"), (0.5, "-2.5")]:
        tab.point_at(share, 0.5)
        expect(page.locator("#pixel [data-channel]")).to_have_text([red, "1000.5", "0.00001", "1"])
    page.get_by_label("Mark NaN and infinity").check()
    expect(page.locator("#mark-count span")).to_have_text(["65,536 NaN", "65,536 infinite"])
    read = "(x) => [...marks.getContext('2d').getImageData(x, 0, 1, 1).data]"
    marks = [page.evaluate(read, x) for x in (0, 256, 511)]
    assert marks == [[255, 0, 255, 255], [0, 0, 0, 0], [0, 255, 255, 255]]
    expect(page.get_by_label("Frame time")).to_have_text(re.compile(r"\d ms"))
    page.get_by_label("Mark NaN and infinity").uncheck()
    expect(page.locator("canvas")).to_have_count(1)


def test_the_address_names_an_entry_or_is_refused_in_words(gallery):
    files = {"a.frag": fragment(), "black&white 1+1%.frag": fragment(value="0.0, 0.0, 0.0, 1.0")}
    tab = gallery(files, address="#black&white 1+1%.frag")
    tab.expect_colour(0, 0, 0)
    tab.page.evaluate("location.hash = 'nope.frag'")
    expect(tab.page.locator("#toast")).to_contain_text("There is no shader named nope.frag")
    tab.page.reload()
    expect(tab.page.locator("#toast")).to_contain_text("named nope.frag. This is a.frag.")
    tab.button("black&white 1+1%").click()
    expect(tab.page.locator("#toast")).to_be_empty()
    tab.page.reload()
    tab.expect_colour(0, 0, 0)


def test_no_label_or_number_is_cut_off(gallery):
    name = "A_VERY_LONG_NAME_FOR_THE_NUMBER_OF_OCTAVES"
    source = fragment(f"const float {name} = 1.0;\nuniform vec3 tint;", f"tint, {name}")
    tab = gallery({"clouds_at_sunset.frag": source}, "--vary", f"{name}=1,2")
    tab.enter("tint", "-0.0000712345")
    cut = """() => [...document.querySelectorAll("#entries button, [type=number]")]
        .filter((each) => each.scrollWidth > each.clientWidth).length"""
    for width in (1280, 400):
        tab.page.set_viewport_size({"width": width, "height": 700})
        assert tab.page.evaluate(cut) == 0
        assert tab.page.evaluate("document.documentElement.scrollWidth") == width
        assert tab.page.get_by_label("Canvas size").bounding_box()["width"] > 85


def test_space_pauses_after_a_click_and_a_reload_keeps_the_playback(gallery):
    tab = gallery({"a.frag": PLAYER})
    page = tab.page
    tab.expect_colour(0.5, 0.5, 0)
    for button, state in [("Restart", "Pause"), ("Save PNG", "Play"), ("Next frame", "Pause")]:
        tab.button(button).click()
        page.keyboard.press("Space")
        expect(tab.button(state)).to_be_visible()
    page.reload()
    tab.button("Pause").click()
    page.get_by_label("Time in seconds").fill("5")
    page.get_by_label("Canvas size").select_option("512x512")
    page.reload()
    tab.expect_colour(0.5, 0.5, 0.5)
    assert tab.pixels().shape == (512, 512, 4)
    expect(tab.button("Play")).to_be_visible()


def test_what_cannot_be_drawn_says_why(gallery):
    tab = gallery(
        {
            "a_mesh.frag": fragment("in vec3 vOwn;", "vOwn, 1.0"),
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
