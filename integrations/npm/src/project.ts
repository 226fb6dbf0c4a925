/** One project's imports, as every bundler needs them. */

import fs from "node:fs";
import path from "node:path";
import { createFilter } from "@rollup/pluginutils";

import type { Aliases } from "./aliases.js";
import { ask, type Resolve } from "./ask.js";
import { parseId, SHADER_ID, type ShaderId } from "./ids.js";
import { type Options, readOptions, type Settings } from "./options.js";
import type { Answer, Problem, SourceMap } from "./protocol.js";

/** What became of an import. */
export interface Built {
  /** The bundle; empty if there are errors. */
  text: string;
  map?: SourceMap;
  errors: Problem[];
  warnings: Problem[];
  /** The files whose change calls for a new build. */
  files: string[];
  /** The paths at which a new file calls for one. */
  absent: string[];
}

export interface BuildOptions {
  /** Whether the bundler makes source maps. */
  sourceMap?: boolean;
  resolve?: Resolve;
  /** The file's text, if it is not what the disk holds. */
  text?: string;
}

export class Project {
  readonly #options: Options;
  readonly #settings: Settings;
  readonly #aliases: Aliases;
  /** The folder of the nearest package.json, at which paths start. */
  readonly #base: string;
  /** The top of the repository. Includes may reach all of it, as imports may. */
  readonly #workspace: string;
  readonly #filter: (file: string) => boolean;
  readonly #imported = new Set<string>();

  constructor(options: Options, root: string, aliases: Aliases = {}) {
    root = fs.realpathSync(root);
    const packages = ancestors(root).filter((folder) => holds(folder, "package.json"));
    this.#options = options;
    this.#settings = readOptions(options);
    this.#base = packages[0] ?? root;
    this.#workspace = ancestors(root).find((f) => holds(f, ".git")) ?? packages.at(-1) ?? root;
    this.#aliases = { ...aliases };
    if (options.root) this.#aliases["/"] = path.join(this.#base, options.root);
    const { patterns } = this.#settings;
    const included = patterns.length > 0 ? patterns : SHADER_ID;
    this.#filter = createFilter(included, options.exclude, { resolve: this.#base });
  }

  /** The shader that a module id names; nothing if the module is not glslpack's. */
  shaderOf(id: string): ShaderId | undefined {
    const shader = parseId(id);
    return shader && this.#filter(shader.file) ? shader : undefined;
  }

  /** Rejects only if the engine dies. */
  async build({ file, defines }: ShaderId, how: BuildOptions = {}): Promise<Built> {
    const options = this.#options;
    const { table, finish } = this.#settings;
    file = fs.realpathSync(file);
    const reach = [this.#workspace];
    if (!ancestors(file).includes(this.#workspace)) reach.push(path.dirname(file));
    const config = options.config && path.resolve(this.#base, options.config);
    const request = {
      project: { base: this.#base, config, table, aliases: this.#aliases, reach },
      file,
      text: how.text,
      defines,
      wantsMap: Boolean(how.sourceMap),
      wantsTypes: Boolean(options.declarations) && defines.length === 0,
    };
    const answer = await ask(request, how.resolve);
    const problems = [...answer.problems, ...this.#linkProblems(file, defines, answer)];
    const errors = problems.filter((each) => each.severity === "error");
    let text = answer.text ?? "";
    if (errors.length === 0) {
      if (answer.types) writeDeclaration(`${file}.d.ts`, answer.types);
      for (const each of finish) text = (await each(text, file)) ?? text;
    }
    // An error may be mended in another stage.
    const others = errors.length > 0 ? Object.keys(answer.stamps) : [];
    const watched = [...new Set([file, ...answer.own, ...others.filter((e) => SHADER_ID.test(e))])];
    return {
      text: errors.length > 0 ? "" : text,
      map: answer.map && finish.length === 0 ? answer.map : undefined,
      errors,
      warnings: problems.filter((each) => !errors.includes(each)),
      files: watched.filter((each) => each === file || answer.stamps[each]),
      // A node_modules folder may be far above the project, where Turbopack refuses to watch.
      absent: watched.filter((each) => each !== file && !answer.stamps[each] && !isPackaged(each)),
    };
  }

  /** Stages are linked once all of them are imported, with the same overrides. */
  #linkProblems(file: string, defines: string[], answer: Answer): Problem[] {
    const key = (stage: string) => JSON.stringify([stage, defines.toSorted()]);
    this.#imported.add(key(file));
    const isWhole = answer.partners.every((each) => this.#imported.has(key(each)));
    return isWhole ? answer.linkProblems : [];
  }
}

function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

function holds(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, name));
}

function isPackaged(file: string): boolean {
  return file.split(path.sep).includes("node_modules");
}

/** Leaves alone other people's packages, and a file that does not start with the same banner. */
function writeDeclaration(file: string, text: string): void {
  if (isPackaged(file)) return;
  const old = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  const isOwn = old === undefined || old.startsWith(text.slice(0, text.indexOf("\n")));
  if (isOwn && old !== text) fs.writeFileSync(file, text);
}
