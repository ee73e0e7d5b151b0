import { AssayError, messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import {
  TOUR_MODEL,
  type Credentials,
  type HostedModelInfo,
  type ListedModel,
  type ModelChoice,
  type ModelInfo,
  type ModelSelector,
  type ProviderInfo,
} from "../../protocol/model";
import type { Config } from "../config/config";
import type { PresetSettings } from "../config/models";
import { BUILT_IN_PROVIDERS, DEFAULT_CONTEXT_WINDOW_TOKENS } from "../config/providers";
import { CompatibleModel } from "./compatible/compatible-model";
import { listModels } from "./compatible/listing";
import type { QuirkStore } from "./compatible/quirks";
import { Transport } from "./compatible/transport";
import { endpointOf, type Endpoint, type Secrets } from "./endpoint";
import { HostedModel, type HostedProvider } from "./hosted";
import type { Model } from "./model";
import { namesMaker, route, type Route } from "./routing";
import { tour } from "./tour/tour";

export interface CatalogOptions {
  config: Config;
  /** Keeps what each model has been found to reject. */
  quirks: QuirkStore;
  log: Log;
  secrets?: Secrets;
  hosted?: Record<string, HostedProvider>;
}

/** Turns the names in the config into models. It contacts nobody until a model or a listing is asked for. */
export class ModelCatalog {
  #config: Config;
  readonly #options: CatalogOptions;
  readonly #hosted: Map<string, HostedProvider>;
  readonly #hostedListings = new Map<string, HostedModelInfo[]>();
  readonly #transport = new Transport();

  constructor(options: CatalogOptions) {
    this.#config = options.config;
    this.#options = options;
    this.#hosted = new Map(Object.entries(options.hosted ?? {}));
  }

  /** Models that were resolved before keep their settings. */
  reconfigure(config: Config): void {
    this.#config = config;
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

  /** Sends one short request, with no retries, to a model as `listModels` names it. Resolves to the answer. */
  async test(provider: string, model: string, credentials: Credentials, signal: AbortSignal): Promise<string> {
    const endpoint = this.#hosted.has(provider) ? undefined : this.#trialEndpoint(provider, credentials);
    const reply = await this.#connect({ model }, null, { provider, modelId: model }, endpoint).reply({
      messages: [{ role: "user", text: "Reply with the one word: ready" }],
      tools: [],
      signal,
    });
    return reply.text.trim();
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

  #connect(preset: PresetSettings, modelPreset: string | null, { provider, modelId }: Route, trial?: Endpoint): Model {
    const describe = (destination: string, windowTokens = DEFAULT_CONTEXT_WINDOW_TOKENS): ModelInfo => {
      const { model, provider: _provider, contextWindowTokens = windowTokens, cells, images, ...parameters } = preset;
      return {
        model,
        modelPreset,
        provider,
        destination,
        contextWindowTokens,
        priced: false,
        cells: cells ?? "fence",
        parameters,
      };
    };
    const hosted = this.#hosted.get(provider);
    if (hosted) {
      return new HostedModel({
        provider: hosted,
        modelId,
        images: preset.images ?? true,
        list: () => this.#listHosted(provider, hosted),
        describe: () => {
          const listed = this.#hostedListings.get(provider)?.find(({ id }) => id === modelId);
          return describe(listed?.destination ?? hosted.label, listed?.contextWindowTokens);
        },
      });
    }
    const { secrets, quirks, log } = this.#options;
    const endpoint = trial ?? endpointOf(provider, this.#config.providers[provider], secrets);
    const info = describe(endpoint.destination, endpoint.builtIn?.contextWindowTokens);
    return new CompatibleModel(info, { endpoint, modelId, preset }, { transport: this.#transport, quirks, log });
  }

  /** A saved key or header goes only to the address that it was saved for. */
  #trialEndpoint(provider: string, { apiKey, apiBase }: Credentials): Endpoint {
    const saved = this.#config.providers[provider];
    const savedBase = saved?.apiBase ?? BUILT_IN_PROVIDERS.get(provider)?.apiBase;
    const moved = apiBase !== undefined && URL.parse(apiBase)?.origin !== URL.parse(savedBase ?? "")?.origin;
    const settings = { ...(moved ? {} : saved), apiBase: apiBase ?? savedBase, maxRetries: 0 };
    if (apiKey) return endpointOf(provider, { ...settings, apiKey });
    return endpointOf(provider, settings, moved ? undefined : this.#options.secrets);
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
