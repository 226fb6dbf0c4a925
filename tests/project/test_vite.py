import subprocess

from support.needs import NODE_MODULES, need_package, need_program
from support.project import fragment

PAGE = '<!doctype html><canvas></canvas><script type="module" src="/src/main.ts"></script>'
VERTEX = """\
#version 300 es
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }
"""
MAIN = """\
import { skyFrag, skyVert } from "./glsl/index.js";
import type { UniformName } from "./glsl/sky.frag.js";

const gl = document.querySelector("canvas")!.getContext("webgl2")!;
const program = gl.createProgram();
for (const [kind, text] of [[gl.VERTEX_SHADER, skyVert], [gl.FRAGMENT_SHADER, skyFrag]] as const) {
  const shader = gl.createShader(kind)!;
  gl.shaderSource(shader, text);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
const at = (name: UniformName) => gl.getUniformLocation(program, name);
gl.uniform2f(at("u_tint"), 1, 0.2);
gl.drawArrays(gl.TRIANGLES, 0, 3);
const pixel = new Uint8Array(4);
gl.readPixels(5, 5, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
document.title = pixel.join();
"""
CONFIG = 'output = "src/glsl"\nemit = ["js"]\nminify = true\noverrides.LEVEL = 0.6\n'
TSCONFIG = """{
  "compilerOptions": {
    "strict": true, "noEmit": true, "target": "es2022", "module": "esnext", "types": [],
    "moduleResolution": "bundler", "verbatimModuleSyntax": true
  },
  "include": ["src"]
}"""


def test_vite_project_passes_tsc_and_draws(sky, browser):
    def run(package, program, *arguments):
        command = [need_program("node"), need_package(package) / "bin" / program, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    top = '#include "level.glsl"\nuniform vec2 u_tint;'
    sky.write(
        {
            "shaders/sky.frag": fragment(top, "u_tint, LEVEL, 1.0"),
            "shaders/sky.vert": VERTEX,
            "shaders/unused.frag": fragment("uniform float u_unused;", "u_unused"),
            "glslpack.toml": CONFIG,
            "tsconfig.json": TSCONFIG,
            "index.html": PAGE,
            "src/main.ts": MAIN,
        }
    )
    (sky.root / "node_modules").mkdir()
    (sky.root / "node_modules/vite").symlink_to(NODE_MODULES / "vite")
    sky.run("build")
    for done in (run("typescript", "tsc"), run("vite", "vite.js", "build")):
        assert done.returncode == 0, done.stdout + done.stderr
    site = sky.files()
    assert not any(b"u_unused" in data for data in site.values())

    def answer(route):
        name = route.request.url.removeprefix("http://localhost/")
        route.fulfill(path=sky.root / "dist" / name) if name in site else route.abort()

    with browser.new_page() as page:
        page.route("**", answer)
        page.goto("http://localhost/index.html")
        assert page.title() == "255,51,153,255"

    sky.write({"src/main.ts": MAIN.replace('"u_tint"', '"u_tnit"')})
    assert "u_tnit" in run("typescript", "tsc").stdout
