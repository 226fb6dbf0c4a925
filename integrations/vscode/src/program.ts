/** The installed `glslpack` that the settings name. */

import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";

/** Returns the program, unless none is named. In an untrusted workspace there is never one. */
export function installedProgram(): string | undefined {
  // Not even the user's own: it would run the `validator` that the workspace's config names.
  if (!vscode.workspace.isTrusted) return undefined;
  const named = vscode.workspace.getConfiguration("glslpack").get("path", "").trim();
  if (named === path.basename(named)) return named || undefined;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const expanded = named
    .replace(/^~(?=[\\/])/, () => os.homedir())
    .replace("${workspaceFolder}", () => folder);
  return path.resolve(folder, expanded);
}

/** Shows an error, with a button that leads to the setting. */
export async function showProgramError(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Set glslpack.path")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "glslpack.path");
  }
}
