/** The loader for webpack, Rspack and Turbopack. It is CommonJS, which all of them can load. */

import path = require("node:path");
import type { LoaderContext } from "webpack";

import type { Options } from "./options.js" with { "resolution-mode": "import" };
import type { Project } from "./project.js" with { "resolution-mode": "import" };

type Context = LoaderContext<Options>;

const projects = new Map<string, Project>();

async function load(context: Context, source: string) {
  const { OTHER_LANGUAGE_ID, parseId } = await import("./ids.js");
  const { GlslpackError, toModule } = await import("./module.js");
  const { readText } = await import("./project.js");
  const shader = parseId(context.resourcePath + context.resourceQuery);
  const text = wantsText(context);
  if (!shader || OTHER_LANGUAGE_ID.test(shader.file)) {
    return { code: text ? source : `export default ${JSON.stringify(source)};\n` };
  }
  const resolve = context.getResolve({});
  const built = await (await projectOf(context)).build(shader, {
    sourceMap: context.sourceMap,
    resolve: async (target, from) => (await resolve(path.dirname(from), target)) || undefined,
    text: source === readText(shader.file) ? undefined : source,
  });
  for (const file of built.files) context.addDependency(file);
  for (const file of built.absent) context.addMissingDependency(file);
  for (const warning of built.warnings) context.emitWarning(new GlslpackError([warning]));
  if (built.errors.length > 0) throw new GlslpackError(built.errors);
  const { code, map } = toModule(built);
  return text ? { code: built.text } : { code, map: built.map && { file: shader.file, ...map } };
}

/** Whether something else makes a module of the result, as in a rule made for glslify-loader. */
function wantsText({ loaders, loaderIndex, _module: module }: Context): boolean {
  const later = loaders.slice(0, loaderIndex);
  return module?.type?.startsWith("asset") || later.some((each) => /raw-loader/.test(each.path));
}

async function projectOf(context: Context): Promise<Project> {
  const { readAliases } = await import("./aliases.js");
  const { Project } = await import("./project.js");
  const { rootContext: root, _compiler: compiler } = context;
  const [options, aliases] = [context.getOptions(), compiler?.options?.resolve?.alias];
  const key = JSON.stringify([options, root, aliases], (_, value) =>
    typeof value === "function" ? String(value) : value,
  );
  if (!projects.has(key)) projects.set(key, new Project(options, root, readAliases(aliases, root)));
  return projects.get(key)!;
}

function loader(this: Context, source: string): void {
  const done = this.async();
  load(this, source).then(({ code, map }) => done(null, code, map), done);
}

export = loader;
