"""The option `mangle`, in every bundler and in Vite's dev server."""

import pytest

from support.bundlers import with_each_bundler
from support.mangling import changed, in_mesa

VERTEX = """#include "@lib/swell.glsl"
attribute vec2 aCorner;
varying vec2 vSpot;
varying float vSpare;
void main() { vSpot = aCorner * uSwell; vSpare = uSwell; gl_Position = vec4(aCorner, 0.0, 1.0); }
"""
FRAGMENT = """precision highp float;
uniform float uSwell, uDepth, uSpelt;
varying vec2 vSpot;
#define GAIN 1.0
void main() { gl_FragColor = vec4(fract(vSpot * GAIN), uSwell * uDepth, uSpelt); }
"""
SWELL = "uniform float uSwell;"
FILES = {
    "src/sea.vert": VERTEX,
    "src/sea.frag": FRAGMENT,
    "src/lib/swell.glsl": SWELL,
    "src/good.js": """
        import frag, { names as ours } from "./sea.frag?GAIN=2.0";
        import vert, { names as theirs } from "./sea.vert";
        export default { stages: { vert, frag }, names: { ...ours, ...theirs }, set: "uSpelt" };
    """,
}


def expected():
    vertex = VERTEX.replace('#include "@lib/swell.glsl"', SWELL)
    return in_mesa({"vert": vertex, "frag": FRAGMENT.replace("GAIN 1", "GAIN 2")})


def test_every_bundler_renames_the_stages_alike(web):
    web.write(FILES)
    body = """
        options = { minify: true, mangle: true };
        await build("src/good.js");
        return (await import(`./out/good.js?${name}`)).default;
    """
    for name, built in web.script(with_each_bundler(body)).items():
        assert changed(built["names"]) == {"aCorner", "vSpot", "uSwell", "uDepth"}, name
        assert "vSpare" not in built["stages"]["vert"]
        assert in_mesa(built["stages"], built["names"]) == expected()


def test_a_partner_that_is_left_to_another_plugin_keeps_its_names(web):
    web.write(FILES | {"src/sea.vert": VERTEX.replace("@lib", "lib")})
    alone, paired = web.script("""
        import { bundle } from "glslpack";
        const build = (exclude) => bundle("src/sea.frag", { minify: true, mangle: true, exclude });
        console.log(JSON.stringify([await build("**/*.vert"), await build()]));
    """)
    assert changed(alone["names"]) == {"uDepth"}
    assert changed(paired["names"]) == {"uDepth", "uSwell", "vSpot"}


@pytest.mark.parametrize(
    ("folder", "code"),
    [
        ("src", 'fetch(new URL("./sea.vert", import.meta.url));'),
        ("src", "get(`./${kind}.vert`);"),
        ("public", ""),
    ],
)
def test_a_stage_that_is_fetched_keeps_its_names(web, folder, code):
    vertex = VERTEX.replace('#include "@lib/swell.glsl"', SWELL)
    web.write({f"{folder}/sea.vert": vertex, "src/sea.frag": FRAGMENT, "src/load.js": code})
    built = web.script("""
        import { bundle } from "glslpack";
        console.log(JSON.stringify(await bundle("src/sea.frag", { minify: true, mangle: true })));
    """)
    assert changed(built["names"]) == {"uDepth", "uSpelt"}


def test_the_dev_server_exports_the_map_and_changes_no_name(web):
    web.write(FILES | {"glslpack.toml": "minify = true\nmangle = true"})
    built = web.script("""
        import { createServer } from "vite";
        import glslpack from "glslpack/vite";
        const server = await createServer({
          logLevel: "silent", plugins: [glslpack()], server: { middlewareMode: true, ws: false },
          resolve: { alias: { "@lib": process.cwd() + "/src/lib" } },
        });
        console.log(JSON.stringify((await server.ssrLoadModule("/src/good.js")).default));
        await server.close();
    """)
    assert changed(built["names"]) == set()
    assert in_mesa(built["stages"], built["names"]) == expected()


def test_the_dev_server_gives_an_installed_package_the_map(web, browser):
    web.write({
        "package.json": '{"type": "module"}',
        "vite.config.js": """
            import glslpack from "glslpack/vite";
            const optimizeDeps = { noDiscovery: true, include: ["kit"] };
            export default { plugins: [glslpack({ minify: true, mangle: true })], optimizeDeps };
        """,
        "node_modules/kit/package.json": '{"type": "module", "main": "index.js"}',
        "node_modules/kit/index.js": 'export { names } from "./sea.frag";',
        "node_modules/kit/sea.frag": FRAGMENT,
        "index.html": '<script type="module" src="/main.js"></script>',
        "main.js": 'import { names } from "kit"; window.depth = names.uDepth;',
    })  # fmt: skip
    with web.dev_server() as address, browser.new_page() as page:
        page.goto(address)
        assert page.wait_for_function("window.depth", timeout=120_000).json_value() == "uDepth"
