"""Warnings for what the application's code gets wrong about its shaders."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import json
import subprocess

import pytest

from glslpack.application.loading import TextLoader
from glslpack.application.strings import characters
from glslpack.application.values import Site
from glslpack.source.files import Source
from glslpack.source.resolver import IncludeResolver
from support.needs import NODE_MODULES, need_package, need_program
from support.strings import checked

SHADERS = {
    "a.vert": "attribute vec3 aOffset;\nvoid main() { gl_Position = vec4(aOffset, 1.0); }",
    "a.frag": "precision highp float;\nuniform vec3 uTint; uniform float uTime, uSpare; uniform sampler2D uMap;\n"
    "void main() { gl_FragColor = texture2D(uMap, vec2(uTime)) * vec4(uTint, 1.0); }",
}
IMPORTS = "import vertexShader from './a.vert'; import fragmentShader from './a.frag';\n"
TINT, TIME, MAP = (
    "uTint: { value: new Color('red') }",
    "uTime: { value: 0 }",
    "uMap: { value: null }",
)


def material(*uniforms, after=""):
    return f"const m = new ShaderMaterial({{ vertexShader, fragmentShader, uniforms: {{ {', '.join(uniforms)} }} }});\n{after}"


def webgl(after):
    attached = "".join(
        f"{{ const s = gl.createShader(gl.{kind}_SHADER); gl.shaderSource(s, {kind.lower()}Shader); gl.attachShader(p, s); }}"
        for kind in ("VERTEX", "FRAGMENT")
    )
    return f"const p = gl.createProgram(); {attached}\n{after}"


def sketch(after):
    return f"let s; function preload() {{ s = loadShader('a.vert', 'a.frag'); }}\nfunction draw() {{ {after} }}"


@pytest.fixture
def three(project):
    need_package("three")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    return project


def warnings(project, code, name="m.js"):
    project.write({name: IMPORTS * name.endswith("js") + code, **SHADERS})
    found = checked(project)["diagnostics"]
    return [(d["code"], d["source_line"][d["column"] - 1 : d["end_column"] - 1]) for d in found]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (material(TINT, TIME, MAP), []),
        (material(TINT, "uTiem: { value: 0 }", MAP), [("unknown-binding", "uTiem")]),
        (material(TINT, "time: { value: 0 }", MAP), [("unknown-binding", "time")]),
        (material(TINT, "uTiem: { value: 0 }", MAP, after="function tick() { m.uniforms.uTime.value++; }"), [("unknown-binding", "uTiem")]),
        (material(TINT, TIME, MAP, after="function tick() { m.uniforms.uTiem.value++; }"), [("unknown-binding", "uTiem")]),
        (material(TINT, TIME, MAP, "uLeftOver: { value: 0 }", "uTime2: { value: 0 }"), []),
        (material(TINT, MAP), [("unset-uniform", "new ShaderMaterial")]),
        (material(TINT, MAP, after="m.uniforms.uTime = { value: 1 };"), []),
        (material(TINT, MAP, after="export const set = (o) => { o.material.uniforms['uTime'] = clock; };"), []),
        (material(TINT, MAP, after="addTo(m.uniforms);"), []),
        (material(TINT, MAP, "...shared"), []),
        (material("uTint: { value: new Vector2() }", TIME, MAP), [("binding-type", "uTint")]),
        (material("uTint: new Uniform([1, 2])", TIME, MAP), [("binding-type", "uTint")]),
        (material(TINT, "uTime: { value: [1, 2] }", MAP), [("binding-type", "uTime")]),
        (material("uTint: { value: [1, 2, 3, 4] }", TIME, MAP), [("binding-type", "uTint")]),
        (sketch("s.setUniform('uTint', [1, 0, 0, 1]);"), []),
        (f"function A() {{ const ref = useRef(null), uniforms = useMemo(() => ({{ {TINT}, {TIME}, {MAP} }}), []); useFrame(() => {{ ref.current.uniforms.uTiem.value++; }}); return <p>a & b <shaderMaterial {{...{{ vertexShader, fragmentShader }}}} uniforms={{uniforms}} ref={{ref}} /></p>; }}", [("unknown-binding", "uTiem")]),
        ("let gl; function start() { gl = canvas.getContext('webgl'); }" + webgl("gl.getUniformLocation(p, 'uTnit');"), [("unknown-binding", "uTnit")]),
        (material("uTint: { value: new Vector4() }", TIME, MAP), []),
        (material("uTint: { value: 0 }", TIME, MAP), []),
        (material(TINT, "uTime: { value: new Color() }", MAP), [("binding-type", "uTime")]),
        (material(TINT, TIME, "uMap: { value: new Vector2() }"), [("binding-type", "uMap")]),
        (material(TINT, TIME, MAP, after="const g = new BufferGeometry(); g.setAttribute('aOfset', a); new Mesh(g, m);"), [("unknown-binding", "aOfset")]),
        ("shaderMaterial({ uTint: 0.5, uTiem: 0 }, vertexShader, fragmentShader);", [("binding-type", "uTint"), ("unknown-binding", "uTiem")]),
        (f"new Program(gl, {{ vertex: vertexShader, fragment: fragmentShader, uniforms: {{ {TINT}, {MAP} }} }});", [("unset-uniform", "new Program")]),
        ("regl({ vert: vertexShader, frag: fragmentShader, uniforms: { uTint: [1, 0] }, attributes: { aOfset: b } });", [("binding-type", "uTint"), ("unknown-binding", "aOfset")]),
        ("const p = twgl.createProgramInfo(gl, [vertexShader, fragmentShader]); function draw() { twgl.setUniforms(p, { u_time: 1 }); }", [("unknown-binding", "u_time")]),
        (webgl("const at = gl.getUniformLocation(p, 'uTint'); function draw() { gl.uniform3f(at, 1, 0, 0); }"), []),
        (webgl("const at = gl.getUniformLocation(p, 'uTint'); function draw() { gl.uniform4fv(at, tint); }"), [("binding-type", "uTint")]),
        (webgl("gl.uniform1i(gl.getUniformLocation(p, 'uMap'), 0); gl.uniform1i(gl.getUniformLocation(p, 'uTime'), 0);"), [("binding-type", "uTime")]),
        (webgl("gl.getUniformLocation(p, 'uTnit'); gl.getAttribLocation(p, 'a_offset');"), [("unknown-binding", "uTnit"), ("unknown-binding", "a_offset")]),
        (sketch("s.setUniform('uTint', [1, 0, 0]); s.setUniform('uTime', millis());"), []),
        (sketch("s.setUniform('uTint', [1, 0]); s.setUniform('uTiem', millis());"), [("binding-type", "uTint"), ("unknown-binding", "uTiem")]),
        (sketch("const uTime = millis(); s.setUniform('uTiem', uTime);"), [("unknown-binding", "uTiem")]),
        ("Effect.ShadersStore.aVertexShader = vertexShader; Effect.ShadersStore['aFragmentShader'] = fragmentShader; new ShaderMaterial('m', scene, 'a').setFloat('uTiem', 1);", [("unknown-binding", "uTiem")]),
        (material(TINT, "\n// glslpack-ignore\nuTiem: { value: 0 }", MAP), []),
    ],
)  # fmt: skip
def test_bindings(three, code, expected):
    assert warnings(three, code) == expected


def test_moderngl(project):
    code = "p = ctx.program(open('a.vert').read(), open('a.frag').read())\np['uTiem'].value = 1"
    assert warnings(project, code, "m.py") == [("unknown-binding", "uTiem")]


def test_a_long_method_is_followed_to_the_one_that_loads(project):
    code = f"class A:\n def __init__(self):\n  {'word; ' * 100}\n  self.get('a')['uTiem'] = 1\n"
    code += " def get(self, n):\n  return ctx.program(open(f'{n}.vert').read(), open(f'{n}.frag').read())"
    assert warnings(project, code, "m.py") == [("unknown-binding", "uTiem")]


def test_a_warning_has_its_declaration_and_a_fix(three):
    three.write({"m.js": IMPORTS + material(TINT, "uTiem: { value: 0 }", MAP), **SHADERS})
    (warning,) = checked(three)["diagnostics"]
    assert (warning["file"], warning["line"], warning["fix"]["text"]) == ("m.js", 2, "uTime")
    assert (warning["related"][0]["file"], warning["related"][0]["line"]) == ("a.frag", 2)
    assert checked(three, ".", "--ignore", "unknown-binding")["diagnostics"] == []
    assert checked(three, ".", "--strict")["errors"] == ["m.js:2 unknown-binding"]


def patch(search, new, stage="vertex"):
    return f"shader.{stage}Shader = shader.{stage}Shader.replace('{search}', `{new}`);"


BEGIN = "#include <begin_vertex>"
HOOKS = [
    "const m = new MeshStandardMaterial(); m.onBeforeCompile = (shader) => {\n%s };",
    "new MeshPhysicalMaterial({ onBeforeCompile(shader) {\n%s } });",
    "class M extends MeshPhongMaterial { onBeforeCompile(shader) {\n%s } }",
    "const hook = (shader) => {\n%s }; const A = () => <meshBasicMaterial onBeforeCompile={hook} />;",
]


@pytest.mark.parametrize("hook", HOOKS)
def test_a_patch_is_checked_inside_its_material(three, hook):
    three.write({"m.jsx": hook % patch(BEGIN, f"{BEGIN}\\ntransformed.y += position.x;")})
    assert checked(three) == {"diagnostics": [], "errors": []}
    three.write({"m.jsx": hook % patch(BEGIN, "vec3 transformed = positon;")})
    assert checked(three)["errors"] == ["m.jsx:2 undeclared"]


def test_the_uniforms_of_a_patch(three):
    code = "shader.uniforms.uScael = shader.uniforms.uOpacity = { value: 1 };"
    code += "shader.uniforms.uSize = { value: new Vector2() };"
    code += patch("void main", "uniform float uScale; uniform vec3 uSize; void main", "fragment")
    expected = [("unknown-binding", "uScael"), ("binding-type", "uSize")]
    assert warnings(three, HOOKS[0] % code) == expected


def test_a_misspelt_chunk_gets_the_right_name(three):
    three.write({"m.js": HOOKS[0] % patch("#include <projet_vertex>", "")})
    assert checked(three)["diagnostics"][0]["notes"] == ["help: did you mean <project_vertex>?"]


def test_the_patched_stages_are_matched(three):
    use = patch(
        "void main() {", "varying float vLevel; void main() { float a = vLevel;", "fragment"
    )
    three.write({"m.js": HOOKS[0] % use})
    assert checked(three)["errors"] == ["m.js:2 link"]


@pytest.mark.parametrize(
    ("code", "count"),
    [
        (HOOKS[0] % patch("#include <output_fragment>", "", "fragment"), 1),
        (HOOKS[0] % patch("vec4 diffuseColor = vec4( diffuse, opacity );", "vec4 diffuseColor;", "fragment"), 0),
        (HOOKS[0] % patch("vec4 diffuseColor = vec4(diffuse, opacity);", "", "fragment"), 1),
        (f"mesh.material.onBeforeCompile = (shader) => {{ {patch('#include <start_vertex>', '')} }};", 1),
        (f"mesh.material.onBeforeCompile = (shader) => {{ {patch('// my own mark', '')} }};", 0),
        ("ShaderChunk.fog_vertex = ShaderChunk.fog_vertex.replace('vFogDepth = -', 'vFogDepth = 2.0 * -');", 0),
        ("ShaderChunk.fog_vertex = ShaderChunk.fog_vertex.replace('fogDepth = -', 'vec3 a;');", 1),
    ],
)  # fmt: skip
def test_a_search_that_matches_nothing_is_a_warning(three, code, count):
    three.write({"m.js": code, **SHADERS})
    assert [d["code"] for d in checked(three)["diagnostics"]] == ["unmatched-patch"] * count


def spaced(text):
    """Old releases were built with a tab for each two spaces."""
    return text.replace("  ", "\t")


@pytest.mark.parametrize("package", ["three", "three-r128"])
def test_the_hosts_chunks_read_as_it_ships_them(project, package):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package(package))
    script = (
        "import('three').then((m) => console.log(JSON.stringify((m.default ?? m).ShaderChunk)))"
    )
    shipped = json.loads(subprocess.check_output([need_program("node"), "-e", script]))
    loader = TextLoader(IncludeResolver(), (), frozenset({"main"}))
    site = Site(Source("m.js", str(project.root / "m.js"), ""), (0, 0))
    read = {name: loader.host_chunk("ShaderChunk", name, site) for name in shipped}
    assert [
        name
        for name, text in read.items()
        if text and spaced(characters(text.pieces)) != spaced(shipped[name])
    ] == []
    assert sum(map(bool, read.values())) > 0.95 * len(shipped)


def test_uniforms_are_found_through_a_mesh_and_a_variable(three):
    code = material(TINT, TIME, MAP, after="new Mesh(g, m).material.uniforms.uTiem.value = 1;")
    assert warnings(three, code) == [("unknown-binding", "uTiem")]
    shader = "`uniform float uLevel; void main() { gl_FragColor = vec4(uLevel); }`"
    code = f"gpu.addVariable('a', {shader}, t).material.uniforms.uLevle = {{ value: 1 }};"
    assert warnings(three, code)[-1:] == [("unknown-binding", "uLevle")]
