/** What the plugins for Rollup and for Vite share. */

import path from "node:path";

import type { Resolve } from "./ask.js";
import { INSTALLED_ID } from "./files.js";
import { splitId } from "./ids.js";
import { GlslpackError, toModule } from "./module.js";
import type { Built, Verdict } from "./project.js";
import type { Round } from "./round.js";
import type { StringModules } from "./strings/modules.js";
import { CODE_ID, GLSL_HINT } from "./strings/recognition.js";

const HARMLESS_PARAMETER = /^(|[tv]=.*|import|used|worker_file|type=(module|classic))$/;

/** What Rollup and Vite give a hook. */
export interface Context {
  meta?: { rolldownVersion?: string };
  error(error: Error): never;
  warn(message: string): void;
  addWatchFile(file: string): void;
  resolve(target: string, importer: string): Promise<{ id: string } | null>;
}

export function resolverOf(context: Context): Resolve {
  return async (target, importer) => (await context.resolve(target, importer))?.id;
}

export function watch(context: Context, { files, absent, errors }: Verdict): void {
  for (const file of errors.length > 0 ? [...files, ...absent] : files) context.addWatchFile(file);
}

/** Returns the module, or fails the hook. `firstColumn` is the number of a line's first column. */
export function report(context: Context, round: Round, built: Built, firstColumn = 0) {
  for (const warning of round.unreported(built.warnings)) context.warn(warning.text);
  if (built.errors.length > 0) context.error(new GlslpackError(built.errors, firstColumn));
  return toModule(built);
}

/** The modules whose strings may hold GLSL. A bundler that knows filters tests them itself. */
export const STRINGS_FILTER = { id: { include: CODE_ID, exclude: INSTALLED_ID }, code: GLSL_HINT };

/** A module's file, unless its query makes the module a part of that file, or a wrapper. */
export function wholeFileOf(id: string): string | undefined {
  const { file, query } = splitId(id);
  const isWhole = query.split("&").every((parameter) => HARMLESS_PARAMETER.test(parameter));
  return isWhole && !file.includes("\0") ? file : undefined;
}

/** The `transform` hook of a build, for the strings of a module. */
export async function transformStrings(
  context: Context,
  round: Round,
  strings: StringModules,
  [code, id]: [string, string],
  sourceMap: boolean,
) {
  const file = wholeFileOf(id);
  if (!file || !strings.takes(file, code)) return null;
  const done = await strings.transform(file, code, { sourceMap, resolve: resolverOf(context) });
  watch(context, done);
  for (const warning of round.unreported(done.warnings)) context.warn(warning.text);
  if (done.errors.length > 0) {
    const error = new GlslpackError(done.errors);
    // Rolldown would print another file's line and column after this module's name.
    const isMisplaced = context.meta?.rolldownVersion && error.id !== path.normalize(file);
    context.error(isMisplaced ? Object.assign(error, { loc: undefined }) : error);
  }
  return { ...done.edited, meta: { glslpack: true } };
}

/** Whether to transform a cached module again: any file may have begun to edit its strings. */
export function hasStrings({ meta }: { meta: Record<string, unknown> }): true | null {
  return meta.glslpack ? true : null;
}
