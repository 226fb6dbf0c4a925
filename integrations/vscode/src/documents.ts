/** Tells which documents have GLSL, without starting the engine. */

import fs from "node:fs";
import type * as vscode from "vscode";

/** The languages in whose strings the server finds GLSL. The manifest activates on the same. */
const CODE_LANGUAGES = [
  "javascript", "javascriptreact", "typescript", "typescriptreact",
  "html", "vue", "svelte", "python",
];

/** The documents whose text the server gets. Any module may have a constant for a shader. */
export const SELECTOR = ["glsl", ...CODE_LANGUAGES].map((id) => ({ language: id, scheme: "file" }));

/** The engine's own rules, as glslpack/npm/patterns.py printed them when the extension was made. */
interface Patterns {
  hints: string[];
  foreignFolders: string[];
  builtName: string;
  maxBytes: number;
}

/** A test of documents for GLSL. One that has passed keeps passing, however it is edited. */
export class GlslDocuments {
  readonly #patterns: Patterns;
  readonly #hint: RegExp;
  readonly #relativePath: (file: vscode.Uri) => string;
  readonly #verdicts = new WeakMap<vscode.TextDocument, { version: number; hasGlsl: boolean }>();

  /** `relativePath` gives a file's path from its workspace folder. */
  constructor(patternsFile: string, relativePath: (file: vscode.Uri) => string) {
    this.#relativePath = relativePath;
    this.#patterns = JSON.parse(fs.readFileSync(patternsFile, "utf8"));
    this.#hint = new RegExp(this.#patterns.hints.join("|"));
  }

  /** Whether a document is a shader file, or the user's code with a string that may be GLSL. */
  has(document: vscode.TextDocument): boolean {
    const { languageId, uri, version } = document;
    if (uri.scheme !== "file") return false;
    if (!CODE_LANGUAGES.includes(languageId)) return languageId === "glsl";
    const known = this.#verdicts.get(document);
    if (known && (known.hasGlsl || known.version === version)) return known.hasGlsl;
    const text = this.#isOwn(uri) ? document.getText() : "";
    const hasGlsl = text.length <= this.#patterns.maxBytes && this.#hint.test(text);
    this.#verdicts.set(document, { version, hasGlsl });
    return hasGlsl;
  }

  /** Whether a document is the application's code, and surely has no GLSL. */
  isPlainCode(document: vscode.TextDocument): boolean {
    return CODE_LANGUAGES.includes(document.languageId) && !this.has(document);
  }

  #isOwn(file: vscode.Uri): boolean {
    const { foreignFolders, builtName } = this.#patterns;
    const path = this.#relativePath(file);
    const folders = path.toLowerCase().split(/[\\/]/).slice(0, -1);
    const isVendored = folders.some((name) => foreignFolders.includes(name));
    return !isVendored && !new RegExp(builtName, "i").test(path);
  }
}
