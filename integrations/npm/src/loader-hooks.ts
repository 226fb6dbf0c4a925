/** What the two loaders for webpack, Rspack and Turbopack share. */

import path from "node:path";
import type { LoaderContext } from "webpack";

import { readAliases } from "./aliases.js";
import type { Resolve } from "./ask.js";
import { GlslpackError } from "./module.js";
import type { Options } from "./options.js";
import { Project, type Verdict } from "./project.js";
import { Round } from "./round.js";

type Context = LoaderContext<Options>;

const projects = new Map<string, Project>();
const rounds = new WeakMap<object, Round>();

export function projectOf(context: Context): Project {
  const { rootContext: root, _compiler: compiler } = context;
  const [options, aliases] = [context.getOptions(), compiler?.options?.resolve?.alias];
  const key = JSON.stringify([options, root, aliases], (_, value) =>
    typeof value === "function" || value instanceof RegExp ? String(value) : value,
  );
  if (!projects.has(key)) projects.set(key, new Project(options, root, readAliases(aliases, root)));
  return projects.get(key)!;
}

/** The round of a loader's compilation. The first call starts it. */
export function roundOf(context: Context): Round {
  const compilation = context._compilation ?? {};
  if (!rounds.has(compilation)) {
    const round = new Round();
    round.start();
    rounds.set(compilation, round);
  }
  return rounds.get(compilation)!;
}

export function resolverOf(context: Context): Resolve {
  const resolve = context.getResolve({});
  return async (target, from) => (await resolve(path.dirname(from), target)) || undefined;
}

/** Tells the bundler what to watch, and the warnings. Throws if there are errors. */
export function report(context: Context, round: Round, verdict: Verdict): void {
  const { files, absent, errors } = verdict;
  const warnings = round.unreported(verdict.warnings);
  for (const file of files) context.addDependency(file);
  for (const file of absent) context.addMissingDependency(file);
  for (const warning of warnings) context.emitWarning(new GlslpackError([warning]));
  if (errors.length > 0) throw new GlslpackError(errors);
}
