import { fileURLToPath } from "node:url";

import { INSTALLED_ID, readOrEmpty } from "./files.js";
import type { Options } from "./options.js";
import { Project } from "./project.js";
import { StringModules } from "./strings/modules.js";
import { CODE_ID } from "./strings/recognition.js";

const LOADER = fileURLToPath(new URL("loader.cjs", import.meta.url));
const STRINGS_LOADER = fileURLToPath(new URL("strings-loader.cjs", import.meta.url));

interface Compiler {
  context: string;
  options: { module: { rules: unknown[] } };
}

/** The plugin for webpack and Rspack, which adds a rule for each loader. */
function glslpack(options: Options = {}): { apply(compiler: Compiler): void } {
  return {
    apply(compiler) {
      const project = new Project(options, compiler.context);
      const resourceQuery = { not: [/[?&](raw|url)(&|$)/] };
      compiler.options.module.rules.push({
        enforce: "pre",
        resource: (file: string) => project.shaderOf(file) !== undefined,
        resourceQuery,
        use: [{ loader: LOADER, options }],
      });
      const strings = new StringModules(project);
      // The last rule's loader runs first, and so gets the file's own text.
      compiler.options.module.rules.push({
        enforce: "pre",
        test: CODE_ID,
        // html-webpack-plugin takes a second loader for a sign that it is not needed.
        exclude: [INSTALLED_ID, /\.html?$/],
        // A loader on each module would cost more than reading it twice.
        resource: (file: string) =>
          project.takesStrings(file) && strings.takes(file, readOrEmpty(file)),
        resourceQuery,
        use: [{ loader: STRINGS_LOADER, options }],
      });
    },
  };
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
