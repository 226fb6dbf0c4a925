"""In real pages, the text that glslpack works out is the text that `shaderSource` gets."""

# ruff: noqa: E501

import pytest

from support.needs import NODE_MODULES, need_package
from support.strings import checked, findings

HOOK = """
window.given = [];
for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
  const { shaderSource, compileShader } = prototype;
  prototype.shaderSource = function (shader, text) {
    shaderSource.call(this, shader, text);
    compileShader.call(this, shader);
    given.push([text, this.getShaderParameter(shader, this.COMPILE_STATUS)]);
  };
}"""
NOISE = r"""
export const meta = { octaves: 3, gain: 1 / 4 };
export const noise = /* glsl */ `
// \`noise\` costs \${little} \u00e9
float noise(vec2 at) { return fract(sin(at.x) * ${meta.octaves}.0) * ${meta.gain}; }
`;"""
WEBGL = {
    "index.html": """<!doctype html><meta charset="utf-8"><canvas></canvas>
<script id="corner" type="x-shader/x-vertex">
  attribute vec2 at; // &amp; stays as it is: é
  void main() { gl_Position = vec4(at, 0.0, 1.0); }
</script>
<script type="module" src="main.js"></script>""",
    "noise.js": NOISE,
    "main.js": r"""import { noise, meta } from "./noise.js";
const gl = document.querySelector("canvas").getContext("webgl2");
function compile(type, source, flags = []) {
  const shader = gl.createShader(type);
  gl.shaderSource(shader, flags.map((flag) => `#define ${flag}\n`).join("") + source);
  return shader;
}
compile(gl.VERTEX_SHADER, document.getElementById("corner").textContent);
compile(gl.FRAGMENT_SHADER, `precision highp float;${noise}
  void main() { gl_FragColor = vec4(noise(gl_FragCoord.xy), ${meta.octaves - 1}, 0, 1); }`, ["A", "B"]);
compile(gl.FRAGMENT_SHADER, `
  #version 300 es
  out highp vec4 color;
  void main() { color = vec4(LEVEL); }
`.trim().replace("LEVEL", (0.5).toFixed(2)));
compile(gl.VERTEX_SHADER, ["attribute vec4 at;", 'void main() {', "\tgl_Position = at;", "}"].join("\r\n"));
window.done = true;""",
}
THREE = {
    "index.html": """<script type="importmap">{"imports": {"three": "/node_modules/three/build/three.module.js"}}</script>
<script type="module" src="main.js"></script>""",
    "noise.js": NOISE,
    "main.js": """import * as THREE from "three";
import { noise } from "./noise.js";
const Glow = {
  defines: { STEPS: 4 },
  vertexShader: "varying vec2 vUv;\\n" +
    "void main() { vUv = uv; gl_Position = projectionMatrix * vec4(position, 1.0); }",
  fragmentShader: `varying vec2 vUv;${noise}void main() { gl_FragColor = vec4(noise(vUv), STEPS, 0, 1); }`,
};
class Flat extends THREE.RawShaderMaterial {
  constructor(shade) {
    super({
      glslVersion: THREE.GLSL3,
      vertexShader: `in vec3 position; void main() { gl_Position = vec4(position, 1); }`,
      fragmentShader: `out highp vec4 color; void main() { color = vec4(${shade}); }`,
    });
  }
}
const scene = new THREE.Scene(), plane = new THREE.PlaneGeometry();
scene.add(new THREE.Mesh(plane, new THREE.ShaderMaterial(Glow)), new THREE.Mesh(plane, new Flat(0.25)));
new THREE.WebGLRenderer().compile(scene, new THREE.Camera());
window.done = true;""",
}
P5 = {
    "index.html": """<script src="/node_modules/p5-v1/lib/p5.min.js"></script>
<script src="shaders.js"></script><script src="sketch.js"></script>""",
    "shaders.js": """const precision = "precision highp float;\\n";
let corners = precision + `attribute vec3 aPosition;
void main() { gl_Position = vec4(aPosition, 1.0); }`;""",
    "sketch.js": """function setup() {
  createCanvas(8, 8, WEBGL);
  shader(createShader(corners, precision + 'void main() { gl_FragColor = vec4(0.5); }'));
  rect(0, 0, 1, 1);
  filter(createFilterShader(tint));
  window.done = true;
}
const RED = 0.75;
const tint = `${precision}varying vec2 vTexCoord;
void main() { gl_FragColor = vec4(${RED}, vTexCoord, 1.0); }`;""",
}


def given_by_page(browser, root):
    def serve(route):
        route.fulfill(path=root / route.request.url.removeprefix("http://localhost/"))

    page = browser.new_page()
    page.route("**/*", serve)
    page.add_init_script(HOOK)
    page.goto("http://localhost/index.html")
    page.wait_for_function("window.done")
    given = page.evaluate("given")
    page.close()
    assert all(compiles for _, compiles in given)
    return [text for text, _ in given]


@pytest.mark.parametrize(
    ("files", "count", "is_whole"), [(WEBGL, 4, True), (THREE, 4, False), (P5, 3, True)],
    ids=["WebGL", "three.js", "p5.js"],
)  # fmt: skip
def test_the_text_is_the_one_that_the_page_gives(project, browser, files, count, is_whole):
    need_package("three"), need_package("p5-v1")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    project.write(files)
    given = given_by_page(browser, project.root)
    worked_out = [source.value for source in findings(project).sources.values()]
    assert len(worked_out) == count
    # three.js writes its prefix above each.
    matches = str.__eq__ if is_whole else str.endswith
    assert [text for text in worked_out if not any(matches(g, text) for g in given)] == []
    assert checked(project)["errors"] == []
