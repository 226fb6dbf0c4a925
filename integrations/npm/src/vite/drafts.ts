/** Lets a page have the shaders that one save outdates before all of them are validated. */

import type { Built } from "../project.js";

/** A page that has asked for nothing in this time is taken to have its modules. */
const QUIET_MILLISECONDS = 100;

/**
 * Decides which builds may give drafts, and when those are validated.
 *
 * A save's first shader is validated at once. It shows most mistakes in a shared chunk, and then
 * the others are too, so that the page keeps the shaders that work.
 */
export class Drafts {
  /** The modules that the latest save has outdated, and that the page has not fetched since. */
  #allowed = new Set<string>();
  #first?: Promise<Built>;
  /** For each draft that a page has, the function that validates it. */
  readonly #unvalidated = new Map<string, () => Promise<void>>();
  #timer?: NodeJS.Timeout;

  /** Takes the modules that a save outdates, and that had no errors before it. */
  allow(ids: string[]): void {
    [this.#allowed, this.#first] = [new Set(ids), undefined];
    for (const id of ids) this.#unvalidated.delete(id);
  }

  /** Builds a module. If that gives a draft, `validate` gets it once the page has gone quiet. */
  async build(
    id: string,
    build: (mayDraft: boolean) => Promise<Built>,
    validate: (draft: Built) => Promise<void>,
  ): Promise<Built> {
    if (!this.#allowed.delete(id)) return build(false);
    if (!this.#first) return (this.#first = build(false));
    const built = await build((await this.#first).errors.length === 0);
    if (built.isDraft) {
      this.#unvalidated.set(id, () => validate(built));
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#validateAll(), QUIET_MILLISECONDS).unref();
    }
    return built;
  }

  close(): void {
    this.#unvalidated.clear();
  }

  /** They go one by one, so that the builds for the next save can come between. */
  async #validateAll(): Promise<void> {
    for (const [id, validate] of this.#unvalidated) {
      this.#unvalidated.delete(id);
      await validate();
    }
  }
}
