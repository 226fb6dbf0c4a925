/** Reads a bundler's module id, such as `/src/clouds.frag?FBM_OCTAVES=3`. */

import { unescape } from "node:querystring";

import { CODE_ID } from "./strings/recognition.js";

/** The ids that are taken by default. */
export const SHADER_ID = /^[^?]*\.(glsl|vert|frag|vs|fs|vsh|fsh|wgsl)(\?|$)/;
/** Shaders that are not GLSL. Only their includes are read. */
export const OTHER_LANGUAGE_ID = /^[^?]*\.(wgsl|slang)(\?|$)/;

/** Query parameters that leave an import to the bundler. */
const FOREIGN = /^(raw|url|inline|no-inline)(=|$)/;
/** Not overrides: Vite adds the first four, and `&glsl` lets TypeScript match the import. */
const IGNORED = /^(import|t|used|v|glsl)(=|$)/;

export interface ShaderId {
  file: string;
  /** Each as `NAME` or `NAME=VALUE`. */
  defines: string[];
}

export function splitId(id: string): { file: string; query: string } {
  const [, file, query = ""] = /^((?:\\\\\?\\)?[^?]*)(?:\?(.*))?$/s.exec(id)!;
  return { file, query };
}

/** Splits `sketch.js#fragSrc`. The name keeps its `#`, and is empty for any other path. */
export function splitStringName(path: string): { file: string; name: string } {
  const [, file, name] = /^(.*)(#[^/\\]*)$/s.exec(path) ?? [];
  const isCode = file && (CODE_ID.test(file) || file.endsWith(".py"));
  return isCode ? { file, name } : { file: path, name: "" };
}

/** The file and overrides in an id; nothing for an id that can never be glslpack's. */
export function parseId(id: string): ShaderId | undefined {
  const { file, query } = splitId(id);
  // URLSearchParams would take the plus in `1e+3` for a space.
  const parameters = query.split("&").filter(Boolean);
  if (file.includes("\0") || parameters.some((text) => FOREIGN.test(text))) return undefined;
  const defines = parameters.filter((text) => !IGNORED.test(text));
  return { file, defines: defines.map((text) => unescape(text)) };
}
