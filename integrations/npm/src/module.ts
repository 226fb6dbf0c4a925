/** A built shader as a bundler takes it: an ES module, or an error. */

import type { Built } from "./project.js";
import type { Problem, SourceMap } from "./protocol.js";

/** The module keeps the bundle's lines, one line down, so that the bundle's map fits it. */
export function toModule({ text, map }: Built): { code: string; map: SourceMap } {
  const literal = text.replace(/[\\`]|\$(?=\{)/g, "\\$&").replaceAll("\r", "\\r");
  // Bundlers keep only the place at which a literal starts.
  const mappings = map ? `AAAA,eAAA;${map.mappings}` : "";
  return {
    code: `export default \`\\\n${literal}\`;\n`,
    map: { version: 3, sources: [], sourcesContent: [], names: [], ...map, mappings },
  };
}

/** A shader's errors, with the place of the first in the fields that Rollup and Vite read. */
export class GlslpackError extends Error {
  override name = "GlslpackError";
  readonly diagnostics: Problem[];
  readonly id?: string;
  readonly loc?: { file: string; line: number; column: number };

  constructor(errors: Problem[]) {
    super(errors.map((each) => each.text).join("\n\n"));
    const { file, line, column } = errors[0];
    this.diagnostics = errors;
    // The fault is in the shader, so glslpack's own call stack would only be noise.
    this.stack = "";
    if (file && line) {
      this.id = file;
      this.loc = { file, line, column: column ?? 1 };
    }
  }
}
