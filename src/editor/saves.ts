// Provenance is told of each file that the user saves, so that it is not put down to a cell that runs meanwhile.
import * as vscode from "vscode";
import type { EditorContext } from "./context";
import { safeFileName } from "./paths";

export function registerSaves(context: EditorContext): void {
  const note = ({ uri }: { uri: vscode.Uri }): void => noteSave(context, uri);
  context.own(
    vscode.workspace.onWillSaveTextDocument(({ document }) => note(document)),
    vscode.workspace.onDidSaveTextDocument(note),
    vscode.workspace.onWillSaveNotebookDocument(({ notebook }) => note(notebook)),
    vscode.workspace.onDidSaveNotebookDocument(note),
  );
}

/** In a remote window, the answer may be a place on the user's own machine. */
export async function askWhere(
  { folder }: EditorContext,
  { title, name, filters }: { title: string; name: string; filters: Record<string, string[]> },
): Promise<vscode.Uri | undefined> {
  return vscode.window.showSaveDialog({ title, defaultUri: vscode.Uri.joinPath(folder, safeFileName(name)), filters });
}

export async function saveFile(context: EditorContext, uri: vscode.Uri, content: string | Buffer): Promise<void> {
  noteSave(context, uri);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(content));
}

export function noteSave({ workbench }: EditorContext, uri: vscode.Uri): void {
  if (uri.scheme === "file") workbench.provenance.noteOutsideWrite(uri.fsPath);
}
