"""Imported shader files, as the application's code uses them."""

import json

from playwright.sync_api import expect

from support.bundlers import SPY, with_each_bundler
from support.needs import need_package

PATIENCE = 120_000
THREE = 'import * as THREE from "three";\n'
VERTEX = "void main() { gl_Position = vec4(position, 1.0); }\n"
BRANCHES = """uniform float uTime;
void main() {
  gl_FragColor = vec4(uTime * float(STEPS));
#ifdef RED
  gl_FragColor.r = 1.0;
#endif
#ifdef BLUE
  gl_FragColor.b = bleu;
#endif
}
"""
IMPORTS = THREE + 'import vertexShader from "./a.vert";\nimport fragmentShader from "./b.frag";\n'


def material(more):
    return f"new THREE.ShaderMaterial({{ vertexShader, fragmentShader, {more} }});\n"


def test_each_bundler_gives_one_bundle_for_all_uses_and_warns_of_the_seam_once(web):
    # The modules need not run, and three.js would only take time to bundle.
    web.write({"three.js": "export const THREE = globalThis.three;", ".gitignore": "out"})
    web.write({
        "a.vert": VERTEX,
        "b.frag": BRANCHES.replace("uTime;", "uTime, uGain; uniform vec3 uTint;").replace(
            "uTime *", "uTint.x * uGain * uTime *"
        ),
        "good.js": IMPORTS.replace('* as THREE from "three"', '{ THREE } from "./three.js"')
        + "export { fragmentShader };\nexport function draw() {\n"
        + material("defines: { STEPS: 2 }")
        + material("defines: { STEPS: 4, RED: 1 }, uniforms: {\nuTiem: { value: 0 },\n"
                   "uTint: { value: new THREE.Vector2() } }")
        + "new THREE.MeshBasicMaterial().onBeforeCompile = (shader) => {\n"
        + 'shader.vertexShader = shader.vertexShader.replace("#include <nowhere>", "");\n};\n}',
    })  # fmt: skip
    body = """
        options = { minify: true, freeze: true };
        await build("good.js");
        return [(await import("./out/good.js?" + name)).fragmentShader, warnings];
    """
    results = web.script(with_each_bundler(body))
    web.run("build", "b.frag", "--minify", "--freeze")
    expected = {
        "unset-uniform": "good.js:7:",
        "unknown-binding": "good.js:8:1:",
        "binding-type": "good.js:9:1:",
        "unmatched-patch": "good.js:11:51:",
    }
    for name, (text, warnings) in results.items():
        assert text == web.read("dist/b.frag") and "RED" in text and "BLUE" not in text, name
        assert len(warnings) == len(expected), (name, warnings)
        for code, place in expected.items():
            assert any(f"[{code}]" in each and place in each for each in warnings), (name, code)


def test_an_imported_bundle_has_the_uses_itself(web):
    code = IMPORTS.replace('* as THREE from "three"', '{ THREE } from "./three.js"')
    code += "export { fragmentShader };\nexport function draw() {\n"
    code += material("defines: { STEPS: 2 }") + material("defines: { STEPS: 4, RED: 1 }") + "}"
    web.write({"three.js": "export const THREE = globalThis.three;", ".gitignore": "out"})
    web.write({"a.vert": VERTEX, "b.frag": BRANCHES, "good.js": code.replace("./b.", "./dist/b.")})
    web.run("build", "b.frag")
    body = """
        options = { minify: true, freeze: true };
        await build("good.js");
        return (await import("./out/good.js?" + name)).fragmentShader;
    """
    for name, text in web.script(with_each_bundler(body)).items():
        assert "RED" in text and "BLUE" not in text, name


def test_the_cache_follows_the_code_and_spares_the_engine_for_other_code(web):
    given = "defines: { STEPS: 2 }, uniforms: { uTime: { value: 0 } }"
    web.write({
        "a.vert": VERTEX,
        "b.frag": "#include <tint>\nuniform float uGain;\n"
        + BRANCHES.replace("uTime *", "uGain * tint().x * uTime *"),
        "main.js": IMPORTS + 'import { open } from "./menu.js";\n' + material(given),
        "chunks.js": THREE + 'THREE.ShaderChunk.tint = "vec2 tint() { return vec2(1.0); }";',
        "menu.js": "export const open = false;",
        "gain.js": "export const louder = (m) => (m.uniforms.uGain = { value: 2 });",
    })  # fmt: skip
    start = f"""{SPY}
        import {{ bundle }} from "glslpack";
        const said = () => bundle("b.frag").then((e) => e.warnings, (e) => e.diagnostics)
          .then((all) => all.map((e) => `${{e.code}} ${{e.file.split("/").at(-1)}}:${{e.line}}`));
        const put = (file, text) => (fs.writeFileSync(file, text), said());
        const swap = (file, from, to) => put(file, fs.readFileSync(file, "utf8").replace(from, to));
    """
    steps = {
        'put("menu.js", "export const open = true;").then(() => workers.length)': 0,
        'swap("main.js", "STEPS", "BLUE: 1, STEPS")': ["undeclared b.frag:10"],
        'swap("main.js", "BLUE: 1, ", "")': [],
        'swap("chunks.js", "1.0", "one")': ["undeclared chunks.js:2"],
        'swap("chunks.js", "one", "1.0")': [],
        f'put("new.js", {json.dumps(IMPORTS + material("defines: { STEPS: 1, BLUE: 1 }"))})': [
            "undeclared b.frag:10"
        ],
        '(fs.rmSync("new.js"), said())': [],
        'put("gain.js", "")': ["unset-uniform main.js:5"],
        'swap("main.js", "import", "\\nimport")': ["unset-uniform main.js:6"],
        'put("menu.js", "set(material.uniforms.uGain)")': [],
    }
    # The scripts name all that the steps do, so they are hidden from the search for code.
    web.write({
        ".first.js": f"{start} console.log(await said());",
        ".steps.js": f"{start} console.log(JSON.stringify([await {', await '.join(steps)}]));",
    })  # fmt: skip
    assert web.node(".first.js").stdout == "[]\n"
    seen = json.loads(web.node(".steps.js").stdout)
    assert dict(zip(steps, seen, strict=True)) == steps


PAGE = {
    "package.json": '{"type": "module", "dependencies": {"three": "*"}}',
    "index.html": '<body style="margin: 0"><script type="module" src="/main.js"></script>',
    "shaders/wave.glsl": "float wave(float x) { return 0.5 + 0.5 * sin(x); }\n",
    "shaders/ground.glsl": """
        #include <fog_pars_vertex>
        varying vec2 vUv;
        void main() {
          vUv = uv;
          vec4 mvPosition = modelViewMatrix * vec4(position, 1.0);
          gl_Position = projectionMatrix * mvPosition;
          #include <fog_vertex>
        }
    """,
    "shaders/water.glsl": """#include <fog_pars_fragment>
        #include <palette>
        #include ./wave.glsl
        uniform float uTime;
        varying vec2 vUv;
        void main() {
          float height = 0.0; // The sum of the waves
          for (int n = 1; n <= STEPS; n++) height += wave(9.0 * float(n) * vUv.x + uTime);
          vec3 color = palette(height / float(STEPS));
          #ifdef FOAM
            color += wave(80.0 * vUv.y) * FOAM;
          #endif
          gl_FragColor = vec4(color, 1.0);
          #include <fog_fragment>
        }
    """,
    "shaders/stripes.glsl": "#include ./wave.glsl\n"
    "vec3 stripes(vec2 place) { return vec3(wave(place.y), 0.6, wave(place.x / 4.0)); }\n",
    "chunks.js": THREE
    + "THREE.ShaderChunk.palette = `vec3 palette(float t) { return vec3(0.1, t * t, t); }`;",
    "main.js": THREE
    + """import "./chunks.js";
        import vertexShader from "./shaders/ground.glsl";
        import fragmentShader from "./shaders/water.glsl";
        import stripes from "./shaders/stripes.glsl";
        const scene = new THREE.Scene();
        scene.fog = new THREE.Fog(0xff8040, 2, 9);
        const water = new THREE.ShaderMaterial({
          vertexShader, fragmentShader, fog: true, defines: { STEPS: 4, FOAM: "0.3" },
          uniforms: { ...THREE.UniformsLib.fog, uTime: { value: 1 } },
        });
        const ball = new THREE.MeshBasicMaterial();
        ball.onBeforeCompile = (shader) => {
          shader.fragmentShader = shader.fragmentShader
            .replace("#include <common>", "#include <common>\\n" + stripes)
            .replace("#include <color_fragment>", "diffuseColor.rgb = stripes(gl_FragCoord.xy);");
        };
        scene.add(new THREE.Mesh(new THREE.PlaneGeometry(12, 12).rotateX(-Math.PI / 2), water));
        scene.add(new THREE.Mesh(new THREE.SphereGeometry(0.8).translate(0, 1, 0), ball));
        const camera = new THREE.PerspectiveCamera(60, 2);
        camera.position.set(0, 1.2, 3);
        const renderer = new THREE.WebGLRenderer();
        document.body.append(renderer.domElement);
        renderer.render(scene, camera);
        const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * 300 * 150)];
        gl.readPixels(0, 0, 300, 150, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        window.picture = pixels.filter((_, index) => index % 7 === 0).join();
    """,
}


def vite_config(plugin, options=""):
    return f"""import glsl from "{plugin}";
        export default {{ plugins: [glsl({options})], optimizeDeps: {{ noDiscovery: true }} }};"""


def picture(page):
    text = page.wait_for_function("window.picture", timeout=PATIENCE).json_value()
    return list(map(int, text.split(",")))


def test_a_three_js_page_swaps_in_the_plugin_and_the_dev_server_follows_its_code(web, browser):
    builds = {
        "before": vite_config("vite-plugin-glsl"),
        "minified": vite_config("glslpack/vite", "{ minify: true }"),
    }
    web.write({**PAGE, **{f"{name}.config.js": text for name, text in builds.items()}})
    warnings = web.script(f"""
        import {{ build }} from "vite";
        const warnings = [];
        const onwarn = (each) => each.plugin && warnings.push(each.message);
        const rolldownOptions = {{ external: ["three"], onwarn }};
        for (const outDir of {list(builds)}) await build({{
          configFile: outDir + ".config.js", logLevel: "silent", base: "./",
          build: {{ outDir: "dist/" + outDir, rolldownOptions }},
        }});
        console.log(JSON.stringify(warnings));
    """)
    assert warnings == []
    assert not any(b"sum of the waves" in text for text in web.files("dist/minified").values())
    imports = '<script type="importmap">{"imports": {"three": "/three/three.module.js"}}</script>'
    (web.root / "dist/three").symlink_to(need_package("three") / "build")
    pictures = []
    with browser.new_page() as page:
        page.route("**/*", lambda r: r.fulfill(path=web.root / "dist" / r.request.url[17:]))
        for name in (f"{build}/index.html" for build in builds):
            web.write({f"dist/{name}": imports + web.read(f"dist/{name}")})
            page.goto(f"http://localhost/{name}")
            pictures.append(picture(page))
    before, minified = pictures
    assert len(set(before)) > 200
    assert max(abs(a - b) for a, b in zip(before, minified, strict=True)) <= 1

    def swap(name, old, new):
        web.write({name: web.read(name).replace(old, new)})

    web.write({"vite.config.js": vite_config("glslpack/vite")})
    with web.dev_server() as address, browser.new_page() as page:
        overlay = page.locator("vite-error-overlay")

        def blames(place):
            expect(overlay.locator(".file")).to_contain_text(place, timeout=PATIENCE)

        def draws():
            expect(overlay).to_have_count(0, timeout=PATIENCE)
            return picture(page)

        page.goto(address, timeout=PATIENCE)
        assert draws() == before
        swap("shaders/water.glsl", "color += wave", "color += wvae")
        blames("water.glsl:11:22")
        swap("main.js", ', FOAM: "0.3"', "")
        assert draws() != before
        # Nothing imports this file yet.
        foamy = 'import fragmentShader from "./shaders/water.glsl";\n' + THREE
        web.write({"foam.js": foamy + "new THREE.ShaderMaterial({ fragmentShader, "
                   'defines: { STEPS: 1, FOAM: "1.0" } });'})  # fmt: skip
        blames("water.glsl:11:22")
        (web.root / "foam.js").unlink()
        draws()
        swap("chunks.js", "t * t", "t * tt")
        blames("chunks.js:2")
