// The peer's first half: vite-plugin-glsl's loader, with no Vite around it.
// Usage: node speed_peer.mjs SOURCE_FOLDER OUTPUT_FOLDER
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import loadShader from "../tests/node/node_modules/vite-plugin-glsl/src/loadShader.js";

const [sources, output] = process.argv.slice(2);
const pluginDefaults = {
  defaultExtension: "glsl",
  warnDuplicatedImports: true,
  removeDuplicatedImports: false,
  importKeywords: ["#include"],
  minify: false,
  root: "/",
};

mkdirSync(output, { recursive: true });
for (const name of readdirSync(sources).filter((each) => each.endsWith(".frag"))) {
  const path = resolve(sources, name);
  const { outputShader } = await loadShader(readFileSync(path, "utf8"), path, pluginDefaults);
  writeFileSync(resolve(output, name), outputShader);
}
