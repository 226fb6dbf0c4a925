/** The loader for modules with GLSL in their strings. It belongs before any other. */

import type { LoaderContext } from "webpack";

import type { Options } from "./options.js" with { "resolution-mode": "import" };
import type { SourceMap } from "./protocol.js" with { "resolution-mode": "import" };

type Context = LoaderContext<Options>;

/** The edited module; nothing if it keeps its text. `earlier` is the map of an earlier loader. */
async function load(context: Context, source: string, earlier?: SourceMap | string) {
  const { projectOf, report, resolverOf, roundOf } = await import("./loader-hooks.js");
  const { StringModules } = await import("./strings/modules.js");
  const [project, file] = [projectOf(context), context.resourcePath];
  const [strings, round] = [new StringModules(project), roundOf(context)];
  // An asset is copied, and never run as a part of the bundle.
  if (context._module?.type?.startsWith("asset") || !strings.takes(file, source)) return undefined;
  // Any other file may begin to edit these strings. glslpack's own cache knows when one does.
  if (project.mayInline(file)) context.cacheable(false);
  const how = { sourceMap: context.sourceMap, resolve: resolverOf(context), mapsChunks: !earlier };
  const done = await strings.transform(file, source, how);
  report(context, round, done);
  if (!done.edited) return undefined;
  const { code, map } = done.edited;
  if (!context.sourceMap) return { code };
  if (!earlier) return { code, map: { file, ...map } };
  const { default: remapping } = await import("@jridgewell/remapping");
  const maps = [map, earlier] as Parameters<typeof remapping>[0];
  return { code, map: JSON.parse(remapping(maps, () => null).toString()) };
}

function loader(this: Context, source: string, map?: SourceMap & { file: string }): void {
  const done = this.async();
  load(this, source, map).then(
    (edited) => (edited ? done(null, edited.code, edited.map) : done(null, source, map)),
    done,
  );
}

export = loader;
