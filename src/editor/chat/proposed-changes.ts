import { basename } from "node:path";
import * as vscode from "vscode";
import type { ProposedEdit } from "../../protocol/approval";
import type { EditorContext } from "../context";

const SCHEME = "assay-change";

/** Shows what `write_file` or `edit_file` would do, as a read-only diff that closes when the approval is answered. */
export function registerProposedChanges(context: EditorContext): void {
  const changes = new Map<string, ProposedEdit>();

  context.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query, fragment }) =>
        changes.get(query)?.[fragment === "before" ? "before" : "after"] ?? "",
    }),
  );

  context.subscribe((event) => {
    if (event.type === "approval.requested" && event.approval.change) {
      changes.set(event.approval.approvalId, event.approval.change);
    } else if (event.type === "approval.settled" && changes.delete(event.approvalId)) {
      void vscode.window.tabGroups.close(diffTabs(event.approvalId), true);
    }
  });

  context.command("assay.showProposedChange", async (approvalId: string) => {
    const change = changes.get(approvalId);
    if (!change) return;
    const name = basename(change.path);
    const sides = ["before", "after"].map((fragment) =>
      vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: approvalId, fragment }),
    );
    const title = `${name} (${change.before === null ? "proposed file" : "proposed change"})`;
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: true });
  });
}

function diffTabs(approvalId: string): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) =>
        input instanceof vscode.TabInputTextDiff &&
        input.modified.scheme === SCHEME &&
        input.modified.query === approvalId,
    );
}
