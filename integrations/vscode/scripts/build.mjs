// Makes dist/: the extension, its grammars, and the npm package's engine with the language server.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

import { installPython, writePatterns, writeSnapshot } from "../../npm/scripts/python.js";
import { copyTreeSitter } from "../../npm/scripts/tree-sitter.js";
import { INJECTIONS } from "./injections.mjs";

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
writePatterns("dist");
writeSnapshot("dist");
copyTreeSitter("dist");
fs.mkdirSync("dist/injections");
for (const [name, grammar] of Object.entries(INJECTIONS)) {
  fs.writeFileSync(`dist/injections/${name}.json`, JSON.stringify(grammar));
}
fs.copyFileSync("../../LICENSE", "LICENSE");
