/** The part of every plugin that knows no bundler: which files to take, and how to build them. */

import fs from "node:fs";
import path from "node:path";
import { createFilter, type FilterPattern } from "@rollup/pluginutils";

import type { Aliases } from "./aliases.js";
import { askEngine, type Resolve } from "./ask.js";
import { ancestors, INSTALLED_ID, readOrEmpty, readText, stamp } from "./files.js";
import { OTHER_LANGUAGE_ID, parseId, SHADER_ID, type ShaderId, splitStringName } from "./ids.js";
import { type Options, readOptions, type Settings } from "./options.js";
import type { Answer, Problem, Request, SourceMap } from "./protocol.js";
import { CONFIG_NAMES, isOwnCode } from "./strings/recognition.js";
import { askWithUses, type KnownUses } from "./uses.js";

/** The problems of a shader or a module, and the files on which they depend. */
export interface Verdict {
  errors: Problem[];
  warnings: Problem[];
  /** The files whose change calls for a new build. */
  files: string[];
  /** The missing files whose creation calls for a new build. */
  absent: string[];
}

/** The result of building an imported shader. */
export interface Built extends Verdict {
  /** The bundle; empty if there are errors. */
  text: string;
  map?: SourceMap;
  /** Only with `mangle`. */
  names?: Record<string, string>;
  uses?: KnownUses;
}

export interface BuildOptions {
  /** Whether the bundler makes source maps. */
  sourceMap?: boolean;
  resolve?: Resolve;
  /** The file's text, if it is not what the disk holds. */
  text?: string;
}

export class Project {
  /** Matches the id of every shader, so a bundler need not call into JavaScript for the rest. */
  readonly ids: RegExp;
  /** Whether the options choose this file. */
  readonly takes: (file: string) => boolean;
  /** Whether `mangle` is to change no name. */
  keepsNames?: boolean;
  /** For `mangle`: the shader files that are left to other plugins. */
  #foreign?: string[];
  /** Whether `exclude` passes this file. */
  readonly #keeps: (file: string) => boolean;
  readonly #options: Options;
  readonly #settings: Settings;
  readonly #aliases: Aliases;
  readonly #root: string;
  /** The working folder or that of a package.json, whichever is nearer at or above the root. */
  readonly #base: string;
  /** The top of the repository. Includes may reach all of it, as imports may. */
  readonly #workspace: string;
  readonly #imported = new Set<string>();

  constructor(options: Options, root: string, aliases: Aliases = {}) {
    this.#root = fs.realpathSync(root);
    const [folders, working] = [ancestors(this.#root), fs.realpathSync(".")];
    this.#options = options;
    this.#settings = readOptions(options, [...folders, working]);
    this.#base = folders.find((folder) => folder === working || isPackage(folder)) ?? this.#root;
    this.#workspace =
      folders.find((folder) => holds(folder, ".git")) ?? folders.findLast(isPackage) ?? this.#base;
    this.#aliases = { ...aliases };
    if (options.root) this.#aliases["/"] = path.join(this.#base, options.root);
    const { patterns } = this.#settings;
    const included = patterns.length > 0 ? patterns : SHADER_ID;
    // Other plugins' patterns start at the working folder, which may be above the package.
    const filters = (include: FilterPattern, exclude?: FilterPattern) =>
      [this.#base, working].map((resolve) => createFilter(include, exclude, { resolve }));
    const [includes, keeps] = [filters(included), filters(null, options.exclude)];
    this.#keeps = (file) => keeps.every((test) => test(file));
    this.takes = (file) => includes.some((test) => test(file)) && this.#keeps(file);
    this.ids = patterns.length > 0 ? /./ : SHADER_ID;
  }

  /** The GLSL shader that a module id names; nothing if the module is not glslpack's. */
  shaderOf(id: string): ShaderId | undefined {
    return OTHER_LANGUAGE_ID.test(id) ? undefined : this.#taken(id);
  }

  /** The shader in another language, such as WGSL, that a module id names. It has no overrides. */
  otherLanguageOf(id: string): ShaderId | undefined {
    const shader = OTHER_LANGUAGE_ID.test(id) ? this.#taken(id) : undefined;
    return shader && { ...shader, defines: [] };
  }

  /** Builds a shader. Errors are in the result: it rejects only if the engine dies. */
  async build({ file: named, defines }: ShaderId, how: BuildOptions = {}): Promise<Built> {
    const string = splitStringName(named);
    const file = fs.realpathSync(string.file);
    const request = this.request(file + string.name, defines, how);
    if (!request.isGlsl && !/#\s*include\s/.test(readText(file))) {
      const text = await this.#finish(readText(file), file);
      return { text, errors: [], warnings: [], files: [file], absent: [] };
    }
    const { answer, uses } = await askWithUses(request, how.resolve);
    // A stage that this plugin does not take keeps its names, and so must its partners.
    const foreign = answer.mangled?.filter((entry) => entry !== file && !this.takes(entry)) ?? [];
    if (foreign.length > 0) {
      this.#foreign = [...new Set([...(this.#foreign ?? []), ...foreign])].toSorted();
      return this.build({ file: named, defines }, how);
    }
    const problems = [...answer.problems, ...this.#linkProblems(request.file, defines, answer)];
    const errors = problems.filter(({ severity }) => severity === "error");
    const warnings = problems.filter(({ severity }) => severity !== "error");
    if (errors.length === 0 && answer.types) writeDeclaration(`${file}.d.ts`, answer.types);
    const { files, absent } = this.watched(file, answer, errors);
    const code = uses ? this.watched(file, uses.code, []).files : [];
    return {
      text: errors.length > 0 ? "" : await this.#finish(answer.text ?? "", file),
      map: answer.map && this.#settings.finish.length === 0 ? answer.map : undefined,
      names: answer.names ?? undefined,
      errors,
      warnings: [...warnings, ...this.codeWarnings(uses)],
      files: [...new Set([...files, ...code])],
      absent,
      uses,
    };
  }

  /** False if the options have callbacks, which must get only validated bundles. */
  get hasDrafts(): boolean {
    return this.#settings.finish.length === 0;
  }

  /** An earlier build with a fresh bundle that is not validated, if the engine can give one. */
  async draft(before: Built): Promise<Built | undefined> {
    if (!before.uses) return undefined;
    const { request, digest } = before.uses;
    const { project } = digest;
    const { text, map } = await askEngine({ ...request, project, handler: "imports.draft" });
    return text === null ? undefined : { ...before, text, map: map ?? undefined, warnings: [] };
  }

  /** The warnings about the code that was read for a shader file, about any of its shaders. */
  codeWarnings(uses?: KnownUses): Problem[] {
    return uses?.code.problems.filter(({ file }) => file && this.takesStrings(file)) ?? [];
  }

  /** Whether the options leave the strings of this file to glslpack. */
  takesStrings(file: string): boolean {
    return isOwnCode(file, this.#base) && this.#keeps(file) && !this.takes(file);
  }

  /** False if `inline` is surely off for a file. Only the engine can read a config. */
  mayInline(file: string): boolean {
    const { inline, config } = this.#options;
    if (inline !== undefined) return inline;
    const folders = new Set([...ancestors(path.dirname(file)), ...ancestors(this.#root)]);
    const configs = config
      ? [path.resolve(this.#base, config)]
      : [...folders].flatMap((folder) => CONFIG_NAMES.map((name) => path.join(folder, name)));
    return configs.some((name) => /\binline["']?\s*=\s*true/.test(readOrEmpty(name)));
  }

  /** The paths at which a change outdates the answer for a file. */
  watched(file: string, answer: Answer, errors: Problem[]): Pick<Verdict, "files" | "absent"> {
    // An error may be mended in another stage.
    const stamped = errors.length > 0 ? Object.keys(answer.stamps) : [];
    const stages = stamped.filter((other) => SHADER_ID.test(other));
    const others = [...new Set([...answer.own, ...stages])].filter((other) => other !== file);
    // Under Plug'n'Play, only the engine has a node_modules folder.
    const exists = (name: string) => (INSTALLED_ID.test(name) ? stamp(name) : answer.stamps[name]);
    // Installing a package may mend an error. Turbopack refuses to watch above the repository.
    const isAwaited = (name: string) =>
      !INSTALLED_ID.test(name) || (errors.length > 0 && ancestors(name).includes(this.#workspace));
    return {
      files: [file, ...others.filter(exists)],
      absent: others.filter((name) => !answer.stamps[name] && isAwaited(name)),
    };
  }

  #taken(id: string): ShaderId | undefined {
    const shader = parseId(id);
    // Another plugin's virtual module may have a shader's name.
    return shader && this.takes(shader.file) && fs.existsSync(shader.file) ? shader : undefined;
  }

  /** The request to build the file at a real path. */
  request(file: string, defines: string[], how: BuildOptions): Request {
    const [base, root, options] = [this.#base, this.#root, this.#options];
    const config = options.config && path.resolve(base, options.config);
    const reach = [this.#workspace];
    if (!ancestors(file).includes(this.#workspace)) reach.push(path.dirname(file));
    const shared = new Set(ancestors(root));
    const folders = ancestors(path.dirname(file)).filter((folder) => !shared.has(folder));
    const isGlsl = !OTHER_LANGUAGE_ID.test(file);
    const [table, aliases] = [this.#settings.table, this.#aliases];
    const mangling = { keepsNames: this.keepsNames, foreign: this.#foreign };
    return {
      handler: "imports.build",
      project: { base, root, config, table, aliases, reach, ...mangling },
      file,
      packageFolders: folders.some(isPackage) ? folders : [],
      isGlsl,
      text: how.text,
      defines,
      wantsMap: Boolean(how.sourceMap),
      wantsTypes: isGlsl && Boolean(options.declarations) && defines.length === 0,
    };
  }

  async #finish(text: string, file: string): Promise<string> {
    for (const change of this.#settings.finish) text = (await change(text, file)) ?? text;
    return text;
  }

  /** Stages are linked once all of them are imported, with the same overrides. */
  #linkProblems(file: string, defines: string[], answer: Answer): Problem[] {
    const key = (stage: string) => JSON.stringify([stage, defines.toSorted()]);
    this.#imported.add(key(file));
    return answer.links
      .filter(({ partners }) => partners.every((stage) => this.#imported.has(key(stage))))
      .flatMap(({ problems }) => problems);
  }
}

function holds(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, name));
}

function isPackage(folder: string): boolean {
  return holds(folder, "package.json");
}

/** Writes a .d.ts file, but not into an installed package or over one without the banner. */
function writeDeclaration(file: string, text: string): void {
  if (INSTALLED_ID.test(file)) return;
  const old = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  const isOwn = old === undefined || old.startsWith(text.slice(0, text.indexOf("\n")));
  if (isOwn && old !== text) fs.writeFileSync(file, text);
}
