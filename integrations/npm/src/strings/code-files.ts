/**
 * Notices changes to the project's code. Any file may begin to use a shader or to edit a string, so
 * what the engine says depends on files that it has not read.
 */

import fs from "node:fs";
import path from "node:path";

import { readOrEmpty } from "../files.js";
import type { Answer } from "../protocol.js";
import { CODE_ID, isForeignFolder } from "./recognition.js";

/** A file system's clock may lag behind the process's by this much. */
const LAG_MILLISECONDS = 50;

/** For each folder that the engine has searched, when each code file below it last changed. */
const listings = new Map<string, Map<string, number> | undefined>();

let generation = { since: Date.now() };

/** A token for the current state of the code. `forgetCodeFiles` replaces it. */
export function currentGeneration(): { since: number } {
  return generation;
}

/** Says that files may have changed, as when a build starts. */
export function forgetCodeFiles(): void {
  generation = { since: Date.now() };
  for (const folder of listings.keys()) listings.set(folder, undefined);
}

/** Notes the folders that the engine has searched, whose changes it must be told of. */
export function noteSearched(folders: string[]): void {
  for (const folder of folders) if (!listings.has(folder)) listings.set(folder, undefined);
}

/** The code files in those folders that have changed since the process began, with the times. */
export function touchedFiles(): [string, number][] {
  return changedSince(performance.timeOrigin, [...listings.keys()]);
}

/** Whether a file that an answer did not read has changed since then, in a way that may matter. */
export function hasNewReader(answer: Answer, time: number): boolean {
  const unread = changedSince(time, answer.searched).filter(([file]) => !(file in answer.stamps));
  return unread.some(([file]) => mayAffect(file, answer));
}

/** Whether a file is one of an answer's inputs, or is code that could become one. */
export function mayAffect(file: string, { stamps, mentions }: Answer): boolean {
  if (file in stamps) return true;
  if (mentions === undefined || !CODE_ID.test(file)) return false;
  return new RegExp(mentions).test(readOrEmpty(file));
}

function changedSince(time: number, folders: string[]): [string, number][] {
  return folders.flatMap((folder) => {
    const listing = listings.get(folder) ?? list(folder, new Map());
    listings.set(folder, listing);
    return [...listing].filter(([, changed]) => changed > time - LAG_MILLISECONDS);
  });
}

function list(folder: string, times: Map<string, number>): Map<string, number> {
  try {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.startsWith(".")) continue;
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!isForeignFolder(entry.name)) list(file, times);
      } else if (CODE_ID.test(entry.name)) {
        times.set(file, fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0);
      }
    }
  } catch {
    // The engine cannot list this folder either.
  }
  return times;
}
