/** The options of the plugins, of the loader and of `bundle`. */

import fs from "node:fs";
import path from "node:path";

export type Value = number | boolean | string | Value[];
type Patterns = string | RegExp | readonly (string | RegExp)[] | null;
type Finish = (text: string, file: string) => string | Promise<string>;

/** The keys of glslpack.toml. These win over that file, and the engine checks them. */
export interface ConfigKeys {
  minify?: boolean | Finish;
  shake?: boolean;
  freeze?: boolean;
  /**
   * With `minify`, also shortens uniforms, blocks, attributes and varyings. A module's `names` has
   * the new name for each old one. With `false` it is exported too, and changes no name.
   */
  mangle?: boolean;
  keep?: string[];
  strict?: boolean;
  ignore?: string[];
  /** The lints to run beyond the default ones, such as "unused". */
  select?: string[];
  /** What your devices have beyond WebGL's guarantees, such as `{ varyings: 31 }`. */
  limits?: Record<string, number>;
  host?: string;
  target?: "webgl1" | "webgl2";
  overrides?: Record<string, Value | Record<string, Value>>;
  aliases?: Record<string, string>;
  files?: Record<string, Record<string, unknown>>;
  hosts?: Record<string, Record<string, unknown>>;
  /** With "warn", an invalid shader is reported and still built. */
  validate?: boolean | "warn";
  /** Folders to search for chunks. Files, globs and patterns choose the files to take instead. */
  include?: Patterns;
  /** Files to leave to other plugins. */
  exclude?: Patterns;
  /** Whether shaders in strings are bundled in place. Their faults are then errors. */
  inline?: boolean;
  cache?: boolean;
  /** Default: as the bundler's own source maps. */
  source_map?: boolean;
}

/** The options of vite-plugin-glsl, rollup-plugin-glslify and glslify-loader. */
export interface PeerOptions {
  /** The folder, from the project's, at which an include with a leading `/` starts. */
  root?: string;
  /** Changes each finished bundle. */
  onComplete?: Finish;
  /** The same as `minify`. */
  compress?: boolean | Finish;
  importKeywords?: string[];
  transform?: unknown[];
  basedir?: string;
  defaultExtension?: string;
  removeDuplicatedImports?: boolean;
  warnDuplicatedImports?: boolean;
  watch?: boolean;
}

export interface Options extends ConfigKeys, PeerOptions {
  /** The config file. Default: the nearest glslpack.toml at or above the bundler's root. */
  config?: string;
  /** Writes `NAME.d.ts` beside each imported shader, with its `Uniforms`. */
  declarations?: boolean;
}

/** The options, split into config keys for the engine, file patterns and callbacks. */
export interface Settings {
  table: Record<string, unknown>;
  patterns: (string | RegExp)[];
  finish: Finish[];
}

/** The keys that are not for the engine. The last five are accepted and ignored. */
const OWN_KEYS = new Set(
  `config declarations exclude root onComplete compress importKeywords transform
   basedir defaultExtension removeDuplicatedImports warnDuplicatedImports watch`.split(/\s+/),
);

/** Splits the options. `starts` are the folders at which their paths may start. */
export function readOptions(options: Options, starts: string[]): Settings {
  refuseUnsupported(options);
  const minify = options.minify ?? options.compress;
  const included = [options.include ?? []].flat();
  const folders = included.filter((item) => typeof item === "string" && namesFolder(item, starts));
  const table = {
    ...Object.fromEntries(Object.entries(options).filter(([key]) => !OWN_KEYS.has(key))),
    minify: typeof minify === "function" ? false : minify,
    include: folders.length > 0 ? folders : undefined,
  };
  return {
    table,
    patterns: included.filter((item) => !folders.includes(item)),
    finish: [minify, options.onComplete].filter((option) => typeof option === "function"),
  };
}

/** Whether an entry of `include` is a folder of chunks. The engine reports one that is missing. */
function namesFolder(entry: string, starts: string[]): boolean {
  const found = starts.map((start) => path.resolve(start, entry)).find(fs.existsSync);
  return found ? fs.statSync(found).isDirectory() : !/[*?{[(!]/.test(entry) && !path.extname(entry);
}

function refuseUnsupported({ importKeywords = [], transform = [] }: Options): void {
  const keyword = importKeywords.find((word) => word !== "#include");
  if (keyword) throw new Error(`glslpack: importKeywords: write #include in place of ${keyword}`);
  const name = transform.map((item) => [item].flat()[0]).find((used) => used !== "glslify-import");
  if (name) throw new Error(`glslpack: transform: ${String(name)} is not supported`);
}
