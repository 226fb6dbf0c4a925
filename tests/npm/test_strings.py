"""Shaders in strings, through each bundler and `bundle`."""

import json
import re

from glslpack.application.recognition import may_hold_glsl
from support.bundlers import SPY, with_each_bundler
from support.needs import need_package

TONE = "const int STEPS = 4; // `${é}` \\n </script>\nfloat tone() { return 1.0 / float(STEPS); }\n"
FILES = {
    "src/lib/tone.glsl": TONE,
    "src/gain.js": "export const gain = `float gain() { return 0.5; }`;\n",
    "src/typo.js": "export const typo = `float typo() {\n  return missing;\n}`;\n",
    "good.js": """\ufeffimport { gain } from "./src/gain.js";
        export const sign = "🌈é", frag = `precision highp float;
        #include "@lib/tone.glsl"
        ${gain}
        void main() { gl_FragColor = vec4(tone() * gain()); }`, after = () => globalThis.marker;
    """.replace("\n", "\r\n"),
    "bad.js": """import { typo } from "./src/typo.js";
        export const frag = `precision highp float;
        ${typo}
        void main() { gl_FragColor = vec4(typo()); }`;
    """,
}


def test_each_bundler_warns_once_or_with_inline_fails_and_bundles_with_a_map(web):
    web.write(FILES)
    (web.root / "node_modules/source-map-js").symlink_to(need_package("source-map-js"))
    body = """
        await build("bad.js");
        const warned = warnings.splice(0);
        options = { inline: true, minify: true, overrides: { STEPS: 8 } };
        const error = await build("bad.js").catch((error) => error.message);
        await build("good.js");
        const { frag, sign } = await import("./out/good.js?" + name);
        const places = ["globalThis.marker", "`precision", "void main"].map(placeOf);
        return { warned, error, warnings, frag, sign, places };
    """
    results = web.script(f"""{SPY}
        import {{ SourceMapConsumer }} from "source-map-js";
        function placeOf(text) {{
          const [code, map] = ["", ".map"].map((e) => fs.readFileSync("out/good.js" + e, "utf8"));
          const above = code.slice(0, code.indexOf(text)).split("\\n");
          const at = {{ line: above.length, column: above.at(-1).length }};
          const {{ source, line, column }} = new SourceMapConsumer(map).originalPositionFor(at);
          return [source?.split("/").at(-1), line, column];
        }}
        {with_each_bundler(body)}
    """)
    web.write({"glslpack.toml": '[aliases]\n"@lib" = "src/lib"'})
    web.run("build", "good.js", "--minify", "STEPS=8")
    marker = FILES["good.js"].split("\n")[4].index("globalThis")
    for name, result in results.items():
        (warning,) = result["warned"]
        assert "src/typo.js:2:10: warning" in warning, name
        assert "src/typo.js:2:10: error" in result["error"], name
        assert (result["frag"], result["sign"]) == (web.read("dist/good.frag"), "🌈é"), name
        assert result["warnings"] == [] and "bad.js:2" not in result["error"], name
        assert result["places"][0] == ["good.js", 5, marker], name
    # Only these keep the places inside a literal.
    assert results["webpack"]["places"][2] == results["rspack"]["places"][2] == ["good.js", 5, 8]


def test_typescript_jsx_and_components_are_edited_before_other_plugins_read_them(web):
    shader = 'precision highp float;\n#include "tone.glsl"\nvoid main() { gl_FragColor = vec4(1); }'
    web.write({
        "tone.glsl": TONE,
        "a.tsx": f"export const a: string = `{shader}` as string;\n"
        f"const h = (_: string, given: object) => given;\nexport const b = <x fs='{shader}' />;",
        "c.vue": f"<template><p>é</p></template>\n<script>export const c = `{shader}`;</script>",
        "main.js": 'export * from "./a.tsx"; export * from "./c.vue";'
        'export { default as raw } from "./a.tsx?raw";',
    })  # fmt: skip
    built = web.script("""
        import glslpack from "glslpack/vite";
        import { build } from "vite";
        const vue = { name: "vue", transform: (code, id) =>
          id.endsWith(".vue") ? /<script>(.*?)<\\/script>/s.exec(code)[1] : null };
        await build({
          logLevel: "silent", plugins: [vue, glslpack({ inline: true })],
          oxc: { jsx: { runtime: "classic", pragma: "h", development: false } },
          build: { lib: { entry: "main.js", formats: ["es"], fileName: "out" } },
        });
        console.log(JSON.stringify(await import("./dist/out.js")));
    """)
    expected = shader.replace('#include "tone.glsl"\n', TONE) + "\n"
    assert built["a"] == built["b"]["fs"] == built["c"] == expected
    assert built["raw"] == web.read("a.tsx")


def test_only_the_projects_own_modules_with_glsl_start_the_engine_and_only_once(web):
    shader = """const own = `// Plain
        precision highp float; void main() { gl_FragColor = vec4(1); }`;
        export const draw = (gl) => gl.shaderSource(gl.createShader(gl.FRAGMENT_SHADER), own);
        export default own;"""
    passed_over = ["node_modules/kit/index.js", "vendor/a.js", "a.min.js", "excluded.js"]
    web.write({
        **dict.fromkeys(passed_over, shader),
        "built.js": shader + "\n//# sourceMappingURL=built.js.map",
        "none.js": "".join(f'import "./{name}";' for name in [*passed_over, "built.js"]),
        "own.js": shader,
        "editor.txt": 'import own from "./own.js"; use(own.replace("// Plain", "#define A"));',
    })  # fmt: skip
    script = f"""{SPY}
        import glslpack from "glslpack/rollup";
        import {{ rollup }} from "rollup";
        const plugins = [glslpack({{ inline: true, minify: true, exclude: "excluded.js" }})];
        let cache;
        async function build(input) {{
          const done = await rollup({{ input, plugins, cache, onwarn() {{}} }});
          cache = done.cache;
          return [(await done.generate({{}})).output[0].code.includes("Plain"), workers.length];
        }}
    """
    first = 'console.log(JSON.stringify([await build("none.js"), await build("own.js")]));'
    assert web.script(script + first) == [[False, 0], [False, 1]]
    unchanged, unrelated, edited, restored = web.script(script + """
        const after = (text) => (fs.writeFileSync("new.js", text), build("own.js"));
        console.log(JSON.stringify([
          await build("own.js"),
          await after("export const other = 1;"),
          await after(fs.readFileSync("editor.txt")),
          await after(""),
        ]));
    """)  # fmt: skip
    assert unchanged == unrelated == [False, 0]
    assert (edited, restored) == ([True, 1], [False, 1])


def test_javascript_passes_over_the_files_that_python_does(web):
    files = sorted((need_package("three") / "examples/jsm").rglob("*.js"))[::3]
    taken = web.script(f"""{SPY}
        import {{ GLSL_HINT }} from "./node_modules/glslpack/dist/strings/recognition.js";
        const files = {json.dumps(list(map(str, files)))};
        console.log(JSON.stringify(files.map((e) => GLSL_HINT.test(fs.readFileSync(e, "utf8")))));
    """)
    assert taken == [may_hold_glsl(file.read_text()) for file in files]
    assert 10 < sum(taken) < len(taken) / 2


def test_bundle_takes_a_string_or_a_file_with_one(web):
    web.write(FILES | {
        "glslpack.toml": '[aliases]\n"@lib" = "src/lib"',
        "none.js": "",
        "two.js": "const vertSrc = `void main() { gl_Position = vec4(0); }`;\n"
        "const fragSrc = `precision lowp float; void main() { gl_FragColor = vec4(1); }`;"
        "const other = `precision lowp float; void main() { gl_FragColor = vec4(0); }`;",
    })  # fmt: skip
    lone, named, *errors = web.script("""
        import { bundle } from "glslpack";
        const wrong = ["two.js", "two.js#frgSrc", "bad.js", "none.js"];
        console.log(JSON.stringify([
          await bundle("good.js", { overrides: { STEPS: 8 } }), await bundle("two.js#vertSrc"),
          ...await Promise.all(wrong.map((name) => bundle(name).catch((error) => error.message))),
        ]));
    """)
    web.run("build", "good.js", "STEPS=8")
    assert lone["text"] == web.read("dist/good.frag")
    assert {str(web.root / name) for name in ("src/gain.js", "src/lib/tone.glsl")} < {
        *lone["files"]
    }
    assert named["text"] == "void main() { gl_Position = vec4(0); }\n"
    expected = [
        "two.js#fragSrc, two.js#other",
        r"mean two.js#fragSrc\?",
        "typo.js:2:10",
        "no GLSL",
    ]
    assert all(re.search(*pair) for pair in zip(expected, errors, strict=True)), errors


def test_watchers_follow_a_module_that_gains_a_shader_and_then_its_chunk(web):
    shader = 'precision lowp float;\n#include "a.glsl"\nvoid main() { gl_FragColor = vec4(A); }'
    seen = web.script(f"""{SPY}
        import glslpack from "glslpack/webpack";
        const steps = [
          ["main.js", "export default `" + {json.dumps(shader)} + "`;", "A = 0.25"],
          ["a.glsl", "const float A = 0.75;", "A = 0.75"],
        ];
        const seen = [];
        for (const name of ["webpack", "@rspack/core"]) {{
          fs.writeFileSync("main.js", "export default 0;");
          fs.writeFileSync("a.glsl", "const float A = 0.25;");
          const compiler = (await import(name)).default({{
            mode: "development", entry: "./main.js", plugins: [glslpack({{ inline: true }})],
          }});
          let built;
          const until = (text) => new Promise((done) => (built = () =>
            fs.readFileSync("dist/main.js", "utf8").includes(text) && done(text)));
          const first = until("");
          const watching = compiler.watch({{}}, () => built());
          await first;
          for (const [file, text, expected] of steps) {{
            // The watcher starts a moment after the build ends.
            const save = setInterval(() => fs.writeFileSync(file, text), 300);
            seen.push(await until(expected));
            clearInterval(save);
          }}
          await new Promise((done) => watching.close(done));
        }}
        console.log(JSON.stringify(seen));
    """)
    assert seen == ["A = 0.25", "A = 0.75"] * 2


def test_the_dev_server_serves_a_faulty_module_at_once_and_warns_afterwards(web):
    web.write(FILES)
    code, started, warnings = web.script(f"""{SPY}
        import glslpack from "glslpack/vite";
        import {{ createLogger, createServer }} from "vite";
        const warnings = [];
        let warned;
        const warn = (text) => warned(warnings.push(text));
        const server = await createServer({{
          plugins: [glslpack()], customLogger: {{ ...createLogger("silent"), warn }},
          server: {{ middlewareMode: true, ws: false }}, optimizeDeps: {{ noDiscovery: true }},
        }});
        const first = new Promise((done) => (warned = done));
        const {{ code }} = await server.transformRequest("/bad.js");
        const started = workers.length;
        await first;
        await server.close();
        console.log(JSON.stringify([code, started, warnings]));
    """)
    assert "${typo}" in code and started == 0
    assert [text.partition(" '")[0] for text in warnings] == ["src/typo.js:2:10: warning:"]
