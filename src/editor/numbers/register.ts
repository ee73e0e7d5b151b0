// Keeps the numbers of a manuscript under watch. Nothing here edits a document, except a quick fix that the user picks.
import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import { counted } from "../../base/text";
import { describeNumber, DOCUMENT_ENDINGS } from "../../protocol/number";
import type { EditorContext } from "../context";
import { MarkedDocuments, type Mark } from "./marked-documents";
import { registerSources } from "./sources";

const TYPING_MS = 600;

export function registerNumbers(context: EditorContext): void {
  const documents = new MarkedDocuments(context);
  // By name, since VS Code knows Quarto and R Markdown as languages only through other extensions.
  const selector = { scheme: context.folder.scheme, pattern: `**/*.{${DOCUMENT_ENDINGS.join(",")}}` };
  const diagnostics = vscode.languages.createDiagnosticCollection("assay");
  let timer: NodeJS.Timeout | undefined;

  async function show(document: vscode.TextDocument): Promise<Mark[]> {
    const asked = documents.of(document);
    const marks = (await asked) ?? [];
    if (!document.isClosed && documents.of(document) === asked)
      diagnostics.set(document.uri, outdated(marks).map(toDiagnostic));
    return marks;
  }
  function schedule(): void {
    clearTimeout(timer);
    const open = (): vscode.TextDocument[] =>
      vscode.workspace.textDocuments.filter((one) => vscode.languages.match(selector, one));
    timer = setTimeout(() => context.quietly(Promise.all(open().map(show))), TYPING_MS);
  }
  function checkAgain(): void {
    documents.forget();
    schedule();
  }
  async function choose(checked: boolean): Promise<Mark[]> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || document.isUntitled)
      throw new AssayError("usage.document", "No saved document is open.", { remedy: "Open your manuscript first." });
    await context.client.request("document/choose", { path: document.uri.fsPath, checked });
    checkAgain();
    return show(document);
  }

  context.own(
    diagnostics,
    { dispose: () => clearTimeout(timer) },
    vscode.workspace.onDidOpenTextDocument(schedule),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => vscode.languages.match(selector, document) && schedule(),
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => diagnostics.delete(uri)),
    context.freshness.event(checkAgain),
    vscode.languages.registerCodeActionsProvider(
      selector,
      {
        provideCodeActions: async (document, range) =>
          fixesAt(document.uri, range, (await documents.of(document)) ?? []),
      },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
  context.subscribe(
    (event) => event.type === "entry" && event.entry.type === "cell" && event.entry.cell.endedAt && checkAgain(),
  );
  context.command("assay.checkNumbers", async () => {
    const marks = await choose(true);
    const computed = marks.filter(({ status }) => status === "computed").length;
    void vscode.window.showInformationMessage(
      `${computed} of ${counted(marks.length, "number")} computed, ${outdated(marks).length} outdated. Assay will keep checking this document.`,
    );
  });
  context.command("assay.stopCheckingNumbers", () => choose(false));
  registerSources(context, selector, documents);
  schedule();
}

function outdated(marks: Mark[]): Mark[] {
  return marks.filter(({ status }) => status === "outdated");
}

function toDiagnostic(mark: Mark): vscode.Diagnostic {
  const message = mark.now === undefined ? `${describeNumber(mark)}. ${mark.reason}` : describeNumber(mark);
  return Object.assign(new vscode.Diagnostic(mark.range, message, vscode.DiagnosticSeverity.Warning), {
    source: "Assay",
  });
}

function fixesAt(uri: vscode.Uri, place: vscode.Range, marks: Mark[]): vscode.CodeAction[] {
  const fixable = marks.filter(({ now }) => now !== undefined);
  const fix = (title: string, fixed: Mark[]): vscode.CodeAction => {
    const edit = new vscode.WorkspaceEdit();
    for (const { range, now, text } of fixed) edit.replace(uri, range, now ?? text);
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    return Object.assign(action, { edit, diagnostics: fixed.map(toDiagnostic), isPreferred: fixed.length === 1 });
  };
  const here = fixable.filter(({ range }) => range.intersection(place));
  const all =
    here.length > 0 && fixable.length > 1 ? [fix(`Update all ${fixable.length} outdated numbers`, fixable)] : [];
  return [...here.map((mark) => fix(`Change ${mark.text} to ${mark.now}`, [mark])), ...all];
}
