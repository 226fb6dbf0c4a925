"""The page of `glslpack serve`, used in Chromium."""

import shlex

from PIL import Image
from playwright.sync_api import expect

from support.pictures import grey
from support.project import fragment

CHUNK = "const float LEVEL = 0.25; // Brightness\nfloat level() { return LEVEL; }\n"
FILES = {
    "shaders/level.glsl": CHUNK,
    "shaders/a.frag": fragment('#include "level.glsl"', "level(), 0.0, 0.0, 1.0"),
    "shaders/b.frag": fragment('#include "level.glsl"', "0.0, level(), 0.0, 1.0"),
}
COUNT_PROGRAMS = """
    window.programs = 0;
    for (const [name, step] of [["createProgram", 1], ["deleteProgram", -1]]) {
        const original = WebGL2RenderingContext.prototype[name];
        WebGL2RenderingContext.prototype[name] = function (...given) {
            window.programs += step;
            return original.apply(this, given);
        };
    }
"""


def test_switching_entries_changes_the_picture_and_releases_programs(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url, COUNT_PROGRAMS)
    tab.expect_colour(0.25, 0, 0)
    tab.button("b").click()
    tab.expect_colour(0, 0.25, 0)
    tab.page.keyboard.press("ArrowRight")
    tab.expect_colour(0.25, 0, 0)
    assert tab.page.evaluate("programs") == 1
    assert tab.page.locator("canvas").count() == 1

    tab.page.keyboard.press("ArrowLeft")
    tab.expect_colour(0, 0.25, 0)
    tab.enter("LEVEL", "1")
    tab.page.reload()
    tab.expect_colour(0, 1, 0)
    tab.button("a").click()
    tab.expect_colour(0.25, 0, 0)


def test_a_slider_rebuilds_and_its_command_builds_the_same(project, serve, visit):
    name = "shaders/it's $a.frag"
    project.write({name: FILES["shaders/a.frag"], "lib/level.glsl": CHUNK})
    tab = visit(serve("-I", "lib").url)
    slider = tab.page.get_by_role("slider", name="Brightness (LEVEL)")
    slider.fill("0.74")
    slider.press("ArrowRight")
    tab.expect_colour(0.75, 0, 0)
    expect(slider).to_be_focused()
    expect(tab.page.locator(".group summary")).to_have_text(["lib/level.glsl"])
    expect(tab.command).to_contain_text("LEVEL=0.75")

    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.button("Copy").click()
    expect(tab.page.locator("#toast")).to_contain_text("Copied")
    words = shlex.split(tab.page.evaluate("navigator.clipboard.readText()"))
    assert words == ["glslpack", "build", name, "LEVEL=0.75", "-I", "lib"]
    project.run(*words[1:])
    assert grey(project.read("dist/it's $a.frag")) == 0.75

    tab.button("Reset all").click()
    tab.expect_colour(0.25, 0, 0)
    expect(tab.command).not_to_contain_text("LEVEL")


def test_each_kind_of_control(project, serve, visit):
    top = """
        const vec3 TINT = vec3(1.0, 0.0, 0.0);
        const bool INVERT = false;
        const float HALF = 1.0 / 2.0;
        #define DIM
        uniform int steps; // 0..4
        uniform float gains[2];
        vec3 paint() {
            vec3 paint = (INVERT ? 1.0 - TINT : TINT) + float(steps) / 4.0 + gains[1];
            #ifdef DIM
            paint *= HALF;
            #endif
            return paint;
        }
    """
    project.write({"shaders/a.frag": fragment(top, "paint(), 1.0")})
    tab = visit(serve().url)
    tab.expect_colour(0.5, 0, 0)
    tab.input("TINT", "color").fill("#0000ff")
    tab.expect_colour(0, 0, 0.5)
    tab.input("INVERT", "checkbox").check()
    tab.expect_colour(0.5, 0.5, 0)
    tab.input("steps", "range").fill("2")
    tab.expect_colour(0.75, 0.75, 0.25)
    tab.enter("gains", "0, -0.5", "text")
    tab.expect_colour(0.5, 0.5, 0)
    tab.enter("HALF", "1/4", "text")
    tab.expect_colour(0.25, 0.25, 0)
    tab.input("DIM", "checkbox").uncheck()
    tab.expect_colour(1, 1, 0)
    line = "glslpack build shaders/a.frag TINT=0.0,0.0,1.0 INVERT=true HALF=1/4 -U DIM"
    expect(tab.command).to_have_text(line)

    tab.enter("steps", "1.5")
    expect(tab.input("steps", "number")).to_have_attribute("aria-invalid", "true")
    expect(tab.page.locator('[data-name="steps"]')).to_contain_text("1.5 is not a whole number")
    for text, complaint in [("1 +", "is not a GLSL expression"), ("true", "not a float")]:
        tab.enter("HALF", text, "text")
        expect(tab.overlay).to_contain_text(complaint)
    tab.button("Reset HALF").click()
    expect(tab.overlay).to_be_hidden()
    tab.input("DIM", "checkbox").check()
    tab.expect_colour(0.5, 0.5, 0)


def test_saving_breaking_and_mending_a_chunk_keeps_time_and_values(project, serve, visit):
    top = '#include "level.glsl"\nuniform float u_time, blue;'
    project.write(FILES | {"shaders/a.frag": fragment(top, "level(), u_time / 10.0, blue, 1.0")})
    tab = visit(serve().url)
    tab.enter("LEVEL", "0.4")
    tab.enter("blue", "1")
    tab.page.get_by_role("slider", name="Scrub").fill("5")
    tab.expect_colour(0.4, 0.5, 1)

    project.write({"shaders/level.glsl": CHUNK.replace("return", "return 2.0 *")})
    tab.expect_colour(0.8, 0.5, 1)

    project.write({"shaders/level.glsl": CHUNK.replace("return LEVEL", "return nope")})
    expect(tab.overlay).to_contain_text("shaders/level.glsl:2:24")
    expect(tab.overlay.locator(".at-fault")).to_have_text("float level() { return nope; }")
    expect(tab.overlay.locator("mark")).to_have_text("nope")
    tab.expect_colour(0.8, 0.5, 1)

    project.write({"shaders/level.glsl": CHUNK})
    tab.expect_colour(0.4, 0.5, 1)
    expect(tab.overlay).to_be_hidden()

    # 0.4 was a value for a float.
    project.write({"shaders/level.glsl": "const int LEVEL = 1;\n#define level() float(LEVEL)\n"})
    tab.expect_colour(1, 0.5, 1)


def test_what_only_the_browser_refuses_is_traced_to_its_chunk(project, serve, visit):
    project.write(FILES | {"shaders/level.glsl": "\nfloat level() { return nope; }\n"})
    tab = visit(serve("--no-validate").url)
    expect(tab.overlay).to_contain_text("shaders/level.glsl:2")
    expect(tab.overlay).to_contain_text("the browser refuses this shader")


def test_changes_to_the_project_get_plain_messages(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url)
    tab.expect_colour(0.25, 0, 0)
    project.write({"shaders/new/c.frag": fragment(value="0.0, 0.0, 1.0, 1.0")})
    expect(tab.page.locator("#toast")).to_have_text("Added new/c.frag")

    project.write({"glslpack.toml": "overrides = = 1\n"})
    expect(tab.overlay).to_contain_text("glslpack.toml")
    project.write({"glslpack.toml": "[overrides]\nLEVEL = 0.5\n"})
    tab.expect_colour(0.5, 0, 0)

    (project.root / "shaders/a.frag").unlink()
    tab.expect_colour(0, 0.5, 0)
    expect(tab.button("a")).to_have_count(0)
    for name in ("b.frag", "new/c.frag"):
        (project.root / "shaders" / name).unlink()
    expect(tab.overlay).to_contain_text("no shaders found")
    assert tab.pixels() is None
    project.write(FILES)
    tab.expect_colour(0.5, 0, 0)
    expect(tab.overlay).to_be_hidden()


def test_a_lost_server_is_reported_and_found_again(project, serve, visit):
    project.write(FILES)
    server = serve()
    tab = visit(server.url)
    tab.enter("LEVEL", "0.5")
    tab.expect_colour(0.5, 0, 0)
    assert "Traceback" not in server.stop()
    assert server.process.returncode == 0
    expect(tab.overlay).to_contain_text("The server has stopped")

    project.write({"shaders/level.glsl": CHUNK.replace("return", "return 2.0 *")})
    serve("--port", server.port)
    tab.expect_colour(1, 0, 0)
    expect(tab.overlay).to_be_hidden()


def test_a_texture_is_reloaded_when_it_is_saved(project, serve, visit):
    project.write({"a.frag": fragment("uniform sampler2D photo;", "texture(photo, vec2(0.5))")})
    Image.new("RGB", (2, 2), "red").save("photo.bmp")
    tab = visit(serve("--texture", "photo=photo.bmp").url)
    tab.expect_colour(1, 0, 0)
    Image.new("RGB", (2, 2), "blue").save("photo.bmp")
    tab.expect_colour(0, 0, 1)


def test_a_texture_is_reloaded_when_its_link_leads_elsewhere(project, serve, visit):
    project.write({"a.frag": fragment("uniform sampler2D photo;", "texture(photo, vec2(0.5))")})
    (project.root / "art").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (2, 2), colour).save(f"art/{colour}.png")
    (project.root / "photo.png").symlink_to("art/red.png")
    tab = visit(serve("--texture", "photo=photo.png").url)
    tab.expect_colour(1, 0, 0)
    (project.root / "next").symlink_to("art/blue.png")
    (project.root / "next").replace("photo.png")
    tab.expect_colour(0, 0, 1)


def test_an_edit_of_the_declaration_wins_and_a_new_name_keeps_the_values(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url)
    tab.enter("LEVEL", "0.8")
    tab.expect_colour(0.8, 0, 0)
    (project.root / "shaders/a.frag").rename(project.root / "shaders/z.frag")
    expect(tab.command).to_have_text("glslpack build shaders/z.frag LEVEL=0.8")

    project.write({"shaders/level.glsl": CHUNK.replace("0.25", "1.0 / 10.0")})
    tab.expect_colour(0.1, 0, 0)
    expect(tab.input("LEVEL", "text")).to_have_value("1.0 / 10.0")
    project.write({"shaders/level.glsl": CHUNK})
    tab.expect_colour(0.25, 0, 0)


def test_another_project_on_the_port_starts_afresh(project, serve, visit):
    project.write(FILES | {name.replace("shaders", "other"): it for name, it in FILES.items()})
    server = serve()
    tab = visit(server.url)
    tab.enter("LEVEL", "0.8")
    tab.expect_colour(0.8, 0, 0)
    server.stop()
    with tab.page.expect_navigation(url=server.url), tab.page.expect_event("load"):
        server = serve("other", "--port", server.port)
    tab.expect_colour(0.25, 0, 0)
    tab.enter("LEVEL", "0.6")
    tab.expect_colour(0.6, 0, 0)
    server.stop()
    serve("other", "LEVEL=1", "--port", server.port)
    tab.expect_colour(1, 0, 0)


def test_copy_and_save_png_wait_for_the_number_just_typed(project, serve, visit):
    project.write(FILES)
    server = serve()
    tab = visit(server.url)
    page, toast = tab.page, tab.page.locator("#toast")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.input("LEVEL", "number").fill("1")
    with page.expect_download() as saving:
        tab.button("Save PNG").click()
    with Image.open(saving.value.path()) as saved:
        assert saved.getpixel((0, 0))[0] == 255
    tab.input("LEVEL", "number").fill("0.5")
    tab.button("Copy").click()
    expect(toast).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("LEVEL=0.5")

    server.stop()
    tab.input("LEVEL", "number").fill("0.75")
    tab.button("Copy").click()
    expect(toast).to_contain_text("Nothing was copied")


def test_save_shows_the_change_and_then_writes_it(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url)
    tab.input("LEVEL", "number").fill("0.8")
    tab.button("Save…").click()
    expect(tab.page.locator("#changes .added")).to_have_text(
        "const float LEVEL = 0.8; // Brightness"
    )
    assert project.read("shaders/level.glsl") == CHUNK
    tab.button("Save").click()
    expect(tab.command).to_have_text("glslpack build shaders/a.frag")
    assert project.read("shaders/level.glsl") == CHUNK.replace("0.25", "0.8")
    tab.expect_colour(0.8, 0, 0)
    expect(tab.button("Reset all")).to_be_disabled()


def test_names_comments_and_source_stay_text(project, serve, visit):
    name = "<b>bold & <i>"
    source = fragment("const float A = 1.0; // <u>under</u>", "A /* <s>x</s> */ + nope")
    project.write({f"shaders/{name}.frag": source})
    tab = visit(serve().url)
    expect(tab.overlay).to_contain_text("<s>x</s>")
    expect(tab.button(name)).to_be_visible()
    expect(tab.page.locator(".control label")).to_have_text("<u>under</u>")
    assert tab.page.locator("b, i, u, s").count() == 0


def test_a_typo_on_a_tuned_line_does_not_drop_its_value(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url)
    tab.enter("LEVEL", "0.4")
    tab.expect_colour(0.4, 0, 0)
    for typo in (CHUNK.replace("0.25;", "0.25"), CHUNK.replace("const float", "const flot")):
        project.write({"shaders/level.glsl": typo})
        expect(tab.overlay).to_be_visible()
        project.write({"shaders/level.glsl": CHUNK})
        expect(tab.overlay).to_be_hidden()
        tab.expect_colour(0.4, 0, 0)


def test_constants_of_one_name_in_two_stages_have_a_control_each(project, serve, visit):
    vertex = (
        "#version 300 es\nconst float A = 0.2;\nconst int B = 1;\nin vec4 position;\nout vec2 v;\n"
        "void main() { v = vec2(A, float(B) / 10.0); gl_Position = position; }\n"
    )
    top = "const float A = 0.2;\nconst float B = 1.0;\nin vec2 v;"
    project.write({"a.vert": vertex, "a.frag": fragment(top, "v, A * B, 1.0")})
    tab = visit(serve("--geometry", "quad").url)
    tab.expect_colour(0.2, 0.1, 0.2)
    for name, number, value in [("A", 1, "0.6"), ("B", 1, "4"), ("B", 0, "2")]:
        tab.input(name, "number").nth(number).fill(value)
        tab.input(name, "number").nth(number).press("Enter")
    tab.expect_colour(0.6, 0.4, 0.4)
    commands = "glslpack build a.frag B=2.0 && glslpack build a.vert A=0.6 B=4"
    expect(tab.command).to_have_text(commands)
    for command in commands.split(" && "):
        project.run(*command.split()[1:])
    assert "A = 0.2;\nconst float B = 2.0;" in project.read("dist/a.frag")
    assert "A = 0.6;\nconst int B = 4;" in project.read("dist/a.vert")

    tab.page.locator("#keep").click()
    tab.page.locator("#write").click()
    expect(tab.page.locator("#toast")).to_contain_text("Saved")
    assert project.read("a.vert") == vertex.replace("0.2", "0.6").replace("B = 1", "B = 4")
    assert "A = 0.2;\nconst float B = 2.0;" in project.read("a.frag")
