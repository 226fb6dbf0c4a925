"""Hover, signatures, hints, completion and quick fixes."""

import pytest

from support.editor import CURSOR
from support.needs import need_package
from support.project import fragment

TYPES = (
    "struct Light { vec3 tint; float power; };\nuniform Light lights[2];\n#define FIRST lights[0]"
)


def shown(editor, name, place):
    return editor.ask("hover", name, place)["contents"]["value"]


def typing(editor, method, statement):
    """A request at the cursor in a statement that is not finished."""
    body = f"void f(vec2 uv) {{\n    {{ float gone; }}\n    {statement}\n    float later;\n}}"
    text = fragment(f'#include "noise.glsl"\n{TYPES}\n{body}')
    editor.open("c.frag", text.replace(CURSOR, ""))
    return editor.ask(method, "c.frag", text.index(CURSOR))


def labels(answer):
    return [each["label"] for each in answer["items"]]


def test_hover(editor, project):
    project.write({"glslpack.toml": '[overrides."a.frag"]\nOCTAVES = 7'})
    expected = "```glsl\nfloat noise(vec2 p)\n```\n\nSmooth noise.\n\nIn noise.glsl"
    assert shown(editor, "fbm.glsl", "noise(p)") == expected
    assert "const int OCTAVES = 7\n```\n\nLayers" in shown(editor, "fbm.glsl", "< ¦OCTAVES")
    assert "genType fract(genType x)\n```\n\nx - floor" in shown(editor, "noise.glsl", "fract")
    assert "vec2 xy" in shown(editor, "a.frag", ".¦xy")
    assert editor.ask("hover", "noise.glsl", "Smooth ¦noise") is None


def test_hover_works_out_values_and_keeps_comments_as_text(editor):
    editor.open("c.frag", fragment("/** a*b* <i> */\nconst vec2 V = vec2(0.1, 1) * 2.0;"))
    expected = "```glsl\nconst vec2 V = vec2(0.2, 2.0)\n```\n\na\\*b\\* \\<i\\>"
    assert shown(editor, "c.frag", "V =") == expected


@pytest.mark.parametrize(
    ("statement", "label", "argument"),
    [
        ("noise(uv¦", "float noise(vec2 p)", 0),
        ("noise(uv.x¦)", "float noise(float x)", 0),
        ("clamp(max(1., 2.), (1. + ¦", "genType clamp(genType x, genType", 1),
        ("Light(vec3(1, 2, 3), ¦", "Light(vec3 tint, float power)", 1),
        ("vec4(FIRST.tint, ¦", "vec4(vec3 xyz, float w)", 1),
        ("ivec3(1, 2, ¦", "ivec3(int x, int y, int z)", 2),
        ("max(ivec2(1), ¦", "genIType max(genIType x", 1),
        ("samplerCube s; texture(s, ¦", "gvec4 texture(gsamplerCube s", 1),
    ],
)
def test_signature_help(editor, statement, label, argument):
    answer = typing(editor, "signatureHelp", statement)
    active = answer["signatures"][answer["activeSignature"]]
    assert active["label"].startswith(label)
    assert answer["activeParameter"] == active["activeParameter"] == argument


def test_inlay_hints_name_the_parameters_that_are_not_plain(editor):
    editor.replace("a.frag", "0.5)", "smoothstep(0., 1., sin(2.)))")
    hints = editor.ask("inlayHint", "a.frag", "fbm(")
    assert [each["label"] for each in hints] == ["p:", "gain:", "edge0:", "edge1:"]
    assert editor.ask("inlayHint", "fbm.glsl", "noise(p)") == []


def test_completion_has_what_is_in_scope(editor):
    offered = set(labels(typing(editor, "completion", "float near; near = ¦")))
    assert {"uv", "near", "noise", "lights", "FIRST", "texture", "gl_FragCoord", "uint"} <= offered
    assert not {"gone", "later", "main", "p", "texture2D", "gl_Position"} & offered


def test_completion_knows_the_version_stage_and_host(editor):
    editor.open("c.vert", "void main() {  }")
    offered = set(labels(editor.ask("completion", "c.vert", "{ ¦ }")))
    assert {"gl_Position", "texture2DLod"} <= offered
    assert not {"dFdx", "texture", "uint", "iTime"} & offered
    editor.open("toy.glsl", "void mainImage(out vec4 c, vec2 p) { c = iT }")
    assert "iTime" in labels(editor.ask("completion", "toy.glsl", "iT¦"))


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("lights[int(uv.x)].¦", "tint power"),
        ("float x = 2. * FIRST.po¦", "tint power"),
        ("if (true) (uv + 1.).¦", "x y xy r g rg s t st"),
        ("normalize(FIRST.tint).zy.¦;", "x y xy r g rg s t st"),
        ("uv.yx¦", "x y xy yx yxx yxy r g rg s t st"),
        ("lights.¦", "length"),
        ("float x = 1.¦", ""),
        ("// uv.¦", ""),
        ("bool b = uv.x <¦", ""),
    ],
)
def test_completion_of_members(editor, statement, expected):
    assert labels(typing(editor, "completion", statement)) == expected.split()


def test_completion_of_include_paths(editor, project):
    project.write({"lib/sdf/box.glsl": "", "lib/tone.glsl": "", "lib/notes.md": ""})
    editor.open("c.frag", fragment('#include "lib/t"'))
    answer = editor.ask("completion", "c.frag", "lib/t¦")
    assert labels(answer) == ["sdf/", "tone.glsl"]
    editor.apply({"changes": {editor.uri("c.frag"): [answer["items"][1]["textEdit"]]}})
    assert '#include "lib/tone.glsl"' in editor.text("c.frag")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("#pragma glslify: f = require(¦)", "waves/"),
        ("#pragma glslify: f = require(waves/si¦", "sine.glsl"),
        ("#pragma glslify: import('./lib/¦')", "tone.glsl"),
        ('#include "./lib/../lib/¦"', "tone.glsl"),
        ("#ifdef ¦", "FIRST"),
        ("#if ¦", "FIRST defined"),
        ("#version ¦", ""),
        ("#error ¦", ""),
    ],
)
def test_completion_in_a_directive(editor, project, line, expected):
    project.write({"lib/tone.glsl": "", "node_modules/waves/sine.glsl": ""})
    assert labels(typing(editor, "completion", line)) == expected.split()


def test_a_module_is_known_by_its_alias_before_any_use(editor, project):
    project.write(
        {
            "wave.glsl": "float k() { return 1.0; }\nvec2 wave(float t) { return vec2(k()); }\n"
            "#pragma glslify: export(wave)\n",
            "sea.glsl": "#pragma glslify: w = require(./wave)\n#pragma glslify: export(w)\n",
        }
    )
    editor.open("c.frag", fragment("#pragma glslify: swell = require(./sea)", "sw"))
    offered = set(labels(editor.ask("completion", "c.frag", "(sw¦")))
    assert offered & {"swell", "wave", "k"} == {"swell"}
    assert editor.places(editor.ask("definition", "c.frag", "swell")) == ["wave.glsl:2:wave"]
    editor.replace("c.frag", "(sw", "(swell(1.0).")
    assert labels(editor.ask("completion", "c.frag", "(1.0).¦"))[:3] == ["x", "y", "xy"]
    (signature,) = editor.ask("signatureHelp", "c.frag", "swell(¦")["signatures"]
    assert signature["label"] == "vec2 wave(float t)"


@pytest.mark.parametrize(("name", "use"), [("PI", "PI"), ("rand", "rand(vec2(1))")])
def test_a_chunk_of_the_host_is_included_on_demand(editor, project, name, use):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package("three"))
    text = f"#include <packing>\nvoid main() {{ gl_FragColor = vec4(cameraPosition, {use}); }}\n"
    editor.open("c.frag", text)
    items = editor.ask("completion", "c.frag", f", {name}¦")["items"]
    (item,) = [each for each in items if each["label"] == name]
    assert item["additionalTextEdits"][0]["newText"] == "#include <common>\n"
    editor.apply(editor.fixes("c.frag", name)["Add #include <common>"])
    assert editor.problems() == []


def test_completion_adds_the_include(editor, project):
    project.write({"lib/tone.glsl": "float toneMap(float x) { return x; }"})
    editor.replace("a.frag", "0.5", "ton")
    items = editor.ask("completion", "a.frag", "ton¦)")["items"]
    (item,) = [each for each in items if each["label"] == "toneMap"]
    editor.replace("a.frag", "ton)", "toneMap(1.0))")
    editor.apply({"changes": {editor.uri("a.frag"): item["additionalTextEdits"]}})
    assert '"noise.glsl"\n#include "lib/tone.glsl"\n' in editor.text("a.frag")
    assert editor.problems() == []


@pytest.mark.parametrize(
    ("top", "place", "title"),
    [
        ("float f() { return noise(1.0); }", "noise", 'Add #include "noise.glsl"'),
        ('#include "noize.glsl"', "noize", 'Include "noise.glsl"'),
        ("float f(float height) { return heigth; }", "heigth", "Change to 'height'"),
        ("float f() { return smoothstp(0., 1., 2.); }", "smoothstp", "Change to 'smoothstep'"),
        (f"{TYPES}\nfloat f() {{ return FIRST.powr; }}", "powr", "Change to 'power'"),
        ("#pragma glslify: w = require(./wavs.glsl)", "wavs", 'Require "./waves.glsl"'),
        ("float f() { return 2.0 * 1; }", "1;", "Write 1.0 for 1"),
        ("float f() { return 1.0\n}", "1.0", "Add ';'"),
        ('#include "c.frag"', "c.frag", "Silence include-cycle here"),
        ("varying vec2 uv;", "varying", "Port to GLSL ES 3.00"),
    ],
)
def test_a_quick_fix_leaves_no_problem(editor, project, top, place, title):
    project.write({"waves.glsl": "float w() { return 1.0; }\n#pragma glslify: export(w)\n"})
    editor.open("c.frag", fragment(top))
    assert len(editor.problems()) == 1
    editor.apply(editor.fixes("c.frag", place)[title])
    assert editor.problems() == []


def test_a_desktop_shader_gets_its_missing_semicolon(editor):
    editor.open(
        "c.frag", "#version 330\nout vec4 c;\nvoid main() {\n  c = vec4(1)\n  c.a = 0;\n}\n"
    )
    editor.apply(editor.fixes("c.frag", "vec4(1)")["Add ';'"])
    assert editor.problems() == []


def test_porting_takes_the_whole_program(editor, project):
    project.write(
        {
            "c.vert": "attribute vec2 at;\nvarying vec2 uv;\n"
            "void main() { uv = at; gl_Position = vec4(at, 0, 1); }\n",
            "look.glsl": "uniform sampler2D texture;\n"
            "vec4 look(vec2 p) { return texture2D(texture, p); }\n",
            "c.frag": "// A varying picture\nprecision mediump float;\nvarying vec2 uv;\n"
            '#include "look.glsl"\nvoid main() { gl_FragColor = look(round(uv)); }\n',
        }
    )
    editor.apply(editor.fixes("c.frag", "round")["Port to GLSL ES 3.00"])
    editor.save()
    project.run("check", "c.frag")
    assert "texture(texture_, p)" in project.read("look.glsl")
    assert project.read("c.frag").startswith("#version 300 es\n// A varying picture\n")


def test_porting_is_not_offered_where_it_would_not_help(editor):
    editor.open("c.frag", "void main() { gl_FragColor = vec4(qqq); }")
    assert editor.fixes("c.frag", "qqq") == {}


def test_desktop_glsl_has_its_own_built_ins(editor):
    text = (
        "#version 430\nlayout(local_size_x = 1) in;\nvoid main() { findMSB(gl_WorkGroupID.x); }\n"
    )
    editor.open("c.comp", text)
    assert "uvec3 gl_WorkGroupID" in shown(editor, "c.comp", "gl_WorkGroupID")
    assert "findMSB(" in shown(editor, "c.comp", "findMSB")
    offered = labels(editor.ask("completion", "c.comp", "{ ¦findMSB"))
    assert {"imageStore", "barrier", "dvec2", "shared"} <= {*offered} and "dFdx" not in offered
