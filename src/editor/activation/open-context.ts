import * as vscode from "vscode";
import { EDITOR_PROVIDER, Workbench } from "../../sdk/workbench";
import { EditorContext, type ExtensionBase } from "../context";
import { EditorPython } from "../environments/editor-python";
import { editorModels } from "../models/editor-models";
import { storedKey } from "../models/keys";
import { plainText } from "../plain-text";
import { readSettings } from "../settings";

/** Opens the folder's workbench, with what the editor adds to it: keys, models, trust and its choice of Python. */
export async function openContext({ extension, log }: ExtensionBase, folder: vscode.Uri): Promise<EditorContext> {
  const python = new EditorPython(folder, log);
  extension.subscriptions.push(python);
  const workbench = await Workbench.open({
    ...readSettings(),
    workspace: folder.fsPath,
    log,
    approver: "interactive",
    secrets: (provider) => storedKey(extension, provider),
    hosted: { [EDITOR_PROVIDER]: editorModels },
    trusted: () => vscode.workspace.isTrusted,
    followSelection: () => python.current(),
  });
  workbench.environments.setExternalSource(() => python.known());
  for (const notice of workbench.notices) void vscode.window.showWarningMessage(plainText(notice));

  const context = new EditorContext({ extension, log, workbench, folder, python });
  const changed = (): void => context.choices.fire();
  context.own(python.onDidChange(changed), vscode.workspace.onDidGrantWorkspaceTrust(changed));
  return context;
}
