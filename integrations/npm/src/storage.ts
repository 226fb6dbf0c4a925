/** The cache's folder, and how its files are named and written. */

import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** Tells one build of this package from another. */
export const BUILD_ID = fs.readFileSync(new URL("build-id", import.meta.url), "utf8");

// Yarn's Plug'n'Play keeps Pyodide in a zip file, which cannot be written, and unpacks glslpack.
const manifest = process.versions.pnp ? "glslpack/package.json" : "pyodide/package.json";
const engine = path.dirname(createRequire(import.meta.url).resolve(manifest));

/** `.cache/glslpack` in the node_modules folder that holds the engine. */
export const CACHE_FOLDER = path.join(engine, "..", ".cache", "glslpack");

/** A file name for any JSON data. */
export function digest(data: unknown): string {
  return createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, 32);
}

/** Replaces a file of the cache in one step. A cache that cannot be written only costs time. */
export function store(file: string, data: string): void {
  const temporary = `${file}.${randomUUID()}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(temporary, data);
    fs.renameSync(temporary, file);
  } catch {
    fs.rm(temporary, () => {});
  }
}
