import * as vscode from "vscode";
import type { AgentAddress } from "../../protocol/agent";
import type { ToChatPage } from "../../protocol/chat-page";
import { newSessionKey } from "../active-conversation";
import type { EditorContext } from "../context";
import { pick } from "../plain-text";
import { attachUris, selectionAttachment } from "./attachments";
import type { Surfaces } from "./surfaces";
import { startTour } from "./tour";

const ANALYZE = "Describe this data: its columns, its quality, and what stands out.";
/** The side bar's menu has a twin of each, since the active conversation may be another one, in a tab. */
const SIDEBAR_COMMANDS = [
  "openInTab",
  "exportReport",
  "exportSessionNotebook",
  "openConsole",
  "restartKernel",
  "restoreVariables",
];

export function registerChat(context: EditorContext, surfaces: Surfaces): void {
  const { active, client } = context;
  const tellSession = (message: ToChatPage): Promise<void> =>
    surfaces.reveal({ sessionKey: active.sessionKey }, message);
  /** A root may be named by its `agentId`, as in a cell's record. */
  const normal = async ({ sessionKey, agentId }: AgentAddress): Promise<AgentAddress> =>
    agentId !== undefined && (await client.request("child/get", { agentId }))
      ? { sessionKey, agentId }
      : { sessionKey };

  context.command("assay.newSession", () =>
    surfaces.reveal({ sessionKey: newSessionKey() }, { type: "compose", attachments: [], mode: "ask" }),
  );
  context.command("assay.openSession", async () => {
    const sessionKey = await pickSession(context);
    if (sessionKey !== undefined) await surfaces.reveal({ sessionKey });
  });
  context.command("assay.showSessions", async () => (await surfaces.openSidebar()).post({ type: "show-sessions" }));
  context.command("assay.openInTab", () => void surfaces.openTab(active.address));
  context.command("assay.revealCell", async (cell: AgentAddress & { cellId: string }) => {
    // A cell that a refresh ran is in the chat only as it first ran.
    const { repeats = cell.cellId } = (await client.request("cell/get", { cellId: cell.cellId })) ?? {};
    await surfaces.reveal(await normal(cell), { type: "reveal-cell", cellId: repeats });
  });
  context.command("assay.exportReport", () => surfaces.reveal(active.address, { type: "export-report" }));
  context.command("assay.runCode", () => tellSession({ type: "compose", attachments: [], mode: "python" }));
  context.command("assay.takeTour", () => startTour(context, (sessionKey) => surfaces.reveal({ sessionKey })));

  for (const name of SIDEBAR_COMMANDS) {
    context.command(`assay.sidebar.${name}`, () => {
      active.set(surfaces.sidebarAddress);
      return vscode.commands.executeCommand(`assay.${name}`);
    });
  }

  // The Explorer passes the file that was clicked and all that are selected; a tab passes its file and its group.
  context.command("assay.analyze", async (clicked?: unknown, selected?: unknown) => {
    const given = [selected, [clicked]].find(isUriList);
    const uris = given ?? (await vscode.window.showOpenDialog({ title: "Analyze a File", defaultUri: context.folder }));
    if (uris)
      await tellSession({ type: "compose", attachments: await attachUris(context, uris), text: ANALYZE, mode: "ask" });
  });
  context.command("assay.askAboutSelection", () => {
    const editor = vscode.window.activeTextEditor;
    return tellSession({
      type: "compose",
      attachments: editor ? [selectionAttachment(context, editor)] : [],
      mode: "ask",
    });
  });
}

function isUriList(value: unknown): value is vscode.Uri[] {
  return Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof vscode.Uri);
}

async function pickSession({ client }: EditorContext): Promise<string | undefined> {
  const dates = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
  const items = (await client.request("session/list", {})).map(({ key, title, updatedAt }) => ({
    key,
    label: title || "Untitled session",
    description: Number.isNaN(Date.parse(updatedAt)) ? updatedAt : dates.format(new Date(updatedAt)),
  }));
  const placeHolder = items.length > 0 ? "Most recent first" : "This folder has no sessions yet";
  return (await pick(items, { title: "Open Session", placeHolder }))?.key;
}
