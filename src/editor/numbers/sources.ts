// Leads from a number in a document to its cell: on hover, and with Go to Definition.
import * as vscode from "vscode";
import { clip, fenced } from "../../base/text";
import type { CellSummary } from "../../protocol/cell";
import { explainNumber, STATUS_NAMES } from "../../protocol/number";
import type { EditorContext } from "../context";
import type { Mark, MarkedDocuments } from "./marked-documents";

const SCHEME = "assay-cell";
const OUTPUT_CHARACTERS = 100_000;
const HOVER_LINES = 5;

export function registerSources(
  context: EditorContext,
  selector: vscode.DocumentSelector,
  documents: MarkedDocuments,
): void {
  const cellOf = async (cellId: string | undefined): Promise<CellSummary | null> =>
    cellId === undefined ? null : context.client.request("cell/get", { cellId });

  context.own(
    vscode.languages.registerHoverProvider(selector, {
      async provideHover(document, position) {
        const mark = await documents.at(document, position);
        return mark && new vscode.Hover(describe(mark, await cellOf(mark.match?.cellId)), mark.range);
      },
    }),
    vscode.languages.registerDefinitionProvider(selector, {
      async provideDefinition(document, position) {
        const mark = await documents.at(document, position);
        const cell = await cellOf(mark?.cellId ?? undefined);
        if (!mark || !cell) return undefined;
        const path = `/cell ${cell.cellId.slice(0, 8)}.${cell.language === "r" ? "R" : "py"}`;
        const line = (mark.match?.line ?? 1) - 1;
        const targetUri = vscode.Uri.from({ scheme: SCHEME, path, query: cell.cellId });
        return [{ originSelectionRange: mark.range, targetUri, targetRange: new vscode.Range(line, 0, line, 0) }];
      },
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ query }) {
        const cell = await cellOf(query);
        const printed = await context.client.request("document/cellOutput", { cellId: query });
        return cell ? withOutput(cell, printed) : "# This cell is no longer on record.\n";
      },
    }),
  );
}

function describe(mark: Mark, cell: CellSummary | null): vscode.MarkdownString[] {
  const status = new vscode.MarkdownString(`**${STATUS_NAMES[mark.status]}.** `).appendText(explainNumber(mark));
  if (!cell) return [status];
  const { sessionKey, agentId, cellId, code, language } = cell;
  const line = mark.match?.line ?? 1;
  const lines = code.split(/\r?\n/).slice(Math.max(0, line - HOVER_LINES), line);
  const address = encodeURIComponent(JSON.stringify([{ sessionKey, agentId, cellId }]));
  const link = new vscode.MarkdownString(`[Show the cell in the chat](<command:assay.revealCell?${address}>)`);
  link.isTrusted = { enabledCommands: ["assay.revealCell"] };
  return [status, new vscode.MarkdownString(fenced(lines.join("\n"), language)), link];
}

function withOutput({ code, startedAt }: CellSummary, printed: string): string {
  const output = clip(printed, OUTPUT_CHARACTERS).replace(/^/gm, "# ");
  return `${code.trimEnd()}\n\n# Output, ${new Date(startedAt).toLocaleString()}:\n${output}\n`;
}
