import * as vscode from "vscode";
import { EDITOR_PROVIDER, TOUR_MODEL, type ModelInfo, type ModelSelector } from "../../protocol/model";
import type { EditorContext } from "../context";
import { pick } from "../plain-text";
import { readSettings, saveSettings } from "../settings";

type Row = vscode.QuickPickItem & { selector?: ModelSelector };

export function registerModelPicker(context: EditorContext): void {
  const { client, active, choices } = context;
  const activeModel = async (): Promise<ModelInfo | null> =>
    (await client.request("session/settings", { sessionKey: active.sessionKey })).model;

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
    if ((await activeModel())?.provider !== EDITOR_PROVIDER) return;
    await client.request("model/choices", {});
    choices.fire();
  }
  async function markWalkthrough(): Promise<void> {
    await vscode.commands.executeCommand("setContext", "assay.hasModel", hasRealModel(await activeModel()));
  }

  context.own(
    choices.event(() => context.quietly(markWalkthrough())),
    vscode.lm.onDidChangeChatModels(() => context.quietly(describeEditorModel())),
  );
  context.quietly(Promise.all([markWalkthrough(), describeEditorModel()]));
}

/** The model becomes the default of every session, and replaces this session's own choice. */
export async function useModel(context: EditorContext, sessionKey: string, selector: ModelSelector): Promise<void> {
  await saveSettings({ model: selector.model, modelPreset: selector.modelPreset });
  await context.client.request("client/configure", readSettings());
  await context.client.request("session/setModel", { sessionKey, selector: null });
  context.choices.fire();
}

export function modelLabel({ model, modelPreset, provider }: ModelInfo): string {
  if (model === TOUR_MODEL) return "Scripted tour";
  return modelPreset ?? (model.startsWith(`${provider}/`) ? model.slice(provider.length + 1) : model);
}

function hasRealModel(model: ModelInfo | null): boolean {
  return model !== null && model.model !== TOUR_MODEL;
}

async function modelRows({ client }: EditorContext, sessionKey: string): Promise<Row[]> {
  const { model: current } = await client.request("session/settings", { sessionKey });
  const isCurrent = ({ model, modelPreset }: ModelSelector): boolean =>
    current?.modelPreset ? modelPreset === current.modelPreset : model !== undefined && model === current?.model;
  const rows = (await client.request("model/choices", {})).map(({ selector, label, destination }) => ({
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
