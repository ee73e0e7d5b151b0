import type { Credentials, ListedModel } from "../../core/models/catalog";
import type { ModelSelector } from "../../protocol/model";
import { EDITOR_PROVIDER } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { storeKey } from "./keys";

interface Connection {
  provider: string;
  credentials: Credentials;
  model: ListedModel;
}

/**
 * Puts the key into secret storage, and the rest into the config file. The model becomes a preset, which names its
 * provider outright, and so means the same whatever else the file holds.
 */
export async function saveConnection(context: EditorContext, connection: Connection): Promise<ModelSelector> {
  const { provider, model } = connection;
  if (provider === EDITOR_PROVIDER) return { model: `${provider}/${model.id}` };
  await saveProvider(context, connection);

  const { modelPresets } = context.workbench.config;
  // A leading provider's name is dropped on the way to that provider.
  const written = model.id.startsWith(`${provider}/`) ? `${provider}/${model.id}` : model.id;
  const existing = Object.entries(modelPresets).find(
    ([, preset]) => preset.provider === provider && preset.model === written,
  );
  if (existing) return { modelPreset: existing[0] };
  const modelPreset = unusedName(model.id, Object.keys(modelPresets));
  const preset = { provider, model: written, contextWindowTokens: model.contextWindowTokens };
  await context.workbench.updateConfig(["modelPresets", modelPreset], preset);
  return { modelPreset };
}

async function saveProvider(
  { workbench, extension }: EditorContext,
  { provider, credentials }: Connection,
): Promise<void> {
  const { apiBase, apiKey } = credentials;
  const known = workbench.models.providers().find(({ name }) => name === provider);
  const changed = apiBase !== undefined && apiBase !== known?.apiBase;
  const moved = changed && URL.parse(apiBase)?.origin !== URL.parse(known?.apiBase ?? "")?.origin;
  // A key stays with the server that it was given for.
  if (apiKey || moved) await storeKey(extension, provider, apiKey ?? "");
  if (!known?.configured) await keepOnlyProvider(workbench);
  if (moved || !known?.configured) await workbench.updateConfig(["providers", provider], changed ? { apiBase } : {});
  else if (changed) await workbench.updateConfig(["providers", provider, "apiBase"], apiBase);
}

/** A model that names no provider goes to the only one. Before there are two, that is written down. */
async function keepOnlyProvider(workbench: EditorContext["workbench"]): Promise<void> {
  const { providers, modelPresets, agents } = workbench.config;
  const [only, second] = Object.keys(providers);
  const relied = agents.defaults.model !== undefined || Object.values(modelPresets).some(({ provider }) => !provider);
  if (only !== undefined && second === undefined && relied && !agents.defaults.provider) {
    await workbench.updateConfig(["agents", "defaults", "provider"], only);
  }
}

/** The provider that has this address already, or else a new name made from it. */
export function nameForServer({ workbench }: EditorContext, apiBase: string): string {
  const providers = workbench.models.providers();
  const known = providers.find((provider) => provider.apiBase === apiBase);
  const taken = providers.map(({ name }) => name);
  return known?.name ?? unusedName(new URL(apiBase).host, taken);
}

function unusedName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let copy = 2; taken.includes(name); copy++) name = `${wanted}-${copy}`;
  return name;
}
