import * as vscode from "vscode";
import { Client, type ClientOptions } from "../../client/client";
import { OpenApprovals } from "../approvals";
import { EditorContext, type ExtensionBase } from "../context";
import { EditorPython } from "../environments/editor-python";
import { askEditorModel, listEditorModels } from "../models/editor-models";
import { storedKey, storeKey } from "../models/keys";
import { plainText } from "../plain-text";
import { readSettings } from "../settings";
import { registerFeatures } from "./features";

/** Connects to the folder's server, lends it what only the editor has, and registers every feature. */
export async function startEditor<Connection extends { client: Client }>(
  { extension, log }: ExtensionBase,
  folder: vscode.Uri,
  connect: (options: ClientOptions) => Promise<Connection>,
): Promise<Connection> {
  const python = new EditorPython(folder, log);
  const approvals = new OpenApprovals();
  extension.subscriptions.push(python);
  const connection = await connect({
    ...readSettings(),
    workspace: folder.fsPath,
    approvesInChat: true,
    log,
    handlers: {
      "approval/ask": (approval, { signal }) => approvals.ask(approval, signal),
      "trust/check": () => vscode.workspace.isTrusted,
      "secret/get": async ({ provider }) => (await storedKey(extension, provider)) ?? null,
      "secret/store": ({ provider, key }) => storeKey(extension, provider, key),
      "interpreter/current": async () => (await python.current()) ?? null,
      "interpreter/known": () => python.known(),
      "editorModel/list": listEditorModels,
      "editorModel/reply": askEditorModel,
    },
  });
  const { client } = connection;
  for (const notice of client.workspace.notices) void vscode.window.showWarningMessage(plainText(notice));

  const context = new EditorContext({ extension, log, client, folder, approvals });
  const changed = (): void => context.choices.fire();
  const trusted = (): void => context.quietly(client.request("client/trustChanged", {}).then(changed));
  context.own(python.onDidChange(changed), vscode.workspace.onDidGrantWorkspaceTrust(trusted));
  // Trust may have been granted while the workspace opened.
  trusted();
  registerFeatures(context, python);
  return connection;
}
