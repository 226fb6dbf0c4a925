/** Imported shaders in Vite's dev server. */

import path from "node:path";
import type { HmrContext, ModuleNode, ViteDevServer } from "vite";

import type { Built, Project } from "../project.js";
import type { Problem } from "../protocol.js";
import type { Round } from "../round.js";
import { mayAffect } from "../strings/code-files.js";
import { CODE_ID } from "../strings/recognition.js";
import { isCurrent, withCode } from "../uses.js";
import { Drafts } from "./drafts.js";
import { HotUpdates } from "./hot-updates.js";

interface Served {
  id: string;
  run: () => Promise<Built>;
  /** Only a page may get a draft, since only a page can be told of an error afterwards. */
  isForPage: boolean;
  /** The latest build that has begun. A draft does not count: its validation rereads the code. */
  pending?: Promise<Built>;
  /** The result of the latest build that has ended, or else the draft. */
  built?: Built;
}

/** Builds shaders, and knows which of them a change to a chunk or to the code outdates. */
export class ServedShaders {
  readonly #server: ViteDevServer;
  readonly #project: Project;
  readonly #round: Round;
  readonly #hotUpdates: HotUpdates;
  readonly #modules = new Map<string, Served>();
  readonly #drafts: Drafts;

  constructor(server: ViteDevServer, project: Project, round: Round) {
    [this.#server, this.#project, this.#round] = [server, project, round];
    this.#hotUpdates = new HotUpdates(server, (file) => this.#usersOf(file).length > 0);
    this.#drafts = new Drafts(project);
  }

  /** Builds a module by calling `run`, which is called again whenever its uses change. */
  async build(id: string, run: Served["run"], isForPage: boolean): Promise<Built> {
    const module: Served = { id, run, isForPage };
    this.#modules.set(id, module);
    const validate = (draft: Built) => this.#validate(module, draft);
    if (isForPage) module.built = await this.#drafts.take(id, validate);
    return module.built ?? this.#build(module);
  }

  close(): void {
    this.#drafts.close();
  }

  /** The modules to update: those built from the changed file, and those whose uses it changes. */
  async modulesFor(update: HmrContext): Promise<ModuleNode[] | undefined> {
    const ids = new Set(this.#hotUpdates.affectedBy(update.file));
    const outdated = [...this.#modules.values()].filter(({ id }) => ids.has(id));
    this.#drafts.prepare(outdated.filter(({ isForPage }) => isForPage));
    const users = this.#usersOf(path.normalize(update.file));
    const checks = users.map(async (module) => {
      // If the engine dies, the module's next build says so.
      if (ids.has(module.id) || (await this.#hasChanged(module).catch(() => true))) {
        ids.add(module.id);
      }
    });
    await Promise.all(checks);
    return this.#hotUpdates.modulesFor(update, [...ids]);
  }

  /** The modules whose uses a file may change. Any code may change one that is being built. */
  #usersOf(file: string): Served[] {
    const modules = [...this.#modules.values()];
    const answers = new Set(modules.flatMap(({ built }) => built?.uses?.code ?? []));
    const outdated = new Set([...answers].filter((code) => mayAffect(file, code)));
    return modules.filter(({ built }) =>
      built ? built.uses && outdated.has(built.uses.code) : CODE_ID.test(file),
    );
  }

  async #build(module: Served): Promise<Built> {
    this.#hotUpdates.record(module.id);
    const built = (module.built = await (module.pending = module.run()));
    // Most edits to the code change nothing about the shader, so `#hasChanged` decides.
    const files = built.files.filter((file) => !CODE_ID.test(file));
    this.#hotUpdates.record(module.id, { ...built, files });
    return built;
  }

  /** Whether a module now gets another text, or other errors. Its warnings are shown either way. */
  async #hasChanged(module: Served): Promise<boolean> {
    const before = await module.pending;
    if (!before?.uses) return false;
    before.uses = await withCode(before.uses.request, before.uses.digest);
    this.#warn(this.#project.codeWarnings(before.uses));
    if (isCurrent(before.uses)) return false;
    return this.#rebuildDiffers(module, before);
  }

  /** Takes back a draft that has errors. The page then asks again, and Vite shows them. */
  async #validate(module: Served, draft: Built): Promise<void> {
    // If the engine dies, the module's next build says so.
    if (await this.#rebuildDiffers(module, draft).catch(() => true)) {
      await this.#hotUpdates.reload(module.id);
    }
  }

  async #rebuildDiffers(module: Served, before: Built): Promise<boolean> {
    const after = await this.#build(module);
    this.#warn(after.warnings);
    const outcome = ({ text, errors }: Built) => JSON.stringify([text, errors]);
    return outcome(after) !== outcome(before);
  }

  #warn(warnings: Problem[]): void {
    for (const { text } of this.#round.unreported(warnings)) this.#server.config.logger.warn(text);
  }
}
