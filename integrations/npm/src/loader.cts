/** The loader for webpack, Rspack and Turbopack. It is CommonJS, which all of them can load. */

import type { LoaderContext } from "webpack";

import type { Options } from "./options.js" with { "resolution-mode": "import" };

type Context = LoaderContext<Options>;

async function load(context: Context, source: string) {
  const { OTHER_LANGUAGE_ID, parseId } = await import("./ids.js");
  const { toModule } = await import("./module.js");
  const { readText } = await import("./files.js");
  const { projectOf, report, resolverOf, roundOf } = await import("./loader-hooks.js");
  const shader = parseId(context.resourcePath + context.resourceQuery);
  const text = wantsText(context);
  if (!shader || OTHER_LANGUAGE_ID.test(shader.file)) {
    return { code: text ? source : `export default ${JSON.stringify(source)};\n` };
  }
  // Any other file may begin to use the shader. glslpack's own cache knows when one does.
  context.cacheable(false);
  const round = roundOf(context);
  const built = await projectOf(context).build(shader, {
    sourceMap: context.sourceMap,
    resolve: resolverOf(context),
    text: source === readText(shader.file) ? undefined : source,
  });
  report(context, round, built);
  const { code, map } = toModule(built);
  return text ? { code: built.text } : { code, map: built.map && { file: shader.file, ...map } };
}

/** Whether something else makes a module of the result, as in a rule made for glslify-loader. */
function wantsText({ loaders, loaderIndex, _module: module }: Context): boolean {
  const later = loaders.slice(0, loaderIndex);
  return module?.type?.startsWith("asset") || later.some(({ path }) => /raw-loader/.test(path));
}

function loader(this: Context, source: string): void {
  const done = this.async();
  load(this, source).then(({ code, map }) => done(null, code, map), done);
}

export = loader;
