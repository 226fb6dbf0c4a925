"""What the page's Save writes, and when it refuses."""

import json
import random
import shlex
import stat

import pytest

from glslpack.commands.scenes import Inputs
from glslpack.config.loading import load_settings
from glslpack.diagnostics import GlslpackError
from glslpack.project.session import Session
from glslpack.web.live import LiveProject, ViewRequest
from glslpack.web.tunables import Change
from support.pictures import difference, draw, grey
from support.project import fragment
from support.real import real_project

ENTRY = fragment('#include "chunk.glsl"', "A")
FLOAT = ("A", "float", "0.8")
IN_BRANCH = "#ifdef HQ\nfloat f(float row[B]) { return row[2]; }\n#endif"
VALUES = (b"0.25", b"0.8")


@pytest.fixture
def save(project):
    """Saves changes without a server, and returns the notes."""

    def run(*changes, to="source"):
        session = Session(load_settings(str(project.root), (), {"validate": False}))
        live = LiveProject(session, (), Inputs())
        question, before = ViewRequest("a.frag", [Change(*it) for it in changes]), project.state()
        plan = live.save(question, to, None)
        assert project.state() == before
        return live.save(question, to, plan["digest"])["notes"]

    return run


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("const float A = 0.2; // 0.2", [FLOAT], "const float A = 0.8; // 0.2"),
        ("const float\tB=.2,/*é*/A=.2 ;", [FLOAT], "const float\tB=.2,/*é*/A=0.8 ;"),
        ("  #  define A  0.2 /* a */ // b", [FLOAT], "  #  define A  0.8 /* a */ // b"),
        ("#define A \\\n  0.2", [FLOAT], "#define A \\\n  0.8"),
        (
            "const vec3 A = vec3(.1, // r, (\n\t0.2 /* g */,\n\t0.30);",
            [("A", "vec3", "0.1,1.0,0.3")],
            "const vec3 A = vec3(.1, // r, (\n\t1.0 /* g */,\n\t0.30);",
        ),
        ("const vec2 A = vec2(0.5);", [("A", "vec2", "0.5,1.0")], "const vec2 A = vec2(0.5, 1.0);"),
        ("const float A = 1. // one\n / 3.;", [FLOAT], "const float A = // one\n0.8;"),
        (
            "//#define HQ\n#ifdef HQ\nconst int A = 2;\n#else\nconst int A = 1;\n#endif",
            [("HQ", "switch", "true"), ("A", "int", "3")],
            "#define HQ\n#ifdef HQ\nconst int A = 3;\n#else\nconst int A = 1;\n#endif",
        ),
        (
            "#define HQ\n#ifdef HQ\n#define A 2\n#else\n#define A 1\n#endif",
            [("HQ", "switch", "false"), ("A", "int", "3")],
            "// #define HQ\n#ifdef HQ\n#define A 2\n#else\n#define A 3\n#endif",
        ),
    ],
)
def test_only_the_value_changes(project, save, before, changes, after):
    for start, line_end, end in [
        (b"", "\n", b"\n"),
        (b"\xef\xbb\xbf", "\r\n", b""),
        (b"// Gr\xf6\xdfe\r", "\r", b"\n\n"),
    ]:
        old, new = (start + it.replace("\n", line_end).encode() + end for it in (before, after))
        project.write({"a.frag": ENTRY, "chunk.glsl": old})
        assert save(*changes) == []
        assert (project.root / "chunk.glsl").read_bytes() == new


def test_a_link_and_a_mode_are_kept(project, save):
    project.write({"a.frag": ENTRY, "lib/real.glsl": "const float A = 0.2;\n"})
    (real := project.root / "lib/real.glsl").chmod(0o640)
    (project.root / "chunk.glsl").symlink_to(real)
    save(FLOAT)
    assert (project.root / "chunk.glsl").is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (
        "const float A = 0.8;\n",
        0o640,
    )


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"chunk.glsl": '#include "node_modules/lib/a.glsl"\n'}, "is in node_modules"),
        ({"glslpack.toml": "[overrides]\nA = 0.5\n"}, "glslpack.toml overrides"),
    ],
)
def test_what_cannot_go_into_the_source_goes_into_the_config(project, save, files, reason):
    chunks = dict.fromkeys(["chunk.glsl", "node_modules/lib/a.glsl"], "const float A = 0.2;\n")
    project.write({"a.frag": ENTRY} | chunks | files)
    before = project.state()
    [note] = save(FLOAT)
    assert reason in note
    assert project.state() == before
    save(FLOAT, to="config")
    project.run("build")
    assert grey(project.read("dist/a.frag")) == 0.8


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "glslpack.toml",
            '\ufeff# Mine\r\n[overrides."a.frag"]\r\nA   = 0.5  # Dim\r\n',
            '\ufeff# Mine\r\n[overrides."a.frag"]\r\nA   = 0.8  # Dim\r\n',
        ),
        (
            "glslpack.toml",
            "version = 1\r\n",
            'version = 1\r\n\r\n[overrides."a.frag"]\r\nA = 0.8\r\n',
        ),
        (
            "pyproject.toml",
            "[tool.glslpack]\nstrict=true\n\n[tool.other]\nx = 'y'\n",
            "[tool.glslpack]\nstrict=true\n\n"
            "[tool.glslpack.overrides.\"a.frag\"]\nA = 0.8\n\n[tool.other]\nx = 'y'\n",
        ),
    ],
)
def test_a_config_keeps_its_layout(project, save, name, before, after):
    project.write({"a.frag": ENTRY, "chunk.glsl": "const float A = 0.2;\n", name: before})
    save(FLOAT, to="config")
    assert (project.root / name).read_bytes().decode() == after


def test_the_config_takes_every_kind_of_value(project, save):
    chunk = "const vec2 V = vec2(0);\nconst float A = 1./2.;\n#ifdef HQ\nconst int H = 1;\n#endif\n"
    project.write({"a.frag": ENTRY, "chunk.glsl": chunk})
    save(("V", "vec2", "1.0,2.0"), ("A", "float", "1./4."), ("HQ", "switch", "true"), to="config")
    assert project.read("glslpack.toml").endswith('V = [1.0, 2.0]\nA = "1./4."\nHQ = true\n')
    project.run("build")
    assert "#define HQ" in project.read("dist/a.frag")


def test_a_value_that_breaks_the_shader_is_not_saved(project, save):
    project.write({"a.frag": ENTRY, "chunk.glsl": "const float A = 0.2;\n"})
    with pytest.raises(GlslpackError, match="has errors"):
        save(("A", "float", "true"))


def test_only_the_page_can_save_and_only_what_it_was_shown(project, serve):
    project.write({"a.frag": ENTRY, "chunk.glsl": "const float A = 0.2;\n"})
    server = serve()
    _, plan = server.save("a.frag", FLOAT)
    lines = [["-", 1, "const float A = 0.2;"], ["+", 1, "const float A = 0.8;"]]
    assert plan["files"] == [{"name": "chunk.glsl", "lines": lines}]

    change = {"name": "A", "type": "float", "value": "0.8"}
    body = {"entry": "a.frag", "changes": [change], "to": "source", "agreed": plan["digest"]}
    own, key = {"Origin": server.url.rstrip("/")}, {"X-Key": server.state()["key"]}
    # These are only headers: every request goes to the server that this test started.
    for headers in ({}, own, key, key | {"Origin": "http://other.invalid"}):
        assert server.request("save", json.dumps(body).encode(), **headers)[0] == 403
    assert server.request("save", json.dumps(body | {"to": "x"}).encode(), **own, **key)[0] == 400

    project.write({"chunk.glsl": (edited := "const float A = 0.2; // Mine\n")})
    status, answer = server.save("a.frag", FLOAT, agreed=plan["digest"])
    assert (status, project.read("chunk.glsl")) == (409, edited)
    assert "has changed since" in answer["message"]


def test_a_comment_in_another_encoding_does_not_move_the_value(project, save):
    comment = "/* 揺らぎの幅 */".encode("shift_jis")
    old, new = (b"const float B %b = 0.3, A %b= %b;\n" % (comment, comment, it) for it in VALUES)
    project.write({"a.frag": ENTRY, "chunk.glsl": old})
    assert save(FLOAT) == []
    assert (project.root / "chunk.glsl").read_bytes() == new


def test_every_declaration_that_the_page_set_is_saved(project, save):
    module = "const float A = 0.2;\nfloat f() { return A; }\n#pragma glslify: export(f)\n"
    requires = "#pragma glslify: p = require(./p.glsl)\n#pragma glslify: q = require(./q.glsl)"
    project.write({"a.frag": fragment(requires, "p() * q()"), "p.glsl": module, "q.glsl": module})
    assert save(FLOAT) == []
    project.run("build")
    assert grey(project.read("dist/a.frag")) == 0.64


@pytest.mark.parametrize(
    ("files", "change", "to", "reason"),
    [
        (
            {"chunk.glsl": "#ifdef HQ\n#define A 1.\n#else\n#define A 0.\n#endif\n//#define HQ\n"},
            ("HQ", "switch", "true"),
            "source",
            "would give another shader",
        ),
        (
            {"glslpack.toml": '[overrides."a.frag"]\nB = 2\n[overrides."*.frag"]\nA = 0.5\n'},
            FLOAT,
            "config",
            'overrides it in [overrides."*.frag"]',
        ),
        (
            {"b.frag": fragment('#include "chunk.glsl"\nuniform float row[B];', "row[2]")},
            ("B", "int", "2"),
            "source",
            "b.frag would not compile: b.frag:6",
        ),
        (
            {"chunk.glsl": f"const int B = 3;\n{IN_BRANCH}\n#define A 1."},
            ("B", "int", "2"),
            "config",
            "a branch of a.frag would not compile",
        ),
    ],
)
def test_an_edit_that_fails_its_proof_is_not_saved(project, save, files, change, to, reason):
    chunk = "const float A = 0.2;\nconst int B = 3;\n"
    project.write({"a.frag": ENTRY, "chunk.glsl": chunk} | files)
    before = project.state()
    [note] = save(change, to=to)
    assert reason in note
    assert project.state() == before


def test_the_values_that_can_be_saved_are_saved(project, save):
    chunk = "const float A = 0.2;\n#ifdef HQ\nconst int H = 1;\n#endif\n"
    project.write({"a.frag": ENTRY, "chunk.glsl": chunk})
    [note] = save(("HQ", "switch", "true"), FLOAT)
    assert note.startswith("HQ is not saved: no line declares it")
    assert project.read("chunk.glsl") == chunk.replace("0.2", "0.8")


def test_the_constants_of_shadertoys_common_file(project):
    image = "void mainImage(out vec4 c, vec2 p) { c = vec4(A * B); }\n"
    project.write({"Image.glsl": image, "Common.glsl": "#define A 0.2\nconst float B = 1.0;\n"})
    live = LiveProject(Session(load_settings(str(project.root), (), {})), (), Inputs())
    question = ViewRequest("Image.glsl", [Change(*FLOAT), Change("B", "float", "0.5")])
    groups = {group["title"]: group["controls"] for group in live.view(question)["constants"]}
    assert [control["name"] for control in groups["Common.glsl"]] == ["A", "B"]
    assert "save it in its declaration" in live.save(question, "config", None)["notes"][0]
    live.save(question, "source", live.save(question, "source", None)["digest"])
    assert project.read("Common.glsl") == "#define A 0.8\nconst float B = 0.5;\n"


@pytest.mark.parametrize("name", ["shaders", "transitions", "lygia"])
@pytest.mark.parametrize("to", ["source", "config"])
def test_every_constant_of_real_shaders_is_saved_as_it_was_shown(project, name, to):
    dice, saved = random.Random(name), 0
    for entry in real_project(project, name):
        live = LiveProject(Session(load_settings(str(project.root), (), {})), (), Inputs())
        groups = live.view(ViewRequest(entry, []))["constants"]
        controls = [c for group in groups for c in group["controls"] if c.get("scalar") == "float"]
        values = (",".join(f"{v * dice.uniform(0.8, 1):f}" for v in c["value"]) for c in controls)
        changes = [Change(c["name"], c["type"], next(values)) for c in controls]
        question = ViewRequest(entry, changes)
        words = shlex.split(live.view(question)["command"])
        project.run(*words[1:], "-o", "shown", "--force")
        plan = live.save(question, to, live.save(question, to, None)["digest"])
        assert plan["notes"] == []
        project.run("build", entry, "-o", "saved", "--force")
        shown, built = (draw(project.read(f"{folder}/{entry}")) for folder in ("shown", "saved"))
        assert difference(shown, built) == 0
        saved += len(changes)
    assert saved > 3


def test_the_constants_in_the_stages_of_one_file(project):
    text = (
        "#version 330\n#ifdef VERTEX_SHADER\nconst float B = 1.0;\nin vec4 position;\n"
        "void main() { gl_Position = B * position; }\n#endif\n#ifdef FRAGMENT_SHADER\n"
        "const float A = 0.2;\nout vec4 color;\nvoid main() { color = vec4(A); }\n#endif\n"
    )
    project.write({"a.glsl": text})
    live = LiveProject(Session(load_settings(str(project.root), (), {})), (), Inputs())
    question = ViewRequest("a.glsl", [Change(*FLOAT)])
    [group] = live.view(question)["constants"]
    assert [control["name"] for control in group["controls"]] == ["A", "B"]
    live.save(question, "source", live.save(question, "source", None)["digest"])
    assert project.read("a.glsl") == text.replace("0.2", "0.8")


def test_constants_of_one_name_in_the_passes_of_one_file(project):
    top = (
        "uniform sampler2D u_buffer0;\n#ifdef BUFFER_0\nconst float A = 0.2;\n#define SEEN 1.0\n"
        "#else\nconst float A = 2.0;\n#define SEEN texture(u_buffer0, vec2(0.5)).r\n#endif"
    )
    project.write({"a.frag": (text := fragment(top, "A * SEEN"))})
    live = LiveProject(Session(load_settings(str(project.root), (), {})), (), Inputs())
    [group] = live.view(ViewRequest("a.frag", []))["constants"]
    places = {c["base"]: c["place"] for c in group["controls"] if c["name"] == "A"}
    question = ViewRequest("a.frag", [Change(*FLOAT, place=places["0.2"])])
    assert (len(places), live.view(question)["command"]) == (2, "")
    live.save(question, "source", live.save(question, "source", None)["digest"])
    assert project.read("a.frag") == text.replace("0.2", "0.8")
