/** Speeds up a save that changes many shaders: the page gets them first, and validation follows. */

import type { Built, Project } from "../project.js";

/** A page that has asked for nothing in this time is taken to have its modules. */
const QUIET_MILLISECONDS = 100;

interface Outdated {
  id: string;
  run: () => Promise<Built>;
  /** Its build from before the save. */
  built?: Built;
}

/** Makes drafts, which are bundles that are not validated, and says when to validate them. */
export class Drafts {
  readonly #project: Project;
  /** The drafts of the latest save that no page has taken. */
  readonly #offered = new Map<string, Promise<Built | undefined>>();
  /** For each draft that a page has, the function that validates it. */
  readonly #unvalidated = new Map<string, () => Promise<void>>();
  #timer?: NodeJS.Timeout;

  constructor(project: Project) {
    this.#project = project;
  }

  /**
   * Begins the drafts of the modules that a save outdates, while the page is being told of it.
   *
   * The first module is validated. That shows most mistakes in a shared chunk, and then there are
   * no drafts, so the page keeps the shaders that work. A module that had errors gets no draft.
   */
  prepare(modules: Outdated[]): void {
    this.#offered.clear();
    for (const { id } of modules) this.#unvalidated.delete(id);
    const [first, ...others] = modules.filter(({ built }) => built?.errors.length === 0);
    if (others.length === 0 || !this.#project.hasDrafts) return;
    const validated = first.run();
    for (const { id, built } of others) {
      const draft = validated.then(({ errors }) =>
        errors.length === 0 ? this.#project.draft(built!) : undefined,
      );
      // If the engine dies, the module's next build says so.
      this.#offered.set(id, draft.catch(() => undefined));
    }
  }

  /** A module's draft, if it has one. `validate` gets it once the page has gone quiet. */
  async take(id: string, validate: (draft: Built) => Promise<void>): Promise<Built | undefined> {
    const offer = this.#offered.get(id);
    this.#offered.delete(id);
    const draft = await offer;
    if (draft) {
      this.#unvalidated.set(id, () => validate(draft));
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#validateAll(), QUIET_MILLISECONDS).unref();
    }
    return draft;
  }

  close(): void {
    this.#unvalidated.clear();
  }

  /** Validates one draft at a time, so that the builds for the next save can come between. */
  async #validateAll(): Promise<void> {
    for (const [id, validate] of this.#unvalidated) {
      this.#unvalidated.delete(id);
      await validate();
    }
  }
}
