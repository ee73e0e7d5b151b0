import { PassThrough } from "node:stream";
import { Peer } from "../base/rpc";
import { unusedName } from "../base/text";
import { FINALIZE_RESPONSE, RUN_CELL } from "../core/agent/loop-tools";
import { Core } from "../core/core";
import type { HostedProvider } from "../core/models/providers/hosted";
import {
  EDITOR_PROVIDER,
  type HostedPart,
  type ModelConnection,
  type ModelSelector,
  type ToolSpec,
} from "../protocol/model";
import type { ClientRequests } from "../protocol/requests";
import type { HandlersOf, Served } from "./handlers";

export function modelHandlers(served: Served): HandlersOf<"model"> {
  const { models } = served.core.services;
  return {
    "model/choices": () => models.choices(),
    "model/providers": () => models.providers(),
    "model/list": ({ provider, credentials }, { signal }) => models.listModels(provider, credentials, signal),
    async "model/test"({ provider, model, credentials }, { signal }) {
      return models.test(provider, model.id, credentials, signal, await toolsOfRun(served.core, signal));
    },
    "model/save": (connection) => saveConnection(served, connection),
  };
}

/** A server may refuse any one tool's schema. Listing them all starts the MCP servers, which takes trust. */
async function toolsOfRun(core: Core, signal: AbortSignal): Promise<ToolSpec[]> {
  const { tools } = core.isTrusted() ? await core.services.toolbox.tools(signal) : { tools: [] };
  return [RUN_CELL, ...tools, FINALIZE_RESPONSE].map(({ name, description, parameters }) => ({
    name,
    description,
    parameters,
  }));
}

/** The models that a client's editor offers. */
export function editorProvider(client: Peer<ClientRequests>): HostedProvider {
  return {
    label: "VS Code",
    models: () => client.request("editorModel/list", {}),
    async *stream(modelId, { signal, ...prompt }) {
      const parts = new PassThrough({ objectMode: true });
      const onProgress = (part: HostedPart): void => void parts.write(part);
      const replied = client.request("editorModel/reply", { modelId, ...prompt }, { signal, onProgress });
      const end = (): void => void parts.end();
      replied.then(end, end);
      yield* parts as AsyncIterable<HostedPart>;
      await replied;
    },
  };
}

/**
 * Puts the key into secret storage, and the rest into the config file. The model becomes a preset, which names its
 * provider outright, and so means the same whatever else the file holds.
 */
async function saveConnection(served: Served, connection: ModelConnection): Promise<ModelSelector> {
  const { provider, model } = connection;
  if (provider === EDITOR_PROVIDER) return { model: `${provider}/${model.id}` };
  await saveProvider(served, connection);

  const { modelPresets } = served.core.services.settings.config;
  // A leading provider's name is dropped on the way to that provider.
  const written = model.id.startsWith(`${provider}/`) ? `${provider}/${model.id}` : model.id;
  const existing = Object.entries(modelPresets).find(
    ([, preset]) => preset.provider === provider && preset.model === written,
  );
  if (existing) return { modelPreset: existing[0] };
  const modelPreset = unusedName(model.id, Object.keys(modelPresets));
  // The context window is not saved: the server is asked, so that one that has been raised counts at once.
  await served.core.updateConfig(["modelPresets", modelPreset], { provider, model: written });
  return { modelPreset };
}

async function saveProvider({ core, client }: Served, { provider, credentials }: ModelConnection): Promise<void> {
  const { apiBase, apiKey } = credentials;
  const known = core.services.models.providers().find(({ name }) => name === provider);
  const changed = apiBase !== undefined && apiBase !== known?.apiBase;
  const moved = changed && URL.parse(apiBase)?.origin !== URL.parse(known?.apiBase ?? "")?.origin;
  // A key stays with the server that it was given for.
  if (apiKey || moved) await client.request("secret/store", { provider, key: apiKey ?? "" });
  if (!known?.configured) await keepOnlyProvider(core);
  if (moved || !known?.configured) await core.updateConfig(["providers", provider], changed ? { apiBase } : {});
  else if (changed) await core.updateConfig(["providers", provider, "apiBase"], apiBase);
}

/** A model that names no provider goes to the only one. Before there are two, that is written down. */
async function keepOnlyProvider(core: Core): Promise<void> {
  const { providers, modelPresets, agents } = core.services.settings.config;
  const [only, second] = Object.keys(providers);
  const relied = agents.defaults.model !== undefined || Object.values(modelPresets).some(({ provider }) => !provider);
  if (only !== undefined && second === undefined && relied && !agents.defaults.provider) {
    await core.updateConfig(["agents", "defaults", "provider"], only);
  }
}
