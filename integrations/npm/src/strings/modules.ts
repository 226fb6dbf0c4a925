/** Checks and transforms the modules that keep GLSL in strings, for every bundler. */

import fs from "node:fs";

import { ask } from "../ask.js";
import type { BuildOptions, Project, Verdict } from "../project.js";
import type { Answer, Problem } from "../protocol.js";
import { applyEdits, type Edited } from "./edits.js";
import { GLSL_HINT, isBuilt, MAX_CODE_BYTES } from "./recognition.js";

export interface TransformOptions extends BuildOptions {
  /** False if the bundler cannot take a new text for the module. */
  canEdit?: boolean;
  /** Whether the bundler keeps a transform's map if that has several sources. */
  mapsChunks?: boolean;
}

/** The result of transforming a module. */
export interface Transformed extends Verdict {
  /** Nothing if the module keeps its text. */
  edited?: Edited;
  answer?: Answer;
}

export class StringModules {
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Whether the engine is to be asked about a module. This is all that most modules cost. */
  takes(file: string, code: string): boolean {
    if (!(GLSL_HINT.test(code) && this.#project.takesStrings(file))) return false;
    // With `inline`, the engine says that a file is too large.
    const isRead = code.length <= MAX_CODE_BYTES || this.#project.mayInline(file);
    return isRead && !isBuilt(file, code) && fs.existsSync(file);
  }

  /** Without `inline`, it changes nothing, gives no errors and never rejects. */
  async transform(file: string, code: string, how: TransformOptions): Promise<Transformed> {
    const [project, { canEdit = true, mapsChunks = false }] = [this.#project, how];
    const mayFail = project.mayInline(file);
    try {
      file = fs.realpathSync(file);
      const request = project.request(file, [], { ...how, text: code });
      const answer = await ask({ ...request, handler: "strings.transform", canEdit }, how.resolve);
      const errors = answer.problems.filter(({ severity }) => mayFail && severity === "error");
      const { edits } = answer;
      return {
        answer,
        edited: edits.length > 0 ? applyEdits(file, code, edits, mapsChunks) : undefined,
        errors,
        warnings: answer.problems.filter((problem) => !errors.includes(problem)),
        ...project.watched(file, answer, errors),
      };
    } catch (error) {
      if (mayFail) throw error;
      return { errors: [], warnings: [notChecked(file, error as Error)], files: [], absent: [] };
    }
  }
}

function notChecked(file: string, cause: Error): Problem {
  const message = `its strings were not checked: ${cause.message}`;
  const place = { file, line: null, column: null, length: 0, lineText: "" };
  const text = `${file}: warning: ${message}`;
  return { severity: "warning", code: "not-validated", message, ...place, remarks: [], text };
}
