// Minifies a folder of bundles with spglsl.
// Usage: node minify_peer.mjs SOURCE_FOLDER OUTPUT_FOLDER
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spglsl } from "./spglsl.mjs";

const [sources, output] = process.argv.slice(2);
mkdirSync(output, { recursive: true });
for (const name of readdirSync(sources).filter((each) => each.endsWith(".frag"))) {
  writeFileSync(join(output, name), await spglsl(readFileSync(join(sources, name), "utf8")));
}
