"""The editor inside the strings of JavaScript, pages and Python, and its silence outside them."""

import pytest

from support.editor import Editor, RefusedError, position

VERTEX = """\
attribute vec2 corner;
varying vec2 spot;
void main() { spot = corner; gl_Position = vec4(corner, 0.0, 1.0); }"""
FRAGMENT = """\
precision highp float;
uniform float level;
varying vec2 spot;
float tone(float amount) { return amount * level; }
void main() {
  float shade = tone(spot.x);
  gl_FragColor = vec4(shade);
}"""
SKETCH = f"""\
const vert = `{VERTEX}`;
/* 🌍 */ const frag = `{FRAGMENT}`;
function setup() {{
  const shade = createShader(vert, frag);
  shade.setUniform("level", Math.sin(1));
}}
"""
CHUNKS = """\
export const ripple = `
// A wave.
float ripple(float x) { return sin(x * 2.0); }
`;
"""


def user(name, head=""):
    return f"""\
import {{ ripple }} from "./chunks.js";
export const {name} = `precision highp float;{head}
${{ripple}}
void main() {{ gl_FragColor = vec4(ripple(1.0)); }}`;
"""


def quoted(separator):
    return separator.join(f'"{line}"' for line in FRAGMENT.split("\n"))


def indented(text):
    return "".join(f"\n    {line}" for line in text.split("\n"))


FORMS = {
    "a.js": SKETCH,
    "crlf.ts": f"\ufeff/* 🌍 */ const frag: string = `{FRAGMENT}`".replace("\n", "\r\n"),
    "a.jsx": f"const A = () => <Quad frag={{`{FRAGMENT}`}} />;\n",
    "quoted.js": "/* 🌍 */ const frag = '" + FRAGMENT.replace("\n", "\\n") + "';\n",
    "added.js": "const frag = " + quoted(' + "\\n" +\n') + ";\n",
    "joined.js": "const frag = [" + quoted(",\n") + '].join("\\n");\n',
    "a.html": f'<p>🌍</p><script id="fs" type="x-shader/x-fragment">{FRAGMENT}</script>\n',
    "a.vue": f"<template><p/></template>\n<script setup>\nconst frag = `{FRAGMENT}`\n</script>\n",
    "a.svelte": f"<script>\nconst frag = `{FRAGMENT}`\n</script>\n<p>{{frag}}</p>\n",
    "dedent.py": f'import textwrap\nFRAG = textwrap.dedent("""{indented(FRAGMENT)}\n""")\n',
    "formatted.py": 'N = 2\nFRAG = f"""'
    + FRAGMENT.replace("{", "{{").replace("}", "}}").replace("* level", "* level * {N}.0")
    + '"""\n',
}


def editing(project, files):
    project.write(files)
    return Editor(project.root)


def renamed(editor, name, place, new):
    editor.apply(editor.ask("rename", name, place, newName=new))


def refusal(editor, name, place, new="other"):
    with pytest.raises(RefusedError) as error:
        editor.ask("rename", name, place, newName=new)
    return error.value.args[0]["message"]


def labels(editor, name, place):
    return {item["label"]: item for item in editor.ask("completion", name, place)["items"]}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_string(project, name):
    editor, text = editing(project, {name: FORMS[name]}), FORMS[name]
    editor.open(name, text)
    assert editor.problems() == []
    shown = editor.ask("hover", name, "to¦ne(spot")
    assert "float tone(float amount)" in shown["contents"]["value"]
    assert editor.within(name, shown["range"]) == "tone"
    (defined,) = editor.ask("definition", name, "to¦ne(spot")
    assert defined["range"]["start"] == position(text, text.index("tone(float"))
    assert {"shade", "level", "tone", "mix"} <= labels(editor, name, "vec4(sh¦ade").keys()
    assert "xy" in labels(editor, name, "spot.¦x")
    (signature,) = editor.ask("signatureHelp", name, "tone(¦spot")["signatures"]
    assert signature["label"] == "float tone(float amount)"
    (hint,) = editor.ask("inlayHint", name, "tone(¦spot")
    assert hint["position"] == position(text, text.index("spot.x"))
    marked = editor.ask("documentHighlight", name, "to¦ne(spot")
    assert [editor.within(name, each["range"]) for each in marked] == ["tone", "tone"]

    editor.replace(name, "vec4(shade)", "vec4(shaed)")
    assert editor.problems() == [(name, "undeclared", "shaed")]
    editor.apply(editor.fixes(name, "sh¦aed")["Change to 'shade'"])
    assert editor.text(name) == text
    editor.replace(name, "spot.x);", "spot.x)")
    (fix,) = editor.fixes(name, "spot.x¦)").values()
    editor.apply(fix)
    assert (editor.text(name), editor.problems()) == (text, [])

    renamed(editor, name, "to¦ne(spot", "tint")
    assert editor.text(name) == text.replace("tone", "tint")


@pytest.mark.parametrize(
    "place", ["const sh¦ade", "set¦Uniform", "Math.¦sin", "sin(¦1", "fr¦ag = `"]
)
def test_it_is_silent_outside_strings(project, place):
    editor = editing(project, {"a.js": SKETCH.replace("highp float", "highp flaot")})
    asked = {"newName": "other", "context": {"includeDeclaration": True}}
    for method in ("hover", "definition", "documentHighlight", "prepareRename", "documentSymbol"):
        assert editor.ask(method, "a.js", place) is None
    for method in ("completion", "signatureHelp", "inlayHint"):
        assert not editor.ask(method, "a.js", place)
    assert editor.ask("rename", "a.js", place, **asked) is None
    assert editor.ask("references", "a.js", place, **asked) is None
    assert editor.fixes("a.js", place) == {}
    assert editor.request("workspace/symbol", query="") == []


def test_other_code_is_left_alone(project):
    broken = SKETCH.replace("vec4(shade)", "vec4(shaed)")
    files = {"plain.js": "let a = `b`;\n", "node_modules/x/a.js": broken, "a.min.js": broken}
    editor = editing(project, {**files, "tool": "print(1)\n"})
    for name in files:
        editor.open(name)
    editor.open("tool", language="python")
    assert editor.problems() == []
    assert editor.ask("completion", "tool", "pri¦nt") is None


def test_a_chunk_that_is_spliced_into_several_shaders(project):
    files = {"chunks.js": CHUNKS, "a.js": user("a"), "b.js": user("b")}
    editor = editing(project, files)
    assert editor.places(editor.ask("definition", "a.js", "vec4(rip¦ple")) == ["chunks.js:3:ripple"]
    shown = editor.ask("hover", "a.js", "vec4(rip¦ple")["contents"]["value"]
    assert shown.endswith("A wave.\n\nIn chunks.js")
    assert editor.ask("hover", "a.js", "${rip¦ple}") is None
    found = editor.ask("references", "a.js", "vec4(rip¦ple", context={"includeDeclaration": True})
    assert editor.places(found) == ["a.js:4:ripple", "b.js:4:ripple", "chunks.js:3:ripple"]

    project.write({"chunks.js": CHUNKS.replace("x * 2.0", "y * 2.0")})
    editor.server.poll()
    assert editor.problems() == [("chunks.js", "undeclared", "y")]
    editor.replace("chunks.js", "y * 2.0", "x * 2")
    assert editor.problems() == [("chunks.js", "type-mismatch", "*")]
    editor.apply(*editor.fixes("chunks.js", "x ¦* 2").values())
    assert editor.problems() == []

    renamed(editor, "a.js", "vec4(rip¦ple", "wave")
    renamed(editor, "chunks.js", "float ¦x", "phase")
    files["chunks.js"] = CHUNKS.replace("(float x)", "(float phase)").replace("x *", "phase *")
    for name, text in files.items():
        assert editor.text(name) == text.replace("ripple(", "wave(")
    assert editor.problems() == []


def test_a_shader_file_that_is_imported_and_spliced(project):
    code = user("a").replace('{ ripple } from "./chunks.js"', 'ripple from "./ripple.glsl?raw"')
    editor = editing(project, {"ripple.glsl": CHUNKS.split("`")[1], "a.js": code})
    found = editor.ask("definition", "a.js", "vec4(rip¦ple")
    assert editor.places(found) == ["ripple.glsl:3:ripple"]
    renamed(editor, "ripple.glsl", "float rip¦ple", "wave")
    assert editor.text("a.js") == code.replace("ripple(", "wave(")
    renamed(editor, "a.js", "vec4(wa¦ve", "swell")
    assert "float swell(" in editor.text("ripple.glsl")
    assert editor.problems() == []


def test_a_rename_is_proved_in_shaders_that_are_not_open(project):
    other = user("b", "\nconst float wave = 1.0;")
    editor = editing(project, {"chunks.js": CHUNKS, "a.js": user("a"), "b.js": other})
    assert "'wave' already means something else" in refusal(editor, "a.js", "(rip¦ple(", "wave")


def test_a_new_importer_is_seen(project):
    editor = editing(project, {"chunks.js": CHUNKS, "deep/b.js": "let b;\n"})
    editor.open("chunks.js")
    assert editor.problems() == []
    project.write({"deep/b.js": user("b").replace("./", "../").replace("(1.0)", "(1)")})
    changes = [{"uri": editor.uri("deep/b.js"), "type": 2}]
    editor.notify("workspace/didChangeWatchedFiles", changes=changes)
    assert editor.problems() == [("deep/b.js", "no-overload", "ripple")]


def test_a_lone_chunk(project):
    editor = editing(project, {"chunks.js": CHUNKS})
    editor.replace("chunks.js", "2.0); }", "2.0) }")
    assert [code for _, code, _ in editor.problems()] == ["syntax"]
    editor.apply(*editor.fixes("chunks.js", "2.0¦)").values())
    assert (editor.text("chunks.js"), editor.problems()) == (CHUNKS, [])
    assert "x" in labels(editor, "chunks.js", "sin(¦x")
    renamed(editor, "chunks.js", "float rip¦ple", "wave")
    assert editor.text("chunks.js") == CHUNKS.replace("ripple(", "wave(")
    editor.open("more.js", "export const more = `\nvec2 more() { return vec2(wave(1.0)); }`;")
    assert "more.js#more uses it" in refusal(editor, "chunks.js", "float wa¦ve")


def test_a_varying_is_renamed_in_both_stages(project):
    editor = editing(project, {"a.js": SKETCH + "let spot;\n"})
    renamed(editor, "a.js", "tone(sp¦ot", "place")
    assert editor.text("a.js") == SKETCH.replace("spot", "place") + "let spot;\n"


def test_a_name_that_the_application_spells_is_renamed_there_or_refused(project):
    files = {"a.js": SKETCH + "// The corner.\n", "b.py": 'feedback(varyings=["spot"])\n'}
    editor = editing(project, files)
    assert "b.py:1 has that name" in refusal(editor, "a.js", "vec2 sp¦ot")
    renamed(editor, "a.js", "vec2 cor¦ner", "tip")
    renamed(editor, "a.js", "float lev¦el", "gain")
    assert "level" not in editor.text("a.js")
    renamed(editor, "a.js", '"ga¦in"', "level")
    assert "gain" not in editor.text("a.js")


def test_a_name_that_the_application_searches_for_is_refused(project):
    patching = 'onReady((made) => { made.text = made.text.replace("tone(spot.x)", "0.5"); });\n'
    editor = editing(project, {"a.js": SKETCH + patching})
    assert "a.js:16 searches for that name" in refusal(editor, "a.js", "float to¦ne")


def test_porting_and_silencing_write_inside_the_strings(project):
    code = f"""\
const vert = `{VERTEX}`;
const frag = `{FRAGMENT.replace("highp", "mediump")}`;
"""
    editor = editing(project, {"a.js": code})
    editor.replace("a.js", "amount * level", "round(amount)")
    editor.apply(editor.fixes("a.js", "ro¦und")["Port to GLSL ES 3.00"])
    assert editor.problems() == []
    assert editor.text("a.js").count("= `#version 300 es\n") == 2
    editor.replace("a.js", "tone(spot.x)", "fract(sin(spot.x) * 43758.5453)")
    ((_, warning, _),) = editor.problems()
    editor.apply(editor.fixes("a.js", "fr¦act(")[f"Silence {warning} here"])
    assert f"{{\n  // glslpack-ignore {warning}\n  float shade" in editor.text("a.js")
    assert editor.problems() == []


def test_names_from_splices_and_defines_are_refused(project):
    code = """\
const NAME = "gain";
new THREE.RawShaderMaterial({ defines: { STEPS: 3 }, fragmentShader: `precision highp float;
const float ${NAME} = 1.0;
const float part${1} = 1.0;
void main() { float own = gain * part1; gl_FragColor = vec4(own, STEPS, 0, 0); }` });
"""
    editor = editing(project, {"a.js": code})
    assert "spliced into a.js#fragmentShader from a.js:1" in refusal(editor, "a.js", "= ga¦in *")
    assert "spliced" in refusal(editor, "a.js", "* pa¦rt1")
    assert "the application" in refusal(editor, "a.js", ", ST¦EPS,")
    assert "defines 'STEPS'" in refusal(editor, "a.js", "float o¦wn", "STEPS")


def test_a_shader_with_unknown_text(project):
    code = SKETCH.replace("void main() {\n", "${more()}\nvoid main() {\n  half_typed.\n")
    editor = editing(project, {"a.js": code})
    editor.open("a.js")
    assert editor.problems() == []
    assert {"level", "tone"} <= labels(editor, "a.js", "half¦_typed").keys()
    assert "known only when the code runs" in refusal(editor, "a.js", "float to¦ne")
    renamed(editor, "a.js", "float amo¦unt", "share")
    assert editor.text("a.js") == code.replace("amount", "share")


def test_every_choice_of_text_is_served(project):
    code = """\
export const frag = (isDark) => `precision highp float;
const float gain = 0.5;
void main() {
  ${isDark ? "gl_FragColor = vec4(gain);" : "float lit = 1.0; gl_FragColor = vec4(lit - gain);"}
}`;
"""
    editor = editing(project, {"a.js": code})
    for place in ("vec4(ga¦in", "- ga¦in"):
        assert editor.places(editor.ask("definition", "a.js", place)) == ["a.js:2:gain"]
        assert "already means something else" in refusal(editor, "a.js", place, "lit")
    renamed(editor, "a.js", "float ga¦in", "level")
    assert editor.text("a.js") == code.replace("gain", "level")


@pytest.mark.parametrize("inline", [False, True])
def test_an_include_is_offered_only_if_it_will_be_resolved(project, inline):
    code = f"const frag = `{indented(FRAGMENT)}`;\ncreateShader(`{VERTEX}`, frag);\n"
    files = {"a.js": code, "glow.glsl": "float glow(float x) { return x; }\n"}
    editor = editing(project, {**files, "glslpack.toml": "inline = true\n" * inline})
    editor.replace("a.js", "tone(spot", "glow(spot")
    assert ("glow" in labels(editor, "a.js", "gl¦ow(spot")) == inline
    fixes = editor.fixes("a.js", "gl¦ow(spot")
    assert ('Add #include "glow.glsl"' in fixes) == inline
    if inline:
        editor.apply(fixes['Add #include "glow.glsl"'])
        assert '\n    #include "glow.glsl"\n    ' in editor.text("a.js")
        assert editor.problems() == []
        renamed(editor, "glow.glsl", "gl¦ow", "shine")
        assert "shine(spot" in editor.text("a.js")


def test_a_fix_is_escaped_as_its_string_needs(project):
    code = FORMS["joined.js"].replace("tone(spot", "glow(spot")
    files = {"a.js": code, "glow.glsl": "float glow(float x) { return x; }\n"}
    editor = editing(project, {**files, "glslpack.toml": "inline = true\n"})
    editor.apply(editor.fixes("a.js", "gl¦ow(spot")['Add #include "glow.glsl"'])
    assert r'"#include \"glow.glsl\"\n' in editor.text("a.js")
    assert editor.problems() == []


def test_inactive_branches_are_greyed_inside_strings(project):
    branch = "#if 0\nfloat a;\n\nfloat b;\n#endif\n"
    editor = editing(project, {"a.js": SKETCH.replace("float tone", branch + "float tone")})
    editor.open("a.js")
    editor.settle()
    (hint,) = editor.published["a.js"]
    assert editor.within("a.js", hint["range"]) == "float a;\n\nfloat b;"
    editor.replace("a.js", "#if 0", "#if 1\n#if 0")
    assert "shade" in labels(editor, "a.js", "vec4(sh¦ade")


def test_a_fault_follows_its_string_and_goes_with_it(project):
    editor = editing(project, {"a.js": SKETCH.replace("vec4(shade)", "vec4(shaed)")})
    editor.open("a.js")
    for old, new in [
        ("", ""),
        ("const vert", "\n\nconst vert"),
        ("const frag", "const other, frag"),
    ]:
        editor.replace("a.js", old, new)
        assert editor.problems() == [("a.js", "undeclared", "shaed")]
    editor.splice("a.js", 0, len(editor.text("a.js")), "let a;\n")
    assert editor.problems() == []


def test_typing_a_file_from_its_start(project, caplog):
    editor = editing(project, {"a.js": ""})
    editor.open("a.js")
    for start in range(0, len(SKETCH), 11):
        editor.splice("a.js", start, start, SKETCH[start : start + 11])
        assert editor.problems() == []
        editor.ask("completion", "a.js", len(editor.text("a.js")))
    assert not caplog.records
