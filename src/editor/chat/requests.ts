import * as vscode from "vscode";
import { listed } from "../../base/text";
import type { ChatAction, FromChatPage } from "../../protocol/chat-page";
import { newSessionKey } from "../active-conversation";
import { addDataFolder } from "../configuration";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";
import { saveSettings } from "../settings";
import { attachData, attachUris } from "./attachments";
import type { Chat } from "./chat";
import { openFigure, openLinkedFile, saveFigure, saveReport } from "./files";
import { insertCode } from "./insert-code";
import { findMentions } from "./mentions";
import type { Surfaces } from "./surfaces";
import { startTour } from "./tour";

interface Origin {
  context: EditorContext;
  surfaces: Surfaces;
  chat: Chat;
}

/** Does what a chat page asks for. Its conversation becomes the active one, which commands are about. */
export async function serveRequest(origin: Origin, message: FromChatPage): Promise<unknown> {
  const { context, surfaces, chat } = origin;
  const { client } = context;
  const { address } = chat;
  const { sessionKey } = address;
  context.active.set(address);

  switch (message.type) {
    case "ready":
    case "watch-artifacts":
    case "focus":
      return;
    case "action":
      return perform(origin, message.action);
    case "send":
      return send(origin, message);
    case "run-code":
      return client.request("cell/run", { sessionKey, code: message.code, language: message.language });
    case "rewind":
      return client.request("session/rewind", { sessionKey, entryId: message.entryId, text: message.text });
    case "answer":
      return context.approvals.answer(message.approvalId, { decision: message.decision, code: message.code });
    case "use-sandbox":
      // The change of mode releases the cell that waits.
      return saveSettings({ approval: "sandbox" });
    case "show-diff":
      return run("assay.showProposedChange", message.approvalId);
    case "stop-cell":
      return client.request("cell/stop", { sessionKey, cellId: message.cellId });
    case "undo-cell":
      return undoCell(context, message.cellId);
    case "dismiss-finding":
      return client.request("cell/dismissFinding", { id: message.id, dismissed: message.dismissed });
    case "insert-code":
      return insertCode(message.code, message.language);
    case "copy":
      return vscode.env.clipboard.writeText(message.text);
    case "open-child":
      return surfaces.openTab({ sessionKey, agentId: message.agentId });
    case "stop-child":
      return client.request("session/stop", { sessionKey, agentId: message.agentId });
    case "open-artifact":
      return run("assay.openArtifact", { path: message.path, version: message.version });
    case "show-provenance":
      return run("assay.showProvenance", { path: message.path, version: message.version });
    case "refresh":
      return run("assay.refresh", { path: message.path });
    case "open-link":
      return vscode.env.openExternal(vscode.Uri.parse(message.href, true));
    case "open-file":
      return openLinkedFile(context, message.path);
    case "open-figure":
      return openFigure(context, message);
    case "save-figure":
      return saveFigure(context, message);
    case "report":
      return saveReport(context, message.title, message.html);
    case "add-data-folder":
      return addDataFolder(context, message.folder);
    case "open-session":
      return surfaces.switchSession(chat, message.sessionKey);
    case "rename-session":
      return client.request("session/rename", { sessionKey: message.sessionKey, title: message.title });
    case "delete-session":
      await client.request("session/delete", { sessionKey: message.sessionKey });
      return surfaces.forget(message.sessionKey, chat);
    case "find-mentions":
      return chat.post({ ...message, type: "mentions", matches: await findMentions(context, address, message.query) });
    case "pick-attachments": {
      const options = { title: "Attach Files", openLabel: "Attach", canSelectMany: true, defaultUri: context.folder };
      return attach(origin, (await vscode.window.showOpenDialog(options)) ?? []);
    }
    case "attach-uris":
      return attach(
        origin,
        message.uris.map((uri) => vscode.Uri.parse(uri)),
      );
    case "attach-data":
      return chat.post({ type: "compose", attachments: [await attachData(context, message.name, message.data)] });
  }
}

function perform({ context, surfaces, chat }: Origin, action: ChatAction): unknown {
  switch (action) {
    case "new-session":
      return surfaces.switchSession(chat, newSessionKey());
    case "take-tour":
      return startTour(context, (sessionKey) => surfaces.switchSession(chat, sessionKey));
    case "retry":
      return context.client.request("session/retry", { sessionKey: chat.address.sessionKey });
    case "stop":
      return run("assay.stop");
    case "restore":
      return run("assay.restoreVariables");
    case "connect-model":
      return run("assay.connectModel");
    case "select-model":
      return run("assay.selectModel");
    case "select-environment":
      return run("assay.selectEnvironment");
    case "select-approval":
      return run("assay.selectApproval");
    case "open-folder":
      return run("vscode.openFolder");
    case "manage-trust":
      return run("workbench.trust.manage");
  }
}

function run(command: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(command, ...args);
}

/** A message that is refused goes back into the message box. A run that fails has stored it, and does not reject. */
async function send({ context, chat }: Origin, { text, attachments }: FromChatPage & { type: "send" }): Promise<void> {
  try {
    await context.client.request("session/send", { ...chat.address, text, attachments });
  } catch (error) {
    chat.post({ type: "compose", text, attachments });
    throw error;
  }
}

async function attach({ context, chat }: Origin, uris: vscode.Uri[]): Promise<void> {
  chat.post({ type: "compose", attachments: await attachUris(context, uris) });
}

async function undoCell({ client }: EditorContext, cellId: string): Promise<void> {
  const { changedSince } = await client.request("cell/planUndo", { cellId });
  if (changedSince.length > 0) {
    const question = `${listed(changedSince)} changed after this cell. Undo all the same?`;
    const detail = "Undo replaces those changes too. They are kept as a version, which Restore Version brings back.";
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Undo"))) return;
  }
  const { paths, kept } = await client.request("cell/undo", { cellId });
  const versions = listed(kept.map(({ path, version }) => `version ${version} of ${path}`));
  const where = kept.length > 0 ? ` The later changes are kept as ${versions}.` : "";
  void vscode.window.showInformationMessage(plainText(`Put back ${listed(paths) || "no file"}.${where}`));
}
