/** The plugin for every bundler. */

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { createUnplugin, type UnpluginOptions } from "unplugin";

import { readAliases } from "./aliases.js";
import type { Resolve } from "./ask.js";
import { HotUpdates } from "./dev-server.js";
import { parseId, SHADER_ID } from "./ids.js";
import { GlslpackError, toModule } from "./module.js";
import { type Options, readOptions } from "./options.js";
import { type Built, Project } from "./project.js";

const LOADER = fileURLToPath(new URL("loader.cjs", import.meta.url));

/** What Rollup, Vite and, through unplugin, esbuild give a hook. */
interface Context {
  error(error: Error): void;
  warn(message: string): void;
  resolve?(target: string, importer: string): Promise<{ id: string } | null>;
}

function createPlugin(options: Options = {}, framework: string): UnpluginOptions {
  const name = "glslpack";
  let project = new Project(options, process.cwd());
  // Rollup does not say in time whether it wants maps.
  let sourceMap = true;
  let resolveInEsbuild: Resolve | undefined;
  let hotUpdates: HotUpdates | undefined;

  async function build(context: Context, id: string): Promise<Built | undefined> {
    const shader = project.shaderOf(id);
    if (!shader || !fs.existsSync(shader.file)) return undefined;
    const resolve: Resolve = async (target, from) => (await context.resolve?.(target, from))?.id;
    hotUpdates?.record(id);
    const built = await project.build(shader, { sourceMap, resolve: resolveInEsbuild ?? resolve });
    hotUpdates?.record(id, built);
    return built;
  }

  function report(context: Context, built: Built) {
    for (const warning of built.warnings) context.warn(warning.text);
    if (built.errors.length > 0) context.error(new GlslpackError(built.errors));
    return toModule(built);
  }

  if (framework === "webpack" || framework === "rspack") {
    // The loader can also wait for a missing file, which unplugin's hooks cannot.
    const rule = {
      enforce: "pre",
      resource: (file: string) => project.shaderOf(file) !== undefined,
      resourceQuery: { not: [/[?&](raw|url)(&|$)/] },
      use: [{ loader: LOADER, options }],
    };
    const addRule = (compiler: { context: string; options: { module: { rules: unknown[] } } }) => {
      project = new Project(options, compiler.context);
      compiler.options.module.rules.push(rule);
    };
    return { name, webpack: addRule, rspack: addRule };
  }

  // With a filter, the bundler need not call into JavaScript for every other module.
  const ids = readOptions(options).patterns.length > 0 ? /./ : SHADER_ID;
  return {
    name,
    enforce: "pre",
    // Bundlers keep a map with several sources only if it comes from `load`.
    load: {
      filter: { id: ids },
      async handler(id) {
        const built = hotUpdates ? undefined : await build(this, id);
        if (!built) return undefined;
        const absent = built.errors.length > 0 ? built.absent : [];
        for (const file of [...built.files, ...absent]) this.addWatchFile(file);
        return report(this, built);
      },
    },
    vite: {
      configResolved(config) {
        project = new Project(options, config.root, readAliases(config.resolve.alias, config.root));
        sourceMap = Boolean(config.build.sourcemap);
      },
      configureServer(server) {
        hotUpdates = new HotUpdates(server);
      },
      // The dev server loads the file itself, and so refuses one that it must not serve.
      transform: {
        filter: { id: ids },
        async handler(_, id) {
          const built = hotUpdates && (await build(this, id));
          return built && report(this, built);
        },
      },
      handleHotUpdate: (update) => hotUpdates?.modulesFor(update),
    },
    rollup: {
      // Rollup itself takes a query for part of the file's name.
      async resolveId(this: Required<Context>, id: string, importer: string | undefined) {
        const file = parseId(id)?.file ?? id;
        const found = file !== id && importer && (await this.resolve(file, importer));
        return found && project.shaderOf(found.id) ? found.id + id.slice(file.length) : null;
      },
    },
    esbuild: {
      onLoadFilter: ids,
      loader: "js",
      setup({ initialOptions: given, resolve }) {
        const root = given.absWorkingDir ?? process.cwd();
        project = new Project(options, root, readAliases(given.alias, root));
        sourceMap = Boolean(given.sourcemap);
        resolveInEsbuild = async (target, importer) => {
          const resolveDir = path.dirname(importer);
          return (await resolve(target, { kind: "import-statement", importer, resolveDir })).path;
        };
      },
    },
  };
}

export const plugin = createUnplugin<Options | undefined, false>((options, { framework }) =>
  createPlugin(options, framework),
);
