/** Tells which documents have GLSL, without starting the engine. */

import fs from "node:fs";
import type * as vscode from "vscode";

/** The languages in whose strings the server finds GLSL. The manifest activates on the same. */
const CODE_LANGUAGES = [
  "javascript", "javascriptreact", "typescript", "typescriptreact",
  "html", "vue", "svelte", "python",
];

/** Suffixes that GLSL shares with HLSL. Such a file keeps its language, and counts by its text. */
const SHARED_SUFFIXES = ["compute", "fx"];

/** Code that may name a uniform, though its shaders are elsewhere. */
const MAY_BIND = /[Uu]niform/;

/** The documents that are GLSL throughout. */
export const GLSL_SELECTOR = [{ language: "glsl", scheme: "file" }];
/** The documents whose text the server gets. Any module may have a constant for a shader. */
export const SELECTOR = [
  ...GLSL_SELECTOR,
  ...CODE_LANGUAGES.map((id) => ({ language: id, scheme: "file" })),
  { pattern: `**/*.{${SHARED_SUFFIXES.join(",")}}`, scheme: "file" },
];

/** The engine's own rules, as glslpack/npm/patterns.py printed them when the extension was made. */
interface Patterns {
  hints: string[];
  shaderSuffixes: string[];
  foreignFolders: string[];
  builtName: string;
  maxBytes: number;
}

/** Tells whether a document has GLSL. One that has had some counts, however it is edited. */
export class GlslDocuments {
  readonly #patterns: Patterns;
  readonly #hint: RegExp;
  readonly #relativePath: (file: vscode.Uri) => string;
  readonly #verdicts = new WeakMap<vscode.TextDocument, { version: number; hasGlsl: boolean }>();

  /** `relativePath` gives a file's path from its workspace folder. */
  constructor(patternsFile: string, relativePath: (file: vscode.Uri) => string) {
    this.#relativePath = relativePath;
    this.#patterns = JSON.parse(fs.readFileSync(patternsFile, "utf8"));
    const { hints, shaderSuffixes } = this.#patterns;
    const shaderPaths = shaderSuffixes.map((suffix) => `\\${suffix}["'\`?]`);
    this.#hint = new RegExp([...hints, ...shaderPaths].join("|"));
  }

  /** Whether a document is a shader file, or the user's code that may hold or load a shader. */
  has(document: vscode.TextDocument): boolean {
    const { languageId, uri, version } = document;
    if (uri.scheme !== "file") return false;
    if (languageId === "glsl") return true;
    const isShared = SHARED_SUFFIXES.some((suffix) => uri.path.endsWith(`.${suffix}`));
    if (!isShared && !CODE_LANGUAGES.includes(languageId)) return false;
    const known = this.#verdicts.get(document);
    if (known && (known.hasGlsl || known.version === version)) return known.hasGlsl;
    const text = this.#isOwn(uri) ? document.getText() : "";
    const hasGlsl = text.length <= this.#patterns.maxBytes && this.#hint.test(text);
    this.#verdicts.set(document, { version, hasGlsl });
    return hasGlsl;
  }

  /** Whether a document is the application's code, and has nothing to do with shaders. */
  isPlainCode(document: vscode.TextDocument): boolean {
    if (!CODE_LANGUAGES.includes(document.languageId) || this.has(document)) return false;
    return !(this.#isOwn(document.uri) && MAY_BIND.test(document.getText()));
  }

  #isOwn(file: vscode.Uri): boolean {
    const { foreignFolders, builtName } = this.#patterns;
    const path = this.#relativePath(file);
    const folders = path.toLowerCase().split(/[\\/]/).slice(0, -1);
    const isVendored = folders.some((name) => foreignFolders.includes(name));
    return !isVendored && !new RegExp(builtName, "i").test(path);
  }
}
