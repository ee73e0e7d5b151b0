import * as vscode from "vscode";
import type { ModelInfo, ModelSelector } from "../../protocol/model";
import { EDITOR_PROVIDER, TOUR_MODEL } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { pick } from "../plain-text";
import { readSettings, saveSettings } from "../settings";

type Row = vscode.QuickPickItem & { selector?: ModelSelector };

export function registerModelPicker(context: EditorContext): void {
  const { workbench, active, choices } = context;

  context.command("assay.selectModel", async () => {
    const { sessionKey } = active;
    const picked = await pick(modelRows(context, sessionKey), {
      title: "Select Model",
      placeHolder: "The model gets your messages and the output of cells",
      matchOnDescription: true,
    });
    if (picked?.selector) await useModel(context, sessionKey, picked.selector);
    else if (picked) await vscode.commands.executeCommand("assay.connectModel");
  });

  /** Only a listing tells where a model of the editor sends its data, and it wakes the extensions that provide them. */
  async function describeEditorModel(): Promise<void> {
    if (workbench.modelOf(active.sessionKey)?.provider !== EDITOR_PROVIDER) return;
    await workbench.models.choices();
    choices.fire();
  }
  const markWalkthrough = (): unknown =>
    vscode.commands.executeCommand("setContext", "assay.hasModel", hasRealModel(workbench.modelOf(active.sessionKey)));

  context.own(choices.event(markWalkthrough), vscode.lm.onDidChangeChatModels(describeEditorModel));
  markWalkthrough();
  void describeEditorModel();
}

/** The model becomes the default of every session, and replaces this session's own choice. */
export async function useModel(context: EditorContext, sessionKey: string, selector: ModelSelector): Promise<void> {
  await saveSettings({ model: selector.model, modelPreset: selector.modelPreset });
  context.workbench.configure(readSettings());
  if (context.workbench.store.sessions.get(sessionKey)) context.workbench.setSessionModel(sessionKey, null);
  context.choices.fire();
}

export function modelLabel({ model, modelPreset, provider }: ModelInfo): string {
  if (model === TOUR_MODEL) return "Scripted tour";
  return modelPreset ?? (model.startsWith(`${provider}/`) ? model.slice(provider.length + 1) : model);
}

function hasRealModel(model: ModelInfo | null): boolean {
  return model !== null && model.model !== TOUR_MODEL;
}

async function modelRows({ workbench }: EditorContext, sessionKey: string): Promise<Row[]> {
  const current = workbench.modelOf(sessionKey);
  const isCurrent = ({ model, modelPreset }: ModelSelector): boolean =>
    current?.modelPreset ? modelPreset === current.modelPreset : model !== undefined && model === current?.model;
  const rows = (await workbench.models.choices()).map(({ selector, label, destination }) => ({
    selector,
    // A preset that is named after its model need not say so twice.
    label: label.replace(/^(.+) \(\1\)$/, "$1"),
    description: destination === "this machine" ? "data stays on this machine" : `data goes to ${destination}`,
    iconPath: new vscode.ThemeIcon(isCurrent(selector) ? "check" : "blank"),
  }));
  return [
    ...rows,
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "Connect a model…", iconPath: new vscode.ThemeIcon("plug"), alwaysShow: true },
  ];
}
