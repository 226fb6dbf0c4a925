/** Plugins for Vite's dependency optimiser, which bundles installed packages for the dev server. */

import type { DepOptimizationOptions } from "vite";

import type { Build } from "../esbuild-types.js";
import { splitId } from "../ids.js";

const name = "glslpack:optimizer";
/** The dev server's own name for a file. */
const SERVED = /^\/@fs\//;

/**
 * Keeps the shaders that packages import out of the optimiser's bundles.
 *
 * The dev server then builds them like any other, so an error goes to the overlay, and a new config
 * takes effect. Each gets a module that exports it again, since a browser cannot `require` it.
 */
export function leaveToDevServer(
  ids: RegExp,
  takes: (file: string) => boolean,
  hasRolldown: boolean,
): DepOptimizationOptions {
  function load(id: string): string | undefined {
    const served = JSON.stringify(`/@fs/${id.replaceAll("\\", "/").replace(/^\//, "")}`);
    const exports = `export { default } from ${served};\nexport * from ${served};`;
    return takes(splitId(id).file) ? exports : undefined;
  }

  if (hasRolldown) {
    const external = "absolute" as const;
    const plugin = {
      name,
      resolveId: { filter: { id: SERVED }, handler: (id: string) => ({ id, external }) },
      load: { filter: { id: ids }, handler: load },
    };
    return { rolldownOptions: { plugins: [plugin] } };
  }
  function setup(build: Build): void {
    build.onResolve({ filter: SERVED }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: ids }, async ({ path, suffix }) => {
      const contents = load(path + suffix);
      return contents ? { contents, loader: "js" } : undefined;
    });
  }
  return { esbuildOptions: { plugins: [{ name, setup }] } };
}
