/** "Show Bundle": a read-only document that follows the sources as they are typed. */

import * as vscode from "vscode";

import type { Client } from "./client.js";

const SCHEME = "glslpack-bundle";
const PAUSE_MILLISECONDS = 300;

/** Provides the bundles' documents. The query of such a document's URI is its entry's URI. */
export class Bundles implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #client: Client;
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly #provider: vscode.Disposable;
  #watching?: vscode.Disposable;
  #pause?: NodeJS.Timeout;
  readonly onDidChange = this.#changed.event;

  constructor(client: Client) {
    this.#client = client;
    this.#provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  }

  /** Shows the bundle of a file's entry beside the editor. */
  async show(file: vscode.Uri): Promise<void> {
    const { entry, name } = await this.#client.bundle(file);
    const path = `${name} (bundle)`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: entry.toString() });
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(
      await vscode.languages.setTextDocumentLanguage(document, "glsl"),
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    this.#watching ??= this.#watch();
    return this.#client.bundle(vscode.Uri.parse(uri.query)).then(
      (bundle) => bundle.text,
      (error: Error) => `There is no bundle.\n${error.message}`.replace(/^/gm, "// "),
    );
  }

  dispose(): void {
    clearTimeout(this.#pause);
    for (const part of [this.#watching, this.#provider, this.#changed]) part?.dispose();
  }

  #watch(): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    return vscode.Disposable.from(
      watcher,
      watcher.onDidChange(() => this.#refresh()),
      watcher.onDidCreate(() => this.#refresh()),
      watcher.onDidDelete(() => this.#refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === "file") this.#refresh();
      }),
    );
  }

  #refresh(): void {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === SCHEME) this.#changed.fire(uri);
      }
    }, PAUSE_MILLISECONDS);
  }
}
