import json
import shutil

import pytest

from support.editor import Editor, RefusedError
from support.project import fragment


def test_a_chunk_is_judged_inside_its_entries(editor):
    editor.open("fbm.glsl")
    assert editor.problems() == []
    editor.replace("fbm.glsl", "noise(p)", "/* 🌍é */ nois(p)")
    assert editor.problems() == [("fbm.glsl", "undeclared", "nois")]
    (error,) = editor.published["fbm.glsl"]
    assert editor.places(each["location"] for each in error["relatedInformation"]) == [
        'a.frag:4:#include "fbm.glsl"'
    ]
    assert error["codeDescription"]["href"].endswith("/diagnostics.md#undeclared")
    editor.replace("fbm.glsl", "nois(", "noise(")
    assert editor.problems() == []


def test_an_edit_shows_its_errors_in_other_entries_until_it_is_dropped(editor):
    editor.replace("noise.glsl", "noise(float x)", "noise(int x)")
    assert editor.problems() == [("b.frag", "no-overload", "noise")]
    editor.close("noise.glsl")
    assert editor.problems() == []


def test_every_entry_of_a_popular_chunk_is_checked(editor, project):
    project.write({f"e{n:02}.frag": fragment('#include "one.glsl"', "ONE") for n in range(20)})
    project.write({"one.glsl": "const float ONE = 1.0;\n"})
    editor.replace("one.glsl", "ONE", "TWO")
    assert editor.problems() == [(f"e{n:02}.frag", "undeclared", "ONE") for n in range(20)]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("float f(vec2 p) { return supplied(p) * u_time; }", []),
        ("uint f(uint n) { return n >> 1u; }", []),
        ("vec4 f(sampler2D s) { return texture2D(s, vec2(0.0)); }\nvarying vec2 uv;", []),
        ("float f() { return 1.0 }", ["syntax"]),
        ("float f() { return 1; }", ["type-mismatch"]),
        ('#include "gone.glsl"', ["missing-chunk"]),
    ],
)
def test_a_chunk_that_nothing_includes_is_a_snippet(editor, text, codes):
    editor.open("new.glsl", text)
    assert [code for _, code, _ in editor.problems()] == codes


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 22), ("utf-16", 19), ("utf-32", 18)])
def test_ranges_are_in_the_clients_encoding(project, encoding, column):
    editor = Editor(project.root, {"general": {"positionEncodings": [encoding]}})
    editor.open("a.frag", fragment("/*🌍é*/ float x = (nope);"))
    editor.settle()
    (error,) = editor.published["a.frag"]
    assert error["range"]["start"] == {"line": 3, "character": column}


def test_a_mark_crlf_and_form_feeds_move_nothing(editor):
    editor.open("c.frag", "\ufeff" + fragment("// \f \u2028\nfloat x = 1.0;").replace("\n", "\r\n"))
    editor.replace("c.frag", "x = 1.0", "x = nope")
    assert editor.problems() == [("c.frag", "undeclared", "nope")]


def test_variants_are_checked(editor, project):
    project.write(
        {
            "glslpack.toml": "[variants.low]\nFAST = 1\n[variants.high]\nFAST = 0\n",
            "c.frag": fragment("#define FAST 0\n#if FAST\nfloat x = nope;\n#endif"),
        }
    )
    editor.open("c.frag")
    assert editor.problems() == [("c.frag", "undeclared", "nope")]
    assert ["in variant low" in each["message"] for each in editor.published["c.frag"]] == [True]


def test_inactive_branches_are_greyed(editor, project):
    branches = (
        "#if MODE == 1\nfloat a;\n#elif MODE == 2\nfloat b;\n#else\n#ifdef X\n#endif\n#endif\n"
    )
    entries = {f"m{n}.frag": fragment(f'#define MODE {n}\n#include "m.glsl"') for n in (1, 2)}
    project.write({"m.glsl": branches, **entries})
    editor.open("m.glsl")
    editor.settle()
    (grey,) = editor.published["m.glsl"]
    assert (editor.within("m.glsl", grey["range"]), grey["tags"]) == ("#ifdef X\n#endif", [1])


def test_it_sees_a_config_that_changes_before_each_look(editor, project):
    project.write({"lib/one.glsl": "const float ONE = 1.0;"})
    editor.open("c.frag", fragment('#include "one.glsl"', "ONE"))
    for include, count in [('["lib"]', 0), ("[]", 1)]:
        editor.settle()
        project.write({"glslpack.toml": f"include = {include}"})
        editor.server.poll()
        assert len(editor.problems()) == count


@pytest.mark.parametrize("is_told", [True, False])
def test_it_follows_the_disk(editor, project, is_told):
    def changed(name):
        changes = [{"uri": editor.uri(name), "type": 2}]
        if is_told:
            editor.notify("workspace/didChangeWatchedFiles", changes=changes)
        else:
            editor.server.poll()
        problems = [each[:2] for each in editor.problems()]
        editor.server.poll()
        return problems

    editor.open("c.frag", fragment('#include "one.glsl"', "ONE"))
    assert changed("c.frag") == [("c.frag", "missing-chunk")]
    project.write({"lib/one.glsl": "const float ONE = 1.0;", "glslpack.toml": 'include = ["lib"]'})
    assert changed("glslpack.toml") == []
    project.write({"lib/one.glsl": "const float ONE = 1;"})
    assert changed("lib/one.glsl") == [("lib/one.glsl", "type-mismatch")]
    project.write({"glslpack.toml": "include = ["})
    assert changed("glslpack.toml") == [
        ("glslpack.toml", "bad-config"),
        ("lib/one.glsl", "type-mismatch"),
    ]
    assert editor.ask("definition", "c.frag", "ONE")
    project.write({"glslpack.toml": 'include = [".", "lib"]'})
    changed("glslpack.toml")
    shutil.rmtree(project.root / "lib")
    assert ("c.frag", "missing-chunk") in changed("lib")


def test_each_config_is_a_project(editor, project):
    project.write({"sub/glslpack.toml": 'target = "webgl1"', "sub/c.frag": fragment()})
    editor.open("a.frag")
    editor.open("sub/c.frag")
    assert [name for name, *_ in editor.problems()] == ["sub/c.frag"]


def test_a_vulkan_shader_is_validated(editor, project):
    text = "#version 450\nlayout(push_constant) uniform P { vec4 t; };\n"
    text += "void main() { gl_Position = t + nope; }\n"
    project.write({"v.vert": text})
    editor.open("v.vert")
    assert editor.problems() == [("v.vert", "undeclared", "nope")]
    editor.replace("v.vert", "nope", "t")
    assert editor.problems() == []


def test_spirv_output_needs_no_compiler_in_the_editor(editor, project, monkeypatch):
    project.write({"v/glslpack.toml": 'emit = ["spv"]', "v/a.frag": "#version 450\nvoid main() {}"})
    monkeypatch.setenv("PATH", "")
    editor.open("v/a.frag")
    assert [code for _, code, _ in editor.problems()] == ["not-validated"]


def test_only_the_latest_text_is_checked(editor):
    editor.replace("a.frag", "0.5", "nope")
    editor.replace("a.frag", "nope", "0.25")
    assert editor.published == {}
    assert editor.problems() == []


def test_a_cancelled_request_is_not_run(editor):
    request = {"id": 77, "method": "workspace/symbol", "params": {"query": ""}}
    cancel = {"method": "$/cancelRequest", "params": {"id": 77}}
    editor.server.receive(*(json.dumps({"jsonrpc": "2.0", **each}) for each in (request, cancel)))
    assert editor.received.pop()["error"]["code"] == -32800


def test_it_survives_bad_messages_and_a_failing_request(editor, monkeypatch):
    editor.server.receive("{", "[]")
    assert [each["error"]["code"] for each in editor.received] == [-32700, -32700]
    with pytest.raises(RefusedError, match="-32602"):
        editor.request("textDocument/hover", position="here")
    at = {"line": 900, "character": 900}
    for uri in ("untitled:Untitled-1", editor.uri("gone.frag"), editor.uri("a.frag")):
        assert editor.request("textDocument/hover", textDocument={"uri": uri}, position=at) is None
    monkeypatch.setattr("glslpack.editor.hover.hover", lambda *_: 1 / 0)
    with pytest.raises(RefusedError, match="ZeroDivisionError"):
        editor.ask("hover", "a.frag", "fbm(")
    assert editor.ask("definition", "a.frag", "fbm(")


def test_the_bundle_of_a_chunk_is_its_entrys(editor, project):
    editor.open("b.frag")
    answer = editor.request("glslpack/bundle", textDocument={"uri": editor.uri("fbm.glsl")})
    project.run("build", "-o", "out")
    assert (answer["name"], answer["text"]) == ("b.frag", project.read("out/b.frag"))


def test_answers_suit_a_plain_client(project):
    project.write({"a.frag": fragment("// Is *a* gain\nstruct Sun { float gain; };")})
    editor = Editor(project.root, {"textDocument": {"hover": {"contentFormat": ["plaintext"]}}})
    shown = editor.ask("hover", "a.frag", "Sun")["contents"]
    assert shown == {
        "kind": "plaintext",
        "value": "struct Sun {\n    float gain;\n}\n\nIs *a* gain",
    }
    symbols = editor.ask("documentSymbol", "a.frag", 0)
    assert editor.places(each["location"] for each in symbols)[-1] == "a.frag:5:gain"
    assert symbols[-1]["containerName"] == "Sun"


@pytest.mark.parametrize("first", [[], ["shutdown"]])
def test_a_request_out_of_turn_is_refused(editor, first):
    for method in first:
        editor.request(method)
    with pytest.raises(RefusedError, match="-32600"):
        editor.ask("hover", "a.frag", 0) if first else editor.request("initialize", capabilities={})
