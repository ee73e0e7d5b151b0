import { AssayError, messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { abortable } from "../../../base/waiting";
import {
  TOUR_MODEL,
  type Credentials,
  type HostedModelInfo,
  type ListedModel,
  type ModelChoice,
  type ModelSelector,
  type ModelTrial,
  type ProviderInfo,
  type ToolSpec,
} from "../../../protocol/model";
import type { Config } from "../../config/config";
import type { PresetSettings } from "../../config/models";
import { BUILT_IN_PROVIDERS } from "../../config/providers";
import type { Target } from "../apis/prompt";
import { endpointOf, type Endpoint, type Secrets } from "../endpoint";
import { FactSheet } from "../http/facts";
import { listModels } from "../http/listing";
import type { QuirkStore } from "../http/quirks";
import { Transport, type Fetch } from "../http/transport";
import type { Model } from "../model";
import { tour } from "../tour/tour";
import { HostedModel, type HostedProvider } from "./hosted";
import { HttpModel } from "./http-model";
import { namesMaker, route, type Route } from "./routing";
import { tryModel } from "./trial";

export interface CatalogOptions {
  config: Config;
  /** Keeps what each model has been found to reject. */
  quirks: QuirkStore;
  log: Log;
  secrets?: Secrets;
  /** Where a vendor's usual variable is looked up; by default in this process. */
  variables?: Record<string, string>;
  hosted?: Record<string, HostedProvider>;
  /** The editor's `fetch`, which knows the system's proxy and certificates. */
  fetch?: Fetch;
}

/** Turns the names in the config into models. It contacts nobody until a model is used or a listing is asked for. */
export class ModelCatalog {
  #config: Config;
  readonly #options: CatalogOptions;
  readonly #hosted: Map<string, HostedProvider>;
  readonly #hostedListings = new Map<string, HostedModelInfo[]>();
  readonly #sheets = new Map<string, FactSheet>();
  readonly #transport: Transport;

  constructor(options: CatalogOptions) {
    this.#config = options.config;
    this.#options = options;
    this.#transport = new Transport(options.fetch);
    this.#hosted = new Map(Object.entries(options.hosted ?? {}));
  }

  /** Models that were resolved before keep their settings. */
  reconfigure(config: Config): void {
    this.#config = config;
    this.#sheets.clear();
  }

  get defaultSelector(): ModelSelector | null {
    const { model, modelPreset } = this.#config.agents.defaults;
    if (modelPreset) return { modelPreset };
    return model ? { model } : null;
  }

  resolve(selector: ModelSelector): Model {
    if (selector.model && selector.modelPreset) {
      throw new AssayError("usage.model", "A model and a model preset are mutually exclusive.", {
        remedy: "Give only one of them.",
      });
    }
    const { model, modelPreset } = selector.model || selector.modelPreset ? selector : (this.defaultSelector ?? {});
    if (modelPreset) return this.#build(this.#preset(modelPreset), modelPreset);
    if (!model) {
      throw new AssayError("config.no-model", "No model is configured.", {
        remedy: 'Set agents.defaults.model in the config, or choose "Connect a model" in the editor.',
      });
    }
    const { defaults } = this.#config.agents;
    const keepsProvider = model === defaults.model || namesMaker(model);
    return this.#build({ model, provider: keepsProvider ? defaults.provider : undefined }, null);
  }

  /** The default model, the presets and the hosted models. One that cannot be used is logged and left out. */
  async choices(): Promise<ModelChoice[]> {
    const { model } = this.#config.agents.defaults;
    const rows: { selector: ModelSelector; label: string }[] = model ? [{ selector: { model }, label: model }] : [];
    for (const [modelPreset, preset] of Object.entries(this.#config.modelPresets)) {
      rows.push({ selector: { modelPreset }, label: `${modelPreset} (${preset.model})` });
    }
    for (const [name, provider] of this.#hosted) {
      const listed = await this.#listHosted(name, provider).catch((error: unknown) => this.#leaveOut(name, error));
      rows.push(...listed.map(({ id, label }) => ({ selector: { model: `${name}/${id}` }, label })));
    }
    const distinct = new Map(rows.map((row) => [JSON.stringify(row.selector), row]));
    return [...distinct.values()].flatMap((row) => {
      try {
        const { provider, destination } = this.resolve(row.selector).info;
        return { ...row, provider, destination };
      } catch (error) {
        return this.#leaveOut(row.label, error);
      }
    });
  }

  /** The providers that are reached over HTTP: the built-in ones, then the user's own. */
  providers(): ProviderInfo[] {
    const configured = new Map(Object.entries(this.#config.providers));
    const names = new Set([...BUILT_IN_PROVIDERS.keys(), ...configured.keys()]);
    return [...names]
      .filter((name) => !this.#hosted.has(name))
      .map((name) => {
        const builtIn = BUILT_IN_PROVIDERS.get(name);
        return {
          name,
          label: builtIn?.label ?? name,
          apiBase: configured.get(name)?.apiBase ?? builtIn?.apiBase ?? null,
          needsKey: Boolean(builtIn?.keyNames.length),
          configured: configured.has(name),
        };
      });
  }

  /** The chat models that a provider lists. Empty when it cannot say, as with Azure's deployments. */
  async listModels(provider: string, credentials: Credentials, signal: AbortSignal): Promise<ListedModel[]> {
    const hosted = this.#hosted.get(provider);
    if (hosted) return abortable(this.#listHosted(provider, hosted), signal);
    return listModels(this.#transport, this.#trialEndpoint(provider, credentials), signal);
  }

  /**
   * Sends one short request, with no retries, to a model as `listModels` names it. It goes as a run's would: through
   * the same API, with tools, and with the settings of the model's preset if it has one.
   */
  async test(
    provider: string,
    modelId: string,
    credentials: Credentials,
    signal: AbortSignal,
    tools: ToolSpec[],
  ): Promise<ModelTrial> {
    const saved = Object.values(this.#config.modelPresets).find(
      (preset) => preset.provider === provider && [modelId, `${provider}/${modelId}`].includes(preset.model),
    );
    const preset = saved ?? { model: modelId };
    if (this.#hosted.has(provider)) {
      const model = this.#connect(preset, null, { provider, modelId });
      return { ...(await tryModel(model, signal, tools)), contextWindowTokens: model.info.contextWindowTokens };
    }
    const endpoint = this.#trialEndpoint(provider, credentials);
    const sheet = new FactSheet(endpoint, modelId, this.#transport, this.#options.log);
    const trial = await tryModel(this.#httpModel(null, { endpoint, modelId, preset }, sheet), signal, tools);
    // LM Studio knows the window only once the request has made it load the model.
    if (!sheet.facts.windowTokens) await abortable(sheet.refresh(), signal);
    this.#sheets.clear();
    return { ...trial, contextWindowTokens: sheet.facts.windowTokens ?? null };
  }

  /** Rejects when the provider needs a key and there is none. */
  async requireKey(provider: string): Promise<void> {
    await this.#endpoint(provider).apiKey();
  }

  /** Ends the requests in progress and closes the connections. */
  close(): Promise<void> {
    return this.#transport.close();
  }

  #preset(name: string): PresetSettings {
    const presets = new Map(Object.entries(this.#config.modelPresets));
    const preset = presets.get(name);
    if (preset) return preset;
    throw new AssayError("usage.unknown-preset", `The model preset "${name}" is unknown.`, {
      remedy: presets.size > 0 ? `Choose one of: ${[...presets.keys()].join(", ")}.` : 'Add it under "modelPresets".',
    });
  }

  #build(preset: PresetSettings, modelPreset: string | null): Model {
    if (preset.model === TOUR_MODEL) return tour;
    const target = route(preset.model, {
      configured: Object.keys(this.#config.providers),
      hosted: [...this.#hosted.keys()],
      provider: preset.provider,
      defaultProvider: this.#config.agents.defaults.provider,
    });
    return this.#connect(preset, modelPreset, target);
  }

  #connect(preset: PresetSettings, modelPreset: string | null, { provider, modelId }: Route): Model {
    const hosted = this.#hosted.get(provider);
    if (hosted) {
      return new HostedModel({
        providerName: provider,
        provider: hosted,
        modelId,
        preset,
        modelPreset,
        list: () => this.#listHosted(provider, hosted),
        listed: () => this.#hostedListings.get(provider)?.find(({ id }) => id === modelId),
      });
    }
    const endpoint = this.#endpoint(provider);
    const key = JSON.stringify([provider, modelId]);
    const sheet = this.#sheets.get(key) ?? new FactSheet(endpoint, modelId, this.#transport, this.#options.log);
    this.#sheets.set(key, sheet);
    return this.#httpModel(modelPreset, { endpoint, modelId, preset }, sheet);
  }

  #endpoint(provider: string): Endpoint {
    return endpointOf(provider, this.#config.providers[provider], this.#options.secrets, this.#options.variables);
  }

  #httpModel(modelPreset: string | null, target: Target, sheet: FactSheet): Model {
    const { quirks, log } = this.#options;
    return new HttpModel(modelPreset, target, { transport: this.#transport, sheet, quirks, log });
  }

  /** A saved key or header goes only to the address that it was saved for. */
  #trialEndpoint(provider: string, { apiKey, apiBase }: Credentials): Endpoint {
    const saved = this.#config.providers[provider];
    const savedBase = saved?.apiBase ?? BUILT_IN_PROVIDERS.get(provider)?.apiBase;
    const moved = apiBase !== undefined && URL.parse(apiBase)?.origin !== URL.parse(savedBase ?? "")?.origin;
    const settings = { ...(moved ? {} : saved), apiBase: apiBase ?? savedBase, maxRetries: 0 };
    if (apiKey) return endpointOf(provider, { ...settings, apiKey });
    return endpointOf(provider, settings, moved ? undefined : this.#options.secrets, this.#options.variables);
  }

  async #listHosted(name: string, provider: HostedProvider): Promise<HostedModelInfo[]> {
    const listed = await provider.models();
    this.#hostedListings.set(name, listed);
    return listed;
  }

  #leaveOut(name: string, error: unknown): never[] {
    this.#options.log.warn(`${name} is left out of the model list: ${messageOf(error)}`);
    return [];
  }
}
