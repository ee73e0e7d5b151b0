import * as vscode from "vscode";
import type { StopReason } from "../../protocol/agent";
import type { PendingApproval } from "../../protocol/approval";
import { rootAgentId } from "../../base/root-agent";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";
import { tabTitle } from "./chat";
import type { Surfaces } from "./surfaces";

const ENDINGS: Record<StopReason, string | null> = {
  completed: "has finished",
  submitted: "has finished",
  max_turns: "stopped at its limit of turns",
  no_progress: "stopped because it made no progress",
  budget: "stopped at its budget",
  error: "failed",
  cancelled: null,
};

/** Tells the user of what happens out of sight: a wait for approval, and the end of a long run. */
export function registerNotifications(context: EditorContext, surfaces: Surfaces): void {
  const startedAt = new Map<string, number>();
  const waiting = new Map<string, PendingApproval>();
  const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration("assay");

  async function notify(sessionKey: string, news: string): Promise<void> {
    const seen = vscode.window.state.focused && surfaces.isVisible({ sessionKey });
    if (seen || !settings().get<boolean>("notifications")) return;
    const message = plainText(`“${await tabTitle(context, { sessionKey })}” ${news}.`);
    if (await vscode.window.showInformationMessage(message, "Show")) await surfaces.reveal({ sessionKey });
  }

  function updateBadge(): void {
    surfaces.setBadge(waiting.size > 0 ? { value: waiting.size, tooltip: "Waiting for approval" } : undefined);
  }

  context.subscribe((event) => {
    if (event.type === "approval.requested") {
      const { sessionKey, approval } = event;
      // When many children ask at once, one notification speaks for them all.
      const first = ![...waiting.values()].some((other) => other.sessionKey === sessionKey);
      waiting.set(approval.approvalId, approval);
      updateBadge();
      if (first) void notify(sessionKey, "is waiting for your approval");
    } else if (event.type === "approval.settled") {
      waiting.delete(event.approvalId);
      updateBadge();
    } else if (event.type === "run.started" && event.agentId === rootAgentId(event.sessionKey)) {
      startedAt.set(event.agentId, Date.now());
    } else if (event.type === "run.ended") {
      const seconds = (Date.now() - (startedAt.get(event.agentId) ?? Infinity)) / 1000;
      startedAt.delete(event.agentId);
      const news = ENDINGS[event.stopReason];
      if (news && seconds >= settings().get<number>("longRunSeconds", 0)) void notify(event.sessionKey, news);
    }
  });
}
