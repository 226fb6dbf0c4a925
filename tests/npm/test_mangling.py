"""The option `mangle`, in every bundler and in Vite's dev server."""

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
    # One bundler's output is no code of the next one's project.
    ".gitignore": "out/\n",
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
