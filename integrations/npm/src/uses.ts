/** Keeps the answer for a shader file in step with the code that uses the file. */

import { ask, askAfresh, type Resolve } from "./ask.js";
import type { Answer, Request, UsesDigest } from "./protocol.js";
import { currentGeneration } from "./strings/code-files.js";

/** What the code said about a shader file when that was built. */
export interface KnownUses {
  /** The request for the shader file. */
  request: Request;
  digest: UsesDigest;
  /** The answer about the code. */
  code: Answer;
}

/** For each generation of the code, the answers about it. The shaders of a project share one. */
const answers = new WeakMap<object, Map<string, Promise<Answer>>>();

/** The answer for a shader. For a shader file, also the uses on which the answer rests. */
export async function askWithUses(
  request: Request,
  resolve?: Resolve,
): Promise<{ answer: Answer; uses?: KnownUses }> {
  let answer = await ask(request, resolve);
  let uses = answer.uses && (await withCode(request, answer.uses));
  if (uses && !isCurrent(uses)) {
    answer = await askAfresh(request, resolve);
    uses = answer.uses && (await withCode(request, answer.uses));
  }
  return { answer, uses };
}

/** A shader file's digest, with the answer about the code as it is now. */
export async function withCode(request: Request, digest: UsesDigest): Promise<KnownUses> {
  const [{ project }, { packageFolders }] = [digest, request];
  const folder = { project, packageFolders, file: digest.folder };
  const [generation, key] = [currentGeneration(), JSON.stringify(folder)];
  const asked = answers.get(generation) ?? new Map<string, Promise<Answer>>();
  answers.set(generation, asked);
  const unused = { isGlsl: true, defines: [], wantsMap: false, wantsTypes: false };
  if (!asked.has(key)) asked.set(key, ask({ handler: "uses.describe", ...folder, ...unused }));
  return { request, digest, code: await asked.get(key)! };
}

/** Whether the code still says the same about the file. */
export function isCurrent({ request, digest, code }: KnownUses): boolean {
  return (code.digests?.[request.file] ?? [""]).includes(digest.digest);
}
