"""What `glslpack serve` refuses, on the command line and over HTTP."""

import shlex
import socket

import pytest
from PIL import Image

from support.project import fragment
from support.waiting import until

FILES = {
    "shaders/a.frag": fragment("const float A = 1.0;\nuniform sampler2D photo;", "A"),
    "notes.txt": "private",
}


def test_it_answers_only_its_own_page_and_only_with_its_own_data(project, serve):
    project.write(FILES)
    server = serve()
    own = f"localhost:{server.port}"
    question = b'{"entry": "a.frag", "changes": []}'
    assert server.request("shader", question, Host=own, Origin=f"http://{own}")[0] == 200

    # These are only headers: every request goes to the server that this test started.
    for path, body in [("", None), ("events", None), ("shader", question)]:
        for host in ("other.invalid", f"localhost.other.invalid:{server.port}"):
            assert server.request(path, body, Host=host)[0] == 403
        for origin in ("http://other.invalid", "null", f"http://127.0.0.1:{server.port + 1}"):
            assert server.request(path, body, Origin=origin)[0] == 403

    for path in ("notes.txt", "shaders/a.frag", "pictures/notes.txt", "pictures/..%2Fnotes.txt"):
        assert server.request(path)[0] == 404
    assert server.request("shader", b'{"entry": "../notes.txt", "changes": []}')[0] == 404
    for body in (b"", b"\xff", b"[]", b'{"entry": "a.frag", "changes": [1]}'):
        assert server.request("shader", body)[0] == 400


def test_the_command_carries_what_the_entry_needs(project, serve, tmp_path):
    project.write(
        {
            "../art/fx/a.frag": fragment('#include "../level.glsl"', "LEVEL"),
            "../art/b.frag": fragment("const float OTHER = 1.0;"),
            "../art/level.glsl": "const float LEVEL = 0.5;\n",
        }
    )
    server = serve(tmp_path / "art", "LEVEL=0.25", "OTHER=2", "--target", "gles")
    command = server.view("fx/a.frag")["command"]
    assert command == "glslpack build '../art/**/fx/a.frag' LEVEL=0.25 --target gles"
    project.run(*shlex.split(command)[1:])
    assert "LEVEL = 0.25" in project.read("dist/fx/a.frag")


def test_the_command_writes_where_a_whole_build_does(project, serve):
    source = fragment("const float A = 1.0;", "A")
    vertex = "#version 300 es\nconst float B = 1.0;\nvoid main() { gl_Position = vec4(B); }\n"
    names = ("phone/p.frag", "old/phone/p.frag", "p.frag")
    project.write({f"shaders/{n}": source for n in names} | {"shaders/phone/p.vert": vertex})
    project.run("build")
    before = project.files()
    view = serve().view("phone/p.frag", ("A", "float", "0.5"), ("B", "float", "0.5"))
    project.run(*shlex.split(view["command"])[1:])
    changed = {name for name, _ in before.items() ^ project.files().items()}
    assert changed == {"phone/p.frag", "phone/p.vert"}


def values(view):
    return {e["name"]: e["value"] for group in view["constants"] for e in group["controls"]}


def test_controls_follow_the_active_branch(project, serve):
    top = """
        #ifdef HQ
        const int STEPS = 16;
        #elif defined(MEDIUM)
        const int STEPS = 8;
        #else
        const int STEPS = 4;
        #endif
    """
    project.write({"shaders/a.frag": fragment(top, "STEPS")})
    server = serve()
    assert values(server.view("a.frag")) == {"STEPS": [4], "HQ": [0], "MEDIUM": [0]}
    assert values(server.view("a.frag", ("MEDIUM", "switch", "true")))["STEPS"] == [8]
    view = server.view("a.frag", ("STEPS", "int", "9"), ("HQ", "switch", "true"))
    assert values(view) == {"STEPS": [16], "HQ": [0], "MEDIUM": [0]}
    assert "STEPS = 9" in view["shader"]["fragment"]


def test_an_entry_that_loses_its_main_stays_with_an_error(project, serve):
    project.write({"shaders/a.glsl": fragment(), "shaders/b.frag": fragment()})
    server = serve()
    project.write(
        {"shaders/a.glsl": fragment().replace("main", "mian"), "shaders/c.frag": fragment()}
    )
    until(lambda: "c.frag" in server.state()["listed"])
    assert [each["code"] for each in server.view("a.glsl")["diagnostics"]] == ["missing-main"]
    project.write({"shaders/b.frag": '#include "a.glsl"\nvoid main() { mian(); }\n'})
    until(lambda: "a.glsl" not in server.state()["listed"])


def test_a_texture_matters_only_to_the_entries_that_read_it(project, serve):
    toy = "void mainImage(out vec4 c, vec2 p) {{ c = {}; }}\n".format
    project.write({"a.glsl": toy("texture(iChannel0, p)"), "b.glsl": toy("vec4(1)")})
    for colour in ("red", "blue"):
        Image.new("RGB", (1, 1), colour).save(f"{colour}.png")
    (link := project.root / "photo.png").symlink_to("red.png")
    server = serve("--texture", "iChannel0=photo.png")
    link.unlink()
    assert "cannot read photo.png" in server.view("a.glsl")["shader"]["problem"]["message"]
    assert "problem" not in server.view("b.glsl")["shader"]
    assert server.state()["diagnostics"] == []


def test_a_busy_port(project):
    project.write(FILES)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = project.run("serve", "--port", port, status=2)
    assert f"cannot listen on port {port}: address already in use" in result.stderr


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, [], "no shaders found"),
        (FILES, ["nowhere"], "no such file or folder"),
        (FILES, ["B=1"], "no shader has a global constant or macro named B"),
        (FILES, ["-u", "nope=1"], "no shader has a uniform named nope"),
        (FILES, ["--texture", "photo=notes.txt"], "cannot read notes.txt"),
        (FILES | {"glslpack.toml": "= 1"}, [], "glslpack.toml"),
    ],
)
def test_a_mistake_stops_it_from_starting(project, files, arguments, message):
    project.write(files)
    assert message in project.run("serve", "--port", 0, *arguments, status=2).stderr
