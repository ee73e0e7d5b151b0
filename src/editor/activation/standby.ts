import * as vscode from "vscode";
import { z } from "zod";
import { AssayError, messageOf } from "../../base/errors";
import { fromChatPageSchema, type ToChatPage } from "../../protocol/chat-page";
import type { Entry } from "../../protocol/conversation";
import { NO_USAGE } from "../../protocol/usage";
import { watchConfigFile } from "../config-file";
import type { ExtensionBase } from "../context";
import { attempt, showError } from "../errors";
import { reloadWindow } from "../folder";
import { loadPage } from "../pages/page";

const manifestSchema = z.object({
  contributes: z.object({
    commands: z.array(z.object({ command: z.string() })),
    views: z.record(z.string(), z.array(z.object({ id: z.string(), type: z.string().optional() }))),
  }),
});

type Failure = { fault: unknown } | undefined;

/** Stands in for every view and command while no folder is open, or after a failure to open it, and says why. */
export async function standBy(base: ExtensionBase, failure: Failure, checkConfig: () => Promise<void>): Promise<void> {
  const { extension, log } = base;
  const reason =
    failure?.fault ??
    new AssayError("usage.no-folder", "Assay works in a folder, and none is open.", {
      remedy: "Open the folder that has your data.",
    });
  const { commands, views } = manifestSchema.parse(extension.extension.packageJSON).contributes;
  const registered = new Set(await vscode.commands.getCommands());
  const emptyTree = { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item };

  extension.subscriptions.push(
    vscode.window.registerWebviewViewProvider("assay.chat", {
      resolveWebviewView: (view) => showReason(base, view, failure),
    }),
    ...Object.values(views)
      .flat()
      .filter(({ type }) => type !== "webview")
      .map(({ id }) => vscode.window.registerTreeDataProvider(id, emptyTree)),
    ...commands
      .filter(({ command }) => !registered.has(command))
      .map(({ command }) => vscode.commands.registerCommand(command, () => showError(reason, log))),
  );
  if (!failure) return;
  showError(reason, log);
  extension.subscriptions.push(watchConfigFile(() => attempt(() => checkConfig().then(offerReload), log)));
}

function showReason(base: ExtensionBase, view: vscode.WebviewView, failure: Failure): void {
  const post = loadPage(base, view, {
    name: "chat",
    title: "Assay",
    messages: fromChatPageSchema,
    onMessage(message): unknown {
      if (message.type === "ready") return describe(failure).forEach(post);
      if (message.type !== "action" && message.type !== "send" && message.type !== "run-code") return;
      if (!failure) return vscode.commands.executeCommand("vscode.openFolder");
      if (message.type === "action" && message.action === "retry") return reloadWindow();
      if (message.type === "send") post({ ...message, type: "compose" });
      throw failure.fault;
    },
  });
}

function describe(failure: Failure): ToChatPage[] {
  const text = `Assay could not start. ${messageOf(failure?.fault)}`;
  const entries: Entry[] = failure ? [{ id: "fault", type: "notice", level: "error", text, action: "retry" }] : [];
  return [
    {
      type: "context",
      context: {
        surface: "sidebar",
        workspace: failure ? "open" : "none",
        model: null,
        environments: { python: null, r: null },
        approval: "ask",
        offerSandbox: false,
        commands: [],
      },
    },
    {
      type: "view",
      view: {
        sessionKey: "standby",
        agentId: "standby",
        title: "",
        child: null,
        entries,
        children: [],
        approvals: [],
        running: false,
        activity: null,
        stall: null,
        usage: NO_USAGE,
        runUsage: NO_USAGE,
        restorable: false,
      },
    },
  ];
}

async function offerReload(): Promise<void> {
  if (await vscode.window.showInformationMessage("Assay's config file is in order.", "Reload Window")) {
    await reloadWindow();
  }
}
