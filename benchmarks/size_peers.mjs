// Takes a JSON file that lists sources, and replaces it with what each peer makes of them.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import loadShader from "../tests/node/node_modules/vite-plugin-glsl/src/loadShader.js";
import { spglsl } from "./spglsl.mjs";

async function vitePlugin(source, file) {
  writeFileSync(file, source);
  const options = { minify: true, defaultExtension: "glsl", root: "/", importKeywords: ["#include"] };
  return (await loadShader(source, file, options)).outputShader;
}

const folder = mkdtempSync(join(tmpdir(), "glslpack-size-"));
const results = { spglsl: [], "vite-plugin-glsl": [] };
for (const source of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  results.spglsl.push(await spglsl(source).catch(() => null));
  const file = join(folder, "shader.frag");
  results["vite-plugin-glsl"].push(await vitePlugin(source, file).catch(() => null));
}
rmSync(folder, { recursive: true });
writeFileSync(process.argv[2], JSON.stringify(results));
