"""The live page, and its Save, for shaders in strings."""

import shlex

import pytest
from playwright.sync_api import expect

from glslpack.commands.scenes import Inputs
from glslpack.config.loading import load_settings
from glslpack.project.session import Session
from glslpack.web.live import LiveProject, ViewRequest
from glslpack.web.tunables import Change
from support.sketches import COLOUR, FILES, LIBRARY, SKETCH, UNKNOWN, WITH_CHOICE, raw_page

A = ("A", "float", "0.8")
HEAD = "precision highp float;"
MAIN = "void main() { gl_FragColor = vec4(1.0); }"


def live_project(project):
    return LiveProject(Session(load_settings(str(project.root), (), {})), (), Inputs())


def view(project, entry, *changes):
    return live_project(project).view(ViewRequest(entry, [Change(*it) for it in changes]))


def save(project, entry, *changes, to="source"):
    """Saves changes without a server, and returns the notes."""
    live, request = live_project(project), ViewRequest(entry, [Change(*it) for it in changes])
    return live.save(request, to, live.save(request, to, None)["digest"])["notes"]


def test_the_page_follows_the_code_and_saves_into_it(project, serve, visit):
    project.write(FILES)
    tab = visit(serve().url + "#sketch.js#fragSrc")
    tab.expect_colour(*COLOUR)
    entries = tab.page.locator("#entries button")
    expect(entries).to_have_text(["sketch.js#fragSrc", "sketch.js#copySrc"])
    expect(tab.page.get_by_role("slider", name="Gain 0..2 (gain)")).to_have_attribute("max", "2")

    tab.enter("GREEN", "1")
    tab.expect_colour(0.25, 1, 0.2)
    expect(tab.command).to_contain_text("GREEN=1.0")
    project.run(*shlex.split(tab.command.text_content())[1:])
    assert "GREEN = 1.0" in project.read("dist/sketch.fragSrc.frag")

    project.write({"lib.js": LIBRARY.replace("return GREEN", "return GREN")})
    expect(tab.overlay).to_contain_text("lib.js:3:24")
    expect(tab.overlay).to_contain_text("export const green")
    project.write({"lib.js": LIBRARY, "sketch.js": SKETCH.replace("fragSrc", "paint")})
    expect(entries).to_have_text(["sketch.js#paint", "sketch.js#copySrc"])
    tab.expect_colour(0.25, 1, 0.2)
    tab.page.reload()
    tab.expect_colour(0.25, 1, 0.2)

    project.write({"more/a.js": "// Nothing yet.\n"})
    project.write({"more/a.js": raw_page(f"`{HEAD} {MAIN}`")})
    tab.button("more/a.js#fs").click()
    tab.expect_colour(1, 1, 1)


def test_every_place_is_in_the_file(project):
    project.write(FILES)
    shown = view(project, "sketch.js#fragSrc")
    groups = {g["title"]: [c["name"] for c in g["controls"]] for g in shown["constants"]}
    assert groups == {"sketch.js": ["RED", "COUNT", "DARK"], "lib.js": ["GREEN"]}
    _, origins = shown["passOrigins"][-1]
    places = dict(zip(shown["shader"]["fragment"].split("\n"), origins, strict=False))
    assert places["const float RED = 0.25;"] == ("sketch.js", 8)
    assert places["float green() { return GREEN; }"] == ("lib.js", 3)


def test_a_string_that_is_not_known_has_a_reason_and_no_command(project):
    project.write({"a.js": UNKNOWN})
    shown = view(project, "a.js#fs")
    assert "a.js:3 is known only when" in shown["shader"]["problem"]["message"]
    assert shown["command"] == ""


def test_the_picture_the_controls_and_save_take_the_same_choice(project):
    project.write({"a.js": WITH_CHOICE})
    assert "const float A = 0.8;" in view(project, "a.js#fs", A)["shader"]["fragment"]
    assert save(project, "a.js#fs", A) == []
    assert project.read("a.js") == WITH_CHOICE.replace("A = 0.5", "A = 0.8")


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("a.js#fs", raw_page(f"/* 🌊 */ `{HEAD}\n\tconst float A = 0.2; // 0.25\n{MAIN}`")),
        ("a.js#fs", raw_page(f'"{HEAD}\\n#define\\tA 0.2\\n#define B 0.25\\n{MAIN}"')),
        ("a.js#fs", raw_page(f"['{HEAD}',\n'const float A = 0.2;',\n'{MAIN}'].join('\\n')")),
        ("a.js#fs", raw_page(f"'{HEAD} const float A =' +\n' 0.2; {MAIN}'")),
        ("a.html#fs", f'<p>é</p>\n<script id="fs" type="x-shader/x-fragment">\n{HEAD}\n'
         f"const float A = 0.2;\n{MAIN}\n</script>"),
        ("a.py#FS", 'N = 3\nFS = f"""#version 330\nout vec4 c;\nconst int N = {N};\n'
         'float f() {{ return 1.0; }} const float A = 0.2;\nvoid main() {{ c = vec4(A); }}"""'),
    ],
)  # fmt: skip
def test_only_the_value_changes(project, entry, text):
    saved = "\ufeff" + text.replace("\n", "\r\n").rstrip()
    name = entry.partition("#")[0]
    project.write({name: saved})
    assert save(project, entry, A) == []
    assert (project.root / name).read_bytes() == saved.replace("0.2", "0.8", 1).encode()


def test_a_spliced_chunk_is_saved_in_its_own_file(project):
    project.write(FILES)
    changes = ("GREEN", "float", "0.75"), ("RED", "float", "1.0")
    assert save(project, "sketch.js#fragSrc", *changes) == []
    assert project.read("lib.js") == LIBRARY.replace("0.5", "0.75")
    assert project.read("sketch.js") == SKETCH.replace("0.25", "1.0")


def test_a_switch_and_the_active_branch_on_one_line(project):
    code = "//#define HQ\\n#ifdef HQ\\n#define A 0.2\\n#else\\n#define A 0.1\\n#endif\\n"
    project.write({"a.js": (text := raw_page(f"'{HEAD}\\n{code}{MAIN}'"))})
    assert save(project, "a.js#fs", ("HQ", "switch", "true"), A) == []
    assert project.read("a.js") == text.replace("//#", "#").replace("0.2", "0.8")


@pytest.mark.parametrize(("value", "shown"), [("0.5", "${R}"), ("'0.5'", "0.5 at a.js:1")])
def test_a_value_of_the_application_is_not_changed(project, value, shown):
    shader = f"`{HEAD} const vec2 A = vec2(${{R}}, 0.1); {MAIN}`"
    project.write({"a.js": (text := f"const R = {value};\n" + raw_page(shader))})
    (note,) = save(project, "a.js#fs", ("A", "vec2", "0.7,0.1"))
    assert note.startswith("A is not saved: the application gives its value") and shown in note
    assert "config" not in note and project.read("a.js") == text
    assert save(project, "a.js#fs", ("A", "vec2", "0.5,0.9")) == []
    assert project.read("a.js") == text.replace("0.1", "0.9")


def test_the_config_takes_a_value_only_if_the_string_is_built(project):
    project.write(FILES)
    change = ("COUNT", "int", "5")
    (note,) = save(project, "sketch.js#fragSrc", change, to="config")
    assert "add that file to entries in glslpack.toml, and load its bundle" in note
    project.write({"glslpack.toml": 'entries = ["sketch.js"]\n'})
    assert "save it in the config" in save(project, "sketch.js#fragSrc", change)[0]
    assert save(project, "sketch.js#fragSrc", change, to="config") == []
    project.run("build")
    assert "#define COUNT 5" in project.read("dist/sketch.fragSrc.frag")
    assert project.read("sketch.js") == SKETCH


def test_the_config_takes_a_value_of_an_inlined_string(project):
    project.write({**FILES, "glslpack.toml": "inline = true\n"})
    assert save(project, "sketch.js#fragSrc", ("COUNT", "int", "5"), to="config") == []
    assert "COUNT 5" in view(project, "sketch.js#fragSrc")["shader"]["fragment"]


def test_the_gallery_draws_each_program_with_the_shared_vertex_shader(project, visit):
    half = SKETCH.replace("* 2.0 - 1.0", "* 2.0 - vec2(1.0, 0.0)")
    project.write({**FILES, "sketch.js": half.replace("${green}", '#include "green.glsl"')})
    project.write({"green.glsl": "float green() { return 0.5; }"})
    project.run("build", "sketch.js", "--emit", "html")
    tab = visit((project.root / "dist/index.html").as_uri() + "#sketch.fragSrc")
    tab.expect_colour(*COLOUR)
    assert tab.pixels()[-1, 0, :3].max() == 0
