import path from "node:path";

import { readAliases } from "./aliases.js";
import type { Resolve } from "./ask.js";
import type { Build, Message } from "./esbuild-types.js";
import { splitLine, toModule } from "./module.js";
import type { Options } from "./options.js";
import { type Built, Project } from "./project.js";
import type { Problem } from "./protocol.js";

/** The plugin for esbuild. */
function glslpack(options: Options = {}): { name: string; setup(build: Build): void } {
  function setup(build: Build): void {
    const { absWorkingDir: root = process.cwd(), alias, sourcemap } = build.initialOptions;
    const project = new Project(options, root, readAliases(alias, root));
    const resolve: Resolve = async (target, importer) => {
      const resolveDir = path.dirname(importer);
      return (await build.resolve(target, { kind: "import-statement", importer, resolveDir })).path;
    };
    build.onLoad({ filter: project.ids }, async ({ path: file, suffix }) => {
      const shader = project.shaderOf(file + suffix);
      if (!shader) return undefined;
      const built = await project.build(shader, { sourceMap: Boolean(sourcemap), resolve });
      return {
        contents: withInlineMap(built),
        loader: "js",
        errors: built.errors.map(toMessage),
        warnings: built.warnings.map(toMessage),
        watchFiles: [...built.files, ...built.absent],
      };
    });
  }
  return { name: "glslpack", setup };
}

function withInlineMap(built: Built): string {
  const { code, map } = toModule(built);
  const data = Buffer.from(JSON.stringify(map)).toString("base64");
  return built.map ? `${code}//# sourceMappingURL=data:application/json;base64,${data}` : code;
}

/** esbuild draws the excerpt itself. */
function toMessage(problem: Problem): Message {
  const { file, line, lineText, remarks } = problem;
  const [column, length] = splitLine(problem).map((part) => Buffer.byteLength(part));
  return {
    text: problem.text.split("\n")[0],
    location: file && line ? { file, line, column, length, lineText } : undefined,
    notes: remarks.map((text) => ({ text })),
  };
}

// The second name is what `require` returns.
export { glslpack as default, glslpack as "module.exports", type Options };
