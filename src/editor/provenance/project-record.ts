import * as vscode from "vscode";
import { counted } from "../../base/text";
import { describeSaved, listingOf, RECORD_FOLDER, RECORD_HOLDS, type Review } from "../../protocol/project-record";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";
import { uriOf } from "./naming";

const SCHEME = "assay-review";

/** Saves the project's record, and shows the code of one before it runs here. */
export function registerProjectRecord(context: EditorContext): void {
  const listings = new Map<string, string>();
  context.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => listings.get(query),
    }),
  );
  context.approvals.review = async (review: Review) => {
    const query = String(listings.size);
    listings.set(query, listingOf(review));
    const ending = review.cells.some(({ language }) => language === "python") ? "py" : "R";
    await vscode.window.showTextDocument(
      vscode.Uri.from({ scheme: SCHEME, path: `/From the record.${ending}`, query }),
    );
    // Not modal, since the code must be scrolled through first.
    const question = `The code of ${counted(review.cells.length, "cell")} came with the project's record. Run it on this machine?`;
    return (await vscode.window.showWarningMessage(question, "Run", "Cancel")) === "Run";
  };
  context.command("assay.saveProvenance", () => save(context));
}

async function save(context: EditorContext): Promise<void> {
  const saved = await context.client.request("artifact/saveRecord", {});
  const { showInformationMessage, showWarningMessage } = vscode.window;
  for (const warning of saved.warnings) void showWarningMessage(plainText(warning));
  const buttons = saved.cells > 0 ? ["Show"] : [];
  void showInformationMessage(plainText(`${describeSaved(saved)} ${RECORD_HOLDS}`), ...buttons).then(
    (chosen) => chosen && vscode.commands.executeCommand("revealInExplorer", uriOf(context, RECORD_FOLDER)),
  );
}
