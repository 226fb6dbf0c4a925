/** Hot updates in Vite's dev server. */

import path from "node:path";
import type { HmrContext, ModuleNode, ViteDevServer } from "vite";

import { startEngine } from "../engine/engine.js";
import { INSTALLED_ID, stamp } from "../files.js";
import { SHADER_ID } from "../ids.js";
import type { Verdict } from "../project.js";
import { forgetCodeFiles } from "../strings/code-files.js";

/** When to start the engine: after the cache has served a restart, and before the first save. */
const WARM_UP_MILLISECONDS = 3000;
const POLL_MILLISECONDS = 300;

/**
 * Knows which files each module was built from.
 *
 * Vite's own `addWatchFile` forgets them when a transform fails, and takes no missing file.
 */
export class HotUpdates {
  readonly #server: ViteDevServer;
  readonly #watched = new Map<string, Set<string>>();
  /** The failed or unfinished modules, which are built again whenever a shader is saved. */
  readonly #retried = new Set<string>();
  /** The paths that Vite does not watch, at which a file may appear. */
  readonly #awaited = new Set<string>();

  /** `mayMatter` picks further files whose creation or removal counts as a change. */
  constructor(server: ViteDevServer, mayMatter: (file: string) => boolean) {
    this.#server = server;
    // Vite 5 tells plugins only of changes, and not of files that come or go.
    const asChange = (file: string) => {
      const matters = this.affectedBy(file).length > 0 || mayMatter(path.normalize(file));
      if (matters) server.watcher.emit("change", file);
    };
    server.watcher.on("all", forgetCodeFiles);
    server.watcher.on("add", asChange).on("unlink", asChange);
    // The watcher cannot wait for a file outside the root, least of all in a folder yet to be made.
    const poll = setInterval(() => {
      if (server.watcher.listenerCount("change") === 0) clearInterval(poll); // It was closed.
      for (const file of this.#awaited) {
        if (stamp(file) && this.#awaited.delete(file)) asChange(file);
      }
    }, POLL_MILLISECONDS).unref();
    server.httpServer?.once("listening", () => {
      setTimeout(() => this.#watched.size > 0 && startEngine(), WARM_UP_MILLISECONDS).unref();
    });
  }

  /** Records a module's build. Without `built`, it records that a build has begun. */
  record(id: string, built?: Verdict): void {
    if (built) {
      this.#watched.set(id, new Set([...built.files, ...built.absent]));
      this.#watchOutsideRoot(built);
    }
    // A missing chunk may appear under an alias that only the bundler knows.
    if (!built || built.errors.some(({ code }) => code === "missing-chunk")) this.#retried.add(id);
    else this.#retried.delete(id);
  }

  /** Invalidates the modules with these ids, and adds them to an update if there are any. */
  modulesFor(update: HmrContext, ids: string[]): ModuleNode[] | undefined {
    const [graph, { modules }] = [this.#server.moduleGraph, update];
    const affected = ids.flatMap((id) => graph.getModuleById(id) ?? []);
    for (const module of affected) {
      // Vite passes over a module that has never been analysed, and would leave the overlay up.
      const node: { isSelfAccepting?: boolean } = module._clientModule ?? module;
      if (!module._ssrModule || module._clientModule) node.isSelfAccepting ??= false;
      graph.invalidateModule(module);
    }
    return affected.length > 0 ? [...new Set([...modules, ...affected])] : undefined;
  }

  /** Has the pages fetch a module again. */
  async reload(id: string): Promise<void> {
    const module = this.#server.moduleGraph.getModuleById(id);
    if (module) await this.#server.reloadModule(module);
  }

  /** Vite itself watches only its root, less node_modules. */
  #watchOutsideRoot({ files, absent }: Verdict): void {
    const { config, watcher } = this.#server;
    if (config.server.watch === null) return;
    const isOutside = (file: string) => !file.startsWith(path.join(config.root, path.sep));
    watcher.add(files.filter(isOutside));
    for (const file of absent) {
      if (isOutside(file) || INSTALLED_ID.test(file)) this.#awaited.add(file);
    }
  }

  /** The ids of the modules that were built from a file, or that it may mend. */
  affectedBy(changed: string): string[] {
    const file = path.normalize(changed);
    const users = [...this.#watched].filter(([, files]) => files.has(file)).map(([id]) => id);
    const failed = SHADER_ID.test(file) ? this.#retried : [];
    return [...new Set([...users, ...failed])];
  }
}
