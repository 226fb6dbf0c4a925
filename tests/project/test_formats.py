import hashlib
import json
import shutil
import subprocess

from support.needs import need_package, need_program
from support.project import fragment

AWKWARD = "// `a` ${b} \\n \\u1 \"c\" 'd' </script> <!-- <script> 雲 \U0001f327 \u2028 end"
UNIFORMS = """
    #define LIGHTS 2
    struct Light { vec3 tint; float power[2]; };
    uniform float u_time, weights[3];
    uniform mat2x3 basis;
    uniform bool on;
    uniform uvec2 cell;
    uniform sampler2D image;
    uniform Light sun, lights[LIGHTS];
    uniform Camera { mat2 turn; float zoom; } camera;
"""
GOOD_TYPESCRIPT = """\
import source, { type Blocks, type UniformName, type Uniforms } from "./dist/lit.frag.js";
import type { Uniforms as None } from "./dist/flat.frag.js";
import all, { litFrag, type Uniforms as All } from "./dist/index.js";

const texts: string[] = [source, litFrag, all["flat.frag"]];
const sun: Uniforms["sun"] = { tint: [1, 1, 1], power: [1, 2] };
const values: Uniforms = {
  u_time: 1, weights: new Float32Array(3), basis: [1, 2, 3, 4, 5, 6], on: true,
  cell: new Uint32Array(2), image: 0, sun, lights: [sun, sun],
};
const names = (i: number): UniformName[] => ["weights", "sun.power[1]", `lights[${i}].tint`];
const camera: Blocks["Camera"] = { turn: [1, 0, 0, 1], zoom: 2 };
const time: All["lit.frag"]["u_time"] = 1;
"""
BAD_TYPESCRIPT = [
    "const a: Partial<Uniforms> = { u_tiem: 1 };",
    "const b: Partial<Uniforms> = { u_time: [1, 2] };",
    "const c: Partial<Uniforms> = { basis: [1, 2, 3, 4] };",
    "const d: Partial<Uniforms> = { cell: new Float32Array(2) };",
    "values.lights[0].tnit;",
    'const e: UniformName = "lights.tint";',
    "camera.zom;",
    "const f: None = { u_time: 1 };",
    'all["lit.farg"];',
]


def node(script):
    command = [need_program("node"), "--input-type=module", "-e", script]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_modules_export_exactly_the_bundles(project):
    names = ["a-b.frag", "2d.frag", "雲 #1 50%.frag", 'it\'s "x".frag']
    project.write({f"shaders/{name}": fragment(f"{AWKWARD} {name}") for name in names})
    project.write({"package.json": '{"type": "module"}', "class": fragment()})
    project.run("build", "shaders", "class", "--emit", "glsl,js")
    index = node('console.log(JSON.stringify({...await import("./dist/index.js")}))')
    assert index.pop("default") == {
        name: project.read(f"dist/{name}") for name in [*names, "class"]
    }
    assert index.keys() == {*("aBFrag", "_2dFrag", "雲150Frag", "itSXFrag", "_class")}
    assert AWKWARD in index["aBFrag"]


def test_module_can_stand_in_a_script_element(project, browser):
    bundle = project.bundle({"main.frag": fragment(AWKWARD)}, "--emit", "glsl,js")
    script = project.read("out/main.frag.js").replace("export default", "window.text =")
    with browser.new_page() as page:
        page.set_content(f"<script>{script}</script>")
        assert page.evaluate("window.text") == bundle


def test_misspelt_and_mistyped_uniforms_fail_in_tsc(sky):
    sky.write({"shaders/lit.frag": fragment(UNIFORMS), "package.json": '{"type": "module"}'})
    sky.write({"use.ts": GOOD_TYPESCRIPT + "\n".join(BAD_TYPESCRIPT)})
    sky.run("build", "--emit", "js")
    tsc = [need_program("node"), need_package("typescript") / "bin" / "tsc"]
    flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022", "--pretty", "false"]
    said = subprocess.run([*tsc, *flags, "use.ts"], capture_output=True, text=True).stdout
    places = {line.partition(",")[0] for line in said.splitlines() if " error " in line}
    first = GOOD_TYPESCRIPT.count("\n") + 1
    assert places == {f"use.ts({first + n}" for n in range(len(BAD_TYPESCRIPT))}, said


def test_manifest(sky):
    sky.write({"shaders/sky.frag": fragment('#include "level.glsl"\nuniform vec2 at[2];', "LEVEL")})
    sky.run("build", "--emit", "glsl,manifest", "--vary", "LEVEL=1")
    manifest, bundle = json.loads(sky.read("dist/manifest.json")), sky.files()["sky.LEVEL-1.frag"]
    assert (manifest["version"], len(manifest["bundles"])) == (1, 2)
    assert manifest["bundles"]["sky.LEVEL-1.frag"] == {
        "entry": "shaders/sky.frag",
        "variant": "LEVEL=1",
        "sha256": hashlib.sha256(bundle).hexdigest(),
        "bytes": len(bundle),
        "sources": ["shaders/sky.frag", "shaders/level.glsl"],
        "stage": "frag",
        "version": "300 es",
        "host": "raw",
        "target": "webgl2",
        "constants": {"LEVEL": {"type": "float", "value": "1.0"}},
        "interface": {
            "uniforms": [{"name": "at", "type": "vec2", "sizes": [2]}],
            "blocks": [],
            "inputs": [],
            "outputs": [{"name": "color", "type": "vec4"}],
        },
    }


def test_gallery_shows_each_bundle(sky, browser):
    sky.run("build", "--emit", "html", "--vary", "LEVEL=0,1")
    assert list(sky.files()) == ["index.html"]
    with browser.new_page() as page:
        page.goto((sky.root / "dist/index.html").as_uri())
        for name in ("flat", "sky.LEVEL-0", "sky.LEVEL-1"):
            page.get_by_role("button", name=name).click()
            assert page.title().startswith(f"{name}.frag")


def test_equal_inputs_give_equal_bytes_in_any_folder(sky, tmp_path, monkeypatch):
    sky.run("build", "--emit", "glsl,js,html,manifest")
    monkeypatch.chdir(shutil.copytree(sky.root, tmp_path / "elsewhere"))
    assert "up to date" in sky.run("build", "--emit", "glsl,js,html,manifest", "--check").stderr


def test_unknown_format(sky):
    assert "did you mean html?" in sky.run("build", "--emit", "js,htm", status=2).stderr
