"""Real pages with `inline`, in Chromium: built, and from Vite's dev server."""

from playwright.sync_api import expect

from support.needs import need_package

PATIENCE = 120_000
RAW = """
    const gl = document.createElement("canvas").getContext("webgl");
    const program = gl.createProgram();
    function attach(type, text) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    attach(gl.VERTEX_SHADER, document.getElementById("vertex").textContent);
    attach(gl.FRAGMENT_SHADER, FRAGMENT);
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
"""
VERTEX_TAG = """<script type="x-shader/x-vertex" id="vertex">
    attribute vec2 corner; // Of one large triangle
    void main() { gl_Position = vec4(corner, 0.0, 1.0); }
</script>"""
RINGS = """`
    precision highp float;
    const int RINGS = ${RINGS};
    // Rings around the corner
    float rings(vec2 place) {
      float total = 0.0;
      for (int ring = 0; ring < RINGS; ring++) total += sin(length(place) * float(ring) / 9.0);
      return 0.5 + total / float(RINGS);
    }
    void main() { gl_FragColor = vec4(rings(gl_FragCoord.xy), rings(gl_FragCoord.yy), 0.5, 1.0); }
`"""
PAGE = {
    "index.html": VERTEX_TAG + '<script type="module" src="/main.js"></script>',
    "main.js": f"""
        import * as THREE from "three";
        import {{ Sky }} from "./Sky.js";
        const RINGS = 5;
        {RAW.replace("FRAGMENT)", RINGS + ")")}
        const renderer = new THREE.WebGLRenderer();
        renderer.toneMapping = THREE.ACESFilmicToneMapping;
        const sky = new Sky();
        sky.scale.setScalar(1000);
        sky.material.uniforms.sunPosition.value.set(0, 0.05, -1);
        renderer.render(sky, new THREE.PerspectiveCamera(60, 2, 1, 2000));
        window.pictures = [gl, renderer.getContext()].map((gl) => {{
          const pixels = new Uint8Array(4 * 300 * 150);
          gl.readPixels(0, 0, 300, 150, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
          return pixels.filter((_, index) => index % 7 === 0).join();
        }});
    """,
}


def test_a_minified_page_draws_the_same(web, browser):
    sky = (need_package("three") / "examples/jsm/objects/Sky.js").read_text()
    web.write({**PAGE, "Sky.js": sky})
    sizes = web.script("""
        import { gzipSync } from "node:zlib";
        import glslpack from "glslpack/vite";
        import { build } from "vite";
        const sizes = [];
        for (const inline of [false, true]) {
          const { output } = await build({
            logLevel: "silent", base: "./", plugins: [glslpack({ inline, minify: true })],
            build: { outDir: inline ? "after" : "before",
                     rolldownOptions: { external: ["three"] } },
          });
          const text = output.map((file) => file.code ?? file.source).join("");
          sizes.push([Buffer.byteLength(text), gzipSync(text).length]);
        }
        console.log(JSON.stringify(sizes));
    """)
    print("Bytes, plain and gzipped, before and after:", sizes)
    assert sizes[1][0] < 0.7 * sizes[0][0]
    assert "Of one large triangle" not in web.read("after/index.html")
    imports = '<script type="importmap">{"imports": {"three": "/three/three.module.js"}}</script>'
    (web.root / "three").symlink_to(need_package("three") / "build")
    pictures = []
    with browser.new_page() as page:
        page.route("**/*", lambda r: r.fulfill(path=web.root / r.request.url.split("/", 3)[3]))
        for name in ("before/index.html", "after/index.html"):
            web.write({name: imports + web.read(name)})
            page.goto(f"http://localhost/{name}")
            shown = page.wait_for_function("window.pictures", timeout=PATIENCE).json_value()
            pictures.append([list(map(int, picture.split(","))) for picture in shown])
    for before, after in zip(*pictures, strict=True):
        assert len(set(before)) > 50
        assert max(abs(a - b) for a, b in zip(before, after, strict=True)) <= 1


def test_the_dev_server_follows_chunks_and_spliced_modules(web, browser):
    def tint(value):
        return {"tint.glsl": f"vec3 tint() {{\n  return {value};\n}}\n"}

    web.write({
        "vite.config.js": 'import glslpack from "glslpack/vite";'
        "export default { plugins: [glslpack()], optimizeDeps: { noDiscovery: true } };",
        "glslpack.toml": "inline = true\nminify = true\n",
        "index.html": VERTEX_TAG.replace("    attribute", '#include "depth.glsl"\nattribute')
        .replace("0.0,", "DEPTH,") + '<script type="module" src="/main.js"></script>',
        "depth.glsl": "const float DEPTH = 0.0;\n",
        "blue.js": "export const BLUE = 0;",
        "shader.js": """import { BLUE } from "./blue.js";
            export const frag = `precision highp float;
            #include "tint.glsl"
            void main() { gl_FragColor = vec4(tint() + vec3(0, 0, ${BLUE}), 1.0); }`;
        """,
        "main.js": f"""import {{ frag }} from "./shader.js";
            function draw(text) {{
              {RAW.replace("FRAGMENT)", "text)")}
              const pixel = new Uint8Array(4);
              gl.readPixels(1, 1, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
              document.title = pixel.slice(0, 3).join();
            }}
            draw(frag);
            import.meta.hot.accept("./shader.js", (module) => module && draw(module.frag));
        """,
        **tint("vec3(1, 0, 0)"),
    })  # fmt: skip
    with web.dev_server() as address, browser.new_page() as page:
        overlay = page.locator("vite-error-overlay")

        def shows(colour):
            expect(page).to_have_title(colour, timeout=PATIENCE)
            expect(overlay).to_have_count(0)

        page.goto(address, timeout=PATIENCE)
        shows("255,0,0")
        page.evaluate("window.isSamePage = true")
        web.write(tint("vec3(0, 1, 0)"))
        shows("0,255,0")
        web.write({"blue.js": "export const BLUE = 1;"})
        shows("0,255,255")
        assert page.evaluate("window.isSamePage")

        web.write(tint("bleu"))
        expect(overlay.locator(".file")).to_contain_text("tint.glsl:2:10", timeout=PATIENCE)
        web.write(tint("vec3(1, 0, 0)"))
        shows("255,0,255")
        # The page's own tag includes this chunk. Nothing is drawn at that depth.
        web.write({"depth.glsl": "const float DEPTH = 2.0;\n"})
        shows("0,0,0")
