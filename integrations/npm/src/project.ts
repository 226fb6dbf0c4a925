/** One project's imports, as every bundler needs them. */

import fs from "node:fs";
import path from "node:path";
import { createFilter, type FilterPattern } from "@rollup/pluginutils";

import type { Aliases } from "./aliases.js";
import { askEngine, type Resolve } from "./ask.js";
import { stamp } from "./cache.js";
import { OTHER_LANGUAGE_ID, parseId, SHADER_ID, type ShaderId, splitStringName } from "./ids.js";
import { type Options, readOptions, type Settings } from "./options.js";
import type { Answer, Problem, Request, SourceMap } from "./protocol.js";
import { textOf } from "./strings/code-files.js";
import { CONFIG_NAMES, isOwnCode } from "./strings/recognition.js";
import { askWithUses, type KnownUses } from "./uses.js";

/** What is wrong with a shader or a module, and what that depends on. */
export interface Verdict {
  errors: Problem[];
  warnings: Problem[];
  /** The files whose change calls for a new build. */
  files: string[];
  /** The paths at which a new file calls for one. */
  absent: string[];
}

/** What became of an import. */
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

  /** Rejects only if the engine dies. */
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
    const foreign = answer.mangled?.filter((each) => each !== file && !this.takes(each)) ?? [];
    if (foreign.length > 0) {
      this.#foreign = [...new Set([...(this.#foreign ?? []), ...foreign])].toSorted();
      return this.build({ file: named, defines }, how);
    }
    const problems = [...answer.problems, ...this.#linkProblems(request.file, defines, answer)];
    const errors = problems.filter((each) => each.severity === "error");
    if (errors.length === 0 && answer.types) writeDeclaration(`${file}.d.ts`, answer.types);
    const { files, absent } = this.watched(file, answer, errors);
    const code = uses ? this.watched(file, uses.code, []).files : [];
    return {
      text: errors.length > 0 ? "" : await this.#finish(answer.text ?? "", file),
      map: answer.map && this.#settings.finish.length === 0 ? answer.map : undefined,
      names: answer.names ?? undefined,
      errors,
      warnings: [...problems.filter((each) => !errors.includes(each)), ...this.codeWarnings(uses)],
      files: [...new Set([...files, ...code])],
      absent,
      uses,
    };
  }

  /** False if the options have functions of the user's, which get only valid bundles. */
  get hasDrafts(): boolean {
    return this.#settings.finish.length === 0;
  }

  /** An earlier build with the bundle as it is now, not validated; nothing if that cannot be had. */
  async draft(before: Built): Promise<Built | undefined> {
    if (!before.uses) return undefined;
    const { request, digest } = before.uses;
    const { text, map } = await askEngine({ ...request, project: digest.project, isDraft: true });
    return text === null ? undefined : { ...before, text, map: map ?? undefined, warnings: [] };
  }

  /** What is wrong in the code that was read for a shader file, whichever shader it is about. */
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
    return configs.some((each) => /\binline["']?\s*=\s*true/.test(textOf(each)));
  }

  /** The paths at which a change outdates the answer for a file. */
  watched(file: string, answer: Answer, errors: Problem[]): Pick<Verdict, "files" | "absent"> {
    // An error may be mended in another stage.
    const others = errors.length > 0 ? Object.keys(answer.stamps) : [];
    const watched = [...new Set([file, ...answer.own, ...others.filter((e) => SHADER_ID.test(e))])];
    // Under Plug'n'Play, only the engine has a node_modules folder.
    const exists = (each: string) => (isInstalled(each) ? stamp(each) : answer.stamps[each]);
    // Installing a package may mend an error. Turbopack refuses to watch above the repository.
    const isAwaited = (each: string) =>
      !isInstalled(each) || (errors.length > 0 && ancestors(each).includes(this.#workspace));
    return {
      files: watched.filter((each) => each === file || exists(each)),
      absent: watched.filter((each) => each !== file && !answer.stamps[each] && isAwaited(each)),
    };
  }

  #taken(id: string): ShaderId | undefined {
    const shader = parseId(id);
    // Another plugin's virtual module may have a shader's name.
    return shader && this.takes(shader.file) && fs.existsSync(shader.file) ? shader : undefined;
  }

  /** What the engine is asked about a real path. */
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
      .filter(({ partners }) => partners.every((each) => this.#imported.has(key(each))))
      .flatMap(({ problems }) => problems);
  }
}

/** A file's text as bundlers read it. */
export function readText(file: string): string {
  return fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
}

function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

function holds(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, name));
}

function isPackage(folder: string): boolean {
  return holds(folder, "package.json");
}

export function isInstalled(file: string): boolean {
  return file.split(path.sep).includes("node_modules");
}

/** Leaves alone other people's packages, and a file that does not start with the same banner. */
function writeDeclaration(file: string, text: string): void {
  if (isInstalled(file)) return;
  const old = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  const isOwn = old === undefined || old.startsWith(text.slice(0, text.indexOf("\n")));
  if (isOwn && old !== text) fs.writeFileSync(file, text);
}
