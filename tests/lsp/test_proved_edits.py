"""Renames and fixes keep what a shader draws, in every branch and entry, or are refused."""

import random
import re

import pytest

from glslpack import bundle
from glslpack.syntax.outline import outline
from glslpack.syntax.scopes import names_by_scope
from support.editor import Editor, RefusedError
from support.pictures import difference, draw, grey
from support.project import fragment
from support.real import real_project

OLD_HEAD = "precision highp float;\n"
PORT = "Port to GLSL ES 3.00"


@pytest.mark.parametrize(
    ("code", "new"),
    [
        ("#define TWICE (2. * ¦a)\nfloat f() { float b = 1.; return TWICE * b; }", "b"),
        (
            "#define ONE ¦a\n#define TWO ONE\n#ifdef X\nfloat f(float b) { return TWO; }\n#endif",
            "b",
        ),
        (
            "float f() {\n#ifdef X\nfloat b;\n#endif\n#ifdef Y\nreturn ¦a;\n#endif\nreturn 0.; }",
            "b",
        ),
        ("float f() {\n#if X > 1\nfloat b = 1.;\n#endif\nreturn ¦a; }", "b"),
        ("#ifdef X\nfloat b() { return 1.; }\n#endif\nfloat f() { return ¦a; }", "b"),
        ("#ifdef X\n#define b 1.\n#endif\nfloat f() { return ¦a; }", "b"),
        ("#ifdef X\n#define ¦M\n#endif\n#ifdef N\nconst float b = 1.;\n#endif", "N"),
        ("#ifdef X\nfloat f() { return INJECTED; }\n#endif\nfloat g() { return ¦a; }", "INJECTED"),
        ("struct S { float ¦p;\n#ifdef X\nfloat q;\n#endif\n};", "q"),
        (
            "struct S { float ¦x; };\n#define X_OF(v) v.x\nfloat f(S s) { return X_OF(s); }\n"
            "#ifdef X\nfloat g() { return X_OF(vec2(1)); }\n#endif",
            "b",
        ),
    ],
)
def test_a_rename_that_changes_some_branch_is_refused(project, code, new):
    text = fragment(f"const float a = 0.5;\n{code}")
    project.write({"a.frag": text.replace("¦", "")})
    with pytest.raises(RefusedError, match=r"the code at a\.frag"):
        Editor(project.root).ask("rename", "a.frag", text.index("¦"), newName=new)


@pytest.mark.parametrize(
    "code",
    [
        "float f(float b) { return b; }\nfloat g() { return ¦a; }",
        "float f() {\n#ifdef X\nfloat b = 1.; return b;\n#else\nreturn ¦a;\n#endif\n}",
        "struct S { float b; };\nfloat g(S s) { return s.b * ¦a; }",
    ],
)
def test_a_name_that_is_used_elsewhere_may_be_taken(project, code):
    text = fragment(f"const float a = 0.5;\n{code}")
    project.write({"a.frag": text.replace("¦", "")})
    editor = Editor(project.root)
    editor.apply(editor.ask("rename", "a.frag", text.index("¦"), newName="b"))
    assert editor.text("a.frag") == re.sub(r"\ba\b", "b", text.replace("¦", ""))


def test_rename_follows_a_local_into_a_macro_that_uses_it(project):
    text = fragment(
        "#define INNER (t * 2.)\n#define OUTER INNER\nfloat f(float t) { return OUTER; }"
    )
    project.write({"a.frag": text})
    editor = Editor(project.root)
    editor.apply(editor.ask("rename", "a.frag", "float ¦t", newName="time"))
    assert editor.text("a.frag") == re.sub(r"\bt\b", "time", text)


@pytest.mark.parametrize(
    ("config", "old", "new"),
    [
        ('[files."a.frag"]\nuniforms = { gain = 0.5 }', "gain", "other"),
        ('[files."a.frag"]\nuniforms = { "sun.power" = 0.5 }', "power", "other"),
        ('[files."a.frag"]\ntextures = { map = "b.frag" }', "map", "other"),
        ("[overrides]\nB = 0.1", "A", "B"),
        ("[variants.low]\nB = 0.1", "A", "B"),
        ('[overrides]\nB = "0.5 * A"', "A", "other"),
    ],
)
def test_rename_keeps_what_the_config_means(project, config, old, new):
    top = """
        const float A = 0.5;
        uniform float gain;
        uniform struct Sun { float power; } sun;
        uniform sampler2D map;
    """
    top += "const float B = 1.0;" * ("* A" in config)
    project.write({"a.frag": fragment(top), "glslpack.toml": config})
    project.write({"b.frag": fragment("const float A = 1.0, B = 1.0;")})
    with pytest.raises(RefusedError, match="cannot be renamed"):
        Editor(project.root).ask("rename", "a.frag", f" ¦{old}", newName=new)


STAGES = {
    "a.vert": """#version 330
        struct Sun { float power; };
        uniform Sun sun;
        uniform float size;
        out Pass { vec2 at; } onward;
        void main() { onward.at = vec2(sun.power); gl_Position = vec4(size); }
    """,
    "a.frag": """#version 330
        struct Sun { float power; };
        uniform Sun sun;
        uniform float gain;
        in Pass { vec2 at; };
        out vec4 color;
        void main() { color = vec4(at, sun.power, gain); }
    """,
}


@pytest.mark.parametrize("old", ["Pass", "at", "Sun", "power", "sun", "onward"])
def test_rename_follows_what_the_stages_share(project, old):
    project.write(STAGES)
    editor = Editor(project.root)
    editor.apply(editor.ask("rename", "a.vert", f" ¦{old}", newName="fresh"))
    assert {n: editor.text(n) for n in STAGES} == {
        name: re.sub(rf"\b{old}\b", "fresh", text) for name, text in STAGES.items()
    }


def test_rename_does_not_take_a_macro_that_a_host_may_define(project):
    project.write({"a.frag": fragment("uniform float u;\n#ifdef USE_MAP\n#endif")})
    with pytest.raises(RefusedError, match="a host may define it"):
        Editor(project.root).ask("rename", "a.frag", "u;", newName="USE_MAP")


@pytest.mark.parametrize("name", ["u_buffer0", "map", "mapResolution"])
def test_rename_does_not_part_uniforms_that_go_by_one_name(project, name):
    top = "uniform sampler2D u_buffer0, map;\nuniform vec2 mapResolution;\n#ifdef BUFFER_0\n#endif"
    project.write({"a.frag": fragment(top)})
    with pytest.raises(RefusedError, match="goes with"):
        Editor(project.root).ask("rename", "a.frag", name, newName="other")


def test_rename_does_not_join_the_uniforms_of_two_stages(project):
    project.write(STAGES)
    with pytest.raises(RefusedError, match="'gain' already means something else"):
        Editor(project.root).ask("rename", "a.vert", "size", newName="gain")


def test_rename_reaches_the_chunks_that_no_entry_includes(project):
    user = '#include "one.glsl"\nfloat two() { return 2.0 * one(); }\n'
    project.write({"one.glsl": "float one() { return 1.0; }\n", "two.glsl": user})
    editor = Editor(project.root)
    editor.apply(editor.ask("rename", "one.glsl", "one", newName="unit"))
    assert editor.text("two.glsl") == user.replace("one()", "unit()")


def test_a_closed_file_in_another_encoding_is_not_edited_by_column(project):
    chunk = "/* 揺らぎ */ const float A = 0.5;\n".encode("shift_jis")
    project.write({"c.glsl": chunk, "a.frag": fragment('#include "c.glsl"', "A")})
    editor = Editor(project.root)
    with pytest.raises(RefusedError, match="open that file first"):
        editor.ask("rename", "a.frag", "A", newName="B")
    editor.open("c.glsl", chunk.decode("shift_jis"))
    editor.apply(editor.ask("rename", "a.frag", "A", newName="B"))
    assert editor.text("c.glsl") == "/* 揺らぎ */ const float B = 0.5;\n"


def declared_places(text):
    """The offset of one declaration of each name, last first."""
    pieces, places = outline(text), {}
    for index, token in names_by_scope(pieces):
        if token.declares:
            places.setdefault(token.name, sum(len(p.text) for p in pieces[:index]) + token.start)
    return sorted(((place, name) for name, place in places.items()), reverse=True)


@pytest.mark.parametrize("name", ["shaders", "transitions", "lygia"])
def test_every_name_of_real_shaders_is_renamed_without_changing_a_picture(project, name):
    entries, dice = real_project(project, name)[:2], random.Random(name)
    editor, fed, renamed = Editor(project.root), re.compile("u_|main$"), 0

    def pictures():
        editor.save()
        return [draw(bundle(entry, validate=False).text, (8, 8)) for entry in entries]

    before = pictures()
    files = {file for entry in entries for file in bundle(entry, validate=False).sources}
    for file in sorted(editor.name((project.root / path).as_uri()) for path in files):
        for number in range(len(declared_places(editor.text(file)))):
            places = declared_places(editor.text(file))
            if number >= len(places) or fed.match(places[number][1]):
                continue
            # A name that the file has already is likely to clash, and a new one never may.
            place, taken = places[number][0], dice.choice(places)[1]
            for new in [taken] * (not fed.match(taken)) + [f"name{renamed}"]:
                try:
                    editor.apply(editor.ask("rename", file, place, newName=new))
                    renamed += 1
                    break
                except RefusedError as refusal:
                    assert new == taken or "no declared name" in str(refusal)
        assert max(map(difference, before, pictures())) == 0, file
    assert renamed > 20


def ported(project, files):
    project.write({name: OLD_HEAD * name.endswith("frag") + text for name, text in files.items()})
    editor = Editor(project.root)
    edits = [edit for title, edit in editor.fixes("a.frag", "%").items() if title.startswith(PORT)]
    if not edits:
        return None
    editor.apply(*edits)
    editor.save()
    project.run("build")
    return project.read("dist/a.frag")


MAIN = "void main() {\n    int k = 5 % 2;\n    gl_FragColor = vec4(f());\n}\n"
LOOK = "uniform sampler2D map;\nfloat f() { return texture2D(map, vec2(0)).r; }\n"


def test_porting_renames_a_parameter_that_would_hide_a_function(project):
    look = "float g(sampler2D texture) { return 0.0 * texture2D(texture, vec2(0)).r + 0.4; }\n"
    text = f"uniform sampler2D map;\n{look}float f() {{ return g(map); }}\n{MAIN}"
    assert grey(ported(project, {"a.frag": text})) == 0.4


def test_porting_drops_a_request_for_an_extension_under_its_test(project):
    name = "GL_OES_standard_derivatives"
    request = f"#ifdef {name}\n#extension {name} : enable\n#endif\n"
    assert grey(ported(project, {"a.frag": f"{request}#define f() 0.4\n{MAIN}"})) == 0.4


def test_porting_keeps_the_branch_of_an_extension(project):
    branches = "#ifdef GL_EXT_frag_depth\n#define f() 0.4\n#else\n#define f() 0.\n#endif\n"
    assert grey(ported(project, {"a.frag": branches + MAIN})) == 0.4


SHARING = {
    "a.vert": "attribute vec2 p;\nvarying vec2 v;\nvoid main() { gl_Position = (v = p).xyxy; }",
    "a.frag": f"varying vec2 v;\n#define f() v.x\n{MAIN}",
    "a2.frag": "varying vec2 v;\nvoid main() { gl_FragColor = v.xyxy; }",
}
USING_LOOK = {
    "look.glsl": LOOK,
    "a.frag": f'#include "look.glsl"\n{MAIN}',
    "a2.frag": '#include "look.glsl"\nvoid main() { gl_FragColor = vec4(f()); }',
}


@pytest.mark.parametrize("files", [SHARING, USING_LOOK])
def test_porting_takes_the_entries_that_share_a_file(project, files):
    assert ported(project, files)
    assert project.read("a2.frag").startswith("#version 300 es")


@pytest.mark.parametrize("start", ["a.vert", "a2.frag"])
def test_rename_follows_a_shared_vertex_shader(project, start):
    project.write(SHARING)
    edit = Editor(project.root).ask("rename", start, "vec2 ¦v", newName="at")
    assert len(edit["changes"]) == 3


def test_a_port_that_is_withheld_says_why(project):
    project.write({"a.frag": f"{OLD_HEAD}#if __VERSION__ == 100\n#define f() 1.\n#endif\n{MAIN}"})
    editor = Editor(project.root, {"textDocument": {"codeAction": {"disabledSupport": True}}})
    (action,) = editor.ask("codeAction", "a.frag", "%", context={"diagnostics": []})
    assert "may take another branch" in action["disabled"]["reason"]


LOOP = """uniform sampler2D maps[2];
float f() {
    float sum = 0.;
#ifdef MAPS
    for (int i = 0; i < 2; i++) sum += texture2D(maps[i], vec2(0)).r;
#endif
    return sum;
}
"""


@pytest.mark.parametrize(
    "files",
    [
        {"a.frag": LOOP + MAIN},
        {"a.frag": f"#define f() float(__VERSION__ == 100)\n{MAIN}"},
        {"a.frag": f"#if __VERSION__ < 300\n{LOOK}#else\n#define f() 0.\n#endif\n{MAIN}"},
        {
            "a.frag": LOOK.replace("map", "texture") + MAIN,
            "glslpack.toml": '[files."a.frag"]\ntextures = { texture = "a.png" }',
        },
    ],
)
def test_porting_is_not_offered_where_it_would_change_a_picture(project, files):
    assert ported(project, files) is None


def test_a_fix_that_breaks_another_entry_is_not_offered(editor, project):
    own = 'float noise(vec2 p) { return 0.5; }\n#include "fbm.glsl"'
    project.write({"c.frag": fragment(own), "d.frag": fragment('#include "fbm.glsl"')})
    offered = editor.fixes("fbm.glsl", "noise")
    assert [title for title in offered if "#include" in title] == [
        'Add #include "noise.glsl" to d.frag'
    ]
    editor.apply(offered['Add #include "noise.glsl" to d.frag'])
    assert editor.problems() == []


def test_a_fix_that_changes_another_entrys_picture_is_not_offered(project):
    top = 'const float height = 0.2%s;\n#include "f.glsl"'
    files = {"a.frag": fragment(top % "", "f()"), "b.frag": fragment(top % ", heigth = 0.8", "f()")}
    project.write(files | {"f.glsl": "float f() { return heigth; }\n"})
    assert Editor(project.root).fixes("f.glsl", "heigth") == {}


@pytest.mark.parametrize("way", ["completion", "fix"])
@pytest.mark.parametrize("top", ["", '#ifdef A\n#include "noise.glsl"\n#endif'])
def test_a_chunk_is_included_with_those_that_it_needs(editor, way, top):
    editor.open("c.frag", fragment(top, "fbm(vec2(1), 0.5)"))
    if way == "fix":
        edit = editor.fixes("c.frag", "fbm")['Add #include "noise.glsl" and #include "fbm.glsl"']
    else:
        items = editor.ask("completion", "c.frag", "fbm¦")["items"]
        (edits,) = [item["additionalTextEdits"] for item in items if item["label"] == "fbm"]
        edit = {"changes": {editor.uri("c.frag"): edits}}
    editor.apply(edit)
    assert '#include "noise.glsl"\n#include "fbm.glsl"\n' in editor.text("c.frag")
    assert editor.problems() == []
