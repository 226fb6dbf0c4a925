"""Formatting, folding and colour swatches."""

import pytest

from support.editor import RefusedError

UNTIDY = "void f(){\r\n/* 🌍 */ a=1;\r\n\r\n\r\nb=2;\r\n}"
OPTIONS = {"tabSize": 8, "insertSpaces": True}


def ask(editor, method, name, **params):
    uri = editor.uri(name)
    return editor.request(f"textDocument/{method}", textDocument={"uri": uri}, **params)


def formatted(editor, name, method="formatting", **params):
    edits = ask(editor, method, name, options=OPTIONS, **params)
    editor.apply({"changes": {editor.uri(name): edits}})
    return editor.text(name)


def test_a_document_gets_what_the_command_writes(editor, project):
    project.write({".editorconfig": "root = true\n[*]\nindent_size = 2\n", "c.glsl": UNTIDY})
    editor.open("c.glsl", UNTIDY)
    project.run("format", "c.glsl")
    assert formatted(editor, "c.glsl").encode() == (project.root / "c.glsl").read_bytes()
    assert "\r\n  b = 2;\r\n" in editor.text("c.glsl")


def test_a_text_that_the_code_looks_for_is_kept(editor, project):
    project.write({"a.js": 'import c from "./c.glsl";\nc.replace("b=2", "b=3");', "c.glsl": UNTIDY})
    editor.open("c.glsl", UNTIDY)
    assert "a = 1;\r\n\r\n    b=2;" in formatted(editor, "c.glsl")


def test_a_range_changes_only_its_lines(editor):
    editor.open("c.glsl", UNTIDY)
    lines = {"start": {"line": 1, "character": 0}, "end": {"line": 2, "character": 0}}
    wanted = UNTIDY.replace("/* 🌍 */ a=1", "    /* 🌍 */ a = 1")
    assert formatted(editor, "c.glsl", "rangeFormatting", range=lines) == wanted


def test_broken_text_is_refused_and_code_is_left_to_its_own_formatter(editor):
    editor.open("c.glsl", "\nvoid f() {")
    with pytest.raises(RefusedError, match="glsl:2: not formatted, because this"):
        ask(editor, "formatting", "c.glsl", options=OPTIONS)
    editor.open("a.js", "const frag = `\nvoid main(){\n}`;", "javascript")
    assert ask(editor, "formatting", "a.js", options=OPTIONS) is None


def test_folds(editor):
    lines = [
        "/* a", "*/", '#include "a"', '#include "b"', "// c", "// {",
        "void f() {", "#if A", "  if (a) {", "#else", "  if (b) {", "#endif",
        "    g(1,", "      2,", "      3);", "  }", "}",
    ]  # fmt: skip
    editor.open("c.glsl", "\n".join(lines))
    folds = ask(editor, "foldingRange", "c.glsl")
    assert [(f["startLine"], f["endLine"], f.get("kind")) for f in folds] == [
        (0, 1, "comment"), (2, 3, "imports"), (4, 5, "comment"), (6, 15, None),
        (7, 8, "region"), (9, 10, "region"), (10, 14, None), (12, 13, None),
    ]  # fmt: skip


def test_swatches_and_the_picker(editor):
    colours = {
        "const vec3 SKY = %s;": "vec3(0.2, .5, 1.)",
        "vec3 tint = %s;": "vec3(1, 0, 0)",
        "#define INK %s": "vec3(255, 128, 0) / 255.0",
        "gl_FragColor = %s;": "vec4(1.0, 0.0, 0.0, 0.5)",
        "vec3 red = %s;": "vec3(1.0, 0.0, 0.0)",
    }
    others = "vec3 a = vec3(0, 1, 0), lightDir = vec3(.5, .5, 0); // vec3(.1, .2, .3)\n"
    others += "vec3 color = vec3(2., .5, 0.) + vec3(.5) + vec3(.5, x, .5);\n"
    others += "color = vec3(.2, /* g */ .3, .4); y = dot(color, vec3(.2, .7, .1));"
    editor.open("c.glsl", "".join(f"{line % value}\n" for line, value in colours.items()) + others)
    found = ask(editor, "documentColor", "c.glsl")
    assert [editor.within("c.glsl", each["range"]) for each in found] == [*colours.values()]
    assert found[3]["color"] == {"red": 1, "green": 0, "blue": 0, "alpha": 0.5}
    picked = {"red": 1, "green": 0.2, "blue": 0.123456, "alpha": 1}
    offers = [
        ask(editor, "colorPresentation", "c.glsl", color=picked, range=e["range"]) for e in found
    ]
    assert [offer["textEdit"]["newText"] for (offer,) in offers[1:4]] == [
        "vec3(1.0, 0.2, 0.123)",
        "vec3(255.0, 51.0, 31.0) / 255.0",
        "vec4(1.0, 0.2, 0.123, 1.0)",
    ]
