/** Reads the aliases in a bundler's config, where they name folders or files. */

import fs from "node:fs";
import path from "node:path";

export type Aliases = Record<string, string>;

/** Takes Vite's list, webpack's list or table, or esbuild's table. */
export function readAliases(given: unknown, root: string): Aliases {
  const pairs: unknown[][] = Array.isArray(given)
    ? given.map((entry) => [entry.find ?? entry.name, entry.replacement ?? entry.alias])
    : Object.entries(given || {});
  const aliases: Aliases = {};
  for (const [prefix, target] of pairs) {
    if (typeof prefix !== "string" || typeof target !== "string") continue;
    // Vite takes "/src" to start at the root. A bare target names a package.
    const places = /^[./]/.test(target) || path.isAbsolute(target) ? [target, `./${target}`] : [];
    const found = places.map((place) => path.resolve(root, place)).find(fs.existsSync);
    if (found) aliases[prefix] ??= found;
  }
  return aliases;
}
