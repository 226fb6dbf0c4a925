"""Production builds, with each bundler."""

import json

from support.bundlers import with_each_bundler
from support.project import fragment

SHADERS = {
    "src/lib/tone.glsl": "const int STEPS = 4; // `${é}` \\n\n"
    "float tone() { return 1.0 / float(STEPS); }\n",
    "src/main.frag": fragment('#include "@lib/tone.glsl"', "tone()"),
    "src/broken.frag": fragment('#include "lib/typo.glsl"', "typo()"),
    "src/lib/typo.glsl": "float typo() {\n  /* é🌈 */ return missing;\n}\n",
    "src/snippet.glsl": '#include "lib/tone.glsl"\nfloat lit() { return tone() * given; }\n',
    "good.js": """
        export { default as main } from "./src/main.frag";
        export { default as rough } from "./src/main.frag?STEPS=2";
        export { default as snippet } from "./src/snippet.glsl";
    """,
    "bad.js": 'export { default } from "./src/broken.frag";',
}
# Each counts from 0: Rollup and Vite in UTF-16, and esbuild in bytes. webpack has only the message.
COLUMNS = {"vite": 19, "rollup": 19, "esbuild": 22}


def test_each_bundler_gives_the_command_lines_bundles_or_fails_at_the_chunk(web):
    web.write(SHADERS)
    body = """
        await build("good.js");
        const exported = await import("./out/good.js?" + name);
        const map = (await import("node:fs")).readFileSync("out/good.js.map", "utf8");
        const error = await build("bad.js").catch((error) => error);
        const first = error.errors?.[0] ?? error;
        return { ...exported, error: error.message, place: first.location ?? first.loc, map };
    """
    results = web.script(with_each_bundler(body))
    web.write({"glslpack.toml": '[aliases]\n"@lib" = "src/lib"'})
    web.run("build", "src/main.frag", "-o", "plain")
    web.run("build", "src/main.frag", "-o", "rough", "STEPS=2")
    for name, built in results.items():
        assert built["main"] == web.read("plain/main.frag"), name
        assert built["rough"] == web.read("rough/main.frag") != built["main"], name
        assert "float tone()" in built["snippet"] and "tone() * given" in built["snippet"], name
        assert "src/lib/typo.glsl:2:19: error" in built["error"], name
        if name in COLUMNS:
            place = built["place"]
            assert place["file"].endswith("src/lib/typo.glsl"), name
            assert (place["line"], place["column"]) == (2, COLUMNS[name]), name
        sources = json.loads(built["map"])["sources"]
        assert any(each.endswith("lib/tone.glsl") for each in sources), name


def test_vite_plugin_glsls_projects_keep_their_options_and_imports(web):
    web.write({
        "site/shaders/a.fs": fragment("#include /common/one;", "one()"),
        "chunks/common/one.glsl": "float one() { return 1.0; }\n",
        "site/b.wgsl": "@fragment fn main() {}\r\n",
        "site/c.wgsl": "#include parts/n;\n#include parts/n\nfn main() { let x = N; }\n",
        "site/parts/n.wgsl": "const N = 3u;\n",
        "site/other.wgsl": "#include <of another plugin>",
        "site/main.js": """
            export { default as built } from "./shaders/a.fs";
            export { default as raw } from "./shaders/a.fs?raw";
            export { default as wgsl } from "./b.wgsl";
            export { default as included } from "./c.wgsl";
            export { default as other } from "./other.wgsl";
        """,
    })  # fmt: skip
    built = web.script("""
        import glsl from "glslpack/vite";
        import { build } from "vite";
        const plugin = glsl({
          exclude: null, root: "/chunks/", minify: true, watch: true,
          warnDuplicatedImports: false, onComplete: (text) => text + "// done",
        });
        const other = { name: "wgsl", transform: (code, id) =>
          id.endsWith("other.wgsl") ? `export default ${JSON.stringify(code)}` : null };
        const lib = { entry: "main.js", formats: ["es"], fileName: "out" };
        await build({ root: "site", logLevel: "silent", plugins: [plugin, other], build: { lib } });
        console.log(JSON.stringify(await import("./site/dist/out.js")));
    """)
    web.write({"glslpack.toml": '[aliases]\n"/" = "chunks"'})
    web.run("build", "site/shaders/a.fs", "--minify")
    assert built["built"] == web.read("dist/a.fs") + "// done"
    assert built["raw"] == web.read("site/shaders/a.fs")
    assert built["wgsl"] == "@fragment fn main() {}\r\n// done"
    assert built["included"] == "const N = 3u;\nfn main() { let x = N; }\n// done"
    assert built["other"] == web.read("site/other.wgsl")


def test_vite_builds_workers_and_servers_with_the_config_of_each_package(web):
    gain = fragment('#include "gain.glsl"', "GAIN")
    web.write({
        "glslpack.toml": "[overrides]\nGAIN = 0.1\n",
        "site/glslpack.toml": "[overrides]\nGAIN = 0.2\n",
        "site/own.frag": gain,
        "site/lib/gain.glsl": "const float GAIN = 1.0;\n",
        "plain/package.json": "{}",
        "plain/a.frag": gain,
        "kit/package.json": "{}",
        "kit/glslpack.toml": 'include = ["chunks"]\n[overrides]\nGAIN = 0.3\n',
        "kit/chunks/gain.glsl": "const float GAIN = 1.0; // The kit's\n",
        "kit/a.frag": gain,
        "site/all.js": """
            export { default as own } from "./own.frag";
            export { default as plain } from "../plain/a.frag";
            export { default as kit } from "../kit/a.frag";
        """,
        "site/worker.js": 'import text from "./own.frag?GAIN=0.4"; postMessage(text);',
        "site/index.html": """<script type="module">
            new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        </script>""",
    })  # fmt: skip
    built = web.script("""
        import glslpack from "glslpack/vite";
        import { build } from "vite";
        const plugins = [glslpack({ include: ["lib"] })];
        await build({ root: "site", logLevel: "silent", plugins });
        await build({ root: "site", logLevel: "silent", plugins,
                      build: { ssr: "all.js", outDir: "server" } });
        console.log(JSON.stringify(await import("./site/server/all.js")));
    """)
    assert "GAIN = 0.2;" in built["own"] and built["plain"] == built["own"]
    assert "GAIN = 0.3; // The kit's" in built["kit"]
    (worker,) = web.root.glob("site/dist/assets/worker*.js")
    assert "GAIN = 0.4;" in worker.read_text()


def test_include_and_exclude_choose_files_as_in_other_plugins(web):
    web.write(dict.fromkeys(["app/a.frag", "app/b.frag", "app/c.shader", "app/[id]/d.glsl"], ""))
    web.write({"app/package.json": "{}"})
    choices = {
        '{ include: "a.frag" }': "a",
        '{ include: ["app/a.frag", "./c.shader", "later.frag"] }': "ac",
        "{ include: process.cwd() + '/app/b.frag' }": "b",
        '{ include: ["[ac].*", /d\\.glsl$/g] }': "acd",
        '{ include: "@(a|b).frag", exclude: "app/b.frag" }': "a",
        '{ include: "[id]", exclude: ["a.frag"] }': "bd",
    }
    taken = web.script(f"""
        import {{ Project }} from "./node_modules/glslpack/dist/project.js";
        const files = {{ a: "a.frag", b: "b.frag", c: "c.shader", d: "[id]/d.glsl" }};
        const taken = ({{ takes }}) => Object.keys(files)
          .filter((key) => takes(process.cwd() + "/app/" + files[key])).join("");
        const projects = [{",".join(choices)}].map((options) => new Project(options, "app"));
        console.log(JSON.stringify(projects.map(taken)));
    """)
    assert taken == list(choices.values())


def test_the_optimiser_of_vite_before_8_leaves_shaders_to_the_dev_server(web):
    web.write({"a.frag": "", "index.cjs": 'exports.text = require("./a.frag?N=2").default;'})
    code = web.script("""
        import { build } from "esbuild";
        import { leaveToDevServer } from "./node_modules/glslpack/dist/vite/optimizer.js";
        const { esbuildOptions } = leaveToDevServer(/frag/, () => true, false);
        const { outputFiles } = await build({
          entryPoints: ["index.cjs"], bundle: true, format: "esm", write: false, ...esbuildOptions,
        });
        console.log(JSON.stringify(outputFiles[0].text));
    """)
    assert f'from "/@fs{web.root}/a.frag?N=2"' in code


def test_the_loader_takes_glslify_loaders_place_in_each_kind_of_rule(web):
    shader = fragment("#pragma glslify: half_of = require('./half')", "half_of(1.0)")
    names = ("alone", "raw", "asset")
    web.write({f"{name}.frag": shader for name in names})
    web.write({
        "half.glsl": "float halve(float x) { return x / 2.0; }\n#pragma glslify: export(halve)\n",
        "main.js": "".join(f'export {{ default as {e} }} from "./{e}.frag";' for e in names),
        "build.cjs": """
            if (typeof require("glslpack/webpack") !== "function") throw new Error("no plugin");
            require("webpack")({
              mode: "none", entry: "./main.js",
              output: { filename: "out.cjs", library: { type: "commonjs2" } },
              module: { rules: [
                { test: /alone.frag/, use: ["glslpack/loader"] },
                { test: /raw.frag/, use: ["raw-loader", "glslpack/loader"] },
                { test: /asset.frag/, type: "asset/source", use: ["glslpack/loader"] },
              ] },
            }, () => console.log(JSON.stringify(require("./dist/out.cjs"))));
        """,
    })  # fmt: skip
    built = json.loads(web.node("build.cjs").stdout)
    web.run("build", "alone.frag", "-o", "plain")
    assert built == dict.fromkeys(names, web.read("plain/alone.frag"))


def test_stages_are_linked_once_both_are_imported_and_errors_can_be_waived(web):
    web.write({
        "a.vert": "#version 300 es\nout vec2 uv;\n"
        "void main() { uv = vec2(0); gl_Position = vec4(0); }\n",
        "a.frag": fragment("in vec3 uv;", "uv, 1.0"),
        "lost.frag": fragment('#include "nowhere.glsl"'),
        "typo.frag": fragment(value="oops"),
        "mian.frag": fragment().replace("main", "mian"),
        "helpers.frag": "float lit() { return given; }\n",
    })  # fmt: skip
    alone, both, waived, lost, unknown, misspelt, helpers = web.script("""
        import glslpack from "glslpack/rollup";
        import { rollup } from "rollup";
        async function build(input, options) {
          const warnings = [];
          const onwarn = (warning) => warnings.push(warning.message);
          return rollup({ input, plugins: [glslpack(options)], onwarn }).then(
            async (done) => ({ code: (await done.generate({})).output[0].code, warnings }),
            (error) => ({ codes: error.diagnostics.map((each) => each.code) }),
          );
        }
        const warn = { validate: "warn", minify: true };
        (await import("node:fs")).writeFileSync("b.js", 'import "./a.frag?STPES=2";');
        console.log(JSON.stringify([
          await build("a.frag", { minify: true }), await build(["a.frag", "a.vert"]),
          await build("typo.frag", warn), await build("lost.frag", warn), await build("b.js"),
          await build("mian.frag"), await build("helpers.frag"),
        ]));
    """)
    assert "void main(){" in alone["code"] and alone["warnings"] == []
    assert both == {"codes": ["link"]}
    assert "vec4(oops)" in waived["code"] and "typo.frag:5:28" in waived["warnings"][0]
    assert lost == {"codes": ["missing-chunk"]}
    assert unknown == {"codes": ["unknown-override"]}
    assert misspelt == {"codes": ["missing-main"]}
    assert "return given;" in helpers["code"] and helpers["warnings"] == []
