// Makes dist/: the extension, and the npm package's engine with the language server in it.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

import { installPython, writeBuildId } from "../../npm/scripts/python.js";

process.chdir(path.join(import.meta.dirname, ".."));
fs.rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, platform: "node", target: "node20", outdir: "dist", outbase: "src" };
await build({
  ...common,
  entryPoints: ["src/extension.ts", "src/engine/main.ts"],
  external: ["vscode"],
});
// The engine finds its files from `import.meta.url`, and Pyodide its own.
await build({
  ...common,
  entryPoints: ["src/engine/worker.ts"],
  format: "esm",
  outExtension: { ".js": ".mjs" },
  external: ["pyodide"],
});
for (const name of ["pyodide", "ws"]) {
  const filter = (file) => !/\.(map|ts|html)$/.test(file);
  const folder = `node_modules/${name}`;
  fs.cpSync(`../npm/${folder}`, `dist/${folder}`, { recursive: true, filter });
}
installPython("dist", "lsp");
fs.copyFileSync("../../LICENSE", "LICENSE");
writeBuildId("dist");
