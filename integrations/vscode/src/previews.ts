/** "Open Preview": the page of `glslpack serve` beside the editor. */

import * as vscode from "vscode";

import type { Client } from "./client.js";
import { installedProgram, showProgramError } from "./program.js";
import { serve } from "./serve.js";

/** One panel for each entry. Its server runs until the panel is closed. */
export class Previews implements vscode.Disposable {
  readonly #client: Client;
  readonly #panels = new Map<string, vscode.WebviewPanel>();

  constructor(client: Client) {
    this.#client = client;
  }

  /** Shows the preview of a file's entry. */
  async open(file: vscode.Uri): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error("The preview needs a trusted workspace.");
    const { entry, name, folder } = await this.#client.bundle(file);
    const shown = this.#panels.get(entry.fsPath);
    if (shown) return shown.reveal(undefined, true);

    const panel = vscode.window.createWebviewPanel(
      "glslpack.preview",
      `Preview ${name}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true },
    );
    const closing = new AbortController();
    this.#panels.set(entry.fsPath, panel);
    panel.onDidDispose(() => {
      this.#panels.delete(entry.fsPath);
      closing.abort();
    });
    try {
      const program = installedProgram() ?? "glslpack";
      const address = await serve(program, folder.fsPath, entry.fsPath, closing.signal);
      // In a remote window, this forwards the port.
      panel.webview.html = framing(await vscode.env.asExternalUri(vscode.Uri.parse(address)));
    } catch (error) {
      if (closing.signal.aborted) return;
      panel.dispose();
      void showProgramError((error as Error).message);
    }
  }

  dispose(): void {
    for (const panel of this.#panels.values()) panel.dispose();
  }
}

function framing(page: vscode.Uri): string {
  const url = new URL(page.toString(true));
  const policy = `default-src 'none'; style-src 'unsafe-inline'; frame-src ${url.origin}`;
  const style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  return `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="${policy}">
<iframe title="Preview" src="${url.href}" allow="clipboard-write" style="${style}"></iframe>`;
}
