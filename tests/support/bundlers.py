"""Pieces of the scripts that run bundlers."""

# It fills `workers` with each engine that is started.
SPY = """
    import fs from "node:fs";
    const workers = [];
    process.on("worker", (worker) => workers.push(worker));
"""
_WEBPACK = """
    const { default: bundler } = await import("PACKAGE");
    const build = (entry) => new Promise((resolve, reject) => bundler({
      mode: "development", devtool: "source-map", entry: `./${entry}`, plugins: [glslpack(options)],
      resolve: { alias: { "@lib": lib } }, experiments: { outputModule: true },
      output: { path: process.cwd() + "/out", filename: "good.js", library: { type: "module" } },
    }, (error, stats) => error || stats.hasErrors()
      ? reject(error ?? new Error(stats.toString("errors-only")))
      : resolve(warnings.push(...stats.toJson().warnings.map((each) => each.message)))));
"""
# For each bundler, a script that defines `build(entry)`, which writes out/good.js with its map.
# It needs the plugin as `glslpack`, its `options`, the folder `lib` and a list `warnings` to fill.
BUILDS = {
    "vite": """
        const vite = await import("vite");
        const build = (entry) => vite.build({
          logLevel: "silent", plugins: [glslpack(options)], resolve: { alias: { "@lib": lib } },
          build: { outDir: "out", sourcemap: true, minify: false,
                   rolldownOptions: { onwarn: (e) => e.plugin && warnings.push(e.message) },
                   lib: { entry, formats: ["es"], fileName: "good" } },
        });
    """,
    "rollup": """
        const { rollup } = await import("rollup");
        const alias = { resolveId: (id) => id.startsWith("@lib/") ? lib + id.slice(4) : null };
        const onwarn = (each) => warnings.push(each.message);
        const build = async (input) =>
          (await rollup({ input, onwarn, plugins: [alias, glslpack(options)] }))
          .write({ dir: "out", sourcemap: true });
    """,
    "esbuild": """
        const esbuild = await import("esbuild");
        const build = (entry) => esbuild.build({
          entryPoints: [entry], bundle: true, format: "esm", outdir: "out", sourcemap: true,
          alias: { "@lib": lib }, plugins: [glslpack(options)], logLevel: "silent",
        }).then((done) => warnings.push(...done.warnings.map((each) => each.text)));
    """,
    "webpack": _WEBPACK.replace("PACKAGE", "webpack"),
    "rspack": _WEBPACK.replace("PACKAGE", "@rspack/core"),
}


def with_each_bundler(body):
    """A script that runs a function's body after each of `BUILDS`, and prints what they return.

    The body has the bundler's `name`, and may set `options`. All share one start of the engine.
    """
    runs = (
        f"""{name}: await (async () => {{
          const {{ default: glslpack }} = await import("glslpack/{name}");
          const [name, lib, warnings] = ["{name}", process.cwd() + "/src/lib", []];
          let options = {{}};
          {script}
          {body}
        }})()"""
        for name, script in BUILDS.items()
    )
    return f"console.log(JSON.stringify({{ {', '.join(runs)} }}));"
