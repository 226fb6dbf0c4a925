/** Gets the answer for one shader or module: from the cache, or else from the engine. */

import fs from "node:fs";
import path from "node:path";

import { type CacheRecord, neighboursOf, readCache, writeCache } from "./cache.js";
import { call } from "./engine/engine.js";
import { toHost, toPython } from "./engine/paths.js";
import type { Answer, Problem, Request, SourceMap } from "./protocol.js";
import { currentGeneration, noteSearched, touchedFiles } from "./strings/code-files.js";

/** The bundler's own resolver. It returns nothing, or rejects, for a path that leads nowhere. */
export type Resolve = (target: string, importer: string) => Promise<string | undefined>;

export async function ask(request: Request, resolve?: Resolve): Promise<Answer> {
  const cached = readCache(request);
  const isCurrent = cached && (await resolvesAsBefore(cached, resolve));
  return isCurrent ? cached.answer : askAfresh(request, resolve);
}

/** Gets an answer from the engine, whatever the cache has. */
export async function askAfresh(request: Request, resolve?: Resolve): Promise<Answer> {
  const [neighbours, time] = [neighboursOf(request), currentGeneration().since];
  const resolved: CacheRecord["resolved"] = [];
  const project = { ...request.project, aliases: { ...request.project.aliases } };
  // Some aliases cannot be read from a bundler's config: patterns, tsconfig's paths and plugins.
  let answer: Answer;
  let count: number;
  do {
    count = resolved.length;
    answer = await askEngine({ ...request, project });
    for (const [target, importer] of answer.missing) {
      const file = await find(target, importer, resolve);
      if (!file || resolved.some(([earlier]) => earlier === target)) continue;
      resolved.push([target, importer, file]);
      Object.assign(project.aliases, aliasFor(target, file));
    }
  } while (resolved.length > count);
  if (answer.isCacheable) writeCache(request, { answer, time, neighbours, resolved });
  return answer;
}

async function resolvesAsBefore({ resolved }: CacheRecord, resolve?: Resolve): Promise<boolean> {
  const files = await Promise.all(resolved.map(([target, from]) => find(target, from, resolve)));
  return resolved.every(([, , file], index) => file === files[index]);
}

/** The file to which the bundler resolves an include, if that may begin with an alias. */
async function find(target: string, from: string, resolve?: Resolve): Promise<string | undefined> {
  if (!/^[^./][^/]*\//.test(target)) return undefined; // It has no prefix to stand for a folder.
  for (const candidate of [target, `${target}.glsl`]) {
    const file = await resolve?.(candidate, from).catch(() => undefined);
    // The resolver may add a script's suffix.
    const isChunk = file && path.basename(file) === path.posix.basename(candidate);
    if (isChunk && fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
  }
  return undefined;
}

/** An alias for the shortest prefix that resolves the target, so other includes can share it. */
function aliasFor(target: string, file: string): Record<string, string> {
  const parts = target.split("/");
  do {
    parts.pop();
    file = path.dirname(file);
  } while (parts.length > 1 && parts.at(-1) === path.basename(file));
  return { [parts.join("/")]: file };
}

/** Asks the engine, and turns paths into Python's spelling and back. */
export async function askEngine(request: Request): Promise<Answer> {
  const named: string[] = [];
  const spell = <T>(paths: T) => mapStrings(paths, (file) => (named.push(file), toPython(file)));
  const { table, ...places } = request.project;
  const spelt = {
    ...request,
    ...spell({ file: request.file, packageFolders: request.packageFolders }),
    project: {
      ...spell(places),
      table: { ...table, include: spell(table.include), aliases: spell(table.aliases) },
    },
    touched: Object.fromEntries(touchedFiles().map(([file, time]) => [toPython(file), time])),
  };
  const answer = await call<Answer>(request.handler, spelt, named);
  const [searched, { uses }] = [answer.searched.map(toHost), answer];
  noteSearched(searched);
  const placed = (given: Problem) => ({ ...given, file: given.file && toHost(given.file) });
  return {
    ...answer,
    searched,
    map: withHostPaths(answer.map),
    edits: answer.edits.map((edit) => ({ ...edit, map: withHostPaths(edit.map) })),
    problems: answer.problems.map(placed),
    links: answer.links.map(({ partners, problems }) => ({
      partners: partners.map(toHost),
      problems: problems.map(placed),
    })),
    uses: uses && { ...uses, folder: toHost(uses.folder), project: request.project },
    digests: answer.digests && byHostPath(answer.digests),
    missing: answer.missing.map(([target, importer]) => [target, toHost(importer)]),
    own: answer.own.map(toHost),
    mangled: answer.mangled?.map(toHost),
    stamps: byHostPath(answer.stamps),
  };
}

function byHostPath<T>(table: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(table).map(([file, value]) => [toHost(file), value]));
}

function withHostPaths(map?: SourceMap | null): SourceMap | null {
  return map ? { ...map, sources: map.sources.map(toHost) } : null;
}

/** A copy of JSON data, in which each string but the keys is changed. */
function mapStrings<T>(data: T, change: (text: string) => string): T {
  const revive = (_: string, value: unknown) => (typeof value === "string" ? change(value) : value);
  return data === undefined ? data : JSON.parse(JSON.stringify(data), revive);
}
