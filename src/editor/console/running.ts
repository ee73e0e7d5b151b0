import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { blockAt, codeOfLines, type Block } from "./blocks";
import { consoleAt, type ConsoleAddress } from "./documents";
import { InlineResults } from "./inline-results";

/** Runs the selection or a `# %%` block of a console, or of any Python or R file, as a cell of the user's. */
export function registerRunning(context: EditorContext, surfaces: Surfaces): void {
  const results = new InlineResults();
  context.own(vscode.Disposable.from(results));

  const run = async (document: vscode.TextDocument, lines: string[], firstLine: number): Promise<void> => {
    const { sessionKey, language } = targetOf(context, document);
    requireTrust();
    const code = codeOfLines(lines);
    if (code === "") return;
    const lastLine = firstLine + lines.findLastIndex((line) => line.trim() !== "");
    const running = results.show(
      document,
      lastLine,
      context.client.request("cell/run", { sessionKey, code, language }),
    );
    await Promise.all([running, surfaces.showBeside(sessionKey)]);
  };

  const runAtCursor = async (advance: boolean): Promise<void> => {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw notCode();
    const { document, selection } = editor;
    const lines = linesOf(document);
    const block = blockAt(lines, selection.active.line);
    const chosen = selection.isEmpty ? lines.slice(block.start, block.end) : selectedLines(document, selection);
    const running = run(document, chosen, selection.isEmpty ? block.start : selection.start.line);
    const tidying = async (): Promise<void> => {
      if (!consoleAt(document.uri)) return;
      if (advance && selection.isEmpty && codeOfLines(chosen) !== "") await moveAfter(editor, block);
      await document.save();
    };
    await Promise.all([running, tidying()]);
  };

  context.command("assay.runSelection", () => runAtCursor(false));
  context.command("assay.runAndAdvance", () => runAtCursor(true));
  context.command("assay.runBlock", async (uri: vscode.Uri, line: number) => {
    const document = await vscode.workspace.openTextDocument(uri);
    const lines = linesOf(document);
    const { start, end } = blockAt(lines, line);
    await run(document, lines.slice(start, end), start);
  });
}

/** A console has its own session. A file runs in the one that the user was last in. */
function targetOf({ active }: EditorContext, { uri, languageId }: vscode.TextDocument): ConsoleAddress {
  const own = consoleAt(uri);
  if (own) return own;
  if (languageId !== "python" && languageId !== "r") throw notCode();
  return { sessionKey: active.sessionKey, language: languageId };
}

function notCode(): AssayError {
  return new AssayError("usage.run", "Run in Assay needs Python or R code.", {
    remedy: 'Put the cursor in such a file, or use "Assay: Open Python Console".',
  });
}

function linesOf(document: vscode.TextDocument): string[] {
  return document.getText().split(/\r?\n/);
}

/** A selection that begins in a line's indentation takes all of it, so that the lines stay aligned. */
function selectedLines(document: vscode.TextDocument, selection: vscode.Selection): string[] {
  const { start } = selection;
  const inIndentation = start.character <= document.lineAt(start).firstNonWhitespaceCharacterIndex;
  return document.getText(selection.with(inIndentation ? start.with({ character: 0 }) : start)).split(/\r?\n/);
}

/** To the next block; after the last, to a new one. */
async function moveAfter(editor: vscode.TextEditor, { end }: Block): Promise<void> {
  const { document } = editor;
  const isLast = end === document.lineCount;
  if (isLast) {
    const last = document.lineAt(end - 1);
    await editor.edit((edit) => edit.insert(last.range.end, `${last.isEmptyOrWhitespace ? "" : "\n"}\n# %%\n`));
  }
  const place = document.lineAt(isLast ? document.lineCount - 1 : Math.min(end + 1, document.lineCount - 1)).range.end;
  editor.selection = new vscode.Selection(place, place);
  editor.revealRange(editor.selection);
}
