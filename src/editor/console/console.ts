import * as vscode from "vscode";
import type { Language } from "../../protocol/environment";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { isMarker } from "./blocks";
import { CONSOLE_SCHEME, consoleAt, ConsoleDocuments, consoleUri } from "./documents";

/** An editor document for each session and language, which runs in that session's kernel. */
export function registerConsole(context: EditorContext, surfaces: Surfaces): void {
  const documents = new ConsoleDocuments(context.extension.workspaceState);
  context.own(
    vscode.workspace.registerFileSystemProvider(CONSOLE_SCHEME, documents, { isCaseSensitive: true }),
    vscode.languages.registerCodeLensProvider({ scheme: CONSOLE_SCHEME }, { provideCodeLenses: runLenses }),
  );
  context.subscribe((event) => {
    if (event.type !== "sessions.changed") return;
    context.quietly(
      documents.prune(async (sessionKey) => (await context.client.request("session/get", { sessionKey })) !== null),
    );
  });

  context.command("assay.openConsole", () => openConsole(context.active.sessionKey, "python", surfaces));
  context.command("assay.openRConsole", () => openConsole(context.active.sessionKey, "r", surfaces));

  let started = false;
  const startLanguageServer = ({ uri }: vscode.TextDocument): void => {
    if (started || !consoleAt(uri)) return;
    started = true;
    void context.attempt(async () => (await import("./language-client")).startLanguageClient(context));
  };
  context.own(vscode.workspace.onDidOpenTextDocument(startLanguageServer));
  vscode.workspace.textDocuments.forEach(startLanguageServer);
}

async function openConsole(sessionKey: string, language: Language, surfaces: Surfaces): Promise<void> {
  const document = await vscode.workspace.openTextDocument(consoleUri({ sessionKey, language }));
  const { end } = document.lineAt(document.lineCount - 1).range;
  const viewColumn = surfaces.isInActiveGroup(sessionKey) ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
  await surfaces.showBeside(sessionKey);
  await vscode.window.showTextDocument(document, { viewColumn, preview: false, selection: new vscode.Range(end, end) });
}

function runLenses(document: vscode.TextDocument): vscode.CodeLens[] {
  return Array.from({ length: document.lineCount }, (_, line) => document.lineAt(line))
    .filter(({ text }) => isMarker(text))
    .map(({ range, lineNumber }) => {
      return new vscode.CodeLens(range, {
        title: "Run",
        command: "assay.runBlock",
        arguments: [document.uri, lineNumber],
      });
    });
}
