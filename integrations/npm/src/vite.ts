import type { Plugin, UserConfig } from "vite";

import { readAliases } from "./aliases.js";
import { OTHER_LANGUAGE_ID, type ShaderId } from "./ids.js";
import type { Options } from "./options.js";
import { Project, readText } from "./project.js";
import { type Context, report, resolverOf, watch } from "./rollup-hooks.js";
import { HotUpdates } from "./vite/hot-updates.js";
import { leaveToDevServer } from "./vite/optimizer.js";
import { stringsPlugin } from "./vite/strings.js";

/** The plugin for Vite. */
function glslpack(options: Options = {}): Plugin[] {
  return plugins(options, new Set());
}

/** A build shares `reported`, the problems that have been shown, with those of its workers. */
function plugins(options: Options, reported: Set<string>): Plugin[] {
  let project = new Project(options, process.cwd());
  let sourceMap = false;
  let hotUpdates: HotUpdates | undefined;

  async function build(context: Context, id: string, shader: ShaderId) {
    hotUpdates?.record(id);
    const built = await project.build(shader, { sourceMap, resolve: resolverOf(context) });
    if (hotUpdates) hotUpdates.record(id, built);
    else watch(context, built);
    // The overlay's place is a link for the editor, which counts columns from 1.
    return report(context, built, hotUpdates ? 1 : 0);
  }

  const glsl: Plugin = {
    name: "glslpack",
    enforce: "pre",
    config(): UserConfig {
      // Vite 5 gives this hook no context.
      const hasRolldown = Boolean(this?.meta?.rolldownVersion);
      return {
        // Neither a worker's build nor the dependency optimiser gets the config's plugins.
        worker: { plugins: () => plugins(options, reported) },
        optimizeDeps: leaveToDevServer(project.ids, (file) => project.takes(file), hasRolldown),
      };
    },
    configResolved(config) {
      project = new Project(options, config.root, readAliases(config.resolve.alias, config.root));
      sourceMap = Boolean(config.build.sourcemap);
    },
    configureServer(server) {
      hotUpdates = new HotUpdates(server);
    },
    // A build keeps a map with several sources only if it comes from `load`.
    load: {
      filter: { id: project.ids },
      handler(id) {
        const shader = !hotUpdates && project.shaderOf(id);
        return shader ? build(this, id, shader) : null;
      },
    },
    // The dev server loads the file itself, and so refuses one that it must not serve.
    transform: {
      filter: { id: project.ids },
      handler(_, id) {
        const shader = hotUpdates && project.shaderOf(id);
        return shader ? build(this, id, shader) : null;
      },
    },
    handleHotUpdate: (update) => hotUpdates?.modulesFor(update),
  };

  // vite-plugin-glsl takes WGSL and Slang too. Any plugin that knows those languages comes first.
  const otherLanguages: Plugin = {
    name: "glslpack:other-languages",
    enforce: "post",
    transform: {
      filter: { id: OTHER_LANGUAGE_ID },
      handler(code, id) {
        const shader = project.otherLanguageOf(id);
        const isUntouched = shader && readText(shader.file) === code.replace(/^\uFEFF/, "");
        return isUntouched ? build(this, id, shader) : null;
      },
    },
  };
  return [glsl, stringsPlugin(() => project, reported), otherLanguages];
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
