import pytest

from support.editor import RefusedError
from support.needs import need_package
from support.project import fragment

SCENE = """\
struct Light { vec3 tint; float power; };
uniform Light lights[2];
uniform Block { float amount; };
#define DOUBLE(x) ((x) * 2.0 * gain(amount))
float gain(float);
float gain(float power) { return power * lights[0].power; }
float shade(float v) {
    { float v = 2.0; v += 1.0; }
#ifdef SLOW
    v += gain(v) + lights[1].power;
#endif
    return DOUBLE(v);
}
"""
MODULES = {
    "wave.glsl": "float k() { return 1.0; }\nfloat wave() { return k(); }\n"
    "#pragma glslify: export(wave)\n",
    "c.frag": fragment(
        "#pragma glslify: swell = require('./wave')\nfloat k() { return 2.0; }", "swell() + k()"
    ),
}


def defined(editor, name, place):
    return editor.places(editor.ask("definition", name, place))


def referenced(editor, name, place, with_declaration=True):
    context = {"includeDeclaration": with_declaration}
    return editor.places(editor.ask("references", name, place, context=context))


def rename(editor, name, place, new):
    editor.apply(editor.ask("rename", name, place, newName=new))
    assert editor.problems() == []


def test_definition_is_the_right_overload_in_another_chunk(editor):
    assert defined(editor, "fbm.glsl", "noise(p)") == ["noise.glsl:2:noise"]
    assert defined(editor, "b.frag", "noise¦(1.0)") == ["noise.glsl:3:noise"]
    assert defined(editor, "b.frag", "noise.glsl") == ["noise.glsl:1:"]
    assert defined(editor, "noise.glsl", "fract") == []


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("uniform ¦Light", "4:Light"),
        ("[0].¦power", "4:power"),
        ("return ¦power", "9:power"),
        ("¦v += 1.0", "11:v"),
        ("DOUBLE(¦v)", "10:v"),
        ("DOUBLE(v)", "7:DOUBLE"),
        ("gain(amount)", "9:gain"),
        ("gain(¦amount)", "6:amount"),
        ("gain(¦v)", "10:v"),
        ("[1].¦power", "4:power"),
    ],
)
@pytest.mark.parametrize("version", ["300 es", "450"])
def test_definition_of_every_kind(editor, place, expected, version):
    editor.open("c.frag", fragment(SCENE).replace("300 es", version))
    assert defined(editor, "c.frag", place) == [f"c.frag:{expected}"]


@pytest.mark.parametrize("damage", ["float x = ;", "if (", "{", "}", "\n#if 1\n", '\n#include "\n'])
def test_it_answers_while_the_code_is_broken(editor, damage):
    editor.replace("fbm.glsl", "return sum;", f"return sum; {damage}")
    assert defined(editor, "fbm.glsl", "gain * noise") == ["fbm.glsl:2:gain"]
    assert "noise.glsl:2:noise" in defined(editor, "fbm.glsl", "noise(p)")


def test_vulkan(editor):
    push = "layout(push_constant) uniform Push { dvec2 at; } push;"
    image = "layout(set = 0, binding = 0) uniform texture2D picture;"
    body = "void main() { float x = float(push.at.x) + subgroupAdd(1.0); picture; x; }"
    editor.open("c.comp", f"#version 450\n{push}\n{image}\n{body}\n")
    assert defined(editor, "c.comp", "push.¦at") == ["c.comp:2:at"]
    assert defined(editor, "c.comp", "picture; x") == ["c.comp:3:picture"]


def test_glslify_modules(editor, project):
    project.write(MODULES)
    assert defined(editor, "c.frag", "swell()") == ["wave.glsl:2:wave"]
    assert defined(editor, "c.frag", "swell =") == ["wave.glsl:2:wave"]
    assert defined(editor, "c.frag", "./¦wave") == ["wave.glsl:1:"]
    assert defined(editor, "c.frag", "+ ¦k()") == ["c.frag:5:k"]
    assert defined(editor, "wave.glsl", "return ¦k()") == ["wave.glsl:1:k"]
    assert "c.frag:6:swell" in referenced(editor, "wave.glsl", "wave()")
    rename(editor, "wave.glsl", "wave()", "crest")
    rename(editor, "wave.glsl", "k()", "scale")
    rename(editor, "c.frag", "swell()", "tide")
    assert editor.text("c.frag") == MODULES["c.frag"].replace("swell", "tide")
    assert editor.text("wave.glsl") == MODULES["wave.glsl"].replace("wave", "crest").replace(
        "k(", "scale("
    )


def test_definition_of_a_macro_that_the_config_sets(editor, project):
    project.write({"glslpack.toml": '[overrides."c.frag"]\nGAIN = 3.0'})
    project.write({"c.frag": fragment("#  define GAIN 1.0", "GAIN")})
    assert defined(editor, "c.frag", "(¦GAIN") == ["c.frag:4:GAIN"]


@pytest.mark.parametrize("top", ["", "#if 0\n#include <loose>\n#endif"])
def test_renaming_in_a_chunk_that_the_host_pastes(editor, project, caplog, top):
    chunk = "float own() { return 1.0; }\nfloat pasted() { return own(); }\n"
    project.write({"loose.glsl": chunk, "c.frag": fragment(top, "pasted()")})
    with pytest.raises(RefusedError, match=r"c\.frag uses it without including this file"):
        editor.ask("rename", "loose.glsl", "pasted", newName="other")
    assert not caplog.records
    editor.apply(editor.ask("rename", "loose.glsl", "own", newName="inner"))
    assert editor.text("loose.glsl") == chunk.replace("own", "inner")


def test_threes_chunks(editor, project):
    three = need_package("three")
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(three)
    text = "#include <common>\nvoid main() { gl_FragColor = vec4(cameraPosition, pow2(PI)); }\n"
    editor.open("c.frag", text)
    assert editor.problems() == []
    for place, line in [("pow2", "float pow2("), ("PI", "#define PI "), ("common", "#define PI ")]:
        (found,) = editor.ask("definition", "c.frag", place)
        assert found["uri"].endswith("ShaderChunk/common.glsl.js")
        lines = (three / "src/renderers/shaders/ShaderChunk/common.glsl.js").read_text().split("\n")
        assert lines[found["range"]["start"]["line"]].startswith(line)
    for place in ("pow2", "cameraPosition"):
        with pytest.raises(RefusedError, match="cannot be renamed"):
            editor.ask("rename", "c.frag", place, newName="mine")


def test_references_and_highlights(editor):
    uses = ["fbm.glsl:5:noise", "noise.glsl:3:noise"]
    assert referenced(editor, "fbm.glsl", "noise(p)", with_declaration=False) == uses
    assert referenced(editor, "a.frag", "fbm(") == [
        "a.frag:6:fbm",
        "b.frag:6:fbm",
        "fbm.glsl:2:fbm",
    ]
    found = editor.ask("documentHighlight", "fbm.glsl", "sum;")
    assert [each["range"]["start"]["line"] for each in found] == [2, 4, 6]


def test_symbols(editor):
    editor.open("c.frag", fragment(SCENE))
    symbols = editor.ask("documentSymbol", "c.frag", 0)
    names = "color Light lights amount DOUBLE gain gain shade main".split()
    assert [editor.within("c.frag", each["selectionRange"]) for each in symbols] == names
    assert [each["name"] for each in symbols[1]["children"]] == ["tint", "power"]
    found = editor.request("workspace/symbol", query="octv")
    assert editor.places(each["location"] for each in found) == ["fbm.glsl:1:OCTAVES"]


def test_rename_follows_a_chunk_into_every_entry(editor, project):
    project.write(
        {
            "flat.glsl": "float noise(vec2 p) { return 0.5; }\n",
            "c.frag": fragment('#include "flat.glsl"\n#include "fbm.glsl"'),
            "unrelated.frag": fragment("float noise() { return 0.0; }"),
        }
    )
    edit = editor.ask("rename", "noise.glsl", "noise(vec2 p)", newName="grain")
    changed = ["b.frag", "fbm.glsl", "flat.glsl", "noise.glsl"]
    assert sorted(map(editor.name, edit["changes"])) == changed
    editor.apply(edit)
    editor.save()
    project.run("check")
    assert "// Smooth noise." in project.read("noise.glsl")


@pytest.mark.parametrize(
    ("place", "old", "count"),
    [("gain(float)", "gain", 4), ("float ¦power;", "power", 3), ("float ¦v)", "v", 4),
     ("DOUBLE", "DOUBLE", 2), ("Light", "Light", 2)],
)  # fmt: skip
def test_rename_reaches_macros_and_inactive_branches(editor, place, old, count):
    editor.open("c.frag", fragment(SCENE))
    assert editor.within("c.frag", editor.ask("prepareRename", "c.frag", place)) == old
    rename(editor, "c.frag", place, "renamed")
    assert editor.text("c.frag").count("renamed") == count


def test_rename_takes_a_local_that_each_branch_declares(editor):
    text = fragment("float f() {\n#if 0\nfloat k = 1.;\n#else\nfloat k = 2.;\n#endif\nreturn k; }")
    editor.open("c.frag", text)
    rename(editor, "c.frag", "k;", "gain")
    assert editor.text("c.frag") == text.replace(" k", " gain")


def test_rename_reaches_the_other_stage(editor, project):
    vertex = "#version 300 es\nout vec2 uv;\nvoid main() { uv = vec2(0); gl_Position = vec4(0); }"
    project.write({"c.vert": vertex, "c.frag": fragment("in vec2 uv;", "uv.x")})
    rename(editor, "c.frag", "uv.x", "at")
    assert editor.text("c.vert") == vertex.replace("uv", "at")


@pytest.mark.parametrize(
    ("name", "place", "new", "reason"),
    [
        ("fbm.glsl", "fbm", "noise", "already means"),
        ("fbm.glsl", "fbm", "color", "already means"),
        ("fbm.glsl", "OCTAVES", "sum", "already means"),
        ("fbm.glsl", "sum", "gain", "already means"),
        ("fbm.glsl", "sum", "noise", "already means"),
        ("fbm.glsl", "fbm", "mix", "built into"),
        ("fbm.glsl", "fbm", "while", "built into"),
        ("fbm.glsl", "fbm", "2x", "not a GLSL name"),
        ("noise.glsl", "fract", "mine", "built into"),
        ("a.frag", "main", "mine", "entry point"),
        ("a.frag", "include", "mine", "no declared name"),
        ("toy.glsl", "iTime", "mine", "Shadertoy"),
        ("toy.glsl", "mainImage", "mine", "Shadertoy"),
        ("toy.glsl", "lent()", "mine", "not the project's own"),
    ],
)
def test_rename_refuses(editor, project, name, place, new, reason):
    toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime * lent()); }"
    lent = "float lent() { return 1.0; }"
    project.write({"toy.glsl": f'#include "lib/a.glsl"\n{toy}', "node_modules/lib/a.glsl": lent})
    with pytest.raises(RefusedError, match=reason):
        editor.ask("rename", name, place, newName=new)
