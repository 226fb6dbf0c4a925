/** The JavaScript API: `bundle`, which needs no bundler. */

import path from "node:path";

import { GlslpackError } from "./module.js";
import type { Options } from "./options.js";
import { Project } from "./project.js";
import type { Problem, SourceMap } from "./protocol.js";
import { forgetCodeFiles } from "./strings/code-files.js";

export { GlslpackError, type Options, type Problem };

export interface Bundled {
  text: string;
  /** Only with `source_map: true`. */
  map?: SourceMap;
  /** Only with `mangle`: the name in `text` for each name of the source's interface. */
  names?: Record<string, string>;
  warnings: Problem[];
  /** The files that were read: the shader, its chunks and the config. */
  files: string[];
}

/**
 * Takes a shader's file, a string such as `sketch.js#fragSrc`, or a code file with one shader.
 *
 * Rejects with a `GlslpackError`, whose `diagnostics` say what is wrong and where.
 */
export async function bundle(file: string, options: Options = {}): Promise<Bundled> {
  // As on the command line, an override that this one shader does not know is an error.
  const entries = Object.entries(options.overrides ?? {});
  const plain = entries.filter(([, value]) => typeof value !== "object");
  const overrides = Object.fromEntries(entries.filter((entry) => !plain.includes(entry)));
  const defines = plain.map(([name, value]) => `${name}=${String(value)}`);
  forgetCodeFiles();
  const project = new Project({ ...options, overrides }, process.cwd());
  const built = await project.build({ file: path.resolve(file), defines });
  if (built.errors.length > 0) throw new GlslpackError(built.errors);
  const { text, map, names, warnings, files } = built;
  return { text, map, names, warnings, files };
}
