/** Reads a bundler's module id, such as `/src/clouds.frag?FBM_OCTAVES=3`. */

import { unescape } from "node:querystring";

/** The ids that are taken by default. */
export const SHADER_ID = /^[^?]*\.(glsl|vert|frag|vs|fs|vsh|fsh)(\?|$)/;

/** With one of these, the import is the bundler's own business. */
const FOREIGN = new Set(["raw", "url", "inline", "no-inline"]);
/** Vite adds the first four. A last `&glsl` lets TypeScript match the import. */
const IGNORED = new Set(["import", "t", "used", "v", "glsl"]);

export interface ShaderId {
  file: string;
  /** Each as `NAME` or `NAME=VALUE`. */
  defines: string[];
}

/** Returns nothing for an id that can never be glslpack's. */
export function parseId(id: string): ShaderId | undefined {
  const [, file, query = ""] = /^((?:\\\\\?\\)?[^?]*)(?:\?(.*))?$/s.exec(id)!;
  // URLSearchParams would take the plus in `1e+3` for a space.
  const parameters = query.split("&").filter(Boolean);
  if (file.includes("\0") || /\.(wgsl|slang)$/.test(file)) return undefined;
  if (parameters.some((each) => FOREIGN.has(nameOf(each)))) return undefined;
  return { file, defines: parameters.filter((each) => !IGNORED.has(nameOf(each))).map(decode) };
}

function nameOf(parameter: string): string {
  return parameter.split("=")[0];
}

function decode(parameter: string): string {
  return unescape(parameter);
}
