/** The extension's entry point: its commands, and the life of its parts. */

import * as vscode from "vscode";

import { Bundles } from "./bundles.js";
import { Client } from "./client.js";
import { Previews } from "./previews.js";
import { installedProgram } from "./program.js";

let client: Client | undefined;

export function activate(context: vscode.ExtensionContext): void {
  client = new Client(context);
  const bundles = new Bundles(client);
  const previews = new Previews(client);
  context.subscriptions.push(
    bundles,
    previews,
    fileCommand("glslpack.showBundle", (file) => bundles.show(file)),
    fileCommand("glslpack.openPreview", (file) => previews.open(file)),
    vscode.commands.registerCommand("glslpack.restart", () => client?.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (installedProgram()) client?.restart();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("glslpack.path")) client?.restart();
    }),
  );
}

/** VS Code waits for this, and not for `context.subscriptions`. */
export async function deactivate(): Promise<void> {
  await client?.dispose();
}

/** A command on the file that a menu gives, or else on the active editor's. */
function fileCommand(id: string, run: (file: vscode.Uri) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (given?: vscode.Uri) => {
    const file = given ?? vscode.window.activeTextEditor?.document.uri;
    try {
      if (!file) throw new Error("Open a shader first.");
      await run(file);
    } catch (error) {
      void vscode.window.showErrorMessage((error as Error).message);
    }
  });
}
