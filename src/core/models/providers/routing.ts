import { AssayError } from "../../../base/errors";
import { EDITOR_PROVIDER } from "../../../protocol/model";
import { BUILT_IN_PROVIDERS } from "../../config/providers";

export interface Route {
  provider: string;
  /** The model as that provider knows it. */
  modelId: string;
}

export interface RoutingFacts {
  /** The keys of `providers` in the config. */
  configured: string[];
  /** The providers that the embedding program supplies. They are reached only by name. */
  hosted: string[];
  /** The provider written beside this model. */
  provider?: string;
  /** `agents.defaults.provider`. */
  defaultProvider?: string;
}

/** Decides who receives the requests for a model. It never guesses: what the config leaves open is an error. */
export function route(model: string, facts: RoutingFacts): Route {
  const [prefix, rest] = splitName(model);
  const provider = facts.provider ?? chooseProvider(model, prefix, facts);
  const known = new Set([...facts.configured, ...facts.hosted, ...BUILT_IN_PROVIDERS.keys()]);
  if (provider === EDITOR_PROVIDER && !facts.hosted.includes(provider)) {
    throw new AssayError("config.provider", `The provider "${provider}" is available only inside VS Code.`, {
      remedy: "Use Assay in the editor, or choose a model of another provider.",
    });
  }
  if (!known.has(provider)) {
    throw new AssayError("config.provider", `The provider "${provider}" is unknown.`, {
      remedy: `Add it under "providers" with an apiBase, or choose one of: ${[...known].join(", ")}.`,
    });
  }
  return { provider, modelId: prefix === provider && rest ? rest : model };
}

/** Whether the name starts with a maker of models, as `openai/gpt-oss-20b` does on many servers besides OpenAI's. */
export function namesMaker(model: string): boolean {
  const [prefix = ""] = splitName(model);
  return Boolean(BUILT_IN_PROVIDERS.get(prefix)?.makesModels);
}

function splitName(model: string): (string | undefined)[] {
  return /^([^/]+)\/(.+)$/s.exec(model)?.slice(1) ?? [];
}

function chooseProvider(model: string, prefix: string | undefined, facts: RoutingFacts): string {
  const { configured, hosted, defaultProvider } = facts;
  if (prefix && [...configured, ...hosted, EDITOR_PROVIDER].includes(prefix)) return prefix;
  const only = defaultProvider ?? (configured.length === 1 ? configured[0] : undefined);
  if (only) return only;
  if (configured.length === 0) {
    throw new AssayError("config.provider", `No provider is configured for the model "${model}".`, {
      remedy: `Add one under "providers" in the config: ${[...BUILT_IN_PROVIDERS.keys()].join(", ")}, or any name with an apiBase.`,
    });
  }
  throw new AssayError("config.provider", `It is not clear which provider serves the model "${model}".`, {
    remedy: `Set "provider", or write the model as provider/model, with one of: ${[...configured, ...hosted].join(", ")}.`,
  });
}
