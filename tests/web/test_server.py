"""What `glslpack serve` refuses, on the command line and over HTTP."""

import shlex
import socket

import pytest

from support.project import fragment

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
    assert command == "glslpack build ../art/fx/a.frag LEVEL=0.25 --target gles -I ../art"
    project.run(*shlex.split(command)[1:])
    assert "LEVEL = 0.25" in project.read("dist/a.frag")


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
