/** Tells which modules may have GLSL in their strings, without starting the engine. */

import fs from "node:fs";
import path from "node:path";

import { INSTALLED_ID } from "../files.js";

/** The engine's own rules, as glslpack/npm/patterns.py printed them when the package was made. */
interface Patterns {
  hints: string[];
  scriptSuffixes: string[];
  markupSuffixes: string[];
  foreignFolders: string[];
  builtName: string;
  builtSigns: string[];
  maxBytes: number;
  configNames: string[];
}

const patterns: Patterns = JSON.parse(
  fs.readFileSync(new URL("../patterns.json", import.meta.url), "utf8"),
);
const suffixes = [...patterns.scriptSuffixes, ...patterns.markupSuffixes];
const BUILT_NAME = new RegExp(patterns.builtName, "i");
const FOREIGN_FOLDERS = new Set(patterns.foreignFolders);

export const { maxBytes: MAX_CODE_BYTES, configNames: CONFIG_NAMES } = patterns;
/** The id of a script, a page or a component. */
export const CODE_ID = new RegExp(`^[^?]*(\\${suffixes.join("|\\")})(\\?|$)`);
/** Code that does not match has no GLSL in its strings. */
export const GLSL_HINT = new RegExp(patterns.hints.join("|"));

export function isForeignFolder(name: string): boolean {
  return FOREIGN_FOLDERS.has(name.toLowerCase());
}

/** Whether a file's path shows code that is neither installed, vendored nor built. */
export function isOwnCode(file: string, base: string): boolean {
  if (!CODE_ID.test(file) || INSTALLED_ID.test(file) || BUILT_NAME.test(file)) return false;
  return !path.relative(base, path.dirname(file)).split(path.sep).some(isForeignFolder);
}

/** Whether a script's text shows that a tool wrote it. */
export function isBuilt(file: string, code: string): boolean {
  return file.endsWith("js") && patterns.builtSigns.some((sign) => code.includes(sign));
}
