"""The stage, the partner and the host come from the code that uses a string."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import pytest

from support.needs import NODE_MODULES, need_package
from support.strings import BODY, FRAGMENT, GL, VERTEX, checked, findings, given_to_webgl, programs

# Neither name says its stage.
PAIR = f"const one = `{VERTEX}`, two = `{FRAGMENT}`;\n"
IN_PYTHON = f'one = """{VERTEX}"""\ntwo = """{FRAGMENT}"""\n'
HELPERS = """
function compile(gl, type, source) {
  const shader = gl.createShader(type);
  gl.shaderSource(shader, source);
  if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) {
    console.log("in " + source);
    return null;
  }
  return shader;
}
function link(gl, first, second) {
  const program = gl.createProgram();
  gl.attachShader(program, compile(gl, gl.VERTEX_SHADER, first));
  gl.attachShader(program, compile(gl, gl.FRAGMENT_SHADER, second));
  return program;
}
"""
THREE_VERTEX = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }"


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("raw", HELPERS + "window.onload = () => link(gl, one, two);"),
        ("raw", "twgl.createProgramInfo(gl, [one, two]);"),
        ("raw", "new Program(gl, { vertex: one, fragment: two });"),
        ("raw", "const regl = require('regl')(); regl({ frag: two, vert: one });"),
        ("p5-shader", "function setup() { createShader(one, two); }"),
        ("p5-shader", "new p5((p) => { p.setup = () => p.createShader(one, two); });"),
        ("three", "new THREE.ShaderMaterial({ vertexShader: one, fragmentShader: two });"),
        ("three", "const m = new ShaderMaterial(); m.vertexShader = one; m.fragmentShader = two;"),
        ("three", "import { ShaderMaterial as M } from 'three'; new M({ vertexShader: one, fragmentShader: two });"),
        ("three", "class M extends ShaderMaterial { constructor(o) { super({ vertexShader: one, fragmentShader: two, ...o }); } }"),
        ("three", "export const A = () => <shaderMaterial vertexShader={one} fragmentShader={two} />;"),
        ("three", "const A = () => <shaderMaterial args={[{ vertexShader: one, fragmentShader: two }]} />;"),
        ("three", "shaderMaterial({ time: 0 }, one, two);"),
        ("three-raw", "new RawShaderMaterial({ vertexShader: one, fragmentShader: two });"),
        ("three-raw-glsl3", "new RawShaderMaterial({ glslVersion: THREE.GLSL3, vertexShader: one, fragmentShader: two });"),
        ("?", "export const Glow = { vertexShader: one, fragmentShader: two };"),
        ("?", "initShaders(gl, one, two);"),
        ("?", "require('gl-shader'); createShader(gl, one, two);"),
    ],
)  # fmt: skip
def test_javascript(project, host, code):
    project.write({"a.jsx": PAIR + code})
    assert programs(project) == [f"{host}: vert a.jsx#one, frag a.jsx#two"]


@pytest.mark.parametrize(
    "code",
    [
        "ctx.program(one, two)",
        "class A(Window):\n  def __init__(self):\n    self.ctx.program(vertex_shader=one, fragment_shader=two)",
        "compileProgram(compileShader(one, GL_VERTEX_SHADER), compileShader(two, GL_FRAGMENT_SHADER))",
        "p = glCreateProgram()\nfor kind, text in [(GL_VERTEX_SHADER, one), (GL_FRAGMENT_SHADER, two)]:\n"
        "  s = glCreateShader(kind)\n  glShaderSource(s, text)\n  glAttachShader(p, s)",
    ],
)  # fmt: skip
def test_python(project, code):
    project.write({"a.py": IN_PYTHON + code})
    assert programs(project) == ["raw: vert a.py#one, frag a.py#two"]


@pytest.mark.parametrize("named", [[], ["shaders.js"], ["main.js"]])
def test_a_use_in_another_file_counts_whichever_is_named(project, named):
    project.write(
        {
            "shaders.js": f"export const one = `{VERTEX}`; export default `{BODY}`;",
            "index.js": "export { one, default as two } from './shaders.js';",
            "gl.js": HELPERS + "export { link };",
            "main.js": "import { one, two as body } from './index.js'; import { link } from './gl';"
            "export function start(gl) { link(gl, one, 'precision highp float;' + body); }",
        }
    )
    assert programs(project, *named) == ["raw: vert shaders.js#one, frag shaders.js#frag"]
    assert checked(project, *named).keys() == {"diagnostics", "errors"}


def test_the_scripts_of_a_page_share_its_tags_and_their_variables(project):
    project.write(
        {
            "index.html": f'<script id="a" type="x-shader/x-vertex">{VERTEX}</script>'
            '<script src="lib/p5.min.js"></script><script src="text.js"></script><script src="sketch.js"></script>',
            "text.js": f"var paint = `{FRAGMENT}`;",
            "sketch.js": "function setup() { createShader(document.querySelector('#a').textContent, paint); }",
        }
    )
    assert programs(project) == ["p5-shader: vert index.html#a, frag text.js#paint"]
    assert programs(project, "text.js") == programs(project)


def test_without_a_use_names_make_the_pairs(project):
    project.write(
        {
            "a.js": f"export const skyVS = `{VERTEX}`, skyFS = `{FRAGMENT}`, sea = `{FRAGMENT}`;",
            "b/vertex.js": f"export default `{VERTEX}`;",
            "b/fragment.js": f"export default `{FRAGMENT}`;",
        }
    )
    assert programs(project) == [
        "?: frag a.js#sea",
        "?: frag b/fragment.js#frag, vert b/vertex.js#vert",
        "?: vert a.js#skyVS, frag a.js#skyFS",
    ]


def test_strings_of_one_name_are_told_apart(project):
    command = f"regl({{ vert: `{VERTEX}`, frag: `{FRAGMENT}` }})"
    project.write({"a.js": f"const sky = {command}, sea = {command}; {command}; {command};"})
    assert programs(project) == [
        "raw: vert a.js#sea.vert, frag a.js#sea.frag",
        "raw: vert a.js#sky.vert, frag a.js#sky.frag",
        "raw: vert a.js#vert, frag a.js#frag",
        "raw: vert a.js#vert-2, frag a.js#frag-2",
    ]


def test_the_stages_of_each_program_are_matched(project):
    other = FRAGMENT.replace("vec2 v", "vec3 v").replace("0.0, ", "")
    code = f"{PAIR}const three = `{other}`;{HELPERS}link(gl, one, two); link(gl, one, three);"
    project.write({"a.js": code})
    (error,) = checked(project)["diagnostics"]
    assert (error["code"], error["line"], error["entry"]) == ("link", 6, "a.js#three")


def test_a_choice_between_programs_keeps_each_pair_together(project):
    new = "#version 300 es\nvoid main() { gl_Position = vec4(0); }"
    newer = "#version 300 es\nout highp vec4 o; void main() { o = vec4(0); }"
    choices = "vertex: isNew ? a : one, fragment: !isNew ? two : b"
    project.write(
        {"a.js": f"{PAIR}const a = `{new}`, b = `{newer}`; new Program(gl, {{ {choices} }});"}
    )
    assert programs(project) == [
        "raw: vert a.js#a, frag a.js#b",
        "raw: vert a.js#one, frag a.js#two",
    ]


@pytest.fixture
def with_three(project):
    need_package("three")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    return project


def material(fragment, options="", after=""):
    stages = f"vertexShader: `{THREE_VERTEX}`, fragmentShader: `{fragment}`"
    return {"a.js": f"const m = new ShaderMaterial({{ {stages}, {options} }});\n{after}"}


@pytest.mark.parametrize(
    ("options", "after", "errors"),
    [
        ("defines: { STEPS: 4 }", "", []),
        ("defines: { STEPS: count() }", "", []),
        ("defines: { STEP: 4 }", "", ["a.js:1 undeclared"]),
        ("defines: { STEPS: false }", "", ["a.js:1 undeclared"]),
        ("defines: { STEPS: '4.0' }", "", ["a.js:1 type-mismatch"]),
        ("", "", ["a.js:1 undeclared"]),
        ("...options", "", []),
        ("", "tune(m); function later(m) { m.defines.STEPS = 4; }", []),
        ("onBeforeCompile: patch", "", []),
    ],
)
def test_a_materials_defines(with_three, options, after, errors):
    with_three.write(
        material("void main() { int n = STEPS; gl_FragColor = vec4(n); }", options, after)
    )
    assert checked(with_three)["errors"] == errors


def test_a_registered_chunk_is_checked_in_place(with_three):
    with_three.write(material("#include <tint>\nvoid main() { gl_FragColor = tint(); }"))
    assert checked(with_three)["errors"] == ["a.js:1 missing-chunk"]
    with_three.write({"b.js": "THREE.ShaderChunk.tint = `\nvec4 tint() { return vec3(1); }`;"})
    assert checked(with_three, "a.js")["errors"] == ["b.js:2 type-mismatch"]


def test_a_chunk_of_the_host_may_need_a_feature(project):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package("three-r128"))
    head = (
        "#define ENVMAP_TYPE_CUBE_UV\n#include <common>\n#include <cube_uv_reflection_fragment>\n"
    )
    project.write(material(head + "void main() { gl_FragColor = vec4(1); }"))
    assert checked(project) == {"diagnostics": [], "errors": []}


def test_the_variables_of_a_computation_have_their_samplers(with_three):
    shader = "void main() { gl_FragColor = texture2D(%s, gl_FragCoord.xy / resolution); }"
    calls = [f"gpu.addVariable('{a}', `{shader % b}`, t);" for a, b in ["ab", "ba", "cd"]]
    with_three.write({"a.js": "\n".join(calls)})
    assert checked(with_three)["errors"] == ["a.js:3 undeclared"]


def test_a_filter_has_only_the_inputs_that_p5_gives(project):
    project.write({"a.js": f"createFilterShader(`{FRAGMENT}`);"})
    assert checked(project)["errors"] == ["a.js:2 link"]


def test_a_host_of_the_user_states_its_calls(project):
    config = """[hosts.engine]
prefix = "precision highp float; uniform float clock;"
[[hosts.engine.uses]]
calls = ["addEffect"]
stages = { frag = "1.code" }"""
    code = "engine.addEffect('a', { code: `void main() { gl_FragColor = vec4(clock, typo, 0, 1); }` });"
    project.write({"glslpack.toml": config, "a.js": code})
    assert [each["symbol"] for each in checked(project)["diagnostics"]] == ["typo"]


def test_the_config_wins_over_the_code(project):
    project.write({"a.js": GL + given_to_webgl(f"`{BODY}`")})
    assert checked(project)["errors"] == ["a.js:2 no-precision"]
    project.write({"glslpack.toml": '[files."a.js"]\ndeclare = "precision highp float;"'})
    assert checked(project)["errors"] == []


@pytest.mark.parametrize(
    ("code", "expression"),
    [
        ("const s = SHADER;", "SHADER"),
        (
            "const n = 1; function f() { return glsl`// ${n}\nBODY`.trim(); }",
            "glsl`// ${n}\nBODY`.trim()",
        ),
        ("const s = SHADER; use('#define A\\n' + s);", None),
        ("const s = SHADER; if (s.includes('A')) more();", None),
        ("const s = SHADER; if (/A/.test(s)) more();", None),
        ("const s = SHADER; patch = (x) => x.text.replace('0.0, 1.0', '1, 1'); patch(o);", None),
        ("const f = (n) => `// ${n}\nBODY`; f(1);", None),
        ("const o = { n: 1 }; const f = () => `// ${o.n}\nBODY`;", None),
    ],
)
def test_only_an_expression_that_nothing_changes_may_be_replaced(project, code, expression):
    def filled(text):
        return text and text.replace("SHADER", "`BODY`").replace("BODY", FRAGMENT)

    project.write({"a.js": filled(code)})
    (source,) = findings(project).sources.values()
    file, extent = source.expression or (None, ())
    assert (file and file.text[slice(*extent)]) == filled(expression)


@pytest.mark.parametrize("test", ["tag.type == 'x-shader/x-vertex'", "isVertex(id)"])
def test_a_loader_may_take_the_stage_from_the_tag(project, test):
    page = f"""<script id="a" type="x-shader/x-vertex">{VERTEX}</script>
<script id="b" type="x-shader/x-fragment">{FRAGMENT}</script>
<script>
function load(id) {{
  var tag = document.getElementById(id), shader;
  if ({test}) shader = gl.createShader(gl.VERTEX_SHADER);
  else shader = gl.createShader(gl.FRAGMENT_SHADER);
  gl.shaderSource(shader, tag.text);
  gl.attachShader(program, shader);
}}
var program = gl.createProgram();
load("a"); load("b");
</script>"""
    project.write({"a.html": page})
    assert programs(project) == ["raw: vert a.html#a, frag a.html#b"]
