// Provenance is told of each file that the user saves, so that it is not put down to a cell that runs meanwhile.
import * as vscode from "vscode";
import type { EditorContext } from "./context";

export function registerSaves(context: EditorContext): void {
  const note = ({ uri }: { uri: vscode.Uri }): Promise<void> => noteSave(context, uri);
  context.own(
    vscode.workspace.onWillSaveTextDocument((save) => save.waitUntil(note(save.document))),
    vscode.workspace.onDidSaveTextDocument(note),
    vscode.workspace.onWillSaveNotebookDocument((save) => save.waitUntil(note(save.notebook))),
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
  await noteSave(context, uri);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(content));
}

export async function noteSave({ client }: EditorContext, uri: vscode.Uri): Promise<void> {
  if (uri.scheme === "file") await client.request("workspace/noteSave", { path: uri.fsPath });
}

/** A name that is one visible file on every platform. */
export function safeFileName(name: string): string {
  const cleaned = name.replace(/[\\/:*?"<>|\p{Cc}]+/gu, "-").replace(/^[-.\s]+|[.\s]+$/g, "");
  return Array.from(cleaned).slice(-60).join("") || "untitled";
}

/** A file's name from a session's title, without the sentence's last mark. */
export function nameFromTitle(title: string): string {
  return Array.from(title)
    .slice(0, 50)
    .join("")
    .replace(/[?.!\s]+$/, "");
}
