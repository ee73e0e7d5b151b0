import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { counted } from "../../base/text";
import type { CellResult } from "../../protocol/cell";

const SHOWN_CHARACTERS = 100;
const HOVER_CHARACTERS = 4000;

interface Mark {
  line: number;
  /** Null while the cell runs. */
  result: CellResult | null;
}

/** Puts a word on how each cell went at the end of its code, until that is edited. The chat has the whole output. */
export class InlineResults implements vscode.Disposable {
  readonly #marks = new WeakMap<vscode.TextDocument, Set<Mark>>();
  readonly #decoration = vscode.window.createTextEditorDecorationType({ after: { margin: "0 0 0 2em" } });
  readonly #listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument((change) => this.#follow(change)),
    vscode.window.onDidChangeVisibleTextEditors(() => this.#draw()),
  );

  async show(document: vscode.TextDocument, line: number, running: Promise<CellResult>): Promise<void> {
    const marks = this.#marks.get(document) ?? new Set();
    const mark: Mark = { line, result: null };
    for (const other of marks) if (other.line === line) marks.delete(other);
    this.#marks.set(document, marks.add(mark));
    this.#draw();
    try {
      mark.result = await running;
    } finally {
      if (!mark.result) marks.delete(mark);
      this.#draw();
    }
  }

  dispose(): void {
    this.#decoration.dispose();
    this.#listeners.dispose();
  }

  #follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const marks = this.#marks.get(document);
    if (!marks?.size) return;
    for (const { range, text } of contentChanges) {
      for (const mark of marks) {
        const addsLinesBelow = range.isEmpty && range.start.character > 0 && /^\r?\n/.test(text);
        if (range.end.line < mark.line) mark.line += text.split("\n").length - 1 - (range.end.line - range.start.line);
        else if (range.start.line <= mark.line && !addsLinesBelow) marks.delete(mark);
      }
    }
    this.#draw();
  }

  #draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = this.#marks.get(editor.document);
      if (!marks) continue;
      editor.setDecorations(
        this.#decoration,
        [...marks].map((mark) => decorationOf(editor.document, mark)),
      );
    }
  }
}

function decorationOf(document: vscode.TextDocument, { line, result }: Mark): vscode.DecorationOptions {
  const { end } = document.validateRange(new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER));
  const failed = result !== null && result.status !== "ok";
  const output = result ? textOf(result) : "";
  const color = new vscode.ThemeColor(failed ? "errorForeground" : "descriptionForeground");
  const contentText = result ? `${failed ? "✗" : "✓"} ${firstWords(result, output)}` : "running…";
  const hoverMessage = output
    ? new vscode.MarkdownString().appendCodeblock(output.slice(0, HOVER_CHARACTERS), "text")
    : [];
  return { range: new vscode.Range(end, end), hoverMessage, renderOptions: { after: { contentText, color } } };
}

function textOf({ stdout, value, error }: CellResult): string {
  return stripVTControlCharacters(stdout + (error?.traceback ?? value ?? "")).trimEnd();
}

function firstWords({ status, error, displays, findings }: CellResult, output: string): string {
  if (status === "ok" && findings.length > 0) return `${counted(findings.length, "finding")} in the chat`;
  const lines = (error ? `${error.name}: ${error.message}` : status === "ok" ? output : status).split("\n");
  if (!error && (lines.length > 1 || displays.length > 0)) return "output in the chat";
  const [line = ""] = lines;
  return line.length > SHOWN_CHARACTERS ? `${line.slice(0, SHOWN_CHARACTERS)}…` : line;
}
