import type { Plugin, UserConfig } from "vite";

import { readAliases } from "./aliases.js";
import { readText } from "./files.js";
import { OTHER_LANGUAGE_ID, type ShaderId } from "./ids.js";
import type { Options } from "./options.js";
import { Project } from "./project.js";
import { type Context, report, resolverOf, watch } from "./rollup-hooks.js";
import { Round } from "./round.js";
import { leaveToDevServer } from "./vite/optimizer.js";
import { ServedShaders } from "./vite/served-shaders.js";
import { stringsPlugin } from "./vite/strings.js";

/** The plugin for Vite. */
function glslpack(options: Options = {}): Plugin[] {
  return plugins(options, new Round());
}

/** A build shares its `round` with the builds of its workers. */
function plugins(options: Options, round: Round): Plugin[] {
  let project = new Project(options, process.cwd());
  let [sourceMap, isWorker] = [false, false];
  let served: ServedShaders | undefined;

  async function build(context: Context, id: string, shader: ShaderId, isForPage = false) {
    const run = () => project.build(shader, { sourceMap, resolve: resolverOf(context) });
    // The overlay's place is a link for the editor, which counts columns from 1.
    if (served) return report(context, round, await served.build(id, run, isForPage), 1);
    const built = await run();
    watch(context, built);
    return report(context, round, built);
  }

  const glsl: Plugin = {
    name: "glslpack",
    enforce: "pre",
    config(): UserConfig {
      // Vite 5 gives this hook no context.
      const hasRolldown = Boolean(this?.meta?.rolldownVersion);
      return {
        // Neither a worker's build nor the dependency optimiser gets the config's plugins.
        worker: { plugins: () => plugins(options, round) },
        optimizeDeps: leaveToDevServer(project.ids, (file) => project.takes(file), hasRolldown),
      };
    },
    configResolved(config) {
      project = new Project(options, config.root, readAliases(config.resolve.alias, config.root));
      project.keepsNames = config.command === "serve";
      [sourceMap, isWorker] = [Boolean(config.build.sourcemap), config.isWorker];
    },
    configureServer(server) {
      served = new ServedShaders(server, project, round);
    },
    buildStart() {
      if (!isWorker) round.start();
    },
    buildEnd: () => served?.close(),
    // A build keeps a map with several sources only if it comes from `load`.
    load: {
      filter: { id: project.ids },
      handler(id) {
        const shader = !served && project.shaderOf(id);
        return shader ? build(this, id, shader) : null;
      },
    },
    // The dev server loads the file itself, and so refuses one that it must not serve.
    transform: {
      filter: { id: project.ids },
      handler(_, id, how) {
        const shader = served && project.shaderOf(id);
        return shader ? build(this, id, shader, !how?.ssr && !process.env.VITEST) : null;
      },
    },
    handleHotUpdate(update) {
      round.start();
      return served?.modulesFor(update);
    },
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
  return [glsl, stringsPlugin(() => project, round), otherLanguages];
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
