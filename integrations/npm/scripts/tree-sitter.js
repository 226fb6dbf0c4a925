// Lays out web-tree-sitter and its grammars beside the engine. As dependencies, the grammars would
// bring users native install scripts and their C sources.
import fs from "node:fs";
import path from "node:path";

const PACKAGES = path.join(import.meta.dirname, "../node_modules");
const FILES = {
  "web-tree-sitter": ["web-tree-sitter.js", "web-tree-sitter.wasm"],
  "tree-sitter-typescript": ["tree-sitter-tsx.wasm", "tree-sitter-typescript.wasm"],
  "tree-sitter-html": ["tree-sitter-html.wasm"],
  // The TypeScript grammars extend this one, so its licence goes with them.
  "tree-sitter-javascript": [],
};

/** Copies the runtime, the grammars and their licences to `dist`/tree-sitter. */
export function copyTreeSitter(dist) {
  const target = path.join(dist, "tree-sitter");
  fs.mkdirSync(target, { recursive: true });
  for (const [name, files] of Object.entries(FILES)) {
    const copy = (from, to) =>
      fs.copyFileSync(path.join(PACKAGES, name, from), path.join(target, to));
    // In the extension, a .js file is not a module.
    for (const file of files) copy(file, file.replace(/\.js$/, ".mjs"));
    copy("LICENSE", `${name}.LICENSE`);
  }
}
