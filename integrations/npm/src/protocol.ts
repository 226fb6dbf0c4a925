/** The requests to the Python package `glslpack.npm`, and its answers. Paths are absolute. */

export interface Request {
  /** The Python function that answers. */
  handler: "imports.build" | "imports.draft" | "strings.transform" | "uses.describe";
  /** Requests with equal projects share a session. */
  project: {
    /** The folder from which files are named, and at which paths start if there is no config. */
    base: string;
    /** The bundler's root, at which the search for a config starts. */
    root: string;
    config?: string;
    /** Keys of the config, which win over its file. */
    table: Record<string, unknown>;
    /** The bundler's aliases. The config's win over them. */
    aliases: Record<string, string>;
    /** Folders into which includes may reach. */
    reach: string[];
    /** Whether `mangle` is to change no name, as in a dev server, whose updates are partial. */
    keepsNames?: boolean;
    /** For `mangle`: the shader files that the options leave to other plugins. */
    foreign?: string[];
  };
  /**
   * For `imports`, a shader's file or a string such as `/app/sketch.js#fragSrc`. For `strings`, a
   * module. For `uses`, the folder of a `UsesDigest`.
   */
  file: string;
  /** Only for a module: whether the bundler can take a new text for it. */
  canEdit?: boolean;
  /** If the file is in another package: the folders that may hold that package's own config. */
  packageFolders: string[];
  /** False for a language such as WGSL, in which only includes are expanded. */
  isGlsl: boolean;
  /** The file's text, if something has changed it since it was read. A module always has it. */
  text?: string;
  /** Overrides, each as `NAME` or `NAME=VALUE`. */
  defines: string[];
  /** Whether the bundler makes source maps. The config's `source_map` wins over it. */
  wantsMap: boolean;
  wantsTypes: boolean;
}

/** An error or a warning. Lines and columns count from 1, and columns count code points. */
export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
  length: number;
  lineText: string;
  /** The include chain, the notes, and last what to do. */
  remarks: string[];
  /** All of it, as the command line prints it. */
  text: string;
}

export interface SourceMap {
  version: number;
  sources: string[];
  sourcesContent: string[];
  names: string[];
  mappings: string;
}

/** When a file's status and its text last changed, in milliseconds, and its size. */
export type Stamp = [changed: number, modified: number, size: number];

/** A string's bundle, and the range of the module's text that it replaces, in UTF-16 code units. */
export interface Edit {
  start: number;
  end: number;
  /** A JavaScript expression, a JSX attribute without braces, or a script tag's text. */
  place: "expression" | "attribute" | "tag";
  text: string;
  map: SourceMap | null;
}

/** A hash of all that the application's code says about a shader file. */
export interface UsesDigest {
  /** The folder to ask about, for the digests as they are now. */
  folder: string;
  /** The project to ask in, with the aliases that the bundler's resolver gave. */
  project: Request["project"];
  /** Empty if the file has no use. */
  digest: string;
}

export interface Answer {
  /** The bundle. An invalid shader has one too, unless it could not be put together. */
  text: string | null;
  map?: SourceMap | null;
  /** With `mangle`, the bundle's name for each name of the source's interface. */
  names?: Record<string, string> | null;
  /** With `mangle`, every entry that is assumed to be mangled too. */
  mangled?: string[];
  /** The text of the shader's .d.ts file. */
  types?: string;
  edits: Edit[];
  problems: Problem[];
  /** What is wrong between the shader and the other stages of each of its programs. */
  links: { partners: string[]; problems: Problem[] }[];
  /** For a shader file, whose `stamps` leave out the application's code. */
  uses?: UsesDigest;
  /** For a folder: the digests that are current, by the path of each file that has a use. */
  digests?: Record<string, string[]>;
  /** The includes that lead nowhere. */
  missing: [target: string, importer: string][];
  /** The config and the shader's sources, and wherever those were looked for. */
  own: string[];
  /** Every path on which the answer depends, as it was when it was read. */
  stamps: Record<string, Stamp | null>;
  /** For strings or a folder: the folders in which code was looked for. */
  searched: string[];
  /** With `searched`: a pattern that matches any other file that could change the answer. */
  mentions?: string;
  /** Whether the answer may be cached on disk. */
  isCacheable: boolean;
}
