import * as vscode from "vscode";
import type { EditorContext } from "./context";
import { pick } from "./plain-text";

const CHOSEN_FOLDER = "folder";

/** The folder that Assay works in: the one that the user chose, else the first. Kernels need a real one on disk. */
export function workingFolder(extension: vscode.ExtensionContext): vscode.Uri | undefined {
  const folders = foldersOnDisk().map((folder) => folder.uri);
  return folders.find((uri) => uri.fsPath === extension.workspaceState.get(CHOSEN_FOLDER)) ?? folders[0];
}

function foldersOnDisk(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
}

/** Each folder has its own sessions, kernels and provenance, so moving to another reloads the window. */
export function registerFolderChoice(context: EditorContext): void {
  context.command("assay.selectFolder", async () => {
    const items = foldersOnDisk().map(({ name, uri: { fsPath } }) => ({
      label: name,
      description: fsPath === context.folder.fsPath ? "current" : undefined,
      detail: fsPath,
      fsPath,
    }));
    const picked = await pick(items, {
      title: "Select the folder that Assay works in",
      placeHolder: "Each folder has its own sessions. Choosing another reloads the window.",
    });
    if (!picked || picked.fsPath === context.folder.fsPath) return;
    await context.extension.workspaceState.update(CHOSEN_FOLDER, picked.fsPath);
    await reloadWindow();
  });

  context.own(
    vscode.workspace.onDidChangeWorkspaceFolders(async ({ removed }) => {
      if (!removed.some((folder) => folder.uri.fsPath === context.folder.fsPath)) return;
      const message = "The folder that Assay works in has left the workspace. Reload the window to move to another.";
      if (await vscode.window.showWarningMessage(message, "Reload Window")) await reloadWindow();
    }),
  );
}

export async function reloadWindow(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.reloadWindow");
}
