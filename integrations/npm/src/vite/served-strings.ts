/** Strings in Vite's dev server. */

import path from "node:path";
import type { HmrContext, ModuleNode, ViteDevServer } from "vite";

import type { Resolve } from "../ask.js";
import { GlslpackError } from "../module.js";
import type { Project } from "../project.js";
import type { Round } from "../round.js";
import { mayAffect } from "../strings/code-files.js";
import type { Edited } from "../strings/edits.js";
import type { StringModules, Transformed } from "../strings/modules.js";
import { HotUpdates } from "./hot-updates.js";

interface Served {
  id: string;
  file: string;
  code: string;
  isPage?: boolean;
  /** The latest result. */
  done?: Transformed;
}

/** Transforms modules, and knows which of them a change to another file outdates. */
export class ServedStrings {
  readonly #server: ViteDevServer;
  readonly #project: Project;
  readonly #round: Round;
  readonly #strings: StringModules;
  readonly #hotUpdates: HotUpdates;
  readonly #modules = new Map<string, Served>();
  /** The checks that no page waits for. They go one by one, so that imports can come between. */
  #checks = Promise.resolve();
  #isClosed = false;

  constructor(server: ViteDevServer, project: Project, round: Round, strings: StringModules) {
    [this.#server, this.#project, this.#round, this.#strings] = [server, project, round, strings];
    this.#hotUpdates = new HotUpdates(server, (file) =>
      [...this.#modules.values()].some((module) => isAffected(module, file)),
    );
  }

  close(): void {
    this.#isClosed = true;
  }

  /** Rejects with a module's errors, for the overlay. Without `inline`, it returns at once. */
  async transform(module: Served): Promise<Edited | undefined> {
    if (!this.#strings.takes(module.file, module.code)) return undefined;
    this.#modules.set(module.id, module);
    if (!this.#project.mayInline(module.file)) return void this.#checkLater(module);
    const { errors, edited } = await this.#run(module);
    // The overlay's place is a link for the editor, which counts columns from 1.
    if (errors.length > 0) throw new GlslpackError(errors, 1);
    return edited;
  }

  /** The modules to update: those of the changed file, and those whose bundles it changes. */
  async modulesFor(update: HmrContext): Promise<ModuleNode[] | undefined> {
    const changed = path.normalize(update.file);
    const affected = new Set(this.#hotUpdates.affectedBy(changed));
    const outdated: Served[] = [];
    for (const module of this.#modules.values()) {
      const { id, file, done } = module;
      if (path.normalize(file) === changed) this.#modules.delete(id);
      else if (affected.has(id) || isAffected(module, changed)) {
        if (!this.#project.mayInline(file) && !hasEffect(done)) this.#checkLater(module);
        else if (await this.#hasChanged(module)) outdated.push(module);
      }
    }
    if (outdated.some(({ isPage }) => isPage)) this.#server.ws.send({ type: "full-reload" });
    const ids = outdated.map(({ id }) => id);
    return this.#hotUpdates.modulesFor(update, ids);
  }

  async #run(module: Served): Promise<Transformed> {
    const { id, file, code } = module;
    const { config, pluginContainer } = this.#server;
    const resolve: Resolve = async (...asked) => (await pluginContainer.resolveId(...asked))?.id;
    this.#hotUpdates.record(id);
    module.done = await this.#strings.transform(file, code, { sourceMap: true, resolve });
    this.#hotUpdates.record(id, module.done);
    for (const { text } of this.#round.unreported(module.done.warnings)) config.logger.warn(text);
    return module.done;
  }

  /** Whether a module would now get other code, or other errors. */
  async #hasChanged(module: Served): Promise<boolean> {
    const outcome = (done?: Transformed) => JSON.stringify([done?.edited?.code, done?.errors]);
    const before = outcome(module.done);
    return this.#run(module).then((done) => outcome(done) !== before, () => true);
  }

  #checkLater(module: Served): void {
    if (process.env.VITEST) return; // A run of tests would only wait for it.
    this.#checks = this.#checks.then(async () => {
      if (!module.isPage) await this.#server.waitForRequestsIdle?.();
      const isCurrent = !this.#isClosed && this.#modules.get(module.id) === module;
      // It rejects only if `inline` has been turned on, and then the module is transformed again.
      if (isCurrent) await this.#run(module).catch(() => {});
    });
  }
}

function isAffected({ done }: Served, changed: string): boolean {
  return Boolean(done?.answer && mayAffect(changed, done.answer));
}

function hasEffect(done?: Transformed): boolean {
  return Boolean(done?.edited || done?.errors.length);
}
