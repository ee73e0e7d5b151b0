import * as vscode from "vscode";
import { AssayError } from "../base/errors";
import type { ApprovalMode } from "../protocol/approval";
import { openOrCreate, watchConfigFile } from "./config-file";
import type { EditorContext } from "./context";
import { pick, plainText } from "./plain-text";
import { onDidChangeSettings, readSettings, saveSettings } from "./settings";

const APPROVAL_MODES: (vscode.QuickPickItem & { mode: ApprovalMode })[] = [
  { mode: "ask", label: "Ask", detail: "Each cell and each change to a file waits for your approval." },
  { mode: "sandbox", label: "Sandbox", detail: "Cells run unasked, and can write only to the workspace." },
  { mode: "auto", label: "Auto", detail: "Everything runs unasked, with your own permissions." },
];

/** Keeps the server in step with the settings and the config file, and offers the commands that edit them. */
export function registerConfiguration(context: EditorContext): void {
  const { client, choices } = context;

  context.own(
    onDidChangeSettings(async () => {
      await context.attempt(() => client.request("client/configure", readSettings()));
      choices.fire();
    }),
    watchConfigFile(async () => {
      await context.attempt(() => client.request("workspace/reloadConfig", {}));
      choices.fire();
    }),
  );

  context.command("assay.selectApproval", () => selectApproval(context));
  context.command("assay.addDataFolder", () => pickDataFolder(context));
  context.command("assay.openMemory", () => openOrCreate(client.workspace.memoryPath, ""));
}

async function selectApproval({ client, active }: EditorContext): Promise<void> {
  const noSandbox = !(await client.request("workspace/hasSandbox", {}));
  const { approval } = await client.request("session/settings", { sessionKey: active.sessionKey });
  const note = (mode: ApprovalMode): string | undefined => {
    if (mode === "sandbox" && noSandbox) return "not available on this machine";
    return mode === approval ? "current" : undefined;
  };
  const items = APPROVAL_MODES.map((item) => ({ ...item, description: note(item.mode) }));
  const picked = await pick(items, { title: "What may the agent do without asking?" });
  if (picked?.mode === "sandbox" && noSandbox) {
    throw new AssayError("usage.no-sandbox", "No sandbox can be set up on this machine.", {
      remedy: "It needs bubblewrap on Linux, or macOS.",
    });
  }
  if (picked) await saveSettings({ approval: picked.mode });
}

async function pickDataFolder(context: EditorContext): Promise<void> {
  const options = { title: "Add a folder that the agent's file tools may use", canSelectFolders: true };
  const [uri] = (await vscode.window.showOpenDialog({ ...options, canSelectFiles: false })) ?? [];
  if (uri) await addDataFolder(context, uri.fsPath);
}

export async function addDataFolder({ client }: EditorContext, folder: string): Promise<void> {
  await client.request("workspace/addDataFolder", { folder });
  void vscode.window.showInformationMessage(plainText(`The agent's file tools can now use ${folder}.`));
}
