"""Drawing starts from the values, pictures and geometry that the application's code gives."""

import io
import json

import pytest
from PIL import Image

from support.needs import need_package
from support.pictures import read_image, rendered

VERTEX = """varying vec2 vUv;
void main() { vUv = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }"""
TINT = [51, 102, 153]
RED, BLUE, GREY = [255, 0, 0], [0, 0, 255], [128, 128, 128]


def material(uniforms, declared="vec3 u", colour="u", before="", more=""):
    """A three.js project, whose fragment shader paints `colour`."""
    return {
        "main.vert": VERTEX,
        "main.frag": f"uniform {declared};\nvarying vec2 vUv;\n"
        f"void main() {{\ngl_FragColor = vec4({colour}, 1.0);\n}}",
        "main.js": f"""import * as THREE from "three";
import vertexShader from "./main.vert";
import fragmentShader from "./main.frag";
{before}
const material = new THREE.ShaderMaterial({{
    vertexShader, fragmentShader, uniforms: {{ {uniforms} }} }});
{more}""",
    }


def library(code, declared="vec3 u", colour="u"):
    """A project in which `code` has the shaders `vertex` and `fragment`."""
    return {
        "main.vert": "attribute vec3 aPosition; attribute vec2 uv; varying vec2 vUv;\n"
        "void main() { vUv = uv; gl_Position = vec4(2.0 * uv - 1.0, aPosition.z, 1.0); }",
        "main.frag": f"precision highp float; uniform {declared}; varying vec2 vUv;\n"
        f"void main() {{ gl_FragColor = vec4({colour}, 1.0); }}",
        "main.js": f'import vertex from "./main.vert"; import fragment from "./main.frag";\n{code}',
    }


def corner(project, files, *flags):
    return rendered(project, files, "--geometry=quad", *flags)[0, 0].tolist()


def png(top, bottom):
    picture, file = Image.new("RGB", (8, 8), tuple(top)), io.BytesIO()
    picture.paste(tuple(bottom), (0, 4, 8, 8))
    picture.save(file, "PNG")
    return file.getvalue()


def install(project, package="three"):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package(package))


@pytest.mark.parametrize(
    ("value", "declared", "colour"),
    [
        ("new THREE.Vector3(0.2, 0.4, 0.6)", "vec3 u", "u"),
        ("new THREE.Color(0.2, 0.4, 0.6)", "vec3 u", "u"),
        ("new THREE.Color().setRGB(0.2, 0.4, 0.6).clone()", "vec3 u", "u"),
        ("new THREE.Vector3(1, 2, 3).multiplyScalar(0.2)", "vec3 u", "u"),
        ("new THREE.Vector2(3, 4).normalize()", "vec2 u", "u.y - u.x, 0.5 * u.y, u.x"),
        ("new THREE.Vector4(0.2, 0.4)", "vec4 u", "u.xy + u.z, 0.6 * u.w"),
        ("new THREE.Vector3(0.2, 0.4, 9)", "vec2 u", "u, 0.6"),
        ("new THREE.Matrix3()", "mat3 u", "u * vec3(0.2, 0.4, 0.6)"),
        ("true", "bool u", "u ? 0.2 : 0.0, 0.4, 0.6"),
        ("new Float32Array([0.2, 0.4])", "float u[3]", "u[0], u[1], 0.6 + u[2]"),
        (
            "[new THREE.Color('red'), new THREE.Vector3(0.2, 0.4, 0.6)]",
            "vec3 u[2]",
            "u[0].r * u[1]",
        ),
        ("[unknown, new THREE.Vector3(0.2, 0.4, 0.6)]", "vec3 u[2]", "u[0] + u[1]"),
        ("[{ a: 0.2, b: [0.4, 0.6] }]", "struct S { float a; vec2 b; } u[1]", "u[0].a, u[0].b"),
        ("new THREE.Vector2(innerWidth, innerHeight)", "vec2 u", "u / vec2(40, 20), 0.6"),
    ],
)
def test_values(project, value, declared, colour):
    assert corner(project, material(f"u: {{ value: {value} }}", declared, colour)) == TINT


@pytest.mark.parametrize(
    ("package", "value", "wanted"),
    [("three", "0x186691", [2, 34, 72]), ("three-r128", "'steelblue'", [70, 130, 180])],
)
def test_a_colour_is_linear_from_r152_on(project, package, value, wanted):
    install(project, package)
    assert corner(project, material(f"u: new THREE.Uniform(new THREE.Color({value}))")) == wanted


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("new Program(gl, {vertex, fragment, uniforms: {u: {value: new Color('#369')}}})", TINT),
        ("new Program(gl, {vertex, fragment, uniforms: {u: {value: new Color('green')}}})",
         [0, 255, 0]),
        ("new Program(gl, {vertex, fragment, uniforms: {u: {value: new Vec3(0.2)}}})", [51] * 3),
        ("regl({vert: vertex, frag: fragment, uniforms: {u: [0.2, 0.4, 0.6]}})", TINT),
        ("createShader(vertex, fragment).setUniform('u', color(51, 102, 153))", TINT),
        ("""const [v, f] = [gl.createShader(gl.VERTEX_SHADER), gl.createShader(gl.FRAGMENT_SHADER)];
         const p = gl.createProgram(); gl.shaderSource(v, vertex); gl.shaderSource(f, fragment);
         gl.attachShader(p, v); gl.attachShader(p, f);
         gl.uniform3f(gl.getUniformLocation(p, 'u'), 0.2, 0.4, 0.6);""", TINT),
    ],
)  # fmt: skip
def test_other_libraries(project, code, wanted):
    assert corner(project, library(code)) == wanted


@pytest.mark.parametrize(
    "code",
    [
        "export const Tint = { vertexShader, fragmentShader, uniforms: { u: { value: VALUE } } };",
        "shaderMaterial({ u: VALUE }, vertexShader, fragmentShader);",
    ],
)
def test_a_shader_object_and_dreis_function(project, code):
    files = material("")
    files["main.js"] = files["main.js"].partition("const material")[0] + code
    files["main.js"] = files["main.js"].replace("VALUE", "new THREE.Vector3(0.2, 0.4, 0.6)")
    assert corner(project, files) == TINT


def test_files_with_uses_keep_their_folders(project):
    for folder in "ab":
        files = material("u: { value: [1, 1, 1] }")
        files["base.vert"] = files.pop("main.vert")
        files["main.js"] = files["main.js"].replace("main.vert", "base.vert")
        project.write({f"{folder}/{name}": text for name, text in files.items()})
    project.run("render", ".", "--size=8x8", "-o", "out/")
    assert [*project.files("out")] == ["a/main.png", "b/main.png"]


def test_flags_win_over_the_config_and_that_over_the_code(project):
    values = "a: { value: 1 }, b: { value: 1 }, c: { value: [0.3, 1] }"
    files = material(values, "float a, b, c[2]", "a, b, c[0] + c[1]")
    files["glslpack.toml"] = '[files."main.frag"]\nuniforms = { a = 0, b = 0.4 }'
    assert corner(project, files, "-ua=0.2", "-uc[1]=0.3") == TINT


def test_the_time_and_the_size_are_still_fed(project):
    values = (
        "time: {value: 1}, uResolution: {value: new THREE.Vector2(1, 1)}, uPixelRatio: {value: 2}"
    )
    declared = "float time, uPixelRatio; uniform vec2 uResolution"
    files = material(values, declared, "time, uResolution.x / 20.0, 0.3 * uPixelRatio")
    assert corner(project, files, "--time=0.2") == TINT


@pytest.mark.parametrize(
    "value",
    [
        "1",
        "[1, 1]",
        "'red'",
        "new THREE.Color('reddish')",
        "new THREE.Vector3()",
        "loop",
        pytest.param(f"new THREE.Color(0x{'f' * 5000})", id="huge"),
    ],
)
def test_a_value_that_does_not_fit_is_left_at_0(project, value):
    before = "const loop = []; loop.push(loop, loop, { loop });"
    project.write(material(f"u: {{ value: {value} }}", before=before))
    assert "Left at 0: u." in project.run("render", "main.frag", "--size=8x8").stderr
    assert not read_image("main.png").any()


def test_the_source_of_the_values_is_named(project):
    values = "a: { value: 0 }, b: { value: 1 }, c: { value: now() }"
    project.write(material(values, "float a, b, c", "a, b, c"))
    messages = project.run("render", "main.frag", "--size=8x8", "-ub=0.5").stderr
    assert "Taken from main.js: a\nLeft at 0: c." in messages


def textured(before, more=""):
    files = material("u: { value: map }", "sampler2D u", "texture2D(u, vUv).rgb", before, more)
    return files | {"public/a.png": png(GREY, BLUE)}


LOAD = "const map = new THREE.TextureLoader().load('/a.png');"


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (LOAD, GREY),
        (f"{LOAD} map.flipY = false;", BLUE),
        (f"{LOAD} map.colorSpace = THREE.SRGBColorSpace;", [55, 55, 55]),
        ("import url from './public/a.png'; const map = await loader.loadAsync(url);", GREY),
        ("const image = new Image(); image.src = 'a.png'; const map = new THREE.Texture(image);",
         GREY),
    ],
)  # fmt: skip
def test_pictures(project, code, wanted):
    assert corner(project, textured(code)) == wanted


def test_twgl_puts_the_top_row_first(project):
    code = """twgl.setUniforms(twgl.createProgramInfo(gl, [vertex, fragment]),
        { u: twgl.createTexture(gl, { src: "a.png" }) });"""
    files = library(code, "sampler2D u", "texture2D(u, vUv).rgb") | {"a.png": png(RED, BLUE)}
    assert rendered(project, files)[1, 0].tolist() == BLUE


def test_a_named_picture_wins_and_has_none_of_the_codes_settings(project):
    files = textured(f"{LOAD} map.flipY = false;") | {"b.png": png(RED, BLUE)}
    assert corner(project, files, "--texture=u=b.png") == RED


def test_the_test_card_stands_in_for_a_picture_that_cannot_be_read(project):
    project.write(textured(LOAD) | {"public/a.png": "version https://git-lfs"})
    messages = project.run("render", "main.frag", "--size=8x8").stderr
    assert "public/a.png, which the code loads" in messages
    assert "Reading the test card: u." in messages
    assert "Taken from" not in messages


def test_the_codes_picture_is_not_overwritten(project):
    project.write(textured(LOAD))
    assert "is a texture" in project.run("render", "main.frag", "-opublic/a.png", status=2).stderr


def test_the_geometry(project):
    mesh = "new THREE.Mesh(new THREE.TorusGeometry(), material);"
    files = material("u: { value: [1, 1, 1] }", more=mesh)
    torus = rendered(project, files)
    assert (torus == rendered(project, files, "--geometry=torus")).all()
    assert (torus != rendered(project, files, "--geometry=plane")).any()


def test_fog_does_not_hide_the_material(project):
    install(project)
    files = material("u: { value: [0.2, 0.4, 0.6] }", more="material.fog = true;")
    for name, stage in (("main.vert", "vertex"), ("main.frag", "fragment")):
        body = files[name].rpartition("}")[0] + "vec4 mvPosition = vec4(0, 0, -5, 1);"
        files[name] = f"#include <fog_pars_{stage}>\n{body}\n#include <fog_{stage}>\n}}"
    assert corner(project, files) == TINT


def test_a_patched_material_of_the_host_is_refused(project):
    install(project)
    code = """import { MeshStandardMaterial } from "three";
    new MeshStandardMaterial().onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace(
            "#include <begin_vertex>", "vec3 transformed = 2.0 * position;");
    };"""
    project.write({"a.js": code})
    assert "three.js's own materials" in project.run("render", "a.js", status=1).stderr


def test_probe_and_snapshot(project):
    project.write(material("u: { value: [0.25, 0.5, 1] }"))
    probed = project.run("probe", "main.frag", "u.y", "--format=json").stdout
    assert "0.5" in json.dumps(json.loads(probed))
    project.run("snapshot", "main.frag", "--update", "--size=8x8")
    project.write(material("u: { value: [1, 0.5, 1] }"))
    project.run("snapshot", "main.frag", "--size=8x8", status=1)
