/** Hot updates in Vite's dev server. */

import path from "node:path";
import type { HmrContext, ModuleNode, ViteDevServer } from "vite";

import { startEngine } from "./engine/engine.js";
import { SHADER_ID } from "./ids.js";
import type { Built } from "./project.js";

/** By then a restart has been served from the cache, and the first save is yet to come. */
const WARM_UP_MILLISECONDS = 3000;

/**
 * Knows which files each shader module was built from.
 *
 * Vite's own `addWatchFile` forgets them when a transform fails, and takes no missing file.
 */
export class HotUpdates {
  readonly #server: ViteDevServer;
  readonly #watched = new Map<string, Set<string>>();
  /** The modules that any shader's save may mend. */
  readonly #stranded = new Set<string>();

  constructor(server: ViteDevServer) {
    this.#server = server;
    // Vite 5 tells plugins only of changes, and not of files that come or go.
    const asChange = (file: string) => {
      if (this.#affectedBy(file).length > 0) server.watcher.emit("change", file);
    };
    server.watcher.on("add", asChange).on("unlink", asChange);
    server.httpServer?.once("listening", () => {
      setTimeout(() => this.#watched.size > 0 && startEngine(), WARM_UP_MILLISECONDS).unref();
    });
  }

  /** Records a module's build; without `built`, that one has begun, and may never end. */
  record(id: string, built?: Built): void {
    if (built) {
      this.#watched.set(id, new Set([...built.files, ...built.absent]));
      // Vite watches only its root.
      const wanted = built.errors.length > 0 ? [...built.files, ...built.absent] : built.files;
      const root = path.join(this.#server.config.root, path.sep);
      const outside = wanted.filter((file) => !file.startsWith(root));
      this.#server.watcher.add(outside.filter((e) => built.files.includes(e) || SHADER_ID.test(e)));
    }
    // A missing chunk may appear under an alias that only the bundler knows.
    if (!built || built.errors.some(({ code }) => code === "missing-chunk")) this.#stranded.add(id);
    else this.#stranded.delete(id);
  }

  /** The modules to update for a changed file; nothing if it is none of glslpack's. */
  modulesFor({ file, modules }: HmrContext): ModuleNode[] | undefined {
    const graph = this.#server.moduleGraph;
    const affected = this.#affectedBy(file).flatMap((id) => graph.getModuleById(id) ?? []);
    for (const module of affected) {
      // Vite passes over a module that has never been analysed, and would leave the overlay up.
      const node: { isSelfAccepting?: boolean } = module._clientModule ?? module;
      if (!module._ssrModule || module._clientModule) node.isSelfAccepting ??= false;
      graph.invalidateModule(module);
    }
    return affected.length > 0 ? [...new Set([...modules, ...affected])] : undefined;
  }

  #affectedBy(changed: string): string[] {
    const file = path.normalize(changed);
    const users = [...this.#watched].filter(([, files]) => files.has(file)).map(([id]) => id);
    const retried = SHADER_ID.test(file) ? this.#stranded : [];
    return [...new Set([...users, ...retried])];
  }
}
