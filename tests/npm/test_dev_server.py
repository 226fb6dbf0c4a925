"""Vite's dev server, mostly with a page in Chromium."""

from playwright.sync_api import expect

from support.project import fragment

PATIENCE = 120_000
FILES = {
    "package.json": '{"type": "module", "dependencies": {"three": "*"}}',
    "vite.config.js": """
        import glslpack from "glslpack/vite";
        const optimizeDeps = { noDiscovery: true, include: ["kit"] };
        export default { root: "src", plugins: [glslpack()], optimizeDeps };
    """,
    "node_modules/kit/package.json": "{}",
    "node_modules/kit/index.js": 'exports.glow = require("./glow.frag").default;',
    "node_modules/kit/glow.frag": '#include "rays/ray.glsl"\n',
    "node_modules/rays/ray.glsl": "const float RAY = 0.25;\n",
    "src/worker.js": 'import text from "./shaders/other.frag"; postMessage(text);',
    "src/index.html": '<script type="module" src="/main.js"></script>',
    "src/main.js": """
        import * as THREE from "three";
        import vertexShader from "./shaders/sky.vert";
        import fragmentShader from "./shaders/sky.frag";
        import "./shaders/other.frag";
        import { glow } from "kit";
        const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        window.texts = new Promise((done) => (worker.onmessage = ({ data }) => done([glow, data])));
        const renderer = new THREE.WebGLRenderer();
        const material = new THREE.ShaderMaterial({ vertexShader });
        const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
        function draw(fragmentShader) {
          Object.assign(material, { fragmentShader, needsUpdate: true });
          renderer.render(mesh, new THREE.Camera());
          const [gl, pixel] = [renderer.getContext(), new Uint8Array(4)];
          gl.readPixels(1, 1, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
          document.title = pixel.slice(0, 3).join();
        }
        draw(fragmentShader);
        window.updated = [];
        import.meta.hot.accept("./shaders/sky.frag", (module) => module && draw(module.default));
        import.meta.hot.on("vite:beforeUpdate", ({ updates }) =>
          updated.push(...updates.map((each) => each.acceptedPath)));
    """,
    "src/shaders/sky.vert": "void main() { gl_Position = vec4(position, 1.0); }\n",
    "src/shaders/sky.frag": "#include @chunks/colour/tint.glsl\n"
    "void main() { gl_FragColor = vec4(tint(), 1.0); }\n",
    "src/shaders/other.frag": "void main() { gl_FragColor = vec4(1.0); }\n",
}


def tint(value):
    return {"chunks/colour/tint.glsl": f"vec3 tint() {{\n  return {value};\n}}\n"}


def test_edits_reach_the_picture_and_errors_the_overlay(web, browser):
    web.write(FILES)
    with web.dev_server() as address, browser.new_page() as page:
        overlay = page.locator("vite-error-overlay")

        def shows(colour):
            expect(page).to_have_title(colour, timeout=PATIENCE)
            expect(overlay).to_have_count(0)

        def says(text):
            expect(overlay.locator(".message")).to_contain_text(text, timeout=PATIENCE)

        page.goto(address, timeout=PATIENCE)
        says("under [aliases]")
        assert page.request.get(address + "shaders/other.frag?import").ok
        # The config, and then the chunk's folder, appear outside Vite's root.
        (web.root / "chunks").mkdir()
        web.write({"glslpack.toml": '[aliases]\n"@chunks" = "chunks"\n'})
        says("or its alias")
        web.write(tint("vec3(1, 0, 0)"))
        shows("255,0,0")
        glow, other = page.evaluate("texts")
        assert (glow, other) == ("const float RAY = 0.25;\n", FILES["src/shaders/other.frag"])

        web.write(tint("vec3(0, 1, 0)"))
        shows("0,255,0")
        assert set(page.evaluate("updated")) == {"/shaders/sky.frag"}

        web.write(tint("bleu"))
        expect(overlay.locator(".file")).to_contain_text("colour/tint.glsl:2:10", timeout=PATIENCE)
        web.write({"chunks/colour/tint.glsl": '#include "blues/tint.glsl"\n'})
        says("blues/tint.glsl")
        web.write({"node_modules/blues/tint.glsl": "vec3 tint() { return vec3(0, 0, 1); }\n"})
        shows("0,0,255")


SCENES = {
    "package.json": '{"type": "module"}',
    "index.html": '<script type="module" src="/main.js"></script>',
    "main.js": """
        import a from "./a.frag";
        import b from "./b.frag";
        import c from "./c.frag";
        window.texts = [a, b, c];
        import.meta.hot.accept(["./a.frag", "./b.frag", "./c.frag"], (modules) =>
          modules.forEach((module, index) => module && (texts[index] = module.default)));
    """,
    "tones.glsl": "const float A = 0.1, B = 0.1, C = 0.1;\n",
    **{f"{n.lower()}.frag": fragment('#include "tones.glsl"', n) for n in "ABC"},
}


def test_an_error_in_one_of_the_shaders_that_a_save_outdates_reaches_the_overlay(web, browser):
    config = 'import glslpack from "glslpack/vite"; export default { plugins: [glslpack()] };'
    web.write({**SCENES, "vite.config.js": config})
    with web.dev_server() as address, browser.new_page() as page:
        overlay = page.locator("vite-error-overlay")

        def save(declarations):
            web.write({"tones.glsl": f"const float {declarations};\n"})

        def has(text):
            test = "(text) => window.texts?.every((each) => each.includes(text))"
            page.wait_for_function(test, arg=text, timeout=PATIENCE)
            expect(overlay).to_have_count(0)

        page.goto(address, timeout=PATIENCE)
        has("A = 0.1")
        # Whichever shader is validated first, the others are not.
        for number, lost in enumerate("ABC", 2):
            sound = f"A = 0.{number}, B = 0.1, C = 0.1"
            save(sound.replace(lost, "LOST"))
            place = f"{lost.lower()}.frag:5"
            expect(overlay.locator(".file")).to_contain_text(place, timeout=PATIENCE)
            # A page that loads later is refused the module too.
            assert page.request.get(f"{address}{lost.lower()}.frag?import").status == 500
            save(sound)
            has(sound)

        save("A = oops, B = 0.1, C = 0.1")
        expect(overlay.locator(".file")).to_contain_text("tones.glsl:1", timeout=PATIENCE)
        assert not any("oops" in text for text in page.evaluate("texts"))


def test_only_a_page_gets_a_bundle_before_its_verdict_and_never_an_optimised_one(web):
    web.write(SCENES)
    outcomes = web.script("""
        import fs from "node:fs";
        import { createServer } from "vite";
        import glslpack from "glslpack/vite";

        async function afterSave(options, ssr) {
          const save = (text) => fs.writeFileSync("tones.glsl", `const float ${text};\\n`);
          save("A = 0.1, B = 0.1");
          let notice;
          const noticed = () => new Promise((resolve) => (notice = resolve));
          const server = await createServer({
            plugins: [glslpack(options), { handleHotUpdate: () => void setTimeout(notice) }],
            logLevel: "silent",
            server: { middlewareMode: true, ws: false, watch: null },
          });
          server.reloadModule = async ({ url }) => notice(url);
          const get = (name) => server.transformRequest(`/${name}.frag`, { ssr })
            .then(() => "bundle", (error) => error.diagnostics[0].code);
          await get("a"), await get("b");
          save("A = 0.2");
          server.watcher.emit("change", process.cwd() + "/tones.glsl");
          await noticed();
          const outcome = [await get("b")];
          const alive = setInterval(() => {}, 1000);
          if (outcome[0] === "bundle") outcome.push(await noticed());
          clearInterval(alive);
          await server.close();
          return outcome;
        }
        const outcomes = {
          page: await afterSave({}),
          server: await afterSave({}, true),
          minified: await afterSave({ minify: true }),
          finished: await afterSave({ onComplete: (text) => text }),
        };
        process.env.VITEST = "true";
        console.log(JSON.stringify({ ...outcomes, tested: await afterSave({}) }));
    """)
    assert outcomes.pop("page") == ["bundle", "/b.frag"]
    assert list(outcomes.values()) == [["undeclared"]] * 4
