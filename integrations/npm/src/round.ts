/** One build or hot update, during which the code is assumed not to change. */

import type { Problem } from "./protocol.js";
import { forgetCodeFiles } from "./strings/code-files.js";

export class Round {
  readonly #reported = new Set<string>();

  /** Files may have changed, and each problem is to be reported again. */
  start(): void {
    forgetCodeFiles();
    this.#reported.clear();
  }

  /** The problems that this round has not shown. Each module of a program meets the same ones. */
  unreported(problems: Problem[]): Problem[] {
    return problems.filter(({ file, line, column, message }) => {
      const key = JSON.stringify([file, line, column, message]);
      return !this.#reported.has(key) && this.#reported.add(key);
    });
  }
}
