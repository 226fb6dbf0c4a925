/** Helpers for files and paths. */

import fs from "node:fs";
import path from "node:path";

import type { Stamp } from "./protocol.js";

/** Matches the path or id of a file in an installed package. */
export const INSTALLED_ID = /[\\/]node_modules[\\/]/;

/** A file's text as bundlers read it, without a byte order mark. */
export function readText(file: string): string {
  return fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
}

/** A file's exact text; empty if it cannot be read. */
export function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** The stamp of the file at this path, if there is one. */
export function stamp(file: string): Stamp | null {
  const status = fs.existsSync(file) ? fs.statSync(file) : undefined;
  return status?.isFile() ? [status.ctime.getTime(), status.mtime.getTime(), status.size] : null;
}

/** A folder and all the folders above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}
