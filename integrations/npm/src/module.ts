/** A built shader as a bundler takes it: an ES module, or an error. */

import { decode, encode } from "@jridgewell/sourcemap-codec";

import type { Built } from "./project.js";
import type { Problem, SourceMap } from "./protocol.js";

const NO_MAP = { version: 3, sources: [], sourcesContent: [], names: [], mappings: "" };
/** No minifier folds this call, as it would a sum of strings. */
const JOIN = '/* @__PURE__ */ ((...parts) => parts.join(""))';

/**
 * The module, and its map, which is empty unless the bundle has one.
 *
 * Most bundlers map only the start of a literal, so each run of one file's text gets its own.
 */
export function toModule({ text, map, names }: Built): { code: string; map: SourceMap } {
  const exported = names ? `export const names = ${JSON.stringify(names)};\n` : "";
  if (!map || map.sources.length === 1) {
    const code = `export default \`\\\n${escape(text)}\`;\n${exported}`;
    return { code, map: map ? { ...map, mappings: `AAAA,eAAA;${map.mappings}` } : NO_MAP };
  }
  const segments = decode(map.mappings);
  let current: number | undefined = 0;
  const lines = text.split("\n").map((line, index) => {
    let [code, from] = ["", 0];
    for (const segment of segments[index] ?? []) {
      code += escape(line.slice(from, segment[0]));
      from = segment[0];
      const isNewFile = segment[1] !== current;
      if (isNewFile) code += "`,";
      segment[0] = code.length;
      if (isNewFile) code += "`";
      current = segment[1];
    }
    return code + escape(line.slice(from));
  });
  return {
    code: `export default ${JOIN}(\`\\\n${lines.join("\n")}\`);\n${exported}`,
    map: { ...map, mappings: encode([[[0, 0, 0, 0]], ...segments]) },
  };
}

/** Text for a template literal. */
export function escape(text: string): string {
  return text.replace(/[\\`$]/g, "\\$&").replaceAll("\r", "\\r");
}

/** The text of a problem's line before its column, and the text that the problem is about. */
export function splitLine({ lineText, column, length }: Problem): [string, string] {
  const start = (column ?? 1) - 1;
  const characters = [...lineText.padEnd(start)];
  return [characters.slice(0, start).join(""), characters.slice(start, start + length).join("")];
}

/** A shader's errors, with the place of the first in the fields that Rollup and Vite read. */
export class GlslpackError extends Error {
  override name = "GlslpackError";
  readonly diagnostics: Problem[];
  /** The message has the excerpts. Vite would add its own to an error that has no frame. */
  readonly frame = " ";
  readonly id?: string;
  /** As in Rollup, the column counts UTF-16 code units, by default from 0. */
  readonly loc?: { file: string; line: number; column: number };

  constructor(errors: Problem[], firstColumn = 0) {
    super(errors.map(({ text }) => text).join("\n\n"));
    const { file, line } = errors[0];
    this.diagnostics = errors;
    // The fault is in the shader, so glslpack's own call stack would only be noise.
    this.stack = "";
    if (file && line) {
      this.id = file;
      this.loc = { file, line, column: firstColumn + splitLine(errors[0])[0].length };
    }
  }
}
