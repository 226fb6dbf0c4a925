import { fileURLToPath } from "node:url";

import type { Options } from "./options.js";
import { Project } from "./project.js";

const LOADER = fileURLToPath(new URL("loader.cjs", import.meta.url));

interface Compiler {
  context: string;
  options: { module: { rules: unknown[] } };
}

/** The plugin for webpack and Rspack, which adds a rule for the loader. */
function glslpack(options: Options = {}): { apply(compiler: Compiler): void } {
  return {
    apply(compiler) {
      const project = new Project(options, compiler.context);
      compiler.options.module.rules.push({
        enforce: "pre",
        resource: (file: string) => project.shaderOf(file) !== undefined,
        resourceQuery: { not: [/[?&](raw|url)(&|$)/] },
        use: [{ loader: LOADER, options }],
      });
    },
  };
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
