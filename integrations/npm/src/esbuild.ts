import path from "node:path";

import { readAliases } from "./aliases.js";
import type { Resolve } from "./ask.js";
import type { Build, Loaded, Message } from "./esbuild-types.js";
import { readOrEmpty } from "./files.js";
import { splitLine, toModule } from "./module.js";
import type { Options } from "./options.js";
import { Project } from "./project.js";
import type { Problem, SourceMap } from "./protocol.js";
import { Round } from "./round.js";
import { StringModules } from "./strings/modules.js";
import { CODE_ID } from "./strings/recognition.js";

/** The plugin for esbuild. */
function glslpack(options: Options = {}): { name: string; setup(build: Build): void } {
  function setup(build: Build): void {
    const { absWorkingDir: root = process.cwd(), alias, sourcemap } = build.initialOptions;
    const project = new Project(options, root, readAliases(alias, root));
    const resolve: Resolve = async (target, importer) => {
      const resolveDir = path.dirname(importer);
      return (await build.resolve(target, { kind: "import-statement", importer, resolveDir })).path;
    };
    const round = new Round();
    build.onStart(() => round.start());
    build.onLoad({ filter: project.ids }, async ({ path: file, suffix }) => {
      const shader = project.shaderOf(file + suffix);
      if (!shader) return undefined;
      const built = await project.build(shader, { sourceMap: Boolean(sourcemap), resolve });
      const { code, map } = toModule(built);
      return {
        contents: withInlineMap(code, built.map && map),
        loader: "js",
        errors: built.errors.map(toMessage),
        warnings: round.unreported(built.warnings).map(toMessage),
        watchFiles: [...built.files, ...built.absent],
      };
    });
    setUpStrings(build, project, round, resolve);
  }
  return { name: "glslpack", setup };
}

/** `onLoad` returns a result only if it must, since that hides the file from later plugins. */
function setUpStrings(build: Build, project: Project, round: Round, resolve: Resolve): void {
  const strings = new StringModules(project);
  const sourceMap = Boolean(build.initialOptions.sourcemap);
  let warnings: Promise<Problem[]>[] = [];
  build.onStart(() => {
    warnings = [];
  });
  build.onLoad({ filter: CODE_ID, namespace: "file" }, async ({ path: file }) => {
    const code = project.takesStrings(file) ? readOrEmpty(file) : "";
    if (!strings.takes(file, code)) return undefined;
    const loader = scriptLoaderOf(file, build);
    const how = { sourceMap, resolve, canEdit: Boolean(loader), mapsChunks: true };
    const pending = strings.transform(file, code, how);
    // `onLoad` reports a failure.
    warnings.push(pending.then((done) => done.warnings).catch(() => []));
    if (!project.mayInline(file)) return undefined;
    const { edited, errors, files, absent } = await pending;
    if (!edited && errors.length === 0) return undefined;
    return {
      contents: edited ? withInlineMap(`${edited.code}\n`, sourceMap ? edited.map : undefined) : "",
      loader: loader ?? "js",
      errors: errors.map(toMessage),
      watchFiles: [...files, ...absent],
    };
  });
  build.onEnd(async () => ({
    warnings: round.unreported((await Promise.all(warnings)).flat()).map(toMessage),
  }));
}

/** The loader with which esbuild itself would read a file as a script, if there is one. */
function scriptLoaderOf(file: string, { initialOptions }: Build): Loaded["loader"] | undefined {
  const suffix = path.extname(file);
  const loader = initialOptions.loader?.[suffix] ?? suffix.replace(/^\.[cm]?/, "");
  return (["js", "jsx", "ts", "tsx"] as const).find((name) => name === loader);
}

function withInlineMap(code: string, map?: SourceMap): string {
  if (!map) return code;
  const data = Buffer.from(JSON.stringify(map)).toString("base64");
  return `${code}//# sourceMappingURL=data:application/json;base64,${data}`;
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
