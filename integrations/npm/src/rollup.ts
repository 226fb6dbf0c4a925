import { parseId } from "./ids.js";
import type { Options } from "./options.js";
import { Project } from "./project.js";
import {
  type Context,
  hasStrings,
  report,
  resolverOf,
  STRINGS_FILTER,
  transformStrings,
  watch,
} from "./rollup-hooks.js";
import { Round } from "./round.js";
import { StringModules } from "./strings/modules.js";

/** The plugin for Rollup. */
function glslpack(options: Options = {}): { name: string } {
  const project = new Project(options, process.cwd());
  const [strings, round] = [new StringModules(project), new Round()];
  const hooks = {
    buildStart: () => round.start(),
    // Rollup itself takes a query for part of the file's name.
    async resolveId(this: Context, id: string, importer: string | undefined) {
      const file = parseId(id)?.file ?? id;
      const found = file !== id && importer && (await this.resolve(file, importer));
      return found && project.shaderOf(found.id) ? found.id + id.slice(file.length) : null;
    },
    // Rollup keeps a map with several sources only if it comes from `load`.
    async load(this: Context, id: string) {
      const shader = project.shaderOf(id);
      if (!shader) return null;
      // Rollup does not say in time whether it wants maps.
      const built = await project.build(shader, { sourceMap: true, resolve: resolverOf(this) });
      watch(this, built);
      return report(this, round, built);
    },
    transform: {
      order: "pre",
      filter: STRINGS_FILTER,
      handler(this: Context, code: string, id: string) {
        return transformStrings(this, round, strings, [code, id], true);
      },
    },
    shouldTransformCachedModule: hasStrings,
  };
  return { name: "glslpack", ...hooks };
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
