import * as vscode from "vscode";
import type { Language } from "../../protocol/environment";

/** Puts a cell into the open notebook, script or console of its language, and otherwise into a new script. */
export async function insertCode(code: string, language: Language): Promise<void> {
  const { activeNotebookEditor, activeTextEditor, visibleNotebookEditors, visibleTextEditors } = vscode.window;
  const script = [activeTextEditor, ...visibleTextEditors].find(
    (editor) =>
      [language, `assay-${language}`].includes(editor?.document.languageId ?? "") &&
      editor?.document.uri.scheme !== "vscode-notebook-cell",
  );
  const notebook = activeNotebookEditor ?? (script ? undefined : visibleNotebookEditors[0]);
  if (notebook) await insertIntoNotebook(notebook, code, language);
  else if (script) await insertIntoScript(script, code);
  else
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language, content: `${code}\n` }));
}

async function insertIntoNotebook(editor: vscode.NotebookEditor, code: string, language: Language): Promise<void> {
  const index = Math.min(editor.selections[0]?.end ?? Infinity, editor.notebook.cellCount);
  const cell = new vscode.NotebookCellData(vscode.NotebookCellKind.Code, code, language);
  const edit = new vscode.WorkspaceEdit();
  edit.set(editor.notebook.uri, [vscode.NotebookEdit.insertCells(index, [cell])]);
  await vscode.workspace.applyEdit(edit);
  editor.selection = new vscode.NotebookRange(index, index + 1);
  editor.revealRange(editor.selection);
}

/** The code gets lines of its own, at the cursor's line or below it. Nothing of the user's is replaced. */
async function insertIntoScript({ document, viewColumn, selection }: vscode.TextEditor, code: string): Promise<void> {
  const editor = await vscode.window.showTextDocument(document, viewColumn);
  const { range, text } = document.lineAt(selection.end);
  await editor.edit((edit) => edit.insert(range.end, text === "" ? `${code}\n` : `\n${code}`));
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
