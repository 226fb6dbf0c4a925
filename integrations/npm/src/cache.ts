/** A disk cache of the engine's answers. A record is valid until one of its inputs changes. */

import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";

import { stamp } from "./files.js";
import type { Answer, Request } from "./protocol.js";
import { BUILD_ID, CACHE_FOLDER, digest, store } from "./storage.js";
import { hasNewReader } from "./strings/code-files.js";

export interface CacheRecord {
  answer: Answer;
  /** The engine had been told of every change to the code before this time. */
  time: number;
  /** The shader's neighbours: a new one may be a stage of its program, or tell its host. */
  neighbours: string[];
  /** The aliases that the bundler's resolver gave, by the include that needed them. */
  resolved: [target: string, importer: string, file: string][];
}

/** The files beside a shader that may be shaders. */
export function neighboursOf({ handler, file }: Request): string[] {
  if (handler === "uses.describe") return [];
  const isOther = /^\.|~$|\.([cm]?[jt]sx?|css|html|json|md|vue|svelte)$/;
  return fs.readdirSync(path.dirname(file)).filter((name) => !isOther.test(name));
}

/** The record for this request, if no file that it was made from has changed. */
export function readCache(request: Request): CacheRecord | undefined {
  try {
    const { build, text, record } = JSON.parse(fs.readFileSync(fileFor(request), "utf8"));
    const stamps = Object.entries((record as CacheRecord).answer.stamps);
    const isCurrent =
      build === BUILD_ID &&
      text === digest([request.text]) &&
      stamps.every(([file, seen]) => isDeepStrictEqual(stamp(file), seen)) &&
      isDeepStrictEqual(record.neighbours, neighboursOf(request)) &&
      !hasNewReader(record.answer, record.time);
    return isCurrent ? record : undefined;
  } catch {
    return undefined; // There is none, or it is damaged.
  }
}

export function writeCache(request: Request, record: CacheRecord): void {
  const text = digest([request.text]);
  store(fileFor(request), JSON.stringify({ build: BUILD_ID, text, record }));
}

/** The name leaves out the text, so that a save replaces the record. */
function fileFor(request: Request): string {
  return path.join(CACHE_FOLDER, `${digest({ ...request, text: undefined })}.json`);
}
