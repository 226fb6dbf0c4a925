"""The editor, between shader files and the code that uses them."""

import pytest

from support.editor import Editor, RefusedError
from support.needs import need_package

VERTEX = """\
uniform float uTime;
attribute vec3 aSpot;
varying float vGlow;
void main() { vGlow = uTime; gl_Position = vec4(aSpot, 1.0); }
"""
FRAGMENT = """\
precision highp float;
uniform float uTime;
varying float vGlow;
void main() { gl_FragColor = vec4(vGlow * uTime); }
"""
MAIN = """\
import vertexShader from "./a.vert";
import fragmentShader from "./a.frag";
// uTime is in seconds.
const uniforms = { uTime: { value: 0 } };
export const material = new THREE.RawShaderMaterial({ vertexShader, fragmentShader, uniforms });
"""
TICK = """\
import { material } from "./main.js";
export function tick(now) { material.uniforms.uTime.value = now; }
"""
OTHER = """\
import vertexShader from "./b.vert";
import fragmentShader from "./b.frag";
new THREE.RawShaderMaterial({ vertexShader, fragmentShader, uniforms: { uTime: { value: 1 } } });
"""
RAW = """\
const program = gl.createProgram();
for (const [kind, file] of [[gl.VERTEX_SHADER, "a.vert"], [gl.FRAGMENT_SHADER, "a.frag"]]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, await (await fetch(file)).text());
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
const uTime = gl.getUniformLocation(program, "uTime");
gl.uniform1f(uTime, 1);
gl.getAttribLocation(program, 'aSpot');
"""
PYTHON = '''\
"""Draws uTime."""
import moderngl
prog = ctx.program(vertex_shader=open("a.vert").read(), fragment_shader=open("a.frag").read())
uTime = 1.0  # é uTime
prog["uTime"] = uTime
'''
FILES = {"package.json": "{}", "a.vert": VERTEX, "a.frag": FRAGMENT, "main.js": MAIN}
SECOND = {"b.vert": VERTEX, "b.frag": FRAGMENT, "other.js": OTHER}


def editing(project, files):
    project.write({**FILES, **files})
    return Editor(project.root)


def renamed(editor, name="a.frag", place="float uT¦ime", new="uNow"):
    """The new text of each file that the rename changes."""
    edit = editor.ask("rename", name, place, newName=new)
    before = editor.problems()
    editor.apply(edit)
    assert editor.problems() == before
    return {name: editor.text(name) for name in map(editor.name, edit["changes"])}


def refusal(editor, name="a.frag", place="float uT¦ime", new="uNow"):
    with pytest.raises(RefusedError) as error:
        editor.ask("rename", name, place, newName=new)
    return error.value.args[0]["message"]


def test_a_uniform_is_renamed_in_every_stage_and_in_the_code(project):
    editor = editing(project, {"tick.js": TICK, **SECOND, "clock.js": "let uTime = 0;\n"})
    assert renamed(editor) == {
        "a.vert": VERTEX.replace("uTime", "uNow"),
        "a.frag": FRAGMENT.replace("uTime", "uNow"),
        "main.js": MAIN.replace("{ uTime", "{ uNow"),
        "tick.js": TICK.replace("uTime", "uNow"),
    }
    assert renamed(editor, place="float vG¦low", new="vLit").keys() == {"a.vert", "a.frag"}


def test_one_table_ties_its_programs_together(project):
    other = 'import { material } from "./main.js";\n' + OTHER.replace(
        "{ uTime: { value: 1 } }", "{ ...material.uniforms }"
    )
    editor = editing(project, {**SECOND, "other.js": other})
    assert renamed(editor).keys() == {"a.vert", "a.frag", "b.vert", "b.frag", "main.js"}
    editor.replace("b.frag", "varying", "const float uLate = 1.0;\nvarying")
    assert "already means something else" in refusal(editor, place="float uN¦ow", new="uLate")


def test_a_shorthand_keeps_its_variable(project):
    main = MAIN.replace("const uniforms = { uTime: { value: 0 } }", "const uniforms = { uTime }")
    main = f"const uTime = {{ value: 0 }};\n{main}{{ const {{ uTime }} = material.uniforms; }}\n"
    editor = editing(project, {"main.js": main})
    assert renamed(editor)["main.js"] == main.replace("{ uTime }", "{ uNow: uTime }")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("main.js", RAW),
        ("a.html", f'<p id="uTime">uTime</p><script>{RAW}</script>'),
        ("a.py", PYTHON),
    ],
    ids=["script", "page", "python"],
)
def test_a_quoted_name_is_renamed_from_the_code(project, name, code):
    editor, place = editing(project, {"main.js": "", name: code}), code.rindex('"uTime"') + 2
    assert editor.within(name, editor.ask("prepareRename", name, place)) == "uTime"
    texts = renamed(editor, name, place)
    assert texts[name] == '"uNow"'.join(code.rsplit('"uTime"', 1))
    assert "uTime" not in texts["a.vert"] + texts["a.frag"]


def test_an_attribute_is_renamed(project):
    editor = editing(project, {"main.js": RAW})
    assert renamed(editor, "a.vert", "vec3 aS¦pot", "aTip")["main.js"] == RAW.replace(
        "aSpot", "aTip"
    )


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("b.js", "scene.traverse((each) => { each.material.uniforms.uTime.value = 1; });"),
        ("b.js", 'gui.add(settings, "uTime");'),
        ("b.jsx", "const a = <glowMaterial uniforms-uTime-value={1} />;"),
        ("b.ts", "interface Uniforms { uTime: Uniform }"),
        ("b.js", "const { uTime } = unknown;"),
        ("b.js", "console.log(`${mesh.uniforms.uTime}`);"),
        ("b.vue", '<template><glow :uniforms="{ uTime }"/></template>'),
        ("b.py", "draw(uTime=1)"),
        ("b.py", "effect.uTime = 1"),
        ("b.c", 'Shader s = LoadShader(0, "a.frag"); GetShaderLocation(s, "uTime");'),
    ],
)
def test_a_place_that_is_not_accounted_for_is_refused(project, name, code):
    assert f"{name}:2 has that name" in refusal(editing(project, {name: f"\n{code}\n"}))


def test_a_name_that_the_code_already_gives_is_refused(project):
    editor = editing(project, {"main.js": MAIN.replace("{ uTime", "{ uNow: { value: 2 }, uTime")})
    assert "main.js:4 already gives that name" in refusal(editor)


def test_another_program_must_not_get_the_value(project):
    main = MAIN + 'import other from "./b.frag";\n'
    main += "new THREE.RawShaderMaterial({ fragmentShader: other, uniforms });\n"
    other = "uniform highp float uNow;\nvoid main() { gl_FragColor = vec4(uNow); }\n"
    editor = editing(project, {"main.js": main, "b.frag": other})
    assert "would give b.frag other uniforms" in refusal(editor)


def test_definition_and_references_cross_into_the_code(project):
    editor = editing(project, {"tick.js": TICK, **SECOND})
    for name, place in (("main.js", "{ uT¦ime"), ("tick.js", ".uT¦ime")):
        declared = editor.places(editor.ask("definition", name, place))
        assert sorted(declared) == ["a.frag:2:uTime", "a.vert:1:uTime"]
        assert editor.ask("rename", name, place, newName="uNow") is None
    context = {"includeDeclaration": False}
    for name, place in (("a.frag", "float uT¦ime"), ("tick.js", ".uT¦ime")):
        found = editor.places(editor.ask("references", name, place, context=context))
        assert found == [f"{at}:uTime" for at in ("a.frag:4", "a.vert:4", "main.js:4", "tick.js:2")]
    for place in ("// uT¦ime", "const uni¦forms", "val¦ue"):
        assert editor.ask("definition", "main.js", place) is None


def test_a_shaders_diagnostics_follow_unsaved_code(project):
    shader = FRAGMENT.replace("void main", "#if STEPS > 2\nfloat a = lost;\n#endif\nvoid main")
    main = MAIN.replace("uniforms });", "uniforms, defines: { STEPS: 1 } });")
    editor = editing(project, {"a.frag": shader, "main.js": main})
    editor.open("a.frag")
    assert editor.problems() == []
    assert editor.places(editor.ask("definition", "a.frag", "ST¦EPS")) == ["main.js:5:STEPS"]
    editor.replace("main.js", "STEPS: 1", "STEPS: 3")
    assert editor.problems() == [("a.frag", "undeclared", "lost")]
    editor.close("main.js")
    assert editor.problems() == []


def test_a_shader_follows_code_on_disk_that_comes_to_use_it(project):
    editor = editing(project, {"main.js": "let a;\n"})
    editor.open("a.frag")
    assert editor.problems() == []
    project.write({"main.js": MAIN.replace("value: 0", "value: new THREE.Vector2()")})
    changes = [{"uri": editor.uri("main.js"), "type": 2}]
    editor.notify("workspace/didChangeWatchedFiles", changes=changes)
    assert editor.problems() == [("main.js", "binding-type", "uTime")]


@pytest.mark.parametrize("opened", ["main.js", "a.frag"])
def test_a_misspelt_binding_shows_in_the_code_with_its_fix(project, opened):
    main = MAIN.replace("// uTime is", "// It is")
    editor = editing(project, {"main.js": main.replace("uTime", "uTmie")})
    editor.open(opened)
    assert editor.problems() == [("main.js", "unknown-binding", "uTmie")]
    editor.replace("main.js", "import", "\nimport")
    assert editor.problems() == [("main.js", "unknown-binding", "uTmie")]
    editor.replace("main.js", "0 } };", "0 } }; // glslpack-ignore")
    assert editor.problems() == []
    editor.replace("main.js", " // glslpack-ignore", "")
    editor.apply(editor.fixes("main.js", "uT¦mie")["Write 'uTime'"])
    assert (editor.text("main.js"), editor.problems()) == (f"\n{main}", [])


def test_a_file_that_only_sets_a_uniform_gets_its_warning(project):
    editor = editing(project, {"tick.js": TICK.replace("uTime", "uTmie")})
    editor.open("tick.js")
    assert editor.problems() == [("tick.js", "unknown-binding", "uTmie")]
    editor.apply(editor.fixes("tick.js", "uT¦mie")["Write 'uTime'"])
    assert (editor.text("tick.js"), editor.problems()) == (TICK, [])


@pytest.mark.parametrize("opened", ["main.js", "a.frag"])
def test_a_patch_that_matches_nothing_shows_in_the_code(project, opened):
    patch = "new THREE.MeshBasicMaterial().onBeforeCompile = (shader) => {\n"
    patch += (
        '  shader.vertexShader = shader.vertexShader.replace("#include <lost_chunk>", "");\n};\n'
    )
    editor = editing(project, {"main.js": MAIN + patch})
    (project.root / "node_modules").symlink_to(need_package("three").parent)
    editor.open(opened)
    assert editor.problems() == [("main.js", "unmatched-patch", '"#include <lost_chunk>"')]
    assert editor.fixes("main.js", "lost¦_chunk") == {}
    editor.replace("main.js", "lost_chunk", "fog_vertex")
    assert editor.problems() == []


def test_hlsl_is_left_alone(project):
    editor = editing(project, {})
    editor.open("b.fx", "float4 main(float2 uv : TEXCOORD) : SV_Target { return 1; }\n", "hlsl")
    editor.open("c.fragment.fx", "void main() { gl_FragColor = vec4(lost); }\n", "hlsl")
    assert editor.problems() == [("c.fragment.fx", "undeclared", "lost")]
