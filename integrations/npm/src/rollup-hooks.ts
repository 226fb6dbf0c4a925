/** What the plugins for Rollup and for Vite share. */

import type { Resolve } from "./ask.js";
import { GlslpackError, toModule } from "./module.js";
import type { Built } from "./project.js";

/** What Rollup and Vite give a hook. */
export interface Context {
  error(error: Error): never;
  warn(message: string): void;
  addWatchFile(file: string): void;
  resolve(target: string, importer: string): Promise<{ id: string } | null>;
}

export function resolverOf(context: Context): Resolve {
  return async (target, importer) => (await context.resolve(target, importer))?.id;
}

export function watch(context: Context, { files, absent, errors }: Built): void {
  for (const file of errors.length > 0 ? [...files, ...absent] : files) context.addWatchFile(file);
}

/** Returns the module, or fails the hook. `firstColumn` is the number of a line's first column. */
export function report(context: Context, built: Built, firstColumn = 0) {
  for (const warning of built.warnings) context.warn(warning.text);
  if (built.errors.length > 0) context.error(new GlslpackError(built.errors, firstColumn));
  return toModule(built);
}
