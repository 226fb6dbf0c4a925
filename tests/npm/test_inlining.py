"""What the plugins do to each kind of string. The engine's code runs here without Pyodide."""

import json

import pytest

from glslpack.npm.project import forget_projects
from glslpack.npm.strings import transform
from support.needs import need_package

THREE = 'import * as THREE from "three";\n'
TONE = {"tone.glsl": "const int STEPS = 4; // Tones\nfloat tone() { return 1.0 / float(STEPS); }\n"}
INCLUDING = '#include "tone.glsl"\nvoid main() { gl_FragColor = vec4(tone()); }'
PLAIN = "// Plain\nvoid main() { gl_FragColor = vec4(0.5); }"


def material(text, more=""):
    return f"new THREE.ShaderMaterial({{ fragmentShader: {text}, {more} }});\n"


@pytest.fixture
def ask(project):
    """Writes `a.js` and other files, and returns the answer for that module."""
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package("three"))

    def ask(code, files=(), given=None, **table):
        project.write({**TONE, "a.js": code, **dict(files)})
        forget_projects()
        root, table = str(project.root), {"inline": True, "minify": True, **table}
        request = {
            "project": {"base": root, "root": root, "table": table, "aliases": {}, "reach": [root]},
            "file": f"{root}/a.js", "text": given or code, "canEdit": True, "wantsMap": False,
            "packageFolders": [], "touched": {}, "batch": 0,
        }  # fmt: skip
        answer = json.loads(transform(json.dumps(request)))
        answer["texts"] = [edit["text"] for edit in answer["edits"]]
        answer["said"] = [(p["severity"], p["code"], p["line"]) for p in answer["problems"]]
        return answer

    return ask


def test_without_inline_a_string_is_judged_as_written_and_nothing_is_an_error(ask):
    code = THREE + material(f"`{INCLUDING}`") + material("`void main() { gl_FragColor = oops; }`")
    answer = ask(code, inline=False, strict=True, overrides={"NOWHERE": 1})
    assert answer["said"] == [("warning", "needs-bundling", 2), ("warning", "undeclared", 4)]
    assert answer["edits"] == []
    assert ask(code, inline=False, validate=False)["said"] == []


def test_what_the_host_reads_and_the_macros_of_the_code_stay(ask):
    shader = """#include <common>
        #include "tone.glsl"
        void main() {
        #ifdef RED
          gl_FragColor = vec4(tone() * PI * float(N));
        #endif
        #ifdef NEVER
          discard;
        #endif
        #ifdef LATER
          gl_FragColor.g = 1.0;
        #endif
        }"""
    code = f"{THREE}const m = {material(f'`{shader}`', 'defines: { RED: 1, N: 2 }')}"
    (text,) = ask(code, freeze=True, overrides={"STEPS": 8})["texts"]
    assert all(part in text for part in ("#include <common>\n", "#ifdef RED", "float(N)", ".125"))
    assert "discard" not in text and "Tones" not in text
    (text,) = ask(code + "m.defines.LATER = 1;", freeze=True)["texts"]
    assert "#ifdef LATER" in text
    (text,) = ask(code + "m.defines[name] = 1;", freeze=True)["texts"]
    assert "#ifdef NEVER" in text


KEPT = {
    "added to": "const a = `TEXT`;\n" + material('"#define A\\n" + a') + material("a"),
    "edited": "const a = `TEXT`;\n" + material('a.replace("vec4", "2.0 * vec4")'),
    "searched": "const a = `TEXT`;\nif (a.includes('Plain')) go();\n" + material("a"),
    "unknown": material("`TEXT\nconst float A = ${window.a}.0;`"),
    "a choice": material("`TEXT\nconst float A = ${window.a ? '1.0' : '2.0'};`"),
    "of each call": "const make = (n) => `TEXT\nconst int A = ${n};`;\n"
    + material("make(1)")
    + "button.onclick = () => show(make(2));",
}


@pytest.mark.parametrize("kind", KEPT)
def test_a_string_that_cannot_be_replaced_keeps_its_text_and_its_include_is_an_error(ask, kind):
    answer = ask(THREE + KEPT[kind].replace("TEXT", PLAIN))
    assert (answer["edits"], answer["said"]) == ([], [])
    answer = ask(THREE + KEPT[kind].replace("TEXT", INCLUDING), validate="warn")
    assert answer["said"] == [("error", "needs-bundling", 2)]
    assert "keeps its text" in answer["problems"][0]["text"]


def test_an_importer_that_edits_a_string_keeps_it_and_so_does_one_that_may(ask):
    code = f"{THREE}export const a = `{PLAIN}`;\n{material('a')}"
    editor = 'import { a } from "FROM";\nuse(a.replace("// Plain", "#define A"));'
    assert ask(code)["texts"] == ["void main(){gl_FragColor=vec4(.5);}\n"]
    assert ask(code, {"b.js": editor.replace("FROM", "./a.js")})["edits"] == []
    answer = ask(code, {"b.js": editor.replace("FROM", "@/a")})
    assert (answer["edits"], answer["said"]) == ([], [("warning", "not-minified", 2)])


def test_a_piece_for_a_hook_cannot_include_a_file(ask):
    hook = """m.onBeforeCompile = (shader) => {
        shader.fragmentShader = shader.fragmentShader.replace("#include <common>", `
        #include <common>
        #include "tone.glsl"
        uniform vec3 tint;`);
    };"""
    assert ask(hook)["said"] == [("error", "needs-bundling", 4)]


def test_a_shader_that_a_library_gets_is_linked_but_minified_only_if_its_host_is_stated(ask):
    code = (
        f'import {{ draw }} from "lib";\nconst a = `precision highp float;\n{INCLUDING}`;\ndraw(a);'
    )
    answer = ask(code, overrides={"STEPS": 8})
    assert "const int STEPS = 8; // Tones" in answer["texts"][0]
    assert answer["said"] == [("warning", "not-minified", 2)]
    assert ask(code, ignore=["not-minified"])["said"] == ask(code, minify=False)["said"] == []
    answer = ask(code, files={"glslpack.toml": '[files."a.js#*"]\nhost = "raw"'})
    assert "Tones" not in answer["texts"][0] and answer["said"] == []


def test_p5_keeps_the_words_that_it_looks_for(ask):
    vertex = "attribute vec3 aPosition;\nvoid main() { gl_Position = vec4(aPosition, 1.0); }"
    code = f"function setup() {{ createShader(`{vertex}`, `precision lowp float;\n{PLAIN}`); }}"
    assert ["void main" in text and "//" not in text for text in ask(code)["texts"]] == [True] * 2


def test_a_stage_of_several_programs_is_replaced_once(ask):
    vertex = "const v = `// Shared\nvoid main() { gl_Position = vec4(position, 1.0); }`;\n"
    uses = material(f"`{PLAIN}`", "vertexShader: v") + material(f"`{INCLUDING}`", "vertexShader: v")
    answer = ask(THREE + vertex + uses)
    assert len(answer["edits"]) == 3 and "//" not in "".join(answer["texts"])


def test_an_override_takes_effect_or_is_an_error(ask):
    code = THREE + material(f"`{INCLUDING}`")
    (problem,) = ask(code, overrides={"STPES": 2})["problems"]
    assert (problem["code"], problem["remarks"][-1]) == (
        "unknown-override",
        "help: did you mean STEPS?",
    )
    elsewhere = {"b.frag": "const int OTHER = 1;\nvoid main() {}\n"}
    assert ask(code, elsewhere, overrides={"OTHER": 2})["said"] == []
    kept = THREE + KEPT["added to"].replace("TEXT", f"const int N = 1;\n{PLAIN}")
    assert ask(kept, overrides={"N": 2})["said"] == [("error", "bad-override", 2)]


def test_a_waived_error_leaves_the_bundle_unminified_and_a_missing_chunk_is_not_waived(ask):
    code = THREE + material(f"`{INCLUDING.replace('tone()', 'oops')}`")
    assert ask(code)["said"] == [("error", "undeclared", 3)]
    answer = ask(code, validate="warn")
    assert answer["said"] == [("warning", "undeclared", 3)] and "// Tones" in answer["texts"][0]
    lost = ask(code.replace("tone.glsl", "lost.glsl"), validate="warn")
    assert lost["said"] == [("error", "missing-chunk", 2)]


def test_the_text_of_another_plugin_is_bundled_and_its_faults_are_shown_in_the_saved_file(ask):
    code = THREE + material("`void main() { gl_FragColor = vec4(LEVEL); }`")
    changed = "// Banner\n" + code.replace("LEVEL", "0.25")
    answer = ask(code, given=changed)
    (edit,) = answer["edits"]
    assert changed[edit["start"] : edit["end"]] == "`void main() { gl_FragColor = vec4(0.25); }`"
    assert ".25" in edit["text"] and answer["said"] == []
    assert ask(code, given="// Banner\n" + code)["said"] == [("error", "undeclared", 2)]


@pytest.mark.parametrize("inline", [False, True])
def test_a_string_is_linked_with_an_imported_file_whose_own_faults_are_the_imports(ask, inline):
    code = f"""{THREE}import vertexShader from "./a.vert";
        const fragment = `varying vec3 place;\nvoid main() {{ gl_FragColor.rgb = place; }}`;
        {material("fragment", "vertexShader")}"""
    vertex = "varying TYPE place;\nvoid main() { place = TYPE(0); gl_Position = vec4(0); }"

    def answer(type):
        return ask(code, {"a.vert": vertex.replace("TYPE", type)}, inline=inline)

    assert (answer("vec3")["said"], len(answer("vec3")["edits"])) == ([], inline)
    assert answer("vec2")["said"] == [("error" if inline else "warning", "link", 3)]
    assert answer("oops")["said"] == []


@pytest.mark.parametrize("inline", [False, True])
def test_a_patch_from_an_imported_file_is_checked_and_may_have_includes(ask, inline):
    code = f"""{THREE}import patch from "./patch.glsl";
        new THREE.MeshBasicMaterial().onBeforeCompile = (shader) => {{
          shader.fragmentShader = shader.fragmentShader.replace("#include <common>", patch);
        }};"""
    patch = {"patch.glsl": "#include <common>\nfloat twice() { return 2.0 * tone(); }\n"}
    said = ask(code, patch, inline=inline)["said"]
    assert said == [("error" if inline else "warning", "undeclared", 2)]
    patch["patch.glsl"] = '#include "tone.glsl"\n' + patch["patch.glsl"]
    assert ask(code, patch, inline=inline)["said"] == []
